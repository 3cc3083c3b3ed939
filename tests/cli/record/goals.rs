//! `--goal`, `--from-turn`, `compact-all`, and the order of facts across a task's sessions.

use super::assert_says;
use crate::harness::{SessionBuilder, World, minutes_ago, section, uuid};

/// Two tasks with nothing to show where the second begins, which is turn 2.
fn two_tasks(world: &World) -> SessionBuilder<'_> {
    let session =
        world.claude(&uuid(1)).at(minutes_ago(90)).user("Fix the footer.").creates("footer.rs").reply("Fixed.");
    session.user("Export orders.").creates("export.rs").reply("Exported.").user("Sort them.").reply("Sorted.")
}

fn goal(page: &str) -> &str {
    section(page, "Goal").trim()
}

fn from_turn(world: &World, session: u32, turn: &str) -> String {
    world.read(world.carry(&["handoff", &uuid(session), "--from-turn", turn]).ok().trim())
}

#[test]
fn from_turn_splits_a_session_for_good_and_can_be_corrected() {
    let world = World::with_git();
    let session = two_tasks(&world);
    session.save();
    let dry = world.carry(&["handoff", "--from-turn", "2", "--stdout"]).ok();
    assert_eq!(goal(&dry), "> Export orders.");
    assert_eq!(goal(&world.take_in(&session)), "> Fix the footer.");

    assert_eq!(goal(&from_turn(&world, 1, "3")), "> Sort them.");
    let page = from_turn(&world, 1, "2");
    assert_says(section(&page, "Files changed"), &["export.rs"], &["footer.rs"]);
    assert_says(section(&page, "Other tasks"), &["Fix the footer."], &["Export", "Sort"]);
    assert_eq!(goal(&world.take_in(&session.user("Zip it.").reply("Zipped."))), "> Export orders.");
    assert_eq!(goal(&from_turn(&world, 1, "1")), "> Fix the footer.");
}

#[test]
fn from_turn_overrules_the_splits_after_it() {
    let world = World::with_git();
    world.take_in(&two_tasks(&world).user("New task: zip it.").reply("Zipped."));
    assert_eq!(goal(&from_turn(&world, 1, "2")), "> Export orders.");
}

#[test]
fn a_turn_that_is_not_there_is_refused_and_nothing_changes() {
    let world = World::with_git();
    let page = world.take_in(&two_tasks(&world));
    assert_says(&world.carry(&["handoff", "--from-turn", "9"]).fails(1), &["no turn 9", "3 turns"], &[]);
    assert_says(&world.carry(&["handoff", "--from-turn", "0"]).fails(2), &["the first is 1"], &[]);
    assert_eq!(world.show(), page);
}

fn successor(world: &World, minutes: i64) -> SessionBuilder<'_> {
    let prompt = world.carry(&["prompt", "claude", "--json"]).json()["prompt"].clone();
    world.claude(&uuid(2)).at(minutes_ago(minutes)).user(prompt.as_str().unwrap())
}

#[test]
fn a_successor_stays_with_the_last_part_of_a_session_that_is_split_later() {
    let world = World::with_git();
    world.take_in(&two_tasks(&world));
    world.take_in(&successor(&world, 60).creates("zip.rs").reply("It is zipped."));
    let page = from_turn(&world, 1, "2");
    assert_eq!(goal(&page), "> Export orders.");
    assert_says(section(&page, "Status"), &["It is zipped."], &[]);
}

#[test]
fn the_first_turn_parts_a_session_from_the_task_that_it_was_joined_to() {
    let world = World::with_git();
    world.work(1, 90, "main", "Fix the footer.");
    world.work(2, 60, "main", "Export orders.");
    world.carry(&["handoff", &uuid(1), &uuid(2)]).ok();
    assert_eq!(goal(&from_turn(&world, 2, "1")), "> Export orders.");
}

#[test]
fn a_given_goal_stays_and_is_no_next_step() {
    let world = World::with_git();
    two_tasks(&world).save();
    world.carry(&["handoff", "--goal", "Give finance its report"]).ok();
    world.carry(&["handoff", "--brief", "-"]).stdin("## Goal\nSomething a model thought.").ok();
    let page = world.show();
    assert_says(section(&page, "Goal"), &["Give finance its report"], &["footer", "a model"]);
    assert_says(section(&page, "Next step"), &["Done", "Sort them."], &["finance"]);
    assert_says(section(&page, "Requests"), &["Fix the footer."], &[]);
    assert_eq!(world.carry(&["show", "--json"]).json()["description"], "Give finance its report");

    world.carry(&["handoff", "--next", "Add a header."]).ok();
    assert_says(section(&world.show(), "Goal"), &["Give finance its report"], &["header"]);
    let both = world.carry(&["handoff", "--goal", "Close the books", "--next", "Add totals.", "--stdout"]).ok();
    assert_says(section(&both, "Goal"), &["Close the books"], &["totals"]);
    assert_says(section(&both, "Next step"), &["Add totals."], &[]);
}

