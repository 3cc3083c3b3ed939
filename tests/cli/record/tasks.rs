use super::assert_says;
use crate::harness::{World, minutes_ago, section, uuid};

#[test]
fn twenty_hops_keep_the_goal_and_rules_once() {
    let world = World::with_git();
    world.work(1, 100, "main", "Build the invoice exporter. Never round before summing.");
    for hop in 2..=21 {
        let (name, session) =
            if hop % 2 == 0 { ("codex", world.codex(&uuid(hop))) } else { ("claude", world.claude(&uuid(hop))) };
        let prompt = &world.carry(&["prompt", name, "--json"]).json()[if hop % 3 == 0 { "inline" } else { "prompt" }];
        let session =
            session.at(minutes_ago(100 - i64::from(hop))).user(prompt.as_str().unwrap()).reply("I picked it up.");
        world.take_in(
            &session.user(&format!("Add column {hop} to the sheet.")).creates(&format!("c{hop}.rs")).reply("Added."),
        );
    }
    let handoff = world.show();
    assert_says(section(&handoff, "Goal"), &["Build the invoice exporter."], &[]);
    assert_says(&handoff, &["Add column 2 to", "c2.rs", "c21.rs"], &["picked it up", "Resume from"]);
    for once in ["invoice exporter", "Never round before summing", "# Handoff", "carry:handoff branch"] {
        assert_eq!(handoff.matches(once).count(), 1, "{once}\n{handoff}");
    }
    assert!(handoff.len() < 16_000);
}

#[test]
fn after_fifty_unrelated_sessions_only_lasting_rules_remain() {
    let world = World::with_git();
    world.work(1, 110, "main", "Set up the package. Never publish my email. Don't commit yet.");
    assert_says(section(&world.show(), "Rules"), &["Never publish my email.", "Don't commit yet."], &[]);
    for number in 2..=51 {
        let request = format!(
            "Repair widget {number} today. Avoid the helper number {number} in the widget code of this project."
        );
        world.work(number, 110 - i64::from(number), "main", &request);
    }
    let handoff = world.show();
    assert_says(section(&handoff, "Goal"), &["Repair widget 51"], &[]);
    assert_says(&handoff, &["Never publish my email."], &["commit yet", "Repair widget 20"]);
    let rules = section(&handoff, "Rules");
    assert_eq!((rules.matches("\n- ").count(), rules.contains("helper number 51")), (1, true), "{rules}");
}

#[test]
fn sessions_side_by_side_keep_their_own_tasks() {
    let world = World::with_git();
    let search = world.work(1, 50, "main", "Speed up the search page.");
    world.work(2, 49, "main", "Translate the checkout page.");
    let search = search.at(minutes_ago(48)).user("Cache the facets too.").reply("Cached.");
    let handoff = world.take_in(&search);
    assert_says(section(&handoff, "Goal"), &["Speed up the search page."], &["Translate"]);
    assert_says(&world.start(2, "compact"), &["> Translate the checkout page."], &["Cache the facets"]);
}

#[test]
fn being_shown_a_handoff_is_not_going_on_with_it() {
    for (request, goal) in
        [("Design a logo for the blog.", "Design a logo"), ("keep going please", "Speed up the search")]
    {
        let world = World::with_git();
        world.work(1, 50, "main", "Speed up the search page.");
        assert_says(&world.start(2, "clear"), &["Speed up the search page."], &[]);
        assert_eq!(world.start(2, "clear"), "");
        world.work(2, 40, "main", request);
        assert_says(section(&world.show(), "Goal"), &[goal], &[]);
    }
}

#[test]
fn a_request_stays_unanswered_until_a_successor_works_on_it() {
    let world = World::with_git();
    world.take_in(&world.claude(&uuid(1)).user("Migrate the orders table.").rate_limit());
    let prompt = world.carry(&["prompt", "codex"]).ok();
    let successor = world.codex(&uuid(2)).at(minutes_ago(30)).user(&prompt).reply("I read it.");
    assert_says(section(&world.take_in(&successor), "Next step"), &["Unanswered", "Migrate the orders table."], &[]);
    let handoff = world.take_in(&successor.shell("make migrate", 0, "").reply("Migrated."));
    assert_says(section(&handoff, "Next step"), &["do not run it again", "Migrate the orders table."], &["Unanswered"]);
}

