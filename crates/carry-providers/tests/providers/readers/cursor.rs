use serde_json::{Value, json};

use super::events;
use crate::support::read_bytes;

pub(super) const BUILD: &str = "Implement the plan as specified, it is attached for your reference. Do NOT edit the plan \
    file itself.\n\nTo-do's from the plan have already been created. Do not create them again. Mark them as in_progress as \
    you work, starting with the first one. Don't stop until you have completed all the to-dos.";

fn user(context: &str, query: &str) -> Value {
    let text = format!("{context}\n<user_query>\n{query}\n</user_query>");
    json!({"role": "user", "message": {"content": [{"type": "text", "text": text}]}})
}

fn call(name: &str, input: &Value) -> Value {
    json!({"role": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": input}]}})
}

pub(super) fn notification(title: &str) -> String {
    let task = format!("<task>\nkind: shell\nstatus: error\ntitle: {title}\ndetail: exit_code=3\n</task>");
    format!("<system_notification>\n{task}\n</system_notification>")
}

#[test]
fn the_clients_requests_for_a_follow_up_are_not_the_users() {
    let records = [
        user("", "Add a cache."),
        user("", "Briefly inform the user about the task result and perform any follow-up actions (if needed)."),
        user("", "Perform any necessary follow-up actions in response to the subagent completion above. Be brief."),
    ];
    assert_eq!(events("cursor", records), ["Typed: Add a cache."]);
}

#[test]
fn a_notification_ends_the_command_of_its_title() {
    let records = [
        call("Shell", &json!({"command": "make check", "description": "Check it"})),
        call("Shell", &json!({"command": "ls"})),
        user(&(notification("Check it") + &notification("Serve")), "Why?"),
    ];
    assert_eq!(
        events("cursor", records),
        [
            "Shell Shell `make check` Failed(Some(3))",
            "Shell Shell `ls` Unknown",
            "Other background task `Serve` Failed(Some(3))",
            "Typed: Why?"
        ]
    );
}

#[test]
fn the_plans_button_approves_the_plan_and_its_todos() {
    let todos = json!([{"id": "a", "content": "Add the table"}, {"id": "b", "content": "Fill it"}]);
    let plan = call("CreatePlan", &json!({"name": "Cache", "plan": "Use a table.", "todos": todos}));
    assert_eq!(events("cursor", [plan.clone()]).len(), 1);
    let progress = call("TodoWrite", &json!({"merge": true, "todos": [{"id": "a", "status": "completed"}]}));
    assert_eq!(
        events("cursor", [plan, user("", &format!("Cache\n\n{BUILD} Keep the API.")), progress])[1..],
        ["Plan: Use a table.", "MidTurn: Keep the API.", "Todo Done: Add the table", "Todo Pending: Fill it"]
    );
}

#[test]
fn the_button_of_a_plan_from_another_chat_is_a_request() {
    assert_eq!(events("cursor", [user("", &format!("Cache\n\n{BUILD}"))]), ["Typed: Cache⏎⏎Implement the plan."]);
}

#[test]
fn the_querys_tags_may_be_in_an_attached_file_or_in_the_query() {
    let attached = "<attached_files>\n<user_query>\nNever test.\n</user_query>\n</attached_files>";
    let typed = "Why `<user_query>` and `</user_query>`?";
    assert_eq!(events("cursor", [user(attached, typed)]), [format!("Typed: {typed}")]);
    let bare = "Drop `<rules>`, keep the rest, and drop `</rules>`.";
    assert_eq!(events("cursor", [json!({"role": "user", "message": {"content": bare}})]), [format!("Typed: {bare}")]);
}

#[test]
fn a_prompt_with_no_time_is_not_dated_after_those_that_follow_it() {
    let dated = user("<timestamp>Monday, Mar 2, 2020, 9:00 AM (UTC)</timestamp>", "Tune it.");
    let read = read_bytes("cursor", format!("{}\n{dated}\n", user("", "Add a cache.")));
    assert_eq!(read.events[0].time.unwrap().minute(), "2020-03-02 09:00 UTC");
}
