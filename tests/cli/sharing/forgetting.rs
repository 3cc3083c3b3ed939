//! Taking back what has been pushed.

use super::{ADA, BOB, GOAL, Machine, OPEN, Origin, RULE};
use crate::harness::uuid;

const WORD: &str = "marzipan-lighthouse";

/// Three clones that all have the first one's two sessions, and pages with their words. The last is a teammate's.
fn shared(origin: &Origin) -> [Machine; 3] {
    let machines = [ADA, ADA, BOB].map(|author| origin.machine(author));
    machines[0].begin();
    let session = machines[0].session(2, 50).user(&format!("Rename the host. Always write {WORD} in the docs."));
    session.shell("hostname", 0, WORD).reply(&format!("It is now {WORD}.")).save();
    machines[0].push(&["--transcripts"]);
    for machine in &machines[1..] {
        machine.pull();
        machine.carry(&["prompt", "codex"]).ok();
        assert!(machine.page().contains(WORD));
    }
    machines
}

#[test]
fn a_forgotten_session_leaves_the_remote_and_then_every_clone() {
    let origin = Origin::new();
    let [laptop, desktop, bob] = shared(&origin);
    let rule = format!("Always write {WORD} in the docs.");
    bob.carry(&["rules", "drop", &bob.id_of(&rule)]).ok();
    let told = laptop.carry(&["forget", &uuid(2)]).ends_with(0).stderr;
    assert!(told.contains("`carry push origin`"), "{told}");
    assert!(laptop.carry(&["push"]).ends_with(0).stderr.contains("The host may keep old objects"));
    assert!(!origin.text().contains(WORD) && !origin.text().contains(&uuid(2)));
    assert_eq!(origin.git(&["rev-list", "--count", &origin.refs()[0]]), "1\n");
    laptop.assert_lacks(WORD);
    for machine in [desktop, bob] {
        machine.pull();
        machine.assert_lacks(WORD);
        assert!(machine.read(".carry/handoff.md").contains(OPEN));
    }
}

#[test]
fn a_later_sessions_copy_of_the_handoff_does_not_keep_a_forgotten_one_on_the_remote() {
    let origin = Origin::new();
    let [laptop, ..] = shared(&origin);
    let page = laptop.carry(&["show"]).ok();
    let later = laptop.session(3, 20).user(&format!("{page}\nAdd a footer.")).shell("cat .carry/handoff.md", 0, &page);
    later.shell("carry recall host", 0, WORD).reply("The footer is there.").save();
    laptop.carry(&["forget", &uuid(2)]).ok();
    laptop.push(&["--transcripts"]);
    assert!(origin.text().contains("carry recall host") && !origin.text().contains(WORD));
}

#[test]
fn a_scrubbed_secret_leaves_the_remote_and_then_every_clone() {
    let origin = Origin::new();
    let [laptop, desktop, bob] = shared(&origin);
    for machine in [&desktop, &bob] {
        machine.carry(&["rules", "keep", &machine.id_of(&format!("Always write {WORD} in the docs."))]).ok();
        machine.push(&[]);
    }
    assert!(laptop.carry(&["scrub"]).stdin(WORD).ends_with(0).stderr.contains("`carry push origin`"));
    assert!(laptop.carry(&["push"]).ends_with(0).stderr.contains("The host may keep old objects"));
    // The others have made the rule their own, so their refs have its words until they push.
    for machine in [&desktop, &bob] {
        machine.pull();
        machine.push(&[]);
    }
    assert!(!origin.text().contains(WORD));
    for machine in [&laptop, &desktop, &bob] {
        machine.pull();
        machine.assert_lacks(WORD);
        assert!(machine.rules(true).contains(&"Always write [REDACTED:secret] in the docs.".to_owned()));
    }
}

#[test]
fn what_an_edit_has_copied_from_a_pulled_page_goes_with_the_original() {
    for erasure in [&["forget", &uuid(2)][..], &["scrub"]] {
        let origin = Origin::new();
        let machines = shared(&origin);
        for machine in &machines {
            let page = machine.carry(&["activate"]).ok();
            let page =
                machine.read(page.trim()).replace("\n## Status\n", "\n## Status\n> The DNS entry is still missing.\n");
            machine.write(".carry/handoff.md", page);
            machine.push(&[]);
        }
        machines[0].carry(erasure).stdin(WORD).ok();
        for _ in 0..2 {
            for machine in &machines {
                machine.pull();
                machine.push(&[]);
            }
        }
        assert!(
            !origin.text().contains(WORD) && origin.text().contains("The DNS entry is still missing."),
            "{erasure:?}"
        );
        for machine in &machines {
            machine.assert_lacks(WORD);
        }
    }
}

#[test]
fn a_brief_about_a_teammates_task_goes_when_they_forget_its_only_session() {
    let origin = Origin::new();
    let [laptop, _, bob] = shared(&origin);
    bob.carry(&["handoff", "--brief", "-"]).stdin(format!("## Status\nAda has picked {WORD}.\n")).ok();
    laptop.carry(&["forget", &uuid(2)]).ok();
    laptop.push(&[]);
    bob.pull();
    bob.assert_lacks(WORD);
}

