//! Hears when the user or the assistant takes work or a choice back.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::patterns::{Regex, any_of, opening};
use super::topics::topics;
use crate::text::{clip, is_question, one_line, prose_lines, sentences};

/// An order to take work back comes early in a message.
const SEARCHED_CHARS: usize = 400;

/// What stands before the verb of an order.
const ORDER: &str = r"(?i)(^\W*|[,;:-] |\b(so|and|but|please|pls|just|let's|lets|can you|could you|can we|you should|we should|better|actually|ok|okay|no|nah|now) )";
/// Words that point to all of the work that was just done.
const THAT: &str = r"(it|that|this|those|these|them|everything|all( of)? (it|that|this)|what you( just)? did|(the|that|this|those|these|your)( last| latest| previous)? (changes?|edits?|commits?|attempt))";
const END: &str = r"\s*([.,;:!?-]|$|(to|the way|how|as|like|please|and|for now|again|because|since|it)\b)";

/// An order with no other object than the last work.
static UNDO_LAST: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        &format!(
            r"{ORDER}((revert|undo|roll ?back|back out|discard|scrap) {THAT}|(put|change|switch|set|roll|turn) {THAT} back|(back|take) {THAT} (back )?out){END}"
        ),
        &format!(
            r"{ORDER}(go back to|revert( back)? to|restore) (the |your )?(previous|old|original|earlier|way it was|how it was|what we had)\b"
        ),
        r"(?i)(^\W*|\b(please|pls|just|let's|lets|nah|no|ok),? )(revert|undo|roll ?back|deshaz(lo)?|revierte|desfa[zc]|annule|annulla)( please)?\s*([.,;!]|$)",
        r", (switch|go) back\W*$",
    ])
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

/// An order that goes on to name what it is about.
static UNDO_NAMED: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[&format!(r"{ORDER}(revert|undo|roll back|back out) (the|that|this|those|these|your) ")]));

/// A removal takes work back only if that work is said to have failed.
static REMOVAL: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[&format!(r"{ORDER}(get rid of|remove|drop|take|rip out) ")]));
static FAILED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"(?i)\b(that|it|this) ((didn't|did not|doesn't) (help|work)|(made|makes) (it|things) worse)\b"])
});

/// With these words a sentence supposes, or asks for something that the assistant took away.
static NO_ORDER: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)^\W*(if|when|on|unless|in case|should|shall|how)\b|\b(when|whenever|if) [^.]*\b(fails?|errors?|throws?)\b|\bor (just )?(revert|undo|roll)|\byou('ve)? (deleted|removed|dropped)\b",
    ])
});

static REDO: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        &format!(
            r"{ORDER}((re-?apply|redo|reinstate|re-add) (it|that|this|the)\b|(add|bring|put) (it|that) (again|back in)\b|(add|bring) (it|that) back\b)"
        ),
        r"\b(didn't (tell|ask) you to|why did you) (undo|revert|roll)",
    ])
});

static UNDOING: LazyLock<Regex> = LazyLock::new(|| {
    let subject = r"(?i)(^\W*|\b(let me|I|I'll|I'm|I've|I have|I will) (just |now |also )?|- |\xE2\x80\x94 ?)";
    let verbs = "(revert(ed|ing)?|undo(ing)?|undid|roll(ed|ing)? back|back(ed|ing)? out)";
    any_of(&[
        &format!(
            r"{subject}{verbs}( (it|that|this|those|these|them|my)\b| the ([\w.-]+ ){{0,3}}(changes?|edits?|commits?|fix|attempt)\b| (back )?to the (previous|old|original)\b|[.:!,;])"
        ),
        &format!(r"{subject}(put|rolled|changed) (it|that|them) back\b"),
    ])
});

/// What the user tells the assistant to take back.
#[derive(Debug, PartialEq)]
pub(crate) enum UndoOrder {
    /// What it did last.
    Last,
    /// The work with these topics.
    Named(BTreeSet<String>),
}

impl UndoOrder {
    pub(crate) fn in_text(text: &str) -> Option<Self> {
        let text = clip(text, SEARCHED_CHARS);
        if !text.is_ascii() && UNDO_PHRASES.iter().any(|phrase| text.to_lowercase().contains(phrase)) {
            return Some(Self::Last);
        }
        let has_failed = FAILED.is_match(text.as_bytes());
        let order = |sentence: &str| {
            let bytes = sentence.as_bytes();
            let named = || UNDO_NAMED.find(bytes).or_else(|| REMOVAL.find(bytes).filter(|_| has_failed));
            let order = match UNDO_LAST.is_match(bytes) {
                true => Self::Last,
                false => Self::Named(topics(sentence.get(named()?.end()..)?.split([',', ';']).next()?)),
            };
            let is_unnamed = matches!(&order, Self::Named(named) if named.is_empty());
            (!NO_ORDER.is_match(bytes)).then_some(if is_unnamed { Self::Last } else { order })
        };
        prose_lines(&text).flat_map(sentences).find_map(order)
    }
}

