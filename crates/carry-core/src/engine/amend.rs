//! Reads the log, and amends the record by hand.

use carry_redact::printable;

use super::Engine;
use crate::changes::{
    decide, find_merges, forget, import, import_branch, judge_log, revert, take_edited, user_rules_from,
};
use crate::error::{Error, Result};
use crate::handoff::Handoff;
use crate::model::{DecisionKind, EntryId, Origin, SessionKey, Timestamp};
use crate::project::Context;
use crate::publish::purge;
use crate::record::{Index, Logged, Record};
use crate::store::{Draft, clear_scratch};
use crate::text::marker;

/// An entry in the log of rules and decisions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// What [`Engine::revert`] knows it by.
    pub id: String,
    /// What sort of entry it is.
    pub kind: DecisionKind,
    /// Its words.
    pub text: String,
    /// When it was stated.
    pub time: Timestamp,
    /// The branch that it was stated on. `None` outside git.
    pub branch: Option<String>,
    /// Where it came from.
    pub origin: Origin,
    /// Whose carry recorded it: the e-mail address that their commits have or, failing that, their name.
    pub author: Option<String>,
    /// Whose words it has, if they were pulled from another author than the user.
    pub teammate: Option<String>,
    /// The session that it was stated in.
    pub session: Option<SessionKey>,
    /// The turn of that session, counted from 1.
    pub turn: Option<usize>,
    /// Whether it still holds: it has not been reverted or rewound, and has not ended with its task.
    pub in_force: bool,
    /// The id of the entry that it takes out of force.
    pub reverts: Option<String>,
}

impl Engine {
    /// Adds a rule or a decision on the checked-out branch. If one in force already says it, that one is returned.
    pub fn decide(&self, kind: DecisionKind, text: &str) -> Result<Decision> {
        self.add_entries(|context, draft| Ok(vec![decide(context, draft, kind, text)?])).map(|mut new| new.remove(0))
    }

    /// Takes the entry with this id, or the only one whose id starts so, out of force. Gives the new entry that says so.
    pub fn revert(&self, id: &str, reason: Option<&str>) -> Result<Decision> {
        self.revert_all(&[id], reason).map(|mut new| new.remove(0))
    }

    /// [Reverts](Self::revert) several entries or, if one of them cannot be, none.
    pub fn revert_all(&self, ids: &[impl AsRef<str>], reason: Option<&str>) -> Result<Vec<Decision>> {
        self.add_entries(|context, draft| revert(context, draft, ids, reason))
    }

    fn add_entries(&self, add: impl Fn(&Context, &mut Draft) -> Result<Vec<EntryId>>) -> Result<Vec<Decision>> {
        let changed = self.change_now(|operation| {
            find_merges(operation.context, &mut operation.transaction)?;
            let ids = add(operation.context, &mut operation.transaction)?;
            let index = Index::new(operation.transaction.record());
            let added = |id: &EntryId| {
                let logged = index.log().get(id).ok_or_else(|| Error::UnknownEntry { id: id.to_string() })?;
                Ok(self.decision(index.record, logged, logged.entry.kind != DecisionKind::Reversal))
            };
            ids.iter().map(added).collect()
        })?;
        Ok(changed.value)
    }

    /// The whole log, of every branch, oldest first.
    pub fn decisions(&self) -> Result<Vec<Decision>> {
        let context = Context::new(&self.project);
        let (draft, _) = self.read(&context)?;
        let index = Index::new(draft.record());
        let judged = judge_log(&context, &index).into_iter();
        Ok(judged.map(|(logged, in_force)| self.decision(index.record, logged, in_force)).collect())
    }

    fn decision(&self, record: &Record, logged: &Logged, in_force: bool) -> Decision {
        let entry = logged.entry;
        Decision {
            id: entry.id.to_string(),
            kind: entry.kind,
            text: self.redactor().redact(&entry.line()).into_string(),
            time: entry.time,
            branch: logged.branch.to_name(),
            origin: entry.origin,
            author: record.entries.author_of(&entry.id).map(|author| author.to_string()),
            teammate: entry.teammate.as_deref().map(str::to_owned),
            session: entry.session.clone(),
            turn: entry.turn,
            in_force,
            reverts: entry.reverts.as_ref().map(|id| id.to_string()),
        }
    }

    /// Takes in a handoff from elsewhere, as the checked-out branch's newest task.
    ///
    /// A page that carry wrote is shown as it was there, and replaces an earlier page of its task. It may also be any
    /// Markdown with headings such as `Status`, `Open threads` and `Next step`.
    pub fn import(&self, markdown: &str) -> Result<Handoff> {
        let changed = self.change_now(|operation| {
            let place = import(operation.context, &mut operation.transaction, markdown)?;
            operation.deliver(&place, false)
        })?;
        changed.into_handoff(&self.project)
    }

    /// Takes another branch's decisions and open items into the checked-out one, as a merge does.
    pub fn import_branch(&self, branch: &str) -> Result<Handoff> {
        let changed = self.change_now(|operation| {
            let context = operation.context;
            import_branch(context, &mut operation.transaction, branch)?;
            let place = context.current_task(&Index::new(operation.transaction.record()), &context.git.head);
            operation.deliver(&place, false)
        })?;
        changed.into_handoff(&self.project)
    }

    /// Takes in what was changed in a copy of a handoff's text, as if that had been edited in the work tree.
    ///
    /// The handoff that it gives has the edited text itself, redacted, so that nothing unseen is handed over.
    pub fn edit(&self, handoff: &Handoff, edited: &str) -> Result<Handoff> {
        let changed = self.change_now(|operation| {
            let context = operation.context;
            let place =
                take_edited(context, &mut operation.transaction, &handoff.revision(context.now), edited, context.now);
            operation.deliver(&place, false)
        })?;
        let refreshed = changed.into_handoff(&self.project)?;
        let mut text = printable(edited).into_owned();
        // Without its marks, a handoff in a prompt would later be taken for the user's own words.
        if marker::revision(&text).is_none() {
            let revision = marker::revision(&handoff.markdown).unwrap_or_default();
            text =
                format!("{}\n{text}", marker::open("", refreshed.place.task.as_deref().unwrap_or_default(), revision));
        }
        if !text.contains(marker::CLOSE) {
            text = format!("{}\n{}\n", text.trim_end(), marker::CLOSE);
        }
        Ok(Handoff { markdown: self.redactor().redact(&text), ..refreshed })
    }

    /// The sessions that were pulled from other clones.
    pub fn pulled_sessions(&self) -> Result<Vec<SessionKey>> {
        let snapshot = self.store.snapshot()?;
        let sessions = &snapshot.record().sessions;
        Ok(sessions.iter().map(|session| session.key.clone()).filter(|key| sessions.source_of(key).is_some()).collect())
    }

    /// Removes all that was kept from a session, its log entries included, and keeps it out from now on.
    pub fn forget(&self, session: &SessionKey) -> Result<()> {
        forget_in_all(&[self], session)
    }
}

/// [Forgets](Engine::forget) a session in each of these projects.
pub fn forget_in_all(engines: &[&Engine], session: &SessionKey) -> Result<()> {
    let Some(first) = engines.first() else { return Ok(()) };
    let user_rules = user_rules_from(first.store.snapshot()?.record(), session);
    for engine in engines {
        engine.change_now(|operation| {
            match forget(operation.context, &mut operation.transaction, session, &user_rules) {
                Some(traces) => purge(&engine.project, &mut operation.transaction, &traces),
                None => Ok(()),
            }
        })?;
        if !engine.is_dry_run() {
            clear_scratch(engine.store.layout());
        }
    }
    Ok(())
}
