//! One user with several machines.

use serde_json::json;

use super::{ADA, BOB, GOAL, OPEN, Origin, RULE};
use crate::harness::{minutes_ago, section, uuid};
use crate::hook::{context, hook, start};

#[test]
fn another_machine_has_the_same_page_and_goes_on_with_the_open_request() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine("Ada@Example.test"));
    laptop.begin();
    laptop.carry(&["decide", "Keep amounts in cents, since floats round wrongly"]).ok();
    let name = laptop.push(&[]);
    assert_eq!((origin.refs(), origin.git(&["branch"])), (vec![name], "* main\n  refunds\n".to_owned()));

    let objects = desktop.git(&["count-objects", "-v"]);
    let told = desktop.carry(&["pull"]).ok();
    assert!(
        told.starts_with("From your other clone (ada@example.test): 1 task, 1 decision and 1 rule (refunds)\n"),
        "{told}"
    );
    assert!(told.contains("Now in force:") && told.contains(RULE), "{told}");
    assert_eq!(desktop.page(), laptop.page());
    assert!(section(&desktop.read(".carry/handoff.md"), "Files changed").contains("`./src/refunds.py`"));
    assert!(desktop.carry(&["prompt", "codex"]).ok().contains("the request under Next step"));
    let given = context(hook(&desktop, "claude", 7, start("startup")));
    assert!(given.contains(OPEN) && section(&given, "Rules").contains(RULE), "{given}");
    assert_eq!(desktop.git(&["count-objects", "-v"]), objects);
    assert_eq!(desktop.git(&["for-each-ref", "refs/carry"]), "");
    assert_eq!(desktop.carry(&["pull"]).ok(), "Nothing is new on origin.\n");
    assert!(laptop.carry(&["push"]).ok().starts_with("Nothing is new"));
    for command in ["handoff", "compact-all"] {
        assert!(desktop.carry(&[command, "--stdout"]).ok().contains(OPEN));
    }
}

#[test]
fn work_goes_on_in_the_folder_that_it_began_in() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    for machine in [&laptop, &desktop] {
        machine.write("pkg/api/main.py", "");
    }
    laptop.session(1, 50).cwd("pkg/api").user(GOAL).creates("refunds.py").rate_limit().save();
    laptop.push(&[]);
    desktop.pull();
    desktop.stand_in("codex", "");
    let command = desktop.carry(&["to", "codex", "--dry-run"]).ok();
    assert!(command.starts_with(&format!("cd {} ", desktop.path("pkg/api").display())), "{command}");
    assert!(desktop.page().contains("`./pkg/api/refunds.py`"));
}

#[test]
fn work_goes_back_and_forth_between_three_clones_as_one_task() {
    let origin = Origin::new();
    let machines = [origin.machine(ADA), origin.machine(ADA), origin.machine(ADA)];
    machines[0].begin();
    machines[0].push(&[]);
    for step in 1..=6 {
        let machine = &machines[step as usize % 3];
        machine.pull();
        let session =
            machine.take_over(1 + step, 80 - 10 * i64::from(step), &format!("Now handle refund case {step}."));
        session.creates(&format!("case{step}.py")).reply(&format!("Case {step} is handled.")).save();
        machine.push(&[]);
    }
    for machine in &machines {
        machine.pull();
        assert_eq!(machine.page(), machines[0].page());
    }
    let page = machines[1].page();
    assert!(section(&page, "Goal").contains(GOAL) && section(&page, "Next step").contains("case 6"), "{page}");
    assert!((1..=6).all(|step| section(&page, "Files changed").contains(&format!("case{step}.py"))), "{page}");
    assert!(!page.contains("Stale") && !page.contains("## Other tasks") && !page.contains("teammate"), "{page}");
    assert_eq!((page.matches(RULE).count(), origin.refs().len()), (1, 3));
}

