//! Keeps a session unread and its title hidden while a folder that it worked in has faulty redaction settings.
//!
//! An engine knows only the settings of its own project, while its sessions may have been anywhere.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use carry_core::integration::Integration;
use carry_core::launch::Launcher;
use carry_core::{Error, Host, Locator, Provider, Result, Session, Source, Target, Transcript};
use carry_providers::{Catalog, Registry};

use super::places::Place;
use super::{Fault, Settings, worst};

/// It masks a title whole. It never reaches a store, since the session cannot be read meanwhile.
const EVERYTHING: &str = "(?s).+";

/// A folder's patterns, or why they are not known.
type Patterns = Result<Vec<String>, Fault>;

/// The patterns of each folder, as they were when first asked for.
pub(crate) struct Guard {
    host: Host,
    users: Settings,
    /// The work trees of the working folder's project, and what that project adds.
    here: Option<(Vec<PathBuf>, Patterns)>,
    known: Mutex<HashMap<Option<PathBuf>, Patterns>>,
    /// Why a session was first left unread.
    refusal: Arc<OnceLock<String>>,
}

impl Guard {
    /// `users` are the settings that hold in every project. `refusal` is set once a session is left unread.
    pub(crate) fn new(host: &Host, users: Settings, cwd: &Path, refusal: Arc<OnceLock<String>>) -> Self {
        let here = Place::of(host, cwd).map(|place| {
            let mut settings = users.clone();
            let mut faults = settings.read_project(&place);
            let mut roots = place.other_work_trees();
            faults.extend(settings.read_relatives(&place, &roots));
            roots.push(place.root.to_owned());
            let fault = worst(faults).filter(|fault| fault.may_weaken_redaction);
            (roots, fault.map_or(Ok(settings.project_patterns), Err))
        });
        Self { host: host.clone(), users, here, known: Mutex::default(), refusal }
    }

    /// A catalog that masks each session with the patterns of its own projects. `tell` is given each fault.
    pub(crate) fn catalog(self, registry: &Registry, tell: impl Fn(&str) + Send + Sync + 'static) -> Catalog {
        let guard = Arc::new(self);
        let mut guarded = registry.clone();
        for provider in registry.providers() {
            guarded = guarded.with(Guarded { provider: Arc::clone(provider), guard: Arc::clone(&guard) });
        }
        Catalog::new(guarded, guard.host.clone()).with_patterns(move |folder| {
            guard.patterns(folder).unwrap_or_else(|fault| {
                tell(&fault.message);
                vec![EVERYTHING.to_owned()]
            })
        })
    }

    fn patterns(&self, folder: Option<&Path>) -> Patterns {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(folder.map(Path::to_owned)).or_insert_with(|| self.read(folder)).clone()
    }

    fn read(&self, folder: Option<&Path>) -> Patterns {
        let mut patterns =
            [self.users.extra_patterns.clone(), self.users.patterns_of_project(&self.host, folder)?].concat();
        if let Some((folder, (roots, here))) = folder.zip(self.here.as_ref()) {
            // A folder that is gone may have been a work tree of the project at hand.
            if roots.iter().any(|root| folder.starts_with(root)) || !folder.is_dir() {
                let further = Vec::from_iter(here.clone()?.into_iter().filter(|pattern| !patterns.contains(pattern)));
                patterns.extend(further);
            }
        }
        Ok(patterns)
    }
}

/// A provider that does all that another does, except read a session which its guard holds back.
struct Guarded {
    provider: Arc<dyn Provider>,
    guard: Arc<Guard>,
}

impl Guarded {
    fn own_source(&self) -> Result<&dyn Source> {
        self.provider.source().ok_or_else(|| Error::external(format!("{} has no sessions", self.label())))
    }

    fn allow(&self, session: &Session) -> Result<()> {
        let none = session.folders().next().is_none().then_some(None);
        for folder in session.folders().map(Some).chain(none) {
            if let Err(fault) = self.guard.patterns(folder) {
                self.guard.refusal.get_or_init(|| fault.message.clone());
                return Err(Error::external(fault.message));
            }
        }
        Ok(())
    }
}

impl Provider for Guarded {
    fn id(&self) -> &str {
        self.provider.id()
    }

    fn label(&self) -> &str {
        self.provider.label()
    }

    fn source(&self) -> Option<&dyn Source> {
        self.provider.source().map(|_| self as &dyn Source)
    }

    fn launcher(&self) -> Option<&dyn Launcher> {
        self.provider.launcher()
    }

    fn integration(&self) -> Option<&dyn Integration> {
        self.provider.integration()
    }

    fn target(&self) -> Option<Target> {
        self.provider.target()
    }
}

#[warn(clippy::missing_trait_methods, reason = "a default would stand in for what the provider does")]
impl Source for Guarded {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        self.own_source().map(|source| source.roots(host)).unwrap_or_default()
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        self.own_source().map(|source| source.discover(host)).unwrap_or_default()
    }

    fn describe(&self, host: &Host, locator: &Locator) -> Result<Option<Session>> {
        self.own_source()?.describe(host, locator)
    }

    fn read(&self, host: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        self.allow(transcript.session())?;
        self.own_source()?.read(host, locator, transcript)
    }

    fn recognize(&self, host: &Host, path: &Path) -> Option<Locator> {
        self.provider.source()?.recognize(host, path)
    }

    fn calling_session(&self, host: &Host) -> Option<String> {
        self.provider.source()?.calling_session(host)
    }

    fn process_of(&self, host: &Host, session: &Session) -> Option<u32> {
        self.provider.source()?.process_of(host, session)
    }

    fn goes_on_as(&self, older: &Session, newer: &Session) -> bool {
        self.provider.source().is_some_and(|source| source.goes_on_as(older, newer))
    }

    fn text_files(&self, host: &Host, locator: &Locator) -> Vec<PathBuf> {
        self.own_source().map(|source| source.text_files(host, locator)).unwrap_or_default()
    }

    fn signs_of_more_files(&self) -> &'static [&'static str] {
        self.provider.source().map(Source::signs_of_more_files).unwrap_or_default()
    }
}
