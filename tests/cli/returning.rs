//! What a session is told when the user comes back to it after another has gone on with its task.

use std::path::Path;

use serde_json::json;

use crate::harness::{SessionBuilder, World, fake_secret, minutes_ago, section, uuid};
use crate::hook::{context, hook, start};

const TITLE: &str = "# Since your last turn";
const OPEN: &str = "Write the refund tests next.";

fn limited(world: &World) -> SessionBuilder<'_> {
    let first = world.claude(&uuid(1)).user("Add refunds to the cart. Never touch the migrations folder.");
    let session = first.creates("refunds.py").reply("Refunds work.").user(OPEN).rate_limit();
    session.save();
    session
}

/// Session 2, which has taken the task up and done the open request.
fn successor(world: &World) -> SessionBuilder<'_> {
    let prompt = world.carry(&["prompt", "codex"]).ok();
    world
        .codex(&uuid(2))
        .at(minutes_ago(40))
        .user(&prompt)
        .creates("test_refunds.py")
        .reply("The tests are written and pass.")
}

fn at_prompt(world: &World) -> String {
    context(hook(world, "claude", 1, json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"})))
}

#[test]
fn a_prompt_gets_where_the_requests_their_outcomes_the_files_and_the_rules_once() {
    let world = World::with_git();
    limited(&world);
    assert_eq!(at_prompt(&world), "");
    let later = format!("From now on, always round refunds down. Then deploy with {}", fake_secret());
    successor(&world).user(&later).shell("./deploy", 1, "error: no such host").reply("The deploy failed.").save();
    insta::assert_snapshot!(
        regex::Regex::new("[0-9a-f]{7,12}").unwrap().replace_all(&world.stable(&at_prompt(&world)), "ID")
    );
    assert_eq!(at_prompt(&world), "");
    assert_eq!(context(hook(&world, "claude", 1, start("resume"))), "");
}

#[test]
fn a_resumed_session_is_told_at_its_start_and_the_user_sees_that() {
    let world = World::with_git();
    limited(&world);
    successor(&world).save();
    let reply = hook(&world, "claude", 1, start("resume")).json();
    assert_eq!(reply["systemMessage"], "carry told this session what was done in Codex since its last turn.");
    let told = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert!(
        told.contains(OPEN) && told.contains("The tests are written and pass.") && !told.contains("Unanswered"),
        "{told}"
    );
    assert_eq!(at_prompt(&world), "");
}

#[test]
fn the_prompt_that_is_being_sent_may_be_on_disk_already() {
    let world = World::with_git();
    let own = limited(&world);
    successor(&world).save();
    own.at(minutes_ago(1)).user("What is left?").save();
    let told = at_prompt(&world);
    assert!(told.contains("test_refunds.py") && !told.contains("What is left?"), "{told}");
}

#[test]
fn later_news_has_only_what_is_new_and_the_outcome_of_what_was_open() {
    let world = World::with_git();
    let own = limited(&world);
    let other = successor(&world).user("Add a receipt for each refund.").creates("receipts.py");
    other.save();
    assert!(section(&at_prompt(&world), "Next step").contains("Unfinished"));
    own.at(minutes_ago(30)).user("Just wait.").reply("Waiting.").save();
    other
        .at(minutes_ago(20))
        .reply("Receipts are sent by mail.")
        .user("Log each refund.")
        .creates("log.py")
        .reply("Logged.")
        .save();
    let told = at_prompt(&world);
    for (words, is_told) in [
        ("Receipts are sent by mail.", true),
        ("log.py", true),
        (OPEN, false),
        ("test_refunds.py", false),
        ("Just wait", false),
    ] {
        assert_eq!(told.split("## Repository").next().unwrap().contains(words), is_told, "{words} in\n{told}");
    }
}

#[test]
fn a_rule_that_was_taken_back_is_told_of() {
    let world = World::with_git();
    limited(&world);
    successor(&world).save();
    let rules = world.carry(&["rules", "--json"]).json();
    world.carry(&["rules", "drop", rules[0]["id"].as_str().unwrap()]).ok();
    assert!(section(&at_prompt(&world), "Rules").contains("No longer in force: Never touch the migrations folder."));
}

#[test]
fn another_task_a_session_that_did_nothing_and_work_before_its_last_turn_are_no_news() {
    let world = World::with_git();
    let own = limited(&world);
    let prompt = world.carry(&["prompt", "codex"]).ok();
    world.codex(&uuid(3)).at(minutes_ago(50)).user(&prompt).rate_limit().save();
    let other = successor(&world);
    world
        .codex(&uuid(4))
        .at(minutes_ago(45))
        .user("Fix the dates in the feed.")
        .creates("feed.py")
        .reply("Fixed.")
        .save();
    assert_eq!(at_prompt(&world), "");
    other.save();
    own.at(minutes_ago(10)).user("Check the tests.").reply("They pass.").save();
    assert_eq!(at_prompt(&world), "");
}

#[test]
fn a_session_that_was_only_given_the_handoff_is_told_too() {
    let world = World::with_git();
    limited(&world);
    assert!(context(hook(&world, "claude", 5, start("startup"))).contains(OPEN));
    successor(&world).save();
    assert!(context(hook(&world, "claude", 5, json!({"hook_event_name": "UserPromptSubmit"}))).contains(TITLE));
}

#[test]
fn a_prompt_with_nothing_new_opens_no_settings_and_writes_nothing_in_the_project() {
    let world = World::with_git();
    let own = limited(&world);
    successor(&world).save();
    assert!(at_prompt(&world).contains(TITLE));
    assert_eq!(at_prompt(&world), "");
    let is_kept = |(path, _): &(std::path::PathBuf, Vec<u8>)| {
        !path.ancestors().any(|it| it.ends_with(Path::new("carry/hooks/sessions")))
    };
    own.at(minutes_ago(5)).user("Go on.").reply("Done.").save();
    world.write(".carry.toml", "not = TOML");
    let before = Vec::from_iter(world.files().into_iter().filter(is_kept));
    assert_eq!(at_prompt(&world), "");
    assert!(Vec::from_iter(world.files().into_iter().filter(is_kept)) == before);
}

#[test]
fn a_request_that_is_answered_in_words_alone_is_neither_unanswered_nor_done() {
    let long = "Round half to even, since the ledger does and the sums then match. ".repeat(20);
    for (looks, reply, is_answered) in
        [(false, &*long, true), (true, "Round half to even.", true), (false, "I have picked up the refunds.", false)]
    {
        let world = World::with_git();
        world.claude(&uuid(1)).user("Explain how refunds should be rounded.").rate_limit().save();
        let other = world.codex(&uuid(2)).at(minutes_ago(40)).user(&world.carry(&["prompt", "codex"]).ok());
        let other = if looks { other.shell("cat refunds.py", 0, "pass") } else { other };
        other.reply(reply).save();
        assert_eq!(at_prompt(&world).contains("Round half to even"), is_answered);
        let next = section(&world.carry(&["handoff", "--stdout"]).ok(), "Next step").to_owned();
        let label = if is_answered { "the session that took it over made none" } else { "Unanswered request" };
        assert!(next.contains(label), "{next}");
    }
}

#[test]
fn a_request_that_meets_the_limit_while_the_successor_works_stays_open() {
    const LATER: &str = "Also add a section on refunds to the README.";
    let world = World::with_git();
    let own = limited(&world);
    let prompt = world.carry(&["prompt", "codex"]).ok();
    let other = world.codex(&uuid(2)).at(minutes_ago(40)).user(&prompt).creates("test_refunds.py");
    own.at(minutes_ago(30)).user(LATER).rate_limit().save();
    other.at(minutes_ago(20)).reply("The tests are written and pass.").save();
    let told = at_prompt(&world);
    assert!(told.contains(OPEN) && told.contains("written and pass") && !told.contains(LATER), "{told}");
    let next = section(&world.carry(&["handoff", "--stdout"]).ok(), "Next step").to_owned();
    assert!(next.contains("Unanswered request") && next.contains(LATER) && !next.contains(OPEN), "{next}");
}

#[test]
fn the_request_is_named_after_a_retry_and_from_another_branch() {
    let world = World::with_git();
    limited(&world).at(minutes_ago(45)).user("continue").rate_limit().save();
    let other = successor(&world);
    world.git(&["checkout", "-qb", "tests"]);
    other.branch("tests").save();
    let told = at_prompt(&world);
    assert!(told.contains(OPEN) && told.contains("written and pass"), "{told}");
}

#[test]
fn a_session_that_was_opened_by_hand_after_the_limit_counts_if_it_asks_for_the_same() {
    for (words, minutes, counts) in
        [(OPEN, 40, true), ("continue", 40, true), ("Fix the dates in the feed.", 40, false), (OPEN, 5, false)]
    {
        let world = World::with_git();
        world.claude(&uuid(1)).at(minutes_ago(80)).user("Add refunds.").reply("Added.").user(OPEN).rate_limit().save();
        world.codex(&uuid(2)).at(minutes_ago(minutes)).user(words).creates("new.py").reply("It is written.").save();
        assert_eq!(at_prompt(&world).contains("It is written."), counts, "{words} {minutes}");
    }
}