#[test]
fn an_old_session_is_told_what_another_machine_did() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.push(&[]);
    desktop.pull();
    desktop.take_over(2, 50, "Go on.").creates("test_refunds.py").reply("The tests are written.").save();
    desktop.push(&[]);
    laptop.pull();
    let told = context(hook(&laptop, "claude", 1, json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"})));
    assert!(told.contains("# Since your last turn") && told.contains("The tests are written."), "{told}");
}

#[test]
fn the_same_refs_give_the_same_pages_in_any_order() {
    let origin = Origin::new();
    let writers = [origin.machine(ADA), origin.machine(BOB), origin.machine(ADA)];
    writers[0].begin();
    let mut names = vec![writers[0].push(&[])];
    for (writer, number) in writers[1..].iter().zip(2..) {
        writer.pull();
        writer
            .take_over(number, 70 - 10 * i64::from(number), &format!("Also cover case {number}."))
            .reply("Covered.")
            .save();
        writer.carry(&["decide", &format!("Use plan {number}")]).ok();
        writer.carry(&["rules", "keep", &writer.id_of(RULE)]).ok();
        names.push(writer.push(&[]));
    }
    let commits = Vec::from_iter(names.iter().map(|name| origin.git(&["rev-parse", name])));
    let mut seen = Vec::new();
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        for name in &names {
            origin.git(&["update-ref", "-d", name]);
        }
        let reader = origin.machine(ADA);
        for at in order {
            origin.git(&["update-ref", &names[at], commits[at].trim()]);
            reader.pull();
        }
        seen.push((reader.page(), reader.carry(&["decisions", "--json"]).ok()));
    }
    let at_once = origin.machine(ADA);
    at_once.pull();
    assert!(at_once.page().contains("Use plan 2") && at_once.page().contains("case 3"));
    for (page, log) in seen {
        assert_eq!((page, log), (at_once.page(), at_once.carry(&["decisions", "--json"]).ok()));
    }
}

#[test]
fn a_rule_that_is_kept_or_dropped_on_one_machine_is_so_on_the_other() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin().user("Fix the typo. Don't add any comments here.").reply("Fixed.").save();
    laptop.push(&[]);
    desktop.pull();
    desktop.carry(&["rules", "drop", &desktop.id_of(RULE)]).ok();
    desktop.carry(&["rules", "keep", &desktop.id_of("Don't add any comments here.")]).ok();
    desktop.push(&[]);
    laptop.pull();
    laptop.git(&["checkout", "-q", "main"]);
    assert_eq!(laptop.rules(true), ["Don't add any comments here."]);
}

#[test]
fn transcripts_go_only_when_asked_for_and_then_recall_finds_them() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    let session = laptop.begin().user("Look at the logs.").shell("cat log", 0, "the gateway said tulip").reply("Seen.");
    session.save();
    laptop.push(&[]);
    assert!(!origin.text().contains("tulip"));
    laptop.push(&["--transcripts"]);
    desktop.pull();
    assert!(desktop.carry(&["recall", "tulip"]).ok().contains("the gateway said tulip"));
    assert!(desktop.carry(&["export", &uuid(1)]).ok().contains(OPEN));

    session.user("Look again.").shell("cat log", 0, "now it said daisy").reply("Seen again.").save();
    laptop.push(&[]);
    assert!(
        origin.text().contains("tulip") && origin.text().contains("Look again.") && !origin.text().contains("daisy")
    );
}

#[test]
fn a_branch_that_is_made_after_the_pull_has_the_handoff_and_its_parents_decisions() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.git(&["checkout", "-q", "main"]);
    laptop.carry(&["decide", "Keep amounts in cents"]).ok();
    laptop.git(&["checkout", "-qb", "export"]);
    laptop.claude(&uuid(1)).branch("export").user("Export invoices as CSV.").rate_limit().save();
    laptop.push(&[]);
    desktop.git(&["checkout", "-q", "main"]);
    desktop.pull();
    assert!(desktop.carry(&["show", "--branch", "export"]).ok().contains("Export invoices as CSV."));
    desktop.git(&["checkout", "-qb", "export"]);
    desktop.carry(&["activate"]).ok();
    assert_eq!(desktop.page(), laptop.page());
    assert!(section(&desktop.page(), "Key decisions").contains("Keep amounts in cents"));
}