/// Whether the user wants back what was undone.
pub(crate) fn asks_to_redo(text: &str) -> bool {
    REDO.is_match(opening(text, SEARCHED_CHARS))
}

/// The line in which a reply says that the assistant takes back its own work.
pub(crate) fn undoing_in(reply: &str) -> Option<String> {
    let has_word = ["evert", "ndo", "ndid", " back", "acked out", "acking out"].iter().any(|word| reply.contains(word));
    let says = |sentence: &&str| !is_question(sentence) && UNDOING.is_match(sentence.as_bytes());
    has_word.then(|| prose_lines(reply).find(|line| sentences(line).iter().any(says)).map(one_line))?
}

/// Whether the words tell of a change that was no attempt at the task: a debug line, a fault that proves a test, or
/// something that was there twice.
pub(crate) fn is_incidental(text: &str) -> bool {
    static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            r"(?i)\b(temporar\w+|redundant|duplicate|leftover|debug (log|print|line|output|statement)\w*|sanity|deliberate\w*|(confirm|prove|verify|check)s? (that )?the (new )?test)",
        ])
    });
    INCIDENTAL.is_match(text.as_bytes())
}

/// Whether a rule picks one thing over another.
pub(crate) fn is_a_pick(rule: &str) -> bool {
    let rule = rule.to_lowercase();
    rule.contains("use ") && (rule.contains(" instead") || rule.contains(" rather than"))
}

/// How the user's words go back on a choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rethink {
    /// They object to whatever they speak of.
    Named,
    /// They only choose anew, as "no, use SQLite" does.
    Unnamed,
}

impl Rethink {
    pub(crate) fn of(words: &str) -> Option<Self> {
        const DOUBT: &str = r"^(?i)\W*((hm+|oh|ok|sorry)\W+)*((no|nope|nah|wait|actually)\W+)+";
        const CHANGE: &str =
            r"\b(scratch that|on second thought|changed my mind|change of plans?)\s*([,.:;!-]|let's|$)";
        static ANEW: LazyLock<Regex> =
            LazyLock::new(|| any_of(&[&format!(r"{DOUBT}(let's )?(use|go with|switch to)\b"), CHANGE]));
        static OBJECTION: LazyLock<Regex> = LazyLock::new(|| {
            any_of(&[
                &format!(r"{DOUBT}(not|don't|do not|drop|remove|replace)\b"),
                r"^\W*(forget|drop|ditch)\b|\b(don't|do not) (use|go with|keep)\b|\bswitch (it |that )?to\b",
                r"\b(instead|rather than|after all)\b",
            ])
        });
        if words.len() > SEARCHED_CHARS || is_question(words.trim()) {
            return None;
        }
        let names_the_old = words.contains("instead of") || words.contains("rather than") || words.len() > 80;
        match ANEW.is_match(words.as_bytes()) {
            true if !names_the_old => Some(Self::Unnamed),
            is_anew => (is_anew || OBJECTION.is_match(words.as_bytes())).then_some(Self::Named),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_to_undo_points_back_or_names_its_work() {
        for order in [
            "put it back",
            "That broke the layout, revert it.",
            "nah let's roll back, we don't need them",
            "Please undo the last change",
            "Too slow. Go back to the previous version",
            "That didn't help. Take it out.",
            "откати это",
        ] {
            assert_eq!(UndoOrder::in_text(order), Some(UndoOrder::Last), "{order}");
        }
        for order in ["revert the cache, please", "Get rid of the cache, it made things worse"] {
            assert_eq!(UndoOrder::in_text(order), Some(UndoOrder::Named(topics("cache"))), "{order}");
        }
    }

    #[test]
    fn a_feature_or_a_supposition_is_no_order() {
        for other in [
            "Add shortcuts: copy, paste, undo, redo.",
            "The dialog needs two buttons: save and discard.",
            "I didn't tell you to undo your changes.",
            "If the tests fail, revert it.",
            "Roll back the transaction when the query fails",
            "Should we keep it, or just revert it?",
            "Undo is broken in the editor",
            "Take the item and put it back in the queue",
            "You deleted my comment, put it back",
            "Get rid of the banner",
        ] {
            assert_eq!(UndoOrder::in_text(other), None, "{other}");
        }
    }

    #[test]
    fn the_assistant_undoes_its_own_work() {
        for reply in ["That made it worse. Let me revert that.", "Rolled back.", "I've reverted the cache change."] {
            assert!(undoing_in(reply).is_some(), "{reply}");
        }
        for reply in ["Shall I revert it?", "You can undo it with Ctrl+Z.", "The write is aborted and rolled back."] {
            assert_eq!(undoing_in(reply), None, "{reply}");
        }
    }

    #[test]
    fn only_a_bare_second_thought_needs_no_subject() {
        assert_eq!(Rethink::of("no wait, let's go with polars"), Some(Rethink::Unnamed));
        assert_eq!(Rethink::of("actually, use tabs instead of commas"), Some(Rethink::Named));
        assert_eq!(Rethink::of("make the button blue instead"), Some(Rethink::Named));
        assert_eq!(Rethink::of("scratch that last log line"), None);
    }
}
