//! What the assistant asked and the user has not answered.

use serde::{Deserialize, Serialize};

use super::{Progress, Statement, StatementKind, Turn, progress, requests, talk};
use crate::text::{clip, is_question, key, list_item, one_line, prose_lines, sentences, topics};
use crate::{CallKind, EventKind, Outcome, PromptKind};

/// After this many requests about other things, the user has moved on.
const PATIENCE: usize = 4;

/// How an offer of more work, or a request for a go-ahead, opens. The user's next words settle it, whatever they are.
const OFFERS: &str = "want me|want to|do you want me|do you want to|would you like|shall i|shall we|should i|can i|may i|\
    ready|anything else|is there anything|what would you like|what do you want|what's next|what next|how can i|\
    what can i|how would you like|sound good|make sense|does that|does this|can you|could you";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Question {
    text: String,
    /// How many requests have passed it by.
    ignored: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Questions(Vec<Question>);

impl Questions {
    pub(super) fn of(turns: &[Turn]) -> Self {
        let mut open = Self::default();
        for turn in &turns[turns.len().saturating_sub(PATIENCE + 2)..] {
            for event in turn.events {
                match &event.kind {
                    EventKind::Prompt(prompt) if matches!(prompt.kind, PromptKind::Answer(_)) => open.0.clear(),
                    EventKind::Prompt(prompt) => requests::own_words(prompt).iter().for_each(|words| open.hear(words)),
                    EventKind::Call(call) if call.kind == CallKind::Question && call.outcome != Outcome::Succeeded => {
                        open.ask(&call.subject);
                    }
                    _ => {}
                }
            }
            if progress(*turn) == Progress::Answered {
                turn.replies().next_back().into_iter().flat_map(asked).for_each(|question| open.ask(&question));
            }
        }
        open
    }

    fn ask(&mut self, question: &str) {
        let text = clip(&one_line(question), 400).into_owned();
        self.0.retain(|earlier| earlier.text != text);
        if !text.is_empty() {
            self.0.push(Question { text, ignored: 0 });
        }
    }

    /// Drops the questions that the user's next words settle.
    pub(crate) fn hear(&mut self, words: &str) {
        if self.0.is_empty() {
            return;
        }
        let (about, answers) = (topics(words), talk::is_an_answer(words));
        self.0.retain_mut(|question| {
            let asked = topics(&question.text);
            let shared = asked.intersection(&about).count();
            let fresh = question.ignored == 0;
            question.ignored += 1;
            let settled = if fresh {
                answers || shared > 0 || is_offer(&question.text) || picks(words, &question.text)
            } else {
                shared >= asked.len().clamp(1, 2)
            };
            !settled && question.ignored <= PATIENCE
        });
    }

    pub(crate) fn extend(&mut self, later: &Self) {
        self.0.retain(|earlier| later.texts().all(|text| text != earlier.text));
        self.0.extend(later.0.iter().cloned());
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|question| question.text.as_str())
    }
}

/// "UTC", after "UTC or local time?".
fn picks(words: &str, question: &str) -> bool {
    let is_option = |word: &str| question.split_whitespace().any(|option| key(option) == key(word));
    question.contains(" or ") && words.split_whitespace().nth(2).is_none() && words.split_whitespace().any(is_option)
}

/// The user's short answers to a reply's one question, which mean nothing without it. A mere go-ahead decides nothing.
pub(super) fn answers(turns: &[Turn]) -> Vec<Statement> {
    let answer = |pair: &[Turn]| {
        let (time, prompt) = requests::prompts(pair[1]).next().filter(|(_, prompt)| prompt.text.len() < 40)?;
        let words = prompt.text.trim();
        let questions = asked(pair[0].replies().next_back()?);
        let question = match &questions[..] {
            [only] if talk::is_verdict(words) => only,
            all => all.iter().find(|question| picks(words, question))?,
        };
        let is_choice = !is_offer(question) || question.contains("hould I") || question.contains(" or ");
        let text = format!("{} → {words}", requests::crux(question));
        let statement = Statement { kind: StatementKind::Answer, text, turn: pair[1].number, time };
        (is_choice && topics(question).len() > 1).then_some(statement)
    };
    turns.windows(2).filter_map(answer).collect()
}

pub(super) fn is_offer(question: &str) -> bool {
    let lower = question.to_lowercase().replace('’', "'");
    let mut clauses = lower.split([',', ':', '—', '.']).map(|clause| clause.trim_start_matches([' ', '*']));
    clauses.any(|clause| OFFERS.split('|').any(|opening| clause.starts_with(opening)))
}

/// The questions that a reply ends with. Earlier ones, and ones that it goes on to answer, are rhetorical.
fn asked(reply: &str) -> Vec<String> {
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

    fn after(question: &str, words: &[&str]) -> usize {
        let mut open = Questions::default();
        open.ask(question);
        words.iter().for_each(|words| open.hear(words));
        open.texts().count()
    }

    #[test]
    fn a_question_stays_open_until_it_is_answered_or_outlived() {
        let question = "Should archived orders appear in the export?";
        assert_eq!(after(question, &["Now fix the login page.", "Rename the button."]), 1);
        assert_eq!(after(question, &["no"]), 0);
        assert_eq!(after(question, &["Fix the login page.", "Leave archived orders out."]), 0);
        assert_eq!(after(question, &["Fix the login page."; 5]), 0);
        assert_eq!(after("Want me to add tests?", &["Fix the login page."]), 0);
    }

    #[test]
    fn only_closing_questions_count() {
        let reply = "Why did it fail? The port was taken.\n\nIt works.\n\nTwo things:\n1. Which port do you want to use?\n2. Is TLS needed in staging?";
        assert_eq!(asked(reply), ["Which port do you want to use?", "Is TLS needed in staging?"]);
    }
}
