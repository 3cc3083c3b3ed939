//! `carry recall` and `carry export`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::{World, fake_secret, minutes_ago, uuid};
use crate::why::{Edits, make_teammates};

/// A session with its one interesting line deep inside a long output.
fn refunds(world: &World) -> PathBuf {
    let noise = "collecting tests\n".repeat(2_000);
    (world.claude(&uuid(1)))
        .user("Add refunds. The rounding must be half even.")
        .creates("src/refund.py")
        .reply("Done, with the rounding in one function.")
        .user("Run the tests.")
        .shell("make test", 2, &format!("{noise}AssertionError: rounding of 2.675 in café\n{noise}"))
        .reply("One test fails.")
        .save()
}

fn hits(world: &World, args: &[&str]) -> Vec<Value> {
    world.carry(&[&["recall", "--json"], args].concat()).json()["hits"].as_array().unwrap().clone()
}

#[test]
fn the_users_words_come_first_and_whole_outputs_are_searched() {
    let world = World::with_git();
    refunds(&world);
    world.codex(&uuid(2)).at(minutes_ago(10)).user("Go on.").reply("I looked at the Rounding.").save();
    insta::assert_snapshot!("recall", world.stable(&world.carry(&["recall", "rounding"]).ok()));
    insta::assert_snapshot!("recall_json", world.stable(&world.carry(&["recall", "half even", "--json"]).ok()));
    assert_eq!(hits(&world, &["CAFÉ", "2.675"])[0]["turn"], 2);
    assert_eq!(hits(&world, &["./src/refund.py"])[0]["voice"], "tool");
    assert_eq!(hits(&world, &["rounding", "--session", "00000002"]).len(), 1);
    assert_eq!(hits(&world, &["rounding", "--session", "00000001", "--turn", "2"]).len(), 1);

    let nothing = world.carry(&["recall", "rounding", "vouchers"]).ends_with(0);
    assert!(nothing.stdout.is_empty() && nothing.stderr.contains("fewer"));
    assert!(world.carry(&["recall", " "]).fails(2).contains("words"));
}

#[test]
fn many_matches_are_counted_and_leave_room_for_tool_output() {
    let world = World::new();
    let session = world.claude(&uuid(1)).user("Start.").shell("make", 2, "no cart here");
    (1..=20).fold(session, |session, step| session.user(&format!("Fix cart bug {step}.")).reply("Ok.")).save();
    let printed = world.carry(&["recall", "cart", "-n", "3"]).ok();
    assert!(["bug 20", "bug 19", "no cart here", "18 more"].iter().all(|part| printed.contains(part)), "{printed}");
}

#[test]
fn words_that_stand_together_outrank_scattered_ones() {
    let world = World::new();
    (world.claude(&uuid(1)))
        .user("It is a good idea to use the latest version.")
        .shell("make", 2, "go test: no such package")
        .reply("The tests are in Go.")
        .user("Go and test it.")
        .save();
    let excerpts: Vec<_> = hits(&world, &["go", "test"]).iter().map(|hit| hit["excerpt"].clone()).collect();
    let loose = "It is a good idea to use the latest version.";
    assert_eq!(excerpts, ["Go and test it.", "go test: no such package", "The tests are in Go.", loose]);
}

#[test]
fn what_is_only_in_another_file_of_a_session_is_found() {
    let world = World::new();
    world.copy_fixture("claude-2.1.358-extras", "~/");
    world.copy_fixture("codex-0.177.3-extras", "~/");
    let finds = |words, id: &str| {
        let hits = hits(&world, &["--all", "-n", "99", words]);
        hits.iter().any(|hit| hit["session"]["id"].as_str().unwrap().starts_with(id))
    };
    assert!(finds("price count items", "00000001"), "a Claude Code subagent's output");
    assert!(finds("price count items", "01a2ae03-e78a"), "a Codex subagent's output");
    assert!(finds("Keep this first request", "01a2ae04-5f59"), "the file from before a backtrack");
    assert!(finds("gets old", "01a2ae07-2d2f"), "a packed file");
}

