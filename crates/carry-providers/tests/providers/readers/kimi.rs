use serde_json::{Value, json};

use super::{OUT_OF_TOKENS, UNFINISHED, events};

fn message(role: &str, text: &str) -> Value {
    json!({"type": "context.append_message", "message": {"role": role, "content": [{"type": "text", "text": text}]}})
}

fn todo(title: &str) -> Value {
    json!({"type": "tools.update_store", "key": "todo", "value": [{"title": title, "status": "pending"}]})
}

fn read(records: impl IntoIterator<Item = Value>) -> Vec<String> {
    let start = [json!({"type": "metadata", "protocol_version": "1.5"}), message("user", "Add a cache.")];
    events("kimi", start.into_iter().chain(records)).split_off(1)
}

#[test]
fn a_reply_is_an_answer_once_its_step_has_ended() {
    let event = |event| json!({"type": "context.append_loop_event", "event": event});
    let reply = || event(json!({"type": "content.part", "part": {"type": "text", "text": "It has"}}));
    let end = |reason| event(json!({"type": "step.end", "finishReason": reason}));
    assert_eq!(read([reply()]), ["Reply: It has", UNFINISHED]);
    assert_eq!(read([reply(), end("end_turn")]), ["Reply: It has"]);
    assert_eq!(read([reply(), end("max_tokens")]), ["Reply: It has", OUT_OF_TOKENS]);
}

#[test]
fn a_history_that_carry_wrote_is_finished() {
    assert_eq!(read([message("assistant", "Added.")]), ["Reply: Added."]);
}

#[test]
fn an_undo_restores_the_todos() {
    let undo = json!({"type": "context.undo", "count": 1});
    assert_eq!(read([todo("Fill it"), message("user", "Delete it."), todo("Delete"), undo]), ["Todo Pending: Fill it"]);
}

#[test]
fn a_clear_ends_the_todos_and_keeps_the_words() {
    assert_eq!(
        read([todo("Fill it"), json!({"type": "context.clear"}), message("user", "Deploy.")]),
        ["Typed: Deploy."]
    );
}
