//! What leaves, and when.

use serde_json::json;

use super::{ADA, GOAL, OPEN, Origin, RULE};
use crate::harness::{World, fake_secret, minutes_ago, section, uuid};
use crate::hook::{hook, start};

#[test]
fn the_first_push_to_an_address_shows_what_goes_and_needs_agreement() {
    let origin = Origin::new();
    let laptop = origin.machine(ADA);
    laptop.begin();
    let files = laptop.files();
    let shown = laptop.carry(&["push", "--dry-run", "--transcripts"]).ok();
    let shown = shown.replace(origin.path.to_str().unwrap(), "ADDRESS");
    insta::assert_snapshot!(regex::Regex::new(r"\d+ KB").unwrap().replace(&shown, "N KB"));
    assert!(laptop.files() == files);

    let refusal = laptop.carry(&["push"]).stdin("y\n").fails(1);
    assert!(
        [GOAL, RULE, "Everyone who can read the repository", "--yes"].iter().all(|it| refusal.contains(it)),
        "{refusal}"
    );
    assert!(origin.refs().is_empty());
    laptop.push(&[]);
    laptop.carry(&["decide", "Keep amounts in cents"]).ok();
    assert!(laptop.carry(&["push"]).ok().starts_with("Pushed 1 task, 1 decision and 1 rule (refunds) to origin"));

    let other = Origin::new();
    laptop.git(&["remote", "set-url", "origin", other.path.to_str().unwrap()]);
    laptop.carry(&["push"]).fails(1);
    assert!(other.refs().is_empty());
}

#[test]
fn no_hook_pushes() {
    let origin = Origin::new();
    let laptop = origin.machine(ADA);
    let session = laptop.begin();
    laptop.push(&[]);
    let before = origin.text();
    session.user("Also add tulips.").reply("Added.").save();
    hook(&laptop, "claude", 2, start("startup")).ok();
    laptop.carry(&["handoff"]).ok();
    assert!(laptop.page().contains("tulips"));
    assert_eq!(origin.text(), before);
}

#[test]
fn a_push_adds_this_branch_to_what_was_sent_and_no_new_work_of_another() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    let on_main = laptop.begin().branch("main").user("Plan the secret tulip launch.").creates("tulip.md");
    on_main.reply("The tulip plan is written.").save();
    laptop.push(&["--transcripts"]);
    assert!(origin.text().contains(OPEN) && !origin.text().contains("tulip"));

    laptop.session(2, 40).user("Try a daisy experiment.").reply("Tried.").save();
    laptop.git(&["checkout", "-q", "main"]);
    laptop.push(&[]);
    assert!(origin.text().contains(OPEN) && origin.text().contains("tulip") && !origin.text().contains("daisy"));
    laptop.push(&["--all"]);
    desktop.pull();
    assert!(desktop.page().contains("daisy"));
    assert_eq!(origin.refs().len(), 1);
}

#[test]
fn personal_rules_paths_and_secrets_stay_here() {
    let origin = Origin::new();
    let laptop = origin.machine(ADA);
    let password = ["Zq8", "Lm1-Xw7Rt5"].concat();
    laptop.write(".env", format!("DB_PASSWORD={password}\n"));
    laptop.carry(&["rules", "add", "--global", "Call me Captain Haddock"]).ok();
    let personal = "In all my repos, never use emojis in commit messages.";
    let request = format!("{personal} Deploy {} as ACME-4711 with {password}.", laptop.path("app.py").display());
    let session = laptop.begin().user(&request).shell("carry rules", 0, "user  recorded  Call me Captain Haddock");
    let session = session.shell("pwd; echo $TOKEN", 0, &format!("{}\n{}", laptop.project.display(), fake_secret()));
    let dashed = laptop.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let session = session.shell(&format!("rm /tmp/agent/{dashed}/notes"), 1, "no such file");
    session.reply("Deployed.\n[carry] rule: \"never use emojis\"").save();
    laptop.carry(&["handoff"]).ok();
    assert_eq!(laptop.rules(true).len(), 3);
    laptop.carry(&["rules", "drop", &laptop.id_of("Call me Captain Haddock")]).ok();
    laptop.write(".carry.toml", "[redact]\nextra_patterns = ['ACME-\\d+']\n");
    laptop.push(&["--all", "--transcripts"]);

    let (sent, hashes) = (origin.text(), laptop.read(".git/carry/local/secrets"));
    assert!(sent.contains("Deploy ./app.py as [REDACTED:custom]") && sent.contains("[a personal rule]"));
    let private =
        ["Haddock", "emojis", "ACME", &password, &fake_secret(), laptop.root.to_str().unwrap(), ".claude", &dashed];
    for text in private.into_iter().chain(hashes.lines()) {
        assert!(!sent.contains(text), "{text}");
    }
}

