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
    Commit {
        message: String,
        amends: bool,
    },
    PullRequest {
        title: String,
        body: String,
    },
    /// It takes the last commit back.
    Reset,
}

/// Whether a call made a commit.
pub(super) fn is_commit(call: &Call) -> bool {
    steps(call).iter().any(|step| matches!(step, Step::Commit { .. }))
}

/// Those of `turns` that still stand, oldest first.
pub(super) fn collect(turns: &[Turn]) -> Vec<Commit> {
    let mut found = Vec::new();
    // How many of the commits before this point were amended or taken back.
    let mut replaced = 0;
    for (time, call) in turns.iter().flat_map(|turn| turn.dated_calls()).rev().take(CALLS) {
        for step in steps(call).into_iter().rev() {
            match step {
                Step::Reset => replaced += 1,
                Step::Commit { message, amends: true } if message.is_empty() => {}
                Step::Commit { amends, .. } if replaced > 0 => replaced -= usize::from(!amends),
                Step::Commit { message, amends } => {
                    replaced += usize::from(amends);
                    let (title, body) = message.trim().split_once('\n').unwrap_or((&message, ""));
                    found.push(Commit::new(title, body, time, None));
                }
                Step::PullRequest { title, body } => {
                    let is_address = |word: &&str| word.contains("/pull/") || word.contains("/merge_requests/");
                    let address = call.output().split_whitespace().rfind(is_address).unwrap_or_default();
                    found.push(Commit::new(&title, &body, time, Some(clip(address, 200).into_owned())));
                }
            }
        }
        found.retain(|commit| !commit.title.is_empty());
        if found.len() >= KEPT {
            break;
        }
    }
    found.reverse();
    found
}

impl Commit {
    fn new(title: &str, body: &str, time: Timestamp, pull_request: Option<String>) -> Self {
        let is_trailer = |line: &str| {
            let is_credit = line.split_once(": ").is_some_and(|(name, _)| name.contains('-') && !name.contains(' '));
            is_credit || line.contains("Generated with")
        };
        let lines = body.lines().filter(|line| !is_trailer(line) && !line.starts_with('#'));
        let body = one_line(&lines.collect::<Vec<_>>().join(" "));
        Self {
            title: clip(&one_line(title), 150).into_owned(),
            body: clip(&body, BODY_CHARS).into_owned(),
            time,
            pull_request,
        }
    }
}

/// The steps of a call that took place.
fn steps(call: &Call) -> Vec<Step> {
    let line = call.subject.as_str();
    let may_have_any = || ["commit", " create", "reset"].iter().any(|word| line.contains(word));
    if call.kind != CallKind::Shell || !may_have_any() {
        return Vec::new();
    }
    let output = call.output();
    let has_run = match call.outcome {
        Outcome::Succeeded => true,
        Outcome::Unknown => !output.is_empty(),
        _ => false,
    };
    let has_run = has_run && !["nothing to commit", "fatal: ", "hook failed"].iter().any(|sign| output.contains(sign));
    // Git echoes the title of a commit that it has made, though a later command of the line may fail.
    let is_echoed = |message: &str| message.lines().next().is_some_and(|title| output.contains(&format!("] {title}")));
    let script = Script::parse(line);
    let steps = (0..script.commands.len()).filter_map(|at| step(&script, at));
    steps.filter(|step| has_run || matches!(step, Step::Commit { message, .. } if is_echoed(message))).collect()
}

fn step(script: &Script, at: usize) -> Option<Step> {
    let (program, arguments) = script.invocation(at)?;
    let has = |flag: &str| arguments.iter().any(|word| word == flag);
    let text = |short: char, long: &str, file: &str| {
        let given = script.values(arguments, short, long).join("\n\n");
        let is_from_file = !script.values(arguments, 'F', file).is_empty();
        if given.is_empty() && is_from_file { script.document_before(at).to_owned() } else { given }
    };
    let words: Vec<&str> = arguments.iter().take(2).map(String::as_str).collect();
    match (program, &words[..]) {
        _ if has("--dry-run") || has("--help") => None,
        ("git" | "jj", ["commit", ..]) => {
            Some(Step::Commit { message: text('m', "--message", "--file"), amends: has("--amend") })
        }
        ("git", ["reset", ..]) => ["HEAD~", "HEAD~1", "HEAD^"].into_iter().any(has).then_some(Step::Reset),
        ("gh", ["pr", "create"]) => Some(Step::PullRequest {
            title: script.values(arguments, 't', "--title").concat(),
            body: text('b', "--body", "--body-file"),
        }),
        ("glab", ["mr", "create"]) => Some(Step::PullRequest {
            title: script.values(arguments, 't', "--title").concat(),
            body: script.values(arguments, 'd', "--description").concat(),
        }),
        _ => None,
    }
}
