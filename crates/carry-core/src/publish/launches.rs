//! The copies of handoffs that are frozen for one new session each.

use std::cmp::Reverse;
use std::path::PathBuf;

use carry_redact::Redacted;

use super::folder::{FOLDER, may_use_folder};
use crate::files::list_folder;
use crate::project::Context;
use crate::store::Transaction;
use crate::text::names;

/// How many earlier copies are kept. A session may read its copy again long after it started.
const KEPT: usize = 20;

/// Adds a copy of `markdown` to `transaction`, and gives its path. It lies in the work tree where it may, since some
/// assistants read nothing outside that.
pub(crate) fn plan_launch_copy(context: &Context, transaction: &mut Transaction, markdown: &Redacted) -> PathBuf {
    let project = context.project;
    let mut folder = transaction.layout.launches();
    if project.options.in_project && may_use_folder(project) {
        let ignore = project.root.join(FOLDER).join(".gitignore");
        if !ignore.exists() {
            transaction.write_file(ignore, "*\n");
        }
        folder = project.root.join(FOLDER).join("launches");
    }
    let mut earlier = list_folder(&folder);
    earlier.sort_by_cached_key(|file| Reverse(context.modified(file)));
    for file in earlier.into_iter().skip(KEPT) {
        transaction.remove_file(file);
    }
    let file = folder.join(names::hash(&[markdown], 8) + ".md");
    transaction.write_file(file.clone(), markdown.as_bytes());
    file
}
