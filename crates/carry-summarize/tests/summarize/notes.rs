//! A summarizer's notes, from a model that reads its turn numbers off the transcript.

use std::sync::{Arc, Mutex};

use carry_core::{NOTE_REQUEST, Redactor, Summarizer, TurnNote};
use carry_summarize::{Brief, Model, ModelSummarizer, Prompt, SummaryError, SummaryRequest, async_trait};
use serde_json::{Value, json};

use crate::request_of;

const SMALLEST_CONTEXT: usize = 2_048;
const RULE: &str = "Prices are whole cents here";

/// Notes [`RULE`] wherever the user states it, whether or not it is asked to.
struct Noter(Arc<Mutex<Vec<Prompt>>>);

#[async_trait]
impl Model for Noter {
    fn context_tokens(&self) -> usize {
        SMALLEST_CONTEXT
    }

    async fn answer(&self, prompt: &Prompt) -> Result<String, SummaryError> {
        self.0.lock().unwrap().push(prompt.clone());
        let stating = prompt.input.split("\n\n").filter(|entry| entry.contains(RULE));
        let turn = |entry: &str| entry.split_once("USER (turn ")?.1.split_once(')')?.0.parse::<usize>().ok();
        let notes: Vec<_> = stating.map(|entry| json!({"turn": turn(entry).unwrap_or(1), "line": line()})).collect();
        Ok(json!({"status": "Half done.", "notes": notes}).to_string())
    }
}

fn line() -> String {
    format!("[carry] rule: \"{RULE}\"")
}

async fn summarize(request: &SummaryRequest) -> (Brief, Vec<Prompt>) {
    let prompts = Arc::default();
    let brief = ModelSummarizer::new("noter", Noter(Arc::clone(&prompts))).summarize(request).await.unwrap();
    (brief, prompts.lock().unwrap().clone())
}

fn required(prompt: &Prompt) -> Vec<Value> {
    serde_json::from_str::<Value>(&prompt.schema).unwrap()["required"].as_array().unwrap().clone()
}

#[tokio::test]
async fn notes_are_gathered_over_every_piece_in_the_smallest_context() {
    let words = |turn| if turn == 2 || turn == 60 { RULE } else { "Fix the next line of the footer" };
    let mut request = request_of((1..=60).map(words));
    request.wants_notes = true;
    request.rules = vec![Redactor::new().redact("Keep the cart small."); 100];
    let (brief, prompts) = summarize(&request).await;
    assert_eq!(brief.notes, [TurnNote::new(2, line()), TurnNote::new(60, line())]);
    assert!(prompts.len() > 1);
    for prompt in prompts {
        assert!(prompt.instructions.contains(NOTE_REQUEST) && required(&prompt).contains(&json!("notes")));
        assert!(!prompt.input.contains("[carry]"), "an earlier piece's notes are not sent again");
        assert!((prompt.instructions.len() + prompt.input.len()) / 3 + prompt.answer_tokens <= SMALLEST_CONTEXT);
    }
}

#[tokio::test]
async fn notes_that_are_not_wanted_are_neither_asked_for_nor_taken() {
    let (brief, prompts) = summarize(&request_of([RULE])).await;
    assert_eq!(brief.notes, []);
    let [prompt] = &prompts[..] else { panic!("not one request") };
    assert!(!prompt.instructions.contains("[carry]") && !prompt.input.contains("(turn"));
    assert!(!required(prompt).contains(&json!("notes")));
}
