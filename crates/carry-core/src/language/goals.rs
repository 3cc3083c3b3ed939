//! Tells the requests that can set a task from those that cannot.

use std::sync::LazyLock;

use super::patterns::{Regex, any_of, opening};
use super::talk::{asks_for_work, is_assent, is_routine, is_small_talk, words};
use super::turnings::without_turning;
use crate::text::{is_in, is_question, sentences};

/// The words of greetings and of requests to go on, beyond those that only agree.
const PLEASANTRIES: &str = "a afternoon am assistant back buddy can claude codex copilot could day did earlier \
    evening following friend from gemini get handoff has have how i im implement is its last leave left limit limits \
    mate me off our pick plan proposed rate ready remaining reset rest session sorry start started step steps \
    stopped task the time to today up us was we welcome were what whats where with work working would yesterday";

/// Commands whose arguments are settings or chores.
const CHORE_COMMANDS: &str = "add-dir agents checkout clear commit compact config continue effort login mcp model \
    permissions pr push rebase rename resume status theme";

/// Whether the words ask for no work: they only ask something, or say how the assistant should behave.
pub(crate) fn is_aside(text: &str) -> bool {
    let is_filler = |word: &String| is_in("but also just please", word);
    only_asks(text)
        || words(text).find(|word| !is_filler(word)).is_some_and(|word| is_in("always be dont keep never stop", &word))
}

/// Whether the words only ask something, with no work in view.
pub(crate) fn only_asks(text: &str) -> bool {
    let is_polite_order = ["can you", "could you", "can u", "can we", "could we", "would you", "please"]
        .iter()
        .any(|words| text.to_lowercase().contains(words));
    sentences(text.trim().lines().next_back().unwrap_or_default()).pop().is_some_and(is_question) && !is_polite_order
        || words(text).take(3).any(|word| is_in("what whats why how where which who", &word)) && !asks_for_work(text)
}

/// Whether the words say what is to be done. A greeting, a git chore, "go on" and a client's summary do not.
pub(crate) fn states_a_task(text: &str) -> bool {
    let text = without_turning(text);
    let is_chore = |sentence: &str| {
        is_routine(sentence) || words(sentence).all(|word| is_in(PLEASANTRIES, &word) || is_assent(&word))
    };
    let is_only_chores = text.len() < 300 && text.lines().flat_map(sentences).all(is_chore);
    !(is_only_chores || is_small_talk(text) || is_summary(text))
}

/// The same for `/name arguments`.
pub(crate) fn command_states_a_task(command: &str) -> bool {
    let Some((name, arguments)) = command.trim().split_once(char::is_whitespace) else { return false };
    let name = name.rsplit(['/', '$', ':']).next().unwrap_or(name);
    !is_in(CHORE_COMMANDS, name) && states_a_task(arguments)
}

/// Whether the words may be only about git, though they have some that a chore lacks.
pub(crate) fn may_be_a_chore(text: &str) -> bool {
    const GIT: &str = "branch branches checkout commit merge pull push rebase stash";
    const TROUBLE: &str = "broken bug crash crashes error fail failed failing fails slow wrong";
    let is_about_git = |clause: &str| words(clause).count() < 3 || words(clause).any(|word| is_in(GIT, &word));
    text.len() < 160
        && words(text).any(|word| is_in(GIT, &word))
        && text.split([',', ';', ':', '\n']).flat_map(sentences).all(is_about_git)
        && !words(text).any(|word| is_in(TROUBLE, &word))
        && !asks_for_work(text)
}

/// Whether the words ask only for other words on a commit or a pull request.
pub(crate) fn asks_for_a_label(text: &str) -> bool {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let verb = r"^(?i)\W*((ok|please|now|can you)\W+)*(update|change|revise|reword|amend|edit|shorten|set)";
        any_of(&[&format!(
            r"{verb} (the|this|that|these|those|its|my) (last )?(commit|pr|pull request)( and \w+)? (titles?|messages?|descriptions?|body)( (and|to|for|so|of|with)\b|\W*$)"
        )])
    });
    LABEL.is_match(opening(text, 120))
}

/// Whether the text is what a client wrote to stand for the turns that it compacted.
fn is_summary(text: &str) -> bool {
    static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            r"(?i)\b(session|conversation) is being continued\b",
            r"^\W*(here is |here's |this is )?(a |the )?summary of (the|our) (previous|earlier|prior) (conversation|session)",
            r"^another (language )?model started\b|^<state_snapshot>",
        ])
    });
    SUMMARY.is_match(opening(text, 100))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn greetings_chores_and_summaries_state_no_task() {
        for text in [
            "Good morning! Please pick up where we left off.",
            "The limit has reset, continue.",
            "Update this branch to the latest remote",
            "hi. commit and push please",
            "Implement the plan.",
            "ok, on to something else",
            "This session is being continued from a previous conversation. Summary: we fixed the login.",
        ] {
            assert!(!states_a_task(text), "{text}");
        }
        for text in [
            "Hello! Please add paging.",
            "Continue the migration to Postgres",
            "The branch picker crashes",
            "checkout is broken",
        ] {
            assert!(states_a_task(text), "{text}");
        }
        assert!(command_states_a_task("/plan-phase 12") && command_states_a_task("/fix login"));
        assert!(!command_states_a_task("/progress") && !command_states_a_task("/commit the docs only"));
    }
}
