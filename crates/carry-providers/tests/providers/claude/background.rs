//! Monitors, teammates and timers, which work in the background.

use super::*;

#[test]
fn a_monitor_runs_through_its_events_until_it_expires() {
    let event =
        |text| user(format!("<task-notification><task-id>m1</task-id><event>{text}</event></task-notification>"));
    let [monitor, started] = launch("1", "Monitor", json!({"command": "watch ci"}), json!({"taskId": "m1"}));
    let records = [monitor, started, event("queued"), event("[Monitor expired after 5m.]")];
    check(&records[..3], &["Shell Monitor `watch ci` Running"]);
    check(&records, &["Shell Monitor `watch ci` Interrupted"]);
}

#[test]
fn a_task_ends_by_a_wrapped_or_shared_notice_or_when_the_client_no_longer_knows_it() {
    let start = |id| {
        let text = format!("Command running in background with ID: b{id}. More follows.");
        [call(id, "Bash", json!({"command": id})), result(id, &text, false)]
    };
    let notice = "[SYSTEM NOTIFICATION]\n<task-notification><task-id>b1</task-id><task-id>b2</task-id>\
        <status>stopped</status></task-notification>";
    let stop = [call("s", "TaskStop", json!({"task_id": "b3"})), result("s", "No task found with ID: b3", true)];
    let records = [&["1", "2", "3", "4"].map(start).concat()[..], &[user(notice)], &stop].concat();
    let expected = [
        "Shell Bash `1` Interrupted",
        "Shell Bash `2` Interrupted",
        "Shell Bash `3` Unknown",
        "Shell Bash `4` Running",
        "Bookkeeping TaskStop `` Failed(None) > No task found with ID: b3",
    ];
    check(&records, &expected);
}

#[test]
fn a_teammate_runs_until_it_is_idle_and_again_after_a_message() {
    let spawn =
        launch("1", "Agent", json!({"description": "Audit"}), json!({"status": "teammate_spawned", "name": "a"}));
    let idle = [user(r#"<teammate-message teammate_id="a">{"type":"idle_notification"}</teammate-message>"#)];
    let message = launch("2", "SendMessage", json!({"to": "a", "summary": "Look again"}), json!({}));
    let records = [&spawn[..], &idle, &message, &idle].concat();
    check(&records[..2], &["Agent Agent `Audit` Running"]);
    check(&records[..5], &["Agent Agent `Audit` Succeeded", "Other SendMessage `Look again` Running"]);
    check(&records, &["Agent Agent `Audit` Succeeded", "Other SendMessage `Look again` Succeeded"]);
}

#[test]
fn a_wakeup_runs_until_it_fires_or_is_replaced_or_stopped() {
    let wakeup = |id| launch(id, "ScheduleWakeup", json!({"reason": "CI"}), json!({"scheduledFor": 60_000}));
    let message = |time: &str| with(with(user("Check CI."), "isMeta", true), "timestamp", time);
    let after = |later: &[Value], expected: &[&str]| check(&[&wakeup("1")[..], later].concat(), expected);
    let (running, fired) = ("Bookkeeping ScheduleWakeup `CI` Running", "Bookkeeping ScheduleWakeup `CI` Succeeded");
    after(&[message("1970-01-01T00:00:30Z")], &[running]);
    after(&[message("1970-01-01T00:01:01Z")], &[fired]);
    after(&[json!({"type": "system", "subtype": "scheduled_task_fire", "taskId": "f1"})], &[fired]);
    after(&wakeup("2"), &[fired, running]);
    after(
        &launch("2", "ScheduleWakeup", json!({"stop": true}), json!({"scheduledFor": 0})),
        &["Bookkeeping ScheduleWakeup `CI` Interrupted", "Bookkeeping ScheduleWakeup `` Succeeded"],
    );
}

#[test]
fn a_scheduled_prompt_that_repeats_outlasts_its_firing() {
    for (recurring, outcome) in [(true, "Running"), (false, "Succeeded")] {
        let [create, created] =
            launch("1", "CronCreate", json!({"prompt": "Poll", "recurring": recurring}), json!({"id": "c"}));
        let fire = json!({"type": "system", "subtype": "scheduled_task_fire", "taskId": "c"});
        check(&[create, created, fire], &[&format!("Bookkeeping CronCreate `Poll` {outcome}")]);
    }
}
