//! The handoffs in the store, which are each branch's own and the named copies: writes them, and takes in their edits.
//!
//! There may be thousands, so a command reads only those that changed after the time that the local state names.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::aside::put_aside;
use super::copies::renew_copy;
use super::old_pages::{logged_keys, was_changed_in_place, without_typed_entries};
use crate::changes::take_saved;
use crate::error::Result;
use crate::files::{list_folder, read_text};
use crate::handoff::{Handoff, Sources};
use crate::model::{BranchId, TaskId, Timestamp};
use crate::project::Context;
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

#[derive(PartialEq)]
struct Page {
    file: PathBuf,
    changed: Timestamp,
    /// Its text, or why that cannot be read.
    text: std::result::Result<String, String>,
}

/// A page that the store lists. Any other file in its folders is not carry's.
struct Listed {
    branch: BranchId,
    /// `None` for the branch's own handoff.
    copy: Option<NamedCopy>,
}

/// The named copies that were edited. A branch's own page is written anew with any change to the branch.
#[derive(Default)]
pub(super) struct EditedPages {
    copies: Vec<NamedCopy>,
}

impl StoredPages {
    pub(super) fn read(snapshot: &Snapshot) -> Self {
        let files = page_files(&snapshot.layout);
        let count = files.len();
        let since = snapshot.state().pages_read_until.unwrap_or_default();
        let read = |file: PathBuf| {
            let changed = change_time(&fs::metadata(&file).ok()?).filter(|changed| *changed >= since)?;
            let text = read_text(&file).map_err(|error| error.to_string()).transpose()?;
            Some(Page { file, changed, text })
        };
        Self { count, recent: files.into_iter().filter_map(read).collect() }
    }

    pub(super) fn take_in(&self, context: &Context, draft: &mut Draft) -> EditedPages {
        let is_first_look = draft.state().pages_read_until.is_none();
        let mut edited = EditedPages::default();
        let mut are_all_as_written = true;
        // The list of copies is slow to read in a large store, and most commands do without it.
        let mut list = None;
        let found = Snapshot::clone(draft);
        let logged = LazyCell::new(|| logged_keys(found.record()));
        for Page { file, text, .. } in &self.recent {
            if let Ok(text) = text
                && !is_first_look
                && is_as_written(draft, text)
            {
                continue;
            }
            let Some(listed) = list.get_or_insert_with(|| listed_pages(draft)).get(file) else { continue };
            let text = match text {
                Ok(text) => text,
                Err(error) => {
                    context.project.warn(error);
                    continue;
                }
            };
            are_all_as_written = false;
            draft.read_pages.insert(text.clone());
            if listed.take_in(context, draft, file, text, is_first_look, &|| &*logged) {
                draft.touch(&listed.branch);
                edited.copies.extend(listed.copy.clone());
            }
        }
        if !are_all_as_written || self.recent.len() > READ_AGAIN {
            draft.state_mut().pages_read_until = self.recent.iter().map(|page| page.changed.min(context.now)).max();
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
        // A page in another encoding needs its revision once it has been saved as UTF-8.
        let page_text = |page: &Path| {
            read_text(page).unwrap_or_else(|_| Some(String::from_utf8_lossy(&fs::read(page).ok()?).into_owned()))
        };
        let shown_in = |page: &PathBuf| Some(layout.revision(&revision_id(&page_text(page)?)));
        let mut needed: HashSet<PathBuf> = page_files(&layout).iter().filter_map(shown_in).collect();
        needed.extend(of_work_trees.iter().map(|place| layout.revision(&place.id)));
        files.retain(|file| !needed.contains(file));
        files.sort_by_cached_key(|file| Reverse(context.modified(file)));
        for file in files.into_iter().skip(SPARE_REVISIONS) {
            transaction.remove_file(file);
        }
    }
}

impl Listed {
    /// Takes in the `text` that was found in its `file`, and says whether the page is to be written anew.
    fn take_in<'a>(
        &self,
        context: &Context,
        draft: &mut Draft,
        file: &Path,
        text: &str,
        is_first_look: bool,
        logged: &dyn Fn() -> &'a HashSet<String>,
    ) -> bool {
        if text.trim().is_empty() {
            return false;
        }
        if is_as_written(draft, text) {
            self.note_revision(draft, revision_id(text));
            return false;
        }
        let last = match &self.copy {
            Some(copy) => copy.revision.clone(),
            None => (draft.before_renames(&draft.layout.last_revision(&self.branch)))
                .and_then(|file| read_text(&file).ok().flatten()),
        };
        let named = marker::revision(text);
        if let Some(id) = named.or(last.as_deref())
            && let Ok(Some(revision)) = draft.revision(id)
        {
            if revision.markdown == text {
                return false;
            }
            let place = take_saved(context, draft, (id, &revision), text, file, Some(id) == last.as_deref());
            draft.touch(&place.branch);
            return true;
        }
        if let Some(id) = named.filter(|_| is_first_look || last.is_none()) {
            let original = without_typed_entries(text, logged());
            if original != text {
                let revision = self.revision_of(context, draft, file, original);
                take_saved(context, draft, (id, &revision), text, file, true);
            } else if !was_changed_in_place(file) {
                context.project.or_warn(self.adopt(context, draft, file, text));
                return false;
            }
        }
        let task = self.copy.as_ref().and_then(|copy| copy.task.as_deref());
        if let Some((aside, text)) = put_aside(context, draft, file, text, task) {
            draft.write_first(aside, text.as_bytes());
        }
        true
    }

