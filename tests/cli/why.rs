//! `carry why`

mod commits;
mod lines;
mod records;
mod rivals;

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::harness::{SessionBuilder, World, minutes_ago, uuid};

const CART: &str = "fn total(items: &[Item]) -> u32 {\n    items.iter().map(Item::price).sum()\n}\n";
const REFUND: &str = "\nfn refund(order: &Order) -> u32 {\n    order.paid - order.shipping_fee\n}\n";

/// The records of Claude Code's edits. The files themselves are not written.
pub(crate) trait Edits: Sized {
    fn uses(self, tool: &str, input: Value, result: Value) -> Self;

    fn writes(self, file: &str, content: &str) -> Self {
        self.uses("Write", json!({"file_path": file, "content": content}), json!({}))
    }

    fn replaces(self, file: &str, old: &str, new: &str) -> Self {
        self.uses("Edit", json!({"file_path": file, "old_string": old, "new_string": new}), json!({}))
    }
}

impl Edits for SessionBuilder<'_> {
    /// A `result` that is a string is an error.
    fn uses(self, tool: &str, input: Value, result: Value) -> Self {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        let id = format!("toolu-{}", CALLS.fetch_add(1, Ordering::Relaxed));
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        let content = result.as_str().unwrap_or("Done.");
        let end = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": result.is_string()});
        self.record(json!({"type": "assistant", "message": {"id": id, "role": "assistant", "content": [call]}}))
            .record(json!({"type": "user", "message": {"role": "user", "content": [end]}, "toolUseResult": result}))
    }
}

/// Takes a session in, and leaves the record as a pull from `bob@example.test` does.
pub(crate) fn make_teammates(world: &World, session_file: &Path) {
    world.carry(&["handoff", session_file.to_str().unwrap()]).ok();
    fs::remove_file(session_file).unwrap();
    let facts = world.read(".git/carry/record/facts.jsonl");
    assert_eq!(facts.matches(r#""spans":"#).count(), 1);
    world.write(
        ".git/carry/record/facts.jsonl",
        facts.replace(r#""spans":"#, r#""teammate":"bob@example.test","spans":"#),
    );
}

fn commit(world: &World, minutes: i64, subject: &str) {
    world.git(&["add", "-A"]);
    world.git_at(minutes_ago(minutes), &["commit", "-qm", subject]);
}

fn turns(world: &World, subject: &str) -> Vec<Value> {
    world.carry(&["why", subject, "--json"]).json()["turns"].as_array().unwrap().clone()
}

/// The first request of each turn that is given, after its evidence unless that is an edit.
fn requests(world: &World, subject: &str) -> Vec<String> {
    let told = |turn: &Value| match (turn["evidence"].as_str().unwrap(), turn["requests"][0].as_str().unwrap_or("")) {
        ("edit", request) => request.to_owned(),
        (evidence, request) => format!("{evidence}: {request}"),
    };
    turns(world, subject).iter().map(told).collect()
}

const NONE: [&str; 0] = [];

/// A session of an hour ago that wrote `cart.rs` in two turns, and the file as it left it.
fn cart(world: &World) -> SessionBuilder<'_> {
    world.write("cart.rs", format!("{CART}{REFUND}"));
    (world.claude(&uuid(1)))
        .user("Add a total.")
        .writes("cart.rs", CART)
        .reply("The total is in.")
        .user("Add refunds.")
        .replaces("cart.rs", ".sum()\n}\n", &format!(".sum()\n}}\n{REFUND}"))
        .reply("Refunds keep the shipping fee.")
}

#[test]
fn the_request_the_edit_and_the_reply_are_printed_and_nothing_is_written() {
    let world = World::with_git();
    cart(&world).save();
    let printed = ["cart.rs:6", "cart.rs", "README.md:1"].map(|subject| world.carry(&["why", subject]).ok()).join("\n");
    let id = world.git(&["rev-parse", "--short=8", "HEAD"]);
    insta::assert_snapshot!("why", world.stable(&printed).replace(id.trim(), "[commit]"));
    assert!(!world.path(".git/carry/record").exists());
    let limited = world.carry(&["why", "cart.rs", "-n", "1", "--json"]).json();
    assert_eq!((&limited["turns"][0]["turn"], &limited["more"]), (&json!(2), &json!(1)));
}

#[test]
fn a_path_is_relative_to_the_working_folder_or_absolute() {
    let world = World::new();
    cart(&world).save();
    assert_eq!(requests(&world, &format!("{}:2", world.path("cart.rs").display())), ["Add a total."]);
    assert_eq!(requests(&world, "./cart.rs:6:14"), ["Add refunds."]);

    let world = World::with_git();
    cart(&world).save();
    world.write("src/a.rs", "");
    assert!(world.carry(&["why", "../cart.rs:2"]).cwd(world.path("src")).ok().contains("Add a total."));
}

#[test]
fn what_does_not_exist_is_an_error() {
    let world = World::with_git();
    world.write("logo.png", b"\x89PNG\0");
    world.write("src/a.rs", "");
    world.write("~/notes.txt", "mine\n");
    for (subject, error) in [
        ("gone.rs:3", "gone.rs: there is no such file"),
        ("README.md:2", "there is no line 2; the file has 1 line"),
        ("README.md:0", "there is no line 0"),
        ("README.md:99999999999999999999999", "there is no line"),
        ("0123abcd", "no such file or commit"),
        ("HEAD~5", "no such file or commit"),
        ("HEAD^{tree}", "no such file or commit"),
        ("logo.png:1", "binary"),
        ("src", "folder"),
        ("../notes.txt", "outside this project"),
        (" ", "name a file"),
    ] {
        let said = world.carry(&["why", subject]).fails(1);
        assert!(said.contains(error), "{subject}: {said}");
    }
}
