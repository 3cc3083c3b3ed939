//! The runs of tests, builds and linters that no later run has replaced.

use serde::{Deserialize, Serialize};

use super::commands::{self, Step};
use super::script::commands as split;
use super::stashes::calls_on_the_work;
use super::verdict::{error_line, true_outcome};
use super::{Digest, Turn};
use crate::model::{Call, Outcome, Timestamp};
use crate::text::clip;

/// Runs are looked for in this many of the last calls, until this many are found.
const CALLS: usize = 1_000;
const KEPT: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    /// The checks in its line. It is the whole line if that failed, and something else in it may be why.
    pub(crate) command: String,
    pub(crate) outcome: Outcome,
    pub(crate) time: Timestamp,
    /// Whether a pipe or a later command hid its exit code, so that it was judged by its output.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_masked: bool,
    /// If it failed, the line of output that best names the cause.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) error: String,
    /// Whether files of the project were changed after it.
    pub(crate) edited_since: bool,
}

impl Run {
    /// Those of `turns`, newest first.
    pub(super) fn collect(turns: &[Turn]) -> Vec<Self> {
        let (mut standing, mut edited_since) = (Standing::default(), false);
        for (time, call) in turns.iter().flat_map(calls_on_the_work).rev().take(CALLS) {
            if standing.runs.len() == KEPT {
                break;
            }
            let is_run = commands::is_check(call) && !checks_in(&call.subject).is_empty();
            if is_run && standing.is_news(&call.subject, call.outcome) {
                standing.runs.push(Self::of(call, time, edited_since));
            }
            edited_since |= call.changes_made().iter().any(|change| change.path.starts_with("./"));
            edited_since |= commands::edits_in_place(call);
        }
        standing.runs
    }

    fn of(call: &Call, time: Timestamp, edited_since: bool) -> Self {
        let outcome = true_outcome(call);
        let has_failed = matches!(outcome, Outcome::Failed(_));
        let is_in_doubt = has_failed && !commands::steps(&call.subject).iter().all(Step::is_check);
        Self {
            command: if is_in_doubt { commands::shorten(&call.subject) } else { checks_in(&call.subject) },
            outcome,
            time,
            is_masked: hides_exit_code(&call.subject),
            error: if has_failed { error_line(call.output()) } else { String::new() },
            edited_since,
        }
    }

    /// A run that is known only from what a page says of it. `None` if the command is no check.
    pub(crate) fn told(command: &str, outcome: Outcome, time: Timestamp) -> Option<Self> {
        commands::steps(command).iter().any(Step::is_check).then(|| Self {
            command: command.to_owned(),
            outcome,
            time,
            is_masked: hides_exit_code(command),
            error: String::new(),
            edited_since: false,
        })
    }

    /// Those of `all` and of the runs of `digests` that no other has replaced, newest first.
    pub(crate) fn across(digests: &[&Digest], mut all: Vec<Self>) -> Vec<Self> {
        for digest in digests {
            all.extend(digest.runs.iter().cloned());
            // A digest of an older version knows only its last check.
            all.extend(digest.activity.last_check.iter().filter(|_| digest.runs.is_empty()).filter_map(|check| {
                Some(Self {
                    edited_since: check.edited_since,
                    ..Self::told(&check.command, check.outcome, digest.ended)?
                })
            }));
        }
        all.sort_by_key(|run| std::cmp::Reverse(run.time));
        let edits = digests.iter().flat_map(|digest| digest.files.0.iter().map(move |file| (digest, file)));
        let edits = edits.filter(|(_, file)| file.path.starts_with("./"));
        let last_edit = edits.map(|(digest, file)| file.until.unwrap_or(digest.began)).max();
        let mut standing = Standing::default();
        for run in all {
            if standing.is_news(&run.command, run.outcome) {
                standing.runs.push(Self { edited_since: run.edited_since || Some(run.time) < last_edit, ..run });
            }
        }
        standing.runs
    }

    /// Whether it ran tests, and did not only build or lint. Those are the checks that a run of all tests stands for.
    pub(crate) fn has_tests(&self) -> bool {
        let all_tests = commands::steps("make test");
        commands::steps(&self.command).iter().any(|step| step.is_check() && all_tests[0].makes_good(step))
    }
}

/// Gathers runs from the newest back.
#[derive(Default)]
struct Standing {
    runs: Vec<Run>,
    /// The checks that were run later, each with whether that run came to an end.
    later: Vec<(Step, bool)>,
}

impl Standing {
    /// Whether a line checks something that no later one did. A run with no result does not replace one that has one.
    fn is_news(&mut self, line: &str, outcome: Outcome) -> bool {
        let has_result = matches!(outcome, Outcome::Succeeded | Outcome::Failed(_));
        let mut steps = commands::steps(line);
        steps.retain(|step| {
            let replaces = |(later, has_ended): &(Step, bool)| (*has_ended || !has_result) && later.makes_good(step);
            step.is_check() && !self.later.iter().any(replaces)
        });
        let is_news = !steps.is_empty();
        self.later.extend(steps.into_iter().map(|step| (step, has_result)));
        is_news
    }
}

fn hides_exit_code(line: &str) -> bool {
    let unquoted = line.trim().split(['"', '\'']).step_by(2);
    unquoted.into_iter().any(|part| part.contains(['|', ';', '\n']))
}

/// The commands of a line that are checks, after the `cd` that they depend on, and without redirections.
fn checks_in(line: &str) -> String {
    let (mut checks, mut folder) = (Vec::new(), None);
    // `check = …` is a setting in a text that the line has, and no command.
    for words in split(line).into_iter().filter(|words| words.get(1).is_none_or(|word| word != "=")) {
        let is_redirection = |word: &&String| word.trim_start_matches(['1', '2', '&']).starts_with(['>', '<']);
        // A variable that points to a folder of this machine says nothing of what was checked.
        let is_local = |word: &&String| *word == "env" || word.contains("=/") || word.contains("=~");
        let words = words.iter().take_while(|word| !is_redirection(word));
        let words = words.filter(|word| word.starts_with('-') || !is_local(word));
        let quoted = |word: &String| match word.contains([' ', '|', ';', '&', '(', '*']) {
            true => format!("'{word}'"),
            false => word.clone(),
        };
        let command = Vec::from_iter(words.map(quoted)).join(" ");
        if let Some(to) = command.strip_prefix("cd ") {
            folder = (to != ".").then_some(command);
        } else if commands::steps(&command).iter().any(Step::is_check) && !checks.contains(&command) {
            checks.extend(folder.take());
            checks.push(command);
        }
    }
    clip(&checks.join(" && "), 240).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_checks_of_a_line_are_named() {
        assert_eq!(checks_in("cd api && env CACHE=/tmp/c go test ./... 2>&1 | tail -3"), "cd api && go test ./...");
        assert_eq!(checks_in("git add . && pytest -k 'a or b' > log; echo done"), "pytest -k 'a or b'");
    }

    #[test]
    fn a_run_with_no_result_replaces_no_failure() {
        let mut standing = Standing::default();
        assert!(standing.is_news("cargo test", Outcome::Interrupted));
        assert!(standing.is_news("cargo test", Outcome::Failed(Some(1))));
        assert!(!standing.is_news("cargo test parser", Outcome::Succeeded));
    }
}
