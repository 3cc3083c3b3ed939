//! Removes all that was kept from a session.

use super::Memory;
use super::active::active_file;
use crate::page::parse::item_text;
use crate::store::{Revision, Store};
use crate::text::key;
use crate::{Origin, Result, SessionKey, marker};

impl Memory<'_> {
    pub(crate) fn forget(&mut self, session: &SessionKey) -> Result<()> {
        self.ledger.forgotten.insert(session.clone());
        self.ledger.starts.retain(|start| start.session != *session);
        self.ledger.last_kept.take_if(|(kept, _)| kept == session);
        self.store.remove(&self.store.transcript_file(session))?;
        self.store.remove(&self.store.digest_file(session))?;
        let Some(record) = self.ledger.sessions.extract_if(.., |record| record.is(session)).last() else {
            return Ok(());
        };
        let (task, began) = (self.ledger.task_now(&record.task).to_owned(), record.session.created);

        // What a model wrote about the task since the session began may repeat it.
        let is_derived = |origin, time| matches!(origin, Origin::Brief | Origin::Summarizer) && time >= began;
        let ledger = &self.ledger;
        let erased = self.log.erase(self.store, |entry| {
            let is_of_task = entry.task.as_ref().is_some_and(|id| ledger.task_now(id) == task);
            entry.session.as_ref() == Some(session) || (is_of_task && is_derived(entry.origin, entry.time))
        })?;
        let mut traces: Vec<String> = erased.iter().map(|entry| key(&entry.text)).collect();

        for name in self.all_branches() {
            let branch = self.branch(&name)?;
            for known in branch.tasks.iter_mut().filter(|known| known.id == task) {
                traces.push(key(&super::briefs::description(known.gist())));
                known.parts.retain(|part| part.session != *session);
                known.parts.iter_mut().for_each(|part| part.summarized = None);
                known.briefs.retain(|brief| !is_derived(brief.origin, brief.time));
                known.dismissed.clear();
            }
            branch.tasks.retain(|known| !known.is_empty());
            for merge in branch.merges.iter_mut().filter(|merge| merge.task.as_ref() == Some(&task)) {
                merge.close();
            }
            for copy in branch.copies.extract_if(.., |copy| copy.task == task).collect::<Vec<_>>() {
                self.store.remove(&self.copy_file(&name, &copy.file))?;
            }
            self.touched.insert(name);
        }
        traces.retain(|trace| !trace.is_empty());
        self.scrub_copies(&traces)?;
        self.remove_snapshots()?;
        self.restate(&erased.into_iter().map(|entry| entry.id).collect::<Vec<_>>())
    }

    /// Other tasks' named copies quote the session's rules and name its task.
    fn scrub_copies(&self, traces: &[String]) -> Result<()> {
        let files = self
            .branches
            .values()
            .flat_map(|branch| branch.copies.iter().map(|copy| self.copy_file(&branch.name, &copy.file)));
        for file in files {
            let Some(text) = self.store.read_text(&file)? else { continue };
            let is_clean = |line: &&str| {
                let item = item_text(line.trim_end());
                let (whole, after_label) = (key(item), item.split_once(": ").map(|(_, rest)| key(rest)));
                // A few letters turn up inside other lines by chance.
                !traces.iter().any(|trace| match trace.len() {
                    ..12 => whole == *trace || after_label.as_ref() == Some(trace),
                    _ => whole.contains(trace),
                })
            };
            self.store.write(&file, text.split_inclusive('\n').filter(is_clean).collect::<String>().as_bytes())?;
        }
        Ok(())
    }

    /// Removes the revisions, the launches' and targets' copies, and each work tree's handoff unless it was edited.
    fn remove_snapshots(&mut self) -> Result<()> {
        for record in std::mem::take(&mut self.ledger.revisions) {
            let (stored, active) = (self.store.revision_file(&record.id), active_file(&record.root));
            let revision: Option<Revision> = self.project.or_warn(self.store.read_json(&stored));
            if revision.is_some_and(|revision| {
                self.store.read(&active).is_ok_and(|text| text == Some(revision.markdown.into_bytes()))
            }) {
                self.store.remove(&active)?;
            }
        }
        for copy in std::mem::take(&mut self.ledger.copies) {
            let text = self.store.read_text(&copy).ok().flatten().unwrap_or_default();
            if marker::revision(text.lines().next().unwrap_or_default()).is_some() {
                self.store.remove(&copy)?;
            }
        }
        let in_projects = self.ledger.roots.iter().map(|root| active_file(root).with_file_name("launches"));
        let folders = in_projects.filter(|folder| !folder.ancestors().take(2).any(|path| path.is_symlink()));
        let folders = folders.chain(["launches", "revisions"].map(|name| self.store.path().join(name)));
        folders.flat_map(|folder| Store::list(&folder)).try_for_each(|file| self.store.remove(&file))
    }
}