#[test]
fn compact_all_tells_of_each_task_and_joins_none() {
    let world = World::with_git();
    let parser = world.claude(&uuid(1)).at(minutes_ago(50)).user("Write the parser. Don't add crates.");
    parser.creates("parser.rs").reply("Half is in.").user("Handle comments too.").rate_limit().save();
    world.claude(&uuid(2)).at(minutes_ago(45)).branch("docs").user("Write the manual.").reply("It is written.").save();
    let printer = world.codex(&uuid(3)).at(minutes_ago(40)).user("Write the printer.").reply("It prints.");
    printer.save();
    world.carry(&["compact-all"]).ok();
    let page = world.start(4, "startup");
    assert_says(section(&page, "Goal"), &["Write the printer."], &["parser"]);
    let parts = ["Write the parser.", "_(unanswered", "Open request: Handle comments too.", "Half is in.", "parser.rs"];
    assert_says(section(&page, "Other tasks"), &parts, &[]);
    assert_says(section(&page, "Other tasks"), &["Rule of that task: Don't add crates.", "_(done · docs"], &[]);

    let own = world.carry(&["handoff", &uuid(1), "--stdout"]).ok();
    assert_says(section(&own, "Goal"), &["Write the parser."], &["printer"]);
    let later = world.take_in(&printer.at(minutes_ago(-1)).user("Indent it.").creates("indent.rs").reply("Indented."));
    assert_says(section(&later, "Other tasks"), &["Write the parser _(unanswered"], &["Half is in.", "manual"]);
}

#[test]
fn a_line_in_an_old_session_brings_back_nothing_that_its_successor_settled() {
    for reply in [None, Some("Good morning.")] {
        let world = World::with_git();
        let first = world.claude(&uuid(1)).at(minutes_ago(90)).user("Export orders.").shell("pytest", 1, "1 failed");
        let first = first.reply("One case is red.").user("Stream it.").rate_limit();
        world.take_in(&first);
        world.take_in(&successor(&world, 60).shell("pytest", 0, "1 passed").reply("It streams."));
        let first = first.at(minutes_ago(30)).user("morning, carry on");
        let page = world.take_in(&match reply {
            Some(reply) => first.reply(reply),
            None => first.rate_limit(),
        });
        assert_says(section(&page, "Status"), &["It streams.", "`pytest`, passed"], &["is red"]);
        assert_says(section(&page, "Next step"), &["carry on"], &["Stream it.", "is red"]);
        assert_eq!(section(&page, "Gotchas"), "");
    }
}

#[test]
fn a_logged_decision_is_retracted_when_its_session_goes_back_on_it() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user("Store the jobs.").reply("I went with Redis because the jobs are short.");
    assert_says(section(&world.take_in(&session), "Key decisions"), &["Redis"], &[]);
    let page = world.take_in(&session.user("no, use SQLite instead").reply("It has SQLite now."));
    assert_eq!(section(&page, "Key decisions"), "");
}

#[test]
fn what_was_said_of_a_task_follows_its_last_turns_through_a_split() {
    let world = World::with_git();
    two_tasks(&world).save();
    world.carry(&["handoff", "--next", "Add totals."]).ok();
    let page = from_turn(&world, 1, "2");
    assert_says(section(&page, "Next step"), &["Unanswered", "Add totals."], &[]);
    assert_says(section(&page, "Other tasks"), &["Fix the footer. _(done"], &[]);
}

/// An unanswered task and a newer one that is done, after `compact-all`.
fn with_overview() -> World {
    let world = World::with_git();
    world.claude(&uuid(1)).at(minutes_ago(50)).user("Upgrade webpack.").reply("Begun.").user("Spare Frobnitz.").save();
    world.claude(&uuid(3)).at(minutes_ago(40)).user("Write the billing manual.").reply("It is written.").save();
    world.carry(&["compact-all"]).ok();
    world
}

#[test]
fn the_successor_of_an_overview_goes_on_with_the_task_that_it_is_told_to() {
    let world = with_overview();
    let page =
        world.take_in(&successor(&world, -1).reply("Ready.").user("Finish the webpack upgrade.").reply("Upgraded."));
    assert_eq!(goal(&page), "> Upgrade webpack.");
}

#[test]
fn forgetting_a_session_takes_it_out_of_an_overview_and_its_copies() {
    let world = with_overview();
    world.carry(&["forget", &uuid(1)]).ok();
    let holding = world.files_holding("Frobnitz");
    assert!(holding.iter().all(|file| file.to_string_lossy().contains(".claude")), "{holding:?}");
}
