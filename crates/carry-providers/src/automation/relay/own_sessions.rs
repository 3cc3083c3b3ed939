//! Follows an assistant's store while one of its clients runs, and tells that client's sessions from other windows'.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use carry_core::{Engine, Host, Locator, Session, Source};

use crate::automation::processes::{family, is_running};

/// What stays the same in a session's locator while the session grows.
type Place = (PathBuf, Option<String>);

pub(super) struct OwnSessions {
    /// The sessions as they stood before the client started.
    earlier: HashMap<Place, Locator>,
    /// Those that have changed since, as they stand now.
    changed: HashMap<Place, Changed>,
    /// Whether the client was asked to open an old session.
    reopens: bool,
}

struct Changed {
    locator: Locator,
    /// `None` if it is none to list, as a subagent's.
    session: Option<Session>,
    /// Whether the client had it open when that was last known.
    is_own: Option<bool>,
}

/// The session that the client is in.
pub(super) struct Current<'a> {
    pub(super) session: &'a Session,
    /// Whether it began after the client did.
    pub(super) is_new: bool,
}

impl OwnSessions {
    /// `args` are those that the user has for the client.
    pub(super) fn new(host: &Host, source: &dyn Source, args: &[OsString]) -> Self {
        let mut names = args.iter().filter_map(|arg| arg.to_str()?.trim_start_matches('-').split('=').next());
        let reopens = names.any(|name| matches!(name, "resume" | "r" | "continue" | "session" | "id"));
        let earlier = source.discover(host).into_iter().flatten().map(|locator| (place_of(&locator), locator));
        Self { earlier: earlier.collect(), changed: HashMap::new(), reopens }
    }

    /// Describes the sessions that have changed since the last call. `client` is the id of the client's process.
    pub(super) fn refresh(&mut self, host: &Host, source: &dyn Source, client: u32) {
        for locator in source.discover(host).into_iter().flatten() {
            let place = place_of(&locator);
            let known = self.changed.get(&place);
            if known.map(|known| &known.locator).or(self.earlier.get(&place)) == Some(&locator) {
                continue;
            }
            // A database may be locked for a moment, and is then tried again.
            let Ok(session) = source.describe(host, &locator) else { continue };
            let mut is_own = known.and_then(|known| known.is_own);
            // Looking is not free, and a session seldom passes to another window.
            if let Some(session) = session.as_ref().filter(|session| is_own.is_none() || session.limit.is_some()) {
                let process = source.process_of(host, session).filter(|id| *id == client || is_running(*id));
                is_own = process.map(|process| process == client || family(client).contains(&process)).or(is_own);
            }
            self.changed.insert(place, Changed { locator, session, is_own });
        }
    }

    /// The session that the client's log has `named`, or else the last active of its own. A script's counts only if one is
    /// `headless`, since the model may have run another client as a command.
    ///
    /// Where nothing says which process has a session open, one in the engine's work tree is the client's if it is
    /// new. An old one is more likely another window's, unless the client was to reopen one and has begun none.
    pub(super) fn current(&self, engine: &Engine, named: Option<&str>, headless: bool) -> Option<Current<'_>> {
        let candidates = self.changed.iter().filter_map(|(place, changed)| {
            let (session, is_new) = (changed.session.as_ref()?, !self.earlier.contains_key(place));
            let is_here = || engine.folder_in_work_tree(session).is_some();
            let certainty = match changed.is_own {
                _ if named == Some(&session.id) && is_here() => 3,
                _ if session.headless && !headless => return None,
                Some(is_own) => is_own.then_some(2)?,
                None => ((is_new || self.reopens) && is_here()).then_some(u8::from(is_new))?,
            };
            Some((certainty, Current { session, is_new }))
        });
        let best =
            candidates.max_by_key(|(certainty, it)| (*certainty, it.session.updated, it.session.locator.modified));
        best.map(|(_, current)| current)
    }
}

fn place_of(locator: &Locator) -> Place {
    (locator.path.clone(), locator.key.clone())
}