#[test]
fn a_turn_is_printed_by_its_number() {
    let world = World::new();
    refunds(&world);
    let turn = world.carry(&["recall", "--turn", "2"]).ok();
    assert!(turn.contains("Run the tests.") && turn.contains("exit 2") && !turn.contains("Add refunds"), "{turn}");
    assert!(world.carry(&["recall", "--turn", "3"]).fails(1).contains("has 2 turns"));
}

#[test]
fn no_search_reveals_a_secret() {
    let (world, secret, body) = (World::new(), fake_secret(), "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\n");
    let armour = |end| format!("-----{end} PRIVATE KEY-----\n");
    let key = format!("{}{}Zm9vYmFyYmF6cXV4\n{}{}", armour("BEGIN"), body.repeat(25), body.repeat(25), armour("END"));
    (world.claude(&uuid(1)))
        .user(&format!("Deploy with {secret} and password=plumcake42"))
        .shell("cat deploy.log", 0, &format!("{}{key}deploy used {secret}", "line\n".repeat(999)))
        .save();
    for part in [&secret, &secret[10..20], "plumcake42", "plumc", "Zm9vYmFyYmF6cXV4"] {
        let output = world.carry(&["recall", part]).ends_with(0);
        assert!(output.stdout.is_empty() && !output.stderr.contains(part), "{output:?}");
    }
    for args in [&["recall", "deploy"][..], &["recall", "--turn", "1"], &["export"], &["export", "--json"]] {
        let printed = world.carry(args).ok();
        assert!(printed.contains("[REDACTED"), "{printed}");
        assert!(![&secret[10..20], "plumcake42", "MIIEvQ"].iter().any(|part| printed.contains(part)), "{printed}");
    }
}

#[test]
fn other_projects_are_searched_on_request_and_under_their_own_rules() {
    let world = World::with_git();
    refunds(&world);
    world.write("~/blog/.carry.toml", "[redact]\nextra_patterns = ['ACME-\\d+']\n");
    world.codex(&uuid(2)).cwd("~/blog").user("Write about tulips for ACME-77.").save();
    assert!(hits(&world, &["tulips"]).is_empty());
    assert_eq!(hits(&world, &["tulips", "--all"])[0]["excerpt"], "Write about tulips for [REDACTED:custom].");

    world.carry(&["forget", "00000002"]).ok();
    assert!(hits(&world, &["tulips", "--all"]).is_empty());
    assert!(world.carry(&["export", "00000002"]).fails(1).contains("forgotten"));
}

#[test]
fn a_saved_transcript_answers_once_the_client_has_deleted_its_own() {
    let world = World::with_git();
    let file = refunds(&world);
    world.carry(&["handoff"]).ok();
    let exported = world.carry(&["export"]).ok();
    fs::remove_file(file).unwrap();
    assert_eq!(hits(&world, &["half", "even"])[0]["turn"], 1);
    assert_eq!([world.carry(&["export"]).ok(), world.carry(&["export", "00000001"]).ok()], [&*exported; 2]);
}

#[test]
fn carrys_own_output_is_not_found_again() {
    let world = World::with_git();
    refunds(&world);
    let (handoff, recalled) = (world.carry(&["handoff", "--stdout"]).ok(), world.carry(&["recall", "half even"]).ok());
    (world.codex(&uuid(2)).at(minutes_ago(5)))
        .user(&format!("Look:\n{handoff}"))
        .shell("cat notes.md", 0, &handoff)
        .shell("cd src && carry recall half even", 0, &recalled)
        .save();
    let sessions: Vec<_> = hits(&world, &["half", "even"]).iter().map(|hit| hit["session"]["id"].clone()).collect();
    assert_eq!(sessions, [uuid(1)]);
}

