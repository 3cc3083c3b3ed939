use super::assert_says;
use crate::harness::{SessionBuilder, World, minutes_ago, section, uuid};

fn with_a_private_request(world: &World) -> SessionBuilder<'_> {
    let session = world.claude(&uuid(1)).user("Build the invoice page for Globex.").reply("The page is up.");
    let session = session.user("Look at the router. The door code is otter77 there.").reply("Looked.");
    let session = session.user("Mail the invoices to Hank Scorpio.").rate_limit();
    world.take_in(&session);
    session
}

#[test]
fn a_rewritten_or_deleted_quotation_stays_away() {
    let world = World::with_git();
    let session = with_a_private_request(&world);
    world.edit("otter77", "XXX");
    world.edit("Globex", "a client");
    world.edit("Hank Scorpio", "the owner");
    world.edit("> The page is up.", "");
    assert_eq!(world.carry(&["handoff"]).ends_with(0).stderr, "");
    let gone = ["otter77", "Globex", "Scorpio", "The page is up."];
    assert_says(&world.show(), &["Look at the router.", "door code is XXX", "for a client", "to the owner"], &gone);
    assert_says(&world.take_in(&session.user("Add a logo as well.").reply("Added.")), &["Add a logo"], &gone);

    world.git_at(minutes_ago(0), &["checkout", "-qb", "side"]);
    assert_says(&world.carry(&["activate"]).ok(), &[], &gone);
    assert_says(&world.show(), &[], &gone);
    world.git(&["checkout", "-q", "main"]);
    world.work(2, -5, "main", "Fix the footer links.");
    assert_says(&world.show(), &["Fix the footer"], &gone);
}

#[test]
fn a_deleted_request_is_not_open_until_it_is_made_again() {
    let world = World::with_git();
    let session = with_a_private_request(&world);
    world.edit("> Mail the invoices to Hank Scorpio.", "");
    assert_says(&world.carry(&["prompt", "clipboard"]).ok(), &["[deleted by an edit]", "Then wait"], &["Scorpio"]);
    let handoff = world.take_in(&session.at(minutes_ago(-1)).user("Mail the invoices to Hank Scorpio.").rate_limit());
    assert_says(section(&handoff, "Next step"), &["Scorpio"], &[]);
}

#[test]
fn what_a_deleted_line_left_out_does_not_take_its_place() {
    let world = World::with_git();
    let long: String = (0..200).map(|number| format!("The walrus number {number} sleeps on the ice. ")).collect();
    let session = world.claude(&uuid(1)).user("Build the zoo page.").reply("Built.").user(&long).reply("Noted.");
    session.user("Add a map to it all.").reply("Added.").save();
    world.carry(&["handoff", "--budget", "2500"]).ok();
    let shown = world.read(".carry/handoff.md");
    world.edit(shown.lines().find(|line| line.contains("walrus") && line.contains("[…]")).unwrap(), "");
    assert_says(&world.show(), &["Build the zoo page."], &["walrus"]);
}

#[test]
fn text_that_will_come_back_is_warned_of() {
    let world = World::with_git();
    world.take_in(&world.claude(&uuid(1)).user("Deploy the shop.").shell("./ship otter77", 0, ""));
    world.edit("otter77", "XXX");
    let stderr = world.carry(&["sync"]).ends_with(0).stderr;
    assert_says(&stderr, &["Tool activity", "carry forget", "redact.extra_patterns"], &["otter77"]);
}

#[test]
fn a_rule_that_is_struck_out_is_deleted() {
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page. Never use floats. Always lint and test it all.");
    world.edit("- Never use floats.", "- ~~Never use floats.~~");
    world.edit("lint and test", "~~lint and~~ test");
    assert_says(&world.show(), &["- Always test it all."], &["floats", "lint"]);
}

#[cfg(unix)]
#[test]
fn a_launch_holds_what_was_saved_and_no_more() {
    let world = World::with_git();
    with_a_private_request(&world);
    world.stand_in("codex", "true");
    let script = r#"sed -e s/otter77/XXX/ -e '/^## Repository/,/^## Session/d' "$1" >~/saved; cp ~/saved "$1""#;
    world.carry(&["to", "codex", "--edit"]).env("EDITOR", world.stand_in("scrub", script)).ok();
    let launches = world.files().into_iter().filter(|(path, _)| path.starts_with(world.path(".carry/launches")));
    let launches: Vec<String> = launches.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect();
    assert_eq!(launches, [world.read("~/saved")]);
    assert_says(&launches[0], &["XXX"], &["otter77"]);

    let emptied = world.carry(&["to", "codex", "--edit"]).env("EDITOR", world.stand_in("wipe", r#": >"$1""#)).fails(1);
    assert_says(&emptied, &["is empty"], &[]);
}
