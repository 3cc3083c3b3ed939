//! Finds the questions in a reply, and tells an offer from a question that needs deciding.

use std::sync::LazyLock;

use super::patterns::{Regex, any_of, opening};
use super::talk::says_yes;
use super::topics::topics;
use crate::text::{clip_middle, is_in, is_question, key, list_item, one_line, prose_lines, sentences};

/// How an offer of more work, or a request for a go-ahead, opens. The user's next words settle it, whatever they are.
const OFFERS: &str = "want me|want to|do you want me|do you want to|would you like|shall i|shall we|should i|can i|may i|\
    ready|anything else|is there anything|what would you like|what do you want|what's next|what next|how can i|\
    what can i|how would you like|sound good|make sense|does that|does this|can you|could you";

/// Whether `words` name one of the question's options, as "UTC" does after "UTC or local time?".
pub(crate) fn picks(words: &str, question: &str) -> bool {
    let is_option = |word: &str| question.split_whitespace().any(|option| key(option) == key(word));
    question.contains(" or ") && words.split_whitespace().nth(2).is_none() && words.split_whitespace().any(is_option)
}

/// Whether yes or no can answer `question`.
pub(crate) fn takes_yes_or_no(question: &str) -> bool {
    let asks_which =
        |sentence: &&str| is_in("how what when where which who", &key(sentence.split(' ').next().unwrap_or_default()));
    !question.contains(" or ") && !sentences(question).iter().any(asks_which)
}

/// What a question asks, without the explanation around it.
pub(crate) fn crux(question: &str) -> String {
    let question = one_line(question);
    let asking = sentences(&question).into_iter().find(|sentence| is_question(sentence) && sentence.len() > 30);
    clip_middle(asking.unwrap_or(&question), 160).into_owned()
}

fn is_step(word: &str) -> bool {
    const STEPS: &str = "apply commit continue delete deploy force forcepush install merge migrate proceed publish push \
        rebase release reset restart run start";
    is_in(STEPS, &key(word))
}

/// Whether the words say yes to a step that they name.
pub(super) fn is_leave_for_a_step(words: &str) -> bool {
    says_yes(words) && words.split_whitespace().any(is_step)
}

/// Whether `answer` only lets the assistant take the step that it asked about, as "yes, force push" does.
fn is_go_ahead(question: &str, answer: &str) -> bool {
    let asks_leave = match is_offer(question) {
        true => !is_choice(question) || question.split_whitespace().any(is_step),
        false => question.split_whitespace().next().is_some_and(is_step),
    };
    asks_leave && says_yes(answer) && !question.contains(" or ")
}

/// Whether `answer` settles something about the work. A go-ahead does not, and neither does a question in return,
/// putting the matter off, or any answer to a question about how the session should go on.
pub(crate) fn is_decision(question: &str, answer: &str) -> bool {
    static EVASION: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            r"^(?i)\W*((hm+|well|wait|ok|but|sorry)\W+)*(what|why|how|which|(can|could) you|do you|explain|tell me)\b",
            r"^\W*(i'm |i am |i )?(not sure|don't know|dunno|idk|no idea)|^\W*(other|skip|later|something else|no preference)\W*$",
            r"\blet me (explain|think|clarify|redirect|describe|check)\b|\blet's (discuss|talk)\b",
        ])
    });
    let asks_back = answer.lines().flat_map(sentences).next().is_some_and(is_question);
    // A long answer says more than the question asked for.
    let is_process = answer.len() < 100 && is_about_proceeding(question);
    !(is_go_ahead(question, answer) || asks_back || is_process || EVASION.is_match(opening(answer, 80)))
}

/// Whether a question is about how the session should go on.
pub(super) fn is_about_proceeding(question: &str) -> bool {
    static PROCESS: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            r"(?i)\b(how|what) (do|would|should|shall) (you|we|I) (like |want )?(me )?(to )?(proceed|continue|go on|do next|do now|play)",
            r"\bwhat('s| is)? next\b|\b(ready to|shall (I|we)|should (I|we)|want me to|ok to) (proceed|continue|start|begin|move on|go ahead|commit|push)\b",
            r"^\W*(commit|push|merge|(open|create) (a|the) (pr|pull request))\b",
            r"\b(look|sound)s? (good|right|ok|correct)\b|\bmakes? sense\b|\banything else\b",
            r"\b(which|what) [^?]{0,40}\b(discuss|tackle|start with|work on|look at)\b",
        ])
    });
    PROCESS.is_match(question.as_bytes())
}

/// Whether a short answer to `question` may decide something, where most offers can only be taken or left.
pub(crate) fn is_choice(question: &str) -> bool {
    (!is_offer(question) || question.contains("hould I") || question.contains(" or ")) && topics(question).len() > 1
}

pub(crate) fn is_offer(question: &str) -> bool {
    let lower = question.to_lowercase().replace('’', "'");
    let mut clauses = lower.split([',', ':', '—', '.']).map(|clause| clause.trim_start_matches([' ', '*']));
    clauses.any(|clause| OFFERS.split('|').any(|opening| clause.starts_with(opening)))
}

/// The questions that a reply ends with. Earlier ones, and ones that it goes on to answer, are rhetorical.
pub(crate) fn closing_questions(reply: &str) -> Vec<String> {
    let lines: Vec<&str> =
        prose_lines(reply).filter(|line| !line.trim().is_empty() && !line.starts_with('#')).collect();
    let mut questions = Vec::new();
    let mut plain_lines = 0;
    for (from_end, line) in lines.iter().rev().enumerate() {
        let sentences = sentences(line);
        let closes = from_end == 0 || sentences.last().is_some_and(|last| is_question(last));
        let own: Vec<&str> = sentences.iter().copied().filter(|sentence| closes && is_question(sentence)).collect();
        // "Which one?" needs the sentence before it.
        let text = if own.concat().len() < 20 {
            sentences[sentences.len().saturating_sub(2)..].join(" ")
        } else {
            own.join(" ")
        };
        if !own.is_empty() {
            questions.insert(0, text);
        } else if list_item(line).is_none() {
            plain_lines += 1;
        }
        if plain_lines > 1 || questions.len() == 5 || from_end == 10 {
            break;
        }
    }
    questions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_answer_that_settles_something_is_a_decision() {
        let question = "Which queue should the jobs use?";
        assert!(is_decision(question, "Redis") && is_decision(question, "Redis. Is that hard?"));
        for evasion in ["What do you recommend", "is Redis slower?", "Not sure yet", "Neither - let me explain"] {
            assert!(!is_decision(question, evasion), "{evasion}");
        }
        assert!(!is_decision("How do you want to proceed?", "Review it first"));
        assert!(!is_decision("Shall I push?", "yes"));
    }

    #[test]
    fn only_closing_questions_count() {
        let reply = "Why did it fail? The port was taken.\n\nIt works.\n\nTwo things:\n1. Which port do you want to use?\n2. Is TLS needed in staging?";
        assert_eq!(closing_questions(reply), ["Which port do you want to use?", "Is TLS needed in staging?"]);
    }
}
