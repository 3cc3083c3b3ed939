//! Keeps the text of a stored page whose edits cannot be taken in, as `branches/found-<task>-<hash>.md`.

use std::path::{Path, PathBuf};

use carry_redact::Redacted;

use crate::changes::warn_of_edit;
use crate::error::Error;
use crate::model::TaskId;
use crate::project::Context;
use crate::store::{Draft, Transaction};
use crate::text::{marker, names};

const PREFIX: &str = "found-";

/// Tells the user where the text of `page` is kept. Gives that file and what it is to hold, unless it does already.
pub(super) fn put_aside(
    context: &Context,
    draft: &mut Draft,
    page: &Path,
    text: &str,
    task: Option<&str>,
) -> Option<(PathBuf, Redacted)> {
    let redactor = &context.project.redactor;
    let task = text.lines().next().and_then(marker::task).or(task).unwrap_or("none");
    let text = redactor.redact(text);
    let aside =
        draft.layout.branches().join(format!("{PREFIX}{}-{}.md", names::file_name(task), names::hash(&[&text], 8)));
    if aside.exists() {
        return None;
    }
    let reason = format!(
        "carry cannot tell what was edited here, so it writes the page anew. Your text is kept in {}; copy what the \
         page then lacks back into it",
        aside.display()
    );
    warn_of_edit(context, draft, redactor.redact(&Error::invalid(page, reason).to_string()).into_string());
    Some((aside, text))
}

/// The files that were put aside, each with the task that it tells of if that is known.
pub(super) fn files_aside(transaction: &Transaction) -> Vec<(PathBuf, Option<TaskId>)> {
    let with_task = |file: PathBuf| {
        let stem = file.file_name()?.to_str()?.strip_prefix(PREFIX)?.strip_suffix(".md")?;
        let task = stem.rsplit_once('-').map(|(task, _)| task).filter(|task| *task != "none").map(TaskId::new);
        // A branch's folder may have such a name.
        (!file.is_dir()).then_some((file, task))
    };
    transaction.files_in(&transaction.layout.branches()).into_iter().filter_map(with_task).collect()
}
