//! The engine's log and saved handoffs.

use super::{Decision, Engine, Handoff, SavedHandoff};
use crate::memory::Memory;
use crate::{DecisionKind, Error, Result, SessionKey, marker, printable};

impl Engine {
    /// Adds a rule or a decision on the checked-out branch. If one in force already says it, that one is returned.
    pub fn decide(&self, kind: DecisionKind, text: &str) -> Result<Decision> {
        self.change(|memory| memory.decide(kind, text).and_then(|id| entry(memory, &id)))
    }

    /// Takes the entry with this id, or the only one whose id starts so, out of force. Gives the new entry that says so.
    pub fn revert(&self, id: &str, reason: Option<&str>) -> Result<Decision> {
        self.change(|memory| memory.revert(id, reason).and_then(|id| entry(memory, &id)))
    }

    /// The whole log, of every branch, oldest first.
    pub fn decisions(&self) -> Result<Vec<Decision>> {
        let engine = self.dry_run();
        let mut memory = engine.open()?;
        memory.find_merges()?;
        memory.decisions()
    }

    /// Takes in a handoff from elsewhere, as the checked-out branch's newest task.
    ///
    /// It may be one of carry's, or any Markdown with headings such as `Status`, `Open threads` and `Next step`.
    pub fn import(&self, markdown: &str) -> Result<Handoff> {
        let mut memory = self.open()?;
        let subject = memory.import(markdown)?;
        memory.mark_current(&subject)?;
        memory.deliver(&subject, false, &[])
    }

    /// Takes another branch's rules, decisions and open items into the checked-out one, as a merge does.
    pub fn import_branch(&self, branch: &str) -> Result<Handoff> {
        let mut memory = self.open()?;
        memory.import_branch(branch)?;
        let head = memory.head().to_owned();
        let subject = memory.current(&head)?;
        memory.deliver(&subject, false, &[])
    }

    /// Takes in what was changed in a copy of a handoff's text, as if that had been edited in the work tree.
    ///
    /// The handoff that it gives has the edited text itself, redacted, so that nothing unseen is handed over.
    pub fn edit(&self, handoff: &Handoff, edited: &str) -> Result<Handoff> {
        let mut memory = self.open()?;
        let subject = memory.take_edited_copy(handoff, edited)?;
        let refreshed = memory.deliver(&subject, false, &[])?;
        let mut text = printable(edited).into_owned();
        // Without its marks, a handoff in a prompt would later be taken for the user's own words.
        if marker::revision(&text).is_none() {
            let revision = marker::revision(&handoff.markdown).unwrap_or_default();
            text = format!("{}\n{text}", marker::open("", subject.task.as_deref().unwrap_or_default(), revision));
        }
        if !text.contains(marker::CLOSE) {
            text = format!("{}\n{}\n", text.trim_end(), marker::CLOSE);
        }
        Ok(Handoff { markdown: self.redactor().redact(&text), ..refreshed })
    }

    /// Removes all that was kept from a session, its log entries included, and keeps it out from now on.
    pub fn forget(&self, session: &SessionKey) -> Result<()> {
        self.change(|memory| memory.forget(session))
    }

    /// The saved handoffs by branch, the checked-out one first. A branch's own comes before its copies, newest first.
    pub fn log(&self) -> Result<Vec<SavedHandoff>> {
        self.dry_run().open()?.saved_handoffs()
    }
}

fn entry(memory: &mut Memory, id: &str) -> Result<Decision> {
    let found = memory.decisions()?.into_iter().find(|entry| entry.id == id);
    found.ok_or_else(|| Error::Other(format!("the entry `{id}` is not in the log")))
}
