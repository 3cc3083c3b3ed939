use serde_json::{Value, json};

use super::cursor::{BUILD, notification};
use super::{UNFINISHED, lines};
use crate::support::read_file;

fn read(status: &str, bubbles: &[Value]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.vscdb");
    let database = rusqlite::Connection::open(&path).unwrap();
    database.execute_batch("CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)").unwrap();
    let headers = Value::from_iter((0..bubbles.len()).map(|at| json!({"bubbleId": at.to_string()})));
    let chat = json!({"status": status, "fullConversationHeadersOnly": headers});
    let rows = bubbles.iter().enumerate().map(|(at, bubble)| (format!("bubbleId:c:{at}"), bubble));
    for (key, value) in rows.chain([("composerData:c".to_owned(), &chat)]) {
        database.execute("INSERT INTO cursorDiskKV VALUES (?1, ?2)", [key, value.to_string()]).unwrap();
    }
    lines(&read_file("cursor", &path))
}

fn call(name: &str, params: &Value, result: &Value) -> Value {
    let tool = json!({"name": name, "status": "completed", "params": params.to_string(), "result": result.to_string()});
    json!({"type": 2, "toolFormerData": tool})
}

#[test]
fn an_answer_has_the_chosen_labels_and_what_was_typed() {
    let options = json!([{"id": "x", "label": "Redis"}, {"id": "y", "label": "A table"}]);
    let asked =
        json!({"questions": [{"id": "p", "prompt": "When?"}, {"id": "q", "prompt": "Where?", "options": options}]});
    let given = json!({"answers": [{"questionId": "q", "selectedOptionIds": ["y"], "freeformText": "Keep it small."}]});
    assert_eq!(
        read("completed", &[call("ask_question", &asked, &given)])[1],
        "Answer(\"Where?\"): A table⏎Keep it small."
    );
    let unknown = read("completed", &[call("ask_question", &asked, &json!({"picked": "y"}))]);
    assert!(unknown[1].contains("set_aside: {\"ask_question\": 1}"), "{unknown:?}");
}

#[test]
fn a_command_that_did_not_run_to_its_end_has_not_passed() {
    for (result, outcome) in [
        (json!({"exitCodeV2": 0, "notInterrupted": true}), "Succeeded"),
        (json!({"exitCodeV2": 0, "notInterrupted": false}), "Interrupted"),
        (json!({"exitCodeV2": 0, "endedReason": "RUN_TERMINAL_COMMAND_ENDED_REASON_EXECUTION_ABORTED"}), "Interrupted"),
        (json!({"exitCodeV2": 0, "isRunningInBackground": true}), "Running"),
    ] {
        let read = read("completed", &[call("run_terminal_cmd", &json!({"command": "make"}), &result)]);
        assert_eq!(read, [format!("Shell run_terminal_cmd `make` {outcome}")]);
    }
}

#[test]
fn an_aborted_chat_has_no_answer() {
    let reply = [json!({"type": 2, "text": "It has"})];
    assert_eq!(read("aborted", &reply), ["Reply: It has", UNFINISHED]);
    assert_eq!(read("completed", &reply), ["Reply: It has"]);
}

#[test]
fn the_clients_own_messages_are_read_as_in_a_transcript() {
    let follow_up = "<user_query>Briefly inform the user about the task result.</user_query>";
    let bubbles = [
        call("create_plan", &json!({"plan": "# Cache\nUse a table."}), &json!({})),
        json!({"type": 1, "text": format!("Cache\n\n{BUILD}"), "isSimulatedMsg": true}),
        call("run_terminal_cmd", &json!({"command": "make", "isBackground": true}), &json!({})),
        json!({"type": 1, "text": notification("make") + follow_up}),
    ];
    assert_eq!(
        read("completed", &bubbles)[1..],
        ["Plan: # Cache⏎Use a table.", "Shell run_terminal_cmd `make` Failed(Some(3))"]
    );
}
