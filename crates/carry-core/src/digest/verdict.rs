//! What a command's output says of how it went.

use std::sync::LazyLock;

use carry_redact::printable;
use regex::bytes::Regex;

use super::commands::{self, Step};
use crate::model::{Call, CallKind, Outcome};
use crate::text::{clip, is_in, one_line};

/// The exit code of `gh pr checks` while some have yet to end.
const CHECKS_PENDING: i32 = 8;

/// The lines with which test runners, compilers and build tools report a failure.
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r"^\W*(FAIL|FAILED|BUILD FAIL\w+)\b|^test result: FAILED|^error(: could not compile|: test failed|\[E\d)",
        r"\berror [A-Z]{2}\d+:|^\S+:\d+(:\d+)?: (fatal )?error\b|^\S+\.go:\d+:\d+: |^g?make.*\*\*\* ",
        r"(^|[ ,(])[1-9]\d* (failed|failing|failures?|errors?)([,.)]| in | \||$)|\bFailed: +[1-9]",
    ];
    Regex::new(&format!("(?m-u){}", signs.join("|"))).expect("a valid pattern")
});

/// A call's outcome, seeing through `npm test | tail` and `npm test; echo done`, whose exit code is not the check's,
/// and judging a check that has no recorded exit code by its output.
pub(super) fn true_outcome(call: &Call) -> Outcome {
    let hides_code = call.outcome == Outcome::Succeeded && call.subject.contains(['|', ';', '\n']);
    let is_masked = call.kind == CallKind::Shell && (hides_code || call.outcome == Outcome::Unknown);
    let reports_failure = || FAILURE.is_match(printable(call.output()).as_bytes());
    if is_masked && reports_failure() && commands::steps(&call.subject).iter().any(Step::is_check) {
        Outcome::Failed(None)
    } else {
        call.outcome
    }
}

/// Whether a call asked how CI is doing, and was told that it has neither ended nor failed.
pub(super) fn shows_ci_at_work(call: &Call) -> bool {
    let has_column = |states: &str| call.output().split(['\t', '\n']).any(|column| is_in(states, column));
    let is_at_work = || has_column("pending queued") || call.output().contains("in_progress");
    commands::looks_at_ci(call)
        && (call.outcome == Outcome::Failed(Some(CHECKS_PENDING)) || is_at_work())
        && !has_column("fail failure")
}

/// The line of `output` that best names the cause of a failure.
pub(super) fn error_line(output: &str) -> String {
    const CAUSES: [&str; 12] = [
        "not found",
        "no such",
        "denied",
        "refused",
        "cannot ",
        "could not",
        "unable to",
        "does not exist",
        "invalid",
        "unknown ",
        "panicked",
        "timed out",
    ];
    let weight = |line: &str| {
        let lower = line.to_lowercase();
        let labelled = line.starts_with("E  ")
            || ["error:", "error[", "exception:", "fatal:", "error ts"].iter().any(|label| lower.contains(label));
        let is_tally = lower.starts_with("error:")
            && ["failed", "aborting", "could not compile"].iter().any(|word| lower.contains(word));
        if line.contains(" PASSED") || line.ends_with(" ok") {
            return 0;
        }
        match (labelled && !is_tally, CAUSES.iter().any(|cause| lower.contains(cause))) {
            (true, _) => 3,
            (false, true) => 2,
            (false, false) => usize::from(lower.contains("fail") || lower.contains("error")),
        }
    };
    let output = printable(output);
    let says_more_than_the_code = |line: &&str| {
        let letters: String = line.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
        !["", "exit", "exitcode", "exitstatus"].contains(&letters.as_str())
    };
    let lines: Vec<&str> = output.lines().filter(says_more_than_the_code).collect();
    let best = lines.iter().map(|line| weight(line)).max().unwrap_or(0);
    // Compilers put the cause first. A traceback puts it last, as does a program that says nothing recognisable.
    let mut candidates = lines.into_iter().filter(|line| weight(line) == best);
    let line = if best == 0 || output.contains("Traceback (") { candidates.next_back() } else { candidates.next() };
    clip(&one_line(line.unwrap_or_default()), 200).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_line_is_the_cause_and_not_the_tally() {
        let rust = "   Compiling a\n\x1b[31merror[E0308]\x1b[0m: mismatched types\nerror: could not compile `a`";
        assert_eq!(error_line(rust), "error[E0308]: mismatched types");
        let python =
            "ImportError: Failed to import\nTraceback (most recent call last):\nKeyError: 'x'\n\nFAILED (errors=1)";
        assert_eq!(error_line(python), "KeyError: 'x'");
        assert_eq!(error_line("starting\nstopped\n---\nExit code: 1"), "stopped");
        assert_eq!(error_line("t.py::test_error_page PASSED\nE   assert 1 == 2\n1 failed"), "E assert 1 == 2");
    }

    #[test]
    fn a_check_with_no_exit_code_is_judged_by_its_output() {
        let mut call = Call::new(CallKind::Shell, "sh", "cargo test");
        assert_eq!(true_outcome(&call), Outcome::Unknown);
        call.output = "test result: FAILED. 0 passed; 1 failed".to_owned();
        assert_eq!(true_outcome(&call), Outcome::Failed(None));
    }

    #[test]
    fn a_masked_check_is_judged_by_its_output() {
        let outcome = |command: &str, output: &str| {
            let mut call = Call::new(CallKind::Shell, "sh", command);
            (call.outcome, call.output) = (Outcome::Succeeded, output.to_owned());
            true_outcome(&call)
        };
        for (command, output) in [
            ("yarn build | head", "a.ts(1,2): error TS2304: Cannot find name"),
            ("go vet ./... | head", "./a.go:3:1: undefined: x"),
            ("make | tail", "make: *** [all] Error 1"),
            ("rspec || true", "9 examples, 2 failures"),
            ("dotnet test; echo done", "Failed:     2, Passed: 7"),
        ] {
            assert_eq!(outcome(command, output), Outcome::Failed(None), "{command}");
        }
        assert_eq!(outcome("cargo test | tail", "test result: ok. 10 passed; 0 failed"), Outcome::Succeeded);
        assert_eq!(outcome("cat log | tail", "FAILED to connect"), Outcome::Succeeded);
    }
}
