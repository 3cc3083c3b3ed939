//! Finds other people's words within one line.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compile;
use super::leads::{hands_over_a_text, has_any, words};
use crate::text::{is_in, sentences};

/// Words that report what someone or something else says.
static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"\b(\w+) (says|said|wrote|writes|reads|states|claims|suggests|recommends|insists|(tells|told) (me|us))\b"#,
        r#"|\b(according to)\b|\b(to|should|must) (say|read)[:,]? ?("|'|\xE2\x80\x9C)|\bsaying[:,]? ?("|'|\xE2\x80\x9C)"#
    ))
});

/// A line up to a text that it introduces, and without the sentences that report or quote someone else.
pub(super) fn without_reported_words(line: &str) -> String {
    let mut own = line.to_owned();
    if !line.contains(['"', '“', ':']) && !REPORT.is_match(line.as_bytes()) {
        return own;
    }
    // A quotation of several sentences would be split like the user's own.
    for (open, close) in [('"', '"'), ('“', '”')].into_iter().filter(|_| line.contains(['"', '“'])) {
        let mut from = 0;
        while let Some(start) = own[from..].find(open).map(|at| from + at + open.len_utf8())
            && let Some(end) = own[start..].find(close).map(|at| start + at)
        {
            let end = if sentences(&own[start..end]).len() > 1 {
                own.replace_range(start..end, "…");
                start + '…'.len_utf8()
            } else {
                end
            };
            from = end + close.len_utf8();
        }
    }
    let mut kept = String::new();
    let mut end = 0;
    for sentence in sentences(&own) {
        let start = sentence.as_ptr().addr() - own.as_ptr().addr();
        kept += &own[end..start];
        end = start + sentence.len();
        if let Some((lead, _)) = sentence.split_once(": ").filter(|(lead, _)| hands_over_a_text(lead, is_report)) {
            return kept + lead + ".";
        }
        if !is_report(sentence) {
            kept += sentence;
        }
    }
    kept
}

fn is_report(sentence: &str) -> bool {
    const OF_THE_USER: &str = "i ive already just have";
    REPORT.captures(sentence.as_bytes()).is_some_and(|found| {
        let speaker = found.get(1).map(|speaker| String::from_utf8_lossy(speaker.as_bytes()).to_lowercase());
        // "Never use the word that the linter suggests" is the user's own sentence.
        let opening = words(&String::from_utf8_lossy(&sentence.as_bytes()[..found.get_match().end()]));
        speaker.is_none_or(|speaker| !is_in(OF_THE_USER, &speaker)) && !has_any(&opening, "always never dont not")
    })
}
