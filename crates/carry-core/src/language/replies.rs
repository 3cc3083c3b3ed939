//! Reads the assistant's replies for choices, dead ends, and signs that the work is not over.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::questions::is_offer;
use crate::text::{is_question, one_line, prose_lines, sentences};

/// A shorter sentence names no subject, and a longer one is a paragraph.
const SENTENCE_CHARS: std::ops::RangeInclusive<usize> = 25..=320;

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

/// The sentences of a reply that tell of a choice that the assistant made.
pub(crate) fn choices_in(reply: &str) -> Vec<String> {
    matching(reply, &CHOICE)
}

/// The sentences of a reply that tell of something that was tried in vain.
pub(crate) fn dead_ends_in(reply: &str) -> Vec<String> {
    matching(reply, &DEAD_END)
}

/// Whether a reply ends by announcing a call, as "I'll run it now." does. As a turn's last words, the call never came.
pub(crate) fn announces_work(reply: &str) -> bool {
    let Some(last) = reply.trim_end().lines().next_back().filter(|line| line.ends_with(':') || line.ends_with(" now."))
    else {
        return false;
    };
    let last = sentences(last).pop().unwrap_or_default().replace('’', "'");
    let is_intent =
        ["I'll ", "I will ", "Let me ", "Now I'll ", "Now let me "].iter().any(|opening| last.starts_with(opening));
    is_intent && !last.ends_with("for now.") && !last.starts_with("Let me know")
}

/// Whether a reply opens by saying that the work could not be done, or by asking what it needs to know.
pub(crate) fn falls_short(reply: &str) -> bool {
    const ADMISSIONS: [&str; 7] =
        ["I couldn't ", "I could not ", "I can't ", "I cannot ", "I was unable ", "I wasn't able ", "I was not able "];
    let Some(first) = prose_lines(reply).flat_map(sentences).next() else { return false };
    let plain = first.replace('’', "'");
    let plain = ["Sorry, ", "Unfortunately, ", "Unfortunately "]
        .iter()
        .fold(&*plain, |text, lead| text.trim_start_matches(lead));
    ADMISSIONS.iter().any(|admission| plain.starts_with(admission)) || (is_question(first) && !is_offer(first))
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
