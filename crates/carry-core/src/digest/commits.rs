//! The commits and pull requests that a session made, in the words that it gave them.

use serde::{Deserialize, Serialize};

use super::script::Script;
use super::turn::Turn;
use crate::model::{Call, CallKind, Outcome, Timestamp};
use crate::text::{clip, one_line};

/// This many of the last are kept.
const KEPT: usize = 12;
/// They are looked for in this many of the last calls.
const CALLS: usize = 3_000;
const BODY_CHARS: usize = 900;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Commit {
    /// Empty if the command does not show it.
    pub(crate) title: String,
    /// The rest of its message, on one line.
    pub(crate) body: String,
    pub(crate) time: Timestamp,
    /// If it is a pull request, its address, which may be unknown and so empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pull_request: Option<String>,
}

/// What a command does to the history.
enum Step {
    Commit(String),
    /// With the new message, or none if it keeps the old.
    Amend(String),
    /// It takes so many commits back, and with `--hard` their changes too.
    Reset {
        commits: usize,
        is_hard: bool,
    },
    Revert,
    PullRequest {
        title: String,
        body: String,
        is_new: bool,
    },
}

/// The commits and pull requests that still stand after the calls so far, oldest first.
#[derive(Default)]
pub(super) struct History(Vec<Commit>);

impl History {
    /// Takes in a call. Gives the titles of the session's own commits whose changes it threw away.
    pub(super) fn follow(&mut self, time: Timestamp, call: &Call) -> Vec<String> {
        let mut thrown = Vec::new();
        for step in steps(call) {
            match step {
                Step::Commit(message) => self.0.push(Commit::of_message(&message, time)),
                Step::Amend(message) => {
                    let old = self.take_last().filter(|_| message.is_empty());
                    self.0.push(old.map_or_else(|| Commit::of_message(&message, time), |old| Commit { time, ..old }));
                }
                Step::Reset { commits, is_hard } => {
                    let taken = Vec::from_iter((0..commits).map_while(|_| self.take_last()));
                    thrown.extend(taken.into_iter().filter(|_| is_hard).map(|commit| commit.title));
                }
                Step::Revert => {
                    let is_named = |it: &Commit| call.output().contains(&format!("Revert \"{}\"", it.title));
                    let named = self.0.iter().rposition(is_named).map(|at| self.0.remove(at));
                    let reverted = named.or_else(|| call.subject.ends_with(" HEAD").then(|| self.take_last())?);
                    thrown.extend(reverted.map(|commit| commit.title));
                }
                Step::PullRequest { title, body, is_new } => self.describe(&title, &body, is_new, time, call.output()),
            }
        }
        thrown.retain(|title| !title.is_empty());
        thrown
    }

    fn take_last(&mut self) -> Option<Commit> {
        self.0.iter().rposition(|commit| commit.pull_request.is_none()).map(|at| self.0.remove(at))
    }

    /// Adds a pull request, or gives a known one the words that it now has.
    fn describe(&mut self, title: &str, body: &str, is_new: bool, time: Timestamp, output: &str) {
        let is_address = |word: &&str| word.contains("/pull/") || word.contains("/merge_requests/");
        let address = clip(output.split_whitespace().rfind(is_address).unwrap_or_default(), 200).into_owned();
        let is_it = |known: &Commit| {
            !is_new && known.pull_request.as_ref().is_some_and(|it| address.is_empty() || *it == address)
        };
        let old = self.0.iter().rposition(is_it).map(|at| self.0.remove(at));
        let mut new = Commit { pull_request: Some(address), ..Commit::new(title, body, time) };
        if let Some(old) = old {
            new.title = if title.is_empty() { old.title } else { new.title };
            new.body = if body.is_empty() { old.body } else { new.body };
            new.pull_request = old.pull_request;
        }
        self.0.push(new);
    }
}

/// Whether a call made a commit, or amended one.
pub(super) fn is_commit(call: &Call) -> bool {
    steps(call).iter().any(|step| matches!(step, Step::Commit(_) | Step::Amend(_)))
}

/// Whether a call added a commit to the history.
pub(super) fn is_new_commit(call: &Call) -> bool {
    steps(call).iter().any(|step| matches!(step, Step::Commit(_)))
}

