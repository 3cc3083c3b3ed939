//! The named copies of handoffs, and the list of all that are saved.

use std::path::PathBuf;

use super::{Memory, named};
use crate::store::{NamedCopy, names};
use crate::{Handoff, Result, SavedHandoff};

impl Memory<'_> {
    pub(super) fn keep_copy(&mut self, handoff: &Handoff) -> Result<PathBuf> {
        let record = handoff.session.as_ref().and_then(|session| self.ledger.session(session));
        let source = record.map_or("brief", |record| &record.session.source);
        let title = record.and_then(|record| record.session.name()).unwrap_or(&handoff.description);
        let title = self.project.redactor.redact(title).into_string();
        let name = format!("{source}: {title} — {}", handoff.description);
        let plain = format!("{}-{}--{}", names::slug(source), names::slug(&title), names::slug(&handoff.description));

        let subject = &handoff.subject;
        let copies = &mut self.branch(&subject.branch)?.copies;
        let known = copies.extract_if(.., |copy| copy.name == name).last().map(|copy| copy.file);
        // Different titles can have the same letters.
        let is_taken = copies.iter().any(|copy| copy.file == format!("{plain}.md"));
        let file = known.unwrap_or_else(|| {
            if is_taken { format!("{plain}~{}.md", names::hash(&[&name], 8)) } else { format!("{plain}.md") }
        });
        copies.push(NamedCopy {
            file: file.clone(),
            name,
            task: subject.task.clone().unwrap_or_default(),
            updated: handoff.updated,
        });
        let path = self.copy_file(&subject.branch, &file);
        self.store.write(&path, handoff.markdown.as_bytes())?;
        self.ledger.last_kept = handoff.session.clone().map(|session| (session, self.now));
        Ok(path)
    }

    pub(super) fn copy_file(&self, branch: &str, file: &str) -> PathBuf {
        self.store.branch_folder(branch).join("handoffs").join(file)
    }

    /// Every saved handoff: the checked-out branch first, then the others by their newest.
    pub(crate) fn saved_handoffs(&mut self) -> Result<Vec<SavedHandoff>> {
        let mut groups = Vec::new();
        for name in self.all_branches() {
            let subject = self.current(&name)?;
            let branch = &self.branches[&name];
            let saved = |path, title: &str, updated, current| SavedHandoff {
                branch: named(&name),
                path,
                name: self.project.redactor.redact(title).into_string(),
                updated,
                current,
            };
            let task = subject.task.as_ref().and_then(|id| branch.task(id));
            let own = saved(
                self.handoff_file(&name),
                &self.describe(&name, task),
                task.map_or(branch.since, |task| task.updated()),
                true,
            );
            let mut group: Vec<_> = branch
                .copies
                .iter()
                .rev()
                .map(|copy| saved(self.copy_file(&name, &copy.file), &copy.name, copy.updated, false))
                .collect();
            group.insert(0, own);
            group.retain(|handoff| handoff.path.exists());
            group.sort_by_key(|handoff| std::cmp::Reverse((handoff.current, handoff.updated)));
            groups.push((name == self.head, group));
        }
        groups.sort_by_key(|(is_head, group)| {
            std::cmp::Reverse((*is_head, group.iter().map(|handoff| handoff.updated).max()))
        });
        Ok(groups.into_iter().flat_map(|(_, group)| group).collect())
    }
}