#[test]
fn the_working_folders_task_is_preferred_and_a_headless_one_is_not() {
    let world = World::with_git();
    for (number, folder) in [(1, "api"), (2, "web")] {
        world.write(format!("{folder}/README.md"), "");
        let session = world.claude(&uuid(number)).cwd(folder).at(minutes_ago(50 - i64::from(number)));
        world.take_in(&session.user(&format!("Upgrade the {folder} dependencies.")).creates("lock").reply("Done."));
    }
    world.take_in(
        &world
            .claude(&uuid(3))
            .headless()
            .at(minutes_ago(5))
            .user("Summarise the diff. Never use markdown.")
            .reply("Ok."),
    );
    let in_api = world.carry(&["show"]).cwd(world.path("api")).ok();
    assert_says(&in_api, &["> Upgrade the api dependencies.", "`./api/lock`"], &["Never use markdown"]);
    assert_says(section(&world.show(), "Goal"), &["Upgrade the web"], &[]);
}

#[test]
fn named_sessions_are_joined_and_next_sets_a_new_goal() {
    let world = World::with_git();
    world
        .claude(&uuid(1))
        .at(minutes_ago(50))
        .user("Write the parser module.")
        .creates("parser.rs")
        .reply("Written.")
        .save();
    world
        .codex(&uuid(2))
        .at(minutes_ago(40))
        .user("Write the printer module.")
        .creates("printer.rs")
        .reply("Written.")
        .save();
    world.carry(&["handoff", &uuid(1), &uuid(2), "--next", "Publish the crate."]).ok();
    let handoff = world.show();
    assert_says(section(&handoff, "Next step"), &["Unanswered", "Publish the crate."], &[]);
    assert_says(section(&handoff, "Requests"), &["parser module", "printer module"], &[]);
    assert_says(section(&handoff, "Files changed"), &["parser.rs", "printer.rs"], &[]);
}

#[test]
fn an_old_handoff_gives_a_new_session_only_its_rules() {
    let world = World::with_git();
    world.work(1, 60 * 24 * 10, "main", "Rewrite the importer. Always run the linter.");
    assert_says(&world.start(2, "startup"), &["Always run the linter.", "handoff.md"], &["Rewrite the importer"]);
}

#[test]
fn a_greeting_is_neither_the_default_session_nor_the_newest_task() {
    let world = World::with_git();
    let greeting = world.claude(&uuid(2)).at(minutes_ago(10)).user("hello?").rate_limit();
    assert_says(&world.take_in(&greeting), &["hello?"], &[]);
    world.claude(&uuid(1)).at(minutes_ago(50)).user("Build the cart page.").reply("Built.").save();
    world.codex(&uuid(3)).at(minutes_ago(5)).user("ping").reply("Pong.").save();
    for command in ["handoff", "compact-all"] {
        let output = world.carry(&[command]).ends_with(0);
        assert_says(&world.read(output.stdout.trim()), &["Build the cart page."], &["hello?", "Pong", "Stale"]);
        assert_says(&output.stderr, &[], &["hint", "warning"]);
    }
    assert_says(&world.start(4, "startup"), &["Build the cart page."], &["hello?"]);

    greeting.at(minutes_ago(2)).user("Fix the footer links.").reply("Fixed.").save();
    world.carry(&["handoff"]).ok();
    assert_says(section(&world.show(), "Goal"), &["Fix the footer links."], &[]);
}

#[test]
fn a_hint_offers_only_what_is_there() {
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page.");
    world.carry(&["forget", &uuid(1)]).ok();
    assert_says(&world.carry(&["handoff"]).fails(1), &["`carry forget` keeps out"], &["other projects"]);
    assert_says(&world.carry(&["list", "-s", "nope"]).fails(2), &["codex"], &["clipboard"]);
}

#[test]
fn a_task_of_very_many_sessions_keeps_its_ends_and_every_rule() {
    let world = World::with_git();
    for number in 1..=44 {
        let rule = if number == 7 { " Never use floats." } else { "" };
        let session = world.claude(&uuid(number)).at(minutes_ago(100 - i64::from(number)));
        session.user(&format!("Build the page number {number}.{rule}")).reply("Built.").save();
    }
    let sessions = Vec::from_iter((1..=44).map(uuid));
    let arguments = ["handoff", "--stdout"].into_iter().chain(sessions.iter().map(String::as_str));
    let handoff = world.carry(&Vec::from_iter(arguments)).ok();
    let kept =
        ["number 1.", "number 5.", "number 10.", "number 44.", "- Never use floats.", "Of 4 sessions", "(4 more)"];
    assert_says(&handoff, &kept, &["number 7."]);
}
