use carry_core::{Call, CallKind, EventKind, Outcome, PromptKind, Stop};

use crate::{Chat, section};

#[test]
fn the_last_request_says_how_far_it_got() {
    let asked = || Chat::new().user("Run the migration on the staging database.");
    assert!(section(&asked().event(EventKind::Stop(Stop::RateLimit)).handoff(), "Next step").starts_with("Unanswered"));
    assert!(section(&asked().shell("make migrate", 0, "").handoff(), "Next step").starts_with("Unfinished"));
    assert!(section(&asked().reply("It is migrated.").handoff(), "Next step").starts_with("Done"));
}

#[test]
fn a_short_request_comes_with_what_it_answered_once() {
    let options = "There are two ways: 1. cache the list, 2. page through it.";
    let chosen = || Chat::new().user("The order list is slow, find out why.").reply(options).user("yes, do 2");
    let open = chosen().handoff();
    assert!(section(&open, "Next step").ends_with("It followed the reply under Status."), "{open}");
    let done = chosen().reply("It pages now.").handoff();
    assert!(section(&done, "Next step").contains(options), "{done}");
    assert_eq!((open.matches(options).count(), done.matches(options).count()), (1, 1));
}

#[test]
fn the_goal_is_no_greeting_or_chore() {
    let chat = Chat::new().user("hi").reply("Hello.").user("checkout the release branch").reply("Done.");
    let handoff = chat.user("Add paging to the order list.").reply("Added.").user("commit").handoff();
    assert_eq!(section(&handoff, "Goal"), "> Add paging to the order list.");
}

#[test]
fn a_rule_is_said_once_however_it_was_spaced() {
    let chat = Chat::new().user("Add paging to the order list.").reply("Added.");
    let handoff =
        chat.user("Sort it by date. Never  touch the\tschema.").reply("Sorted.").user("Now filter it.").handoff();
    assert!(section(&handoff, "Rules").starts_with("- Never touch the schema. _("), "{handoff}");
    assert_eq!(handoff.matches("schema").count(), 1, "{handoff}");
}

#[test]
fn an_answer_is_a_decision_with_the_question_that_it_settled() {
    let question = "Both would work here. Which database should the orders live in? Mind that we have one writer.";
    let handoff = Chat::new().user("Store the orders.").says(PromptKind::Answer(question.into()), "SQLite").handoff();
    assert!(section(&handoff, "Key decisions").starts_with("- Which database should the orders live in? → SQLite"));
}

#[test]
fn only_edits_that_took_place_are_changes() {
    let chat = Chat::new().user("Rename the field.").edit("a.py", Outcome::Succeeded);
    let handoff = chat.edit("b.py", Outcome::Failed(None)).edit("c.py", Outcome::Rejected).handoff();
    assert_eq!(section(&handoff, "Files changed"), "- `./a.py`");
    let gotchas = section(&handoff, "Gotchas");
    assert_eq!(gotchas, "- An edit of `./b.py` failed\n- An edit of `./c.py` was refused and did not run");
}

#[test]
fn a_failure_stands_until_the_command_runs_again() {
    let failed =
        || Chat::new().user("Fix the tests.").shell("npm test", 1, "> jest\nTypeError: x is undefined\nExit code: 1");
    let standing = "- `npm test` failed when last run (exit 1): `TypeError: x is undefined`";
    assert_eq!(section(&failed().shell("npm run lint", 0, "").handoff(), "Gotchas"), standing);
    assert_eq!(section(&failed().shell("cd web && npm test", 0, "").handoff(), "Gotchas"), "");

    let wrapped =
        Chat::new().user("Fix the tests.").shell("git stash && npm test | tail && git stash pop", 0, "1 failed");
    assert_eq!(section(&wrapped.shell("npm test", 0, "").handoff(), "Gotchas"), "");

    let rerun = || failed().call(Call::new(CallKind::Shell, "sh", "npm test"), Outcome::Unknown, "");
    assert_eq!(section(&rerun().handoff(), "Gotchas"), standing, "the session ended before the result came");
    assert_eq!(section(&rerun().reply("They pass.").handoff(), "Gotchas"), "");
}

#[test]
fn a_missing_program_is_remembered_and_a_slip_is_not() {
    let chat = Chat::new().user("Start the stack.").shell("podman up", 127, "sh: podman: not found");
    let chat = chat.shell("deploy --bad-flag", 2, "unknown flag").reply("It does not start.");
    let handoff = (0..6).fold(chat, |chat, n| chat.user(&format!("Explain file {n}.")).reply("So.")).handoff();
    assert_eq!(section(&handoff, "Gotchas"), "- `podman up` failed when last run (exit 127): `sh: podman: not found`");
}

#[test]
fn activity_shows_calls_only_while_their_turn_is_open() {
    let round = |chat: Chat, n| chat.shell("cargo test", 0, "").shell(&format!("./deploy --step {n}"), 0, "");
    let working = || (1..=9).fold(Chat::new().user("Build it step by step."), round).shell("ls", 0, "");
    assert_eq!(section(&working().handoff(), "Tool activity"), "- Calls: Shell ×19\n- `./deploy --step 9` → ok");
    assert_eq!(section(&working().reply("Built.").handoff(), "Tool activity"), "- Calls: Shell ×19");
}