/// The last of those in `turns` that still stand, oldest first.
pub(super) fn collect(turns: &[Turn]) -> Vec<Commit> {
    let calls = Vec::from_iter(turns.iter().flat_map(|turn| turn.dated_calls()).rev().take(CALLS));
    let mut history = History::default();
    for (time, call) in calls.into_iter().rev() {
        history.follow(time, call);
    }
    let mut commits = history.0;
    commits.retain(|commit| !(commit.title.is_empty() && commit.body.is_empty()));
    commits.split_off(commits.len().saturating_sub(KEPT))
}

impl Commit {
    fn of_message(message: &str, time: Timestamp) -> Self {
        let (title, body) = message.trim().split_once('\n').unwrap_or((message, ""));
        Self::new(title, body, time)
    }

    fn new(title: &str, body: &str, time: Timestamp) -> Self {
        let is_trailer = |line: &str| {
            let is_credit = line.split_once(": ").is_some_and(|(name, _)| name.contains('-') && !name.contains(' '));
            is_credit || line.contains("Generated with")
        };
        // What follows the gap in a long command may be other commands.
        let before_gap = body.lines().take_while(|line| *line != "[…]");
        let lines = before_gap.filter(|line| !is_trailer(line) && !line.starts_with('#'));
        let body = one_line(lines.collect::<Vec<_>>().join(" ").trim_start_matches([' ', '-', '*']));
        let title = clip(&one_line(title), 150).into_owned();
        Self { title, body: clip(&body, BODY_CHARS).into_owned(), time, pull_request: None }
    }
}

/// The steps of a call that took place.
fn steps(call: &Call) -> Vec<Step> {
    let line = call.subject.as_str();
    let may_have_any = || ["commit", " create", " edit", "reset", "revert"].iter().any(|word| line.contains(word));
    if call.kind != CallKind::Shell || !may_have_any() {
        return Vec::new();
    }
    let output = call.output();
    let says = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let is_hidden = call.outcome == Outcome::Unknown || line.contains(" | ") || line.contains("||");
    let has_run = (call.outcome == Outcome::Succeeded || (call.outcome == Outcome::Unknown && !output.is_empty()))
        && !says(&["nothing to commit", "no changes added", "fatal: "])
        && !(is_hidden && says(&[" failed", "Failed\n", "error: "]));
    // Git echoes the title of a commit that it has made, though another command of the line may fail.
    let is_echoed = |message: &str| message.lines().next().is_some_and(|title| output.contains(&format!("] {title}")));
    let script = Script::parse(line);
    let steps = (0..script.commands.len()).filter_map(|at| step(&script, at));
    steps.filter(|step| has_run || matches!(step, Step::Commit(it) | Step::Amend(it) if is_echoed(it))).collect()
}

fn step(script: &Script, at: usize) -> Option<Step> {
    let (program, arguments) = script.invocation(at)?;
    let has = |flag: &str| arguments.iter().any(|word| word == flag);
    let text = |short: char, long: &str, from_file: &str| match script.values(arguments, 'F', from_file).first() {
        Some(file) => script.document_for(file, at).to_owned(),
        None => script.values(arguments, short, long).join("\n\n"),
    };
    let title = || script.values(arguments, 't', "--title").concat();
    let words: Vec<&str> = arguments.iter().take(2).map(String::as_str).collect();
    match (program, &words[..]) {
        _ if ["--dry-run", "--help", "--abort"].into_iter().any(has) => None,
        ("git" | "jj", ["commit", ..]) if has("--amend") => Some(Step::Amend(text('m', "--message", "--file"))),
        ("git" | "jj", ["commit", ..]) => Some(Step::Commit(text('m', "--message", "--file"))),
        // With paths after it, a reset moves no branch.
        ("git", ["reset", ..]) => {
            let target = arguments.iter().rfind(|word| !word.starts_with('-'))?.strip_prefix("HEAD")?;
            let count = |digits: &str| if digits.is_empty() { Some(1) } else { digits.parse().ok() };
            let commits = target.strip_prefix('~').map_or(Some(target.matches('^').count()), count)?;
            Some(Step::Reset { commits, is_hard: has("--hard") })
        }
        ("git", ["revert", ..]) => Some(Step::Revert),
        ("gh", ["pr", action @ ("create" | "edit")]) => Some(Step::PullRequest {
            title: title(),
            body: text('b', "--body", "--body-file"),
            is_new: *action == "create",
        }),
        ("glab", ["mr", "create"]) => {
            let body = script.values(arguments, 'd', "--description").concat();
            Some(Step::PullRequest { title: title(), body, is_new: true })
        }
        _ => None,
    }
}