#[test]
fn a_sentence_that_was_deleted_from_the_handoff_is_not_sent() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.carry(&["handoff"]).ok();
    laptop.write(".carry/handoff.md", laptop.read(".carry/handoff.md").replace(OPEN, ""));
    laptop.push(&["--transcripts"]);
    desktop.pull();
    assert!(!origin.text().contains(OPEN) && section(&desktop.page(), "Next step").contains("[deleted by an edit]"));
    assert_eq!(desktop.page(), laptop.page());
}

#[test]
fn deleted_items_and_decisions_are_not_sent_and_stay_away_on_another_machine() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.carry(&["decide", "Sell the tulip division"]).ok();
    laptop.carry(&["rules", "add", "Never mention daisies"]).ok();
    laptop.carry(&["handoff", "--brief", "-"]).stdin("## Pending\n- Tell narwhal\n- Write the docs\n").ok();
    for words in ["tulip", "daisies", "narwhal", "`pytest` failed"] {
        laptop.drop_line(words);
    }
    laptop.push(&[]);
    assert!(["tulip", "daisies", "narwhal"].iter().all(|word| !origin.text().contains(word)), "{}", origin.text());
    desktop.pull();
    assert!(desktop.page().contains("Write the docs") && !desktop.page().contains("`pytest` failed"));
    assert_eq!(desktop.page(), laptop.page());
}

#[test]
fn a_clone_with_no_work_pushes_nothing_and_never_passes_on_what_it_pulled() {
    let origin = Origin::new();
    let (laptop, desktop) = (origin.machine(ADA), origin.machine(ADA));
    laptop.begin();
    laptop.push(&["--transcripts"]);
    desktop.pull();
    assert_eq!(desktop.carry(&["push", "--json", "--all"]).json()["ref"], json!(null));
    desktop.claude(&uuid(2)).branch("refunds").at(minutes_ago(5)).user("Fix the footer.").reply("Fixed.").save();
    let own = origin.git(&["show", &desktop.push(&["--all", "--transcripts"])]);
    assert!(own.contains("Fix the footer.") && !own.contains(GOAL) && !own.contains(RULE));
}

#[test]
fn without_a_remote_the_error_says_what_to_do() {
    let folder = World::new();
    assert!(folder.carry(&["push"]).fails(1).contains("no git repository"));
    assert!(World::with_git().carry(&["pull"]).fails(1).contains("the git program"));
    let origin = Origin::new();
    let laptop = origin.machine(ADA);
    assert!(laptop.carry(&["pull", "orign"]).fails(1).contains("there is no remote `orign`, only origin"));
    laptop.git(&["remote", "rename", "origin", "home"]);
    assert_eq!(laptop.carry(&["pull"]).ok(), "No other clone has pushed to home.\n");
    laptop.git(&["remote", "remove", "home"]);
    assert!(laptop.carry(&["push"]).fails(1).contains("carry import"));
    laptop.carry(&["pull", origin.path.to_str().unwrap()]).ok();
}

#[test]
fn repeating_a_personal_rule_does_not_publish_it_and_recording_it_here_does() {
    let (origin, rule) = (Origin::new(), "Always answer in pirate dialect.");
    let laptop = origin.machine(ADA);
    laptop.carry(&["rules", "add", "--global", rule]).ok();
    laptop.carry(&["rules", "add", "--global", "Use pnpm."]).ok();
    laptop.session(1, 90).user(&format!("Fix the header. {rule} Do not use pnpm in CI.")).reply("It is fixed.").save();
    laptop.push(&["--transcripts"]);
    assert!(!origin.text().contains("pirate") && origin.text().contains("Do not use pnpm in CI."));
    laptop.carry(&["rules", "add", rule]).ok();
    laptop.push(&[]);
    assert!(origin.text().contains(rule));
}
