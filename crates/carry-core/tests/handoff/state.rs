//! When a page says that the work is done, and what it says otherwise.

use carry_core::{Call, CallKind, EventKind, Outcome, PromptKind, Stop, TodoStatus};

use crate::{Chat, section};

fn asked() -> Chat {
    Chat::new().user("Move the orders to the new schema.")
}

/// The words before the first colon or bracket under `Next step`.
fn state(chat: Chat) -> String {
    section(&chat.handoff(), "Next step").split([':', '(', '.']).next().unwrap().trim().to_owned()
}

fn running(chat: Chat, kind: CallKind, subject: &str) -> Chat {
    chat.call(Call::new(kind, "tool", subject), Outcome::Running, "")
}

#[test]
fn a_turn_that_ends_before_its_agent_or_command_is_waiting() {
    assert_eq!(state(running(asked(), CallKind::Agent, "Review the migration").reply("Sent off.")), "Waiting");
    assert_eq!(state(running(asked(), CallKind::Shell, "gh run watch 7").reply("Pushed.")), "Waiting");
    let later = running(asked(), CallKind::Agent, "Review it").reply("Sent off.").user("Which tables?").reply("Two.");
    assert_eq!(state(later), "Waiting");
}

#[test]
fn a_server_is_open_and_nobody_waits_for_it() {
    assert_eq!(state(running(asked(), CallKind::Shell, "npm run dev").reply("Moved.")), "Answered");
}

#[test]
fn a_reply_that_waits_is_believed_and_quoted_if_it_is_long() {
    assert_eq!(state(asked().reply("Pushed. The checks are still running.")), "Waiting");
    let long = format!("Pushed. I'll merge once the build is green. {}", "The table has a new column. ".repeat(30));
    let next = asked().reply(&long).handoff();
    assert!(section(&next, "Next step").ends_with("> I'll merge once the build is green."), "{next}");
}

#[test]
fn a_compaction_cuts_off_only_the_turn_that_it_ends() {
    let summary = EventKind::Compaction("Two of five tables are moved. Next is the refunds table.".into());
    let cut = || asked().reply("Two tables are moved.").event(EventKind::Stop(Stop::Compaction)).event(summary.clone());
    let page = cut().handoff();
    assert!(page.contains("**Cut off by a compaction.**") && section(&page, "Status").contains("refunds"), "{page}");
    assert_eq!(state(cut()), "Unfinished request");
    assert_eq!(state(cut().reply("All five are moved.")), "Done");
    assert_eq!(state(asked().reply("They are moved.").event(summary.clone())), "Done");
}

#[test]
fn done_is_said_only_when_nothing_is_open() {
    assert_eq!(state(asked().shell("make test", 0, "").reply("They are moved.")), "Done");
    let open = |chat: Chat| section(&chat.handoff(), "Next step").lines().next().unwrap().to_owned();
    for (chat, what) in [
        (asked().shell("make test", 1, "1 failed").reply("They are moved."), "a failure under Gotchas"),
        (asked().shell("git push", 1, "rejected").reply("They are moved."), "a failure under Gotchas"),
        (asked().todos(&[(TodoStatus::Pending, "Move the refunds")]).reply("They are moved."), "under Pending"),
        (asked().reply("They are moved. Is the old table still needed?"), "a question for the user"),
        (asked().reply("They are moved. I haven't run it against staging."), "unchecked or left"),
    ] {
        let line = open(chat);
        assert!(line.starts_with("Answered") && line.contains(what) && !line.contains("Done"), "{line}");
    }
}

#[test]
fn an_interrupted_turn_is_not_taken_up_unasked() {
    let page = asked().shell("make migrate", 0, "").event(EventKind::Stop(Stop::Interrupt)).handoff();
    assert!(section(&page, "Next step").contains("ask before you go on"), "{page}");
    let stopped = asked().shell("make migrate", 0, "").event(EventKind::Stop(Stop::Interrupt));
    let page = stopped.user("Why is it so slow?").reply("It copies each row.").handoff();
    assert!(section(&page, "Next step").contains("wait for their word"), "{page}");
}

