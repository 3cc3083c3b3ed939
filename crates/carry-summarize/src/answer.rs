//! Finds the brief in what a model said.

use carry_core::{Brief, SummaryError, TurnNote};
use serde_json::{Map, Value};

use crate::text::one_line;

/// How many opening braces to try. A model's chatter before the object seldom has any.
const ATTEMPTS: usize = 8;
/// The marks that models put around their reasoning. Some templates write the first themselves, so the answer lacks it.
const REASONING: [(&str, &str); 5] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
];
/// How a note's line begins.
const NOTE_MARK: &str = "[carry]";

/// Reads the first JSON object that is a brief, past any thinking, code fence or introduction.
pub(crate) fn read_brief(answer: &str) -> Result<Brief, SummaryError> {
    let answer = after_reasoning(answer);
    if answer.trim().is_empty() {
        return Err(SummaryError::new("the answer was empty"));
    }
    let mut problem = "the answer was malformed: it is not the JSON object that was asked for";
    for (start, _) in answer.match_indices('{').take(ATTEMPTS) {
        match serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Map<String, Value>>().next() {
            Some(Ok(mut fields)) => {
                fields.retain(|_, value| !value.is_null());
                let notes = fields.remove("notes").unwrap_or_default();
                match serde_json::from_value::<Brief>(Value::Object(fields)) {
                    Ok(mut brief) if says_something(&brief) => {
                        brief.notes = read_notes(&notes);
                        return Ok(brief);
                    }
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

/// What follows the last end of reasoning. A mark inside a JSON object is one that the object quotes.
fn after_reasoning(answer: &str) -> &str {
    let (mut start, mut passed) = (0, 0);
    for (at, mark) in answer.match_indices(['{', '<', '[']) {
        if at < passed {
            continue;
        }
        if mark == "{" {
            let mut objects = serde_json::Deserializer::from_str(&answer[at..]).into_iter::<Value>();
            if let Some(Ok(_)) = objects.next() {
                passed = at + objects.byte_offset();
            }
        } else if let Some((_, end)) = REASONING.iter().find(|(_, end)| answer[at..].starts_with(end)) {
            start = at + end.len();
        }
    }
    let rest = answer[start..].trim_start();
    if REASONING.iter().any(|(opening, _)| rest.starts_with(opening)) { "" } else { rest }
}

pub(crate) const CUT_OFF: &str = "the answer was cut off";

/// The notes that can be understood. The others are left out, since the brief is of use without them.
fn read_notes(notes: &Value) -> Vec<TurnNote> {
    let notes = notes.as_array().map_or(std::slice::from_ref(notes), Vec::as_slice);
    notes.iter().filter_map(read_note).collect()
}

/// A model that no schema binds may quote the number, keep the backticks around the line, or leave out its mark.
fn read_note(note: &Value) -> Option<TurnNote> {
    let turn = match &note["turn"] {
        Value::String(digits) => digits.trim().parse().ok()?,
        number => usize::try_from(number.as_u64()?).ok()?,
    };
    let line = one_line(note["line"].as_str()?);
    let line = line.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(&line);
    let words = line.strip_prefix(NOTE_MARK).unwrap_or(line).trim();
    (turn > 0 && !words.is_empty()).then(|| TurnNote::new(turn, format!("{NOTE_MARK} {words}")))
}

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
            format!("Maybe {{\"goal\": \"draft\"}}, or {{\"goal\": \"un</think>{object}"),
            format!("[THINK]{{\"goal\": \"draft\"}}[/THINK]<think></think>{object}"),
            object.replace('1', r#""It drops </think> and {}.""#),
            format!("Here is the {{brief}}:\n{object}\nAnything else?"),
            format!("{{\"brief\": {object}}}"),
        ] {
            assert_eq!(read_brief(&answer).unwrap().goal, "Use {braces}", "{answer}");
        }
    }

    #[test]
    fn a_malformed_note_spoils_neither_the_brief_nor_the_other_notes() {
        let read = |notes: &str| read_brief(&format!(r#"{{"goal": "Add refunds.", "notes": {notes}}}"#)).unwrap().notes;
        let export = TurnNote::new(2, "[carry] new task: CSV export");
        for sound in [
            r#"{"turn": 2, "line": "[carry] new task: CSV export"}"#,
            r#"{"turn": "2", "line": "`[carry] new task: CSV\nexport`"}"#,
            r#"{"turn": 2, "line": "new task: CSV export", "why": "unrelated"}"#,
        ] {
            let faulty =
                r#"null, "a line", {"turn": 0, "line": "x"}, {"turn": -1, "line": "x"}, {"turn": 1, "line": 7}"#;
            assert_eq!(read(&format!("[{faulty}, {sound}]")), std::slice::from_ref(&export));
            assert_eq!(read(sound), std::slice::from_ref(&export));
        }
        assert_eq!(read(r#""none""#), []);
    }

    #[test]
    fn each_useless_answer_has_its_reason() {
        for (answer, reason) in [
            (" \n", "empty"),
            ("<think>{\"goal\": \"draft\"}", "empty"),
            ("{\"goal\": \"draft\"}</think>", "empty"),
            ("{\"goal\": \"draft\"}</think>{\"goal\": \"Add", "cut off"),
            (r#"{"goal": " ", "pending": [""]}"#, "empty"),
            (r#"{"goal": "Add ref"#, "cut off"),
            (r#"{"goal": 7}"#, "malformed"),
            ("I would rather write a poem.", "malformed"),
        ] {
            assert!(read_brief(answer).unwrap_err().to_string().contains(reason), "{answer}");
        }
    }
}
