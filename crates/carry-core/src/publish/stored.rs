//! The handoffs in the store, which are each branch's own and the named copies: writes them, and takes in their edits.
//!
//! There may be thousands, so a command reads only those that were saved after the time that the local state names.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use carry_redact::Redacted;

use super::copies::renew_copy;
use crate::changes::{take_edited, warn_of_edit};
use crate::error::{Error, Result};
use crate::files::{list_folder, read_text};
use crate::handoff::{Handoff, Sources};
use crate::model::{TaskId, Timestamp};
use crate::project::{Context, Project};
use crate::record::Lineage;
use crate::store::{Draft, Layout, NamedCopy, Revision, Snapshot, Transaction};
use crate::text::{marker, names};

/// This many unedited pages are read again by each command, so that one which changes nothing need write nothing.
const READ_AGAIN: usize = 4;
/// How many revisions that no page shows any more are kept, for an editor that still has one open.
const SPARE_REVISIONS: usize = 50;

/// The pages as a command found them.
#[derive(PartialEq)]
pub(super) struct StoredPages {
    /// How many there are in all.
    count: usize,
    /// Those that may have been edited.
    recent: Vec<Page>,
}

#[derive(Clone, PartialEq)]
struct Page {
    file: PathBuf,
    saved: Timestamp,
    text: String,
}

/// What is left to do for the pages that were edited.
#[derive(Default)]
pub(super) struct EditedPages {
    /// The named copies whose edits were taken in. A branch's own page is written anew with any change to the branch.
    copies: Vec<NamedCopy>,
    /// The texts that could not be compared with anything, and where to keep each.
    aside: Vec<(PathBuf, Redacted)>,
    /// The pages of a store that kept no revisions of them. Each becomes one as it stands.
    first_seen: Vec<Page>,
}

impl StoredPages {
    pub(super) fn read(project: &Project, snapshot: &Snapshot) -> Self {
        let files = page_files(&snapshot.layout);
        let count = files.len();
        let since = snapshot.state().pages_read_until.unwrap_or_default();
        let read = |file: PathBuf| {
            let saved = Timestamp::from(fs::metadata(&file).ok()?.modified().ok()?);
            let text = if saved >= since { project.or_warn(read_text(&file)) } else { None };
            Some(Page { text: text?, file, saved })
        };
        Self { count, recent: files.into_iter().filter_map(read).collect() }
    }

    pub(super) fn take_in(&self, context: &Context, draft: &mut Draft) -> EditedPages {
        let read_until = draft.state().pages_read_until;
        let mut edited = EditedPages::default();
        let mut are_all_as_written = true;
        for page @ Page { file, saved, text } in &self.recent {
            match draft.revision(&revision_id(text)).ok().flatten() {
                Some(revision) if revision.markdown == *text => continue,
                Some(revision) => {
                    let place = take_edited(context, draft, &revision, text, context.modified(file));
                    draft.touch(&place.branch);
                    let lineage = Lineage::new(draft.record());
                    let is_this = |copy: &&NamedCopy| {
                        file.ends_with(&copy.file) && *lineage.name_now(&copy.branch, copy.saved) == place.branch
                    };
                    edited.copies.extend(draft.named_copies().iter().find(is_this).cloned());
                }
                None if read_until.is_none() => edited.first_seen.push(page.clone()),
                None if Some(*saved) > read_until && !text.trim().is_empty() => {
                    edited.aside.extend(put_aside(context, draft, file, text));
                }
                None => {}
            }
            are_all_as_written = false;
        }
        if !are_all_as_written || self.recent.len() > READ_AGAIN {
            draft.state_mut().pages_read_until = self.recent.iter().map(|page| page.saved.min(context.now)).max();
        }
        edited
    }

