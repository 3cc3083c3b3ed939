//! Tells what the user typed from what they pasted.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::excerpt;
use crate::model::Prompt;
use crate::text::{Fence, clip_middle, is_in};

/// How much of one paste and of one stretch of typing is kept.
const PASTE_CHARS: usize = 1_500;
const TYPED_CHARS: usize = 12_000;
/// Shorter than this, a snippet is part of the sentence around it.
const SNIPPET_CHARS: usize = 200;
/// Longer than this, text that the user introduces as a quotation is taken for one.
const DOCUMENT_BYTES: usize = 1_500;

/// A stretch of a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Piece {
    Typed(String),
    /// `start` is as much of it as is kept.
    Pasted {
        start: String,
        lines: usize,
    },
}

/// A line that a program wrote: a log entry, a stack frame, JSON, a diff, a shell prompt or a terminal's drawing.
static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    let starts = [
        r"\W{0,2}(\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ )?\d\d:\d\d:\d\d",
        r"\W{0,2}(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|FAILED|PASS)\b",
        r#"at \S+.*[:(]\d+|File ".*", line \d|Traceback |Caused by|panic:|goroutine \d|npm (ERR|WARN|error|warn)"#,
        r"([\w.]*(Error|Exception)|error|warning|fatal)(\[\w+\]| TS\d+)?: ",
        r"\S+\.\w+:\d+(:\d+)?[: ]",
        r#"[{}\[\]][\s,;)]*$|[{\[]\s*["{]|"[\w.-]+": "#,
        r"diff --git |@@ |\+\+\+ |--- [ab]/|--> |\d* *\| ",
        r"\$ |\S+@\S+[:$%#]|PS [A-Z]:\\",
        r"(?u:[\u{2300}-\u{23ff}\u{2500}-\u{25ff}\u{2713}-\u{2718}\u{276f}\u{279c}])",
        r"_{5,} .* _{5,}$|={5,} .* ={5,}$|[E>] {4,}\S",
        r"(async )?(def|class) \w+.*:$|@\w+[.(]|from \S+ import ",
        r"(.*\s\w+=\S+){3}",
    ];
    // Without Unicode classes the pattern compiles many times faster, so it runs on bytes.
    Regex::new(&format!(r"(?-u)^\s*({})", starts.join("|"))).expect("a valid pattern")
});

/// Splits a prompt, and keeps a bounded part of each piece.
pub(crate) fn split_pastes(text: &str) -> Vec<Piece> {
    let lines: Vec<&str> = text.trim().lines().collect();
    let mut pieces: Vec<Piece> = Vec::new();
    let mut start = 0;
    let mut pasted = mark_code(&lines);
    mark_document(&lines, &mut pasted);
    for run in pasted.chunk_by(|a, b| a == b) {
        let own = &lines[start..start + run.len()];
        start += run.len();
        let whole = own.join("\n");
        if run[0] && whole.chars().nth(SNIPPET_CHARS).is_some() {
            let body: Vec<&str> =
                own.iter().copied().filter(|line| !is_fence(line) && !line.trim().is_empty()).collect();
            pieces.push(Piece::Pasted { start: abridged(&body), lines: body.len() });
            continue;
        }
        // A snippet stays, fenced, so that it is never read for rules.
        let fenced = run[0] && !own.iter().any(|line| is_fence(line));
        let typed = if fenced { Prompt::fence(&whole) } else { excerpt(&whole, TYPED_CHARS).into_owned() };
        match pieces.last_mut() {
            _ if typed.trim().is_empty() => {}
            Some(Piece::Typed(before)) => *before = format!("{before}\n{}", typed.trim_matches('\n')),
            _ => pieces.push(Piece::Typed(typed.trim_matches('\n').to_owned())),
        }
    }
    pieces
}

/// The two ends of a paste, with no line twice in a row. A traceback or a log names its error last.
fn abridged(lines: &[&str]) -> String {
    let mut lines = lines.to_vec();
    lines.dedup();
    clip_middle(&lines.join("\n"), PASTE_CHARS).into_owned()
}

/// Whether a program wrote the line.
pub(super) fn is_logged(line: &str) -> bool {
    OUTPUT.is_match(&line.as_bytes()[..line.len().min(400)])
}

fn is_output(line: &str) -> bool {
    // People type a few words and go straight on into code.
    let is_word = |word: &&str| word.chars().all(char::is_alphabetic);
    let is_code = || line.ends_with(['{', ';']) && line.split_whitespace().take_while(is_word).nth(4).is_none();
    is_logged(line) || is_code()
}

fn is_fence(line: &str) -> bool {
    Fence::step(&mut None, line)
}

/// Which lines are code or a program's output.
pub(super) fn mark_code(lines: &[&str]) -> Vec<bool> {
    let mut open = None;
    let mut pasted: Vec<bool> = lines.iter().map(|line| Fence::step(&mut open, line)).collect();
    if lines.len() > 1 {
        mark_output(lines, &mut pasted);
    }
    pasted
}

