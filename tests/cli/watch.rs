//! `carry watch`

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{World, minutes_ago, uuid, wait_until};

struct Watch(Child);

impl Watch {
    fn start(world: &World, flags: &[&str]) -> (Self, BufReader<ChildStdout>) {
        let mut run = world.carry(&[&["watch", "--json"], flags].concat());
        let mut child = run.command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        (Self(child), stdout)
    }

    fn ends_well(&mut self) {
        wait_until("the watcher ends", || self.0.try_wait().unwrap().is_some());
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn events(stdout: BufReader<ChildStdout>) -> Receiver<Value> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        stdout.lines().try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
    });
    receiver
}

#[test]
fn it_saves_idle_sessions_follows_checkouts_and_leaves_busy_sessions_alone() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add refunds to the cart.").reply("Added.").save();
    world.claude(&uuid(2)).at(minutes_ago(1)).user("Rename the shipping module.").save();
    let (mut watch, stdout) = Watch::start(&world, &["--idle", "1800", "--exit-with-stdin"]);
    let events = events(stdout);
    let next = || events.recv_timeout(Duration::from_secs(120)).unwrap();

    assert_eq!(next()["event"], "ready");
    let mut refreshed = next();
    refreshed["time"].take();
    let (path, sessions) = (world.path(".carry").join("handoff.md"), json!([{"source": "claude", "id": uuid(1)}]));
    assert_eq!(
        refreshed,
        json!({"event": "refreshed", "time": null, "branch": "main", "path": path, "sessions": sessions, "message": null})
    );
    assert!(!world.read(&path).contains("shipping"));

    for (args, branch) in [(&["checkout", "-qb", "next"][..], "next"), (&["checkout", "-q", "main"], "main")] {
        world.git(args);
        let event = next();
        assert_eq!((&event["event"], &event["branch"]), (&json!("checkout"), &json!(branch)));
    }
    assert!(world.read(&path).contains("Add refunds"));

    world.carry(&["decide", "Keep the codes in a dictionary"]).ok();
    assert_eq!(next()["event"], "refreshed");
    drop(watch.0.stdin.take());
    watch.ends_well();
}

#[cfg(unix)]
#[test]
fn it_ends_when_its_reader_goes_away_though_it_has_nothing_to_say() {
    let world = World::with_git();
    let (mut watch, mut stdout) = Watch::start(&world, &[]);
    stdout.read_line(&mut String::new()).unwrap();
    drop(stdout);
    watch.ends_well();
}

#[test]
fn a_pattern_that_is_added_while_it_runs_applies() {
    let world = World::with_git();
    let (_watch, stdout) = Watch::start(&world, &["--idle", "0"]);
    let events = events(stdout);
    let next = || events.recv_timeout(Duration::from_secs(120)).unwrap();
    assert_eq!(next()["event"], "ready");
    world.write(".carry.toml", "[redact]\nextra_patterns = ['ACME-\\d+']\n");
    // Once a checkout has been followed, no poll that began before the change is still under way.
    world.git(&["checkout", "-qb", "next"]);
    while next()["event"] != "checkout" {}
    let own = world.claude(&uuid(1)).branch("next").user("Fix ACME-42.").reply("Fixed.").save();
    while next()["sessions"] == json!([]) {}
    assert_eq!(world.files_holding("ACME-42"), [own]);
}
