use serde_json::{Value, json};

use super::{OUT_OF_TOKENS, UNFINISHED, events};

fn line(kind: &str, id: &str, block: &str, data: &Value) -> Value {
    json!({"kind": kind, "data": {"message_id": id, "content": [{"kind": block, "data": data}]}})
}

/// What is left, other than calls, of a turn that writes a todo and the record that comes `next`.
fn after_todo(next: Value) -> Vec<String> {
    let list = json!([{"data": {"tasks": [{"task_description": "Fill it"}]}}]);
    let records = [
        line("Prompt", "1", "text", &json!("Add a cache.")),
        line("AssistantMessage", "2", "toolUse", &json!({"toolUseId": "t", "name": "todo_list"})),
        line("ToolResults", "3", "toolResult", &json!({"toolUseId": "t", "status": "success", "content": list})),
        next,
    ];
    events("kiro", records).into_iter().filter(|line| !line.starts_with("Bookkeeping")).collect()
}

#[test]
fn a_rewind_or_a_clear_ends_the_todos() {
    let prompt = |id| line("Prompt", id, "text", &json!("Deploy."));
    assert_eq!(after_todo(prompt("4")), ["Typed: Add a cache.", "Typed: Deploy.", "Todo Pending: Fill it"]);
    assert_eq!(after_todo(prompt("1")), ["Typed: Deploy."]);
    assert_eq!(after_todo(json!({"kind": "Clear"})), ["Typed: Add a cache."]);
}

#[test]
fn a_turn_in_the_editor_ends_as_its_last_record_says() {
    for (reason, last) in [(Some("end_turn"), "Reply: It has"), (Some("max_tokens"), OUT_OF_TOKENS), (None, UNFINISHED)]
    {
        let start = [json!({"type": "turn_start"}), json!({"type": "assistant", "content": "It has"})];
        let payloads = start.into_iter().chain(reason.map(|reason| json!({"type": "turn_end", "stopReason": reason})));
        assert_eq!(
            events("kiro", payloads.map(|payload| json!({"id": "1", "payload": payload}))).last().unwrap(),
            last
        );
    }
}
