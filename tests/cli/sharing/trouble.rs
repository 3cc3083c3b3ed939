//! Pushes and pulls that meet one another, a refusal, or no network.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use super::{ADA, BOB, GOAL, OPEN, Origin};
use crate::harness::fake_secret;

#[test]
fn clones_that_push_at_once_all_arrive() {
    let origin = Origin::new();
    let machines = [ADA, ADA, BOB].map(|author| origin.machine(author));
    std::thread::scope(|scope| {
        for (number, machine) in (1..).zip(&machines) {
            machine.session(number, 50).user(&format!("Build part {number} of the cart.")).reply("Built.").save();
            machine.carry(&["decide", &format!("Part {number} comes first")]).ok();
            // Two pushes of one clone take turns.
            for _ in 0..2 {
                scope.spawn(|| machine.push(&[]));
            }
        }
    });
    assert_eq!(origin.refs().len(), 3);
    for machine in &machines {
        machine.pull();
        let page = machine.page();
        assert!(
            (1..=3).all(|it| page.contains(&format!("Part {it} comes")) && page.contains(&format!("part {it} of"))),
            "{page}"
        );
    }
}

#[test]
fn a_rejected_push_says_why_and_the_next_one_sends_everything() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    let session = laptop.begin();
    let name = laptop.push(&[]);
    let hook = origin.path.join("hooks/pre-receive");
    origin.world.write(&hook, "#!/bin/sh\nprintf 'Only branches \\033[2Jare allowed here.\\n'; exit 1\n");
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    session.user("Also add tulips.").reply("Added.").save();
    let refusal = laptop.carry(&["push"]).fails(1);
    assert!(refusal.contains("cannot push to origin") && refusal.contains("Only branches are allowed"), "{refusal}");
    assert!(laptop.carry(&["push", "--delete"]).fails(1).contains("Only branches"));
    assert!(!origin.text().contains("tulips"));

    fs::remove_file(hook).unwrap();
    assert_eq!(laptop.push(&[]), name);
    desktop.pull();
    assert_eq!(desktop.page(), laptop.page());
}

#[test]
fn with_no_network_nothing_is_lost_and_no_credential_is_shown() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.push(&[]);
    desktop.pull();
    // This server hangs up on everyone.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://ada:{}@{}/shop.git", fake_secret(), listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for (machine, command) in [(&laptop, &["push", "--yes"][..]), (&desktop, &["pull"])] {
        machine.git(&["remote", "set-url", "origin", &address]);
        let page = machine.page();
        let failure = machine.carry(command).fails(1);
        assert!(failure.contains("cannot read origin") && !failure.contains("ada:"), "{failure}");
        assert_eq!(machine.page(), page);
        assert!(page.contains(OPEN) && !machine.path(".git/carry/local/sharing/scratch").exists());
    }
}

#[test]
fn the_repositorys_hooks_and_refspecs_play_no_part() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    for machine in [&laptop, &desktop] {
        machine.git(&["config", "--add", "remote.origin.fetch", "+refs/carry/*:refs/carry/*"]);
        machine.git(&["config", "remote.origin.mirror", "true"]);
        machine.git(&["config", "push.followTags", "true"]);
        machine.git(&["tag", "-am", "Private", "private"]);
        for hook in ["pre-push", "reference-transaction"] {
            let hook = machine.write(format!(".git/hooks/{hook}"), "#!/bin/sh\nexit 1\n");
            fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
    let refs = laptop.git(&["for-each-ref"]);
    laptop.carry(&["push", "--yes"]).env("GIT_DIR", "/nowhere").ok();
    desktop.pull();
    assert!(desktop.page().contains(GOAL) && origin.git(&["tag"]).is_empty());
    assert_eq!(laptop.git(&["for-each-ref"]), refs);
    for machine in [&laptop, &desktop] {
        assert_eq!(machine.git(&["fsck", "--unreachable"]), "");
    }
    origin.git(&["fsck", "--strict"]);
}

#[test]
fn a_copy_of_a_clone_does_not_overwrite_the_originals_work() {
    let origin = Origin::new();
    let (laptop, copy, desktop) = (origin.machine(ADA), origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.push(&[]);
    let store = laptop.path(".git/carry");
    for (file, content) in laptop.files().iter().filter(|(file, _)| file.starts_with(&store)) {
        copy.write(copy.path(".git/carry").join(file.strip_prefix(&store).unwrap()), content);
    }
    for (machine, decision) in [(&laptop, "Use plan one"), (&copy, "Use plan two")] {
        machine.carry(&["decide", decision]).ok();
    }
    laptop.push(&[]);
    assert!(copy.carry(&["push", "--delete"]).fails(1).contains("a copy of this clone"));
    assert!(copy.carry(&["push"]).ends_with(0).stderr.contains("this clone has a new ref"));
    desktop.pull();
    assert!(desktop.page().contains("Use plan one") && desktop.page().contains("Use plan two"));
}

#[test]
fn a_pull_brings_back_a_record_that_was_moved_away() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.push(&[]);
    desktop.pull();
    fs::remove_dir_all(desktop.path(".git/carry/record")).unwrap();
    desktop.pull();
    assert_eq!(desktop.page(), laptop.page());
}
