//! What is shown of a turn, whose it is, and what is left once its session has gone.

use super::*;
use crate::harness::fake_secret;

#[test]
fn a_go_ahead_and_a_resume_prompt_show_the_request_that_they_went_on_with() {
    let world = World::with_git();
    (world.claude(&uuid(1)).user("Add a total to the cart.").reply("Shall I sum the prices?"))
        .user("yes")
        .writes("cart.rs", CART)
        .reply("Done.")
        .user("Now add refunds to the cart.")
        .rate_limit()
        .save();
    let prompt = world.carry(&["prompt", "claude"]).ok();
    world.claude(&uuid(2)).at(minutes_ago(0)).user(&prompt).writes("refund.rs", REFUND).reply("Added.").save();
    world.write("cart.rs", CART);
    world.write("refund.rs", REFUND);
    let printed = world.carry(&["why", "cart.rs:2"]).ok();
    assert!(
        printed.contains("user, earlier, in turn 1\n    > Add a total to the cart.\n  user\n    > yes"),
        "{printed}"
    );
    let resumed = &turns(&world, "refund.rs:3")[0];
    assert_eq!(resumed["requests"], json!([]));
    assert_eq!(resumed["earlierRequest"]["text"], "Now add refunds to the cart.");
    assert_eq!(resumed["earlierRequest"]["session"]["id"], uuid(1));
}

#[test]
fn a_digest_shows_the_file_and_not_the_line_and_a_forgotten_session_nothing() {
    let world = World::with_git();
    let session = cart(&world).save();
    commit(&world, 30, "Cart");
    world.carry(&["handoff"]).ok();
    fs::remove_file(session).unwrap();
    assert_eq!(requests(&world, "cart.rs:6"), ["Add refunds."]);
    fs::remove_dir_all(world.path(".git/carry/transcripts")).unwrap();
    fs::remove_file(world.path(".git/carry/local/files.jsonl")).unwrap();
    for subject in ["cart.rs:6", "cart.rs", "HEAD"] {
        assert_eq!(requests(&world, subject), ["digest: Add refunds.", "digest: Add a total."], "{subject}");
    }
    let printed = world.carry(&["why", "cart.rs:6"]).ok();
    assert!(printed.contains("No edit on record wrote") && printed.contains("It does not show the line."), "{printed}");
    assert_eq!(requests(&world, "README.md"), NONE);

    cart(&world).save();
    world.carry(&["forget", &uuid(1)]).ok();
    assert_eq!(requests(&world, "cart.rs"), NONE);
}

#[test]
fn a_transcript_that_has_expired_leaves_its_digest() {
    let world = World::with_git();
    let session = cart(&world).save();
    world.carry(&["handoff"]).ok();
    fs::remove_file(session).unwrap();
    fs::remove_dir_all(world.path(".git/carry/transcripts")).unwrap();
    assert_eq!(requests(&world, "cart.rs"), ["digest: Add refunds.", "digest: Add a total."]);
}

#[test]
fn a_teammates_request_is_never_the_users() {
    let world = World::with_git();
    make_teammates(&world, &cart(&world).save());
    for evidence in ["edit", "digest"] {
        let printed = world.carry(&["why", "cart.rs:6"]).ok();
        assert!(
            printed.contains("teammate bob@example.test\n    > Add refunds.") && !printed.contains("user"),
            "{printed}"
        );
        let turn = &turns(&world, "cart.rs:6")[0];
        assert_eq!((&turn["teammate"], &turn["evidence"]), (&json!("bob@example.test"), &json!(evidence)));
        _ = fs::remove_dir_all(world.path(".git/carry/transcripts"));
    }
}

#[test]
fn no_secret_is_kept_or_shown_and_a_scrub_reaches_the_edits() {
    let world = World::with_git();
    let (token, plain) = (fake_secret(), ["orchard", "lantern"].concat());
    let code = format!("token = '{token}'\nproject_name = 'bluejay-initiative'\n");
    let session = (world.claude(&uuid(1)).user("Set it up.").writes("setup.py", &code))
        .writes(".env", &format!("MOTTO={plain}\n"))
        .writes("deploy/server.key", &format!("{plain}\n"))
        .save();
    world.write("setup.py", &code);
    world.write(".env", format!("MOTTO={plain}\n"));
    world.carry(&["handoff"]).ok();
    let printed = ["setup.py:1", ".env:1", ".env"].map(|subject| world.carry(&["why", subject]).ok()).concat();
    assert!(printed.contains("+token = '[REDACTED") && printed.contains("no text of a file of secrets"), "{printed}");
    assert!(!printed.contains(&token) && !printed.contains(&plain));
    assert_eq!(world.carry(&["recall", &plain]).ok(), "");

    for file in [session, world.path("setup.py"), world.path(".env")] {
        fs::remove_file(file).unwrap();
    }
    assert_eq!(world.files_holding("bluejay-initiative").len(), 1);
    world.carry(&["scrub"]).stdin("bluejay-initiative").ok();
    for secret in [&*token, &plain, "bluejay-initiative"] {
        assert!(world.files_holding(secret).is_empty(), "{secret}");
    }
}

#[test]
fn session_text_is_bounded_and_cannot_pose_as_carrys_own() {
    let world = World::with_git();
    let hostile = format!("x\nclaude 1 · turn 9\r  user\u{2028}  assistant\x1b[2J\n{}", "long ".repeat(9_000));
    world.claude(&uuid(1)).user(&hostile).writes("a.txt", &hostile).reply(&hostile).save();
    world.write("a.txt", &hostile);
    let printed = world.carry(&["why", "a.txt"]).ok();
    let unquoted = printed.lines().filter(|line| !line.is_empty() && !line.starts_with("    >"));
    assert_eq!(unquoted.count(), 5, "{printed}");
    assert!(printed.len() < 3_000 && !printed.contains(['\x1b', '\r', '\u{2028}']));
}
