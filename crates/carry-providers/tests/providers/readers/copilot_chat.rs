use serde_json::{Value, json};

use super::{OUT_OF_STEPS, UNFINISHED, events};

/// The events after the prompt of a chat with this one request.
fn read(mut request: Value) -> Vec<String> {
    request["message"] = json!({"text": "Add a cache."});
    events("copilot-chat", [json!({"kind": 0, "v": {"requests": [request]}})]).split_off(1)
}

fn edit(tool: &str, shown: &str) -> Value {
    json!({"kind": "toolInvocationSerialized", "toolId": tool, "invocationMessage": shown})
}

#[test]
fn only_a_complete_request_ends_in_its_reply() {
    let failed = r#"Stop(Error("The request failed."))"#;
    for (state, last) in
        [UNFINISHED, "Reply: It has two parts.", "Stop(Interrupt)", failed, UNFINISHED].iter().enumerate()
    {
        let read = read(json!({"response": [{"value": "It has two parts."}], "modelState": {"value": state}}));
        assert_eq!(read.last().unwrap(), last);
    }
}

#[test]
fn a_turn_that_waits_for_a_button_is_not_done() {
    let response = json!([{"value": "It has two parts."}, {"kind": "confirmation", "isUsed": false}]);
    assert_eq!(read(json!({"response": response}))[1], UNFINISHED);
    let result = json!({"metadata": {"maxToolCallsExceeded": true}});
    assert_eq!(read(json!({"response": response, "result": result})).last().unwrap(), OUT_OF_STEPS);
}

#[test]
fn each_command_gets_its_own_result_from_the_metadata() {
    let shown = |line| json!({"kind": "toolInvocationSerialized", "toolId": "sh", "toolSpecificData": {"kind": "terminal", "command": line}});
    let round = |id, name| json!({"toolCalls": [{"id": id, "name": name, "arguments": {"command": "make"}}]});
    let told = |code| json!({"content": [{"value": format!("Command exited with code {code}")}]});
    let metadata = json!({
        "toolCallRounds": [round("b", "run_in_terminal"), round("r", "read_file"), round("a", "run_in_terminal")],
        "toolCallResults": {"a": told(0), "b": told(2), "r": told(9)},
    });
    assert_eq!(
        read(json!({"response": [shown("make"), shown("make"), shown("ls")], "result": {"metadata": metadata}})),
        [
            "Shell sh `make` Failed(Some(2)) > Command exited with code 2",
            "Shell sh `make` Succeeded > Command exited with code 0",
            "Shell sh `ls` Unknown"
        ]
    );
}

#[test]
fn an_edit_that_left_no_trace_has_an_unknown_outcome() {
    let response = json!([
        edit("copilot_createFile", "Creating [](file:///shop/a.py)"),
        edit("copilot_replaceString", "Editing [](file:///shop/b.py)"),
        edit("copilot_insertEdit", ""),
        {"kind": "textEditGroup", "uri": {"scheme": "file", "path": "/shop/b.py"}},
        edit("copilot_applyPatch", "Patching"),
    ]);
    assert_eq!(
        read(json!({"response": response})),
        [
            "Edit createFile `/shop/a.py` Unknown [Created /shop/a.py]",
            "Edit edit `/shop/b.py` Succeeded [Modified /shop/b.py]",
            "Edit applyPatch `Patching` Unknown"
        ]
    );
}
