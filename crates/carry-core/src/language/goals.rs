//! Tells the requests that can set a task from those that cannot, and hears when the user turns to another.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::patterns::{any_of, opening};
use super::talk::{asks_for_work, is_an_answer, is_assent, is_routine, words};
use crate::text::{is_in, is_question, sentences};

/// The words of greetings and of requests to go on, beyond those that only agree.
const PLEASANTRIES: &str = "a afternoon am assistant back buddy can claude codex copilot could day did earlier evening \
    following friend from gemini handoff has have how i im implement is its last leave left limit limits mate me off our pick plan \
    proposed rate ready remaining reset rest session sorry start step steps stopped task the time to today up us was we \
    welcome were what whats where with work working would yesterday";

/// Commands whose arguments are settings or chores.
const CHORE_COMMANDS: &str = "checkout clear commit compact config continue login model pr push rebase resume status";

/// What may come before the words with which people change the subject.
const LEAD: &str = r"^(?i)\W*((ok|okay|alright|all right|right|great|good|cool|nice|perfect|awesome|thanks|thank you|thx|anyway|so|now|and|well|btw|also|hey|let's|lets|time|we|can we|i want to|i'd like to|i have|here's|here is|this is|for|a|an|one|totally|completely|entirely|(that's|thats|that is|it's|this is|we're) (done|it|all|fixed|enough)( for now| with that)?|done( with that)?|(forget|leave|drop|park) (about )?(that|this|it)( for now)?)\b\W+)*";

static TURNING: LazyLock<Regex> = LazyLock::new(|| {
    let pause = r"\s*([,.:;!\n-]|\xE2\x80[\x93\x94\xA6]|$| (now|but|and|here|though|for you|please)\b)";
    let very = "((completely|totally|entirely) )?";
    let other = format!("((a|an|the) )?{very}(new|different|separate|unrelated|another)");
    let onward =
        "(((move|moving|go|going|work|working) )?(on to|onto|on)|(move|moving|switch|switching|turn|turning) to) ";
    let forms = [
        &format!(r"{other} (task|topic|subject){pause}"),
        &format!(
            r"((different|separate|unrelated) (thing|matter|request|question)|(separate|unrelated) (issue|problem|bug|note)){pause}"
        ),
        &format!(r"(unrelated( to (that|this|the above))?|off[- ]topic|on {other} (note|topic|subject)){pause}"),
        &format!(r"{onward}(something {very}(else|new)( entirely)?|{other} (task|topic|subject)){pause}"),
        &format!(r"({onward})?something {very}(different|unrelated){pause}"),
        &format!(
            r"((switch|chang|shift)(e|ing)? (gears|topics?|subjects?|tasks?|the (subject|topic))|change of (topic|subject|task)){pause}"
        ),
        &format!(
            r"(nueva tarea|otra cosa|otro tema|cambiando de tema|nova tarefa|outro assunto|autre chose|autre sujet|neue aufgabe|anderes thema|nuovo compito){pause}"
        ),
    ];
    any_of(&[&format!("{LEAD}({})", forms.map(String::as_str).join("|"))])
});

/// The same in scripts that the pattern cannot fold to lower case.
const TURNING_OPENINGS: [&str; 9] = [
    "nouvelle tâche",
    "новая задача",
    "другая тема",
    "新任务",
    "换个话题",
    "另一个任务",
    "別件",
    "新しいタスク",
    "새 작업",
];

static RETURNING: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[&format!(r"{LEAD}((go|get|going|getting|switch|come) )?(back|return(ing)?) to ")]));

/// Words with which people bring up more, be it a part of the task or not.
static ADDING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?i)\W*((ok|okay|so|great|thanks)\W+)*(also|now|next|another|separately|something else|btw|by the way|one more|(let's )?mov(e|ing) on)\b",
    ])
});

/// Words with which people react to a reply.
static REACTING: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"^(?i)\W*(ok\w*\W+)?(but|so|or|wait|why|hm+|then|still|i meant?|that|it)\b"]));

/// What the work of any task ends in.
static FOLLOWING_UP: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"(?i)\b(prs?|pull requests?|commit\w*|push|merge\w*|rebase|feedback|comments?|plan|release)\b"])
});