#[test]
fn the_page_says_when_this_clone_lacks_its_commit_and_a_merge_brings_its_decisions() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.write("src/refunds.py", "pass\n");
    laptop.git(&["add", "src"]);
    laptop.git_at(minutes_ago(30), &["commit", "-qm", "Add refunds"]);
    laptop.carry(&["decide", "Refund to the original card"]).ok();
    laptop.push(&[]);
    desktop.pull();
    assert!(desktop.page().contains("**Stale:** it was written at a commit that this clone's branch lacks."));
    laptop.git(&["push", "-q"]);
    desktop.git(&["pull", "-q"]);
    assert!(!desktop.page().contains("Stale"));
    desktop.git(&["checkout", "-q", "main"]);
    desktop.git(&["merge", "-q", "--no-ff", "refunds"]);
    let page = desktop.page();
    assert!(section(&page, "Key decisions").contains("Refund to the original card"), "{page}");
}

#[test]
fn the_reports_keep_their_fields() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    let pushed = laptop.carry(&["push", "--yes", "--json"]).json();
    origin.git(&["update-ref", "refs/carry/source", "main"]);
    let shapes = [pushed, desktop.pull()].map(|report| String::from_iter(crate::json::shape("", &report)));
    insta::assert_snapshot!("shapes", shapes.join("\n"));
}

#[test]
fn a_store_of_format_1_is_pushed_whole() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.copy_fixture("store-1", ".git/carry");
    let pushed = laptop.carry(&["push", "--yes", "--all"]).ends_with(0);
    assert!(!pushed.stderr.contains("warning"), "{pushed:?}");
    assert_eq!(desktop.pull()["passedOver"], json!([]));
    assert!(!laptop.rules(true).is_empty());
    assert_eq!(desktop.rules(true), laptop.rules(true));
}

#[test]
fn a_rename_in_the_clone_that_pulled_keeps_the_task_whole() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.push(&[]);
    desktop.pull();
    let prompt = desktop.carry(&["prompt", "claude"]).ok();
    desktop.git(&["branch", "-m", "paybacks"]);
    let session = desktop.session(2, -1).branch("paybacks").user(&prompt).reply("I have the handoff.");
    session.user("continue").creates("tests/refunds.py").reply("Half of the tests are written.").save();
    desktop.git(&["push", "-q", "-u", "origin", "paybacks"]);
    desktop.push(&[]);
    assert!(desktop.page().contains(GOAL));
    for clone in [&laptop, &origin.machine(ADA)] {
        clone.git(&["fetch", "-q"]);
        clone.git(&["checkout", "-q", "paybacks"]);
        clone.pull();
        assert_eq!(clone.page(), desktop.page());
    }
}

#[test]
fn renaming_main_elsewhere_leaves_its_work_here() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    for (clone, number, request) in [(&laptop, 1, "Tidy the imports."), (&desktop, 2, GOAL)] {
        clone.git_at(minutes_ago(95), &["checkout", "-q", "main"]);
        clone.session(number, 90).branch("main").user(request).reply("It is done.").save();
        clone.carry(&["handoff"]).ok();
    }
    desktop.git(&["branch", "-m", "topic"]);
    desktop.git(&["push", "-q", "origin", "topic"]);
    desktop.push(&[]);
    laptop.git(&["fetch", "-q"]);
    laptop.git(&["checkout", "-q", "topic"]);
    laptop.pull();
    assert!(laptop.page().contains(GOAL));
    laptop.git(&["checkout", "-q", "main"]);
    assert!(laptop.page().contains("Tidy the imports."));
}