#[test]
fn an_earlier_handoff_is_not_quoted_again() {
    let first = Chat::new().user("Add paging to the order list.").reply("Paging is half done.").handoff();
    let second = Chat::new().user(&format!("{first}\nNow add sorting as well.")).handoff();
    assert_eq!(section(&second, "Goal"), "> Now add sorting as well.");
    assert_eq!(second.matches("# Handoff").count(), 1);
}

#[test]
fn a_file_that_a_command_removed_is_no_longer_just_edited() {
    let chat = Chat::new().user("Tidy up.").edit("a.py", Outcome::Succeeded).edit("b.py", Outcome::Succeeded);
    let handoff = chat.shell("make && rm -f a.py c.py", 0, "").shell("rm b.py", 1, "denied").handoff();
    assert_eq!(section(&handoff, "Files changed"), "- `./a.py` (deleted)\n- `./b.py`");
}

#[test]
fn a_message_that_was_taken_back_leaves_no_rule() {
    let chat = Chat::new().user("Add paging. Never use floats.").reply("Added.").user("Always deploy on Fridays.");
    let handoff = chat.user("Oops, wrong window. Now add sorting.").handoff();
    assert_eq!(section(&handoff, "Rules").lines().count(), 1, "{handoff}");
    assert!(section(&handoff, "Rules").contains("Never use floats."));
}

#[test]
fn a_request_that_is_still_to_be_done_keeps_its_rule() {
    let asked = || Chat::new().user("Add paging to the list. Never use offsets.");
    assert!(section(&asked().handoff(), "Next step").ends_with("> Add paging to the list. Never use offsets."));
    assert_eq!(asked().reply("Added.").handoff().matches("offsets").count(), 1);
}

fn limited(chat: Chat) -> Chat {
    chat.event(EventKind::Stop(Stop::RateLimit))
}

#[test]
fn every_request_since_the_limit_still_stands() {
    let begun =
        limited(Chat::new().user("Plan the move.").reply("Planned.").user("Move the tables.").shell("make", 0, ""));
    let retried = (0..5).fold(begun, |chat, _| limited(chat.user("try again")));
    let handoff = limited(retried.user("Update the manual as well.")).handoff();
    let next = section(&handoff, "Next step");
    assert!(
        next.starts_with("Unfinished") && next.ends_with(":\n> Move the tables.\n>\n> Update the manual as well."),
        "{next}"
    );
}

#[test]
fn an_interrupted_request_stands_only_if_the_user_says_to_go_on() {
    let stopped = || Chat::new().user("Drop the old tables.").event(EventKind::Stop(Stop::Interrupt));
    assert!(
        !section(&limited(stopped().user("Show me the whole schema first.")).handoff(), "Next step").contains("Drop")
    );
    assert!(section(&limited(stopped().user("ok go on")).handoff(), "Next step").contains("Drop"));
}

#[test]
fn a_reply_that_did_nothing_is_not_done_and_thanks_is_no_request() {
    let next = |chat: Chat| section(&chat.handoff(), "Next step").to_owned();
    let asked = || Chat::new().user("Rotate the signing keys.");
    assert!(next(asked().reply("Which vault holds them? Nothing is changed.")).contains("may not be done"));
    assert!(next(asked().reply("I couldn't reach the vault.")).contains("may not be done"));
    assert!(next(asked().reply("Let me rotate them now.")).starts_with("Unfinished"));
    let thanked = next(limited(asked().reply("Rotated.").user("Great, thanks!")));
    assert!(thanked.starts_with("Done") && thanked.ends_with("> Rotate the signing keys."), "{thanked}");
}

#[test]
fn a_plan_that_opened_the_session_is_its_request() {
    let chat = Chat::new().event(EventKind::Plan("1. Parse\n2. Print".into())).edit("a.py", Outcome::Succeeded);
    assert!(
        section(&limited(chat).handoff(), "Next step").starts_with("Unfinished request: carry out the approved plan")
    );
}

#[test]
fn a_short_answer_is_kept_with_its_question() {
    let asked = |question| Chat::new().user("Add the export.").reply(question);
    let decided = |chat: Chat| section(&chat.reply("Done.").handoff(), "Key decisions").to_owned();
    assert!(decided(asked("Should I also remove the legacy export?").user("yes")).contains("legacy export? → yes"));
    assert!(decided(asked("Added. Do the files need CSV or TSV rows?").user("csv")).contains("TSV rows? → csv"));
    assert_eq!(decided(asked("Want me to commit these changes?").user("yes")), "");
}

#[test]
fn other_peoples_words_are_no_rules() {
    let review =
        "Go through this review:\nNever lock inside the loop.\nDon't rename it.\n\nI only agree with the first one";
    let log = "It prints\nWARNING: Do not use this server in production.\nis that bad?";
    assert_eq!(section(&Chat::new().user(review).reply("Done.").user(log).handoff(), "Rules"), "");
}
