//! The named copies of handoffs, and the list of all that are saved.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::handoff::{Handoff, Sources, describe};
use crate::model::{BranchId, Session, Timestamp};
use crate::project::Context;
use crate::record::{Lineage, Task};
use crate::store::{NamedCopy, Transaction};
use crate::text::names;

/// A handoff in the store.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedHandoff {
    /// Its branch. `None` outside git.
    pub branch: Option<String>,
    /// Its file.
    pub path: PathBuf,
    /// What it is about.
    pub name: String,
    /// The time of the last thing that it tells of.
    pub updated: Timestamp,
    /// Whether it is the branch's own handoff, and not a named copy.
    pub current: bool,
}

/// Adds a copy of a handoff, named after its session and its task, to `transaction`. Gives its path.
pub(crate) fn keep_copy(context: &Context, transaction: &mut Transaction, handoff: &Handoff) -> PathBuf {
    let session = handoff.session.as_ref().and_then(|key| transaction.session(key));
    let source = session.as_ref().map_or("brief", |session| &session.source);
    let title = session.as_ref().and_then(Session::name).unwrap_or(&handoff.description);
    let title = context.project.redactor.redact(title).into_string();
    let name = format!("{source}: {title} — {}", handoff.description);
    let plain = format!("{}-{}--{}", names::slug(source), names::slug(&title), names::slug(&handoff.description));

    let branch = &handoff.place.branch;
    let lineage = Lineage::new(transaction.record());
    let all = transaction.named_copies().iter();
    let on_branch: Vec<_> = all.filter(|copy| lineage.name_now(&copy.branch, copy.saved) == branch).collect();
    let (task, updated) = (handoff.place.task.clone(), handoff.updated);
    let copy = match on_branch.iter().find(|copy| copy.name == name) {
        Some(&known) => NamedCopy { task, updated, ..known.clone() },
        None => {
            // Different titles can have the same letters.
            let is_taken = on_branch.iter().any(|copy| copy.file.strip_suffix(".md") == Some(&plain));
            let file =
                if is_taken { format!("{plain}~{}.md", names::hash(&[&name], 8)) } else { format!("{plain}.md") };
            NamedCopy { branch: lineage.name_at(branch, context.now), saved: context.now, file, name, task, updated }
        }
    };
    let path = transaction.layout.named_copy(branch, &copy.file);
    transaction.write_file(path.clone(), handoff.markdown.as_bytes());
    transaction.put_local(copy);
    transaction.state_mut().last_kept = handoff.session.clone().map(|session| (session, context.now));
    path
}

/// Every saved handoff: the checked-out branch's first, then the other branches' by their newest.
pub(crate) fn saved_handoffs(sources: &Sources) -> Vec<SavedHandoff> {
    let Sources { context, snapshot, index } = sources;
    let saved = |branch: &BranchId, path, name: &str, updated, current| SavedHandoff {
        branch: branch.to_name(),
        path,
        name: context.project.redactor.redact(name).into_string(),
        updated,
        current,
    };
    let mut groups = BTreeMap::<&BranchId, Vec<SavedHandoff>>::new();
    for branch in index.lineage.names() {
        let place = sources.current_task(branch);
        let updated = index.task(&place).map(Task::updated).or(index.lineage.branch(branch).map(|known| known.since));
        let own = saved(
            branch,
            snapshot.layout.handoff(branch),
            &describe(sources, &place),
            updated.unwrap_or_default(),
            true,
        );
        groups.insert(branch, vec![own]);
    }
    let mut copies = Vec::from_iter(snapshot.named_copies().iter());
    copies.sort_by_key(|copy| Reverse((copy.updated, copy.saved)));
    for copy in copies {
        let branch = index.lineage.name_now(&copy.branch, copy.saved);
        let path = snapshot.layout.named_copy(branch, &copy.file);
        groups.entry(branch).or_default().push(saved(branch, path, &copy.name, copy.updated, false));
    }
    let mut groups = Vec::from_iter(groups);
    for (_, group) in &mut groups {
        group.retain(|handoff| handoff.path.exists());
    }
    groups.sort_by_key(|(branch, group)| {
        Reverse((**branch == context.git.head, group.iter().map(|handoff| handoff.updated).max()))
    });
    groups.into_iter().flat_map(|(_, group)| group).collect()
}
