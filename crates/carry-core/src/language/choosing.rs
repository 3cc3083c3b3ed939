//! Finds the choices that the user made in a request, and the reason that follows a choice.

use std::sync::LazyLock;

use super::patterns::{Regex, any_of};
use super::topics::shared_topics;
use crate::text::{is_question, one_line, prose_lines, sentences};

/// A longer sentence is a paragraph.
const SENTENCE_CHARS: usize = 320;
const OPENERS: &str = r"^(?i)\W*((hm+|ok|okay|so|no|yes|actually|then|and|also|please)\W+)*";

static REASON: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(?i)\b(because|since|so that|so we|as it)\b|, so \b"]));

/// The sentences of a request that say that something is decided, or that pick something and say why or over what.
pub(crate) fn picks_in(request: &str) -> Vec<&str> {
    static DECIDED: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            &format!(r"{OPENERS}(I|we)('ve| have)? (decided|chose|chosen|opted|settled on|agreed (on|to)) \S+ \S"),
            r"^\W{0,2}(design )?(decision|decided)\W{0,2}:\W{0,2} \S",
        ])
    });
    static PICK: LazyLock<Regex> = LazyLock::new(|| {
        let who = r"(let's |lets |we'll |we will |we're |I'd |we should )?";
        any_of(&[&format!(r"{OPENERS}{who}(use|using|go(ing)? with|stick(ing)? with|switch(ing)? to|keep|store) \S")])
    });
    static RIVAL: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(?i)\b(instead of|rather than) \S|, not \S"]));
    let is_pick = |sentence: &&str| {
        let has = |pattern: &Regex| pattern.is_match(sentence.as_bytes());
        let is_choice = has(&DECIDED) || (has(&PICK) && (has(&REASON) || has(&RIVAL)));
        is_choice && !is_question(sentence) && sentence.chars().count() <= SENTENCE_CHARS
    };
    prose_lines(request).flat_map(sentences).filter(is_pick).collect()
}

/// A choice without the reason that it gives.
pub(crate) fn without_reason(choice: &str) -> &str {
    &choice[..REASON.find(choice.as_bytes()).map_or(choice.len(), |reason| reason.start())]
}

/// The sentence after `choice` in `text`, if the choice gives no reason itself and that one says what an option is like.
pub(crate) fn reason_after(choice: &str, text: &str) -> Option<String> {
    static POINTS_BACK: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[r"^(?i)(because|otherwise|that way|this way|(it|that|this|they)('s| \w+s| are| would))\b"])
    });
    static DESCRIBES: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"^(A|An|The|With|Without) "]));
    let mut lines = prose_lines(text).map(sentences).filter(|_| without_reason(choice) == choice);
    let next = lines.find_map(|line| Some(line.windows(2).find(|pair| one_line(pair[0]) == choice)?[1]))?;
    let is_of_an_option = DESCRIBES.is_match(next.as_bytes()) && shared_topics(choice, next) > 0;
    let is_reason = is_of_an_option || POINTS_BACK.is_match(next.as_bytes());
    (is_reason && !is_question(next) && !next.ends_with([':', '…'])).then(|| one_line(next))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pick_is_decided_or_says_why_or_over_what() {
        for pick in [
            "OK, we've settled on one table for each tenant.",
            "Decision: ship the binary with its fonts.",
            "let's stick with polling since the proxy drops sockets",
            "Store the totals as cents rather than floats.",
        ] {
            assert_eq!(picks_in(pick), [pick]);
        }
        for other in ["Use the new helper.", "Should we use Redis instead of files?", "It fails because we use tabs."] {
            assert_eq!(picks_in(other), [""; 0], "{other}");
        }
    }

    #[test]
    fn the_next_sentence_is_a_reason_only_if_it_is_about_the_choice() {
        let choice = "I chose polling over sockets.";
        let after = |next: &str| reason_after(choice, &format!("Done. {choice} {next}"));
        for reason in ["The proxy drops sockets after a minute.", "That keeps the server simple."] {
            assert_eq!(after(reason).as_deref(), Some(reason));
        }
        for other in ["I also renamed the polling flag.", "The README has a new section.", "Is polling fine?"] {
            assert_eq!(after(other), None, "{other}");
        }
    }
}
