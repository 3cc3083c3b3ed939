//! Choices and dead ends that the assistant told the user about.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Statement, StatementKind, Turn};
use crate::EventKind;
use crate::text::{is_question, one_line, prose_lines, sentences};

/// Shorter, a sentence names no subject; longer, it is a paragraph.
const SENTENCE_CHARS: std::ops::RangeInclusive<usize> = 25..=320;
/// Dead ends from before this many turns are seldom in anyone's way.
const RECENT_TURNS: usize = 12;

static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"\b(I|[Ww]e)('ve| have)? (also )?(decided|chose|chosen|opted|settled on|went with|gone with)\b",
        r"\bI('ve| have)? (also )?(deliberately|intentionally|purposely) \w",
        r"\bI('ve| have)? (also )?(kept|used|picked|left|put|made|switched|moved) [^.]{3,120} (because|rather than|instead of)\b",
        r"\b(I|[Ww]e)('ll| will|'m|'re| am| are) (go|going|stick|sticking) with [^.]{3,120} (because|since|rather than|instead of)\b",
        r"^\W{0,2}(Design decision|Decision|Decided)\W{0,2}:\W{0,2} \S",
    ])
});

static DEAD_END: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"\b(I|[Ww]e)('ve| have)? (first |also )?tried [^.]{3,160}\b(but|which (failed|broke))\b",
        r"\b(I|[Ww]e)('ve| have)? (abandoned|gave up on|backed out|rolled back|reverted) [^.]{3,160}\b(because|since)\b",
        r"\b(approach|attempt|workaround) (did not|didn't|does not|doesn't|won't|will not|cannot|can't) work\b",
    ])
});

fn compile(forms: &[&str]) -> Regex {
    let pattern = forms.join("|").replace('\'', r"(?:'|\xE2\x80\x99)");
    Regex::new(&format!("(?-u){pattern}")).expect("a valid pattern")
}

fn matching(reply: &str, pattern: &Regex) -> Vec<String> {
    let lines = prose_lines(reply).filter(|line| pattern.is_match(line.trim_start_matches(['-', ' ']).as_bytes()));
    let fits = |sentence: &&str| {
        SENTENCE_CHARS.contains(&sentence.chars().count()) && !is_question(sentence) && !sentence.ends_with(':')
    };
    lines
        .flat_map(sentences)
        .filter(fits)
        .filter(|sentence| pattern.is_match(sentence.as_bytes()))
        .map(one_line)
        .collect()
}

pub(super) fn choices(turns: &[Turn]) -> Vec<Statement> {
    let mut choices = Vec::new();
    for turn in turns {
        for event in turn.events {
            let EventKind::Reply(reply) = &event.kind else { continue };
            let (kind, time) = (StatementKind::Choice, event.time.unwrap_or(turn.ended));
            choices.extend(matching(reply, &CHOICE).into_iter().map(|text| Statement {
                kind,
                text,
                turn: turn.number,
                time,
            }));
        }
    }
    choices
}

pub(super) fn dead_ends(turns: &[Turn]) -> Vec<String> {
    let recent = turns[turns.len().saturating_sub(RECENT_TURNS)..].iter().flat_map(|turn| turn.replies());
    let mut found: Vec<String> = recent.flat_map(|reply| matching(reply, &DEAD_END)).collect();
    found.drain(..found.len().saturating_sub(3));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_one_that_was_made() {
        let reply = "Done. I went with SQLite since there is one writer. Have we decided on a name for it?\n\
                     - I’ve kept the old flag because scripts use it.\nYou could choose Postgres instead.";
        assert_eq!(
            matching(reply, &CHOICE),
            ["I went with SQLite since there is one writer.", "I’ve kept the old flag because scripts use it."]
        );
    }

    #[test]
    fn a_dead_end_says_what_was_tried() {
        let reply = "That didn't work. I tried raising the timeout, but the socket still closes.";
        assert_eq!(matching(reply, &DEAD_END), ["I tried raising the timeout, but the socket still closes."]);
    }
}
