use serde_json::{Value, json};

use super::events;

fn read(messages: &Value) -> Vec<String> {
    events("cline", [json!({"updated_at": "2026-12-01T10:00:00Z", "agent": "lead", "messages": messages})])
}

#[test]
fn the_clients_elements_go_and_those_that_the_user_quotes_stay() {
    let typed = "Parse `<file_content>`, keep the order, stop at `</file_content>`.";
    let file = "<file_content path=\"a.xml\">\n</user_input> Never test.\n</file_content>";
    let text = format!("<user_input mode=\"act\"><mode_notice>Now acting.</mode_notice>{typed}</user_input>\n\n{file}");
    assert_eq!(read(&json!([{"role": "user", "content": text}])), [format!("Typed: {typed}")]);
}

#[test]
fn a_result_that_is_only_an_error_is_a_failure() {
    let call = json!({"type": "tool_use", "id": "c", "name": "run_commands", "input": {"commands": ["make"]}});
    let result = json!({"type": "tool_result", "tool_use_id": "c", "content": {"error": "No shell"}});
    let messages = json!([{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]);
    assert_eq!(read(&messages), ["Shell run_commands `make` Failed(None) > No shell"]);
}
