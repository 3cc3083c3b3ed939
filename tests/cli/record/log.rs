use super::assert_says;
use crate::harness::{World, minutes_ago, section, uuid};

fn in_force(world: &World) -> Vec<String> {
    let log = world.carry(&["decisions", "--json"]).json();
    let standing = log.as_array().unwrap().iter().filter(|entry| entry["inForce"] == true);
    standing.map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn repeats_are_skipped_and_a_reverted_rule_can_be_stated_again() {
    let world = World::with_git();
    let session = world.work(1, 50, "main", "Build the cart page. Always write tests.");
    world.work(2, 40, "main", "Fix the footer. always write tests");
    let id =
        world.carry(&["decide", "--rule", "Always write tests!", "--json"]).json()["id"].as_str().unwrap().to_owned();
    let before = world.entry_lines();
    assert_eq!(world.carry(&["decisions", "--json"]).json().as_array().unwrap().len(), 1);

    world.carry(&["decide", "--revert", &id[..5], "too slow"]).ok();
    world.take_in(&session.user("Make it blue.").reply("Blue."));
    assert_eq!(in_force(&world), [""; 0]);
    assert!(world.entry_lines().starts_with(&before));
    assert_says(&world.carry(&["decide", "--revert", &id]).fails(1), &["not a rule or decision in force"], &[]);

    world.work(3, -1, "main", "Tidy the header. Always write tests.");
    assert_eq!(in_force(&world), ["Always write tests."]);
}

#[test]
fn a_turned_preference_reverts_the_earlier_one() {
    let world = World::with_git();
    world.work(1, 50, "main", "Set up the build. Always use pnpm instead of npm.");
    world.work(2, 40, "main", "Fix the install step. Use npm instead of pnpm.");
    assert_eq!(in_force(&world), ["Use npm instead of pnpm."]);
    assert_says(section(&world.show(), "Key decisions"), &["Reverted: Always use pnpm instead of npm."], &[]);
}

#[test]
fn a_rewound_rule_is_retracted_unless_another_session_said_it_too() {
    let world = World::with_git();
    let start = world.work(1, 50, "main", "Build the cart page.");
    world.take_in(&start.clone().user("Never use floats. Never use globals.").reply("Understood."));
    world.work(2, 45, "main", "Fix the footer. Never use globals.");
    world.take_in(&start.at(minutes_ago(40)).user("Make it blue instead.").reply("Blue."));
    assert_eq!(in_force(&world), ["Never use globals."]);
    assert_says(&world.show(), &[], &["floats"]);
}

#[test]
fn forgetting_leaves_no_trace_and_keeps_the_session_out() {
    let world = World::with_git();
    let private = world.work(1, 50, "main", "Plan the zeppelin takeover. Never mention zeppelins.");
    world.carry(&["prompt", "codex"]).ok();
    world.work(2, 40, "main", "Fix the footer. Always write tests.");
    world.carry(&["forget", &uuid(1)]).ok();
    let own = private.user("More about the zeppelin.").reply("Yes.").save();
    world.carry(&["compact-all"]).ok();
    for (path, bytes) in world.files().into_iter().filter(|(path, _)| *path != own) {
        assert!(!format!("{path:?}{}", String::from_utf8_lossy(&bytes)).contains("zeppelin"), "{path:?}");
    }
    assert_eq!(in_force(&world), ["Always write tests."]);
    assert_says(&world.carry(&["handoff", &uuid(1)]).fails(1), &["forgotten"], &[]);
}

#[test]
fn forgetting_a_session_of_one_word_leaves_other_tasks_whole() {
    let world = World::with_git();
    world.work(1, 50, "main", "Test the refund path.");
    world.work(2, 40, "main", "test");
    world.carry(&["forget", &uuid(2)]).ok();
    let log = world.carry(&["log", "--json"]).json();
    let copy = log.as_array().unwrap().iter().find(|saved| saved["current"] == false).unwrap();
    assert_says(&world.read(copy["path"].as_str().unwrap()), &["## Goal\n> Test the refund path."], &[]);
}

#[test]
fn a_rule_whose_sign_alone_is_edited_changes() {
    let world = World::with_git();
    world.work(1, 50, "main", "Fix the build. Always require node >= 18.");
    world.write(".carry/handoff.md", world.read(".carry/handoff.md").replace(">=", "<="));
    world.carry(&["sync"]).ok();
    assert_eq!(in_force(&world), ["Always require node <= 18."]);
}

#[test]
fn a_newer_pattern_applies_to_what_was_stored_before() {
    let world = World::with_git();
    world.work(1, 50, "main", "Look at ticket ACME-4711. Never close ACME-4711.");
    world.write("~/.config/carry/config.toml", "[redact]\nextra_patterns = ['ACME-\\d+']\n");
    for command in ["show", "decisions", "log", "status"] {
        assert_says(&world.carry(&[command]).ok(), &[], &["ACME-4711"]);
    }
}

#[test]
fn a_rule_that_is_taken_back_is_reverted_until_that_turn_is_rewound() {
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page. Never edit the vendor directory.");
    let start = world.work(2, 40, "main", "Fix the footer. Don't deploy yet.");
    let relented = start.clone().user("You may edit the vendor directory now.").reply("Good.");
    let relented = relented.user("Alright, deploy it.").reply("Deployed.");
    let handoff = world.take_in(&relented);
    assert_says(section(&handoff, "Key decisions"), &["Reverted: Never edit the", "Reverted: Don't deploy"], &[]);
    let log = world.entry_lines();
    world.take_in(&relented.user("Make it blue.").reply("Blue."));
    assert_eq!((in_force(&world), world.entry_lines()), (vec![], log));

    world.take_in(&start.at(minutes_ago(30)).user("Make it red.").reply("Red."));
    assert_eq!(in_force(&world), ["Never edit the vendor directory.", "Don't deploy yet."]);
}

#[test]
fn the_last_word_on_a_rule_holds_in_whatever_order_sessions_are_taken_in() {
    let said = ["Never use lodash.", "I changed my mind, lodash is fine.", "Never use lodash."];
    for (order, expected) in [(&[1, 0][..], 0), (&[0, 2, 1], 1), (&[2, 1, 0], 1)] {
        let world = World::with_git();
        for &at in order {
            world.work(at + 1, 50 - 10 * i64::from(at), "main", &format!("Sort the list. {}", said[at as usize]));
        }
        assert_eq!(in_force(&world).len(), expected, "{order:?}");
    }
}

#[test]
fn a_script_a_brief_or_a_stray_message_takes_no_rule_back() {
    let world = World::with_git();
    let session = world.work(1, 50, "main", "Build the cart page. Never use lodash.");
    world.take_in(&session.user("Lodash is fine.").reply("OK.").user("Sorry, wrong window.").reply("OK."));
    world.take_in(&world.claude(&uuid(2)).headless().at(minutes_ago(40)).user("Always use lodash.").reply("OK."));
    world.carry(&["handoff", "--brief", "-"]).stdin("## Rules\n- From now on use lodash.\n").ok();
    assert!(in_force(&world).contains(&"Never use lodash.".to_owned()));
}
