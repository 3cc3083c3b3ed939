//! Hears when the user turns to other work, or back to earlier work.

use std::sync::LazyLock;

use super::patterns::{Regex, any_of, opening};
use super::talk::{is_an_answer, is_routine, points_back, words};
use crate::text::is_in;

/// What may come before the words with which people change the subject.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        "ok|okay|alright|all right|right|great|good|cool|nice|perfect|awesome|thanks|thank you|thx",
        "anyway|so|now|and|well|btw|also|hey|for|a|an|one|totally|completely|entirely",
        "let's|lets|time|we|can we|i want to|i'd like to|i have|here's|here is|this is",
        "(that's|thats|that is|it's|this is|we're) (done|finished|it|all|fixed|enough)( for now| with that)?",
        "done( with that)?|change of plans?|(forget|leave|drop) (about )?(that|this|it)( for now)?",
    ];
    any_of(&[&format!(r"^(?i)\W*(({})\b\W+)*", forms.join("|"))])
});

const PAUSE: &str = r"\s*([,.:;!\n-]|\xE2\x80[\x93\x94\xA6]|$| (now|but|and|here|though|for you|please)\b)";
const OTHER: &str = "((a|an|the) )?((completely|totally|entirely) )?(new|different|separate|unrelated|another)";
const ONWARD: &str =
    "(((move|moving|go|going|work|working) )?(on to|onto|on)|(move|moving|switch|switching|turn|turning) to) ";

static OTHER_TASK: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[&format!("^(?i)(({ONWARD})?{OTHER} task|nueva tarea|nova tarefa|neue aufgabe|nuovo compito){PAUSE}")])
});

/// The same, said after the request.
static OTHER_TASK_AFTER: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"(?i)[(.] ?(this is|that's|it's) a (new|different|separate) task[,.)]"]));

static OTHER_SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    let very = "((completely|totally|entirely) )?";
    let forms = [
        &format!("({ONWARD})?{OTHER} (topic|subject)|{ONWARD}{OTHER} (issue|problem|bug|thing|feature)"),
        "(different|separate|unrelated) (thing|matter|request|question)|(separate|unrelated) (issue|problem|bug|note)",
        &format!("unrelated( to (that|this|the above))?|off[- ]topic|on {OTHER} note"),
        &format!("{ONWARD}something {very}(else|new)( entirely)?|({ONWARD})?something {very}(different|unrelated)"),
        "(switch|chang|shift)(e|ing)? (gears|topics?|subjects?|tasks?|the (subject|topic))|change of (topic|subject|task)",
        r"enough (about|with|of)( \w+){1,3}|forget (about )?the( \w+){1,2} (thing|stuff|task)|(park|shelve) (that|this|it)",
        "otra cosa|otro tema|cambiando de tema|outro assunto|autre chose|autre sujet|anderes thema",
    ];
    any_of(&[&format!("^(?i)({}){PAUSE}", forms.join("|"))])
});

static NEXT_STEP: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[&format!("^(?i)((mov(e|ing) on|next (up|task)|new feature){PAUSE}|(mov(e|ing) on to|on to|onto) )")])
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
    LazyLock::new(|| any_of(&[r"^(?i)((go|get|going|getting|switch|come) )?(back|return(ing)?) to "]));

/// Words with which people bring up more, be it a part of the task or not.
static ADDING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?i)\W*((ok|okay|so|great|thanks)\W+)*(also|now|next|another|separately|something else|btw|by the way|one more|(let's )?mov(e|ing) on)\b",
    ])
});

/// Words with which people react to a reply.
static REACTING: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"^(?i)\W*(ok\w*\W+)?(but|so|or|wait|why|hm+|then|still|i meant?|that|it)\b"]));

/// The later steps of any task.
static FINISHING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"(?i)\b(tests?|testing|docs|documentation|step|phase|part|item|next|rest|remaining|cleanup)\b"])
});

/// What the work of any task ends in.
static FOLLOWING_UP: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"(?i)\b(prs?|pull requests?|commit\w*|push|merge\w*|rebase|feedback|comments?|plan|release)\b"])
});

/// What the user says that they turn to, from the plainest sign of another task to the faintest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Turning {
    /// "New task: …"
    Task,
    /// "Unrelated, but …"
    Subject,
    /// "Let's move on to …", which may well be the same task's next step.
    Step,
}

