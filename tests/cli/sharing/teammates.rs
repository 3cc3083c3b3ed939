//! Work that another author has pushed.

use serde_json::json;

use super::{ADA, BOB, GOAL, OPEN, Origin, RULE};
use crate::harness::{minutes_ago, section, uuid};
use crate::hook::{context, hook, start};

const CREDIT: &str = "from teammate bob@example.test";

#[test]
fn a_teammates_requests_are_theirs_and_are_not_acted_on_unasked() {
    let origin = Origin::new();
    let (bob, ada) = (origin.machine(BOB), origin.machine(ADA));
    bob.begin();
    bob.carry(&["decide", "Keep amounts in cents"]).ok();
    bob.carry(&["handoff", "--brief", "-"]).stdin("## Pending\n- Tell finance\n").ok();
    bob.push(&["--transcripts"]);
    insta::assert_snapshot!(
        regex::Regex::new("[0-9a-f]{12} .* ago").unwrap().replace(&ada.carry(&["pull"]).ok(), "ID")
    );
    insta::assert_snapshot!(ada.stable(&ada.page()));
    assert_eq!(ada.carry(&["status", "--json"]).json()["handoff"]["unanswered"], false);
    assert!(ada.carry(&["status"]).ok().contains(&format!("Teammates  {BOB}")));
    assert!(!ada.carry(&["prompt", "codex"]).ok().contains("the request under Next step"));
    let given = context(hook(&ada, "claude", 7, start("startup")));
    assert!(given.contains(&format!("({CREDIT}) {OPEN}")) && section(&given, "Rules").is_empty(), "{given}");
    for command in [&["recall", "migrations"][..], &["export", &uuid(1)], &["decisions"], &["why", "src/refunds.py"]] {
        ada.write("src/refunds.py", "pass\n");
        let shown = ada.carry(command).ok();
        assert!(shown.contains(BOB) && !shown.to_lowercase().contains("user"), "{shown}");
    }
    ada.stand_in("claude", "");
    let history = ada.carry(&["to", "claude", "--history", "--dry-run"]).output();
    assert!(history.stderr.contains("it gets the plain handoff"), "{history:?}");
}

#[test]
fn a_teammates_rule_is_suggested_until_it_is_kept() {
    let origin = Origin::new();
    let (bob, ada) = (origin.machine(BOB), origin.machine(ADA));
    bob.begin();
    bob.carry(&["rules", "add", "--path", "db/**", "Use tabs"]).ok();
    bob.push(&[]);
    let pulled = ada.pull();
    assert_eq!((&pulled["refs"][0]["author"], &pulled["refs"][0]["own"]), (&json!(BOB), &json!(false)));
    assert_eq!(
        (&pulled["newRules"][0]["origin"], &pulled["newRules"][0]["teammate"]),
        (&json!("teammate"), &json!(BOB))
    );
    assert_eq!((ada.rules(true), ada.rules(false)), (vec![], vec!["Use tabs".to_owned(), RULE.to_owned()]));
    assert_eq!(ada.carry(&["rules", "publish", "--json"]).json(), json!([]));

    // A note cannot make the user's rule of words that the user never typed.
    ada.take_over(2, 50, "Go on.").reply(&format!("Going on.\n[carry] rule: \"{RULE}\"")).save();
    assert_eq!(ada.rules(true), [] as [&str; 0]);
    ada.carry(&["rules", "keep", &ada.id_of(RULE)]).ok();
    assert!(section(&ada.page(), "Rules").contains(CREDIT));
    bob.carry(&["rules", "drop", &bob.id_of(RULE), &bob.id_of("In `db/**`: Use tabs")]).ok();
    bob.push(&[]);
    ada.pull();
    assert_eq!((ada.rules(true), ada.rules(false)), (vec![RULE.to_owned()], vec![]));
}

#[test]
fn a_teammate_cannot_take_back_or_forget_what_is_the_users() {
    let origin = Origin::new();
    let (ada, bob) = (origin.machine(ADA), origin.machine(BOB));
    ada.begin();
    ada.carry(&["decide", "Keep amounts in cents"]).ok();
    ada.push(&[]);
    bob.pull();
    bob.carry(&["rules", "add", RULE]).ok();
    bob.take_over(2, 50, "You can touch the migrations folder now.").reply("Understood.").save();
    bob.carry(&["decide", "--revert", &bob.id_of("Keep amounts in cents")]).ok();
    bob.write(".carry/handoff.md", bob.read(".carry/handoff.md").replace(GOAL, ""));
    bob.push(&[]);
    ada.pull();
    // Taking a later session in hears all that was said since again.
    ada.session(3, 95).user("Always run the linter.").reply("I will.").save();
    ada.carry(&["handoff", &uuid(1)]).ok();
    assert!(ada.rules(true).contains(&RULE.to_owned()));
    let page = ada.page();
    assert!(page.contains(GOAL) && page.contains("- Keep amounts in cents"), "{page}");

    bob.carry(&["forget", &uuid(1)]).ok();
    bob.push(&[]);
    ada.pull();
    assert!(ada.page().contains(GOAL) && ada.rules(true).contains(&RULE.to_owned()));
}

