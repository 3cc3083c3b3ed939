//! What the assistant asked and the user has not answered.

use serde::{Deserialize, Serialize};

use super::ending::{Progress, progress};
use super::turn::Turn;
use super::{Statement, StatementKind, requests};
use crate::language::{
    closing_questions, crux, is_an_answer, is_choice, is_decision, is_offer, is_verdict, picks, takes_yes_or_no, topics,
};
use crate::model::{CallKind, EventKind, Outcome, PromptKind, Timestamp};
use crate::text::{clip, one_line};

/// After this many requests about other things, the user has moved on.
const PATIENCE: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Question {
    text: String,
    /// How many requests have passed it by.
    ignored: usize,
    /// When it was asked. `None` in a digest of format 1.
    #[serde(default)]
    time: Option<Timestamp>,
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
                    EventKind::Prompt(prompt) => {
                        if let Some(words) = requests::own_words(prompt) {
                            open.hear(&words, Timestamp::END);
                        }
                    }
                    EventKind::Call(call) if call.kind == CallKind::Question && call.outcome != Outcome::Succeeded => {
                        open.ask(&call.subject, turn.ended);
                    }
                    _ => {}
                }
            }
            if progress(*turn) == Progress::Answered {
                for question in turn.replies().next_back().map(|reply| closing_questions(&reply)).unwrap_or_default() {
                    open.ask(&question, turn.ended);
                }
            }
        }
        open
    }

    pub(crate) fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.0.retain(|question| is_wanted(&question.text));
    }

    fn ask(&mut self, question: &str, time: Timestamp) {
        let text = clip(&one_line(question), 400).into_owned();
        self.0.retain(|earlier| earlier.text != text);
        if !text.is_empty() {
            self.0.push(Question { text, ignored: 0, time: Some(time) });
        }
    }

    /// Drops the questions that are settled by the `words` which the user said at `time`.
    pub(crate) fn hear(&mut self, words: &str, time: Timestamp) {
        if self.0.is_empty() {
            return;
        }
        let (about, answers) = (topics(words), is_an_answer(words));
        self.0.retain_mut(|question| {
            if question.time > Some(time) {
                return true;
            }
            let asked = topics(&question.text);
            let shared = asked.intersection(&about).count();
            let fresh = question.ignored == 0;
            question.ignored += 1;
            let settled = if fresh {
                // "What's off?" names nothing that an answer could share with it.
                answers || shared > 0 || asked.is_empty() || is_offer(&question.text) || picks(words, &question.text)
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

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|question| question.text.as_str())
    }
}

/// The user's short answers to a reply's one question, which mean nothing without it. A mere go-ahead decides nothing.
pub(super) fn answers(turns: &[Turn]) -> Vec<Statement> {
    let answer = |pair: &[Turn]| {
        let (time, prompt) = requests::prompts(pair[1]).next().filter(|(_, prompt)| prompt.text.len() < 40)?;
        let words = prompt.text.trim();
        let questions = closing_questions(&pair[0].replies().next_back()?);
        let question = match &questions[..] {
            [only] if is_verdict(words) && takes_yes_or_no(only) => only,
            all => all.iter().find(|question| picks(words, question))?,
        };
        let text = format!("{} → {words}", crux(question));
        let statement = Statement::new(StatementKind::Answer, text, pair[1].number, time);
        (is_choice(question) && is_decision(question, words)).then_some(statement)
    };
    turns.windows(2).filter_map(answer).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(question: &str, words: &[&str]) -> usize {
        let mut open = Questions::default();
        open.ask(question, Timestamp::BEGINNING);
        for words in words {
            open.hear(words, Timestamp::END);
        }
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
}