    /// Makes a page that has no revision, redacted, the one that its later edits are compared with.
    fn adopt(&self, context: &Context, draft: &mut Draft, file: &Path, text: &str) -> Result<()> {
        let redacted = context.project.redactor.redact(text).into_string();
        let id = revision_id(&redacted);
        let revision = self.revision_of(context, draft, file, redacted.clone());
        draft.adopt_revision(&id, revision)?;
        if redacted != text {
            let path = self.path(&draft.layout);
            draft.write_first(path, redacted);
        }
        self.note_revision(draft, id);
        Ok(())
    }

    fn revision_of(&self, context: &Context, draft: &Draft, file: &Path, markdown: String) -> Revision {
        let saved = context.modified(file);
        let logged = draft.record().entries.iter().filter(|entry| entry.time <= saved);
        let entries = logged.map(|entry| entry.id.clone()).collect();
        let task = markdown.lines().next().and_then(marker::task).map(TaskId::new);
        Revision { branch: self.branch.clone(), task, time: context.now, entries, markdown }
    }

    fn note_revision(&self, draft: &mut Draft, id: String) {
        match &self.copy {
            Some(copy) => draft.put_local(NamedCopy { revision: Some(id), ..copy.clone() }),
            None => {
                let file = draft.layout.last_revision(&self.branch);
                draft.write_first(file, id);
            }
        }
    }

    fn path(&self, layout: &Layout) -> PathBuf {
        match &self.copy {
            Some(copy) => layout.named_copy(&self.branch, &copy.file),
            None => layout.handoff(&self.branch),
        }
    }
}

/// The pages that the store lists, by where their files lie now.
fn listed_pages(draft: &Draft) -> HashMap<PathBuf, Listed> {
    let lineage = Lineage::new(draft.record());
    let own = lineage.names().map(|branch| Listed { branch: branch.clone(), copy: None });
    let copies = (draft.named_copies().iter())
        .map(|copy| Listed { branch: lineage.name_now(&copy.branch, copy.saved).clone(), copy: Some(copy.clone()) });
    own.chain(copies).filter_map(|page| Some((draft.before_renames(&page.path(&draft.layout))?, page))).collect()
}

impl EditedPages {
    /// Plans to write each edited copy anew, so that its edits count once and no secret that was typed there stays.
    pub(super) fn plan(&self, sources: &Sources, transaction: &mut Transaction) -> Result<()> {
        self.copies.iter().try_for_each(|copy| renew_copy(sources, transaction, copy))
    }
}

/// Plans to make `handoff` a branch's own or, with `None`, to leave it none.
pub(super) fn write_branch_page(
    context: &Context,
    transaction: &mut Transaction,
    branch: &BranchId,
    handoff: Option<&Handoff>,
) -> Result<()> {
    let (file, last) = (transaction.layout.handoff(branch), transaction.layout.last_revision(branch));
    if let Some(handoff) = handoff {
        if let Some(id) = write_page(context, transaction, file, handoff)? {
            transaction.write_file(last, id);
        }
    } else if make_way(context, transaction, &file) {
        transaction.remove_file(file);
        transaction.remove_file(last);
    }
    Ok(())
}

/// Adds a page to `transaction`, after the revision that its edits will be compared with. Gives the id of that, or
/// `None` if the file has to be left as it is.
pub(super) fn write_page(
    context: &Context,
    transaction: &mut Transaction,
    file: PathBuf,
    handoff: &Handoff,
) -> Result<Option<String>> {
    if !make_way(context, transaction, &file) {
        return Ok(None);
    }
    let id = revision_id(&handoff.markdown);
    if !transaction.will_have(&transaction.layout.revision(&id)) {
        transaction.put_revision(&id, handoff.revision(context.now))?;
    }
    transaction.state_mut().pages_read_until.get_or_insert_default();
    transaction.write_file(file, handoff.markdown.as_bytes());
    Ok(Some(id))
}

/// Says whether a file may be replaced, which one that cannot be read may not. An edit that the file's time has hidden
/// is put aside first.
fn make_way(context: &Context, transaction: &mut Transaction, file: &Path) -> bool {
    match transaction.text_of(file) {
        Ok(Some(text)) if !text.trim().is_empty() && !transaction.writes(file) => {
            if !transaction.read_pages.contains(&text)
                && !is_as_written(transaction, &text)
                && let Some((aside, text)) = put_aside(context, transaction, file, &text, None)
            {
                transaction.write_file(aside, text.as_bytes());
            }
            true
        }
        Ok(_) => true,
        Err(error) => {
            context.project.warn(error);
            false
        }
    }
}

fn is_as_written(snapshot: &Snapshot, page: &str) -> bool {
    matches!(snapshot.revision(&revision_id(page)), Ok(Some(revision)) if revision.markdown == page)
}

/// When a file was last written or moved. A file that is moved into place keeps the time of its last write.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> Option<Timestamp> {
    use std::os::unix::fs::MetadataExt;
    use std::time::{Duration, UNIX_EPOCH};

    let since_epoch = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    Some((UNIX_EPOCH + since_epoch).into())
}

#[cfg(not(unix))]
fn change_time(metadata: &Metadata) -> Option<Timestamp> {
    metadata.modified().ok().map(Timestamp::from)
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