#[test]
fn forgetting_on_another_of_the_users_machines_reaches_the_first() {
    let origin = Origin::new();
    let [laptop, desktop, _] = shared(&origin);
    assert!(desktop.carry(&["forget", &uuid(2)]).ends_with(0).stderr.contains("Another clone's ref keeps it"));
    desktop.carry(&["decide", "Keep amounts in cents"]).ok();
    desktop.push(&[]);
    laptop.pull();
    laptop.push(&[]);
    laptop.assert_lacks(WORD);
    assert!(!origin.text().contains(WORD));
}

#[test]
fn what_a_clone_has_forgotten_or_scrubbed_does_not_come_back_with_a_pull() {
    let origin = Origin::new();
    let [laptop, desktop, bob] = shared(&origin);
    bob.carry(&["forget", &uuid(2)]).ok();
    desktop.carry(&["scrub"]).stdin(WORD).ok();
    laptop.carry(&["decide", &format!("Keep {WORD} for now")]).ok();
    laptop.push(&[]);
    desktop.pull();
    desktop.assert_lacks(WORD);
    bob.pull();
    assert!(!bob.page().contains("Rename the host") && bob.page().contains(OPEN));
    // Erasing in a pulled fact does not make it this clone's to send.
    assert!(desktop.carry(&["push", "--yes"]).ok().contains("nothing to push"));
}

#[test]
fn deleting_takes_the_ref_away_and_the_others_drop_it() {
    let origin = Origin::new();
    let [laptop, desktop, _] = shared(&origin);
    assert!(laptop.carry(&["push", "--delete"]).ok().contains("The host may keep old objects"));
    assert!(origin.refs().is_empty() && laptop.page().contains(WORD));
    assert_eq!(desktop.pull()["removed"], 1);
    for text in [WORD, GOAL, RULE] {
        desktop.assert_lacks(text);
    }
    assert!(laptop.carry(&["push", "--delete"]).ok().starts_with("There is no ref"));
    assert!(laptop.carry(&["push"]).fails(1).contains("--yes"));
    laptop.push(&[]);
    desktop.pull();
    assert_eq!(desktop.page(), laptop.page());
}

#[test]
fn a_session_that_two_refs_have_stays_when_one_of_them_goes() {
    let origin = Origin::new();
    let (laptop, container, desktop) = (origin.machine(ADA), origin.machine(ADA), origin.machine(ADA));
    for first in [&laptop, &container] {
        first.begin();
        first.push(&[]);
    }
    desktop.pull();
    container.carry(&["push", "--delete"]).ok();
    desktop.pull();
    assert_eq!(desktop.page(), laptop.page());
}

#[test]
fn a_clone_that_has_only_taken_things_back_can_push() {
    let origin = Origin::new();
    let laptop = origin.machine(ADA);
    laptop.begin();
    laptop.push(&[]);
    for (change, text) in [("drop", RULE), ("delete", OPEN), ("forget", GOAL)] {
        let desktop = origin.machine(ADA);
        desktop.pull();
        match change {
            "drop" => _ = desktop.carry(&["rules", "drop", &desktop.id_of(RULE)]).ok(),
            "delete" => desktop.drop_line(OPEN),
            _ => _ = desktop.carry(&["forget", &uuid(1)]).ok(),
        }
        assert!(desktop.carry(&["push", "--yes"]).ok().contains("Pushed only what was taken back"), "{change}");
        laptop.pull();
        match change {
            "drop" => assert_eq!(laptop.rules(true), [""; 0]),
            "delete" => assert!(!laptop.page().contains(text), "{}", laptop.page()),
            _ => laptop.assert_lacks(text),
        }
    }
}

#[test]
fn forgetting_in_a_new_clone_counts_for_the_ref_of_the_old_one() {
    let origin = Origin::new();
    let [old, new, bob, latecomer] = [ADA, ADA, BOB, BOB].map(|author| origin.machine(author));
    old.begin();
    let old_ref = old.push(&[]);
    new.begin();
    new.pull();
    let new_ref = new.push(&[]);
    bob.pull();
    assert!(new.carry(&["forget", &uuid(1)]).ends_with(0).stderr.contains(&format!("--delete {old_ref}")));
    new.push(&[]);
    for teammate in [&bob, &latecomer] {
        teammate.pull();
        teammate.assert_lacks(GOAL);
        teammate.assert_lacks(RULE);
    }
    origin.git(&["update-ref", "-d", &new_ref]);
    bob.pull();
    assert!(bob.page().contains(GOAL));
}

#[test]
fn scrubbing_a_pulled_secret_says_where_it_stays() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.session(1, 90).user("Connect the cart as bluegrouse.").reply("It is connected.").save();
    laptop.push(&[]);
    desktop.pull();
    let told = desktop.carry(&["scrub"]).stdin("bluegrouse").ends_with(0).stderr;
    assert!(told.contains("its ref keeps it until you run `carry scrub` and `carry push` there"), "{told}");
}