#[test]
fn the_status_says_whether_the_last_edit_was_checked() {
    let checked = || asked().edit("a.py", Outcome::Succeeded).shell("pytest", 0, "");
    assert!(section(&checked().reply("Moved.").handoff(), "Status").ends_with("The last check, `pytest`, passed."));
    let page = checked().edit("a.py", Outcome::Succeeded).reply("Moved.").handoff();
    assert!(section(&page, "Status").ends_with("have not been checked."), "{page}");
}

#[test]
fn a_question_after_a_limit_does_not_finish_the_request_before_it() {
    let limited = || asked().shell("make migrate", 0, "").event(EventKind::Stop(Stop::RateLimit));
    let page = limited().user("Are you back?").reply("Yes.").handoff();
    assert!(section(&page, "Next step").contains("Still open: an earlier request"), "{page}");
    assert_eq!(state(limited().user("go on").shell("make migrate", 0, "").reply("Moved.")), "Done");
}

#[test]
fn a_chore_or_a_question_closes_nothing_that_the_work_left_open() {
    let committed = |chat: Chat| chat.user("commit").shell("git commit -am Move", 0, "").reply("Committed.");
    let edited = || asked().edit("a.py", Outcome::Succeeded);
    assert_eq!(state(committed(edited().event(EventKind::Stop(Stop::RateLimit)))), "Answered");
    assert_eq!(state(committed(edited().reply("Moved. I haven't committed."))), "Done");
    let page = committed(edited().reply("Moved, but not tested on staging.")).user("push").reply("Pushed.").handoff();
    assert!(section(&page, "Next step").contains("what an earlier reply left open"), "{page}");
    assert!(section(&page, "Status").contains("not tested on staging"), "{page}");
    let waiting = || edited().reply("Pushed. Waiting for the pipeline.");
    assert_eq!(state(waiting().user("What does -x do?").reply("It traces.")), "Answered");
    assert_eq!(state(waiting().user("How did it go?").reply("The pipeline is green.")), "Done");
}

#[test]
fn checks_that_are_pending_are_waited_for_and_no_failure() {
    let pending = || asked().shell("gh pr checks 4", 8, "build\tpending\t0");
    let page = pending().reply("Pushed.").handoff();
    assert!(section(&page, "Next step").starts_with("Waiting") && !page.contains("## Gotchas"), "{page}");
    assert_eq!(state(asked().shell("gh run list", 0, "in_progress\tMove").reply("Pushed.")), "Waiting");
    let red = asked().shell("gh pr checks 4", 1, "build\tfail");
    assert_eq!(state(red.shell("gh run watch 9 --exit-status", 0, "").reply("Merged.")), "Done");
}

#[test]
fn a_failure_stands_while_its_rerun_is_under_way() {
    let rerun = running(asked().shell("cargo test -p server", 1, "1 failed"), CallKind::Shell, "cargo test -p server");
    let page = rerun.reply("It is off again.").handoff();
    assert!(section(&page, "Next step").starts_with("Waiting") && page.contains("failed when last run"), "{page}");
}

#[test]
fn a_message_that_came_after_the_last_step_is_marked_as_untouched() {
    let chat = asked().says(PromptKind::MidTurn, "Keep the old ids.").shell("make migrate", 0, "");
    let page = chat.says(PromptKind::MidTurn, "Leave the refunds out.").handoff();
    let late = "> (sent after the last step of its turn, which did nothing about it) Leave the refunds out.";
    assert!(page.contains(late) && page.contains("> Keep the old ids."), "{page}");
}

#[test]
fn a_go_ahead_that_gets_only_an_offer_is_not_done() {
    let agreed = || asked().reply("I would move the refunds first.").user("Yes, do it that way.");
    let offer = "That order is safe. If you like, I can write the migration.";
    assert_eq!(state(agreed().reply(offer)), "Answered");
    assert_eq!(state(agreed().edit("refunds.sql", Outcome::Succeeded).reply(offer)), "Done");
}
