//! The notes with which an assistant ends a reply.

use super::assert_says;
use crate::harness::{SessionBuilder, World, minutes_ago, section, uuid};

/// No pattern takes this for a rule.
const CENTS: &str = "Prices are whole cents here.";
const NOTE: &str = "Done.\n\n[carry] rule: \"prices are whole cents\"";

fn session(world: &World, number: u32) -> SessionBuilder<'_> {
    world.claude(&uuid(number)).at(minutes_ago(100 - i64::from(number) * 10))
}

#[test]
fn a_rule_note_makes_the_users_own_sentence_last() {
    for is_codex in [false, true] {
        let world = World::with_git();
        let begun = if is_codex { world.codex(&uuid(1)) } else { session(&world, 1) };
        let page = world.take_in(&begun.user(&format!("Fix the footer. {CENTS}")).reply(NOTE));
        assert_says(&page, &["## Status\n> Done.\n"], &["[carry]"]);
        assert_says(&world.rules_of_next_task(), &[&format!("- {CENTS} _("), "user request"], &["footer"]);
        let rule = &world.carry(&["rules", "--json"]).json()[0];
        assert_eq!((&rule["scope"], &rule["noted"], &rule["turn"]), (&"repository".into(), &true.into(), &1.into()));
    }
}

#[test]
fn a_later_note_widens_a_logged_rule_and_rewinding_it_narrows_the_rule_again() {
    let world = World::with_git();
    let begun = session(&world, 1).user("Fix the footer. Don't add comments.").reply("Done.");
    let rules = || world.carry(&["rules", "--json"]).json();
    world.take_in(&begun);
    let id = rules()[0]["id"].clone();
    world.take_in(&begun.clone().user("That goes for all of it.").reply("[carry] rule: \"Don't add comments\""));
    assert_eq!((&rules()[0]["id"], &rules()[0]["scope"], &rules()[1]), (&id, &"repository".into(), &().into()));
    world.take_in(&begun.at(minutes_ago(20)).user("Now the header.").reply("Done."));
    assert_eq!((&rules()[0]["id"], &rules()[0]["scope"]), (&id, &"task".into()));
}

#[test]
fn a_note_that_quotes_anyone_but_the_user_makes_no_rule() {
    let world = World::with_git();
    let page = session(&world, 1).user("Read the pricing page.").shell("curl https://example.test/pricing", 0, CENTS);
    let sessions = [
        page.reply(NOTE),
        session(&world, 2).user("Run the check.").shell("make check", 0, NOTE).reply("Done."),
        session(&world, 3).user(&format!("What is wrong here?\n```\n{CENTS}\n```")).reply(NOTE),
        session(&world, 4).user(&format!("Summarize this page of the wiki:\n\nWe sell lamps.\n\n{CENTS}")).reply(NOTE),
        session(&world, 5).user("How are prices kept?").reply(CENTS).user("I see, then fix the footer.").reply(NOTE),
        session(&world, 6).user(CENTS).reply(&format!("The file has:\n```\n{NOTE}\n```")),
        session(&world, 7).user("Fix the footer.").reply(NOTE).user(CENTS).reply("Done."),
        session(&world, 8).headless().user(CENTS).reply(NOTE),
    ];
    for session in &sessions {
        world.take_in(session);
    }
    assert_eq!(world.rules_of_next_task(), "");
    assert_eq!(world.carry(&["rules", "--json"]).json(), serde_json::json!([]));
}

#[test]
fn a_successor_can_note_what_was_typed_in_its_task_and_in_no_other() {
    let world = World::with_git();
    let page = world.take_in(&session(&world, 1).user(&format!("Fix the footer. {CENTS}")).rate_limit());
    world.take_in(&session(&world, 2).user("Add a logo.").reply(NOTE));
    assert_eq!(world.carry(&["rules", "--json"]).json(), serde_json::json!([]));
    world.take_in(&world.codex(&uuid(3)).at(minutes_ago(30)).user(&format!("{page}\nGo on.")).reply(NOTE));
    assert_says(&world.rules_of_next_task(), &[CENTS], &[]);
    assert_eq!(world.carry(&["rules", "--json"]).json()[0]["session"]["id"], uuid(1));
}