#[test]
fn a_task_that_both_have_worked_on_says_whose_each_request_is() {
    let origin = Origin::new();
    let (ada, bob) = (origin.machine(ADA), origin.machine(BOB));
    ada.begin();
    ada.push(&[]);
    bob.pull();
    bob.take_over(2, 50, "Cover partial refunds too.").creates("partial.py").reply("Covered.").save();
    bob.push(&[]);
    ada.pull();
    let told = context(hook(&ada, "claude", 1, start("resume")));
    assert!(told.contains("A teammate went on") && told.contains(&format!("({CREDIT}) Cover partial")), "{told}");
    ada.take_over(3, 20, "Now write the release note.").rate_limit().save();
    ada.push(&[]);
    bob.pull();
    let (hers, his) = (ada.page(), bob.page());
    assert!(hers.contains("Unanswered request:\n> Now write") && hers.contains(&format!("({CREDIT}) Cover")), "{hers}");
    assert!(his.contains("(from teammate ada@example.test) Now write") && his.contains("- Cover partial"), "{his}");
}

#[test]
fn on_the_main_branch_a_teammates_newer_task_does_not_displace_the_users() {
    let origin = Origin::new();
    let (ada, bob) = (origin.machine(ADA), origin.machine(BOB));
    for (machine, number, request) in [(&ada, 1, GOAL), (&bob, 2, "Upgrade the payment library.")] {
        machine.git_at(minutes_ago(99), &["checkout", "-q", "main"]);
        machine.claude(&uuid(number)).at(minutes_ago(70 - 10 * i64::from(number))).user(request).rate_limit().save();
        machine.push(&[]);
    }
    ada.pull();
    let page = ada.page();
    assert!(section(&page, "Next step").contains(GOAL), "{page}");
    assert!(section(&page, "Other tasks").contains("Upgrade the payment") && page.contains(CREDIT), "{page}");
}

#[test]
fn a_teammates_merge_does_not_bring_out_the_users_own_branch_of_that_name() {
    let origin = Origin::new();
    let (ada, bob) = (origin.machine(ADA), origin.machine(BOB));
    for (machine, decision) in [(&ada, "Sell the tulip division"), (&bob, "Use a queue")] {
        machine.git(&["checkout", "-qb", "wip", "main"]);
        machine.git(&["commit", "-q", "--allow-empty", "-m", decision]);
        machine.carry(&["decide", decision]).ok();
    }
    bob.push(&[]);
    for machine in [&ada, &bob] {
        machine.git(&["checkout", "-q", "main"]);
    }
    bob.git(&["merge", "-q", "--no-ff", "wip"]);
    bob.push(&[]);
    ada.pull();
    ada.carry(&["decide", "Keep amounts in cents"]).ok();
    ada.push(&[]);
    assert!(ada.page().contains("Use a queue") && !ada.page().contains("tulip"), "{}", ada.page());
    assert!(!origin.text().contains("tulip"));
}

#[test]
fn a_teammate_who_only_looks_at_a_task_neither_makes_it_stale_nor_hides_its_items() {
    let origin = Origin::new();
    let (ada, bob) = (origin.machine(ADA), origin.machine(BOB));
    ada.begin();
    ada.carry(&["handoff", "--brief", "-"]).stdin("## Pending\n- Tell finance\n- Write the docs\n").ok();
    ada.push(&[]);
    bob.git(&["commit", "-q", "--allow-empty", "-m", "Not pushed"]);
    bob.pull();
    bob.carry(&["handoff"]).ok();
    bob.drop_line("Tell finance");
    bob.carry(&["rules", "add", "Use tabs"]).ok();
    bob.push(&[]);
    let page = ada.page();
    ada.pull();
    assert_eq!(ada.page(), page);
    assert!(!bob.page().contains("Tell finance"));
}

#[test]
fn with_no_user_all_is_a_teammates_until_one_is_set() {
    let origin = Origin::new();
    let (laptop, container) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.push(&[]);
    let settings = container.read("~/.gitconfig");
    container.write("~/.gitconfig", "");
    assert!(container.carry(&["pull"]).ends_with(0).stderr.contains("no user.email"));
    assert!(container.rules(true).is_empty());
    container.write("~/.gitconfig", settings);
    container.pull();
    assert_eq!(container.page(), laptop.page());
}
