//! What was true once is not shown as current.

use carry_core::{Call, CallKind, EventKind, Outcome, PromptKind, TodoStatus};

use crate::{Chat, section};

#[test]
fn a_plan_that_was_carried_out_loses_its_body_and_its_steps() {
    let plan = format!("# Page the list\n{}\n1. Add the cursor", "The list is slow with many rows. ".repeat(30));
    let begun = || Chat::new().event(EventKind::Plan(plan.clone())).edit("list.py", Outcome::Succeeded);
    assert!(section(&begun().handoff(), "Pending").contains("Add the cursor"));
    let page = begun().reply("It pages now.").user("Sort it too.").handoff();
    assert!(section(&page, "Goal").contains("Page the list") && !page.contains("Add the cursor"), "{page}");
    assert!(section(&begun().reply("Step 1 is done.").handoff(), "Pending").contains("Add the cursor"));
    assert!(begun().reply("Step one is in. Remaining: the cursor.").handoff().contains("Add the cursor"));
}

#[test]
fn a_todo_list_that_later_work_passed_by_is_no_longer_pending() {
    let listed = || {
        let chat = Chat::new().user("Page the list.").todos(&[(TodoStatus::Pending, "Add the cursor")]);
        chat.edit("list.py", Outcome::Succeeded).reply("Begun.")
    };
    let committed = listed().user("commit").shell("git commit -am Begin", 0, "").reply("Committed.").handoff();
    assert_eq!(section(&committed, "Pending"), "- [ ] Add the cursor _(listed before the last commit)_");

    let chat = listed().user("Finish it.").edit("list.py", Outcome::Succeeded).shell("git commit -am Page", 0, "");
    let page = chat.reply("It pages.").handoff();
    assert_eq!(section(&page, "Pending"), "");
    assert!(section(&page, "Session notes").contains("1 later commit, still had: Add the cursor"), "{page}");
}

#[test]
fn a_refused_command_is_no_gotcha_once_it_has_run() {
    let refused = |command| {
        let call = Call::new(CallKind::Shell, "sh", command);
        Chat::new().user("Tell them.").call(call, Outcome::Rejected, "")
    };
    let reworded = refused("gh pr comment 7 --body 'It is bad'").shell("gh pr comment 7 --body 'It needs work'", 0, "");
    assert_eq!(section(&reworded.handoff(), "Gotchas"), "");
    let milder = refused("git push --force").shell("git push", 0, "");
    assert_eq!(section(&milder.handoff(), "Gotchas"), "- `git push --force` was refused and did not run");
}

#[test]
fn a_chain_is_made_good_by_its_last_step_and_an_empty_search_is_no_failure() {
    let chain = Chat::new().user("Ship it.").shell("git add . && git commit -m Ship && git push", 1, "rejected");
    assert_eq!(section(&chain.shell("git pull --rebase && git push", 0, "").handoff(), "Gotchas"), "");
    assert_eq!(section(&Chat::new().user("Look.").shell("npm ls | grep left-pad", 1, "").handoff(), "Gotchas"), "");
}

fn decisions(chat: Chat) -> String {
    section(&chat.reply("Ok.").handoff(), "Key decisions").to_owned()
}

#[test]
fn a_decision_goes_when_the_next_turn_undoes_it() {
    let chosen = || {
        let chat = Chat::new().user("Store the jobs.").edit("jobs.py", Outcome::Succeeded);
        chat.reply("I went with Redis because the jobs are short-lived.")
    };
    for other in ["Good. Now retry failed jobs.", "make the button blue instead", "undo the README change"] {
        assert!(decisions(chosen().user(other)).contains("Redis"), "{other}");
    }
    for objection in ["Don't use Redis, we have no host for it.", "no, use SQLite", "Revert that."] {
        assert_eq!(decisions(chosen().user(objection)), "", "{objection}");
    }
}

#[test]
fn a_question_that_is_answered_anew_has_only_its_last_answer() {
    let question = || PromptKind::Answer("Which queue should the jobs use?".into());
    let decided = decisions(Chat::new().user("Store the jobs.").says(question(), "Redis").says(question(), "SQLite"));
    assert!(decided.contains("→ SQLite") && !decided.contains("Redis"), "{decided}");
}

#[test]
fn a_question_in_return_is_no_decision_and_is_not_lost() {
    let answer = PromptKind::Answer("Which queue should the jobs use?".into());
    let chat = Chat::new().user("Store the jobs.").says(answer, "What would Redis cost us?").reply("A host.");
    let page = chat.user("Write the worker first.").handoff();
    assert_eq!(section(&page, "Key decisions"), "");
    assert!(section(&page, "Requests").contains("What would Redis cost us?"), "{page}");
}

#[test]
fn a_pick_that_the_user_goes_back_on_is_no_rule() {
    let picked = || {
        Chat::new().user("Add an export.").reply("Added.").user("Use pandas instead of the csv module.").reply("Ok.")
    };
    assert!(section(&picked().user("Now zip it.").handoff(), "Rules").contains("pandas"));
    assert!(!section(&picked().user("I changed my mind: polars").handoff(), "Rules").contains("pandas"));
}
