//! Finds the remote for `carry push` and `carry pull`, and tells the user what it holds.

use std::path::Path;

use carry_core::internal::counted;
use carry_core::{Contents, Engine, Host};
use carry_git::{GitRemote, GitRepository};
use serde::Serialize;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;

/// Opens a remote for pushing, or for pulling.
type Opener = fn(&GitRepository, &Host, Option<&str>) -> carry_core::Result<GitRemote>;

impl Context {
    /// The remote that a `REMOTE` argument names or, with none, the usual one. `engine` is the working folder's.
    pub(crate) fn remote(&self, engine: &Engine, name: Option<&str>, open: Opener) -> Result<GitRemote> {
        let elsewhere = "without a remote, copy the handoff's file and run `carry import FILE` there";
        let repository =
            GitRepository::discover(self.cwd(), self.host())?.filter(|_| engine.branch().is_ok_and(|it| it.is_some()));
        let repository =
            repository.ok_or_else(|| CliError::failure("this folder is in no git repository").hint(elsewhere))?;
        open(&repository, self.host(), name).map_err(|error| match name {
            None if error.to_string().ends_with("no remote") => CliError::failure(error).hint(elsewhere),
            _ => error.into(),
        })
    }
}

/// Says that the text which has just been erased may still be on the `remotes` of the project at `root`.
pub(crate) fn tell_of_pushes(root: &Path, remotes: &[String]) {
    for remote in remotes {
        output::note(format_args!(
            "If it was pushed from here, {remote} keeps it until you run `carry push {remote}` in {}, and its host may keep old \
             objects even then.",
            root.display()
        ));
    }
}

#[derive(Serialize)]
pub(crate) struct ContentsJson<'a> {
    branches: Vec<BranchJson<'a>>,
    rules: &'a [String],
    sessions: usize,
    transcripts: usize,
    #[serde(rename = "takenBack")]
    taken_back: usize,
}

#[derive(Serialize)]
struct BranchJson<'a> {
    name: &'a str,
    tasks: &'a [String],
    decisions: usize,
}

impl<'a> From<&'a Contents> for ContentsJson<'a> {
    fn from(contents: &'a Contents) -> Self {
        let branches = contents.branches.iter();
        Self {
            branches: branches
                .map(|it| BranchJson { name: &it.name, tasks: &it.tasks, decisions: it.decisions })
                .collect(),
            rules: &contents.rules,
            sessions: contents.sessions,
            transcripts: contents.transcripts,
            taken_back: contents.taken_back,
        }
    }
}

/// `2 tasks and 1 decision`, without what there is none of.
pub(crate) fn amounts(all: &[(usize, &str)]) -> String {
    let some = all.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun));
    output::joined_with_and(some).unwrap_or_else(|| "nothing".to_owned())
}

/// `3 tasks, 1 rule and 2 transcripts (main, refunds)`
pub(crate) fn in_a_line(contents: &Contents) -> String {
    const NAMED: usize = 5;
    let branches = &contents.branches;
    let amounts = amounts(&[
        (branches.iter().map(|branch| branch.tasks.len()).sum(), "task"),
        (branches.iter().map(|branch| branch.decisions).sum(), "decision"),
        (contents.rules.len(), "rule"),
        (contents.transcripts, "transcript"),
    ]);
    let names = Vec::from_iter(branches.iter().take(NAMED).map(|branch| branch.name.as_str())).join(", ");
    match branches.len() {
        0 if contents.rules.is_empty() && contents.taken_back > 0 => "only what was taken back or forgotten".to_owned(),
        0 => amounts,
        1..=NAMED => format!("{amounts} ({names})"),
        count => format!("{amounts} ({names} and {} more)", count - NAMED),
    }
}