/// Marks runs of a program's output. A run goes on over lines that are not sentences.
fn mark_output(lines: &[&str], pasted: &mut [bool]) {
    let mut run: Vec<usize> = Vec::new();
    let mut close = |run: &mut Vec<usize>| {
        if let (Some(&first), Some(&last)) = (run.first(), run.last())
            && (run.len() > 1 || lines[first].len() > SNIPPET_CHARS)
            && !is_sentence_run(&lines[first..=last])
        {
            pasted[first..=last].fill(true);
        }
        run.clear();
    };
    for (at, line) in lines.iter().enumerate() {
        if is_output(line) || (!run.is_empty() && line.starts_with(['\t', ' '])) {
            run.push(at);
        } else if is_sentence(line) || run.last().is_some_and(|last| at - last > 4) {
            close(&mut run);
        }
    }
    close(&mut run);
}

/// Prose that only looks like output, such as a list whose items end in semicolons.
fn is_sentence_run(lines: &[&str]) -> bool {
    lines.iter().all(|line| line.trim().is_empty() || (is_sentence(line) && line.trim_end().ends_with([';', '.'])))
}

/// Several words, nearly all of them plain.
fn is_sentence(line: &str) -> bool {
    let is_plain = |word: &&str| {
        word.trim_matches(|c: char| !c.is_alphanumeric()).chars().all(|c| c.is_alphabetic() || "'’-".contains(c))
    };
    let (words, plain) = (line.split_whitespace().count(), line.split_whitespace().filter(is_plain).count());
    !line.starts_with(['\t', ' ']) && (words >= 4 || !line.is_ascii()) && plain * 4 >= words * 3 && !is_output(line)
}

/// Marks a long text that the user introduces as someone else's: "here is what the docs say:".
fn mark_document(lines: &[&str], pasted: &mut [bool]) {
    const QUOTED: &str = "analysis answer article chat comment comments conversation docs documentation email error \
        errors feedback log logs message output readme reply report research response review said says summary \
        thread transcript wrote";
    let introduces = |line: &str| {
        let lower = line.trim().to_lowercase();
        let mut last_words = lower.rsplit(|c: char| !c.is_alphabetic()).take(7);
        let is_own = lower.split(' ').any(|word| word == "my");
        lower.ends_with(':') && !is_own && last_words.any(|word| is_in(QUOTED, word))
    };
    let Some(lead) = (0..lines.len().min(6)).find(|&at| !pasted[at] && introduces(lines[at])) else { return };
    let rest = &lines[lead + 1..];
    let starts_pasted = rest.iter().position(|line| !line.trim().is_empty()).is_some_and(|at| pasted[lead + 1 + at]);
    if starts_pasted || rest.iter().map(|line| line.len()).sum::<usize>() < DOCUMENT_BYTES {
        return;
    }
    // A short last paragraph is often the user's again.
    let closing = matches!(rest, [.., blank, last] if blank.trim().is_empty() && last.len() < 300 && is_sentence(last));
    pasted[lead + 1..lines.len() - usize::from(closing)].fill(true);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(text: &str) -> Vec<String> {
        let name = |piece| match piece {
            Piece::Typed(text) => text,
            Piece::Pasted { lines, .. } => format!("{lines} lines"),
        };
        split_pastes(text).into_iter().map(name).collect()
    }

    #[test]
    fn a_log_between_sentences_is_a_paste() {
        let log = "2026-01-02 10:00:00 WARN never retry this request\n    at run (app.js:1:2)\n".repeat(5);
        assert_eq!(
            shape(&format!("It crashes:\n{log}Can you find out why?")),
            ["It crashes:", "10 lines", "Can you find out why?"]
        );
    }

    #[test]
    fn an_introduced_document_is_a_paste_and_a_specification_is_not() {
        let text = "Always water the plants in the morning.\n".repeat(50);
        let quoted = format!("Here is their reply:\n{text}\nWhat do you make of it?");
        assert_eq!(shape(&quoted), ["Here is their reply:", "50 lines", "What do you make of it?"]);
        assert_eq!(shape(&format!("Build this:\n{text}")).len(), 1);
    }

    #[test]
    fn a_test_report_is_one_paste() {
        let report =
            "______ test_sum ______\n\n    def test_sum():\n>       assert total(cart) == 3\nE       AssertionError\n";
        assert_eq!(shape(&format!("Now this fails:\n{}", report.repeat(3))), ["Now this fails:", "12 lines"]);
    }

    #[test]
    fn a_short_snippet_stays_with_its_sentence() {
        let text = "Call it so:\n```\nrun(1);\n```\nand test it.";
        assert_eq!(shape(text), [text]);
    }
}
