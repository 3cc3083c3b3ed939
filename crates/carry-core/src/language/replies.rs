//! Reads the assistant's replies for what they found, chose and tried in vain.

use std::sync::LazyLock;

use super::patterns::{Regex, any_of, any_of_in_bulk};
use crate::text::{Fence, clip, is_question, one_line, prose_lines, sentences};

/// A shorter sentence names no subject, and a longer one is a paragraph.
const SENTENCE_CHARS: std::ops::RangeInclusive<usize> = 25..=320;

static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
    any_of_in_bulk(&[
        r"\b(I|[Ww]e)('ve| have)? (also )?(decided|chose|chosen|opted|settled on|went with|gone with)\b",
        r"\bI('ve| have)? (also )?(deliberately|intentionally|purposely) \w",
        r"\bI('ve| have)? (also )?(kept|used|picked|left|put|made|switched|moved) [^.]{3,120} (because|rather than|instead of)\b",
        r"\b(I|[Ww]e)('ll| will|'m|'re| am| are) (go|going|stick|sticking) with [^.]{3,120} (because|since|rather than|instead of)\b",
        r"^\W{0,2}(Design decision|Decision|Decided)\W{0,2}:\W{0,2} \S",
    ])
});

static DEAD_END: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b(I|[Ww]e)('ve| have)? (first |also )?tried [^.]{3,160}\b(but|which (failed|broke))\b",
        r"\b(I|[Ww]e)('ve| have)? (abandoned|gave up on|backed out|rolled back|reverted) [^.]{3,160}\b(because|since)\b",
        r"\b(approach|attempt|workaround) (did not|didn't|does not|doesn't|won't|will not|cannot|can't) work\b",
        r"\b(did not|didn't) (work|help),? (because|since)\b|\b(is|was) a dead end\b",
    ])
});

static ATTEMPT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"^((At first|First|Initially),? )?(I|[Ww]e) (first |also |initially )?tried [^.]{3,160}"])
});

/// How the sentence after an attempt says that it came to nothing.
static IN_VAIN: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(But )?(?i:it|that|this) (also |still )?(failed|broke|crashed|hung|timed out|(did not|didn't) (work|help))\b",
        r"^(But )?(?i:it|that|this) .{3,160}\b(so|and) (I|we) (removed|reverted|dropped|undid|abandoned|backed|switched)\b",
    ])
});

static CAUSE: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\broot cause\W{0,2}( is| was|:| -| \xE2)",
        r"\b(the|that's the|here's the|found the) ((real|actual|underlying|likely) )?(cause|culprit|bug|problem|issue|reason)\W{0,2}( here)?( is| was|:| -| \xE2)",
        r"\b(caused by|turns out|found it(:| -| \xE2))",
        r"\b(fails?|failed|failing|crash\w*|breaks?|broke|hangs?|happens?|times out)\b[^.]{0,60} because\b",
    ])
});

/// Sentences that say nothing of the work, with the space after them.
static COMPLIMENT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?i)(((good|great|fair|nice) (call|point|catch|question|idea)|you're (absolutely )?right|perfect|great|excellent|got it|understood|now I see[\w ]{0,20})[.!] )+",
    ])
});

/// A link to a file, or words in bold.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"\[[^\[\]]+\]\([.~/][^() ]*\)", r"\*\*\w[^*]*\*\*"]));

/// Choices about the session itself, which bind no later work.
static HOUSEKEEPING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\b(left|kept) [^.]*\b(unstaged|uncommitted|out of (the|this|that) commit|unrelated|not (ours|mine))\b",
        r"\b(in|into|as) (one|a single|two|three|separate|its own|the same) commits?\b",
        r"\b(commit message|subagents?|per your|as you asked)\b",
    ])
});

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
    let mut choices = matching(reply, &CHOICE);
    choices.retain(|choice| !HOUSEKEEPING.is_match(choice.as_bytes()));
    choices
}

/// The sentences of a reply that tell of something that was tried in vain. The attempt and its end may have one each.
pub(crate) fn dead_ends_in(reply: &str) -> Vec<String> {
    let mut found = matching(reply, &DEAD_END);
    for line in prose_lines(reply).filter(|line| line.contains(" tried ")) {
        for pair in sentences(line).windows(2) {
            if ATTEMPT.is_match(pair[0].as_bytes()) && IN_VAIN.is_match(pair[1].as_bytes()) {
                let both = one_line(&pair.join(" "));
                found.retain(|sentence| !both.contains(sentence));
                found.push(clip(&both, *SENTENCE_CHARS.end()).into_owned());
            }
        }
    }
    found
}

/// The sentence in which a reply names the cause of a fault.
pub(crate) fn cause_in(reply: &str) -> Option<String> {
    CAUSE.is_match(reply.as_bytes()).then(|| matching(reply, &CAUSE).into_iter().next())?
}

/// The start of a reply on one line, without tables, opening compliments, links to files and other marks.
pub(crate) fn gist(reply: &str) -> String {
    let lines = reply.lines().take(100).map(|line| line.trim_start_matches(['#', ' ']));
    let lines: Vec<_> = lines.filter(|line| !line.starts_with('|') && !Fence::step(&mut None, line)).collect();
    let line = one_line(&lines.join(" "));
    let line = without_markup(&line);
    let start = COMPLIMENT.find(line.as_bytes()).map_or(0, |found| found.end());
    clip(line.get(start..).unwrap_or(&line), 400).into_owned()
}

fn without_markup(line: &str) -> String {
    let (mut plain, mut copied) = (String::new(), 0);
    for found in MARKUP.find_iter(line) {
        let words = line[found.range()].trim_matches(['*', '[']);
        plain.extend([&line[copied..found.start()], words.split("](").next().unwrap_or(words)]);
        copied = found.end();
    }
    plain + &line[copied..]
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
    fn housekeeping_is_no_choice() {
        assert_eq!(choices_in("I left the stray file alone because it is not ours."), [""; 0]);
    }

    #[test]
    fn a_cause_is_named_and_not_just_looked_for() {
        let reply = "Let me find the root cause first.\nThe real problem is that the token is read twice. I'll fix it.";
        assert_eq!(cause_in(reply).as_deref(), Some("The real problem is that the token is read twice."));
        assert_eq!(cause_in("Let me look for the cause of the crash in the logs."), None);
    }

    #[test]
    fn a_gist_starts_after_the_compliments() {
        assert_eq!(gist("Good catch! You’re right.\n\n## Fix\nThe index was off."), "Fix The index was off.");
        assert_eq!(gist("Perfect."), "Perfect.");
        assert_eq!(gist("**Fixed** in [a.rs](./src/a.rs#L3)."), "Fixed in a.rs.");
    }

    #[test]
    fn a_dead_end_says_what_was_tried() {
        let reply = "That didn't work. I tried raising the timeout, but the socket still closes.";
        assert_eq!(matching(reply, &DEAD_END), ["I tried raising the timeout, but the socket still closes."]);
        let told = "At first I tried a cache. It served stale prices, so I dropped it.";
        assert_eq!(dead_ends_in(&format!("Done. {told} The totals are right now.")), [told]);
        assert_eq!(dead_ends_in("I tried the new flag. It works, so I kept it."), [""; 0]);
    }
}
