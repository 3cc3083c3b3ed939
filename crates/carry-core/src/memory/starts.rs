//! What a session is given when it starts.

use std::path::PathBuf;
use std::time::Duration;

use carry_redact::Redacted;

use super::intake::days;
use super::{Memory, Subject};
use crate::page::Audience;
use crate::store::{LaunchRecord, StartRecord, Store, names};
use crate::{Handoff, Result, Start, StartReason};

/// The most that a starting session is given, in characters. Some clients cut a hook's output at 10,000.
const HOOK_BUDGET: usize = 9_500;
/// How long a launch waits for its session's start. A first run has dialogs to get through.
const LAUNCH_WAIT: Duration = Duration::from_secs(600);
/// A session that was saved this shortly before a clear is the one that was cleared.
const CLEAR_WAIT: Duration = Duration::from_secs(120);
const STARTS: usize = 200;
const LAUNCH_COPIES: usize = 20;

impl Memory<'_> {
    /// Freezes a copy of a handoff for the next session of `assistant`, and gives its path.
    pub(crate) fn hand_over(&mut self, handoff: &Handoff, assistant: &str) -> Result<PathBuf> {
        let folder = self.launch_folder();
        let mut earlier = Store::list(&folder);
        earlier.sort_by_cached_key(|file| std::cmp::Reverse(self.modified(file)));
        earlier.iter().skip(LAUNCH_COPIES).try_for_each(|file| self.store.remove(file))?;

        let file = folder.join(names::hash(&[&handoff.markdown], 8) + ".md");
        match folder.starts_with(self.store.path()) {
            true => self.store.write(&file, handoff.markdown.as_bytes())?,
            false => self.write_in_folder(&file, &handoff.markdown)?,
        }
        let task = handoff.subject.task.clone().unwrap_or_default();
        self.ledger.launches.retain(|launch| launch.assistant != assistant);
        self.ledger.launches.push(LaunchRecord { assistant: assistant.to_owned(), task, time: self.now });
        Ok(file)
    }

    pub(crate) fn skip_next_start(&mut self) {
        self.ledger.skip_next_start = true;
    }

    /// The text for a starting session, if it is to have any.
    pub(crate) fn start(&mut self, start: &Start) -> Result<Option<Redacted>> {
        let (subject, audience) = match start.reason {
            _ if start.headless => return Ok(None),
            StartReason::Resume => return Ok(None),
            StartReason::Compact => (self.subject_of(&start.session)?, Audience::Compacted),
            StartReason::Startup | StartReason::Clear => (self.subject_for_new(start)?, Audience::Newcomer),
        };
        let Some(subject) = subject else { return Ok(None) };
        let Some(view) = self.view(&subject)? else { return Ok(None) };
        let age = self.now.since(view.updated.unwrap_or(self.branches[&subject.branch].since));
        let audience = match audience {
            Audience::Newcomer if age > days(self.project.options.stale_days) => {
                let is_active = self.active_file().exists() && subject == self.current(&self.head.clone())?;
                Audience::Expired(if is_active { self.active_file() } else { self.handoff_file(&subject.branch) })
            }
            audience => audience,
        };
        Ok(Some(self.render(&subject, &view, &audience, self.project.options.budget.min(HOOK_BUDGET))))
    }

    /// Chooses what a new session is shown, and records that. `None` if it is to be shown nothing.
    fn subject_for_new(&mut self, start: &Start) -> Result<Option<Subject>> {
        if self.ledger.starts.iter().any(|known| known.session == start.session) {
            return Ok(None);
        }
        let now = self.now;
        self.ledger.launches.retain(|launch| now.since(launch.time) <= LAUNCH_WAIT);
        let launch = self.ledger.launches.extract_if(.., |launch| launch.assistant == start.session.source).last();
        let subject = if launch.is_some() || std::mem::take(&mut self.ledger.skip_next_start) {
            None
        } else if start.reason == StartReason::Clear
            && let Some(own) = self.cleared_subject(start)?
        {
            Some(own)
        } else {
            Some(self.current_without(&self.head.clone(), Some(&start.session))?)
        };
        let task = launch.map(|launch| launch.task).or(subject.as_ref().and_then(|subject| subject.task.clone()));
        self.ledger.starts.push(StartRecord { session: start.session.clone(), task });
        self.ledger.starts.drain(..self.ledger.starts.len().saturating_sub(STARTS));
        Ok(subject)
    }

    /// The task of the session that was just cleared. Clients do not say which that was.
    fn cleared_subject(&mut self, start: &Start) -> Result<Option<Subject>> {
        let is_candidate = |key: &crate::SessionKey| key.source == start.session.source && *key != start.session;
        let just_saved = self
            .ledger
            .last_kept
            .clone()
            .filter(|(key, time)| is_candidate(key) && self.now.since(*time) <= CLEAR_WAIT);
        let sessions = self.ledger.sessions.iter().map(|record| &record.session);
        let newest = sessions
            .filter(|session| !session.headless && is_candidate(&session.key()))
            .max_by_key(|session| session.updated);
        let Some(cleared) = just_saved.map(|(key, _)| key).or(newest.map(|session| session.key())) else {
            return Ok(None);
        };
        Ok(self.subject_of(&cleared)?.filter(|subject| subject.branch == self.head && !self.is_small_talk(subject)))
    }
}