    /// Once there are many, removes the oldest of the revisions that are neither a work tree's nor a stored page's.
    pub(super) fn expire_revisions(&self, context: &Context, transaction: &mut Transaction) {
        let layout = transaction.layout.clone();
        let mut files = list_folder(&layout.revisions());
        let of_work_trees = &transaction.state().revisions;
        if files.len() <= of_work_trees.len() + self.count + 2 * SPARE_REVISIONS {
            return;
        }
        let shown_in = |page: &PathBuf| Some(layout.revision(&revision_id(&read_text(page).ok()??)));
        let mut needed: HashSet<PathBuf> = page_files(&layout).iter().filter_map(shown_in).collect();
        needed.extend(of_work_trees.iter().map(|place| layout.revision(&place.id)));
        files.retain(|file| !needed.contains(file));
        files.sort_by_cached_key(|file| Reverse(context.modified(file)));
        for file in files.into_iter().skip(SPARE_REVISIONS) {
            transaction.remove_file(file);
        }
    }
}

impl EditedPages {
    /// Plans to write each edited copy anew, so that its edits count once and no secret that was typed there stays.
    pub(super) fn plan(&self, sources: &Sources, transaction: &mut Transaction) -> Result<()> {
        for (file, text) in &self.aside {
            transaction.write_file(file.clone(), text.as_bytes());
        }
        for page in &self.first_seen {
            adopt(sources, transaction, page)?;
        }
        for copy in &self.copies {
            renew_copy(sources, transaction, copy)?;
        }
        Ok(())
    }
}

/// Makes a page the revision that its later edits are compared with, unless the page is about to be replaced.
fn adopt(sources: &Sources, transaction: &mut Transaction, Page { file, saved, text }: &Page) -> Result<()> {
    let (id, layout) = (revision_id(text), &sources.snapshot.layout);
    let branch = sources.index.lineage.names().find(|branch| file.starts_with(layout.branch(branch)));
    let Some(branch) = branch.filter(|_| !transaction.changes(file)).cloned() else { return Ok(()) };
    let logged = sources.index.record.entries.iter().filter(|entry| entry.time <= *saved);
    let entries = logged.map(|entry| entry.id.clone()).collect();
    let task = text.lines().next().and_then(marker::task).map(TaskId::new);
    transaction.put_revision(&id, Revision { branch, task, time: sources.context.now, entries, markdown: text.clone() })
}

/// Tells the user where the text of a page with no known revision is kept. Gives that file and what it is to hold.
fn put_aside(context: &Context, draft: &mut Draft, page: &Path, text: &str) -> Option<(PathBuf, Redacted)> {
    let text = context.project.redactor.redact(text);
    let aside = draft.layout.branches().join(format!("found-{}.md", names::hash(&[&text], 8)));
    if aside.exists() {
        return None;
    }
    let reason = format!(
        "carry cannot tell what was edited here, since the first line names no revision that it has. The text is kept \
         in {}, and `carry import` takes that in",
        aside.display()
    );
    warn_of_edit(
        context,
        draft,
        context.project.redactor.redact(&Error::invalid(page, reason).to_string()).into_string(),
    );
    Some((aside, text))
}

/// Adds a page to `transaction`, after the revision that its edits will be compared with.
pub(super) fn write_page(
    context: &Context,
    transaction: &mut Transaction,
    file: PathBuf,
    handoff: &Handoff,
) -> Result<()> {
    let id = revision_id(&handoff.markdown);
    if !transaction.will_have(&transaction.layout.revision(&id)) {
        transaction.put_revision(&id, handoff.revision(context.now))?;
    }
    transaction.state_mut().pages_read_until.get_or_insert_default();
    transaction.write_file(file, handoff.markdown.as_bytes());
    Ok(())
}

/// The revision that a page names or, where a pattern has masked that, a hash of the page.
pub(super) fn revision_id(page: &str) -> String {
    marker::revision(page).map_or_else(|| names::hash(&[page], 12), str::to_owned)
}

fn page_files(layout: &Layout) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for branch in list_folder(&layout.branches()) {
        files.extend(Some(branch.join(Layout::HANDOFF)).filter(|file| file.is_file()));
        files.extend(list_folder(&branch.join(Layout::NAMED_COPIES)));
    }
    // An editor may keep files of its own there.
    files.retain(|file| file.extension().is_some_and(|extension| extension == "md"));
    files
}