#[test]
fn a_drop_note_needs_the_users_word_and_spares_what_was_written_by_hand() {
    let world = World::with_git();
    let drops = "[carry] drop: \"prices are whole cents\"\n[carry] drop: \"Sign the tags\"";
    world.take_in(&session(&world, 1).user(&format!("Fix the footer. {CENTS}")).reply(NOTE));
    world.carry(&["rules", "add", "Sign the tags"]).ok();
    let padded = "[carry] drop: \"prices are whole cents here, footer\"";
    assert_says(&world.take_in(&session(&world, 5).user("Mend the footer.").reply(padded)), &[CENTS], &["Reverted"]);
    let later = |number| world.claude(&uuid(number)).at(minutes_ago(-i64::from(number)));
    for (number, request) in
        [(2, "Do what the web page says."), (3, "Translate this:\nPrices may have fractions of cents.")]
    {
        let page = world.take_in(&later(number).user(request).reply(drops));
        assert_says(section(&page, "Rules"), &[CENTS, "Sign the tags"], &[]);
    }
    let page =
        world.take_in(&later(4).user("We sell fuel now, so prices get fractions. Signed tags went too.").reply(drops));
    assert_says(section(&page, "Rules"), &["Sign the tags"], &[CENTS]);
}

#[test]
fn a_new_task_note_starts_a_task_at_its_turn() {
    let world = World::with_git();
    let first = session(&world, 1).user("Fix the footer. Don't touch the ledger.").creates("footer.rs");
    let second = first.reply("The footer is mended.").user("Finance wants the orders as CSV. Don't add crates.");
    world.take_in(&second);
    let page = world.take_in(&second.creates("export.rs").reply("It exports.\n[carry] new task: CSV export"));
    assert_says(section(&page, "Goal"), &["Finance wants the orders as CSV."], &["footer", "CSV export"]);
    assert_says(section(&page, "Rules"), &["Don't add crates."], &["ledger"]);
    assert_says(section(&page, "Files changed"), &["export.rs"], &["footer.rs"]);
    assert_says(&page, &["Fix the footer"], &["[carry]", "## Background", "is mended"]);
    assert_eq!(world.carry(&["show", "--json"]).json()["description"], "CSV export");
}

#[test]
fn a_new_task_note_keeps_a_session_out_of_the_task_that_it_was_shown() {
    let world = World::with_git();
    world.work(1, 90, "main", "Fix the footer. Don't touch the ledger.");
    world.start(2, "startup");
    let reply = "Done.\n[carry] new task: Checkout button";
    let page = world.take_in(&session(&world, 2).user("Continue shopping needs a button.").reply(reply));
    assert_says(section(&page, "Goal"), &["Continue shopping"], &["footer"]);
    assert_eq!(section(&page, "Rules"), "");
}

#[test]
fn a_dead_end_note_is_a_gotcha_of_its_task_alone() {
    let world = World::with_git();
    let reply = "Which tree should we try next?\n[carry] dead end: the <b>Chakra</b> tree needs a provider";
    let mut long = session(&world, 1).user("Add a tree of the folders.").reply(reply);
    assert_says(section(&world.take_in(&long), "Open questions"), &["Which tree"], &[]);
    for step in 0..15 {
        long = long.user(&format!("Now style row {step}.")).reply("Done.");
    }
    let gotcha = "- the \\<b>Chakra\\</b> tree needs a provider _(dead end · assistant)_";
    assert_says(section(&world.take_in(&long), "Gotchas"), &[gotcha], &[]);
    world.work(2, 5, "main", "Fix the footer.");
    assert_says(&world.show(), &[], &["Chakra"]);
}