impl Turning {
    /// The turning in `text`, and the words that say where to.
    pub(crate) fn in_text(text: &str) -> Option<(Self, &str)> {
        const SEARCHED_BYTES: usize = 200;
        let (whole, text) = (text.trim_start(), after_lead(text));
        let start = opening(text, SEARCHED_BYTES);
        // The patterns are shown only the opening, whose end is no pause.
        let after = |pattern: &Regex| text.get(pattern.find(start).filter(|it| it.end() < SEARCHED_BYTES)?.end()..);
        let task = after(&OTHER_TASK).or_else(|| after_foreign_turning(whole));
        let task = task.or_else(|| OTHER_TASK_AFTER.is_match(start).then_some(whole)).map(|rest| (Self::Task, rest));
        let is_about_finishing =
            |rest: &&str| FINISHING.is_match(opening(rest, 60)) || FOLLOWING_UP.is_match(opening(rest, 60));
        task.or_else(|| Some((Self::Subject, after(&OTHER_SUBJECT)?)))
            .or_else(|| Some((Self::Step, after(&NEXT_STEP).filter(|rest| !is_about_finishing(rest))?)))
    }
}

fn after_lead(text: &str) -> &str {
    let text = text.trim_start();
    LEAD.find(opening(text, 120)).and_then(|lead| text.get(lead.end()..)).unwrap_or(text).trim_start()
}

fn after_foreign_turning(text: &str) -> Option<&str> {
    let start = text.char_indices().nth(20).map_or(text, |(at, _)| &text[..at]);
    let start = Some(start).filter(|start| !start.is_ascii())?.to_lowercase();
    let known = TURNING_OPENINGS.iter().find(|words| start.starts_with(*words))?;
    let ends_there = |rest: &&str| rest.starts_with("です") || !rest.trim_start().starts_with(char::is_alphanumeric);
    text.get(known.len()..).filter(ends_there)
}

/// `text` without the words with which it turns to another task or subject.
pub(crate) fn without_turning(text: &str) -> &str {
    Turning::in_text(text).filter(|(turning, _)| *turning != Turning::Step).map_or(text, |(_, rest)| rest)
}

/// What the words open by going back to, as "ok, back to the export" does.
pub(crate) fn gone_back_to(text: &str) -> Option<&str> {
    let start = after_lead(text);
    let rest = start.get(RETURNING.find(opening(start, 120))?.end()..)?;
    let named = rest.split([',', '.', ':', ';', '\n']).next()?;
    // "Back to using a list" is about how the present task is done.
    let is_a_way = words(named).take(2).any(|word| is_in("how old original previous using what", &word));
    (!is_a_way && !is_routine(text)).then_some(named)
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
        if Turning::in_text(text).is_some() {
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

    /// Whether the words object to the last turn, or ask for more of the same: "that is too slow", "make it stream".
    pub(crate) fn leans_on_last_turn(text: &str) -> bool {
        let start = Vec::from_iter(text.split_whitespace().take(6)).join(" ");
        Self::of(text) != Self::Adds && (REACTING.is_match(start.as_bytes()) || points_back(&start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turning(text: &str) -> Option<Turning> {
        Turning::in_text(text).map(|(turning, _)| turning)
    }

    #[test]
    fn plain_words_turn_to_another_task() {
        for text in [
            "New task: export the invoices",
            "That's finished. Let's move on to a different task: rate limits",
            "Export the invoices (this is a new task, by the way)",
            "Новая задача: экспорт",
            "换个话题，加一个导出",
        ] {
            assert_eq!(turning(text), Some(Turning::Task), "{text}");
        }
        for text in [
            "Great, on to something else. The footer is broken.",
            "ok different thing, the build is slow",
            "That's done. Now for something completely different: dark mode",
            "Unrelated, but the logo is blurry",
            "Switching gears — add a sitemap",
            "enough about login, add a sitemap",
        ] {
            assert_eq!(turning(text), Some(Turning::Subject), "{text}");
        }
        assert_eq!(turning("Let's move on to the sitemap"), Some(Turning::Step));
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
            "Moving on to the tests",
            "新任务的按钮坏了",
        ] {
            assert_eq!(turning(text), None, "{text}");
        }
    }
}
