//! Hears when the user or the assistant takes work back.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::patterns::{any_of, opening};
use super::topics::shared_topics;
use crate::text::{is_question, one_line, prose_lines, sentences};

/// An order to take work back comes early in a message.
const SEARCHED_BYTES: usize = 400;

/// Where a clause that gives an order starts.
const ORDER: &str = r"(?i)(^|[.,;:!?\n-]|\b(so|and|then|but|please|pls|just|let's|lets|can you|could you|can we|you should|we should|better|actually|ok|okay|no|nah|now) )\s*";
/// Words that point to the work that was just done.
const THAT_WORK: &str = r"(it|that|this|those|these|them|everything|all( of)? (it|that|this)|what you|your \w+|(the|that|this|those|these) ([\w.-]+ ){0,3}(changes?|edits?|commits?|fix|refactor\w*|attempt|rename|migration|upgrade))\b";

static UNDO: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "(revert|undo|roll ?back|back out|discard)";
    let forms = [
        format!(r"{verbs}( {THAT_WORK}| please\b|\s*([.,;!\n]|$))"),
        format!(r"(put|change|switch|set|roll|turn) {THAT_WORK} back\s*([.,;:!?\n-]|$|(to|the way|how|as|like|please|and|for now)\b)"),
        format!(r"back {THAT_WORK} out\b"),
        r"(go back to|revert( back)? to|restore) (the |your )?(previous|old|original|earlier|way it was|how it was|what we had)\b".to_owned(),
        r"(deshaz|deshazlo|revierte|desfa[zc]|reverta|annule|annulla)\b".to_owned(),
    ];
    any_of(&[&format!("{ORDER}({})", forms.join("|"))])
});

/// The same in scripts that the pattern cannot fold to lower case.
const UNDO_PHRASES: [&str; 9] = [
    "das rückgängig",
    "es rückgängig",
    "откати",
    "верни как было",
    "改回去",
    "改回来",
    "回滚吧",
    "元に戻して",
    "되돌려",
];

static REDO: LazyLock<Regex> = LazyLock::new(|| any_of(&[&format!(r"{ORDER}(re-?apply|redo|reinstate) {THAT_WORK}")]));

static UNDOING: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "(revert(ed|ing)?|undo(ing)?|undid|roll(ed|ing)? back|back(ed|ing)? out)";
    let subject = r"(^\W*|\b(let me|I|I'll|I'm|I've|I have|I will|so|and) (just |now |also )?|(- |\xE2\x80\x94 ?))";
    any_of(&[
        &format!(r"(?i){subject}{verbs}( {THAT_WORK}| my | (back )?to the (previous|old|original)\b|[.:!,;])"),
        &format!(r"{subject}(put|rolled|changed) (it|that|them) back\b"),
    ])
});

const CHANGE_OF_MIND: &str = r"(?i)\b(scratch that|on second thought|changed my mind|change of plan|instead|after all)\b|^\W*(no|actually)\W+(let's )?(use|go with|switch to|make it)\b";

static SECOND_THOUGHT: LazyLock<Regex> = LazyLock::new(|| any_of(&[CHANGE_OF_MIND]));

static OBJECTION: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        CHANGE_OF_MIND,
        r"^\W*((hm+|oh|ok|sorry)\W+)*(no|nope|nah|wait|actually)[,.! ]+(not|don't|do not|drop|remove|replace)\b",
        r"\b(don't|do not) (use|go with|keep)\b|\bswitch (it |that )?to\b|\brather than\b",
    ])
});

/// Whether the user tells the assistant to take back what it did.
pub(crate) fn asks_to_undo(text: &str) -> bool {
    UNDO.is_match(opening(text, SEARCHED_BYTES))
        || (text.len() < SEARCHED_BYTES
            && !text.is_ascii()
            && UNDO_PHRASES.iter().any(|phrase| text.to_lowercase().contains(phrase)))
}

/// Whether the user wants back what was undone.
pub(crate) fn asks_to_redo(text: &str) -> bool {
    REDO.is_match(opening(text, SEARCHED_BYTES))
}

/// The line in which a reply says that the assistant takes back its own work.
pub(crate) fn undoing_in(reply: &str) -> Option<String> {
    let has_word = ["evert", "ndo", "ndid", " back", "acked out", "acking out"].iter().any(|word| reply.contains(word));
    let says = |sentence: &&str| !is_question(sentence) && UNDOING.is_match(sentence.as_bytes());
    has_word.then(|| prose_lines(reply).find(|line| sentences(line).iter().any(says)).map(one_line))?
}

/// Whether the user's next `words` go against a `decision`: they object and speak of it, or are only a change of mind.
pub(crate) fn goes_against(words: &str, decision: &str) -> bool {
    let objects = words.len() < SEARCHED_BYTES && !is_question(words.trim()) && OBJECTION.is_match(words.as_bytes());
    objects && (shared_topics(words, decision) > 0 || (words.len() < 80 && SECOND_THOUGHT.is_match(words.as_bytes())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_to_undo_is_no_feature_called_undo() {
        for order in [
            "put it back",
            "That broke the layout, revert it.",
            "nah let's roll back, we don't need them",
            "Please undo the last change",
            "Too slow. Go back to the previous version",
            "откати это",
        ] {
            assert!(asks_to_undo(order), "{order}");
        }
        for other in [
            "Add an undo button",
            "I didn't tell you to undo your changes.",
            "Don't revert it.",
            "Undo is broken in the editor",
            "Take the item and put it back in the queue",
            "How do I revert a commit?",
        ] {
            assert!(!asks_to_undo(other), "{other}");
        }
    }

    #[test]
    fn the_assistant_undoes_its_own_work() {
        for reply in ["That made it worse. Let me revert that.", "Rolled back.", "I've reverted the cache change."] {
            assert!(undoing_in(reply).is_some(), "{reply}");
        }
        for reply in ["Shall I revert it?", "You can undo it with Ctrl+Z.", "The migration rolls back on error."] {
            assert_eq!(undoing_in(reply), None, "{reply}");
        }
    }
}
