use serde_json::{Value, json};

use super::{UNFINISHED, events};

fn step(source: &str, kind: &str, content: &str) -> Value {
    json!({"source": source, "type": kind, "status": "DONE", "content": content})
}

fn typed(words: &str) -> Value {
    reviewed("", words)
}

fn reviewed(review: &str, words: &str) -> Value {
    step("USER_EXPLICIT", "USER_INPUT", &format!("{review}<USER_REQUEST>\n{words}\n</USER_REQUEST>"))
}

fn reply(text: &str) -> Value {
    step("MODEL", "PLANNER_RESPONSE", text)
}

fn call(name: &str, args: &Value) -> Value {
    json!({"source": "MODEL", "type": "PLANNER_RESPONSE", "status": "DONE", "tool_calls": [{"name": name, "args": args}]})
}

fn read_at(steps: impl IntoIterator<Item = (usize, Value)>) -> Vec<String> {
    let numbered = steps.into_iter().map(|(index, mut step)| {
        step["step_index"] = index.into();
        step
    });
    events("antigravity", numbered)
}

fn read(steps: impl IntoIterator<Item = Value>) -> Vec<String> {
    read_at(steps.into_iter().enumerate())
}

/// How the tasks `s/task-2` and `s/task-21` stand after a message of the client's.
fn after_message(message: &str) -> Vec<String> {
    let start = |task| {
        let result = format!("Tool is running as a background task with task id: {task}");
        [call("run_command", &json!({"CommandLine": "make"})), step("MODEL", "RUN_COMMAND", &result)]
    };
    let steps =
        ["s/task-2", "s/task-21"].into_iter().flat_map(start).chain([step("SYSTEM", "SYSTEM_MESSAGE", message)]);
    read(steps).iter().map(|line| line.replace("Shell run_command `make` ", "")).collect()
}

#[test]
fn a_task_ends_as_the_message_about_it_says() {
    for (message, outcomes) in [
        ("Task id \"s/task-2\" finished with result:\nCommand exited with code 4.", ["Failed(Some(4))", "Running"]),
        ("Task id \"s/task-21\" finished with result:\nCommand exited with code 0.", ["Running", "Succeeded"]),
        ("Task id \"s/task-2\" ran out of time", ["Unknown", "Running"]),
        ("Task id \"s/task-2\" was canceled", ["Interrupted", "Running"]),
        ("[Message] sender=s/task-2 content=Half way.", ["Running", "Running"]),
        ("[Message] sender=system content=All background tasks have been stopped.", ["Interrupted", "Interrupted"]),
    ] {
        assert_eq!(after_message(message), outcomes, "{message}");
    }
}

#[test]
fn a_tasks_output_does_not_decide_its_outcome() {
    let message = "Task id \"s/task-2\" finished with result:\nCommand output:\nThe command completed successfully.";
    assert_eq!(after_message(message), ["Unknown > The command completed successfully.", "Running"]);
}

const REVIEW: &str = "Comments on artifact URI: file:///brain/rollout_plan.md\n\n";

#[test]
fn comments_on_a_document_are_the_users_words() {
    let comments =
        "Selection:\n>Use Redis\n\nComment: \"No new\nservices.\"\n\nSelection:\n>Ship\n\nComment: \"Later.\"\n";
    assert_eq!(
        read([reviewed(&format!("{REVIEW}{comments}"), "Revise it.")]),
        ["Typed: Revise it.", "Answer(\"Use Redis\"): No new⏎services.", "Answer(\"Ship\"): Later."]
    );
}

#[test]
fn an_approval_gives_the_plan_as_it_then_stood() {
    let approval = || reviewed(&format!("{REVIEW}The user has approved this document.\n\n"), "");
    let file = "/brain/rollout_plan.md";
    let written = call("write_to_file", &json!({"TargetFile": file, "IsArtifact": true, "CodeContent": "Use Redis."}));
    let change = json!({"TargetFile": file, "TargetContent": "Redis", "ReplacementContent": "a table"});
    assert_eq!(read([written, call("replace_file_content", &change), approval()])[2], "Plan: Use a table.");
    assert_eq!(read([approval()]), ["Answer(\"rollout_plan.md\"): Approved."]);
}

#[test]
fn unknown_text_before_a_request_is_counted() {
    let read = read([reviewed("Marks on a picture: 3\n", "Go on.")]);
    assert_eq!(read[0], "Typed: Go on.");
    assert!(read[1].contains("set_aside: {\"USER_INPUT\": 1}"), "{read:?}");
}

#[test]
fn a_prompt_under_a_used_index_replaces_the_steps_from_there_on() {
    // The second length is more than are held back for sorting.
    for length in [2, 40] {
        let given_up = (3..3 + length).map(|index| (index, reply("Deleted.")));
        let start = [(0, typed("Add a cache.")), (1, reply("Added.")), (2, typed("Delete it."))];
        let steps = start.into_iter().chain(given_up).chain([(2, typed("Tune it.")), (3, reply("Tuned."))]);
        assert_eq!(read_at(steps), ["Typed: Add a cache.", "Reply: Added.", "Typed: Tune it.", "Reply: Tuned."]);
    }
}

#[test]
fn a_prompt_that_is_written_again_is_no_rewind() {
    let steps = [(0, typed("Add a cache.")), (1, reply("Added.")), (0, typed("Add a cache."))];
    assert_eq!(read_at(steps), ["Typed: Add a cache.", "Reply: Added."]);
}

#[test]
fn a_response_that_is_not_done_is_no_answer() {
    let mut partial = reply("The cache has");
    partial["status"] = "RUNNING".into();
    assert_eq!(read([typed("Add a cache."), partial])[2], UNFINISHED);
}

#[test]
fn a_limit_is_not_taken_for_the_failure_of_an_open_call() {
    let mut limit = step("SYSTEM", "ERROR_MESSAGE", "Try later.");
    limit["error_code"] = 429.into();
    let read = read([call("run_command", &json!({"CommandLine": "make"})), limit]);
    assert_eq!(read, ["Shell run_command `make` Unknown", "Stop(RateLimit)"]);
}