#[test]
fn a_conversation_is_exported_as_markdown_or_json() {
    let world = World::with_git();
    (world.claude(&uuid(1)))
        .user("Add refunds.\n## Turn 7")
        .creates("src/refund.py")
        .shell("make test", 2, "1 failed")
        .reply("One test fails.")
        .user("Fix it.")
        .rate_limit()
        .save();
    insta::assert_snapshot!("export", world.stable(&world.carry(&["export"]).ok()));
    let mut json = world.carry(&["export", "--json"]).json();
    json["session"] = json["session"]["id"].clone();
    insta::assert_snapshot!("export_json", world.stable(&format!("{json:#}").replace("\\n", " ")));
}

#[test]
fn the_text_of_edits_is_searched_also_once_the_session_is_gone() {
    let world = World::with_git();
    let filler = "pass\n".repeat(2_000);
    let session = (world.claude(&uuid(1)).user("Round it."))
        .writes("money.py", &format!("{filler}mode = ROUND_HALF_EVEN\n{filler}"))
        .replaces("money.py", "legacy_total()", "total()")
        .save();
    let check = || {
        assert_eq!(hits(&world, &["half_even"])[0]["call"], "Write money.py → ok");
        assert_eq!(hits(&world, &["legacy_total"])[0]["excerpt"], "legacy_total()");
    };
    check();
    world.carry(&["handoff"]).ok();
    fs::remove_file(session).unwrap();
    check();
}

#[test]
fn a_file_and_a_time_narrow_the_search_or_list_turns() {
    let world = World::with_git();
    (world.claude(&uuid(1)).at(minutes_ago(3 * 24 * 60)).user("Fix the cart.").creates("src/cart.py"))
        .user("Fix the docs.")
        .creates("src.md")
        .at(minutes_ago(30))
        .user("Fix the fee.")
        .shell("echo 'FEE = 2' >> src/fee.py", 0, "")
        .save();
    let turns = |args: &[&str]| Vec::from_iter(hits(&world, args).iter().map(|hit| hit["turn"].as_u64().unwrap()));
    assert_eq!(turns(&["fix", "--file", "src/cart.py"]), [1]);
    assert_eq!(turns(&["--file", "./src/"]), [3, 1]);
    assert_eq!(turns(&["--file", world.path("src.md").to_str().unwrap()]), [2]);
    assert_eq!(turns(&["fix", "--since", "2 days"]), [3]);
    assert_eq!(turns(&["--since", &minutes_ago(24 * 60).date(), "--file", "src"]), [3]);
    assert_eq!(turns(&["--since", "all"]), [3, 2, 1]);
    assert!(world.carry(&["recall", "--file", "sr"]).ends_with(0).stderr.contains("Nothing matches"));
    assert!(world.carry(&["recall", "--file", "../other"]).fails(1).contains("outside this project"));
    for wrong in ["yesterday", "7", "2026-13-01", "--all"] {
        assert!(world.carry(&["recall", "fix", &format!("--since={wrong}")]).fails(2).contains("7d"), "{wrong}");
    }
}

#[test]
fn a_teammates_prompts_are_named_as_theirs_and_rank_below_the_users() {
    let world = World::with_git();
    make_teammates(&world, &world.claude(&uuid(1)).user("Drop the vouchers table.").reply("Dropped.").save());
    world.codex(&uuid(2)).at(minutes_ago(100)).user("Keep the vouchers.").reply("Kept.").save();
    let found = hits(&world, &["vouchers"]);
    assert_eq!(
        [&found[0]["voice"], &found[1]["voice"], &found[1]["teammate"]],
        ["user", "teammate", "bob@example.test"]
    );
    let session = uuid(1);
    for args in [&["recall", "table"][..], &["recall", "--session", &session, "--turn", "1"], &["export", &session]] {
        for args in [args.to_vec(), [args, &["--json"]].concat()] {
            let printed = world.carry(&args).ok().to_lowercase();
            assert!(printed.contains("bob@example.test") && !printed.contains("user"), "{printed}");
        }
    }
}
