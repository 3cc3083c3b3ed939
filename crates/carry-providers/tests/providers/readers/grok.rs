use serde_json::{Value, json};

use super::{OUT_OF_STEPS, OUT_OF_TOKENS, UNFINISHED, events};

const REPLY: &str = "Reply: It has two parts.";

fn prompt(index: u32) -> Value {
    json!({"sessionUpdate": "user_message_chunk", "content": {"text": "Add a cache."}, "_meta": {"promptIndex": index}})
}

fn reply() -> Value {
    json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "It has two parts."}})
}

fn read_with(meta: &Value, updates: &[Value]) -> Vec<String> {
    events("grok", updates.iter().map(|update| json!({"params": {"update": update, "_meta": meta}})))
}

fn read(updates: &[Value]) -> Vec<String> {
    read_with(&json!({"agentTimestampMs": 1_000, "eventId": "e"}), updates)
}

#[test]
fn a_turn_ends_as_its_last_record_says() {
    for (reason, last) in [("end_turn", REPLY), ("max_tokens", OUT_OF_TOKENS), ("max_turn_requests", OUT_OF_STEPS)] {
        let end = json!({"sessionUpdate": "turn_completed", "stop_reason": reason});
        assert_eq!(read(&[prompt(0), reply(), end]).last().unwrap(), last);
    }
}

#[test]
fn a_turn_with_no_end_is_unfinished() {
    assert_eq!(read(&[prompt(0), reply()])[1..], [REPLY, UNFINISHED]);
    assert_eq!(read(&[prompt(0), reply(), prompt(1)])[1..], [REPLY, UNFINISHED, "Typed: Add a cache."]);
}

#[test]
fn a_turn_whose_stop_hook_has_run_is_finished() {
    let hook = json!({"sessionUpdate": "hook_execution", "event_name": "stop"});
    assert_eq!(read(&[prompt(0), hook.clone(), reply()])[1..], [REPLY]);
    assert_eq!(read(&[prompt(0), reply(), hook])[1..], [REPLY]);
}

#[test]
fn a_history_that_carry_wrote_is_finished() {
    let read = read_with(&json!({"agentTimestampMs": 1_000}), &[prompt(0), reply(), prompt(1), reply()]);
    assert_eq!(read, ["Typed: Add a cache.", REPLY, "Typed: Add a cache.", REPLY]);
}
