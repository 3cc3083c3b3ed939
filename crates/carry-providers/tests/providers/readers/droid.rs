use serde_json::{Value, json};

use super::events;

fn message(id: &str, role: &str, block: &Value) -> Value {
    json!({"type": "message", "id": id, "message": {"role": role, "content": [block]}})
}

fn text(id: &str, text: &str) -> Value {
    message(id, "user", &json!({"type": "text", "text": text}))
}

fn read(records: impl IntoIterator<Item = Value>) -> Vec<String> {
    events("droid", [json!({"type": "session_start", "id": "s"})].into_iter().chain(records))
}

fn after_start(tool: &str, result: &str, end: Option<Value>) -> Vec<String> {
    let call =
        json!({"type": "tool_use", "id": "c", "name": tool, "input": {"command": "make", "description": "Look"}});
    let result = json!({"type": "tool_result", "tool_use_id": "c", "content": result});
    read([message("1", "assistant", &call), message("2", "user", &result)].into_iter().chain(end))
}

#[test]
fn a_command_in_the_background_runs_until_its_end_is_reported() {
    let after = |end| after_start("Execute", "Background process started (PID: 7)", end);
    let end = |status| Some(text("execute-completion:c", &format!("Finished.\nexit_status: {status}")));
    assert_eq!(after(None), ["Shell Execute `make` Running"]);
    assert_eq!(after(end("code 2\noutput: No rule")), ["Shell Execute `make` Failed(Some(2)) > No rule"]);
    assert_eq!(after(end("code 0")), ["Shell Execute `make` Succeeded"]);
    assert_eq!(after(end("lost")), ["Shell Execute `make` Unknown"]);
}

#[test]
fn a_subagent_in_the_background_runs_until_its_end_is_reported() {
    let after = |end| after_start("Task", "Task launched in background.\ntask_id: t1", end);
    assert_eq!(after(None), ["Agent Task `Look` Running"]);
    assert_eq!(
        after(Some(text("task-completion:9", "task_id: t1\nreason: failed"))),
        ["Agent Task `Look` Failed(None)"]
    );
}

#[test]
fn a_reminder_goes_and_the_tags_that_the_user_quotes_stay() {
    let typed = "Match <system-reminder> first, never cache, then </system-reminder> last.";
    let stored = format!("<system-reminder>It is Monday.</system-reminder>\n{typed}");
    assert_eq!(read([text("1", &stored)]), [format!("Typed: {typed}")]);
}
