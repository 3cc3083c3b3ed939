//! The rules that the user stated and the questions that they decided.

use serde::{Deserialize, Serialize};

use super::commands;
use super::notes::NotedRule;
use super::requests::{own_words, prompts};
use super::turn::Turn;
use crate::language::{Reach, crux, excerpt, is_decision, lasting_reach, own_prose, rules_in, withdraws_last_message};
use crate::model::{CallKind, EventKind, Origin, PromptKind, Timestamp};
use crate::parallel::map_in_parallel;
use crate::text::{key, names, one_line, sentences};

/// Rules are looked for in this many characters of a prompt's own prose.
const SEARCHED_CHARS: usize = 12_000;

/// A rule or a decision, where it was stated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) text: String,
    pub(crate) turn: usize,
    pub(crate) time: Timestamp,
    /// How far it reaches, if it is a rule.
    #[serde(default)]
    pub(crate) reach: Reach,
    /// Whether a note says that it lasts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) noted: bool,
    /// A hash of the request that a rule came with. A request that is sent twice has the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) occasion: Option<String>,
    /// Whether it is a decision that the session went back on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_superseded: bool,
}

impl Statement {
    pub(super) fn new(kind: StatementKind, text: String, turn: usize, time: Timestamp) -> Self {
        Self { kind, text, turn, time, reach: Reach::Task, noted: false, occasion: None, is_superseded: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum StatementKind {
    /// Format 1 has a second name for the rules of a specification.
    #[serde(alias = "detail")]
    Rule,
    /// The user's answer to a question.
    Answer,
    /// A choice that the assistant made.
    Choice,
}

impl StatementKind {
    /// Who stated it.
    pub(crate) fn origin(self) -> Origin {
        match self {
            Self::Rule => Origin::User,
            Self::Answer => Origin::Answer,
            Self::Choice => Origin::Assistant,
        }
    }
}

/// What the user stated in `turns`, which are some of the `session`'s.
pub(super) fn of_the_user(turns: &[Turn], session: &[Turn], noted: &[NotedRule]) -> Vec<Statement> {
    let said = turns.iter().flat_map(|turn| prompts(*turn).map(move |(time, prompt)| (*turn, time, prompt)));
    let heard = map_in_parallel(said.collect(), |(turn, time, prompt)| {
        let words = own_words(prompt)?;
        let stated = match &prompt.kind {
            PromptKind::Answer(question) if !is_decision(question, &words) => Vec::new(),
            PromptKind::Answer(question) => {
                let text = format!("{} → {}", crux(question), excerpt(&one_line(&words), 500));
                vec![Statement::new(StatementKind::Answer, text, turn.number, time)]
            }
            _ => {
                // A prompt that starts a turn follows the work of the turn before.
                let before = session[..session.partition_point(|other| other.number < turn.number)].last();
                let work = if prompt.kind.starts_turn() { before.map_or(&[][..], |it| it.events) } else { turn.events };
                let has_just_run = |words: &[String]| {
                    work.iter().any(|event| {
                        matches!(&event.kind, EventKind::Call(call) if call.kind == CallKind::Shell && commands::runs(&call.subject, words))
                    })
                };
                let mut rules = rules(&words, turn.number, time, &has_just_run);
                for rule in noted.iter().filter(|rule| (rule.turn, rule.time) == (turn.number, time)) {
                    add_noted(&mut rules, rule);
                }
                rules
            }
        };
        Some((withdraws_last_message(&words), stated))
    });
    let mut statements = Vec::new();
    let mut before_last_prompt = 0;
    for (takes_back, stated) in heard.into_iter().flatten() {
        if takes_back {
            statements.truncate(before_last_prompt);
        }
        before_last_prompt = statements.len();
        statements.extend(stated);
    }
    statements
}

fn rules(words: &str, turn: usize, time: Timestamp, has_just_run: &dyn Fn(&[String]) -> bool) -> Vec<Statement> {
    let own = own_prose(words);
    let own = excerpt(&own, SEARCHED_CHARS);
    let rules = rules_in(&own, has_just_run);
    if rules.is_empty() {
        return Vec::new();
    }
    let is_request = |sentence: &&str| rules.iter().all(|rule| !rule.text.contains(&one_line(sentence)));
    let request = own.lines().flat_map(sentences).filter(is_request).map(key).find(|request| request.len() > 8);
    let occasion = names::hash(&[&request.unwrap_or_else(|| time.to_string())], 8);
    let statements = rules.into_iter().map(|rule| Statement {
        reach: rule.reach,
        occasion: (rule.reach == Reach::Task).then(|| occasion.clone()),
        ..Statement::new(StatementKind::Rule, rule.text, turn, time)
    });
    statements.collect()
}

/// Makes a prompt's rule last. One that has several sentences takes the place of the rules among them.
fn add_noted(rules: &mut Vec<Statement>, noted: &NotedRule) {
    let is_within = |rule: &Statement| noted.text.contains(&rule.text) && (!rule.noted || rule.text == noted.text);
    let place = rules.iter().position(is_within).unwrap_or(rules.len());
    rules.retain(|rule| !is_within(rule));
    let statement = Statement::new(StatementKind::Rule, noted.text.clone(), noted.turn, noted.time);
    rules.insert(place, Statement { reach: lasting_reach(&noted.text), noted: true, ..statement });
}