/// What follows the words with which `text` plainly turns to another task. `None` if it does not.
pub(crate) fn after_turning(text: &str) -> Option<&str> {
    let text = text.trim_start();
    if let Some(found) = TURNING.find(opening(text, 200)) {
        // The pattern was shown only the opening, whose end is no pause.
        return text.get(found.end()..).filter(|_| found.end() < 200);
    }
    let start = text.char_indices().nth(20).map_or(text, |(at, _)| &text[..at]);
    let start = Some(start).filter(|start| !start.is_ascii())?.to_lowercase();
    let known = TURNING_OPENINGS.iter().find(|words| start.starts_with(*words))?;
    text.get(known.len()..)
        .filter(|rest| rest.starts_with("です") || !rest.trim_start().starts_with(char::is_alphanumeric))
}

/// Whether the words only ask something, with no work in view.
pub(crate) fn only_asks(text: &str) -> bool {
    let is_polite_order = ["can you", "could you", "can u", "can we", "could we", "would you", "please"]
        .iter()
        .any(|words| text.to_lowercase().contains(words));
    sentences(text.trim().lines().next_back().unwrap_or_default()).pop().is_some_and(is_question) && !is_polite_order
        || words(text).take(3).any(|word| is_in("what whats why how where which who", &word)) && !asks_for_work(text)
}

/// Whether the words open by going back to something, as "ok, back to the export" does.
pub(crate) fn goes_back(text: &str) -> bool {
    RETURNING.is_match(opening(text, 120)) && !is_routine(text)
}

/// Whether the words say what is to be done. A greeting, a git chore, "go on" and a client's summary do not.
pub(crate) fn states_a_task(text: &str) -> bool {
    let text = after_turning(text).unwrap_or(text);
    let is_chore = |sentence: &str| {
        is_routine(sentence) || words(sentence).all(|word| is_in(PLEASANTRIES, &word) || is_assent(&word))
    };
    let is_only_chores = text.len() < 300 && text.lines().flat_map(sentences).all(is_chore);
    !(is_only_chores || is_summary(text))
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
    text.len() < 160
        && words(text).any(|word| is_in(GIT, &word))
        && !words(text).any(|word| is_in(TROUBLE, &word))
        && !asks_for_work(text)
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

/// How a request stands to the work before it, as far as its own words show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bearing {
    /// It answers or contradicts the last reply.
    Reacts,
    /// It is about the commit, the review or the release of that work.
    FollowsUp,
    /// It brings up something more.
    Adds,
    Unknown,
}

impl Bearing {
    pub(crate) fn of(text: &str) -> Self {
        let start = opening(text, 120);
        if after_turning(text).is_some() {
            Self::Adds
        } else if is_an_answer(text) || REACTING.is_match(start) {
            Self::Reacts
        } else if FOLLOWING_UP.is_match(start) {
            Self::FollowsUp
        } else if text.starts_with('/') || ADDING.is_match(start) {
            Self::Adds
        } else {
            Self::Unknown
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_words_turn_to_another_task() {
        for text in [
            "New task: export the invoices",
            "Great, on to something else. The footer is broken.",
            "ok different thing, the build is slow",
            "That's done. Now for something completely different: dark mode",
            "Unrelated, but the logo is blurry",
            "Let's switch gears and add a sitemap",
            "Switching gears — add a sitemap",
            "Thanks! Let's move on to a different task: rate limits",
            "Новая задача: экспорт",
            "换个话题，加一个导出",
        ] {
            assert!(after_turning(text).is_some(), "{text}");
        }
    }

    #[test]
    fn the_same_words_as_a_subject_do_not() {
        for text in [
            "New task button does nothing when clicked",
            "Add a new task to the queue",
            "Unrelated files were changed, take them out",
            "That didn't work, try something else.",
            "Something else is wrong with the parser",
            "Switching topics in the sidebar loses the draft",
            "Next: the tests",
            "新任务的按钮坏了",
        ] {
            assert_eq!(after_turning(text), None, "{text}");
        }
    }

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
        for text in ["Hello! Please add paging.", "Continue the migration to Postgres", "The branch picker crashes"] {
            assert!(states_a_task(text), "{text}");
        }
        assert!(command_states_a_task("/plan-phase 12") && command_states_a_task("/fix login"));
        assert!(!command_states_a_task("/progress") && !command_states_a_task("/commit the docs only"));
    }
}
