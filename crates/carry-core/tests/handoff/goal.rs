//! Which request is the goal, and where a session becomes several tasks.

use carry_core::{Call, CallKind, EventKind, Outcome, PromptKind};

use crate::{Chat, section};

fn goal(chat: Chat) -> String {
    section(&chat.handoff(), "Goal").to_owned()
}

fn first_task() -> Chat {
    Chat::new().user("Fix the login redirect loop.").edit("login.py", Outcome::Succeeded).reply("It is mended.")
}

fn approving(chat: Chat, plan: &str) -> Chat {
    let exit = Call::new(CallKind::Bookkeeping, "exit_plan", "");
    chat.call(exit, Outcome::Succeeded, "").event(EventKind::Plan(plan.to_owned()))
}

#[test]
fn plain_words_start_a_task_and_the_finished_one_is_a_line() {
    let page = first_task().user("Great, on to something else: export the invoices.").reply("Exported.").handoff();
    assert_eq!(section(&page, "Goal"), "> Great, on to something else: export the invoices.");
    assert_eq!(section(&page, "Other tasks"), "- Fix the login redirect loop. _(done · 2027-01-15)_");
    assert!(!page.contains("login.py"), "{page}");
}

#[test]
fn a_task_that_was_left_open_says_so() {
    let left = Chat::new().user("Fix the login loop.").shell("pytest", 1, "1 failed").reply("One case is left.");
    let page = left.user("New task: export the invoices.").reply("Exported.").handoff();
    assert!(section(&page, "Other tasks").contains("“One case is left.” _(answered, with work open"), "{page}");
}

#[test]
fn a_task_that_is_only_announced_has_its_goal_in_the_next_turn() {
    let announced = || first_task().user("ok, different topic").reply("Go on.");
    assert_eq!(goal(announced()), "> Fix the login redirect loop.");
    assert_eq!(goal(announced().user("Export the invoices.")), "> Export the invoices.");
}

#[test]
fn an_aside_starts_no_task_and_the_user_can_go_back_to_one() {
    let aside = first_task().user("Unrelated: what is a monad?").reply("A way to chain steps.").user("Add a test.");
    assert_eq!(goal(aside), "> Fix the login redirect loop.");
    let other = first_task().user("New task: export the invoices.").edit("csv.py", Outcome::Succeeded).reply("Ok.");
    let page = other.user("Back to the login loop, it needs a test.").reply("Added.").handoff();
    assert_eq!(section(&page, "Goal"), "> Fix the login redirect loop.");
    assert_eq!(section(&page, "Files changed"), "- `./login.py`");
}

#[test]
fn a_plan_on_another_subject_starts_a_task_where_the_talk_of_it_began() {
    let talk = first_task().user("How could we export invoices for finance?").reply("As CSV.").user("yes, plan it");
    let planned = goal(approving(talk, "# Export invoices\n1. Write the rows"));
    assert!(planned.starts_with("> How could we export invoices") && planned.contains("Write the rows"), "{planned}");
    assert!(!planned.contains("login"), "{planned}");

    let sent = goal(first_task().event(EventKind::Plan("# Export invoices\n1. Write the rows".into())));
    assert!(sent.starts_with("The approved plan") && !sent.contains("login"), "{sent}");
}

#[test]
fn a_plan_for_the_same_work_starts_none() {
    let first = Chat::new().user("Fix the login loop.").reply("It needs a plan.").user("go on");
    assert!(goal(approving(first, "# Rework the sessions")).starts_with("> Fix the login loop."));
    let second = approving(first_task().user("It needs more."), "# End the redirect loop at login for good");
    assert!(goal(second).starts_with("> Fix the login redirect loop."));
}

#[test]
fn greetings_chores_and_going_on_are_never_the_goal() {
    for opening in ["Good morning! Pick up where we left off.", "Bring this branch up to date", "continue", "drop it"] {
        let chat = Chat::new().user(opening).reply("Ready.").user("Export the invoices.");
        assert_eq!(goal(chat), "> Export the invoices.", "{opening}");
    }
    let retitled = Chat::new().user("Reword the PR title to match the convention").edit("body.md", Outcome::Succeeded);
    assert_eq!(goal(retitled.reply("Ok.").user("Export the invoices.")), "> Export the invoices.");
}

#[test]
fn a_command_is_the_goal_if_it_has_arguments() {
    let chat = Chat::new().says(PromptKind::Command, "/progress").reply("Phase 3 is next.");
    assert_eq!(goal(chat.says(PromptKind::Command, "/plan-phase 3").reply("Planned.").user("ok")), "> /plan-phase 3");
}

#[test]
fn a_summary_is_background_and_no_goal() {
    let page = Chat::new().event(EventKind::Compaction("We moved the orders.".into())).user("continue").handoff();
    assert_eq!(section(&page, "Goal"), "");
    assert!(section(&page, "Background").ends_with("> We moved the orders."), "{page}");
}

#[test]
fn work_that_seems_to_have_moved_has_the_opening_and_one_request_more() {
    let moved = "The invoice export needs currency columns and monthly totals.";
    let chat = first_task().user(moved).edit("export.py", Outcome::Succeeded).reply("Added.");
    let page = chat.user("Round the monthly totals in the export.").edit("export.py", Outcome::Succeeded).handoff();
    let expected = format!(
        "The opening request:\n> Fix the login redirect loop.\n\nThe work seems to have moved on since, at this request:\n> {moved}"
    );
    assert_eq!(section(&page, "Goal"), expected);
}

#[test]
fn more_work_on_the_same_files_is_no_move() {
    let chat = first_task().user("Remember the page that people came from.").edit("login.py", Outcome::Succeeded);
    assert_eq!(
        goal(chat.reply("Added.").user("Open a pull request with a short description.")),
        "> Fix the login redirect loop."
    );
}

#[test]
fn a_plan_or_a_note_that_comes_after_some_talk_starts_its_task_at_the_request() {
    let asked = || first_task().user("Export the invoices.").reply("Which columns do you need?");
    let planned = goal(approving(asked().user("The date and the total amount"), "# A writer\n1. Write rows"));
    assert!(planned.starts_with("> Export the invoices."), "{planned}");
    let noted = asked().user("yes, go ahead").reply("Done.\n[carry] new task: Invoices");
    assert_eq!(goal(noted), "> Export the invoices.");
}

#[test]
fn words_that_stay_with_the_work_split_nothing() {
    for words in [
        "Unrelated, but keep your replies shorter.",
        "Separate issue: the login redirect drops the query.",
        "Let's move on to the tests.",
    ] {
        assert!(!first_task().user(words).reply("Ok.").handoff().contains("## Other tasks"), "{words}");
    }
    let replanned = approving(first_task().user("That is too slow, rethink it."), "# Cache the lookups");
    assert!(goal(replanned).starts_with("> Fix the login redirect loop."));
    assert_eq!(
        goal(first_task().user("Let's move on to the invoice export.")),
        "> Let's move on to the invoice export."
    );
}

#[test]
fn a_pasted_traceback_keeps_its_error() {
    let frames: String = (0..200).map(|n| format!("  File \"app.py\", line {n}, in step\n")).collect();
    let page = Chat::new()
        .user(&format!("Fix this:\nTraceback (most recent call last):\n{frames}KeyError: 'currency'"))
        .handoff();
    assert!(section(&page, "Next step").contains("KeyError: 'currency'"), "{page}");
}
