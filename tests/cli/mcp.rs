//! `carry mcp`, spoken to over stdio.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::harness::{World, fake_secret, minutes_ago, section, uuid};

pub(crate) struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Client {
    pub(crate) fn start(world: &World) -> Self {
        let mut server = world.carry(&["mcp"]).command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(server.stdout.take().unwrap()).lines(), server }
    }

    pub(crate) fn initialize(self) -> Self {
        self.initialize_as("test")
    }

    fn initialize_as(mut self, name: &str) -> Self {
        let about = json!({"name": name, "version": "1"});
        let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about});
        assert_eq!(self.ask("initialize", params)["result"]["serverInfo"]["name"], "carry");
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        self
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap()
    }

    pub(crate) fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let result = &self.ask("tools/call", json!({"name": name, "arguments": arguments}))["result"];
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// The server ends with its input, having said nothing more.
    pub(crate) fn finish(mut self) {
        drop(self.server.stdin.take());
        assert!(self.replies.next().is_none() && self.server.wait().unwrap().success());
    }
}

fn world() -> World {
    let world = World::with_git();
    let prompt = format!("Add refunds with {}. Never use float for money.", fake_secret());
    world.claude(&uuid(1)).user(&prompt).shell("make test", 2, "KeyError: 'voucher'").reply("It fails.").save();
    world
}

#[test]
fn the_tools_are_listed_with_or_without_a_handshake() {
    let (world, version) = (World::new(), "io.modelcontextprotocol/protocolVersion");
    let meta = json!({"_meta": {version: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}});
    let mut client = Client::start(&world);
    assert!(client.ask("server/discover", meta.clone())["result"]["capabilities"]["tools"].is_object());
    let tools = client.ask("tools/list", meta)["result"]["tools"].clone();
    client.finish();

    let mut client = Client::start(&world);
    assert!(client.ask("server/discover", json!({}))["error"].is_object());
    let mut client = client.initialize();
    assert_eq!(client.ask("tools/list", json!({}))["result"]["tools"], tools);
    client.finish();
    insta::assert_snapshot!("mcp_tools", format!("{tools:#}"));
}

#[test]
fn the_reading_tools_answer_and_write_nothing() {
    let world = world();
    world.codex(&uuid(2)).cwd("~/blog").user("Write about tulips.").save();
    let (before, mut client) = (world.files(), Client::start(&world).initialize());
    let answers = [
        (client.call("recall", json!({"query": "keyerror"})), "KeyError: 'voucher'"),
        (client.call("recall", json!({"query": "tulips"})), "Nothing matches"),
        (client.call("recall", json!({"session": "00000001", "turn": 1})), "Add refunds with [REDACTED"),
        (client.call("list_sessions", json!({})), "1 session:\n00000001"),
        (client.call("list_sessions", json!({"all": true})), "tulips"),
        (client.call("get_handoff", json!({"session": "00000001"})), "Never use float for money."),
    ];
    for (answer, expected) in answers {
        let answer = answer.unwrap();
        assert!(answer.contains(expected) && !answer.contains(&fake_secret()), "{answer}");
    }
    assert!(client.call("recall", json!({})).unwrap_err().contains("words"));
    assert!(client.call("recall", json!({"query": "a", "session": "9"})).is_err());
    client.finish();
    assert!(world.files() == before);
}

#[test]
fn the_handoff_has_the_sessions_that_nothing_has_saved_but_not_the_one_that_asks() {
    let world = World::with_git();
    let handoff_for = |client: &str| {
        let mut client = Client::start(&world).initialize_as(client);
        let answer = client.call("get_handoff", json!({}));
        client.finish();
        answer
    };
    assert!(handoff_for("test").unwrap_err().contains("list_sessions"));

    // The caller has not written its session yet.
    world.claude(&uuid(1)).at(minutes_ago(0)).user("Add refunds to the cart.").reply("Added.").save();
    for client in ["continue-cli", "claude-code", "Visual Studio Code"] {
        assert!(section(&handoff_for(client).unwrap(), "Goal").contains("Add refunds"));
    }

    world.claude(&uuid(1)).at(minutes_ago(9)).user("Add refunds to the cart.").reply("Added.").save();
    world.codex(&uuid(2)).at(minutes_ago(3)).user("Explain how the blog's feed is built.").save();
    for client in ["codex-mcp-client", "test"] {
        assert!(section(&handoff_for(client).unwrap(), "Goal").contains("Add refunds"));
    }
    assert!(section(&handoff_for("crush").unwrap(), "Goal").contains("the blog's feed"));
    assert!(!world.path(".git/carry").exists());
}

#[test]
fn a_decision_and_a_brief_reach_the_handoff() {
    let world = world();
    world.codex(&uuid(2)).at(minutes_ago(5)).user("Add vouchers to the checkout.").reply("Begun.").save();
    let mut client = Client::start(&world).initialize();
    assert!(client.call("save_brief", json!({"brief": " "})).is_err());
    client.call("record_decision", json!({"text": "Round half even, as the bank does."})).unwrap();
    client.call("save_brief", json!({"brief": "## Status\nVouchers are half done.", "all": true})).unwrap();
    let handoff = client.call("get_handoff", json!({})).unwrap();
    client.finish();
    assert!(section(&handoff, "Key decisions").contains("Round half even"), "{handoff}");
    assert!(section(&handoff, "Status").contains("half done"), "{handoff}");
    assert!(handoff.contains("Add refunds") && handoff.contains("Add vouchers"), "{handoff}");
}

#[test]
fn a_brief_goes_to_the_session_that_the_client_names() {
    let world = world();
    world.codex(&uuid(2)).at(minutes_ago(90)).user("Add vouchers to the checkout.").reply("Begun.").save();
    let mut client = Client::start(&world).initialize();
    let call = json!({"name": "save_brief", "arguments": {"brief": "Half done."}, "_meta": {"threadId": uuid(2)}});
    client.ask("tools/call", call);
    client.finish();
    let handoff = world.read(".carry/handoff.md");
    assert!(handoff.contains("Add vouchers") && !handoff.contains("Add refunds"), "{handoff}");
}

#[test]
fn why_answers_and_recall_takes_a_file_and_a_time() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add a fee.").shell("echo 'FEE = 2' > fee.py", 0, "").reply("Added.").save();
    world.write("fee.py", "FEE = 2\n");
    let mut client = Client::start(&world).initialize();
    for (tool, arguments, expected) in [
        ("why", json!({"subject": "fee.py:1", "limit": null}), "> +FEE = 2"),
        ("why", json!({"subject": "HEAD"}), "No edit on record"),
        ("recall", json!({"file": "fee.py", "since": "2h"}), "Add a fee."),
        ("recall", json!({"query": "fee", "since": "5m"}), "Nothing matches"),
    ] {
        let answer = client.call(tool, arguments).unwrap();
        assert!(answer.contains(expected), "{answer}");
    }
    assert!(client.call("why", json!({"subject": "fee.py:9"})).unwrap_err().contains("no line 9"));
    assert!(client.call("recall", json!({"since": "soon"})).unwrap_err().contains("7d"));
    client.finish();
}
