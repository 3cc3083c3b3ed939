//! Finds the brief in what a model said.

use carry_core::{Brief, SummaryError};
use serde_json::{Map, Value};

/// How many opening braces to try. A model's chatter before the object seldom has any.
const ATTEMPTS: usize = 8;

/// Reads the first JSON object that is a brief, past any thinking, code fence or introduction.
pub(crate) fn read_brief(answer: &str) -> Result<Brief, SummaryError> {
    let answer = answer.trim_start();
    let answer =
        answer.strip_prefix("<think>").map_or(answer, |rest| rest.split_once("</think>").unzip().1.unwrap_or(""));
    if answer.trim().is_empty() {
        return Err(SummaryError::new("the answer was empty"));
    }
    let mut problem = "the answer was malformed: it is not the JSON object that was asked for";
    for (start, _) in answer.match_indices('{').take(ATTEMPTS) {
        match serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Map<String, Value>>().next() {
            Some(Ok(mut fields)) => {
                fields.retain(|_, value| !value.is_null());
                match serde_json::from_value(Value::Object(fields)) {
                    Ok(brief) if says_something(&brief) => return Ok(brief),
                    Ok(_) => problem = "the answer was empty: it has none of a brief's parts",
                    Err(_) => {}
                }
            }
            Some(Err(error)) if error.is_eof() => return Err(SummaryError::new(CUT_OFF)),
            _ => {}
        }
    }
    Err(SummaryError::new(problem))
}

pub(crate) const CUT_OFF: &str = "the answer was cut off";

fn says_something(brief: &Brief) -> bool {
    let lists = [&brief.decisions, &brief.pending, &brief.questions, &brief.gotchas].into_iter().flatten();
    let texts = [&brief.description, &brief.goal, &brief.status, &brief.next_step];
    texts.into_iter().chain(lists).any(|text| !text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_object_is_found_however_it_is_wrapped() {
        let object = r#"{"goal": "Use {braces}", "pending": null, "extra": 1}"#;
        for answer in [
            object.to_owned(),
            format!("```json\n{object}\n```"),
            format!("\n<think>Maybe {{\"goal\": \"draft\"}}</think>\n{object}"),
            format!("Here is the {{brief}}:\n{object}\nAnything else?"),
            format!("{{\"brief\": {object}}}"),
        ] {
            assert_eq!(read_brief(&answer).unwrap().goal, "Use {braces}", "{answer}");
        }
    }

    #[test]
    fn each_useless_answer_has_its_reason() {
        for (answer, reason) in [
            (" \n", "empty"),
            ("<think>{\"goal\": \"draft\"}", "empty"),
            (r#"{"goal": " ", "pending": [""]}"#, "empty"),
            (r#"{"goal": "Add ref"#, "cut off"),
            (r#"{"goal": 7}"#, "malformed"),
            ("I would rather write a poem.", "malformed"),
        ] {
            assert!(read_brief(answer).unwrap_err().to_string().contains(reason), "{answer}");
        }
    }
}
