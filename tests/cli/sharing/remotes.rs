//! Several remotes, and remotes with several addresses.

use super::{ADA, BOB, GOAL, Origin};
use crate::harness::section;

#[test]
fn a_push_goes_to_the_address_that_it_shows_and_can_be_taken_back_there() {
    let (origin, public) = (Origin::new(), Origin::new());
    let laptop = origin.machine(ADA);
    let [from, to] = [&origin, &public].map(|remote| remote.path.to_str().unwrap());
    laptop.git(&["config", &format!("url.{to}.pushInsteadOf"), from]);
    laptop.begin();
    assert!(laptop.carry(&["push"]).fails(1).contains(to));
    let name = laptop.push(&[]);
    laptop.carry(&["decide", "Keep amounts in cents"]).ok();
    laptop.carry(&["push"]).ok();
    assert_eq!((origin.refs(), public.refs()), (vec![], vec![name]));
    laptop.carry(&["push", "--delete"]).ok();
    assert!(public.refs().is_empty());
}

#[test]
fn a_remote_that_cannot_be_pushed_to_can_be_pulled_from_and_renamed() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.push(&[]);
    desktop.git(&["remote", "set-url", "--push", "origin", "no_push"]);
    desktop.pull();
    assert!(desktop.page().contains(GOAL));
    desktop.git(&["remote", "rename", "origin", "upstream"]);
    laptop.carry(&["push", "--delete"]).ok();
    assert_eq!(desktop.pull()["removed"], 1);
}

#[test]
fn the_same_remote_by_another_address_keeps_its_one_ref() {
    let origin = Origin::new();
    let laptop = origin.machine(ADA);
    laptop.begin();
    let name = laptop.push(&[]);
    laptop.git(&["remote", "set-url", "origin", &format!("file://{}", origin.path.display())]);
    laptop.git(&["checkout", "-q", "main"]);
    laptop.carry(&["decide", "Keep amounts in cents"]).ok();
    laptop.push(&[]);
    assert_eq!(origin.refs(), [name]);
    assert!(origin.text().contains(GOAL) && origin.text().contains("in cents"));
}

#[test]
fn an_older_ref_on_one_remote_does_not_replace_the_newer_on_another() {
    let (origin, fork) = (Origin::new(), Origin::new());
    let laptop = origin.machine(ADA);
    let fork = fork.path.to_str().unwrap();
    let session = laptop.begin();
    laptop.push(&[fork]);
    session.user("Also cover partial refunds.").reply("Covered.").save();
    laptop.push(&["origin"]);
    for order in [[fork, "origin"], ["origin", fork]] {
        let desktop = origin.machine(ADA);
        for remote in order {
            desktop.carry(&["pull", remote]).ok();
        }
        assert!(section(&desktop.page(), "Next step").contains("partial refunds"));
        assert_eq!(desktop.page(), laptop.page());
    }
}

#[test]
fn the_remote_for_pushes_is_not_the_one_for_pulls() {
    let (origin, fork) = (Origin::new(), Origin::new());
    let (ada, bob) = (origin.machine(ADA), origin.machine(BOB));
    ada.begin();
    ada.push(&[]);
    bob.git(&["remote", "add", "fork", fork.path.to_str().unwrap()]);
    bob.git(&["config", "remote.pushDefault", "fork"]);
    assert_eq!(bob.pull()["remote"], "origin");
    bob.carry(&["decide", "Refunds are ledger entries."]).ok();
    assert_eq!(Vec::from([bob.push(&[])]), fork.refs());
}
