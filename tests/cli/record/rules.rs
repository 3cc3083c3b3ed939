//! `carry rules`, and how far a rule binds.

use serde_json::{Value, json};

use super::assert_says;
use crate::harness::{World, fake_secret, minutes_ago, section, uuid};

impl World {
    /// The text, scope and state of each rule that is listed in `folder`.
    fn rules_in(&self, folder: &str) -> Value {
        let rules = self.carry(&["rules", "--json"]).cwd(self.path(folder)).json();
        rules.as_array().unwrap().iter().map(|rule| json!([rule["text"], rule["scope"], rule["inForce"]])).collect()
    }

    fn id_of(&self, words: &str) -> String {
        let rules = self.carry(&["rules", "--json"]).json();
        let rule = rules.as_array().unwrap().iter().find(|rule| rule["text"].as_str().unwrap().contains(words));
        rule.unwrap()["id"].as_str().unwrap().to_owned()
    }

    /// The `Rules` that a new session is given.
    fn rules_at_start(&self, number: u32) -> String {
        section(&self.start(number, "startup"), "Rules").to_owned()
    }
}

#[test]
fn the_list_has_what_a_new_session_is_bound_by_and_then_the_suggestions() {
    let world = World::with_git();
    for (number, request) in [(1, "Fix the typo. Don't open a PR. Never push to main."), (2, "Add a logo. Avoid SVG.")]
    {
        world.claude(&uuid(number)).at(minutes_ago(90 / i64::from(number))).user(request).reply("Done.").save();
    }
    let expected = json!([
        ["Never push to main.", "repository", true],
        ["Avoid SVG.", "task", true],
        ["Don't open a PR.", "task", false]
    ]);
    assert_eq!((world.rules_in("."), world.path(".git/carry").exists()), (expected, false));
    assert_says(&world.carry(&["rules"]).ok(), &["In force:\n", "repository  1h ago", "\n\nSuggested."], &[]);
    assert_says(&world.rules_at_start(3), &["Never push to main.", "user request · this task)_"], &["PR"]);
}

#[test]
fn a_stale_tasks_own_rules_are_only_suggested() {
    let world = World::with_git();
    world.work(1, 30 * 24 * 60, "main", "Fix the typo. Don't open a PR. Never push to main.");
    assert_eq!(
        world.rules_in("."),
        json!([["Never push to main.", "repository", true], ["Don't open a PR.", "task", false]])
    );
    assert_says(&world.rules_at_start(2), &["Never push to main."], &["PR"]);
}

#[test]
fn rules_are_kept_reworded_and_dropped_by_id() {
    let world = World::with_git();
    let first = world.work(1, 90, "main", "Fix the typo. Don't open a PR. Avoid new crates. Never push to main.");
    world.work(2, 60, "main", "Add a logo.");
    let [pr, crates, main] = ["PR", "crates", "main"].map(|words| world.id_of(words));
    assert_says(&world.carry(&["rules", "keep", &crates, "ffff0000"]).fails(1), &["`ffff0000`", "`carry rules`"], &[]);
    assert_eq!(world.rules_in(".")[1][2], false);

    assert_eq!(world.carry(&["rules", "keep", &crates[..6], "--json"]).json()[0]["id"], crates);
    world.carry(&["rules", "edit", &main, "Never push to main or release."]).ok();
    world.carry(&["rules", "drop", &pr]).ok();
    // Reading the session again undoes none of it.
    world.take_in(&first.user("And the other typo.").reply("Done."));
    let expected =
        json!([["Avoid new crates.", "repository", true], ["Never push to main or release.", "repository", true]]);
    assert_eq!(world.rules_in("."), expected);
    world.carry(&["rules", "drop", &crates]).ok();
    assert_says(&world.show(), &["or release."], &["crates", "Reverted"]);
    assert_says(&world.carry(&["rules", "keep", &crates]).fails(1), &["has been dropped"], &[]);
}

#[test]
fn a_correction_of_a_tool_that_was_just_run_lasts() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user("Add a date picker. Use dayjs, not moment.");
    let session =
        session.shell("cd web && npm install dayjs", 0, "").reply("Done.").user("use pnpm, not npm").reply("Done.");
    world.take_in(&session);
    assert_says(&world.rules_of_next_task(), &["use pnpm, not npm"], &["dayjs"]);
}

#[test]
fn a_go_ahead_is_neither_rule_nor_decision() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user("Rebase the branch.").reply("Should I force push the rebased branch?");
    world.take_in(&session.user("yes, force push").reply("Done."));
    assert_eq!(world.carry(&["decisions", "--json"]).json(), json!([]));
}

#[test]
fn a_rule_of_a_path_names_it() {
    let world = World::with_git();
    world.write("web/app.js", "");
    world.carry(&["rules", "add", "--path", "db/**", "Ask first"]).ok();
    world.carry(&["rules", "add", "--path", "./*.js", "Ask first"]).cwd(world.path("web")).ok();
    assert_eq!(world.rules_in("."), json!([["Ask first", "path", true], ["Ask first", "path", true]]));
    assert_says(&world.rules_of_next_task(), &["- In `db/**`: Ask first", "- In `web/*.js`: Ask first"], &[]);
    assert_says(&world.carry(&["rules", "add", "--path", "a.js", "b.js", "Ask"]).fails(2), &["quote both"], &[]);

    let page = world.read(".carry/handoff.md");
    world.edit(page.lines().find(|line| line.contains("db/**")).unwrap(), "");
    assert_eq!(world.carry(&["rules", "--json"]).json()[0]["path"], "web/*.js");
    assert_eq!(world.rules_in(".").as_array().unwrap().len(), 1);
}

#[test]
fn a_rule_that_is_reworded_on_the_page_binds_as_far_as_before() {
    let world = World::with_git();
    world.work(1, 50, "main", "Add refunds. Don't touch the ledger.");
    world.carry(&["rules", "add", "--path", "db/**", "Write a rollback"]).ok();
    world.edit("- Don't touch the ledger.", "- Don't touch the ledger table.");
    world.edit("a rollback", "a tested rollback");
    let expected = json!([["Write a tested rollback", "path", true], ["Don't touch the ledger table.", "task", true]]);
    assert_eq!(world.rules_in("."), expected);
}

#[test]
fn a_choice_for_the_job_at_hand_leaves_a_recorded_rule_in_force() {
    let world = World::with_git();
    world.carry(&["rules", "add", "Always use tabs"]).ok();
    assert_says(&world.start(9, "startup"), &["Always use tabs"], &["is old"]);
    world.work(1, -5, "main", "Fix the YAML. Use spaces instead of tabs.");
    assert_eq!(world.rules_in(".")[0], json!(["Always use tabs", "repository", true]));
}

#[test]
fn a_rule_of_the_user_binds_every_project_and_is_stored_in_none() {
    const SIGN: &str = "In all my repos, sign the commits.";
    let world = World::with_git();
    world.write("~/blog/post.md", "");
    let blog = |args: &[&str]| world.carry(args).cwd(world.path("~/blog"));
    world.work(1, 90, "main", &format!("Fix the typo. {SIGN}"));
    blog(&["rules", "add", "--global", &format!("Answer briefly, {}", fake_secret())]).ok();
    assert_eq!(
        world.rules_in("~/blog"),
        json!([["Answer briefly, [REDACTED:github-token]", "user", true], [SIGN, "user", true]])
    );
    assert_says(&world.rules_of_next_task(), &["Answer briefly", SIGN, "all projects"], &[]);
    assert_says(&world.entry_lines().concat(), &[], &["briefly", "sign the"]);

    let payload = json!({"hook_event_name": "SessionStart", "source": "startup", "session_id": uuid(2), "cwd": world.path("~/blog")});
    assert_says(&blog(&["hook", "claude"]).stdin(payload.to_string()).ok(), &["Answer briefly", SIGN], &[]);
    assert!(!world.path("~/blog/.carry").exists());

    world.edit("Answer briefly", "Answer briefly and in German");
    world.carry(&["sync"]).ok();
    assert_says(&blog(&["rules"]).ok(), &["briefly and in German"], &["briefly,"]);
    world.carry(&["rules", "drop", &world.id_of("briefly")]).ok();
    assert_eq!(world.rules_in("~/blog"), json!([[SIGN, "user", true]]));
    world.take_in(&world.claude(&uuid(3)).cwd("~/blog").user("Write a post.").reply("Done."));
    assert_says(&world.read("~/blog/.carry/handoff.md"), &[SIGN], &[]);
    world.carry(&["forget", &uuid(1)]).ok();
    assert_eq!(world.rules_in("~/blog"), json!([]));
    assert_eq!(world.files_holding("sign the commits").len(), 1, "only the assistant's own file has it");
}

#[test]
fn a_rule_of_the_user_outlasts_its_sessions_move_to_another_project() {
    const SIGN: &str = "In all my repos, sign the commits.";
    let world = World::with_git();
    world.write("~/blog/post.md", "");
    let session = world.claude(&uuid(1)).user(&format!("Fix the typo. {SIGN}")).reply("Done.");
    session.cd("~/blog").user("Write a post.").reply("Done.").save();
    for folder in [".", "~/blog", "."] {
        world.carry(&["rules", "publish"]).cwd(world.path(folder)).ok();
        assert_eq!(world.rules_in(folder), json!([[SIGN, "user", true]]));
    }
}

#[test]
fn a_rule_that_is_added_replaces_the_one_that_it_contradicts_but_no_paths_exception() {
    let world = World::with_git();
    world.write("~/blog/post.md", "");
    world.carry(&["rules", "add", "--global", "Use yarn instead of npm"]).ok();
    world.carry(&["rules", "add", "--path", "legacy/**", "Use yarn instead of pnpm"]).ok();
    let told = world.carry(&["rules", "add", "--global", "Use pnpm instead of yarn"]).ends_with(0).stderr;
    assert_eq!(told, "That replaces the rule \"Use yarn instead of npm\"\n");
    assert_eq!(world.rules_in("~/blog"), json!([["Use pnpm instead of yarn", "user", true]]));
    assert_eq!(world.rules_in(".")[0], json!(["Use yarn instead of pnpm", "path", true]));
}

#[test]
fn what_is_said_in_one_project_takes_a_rule_of_the_user_back_only_there() {
    let world = World::with_git();
    world.write("~/blog/post.md", "");
    world.carry(&["rules", "add", "--global", "Never use lodash."]).cwd(world.path("~/blog")).ok();
    world.work(1, -5, "main", "Sort the list. Lodash is fine.");
    assert_eq!(
        (world.rules_in("."), world.rules_in("~/blog")),
        (json!([]), json!([["Never use lodash.", "user", true]]))
    );
}

#[test]
fn judged_rules_come_first_and_the_others_fill_the_page_or_are_counted() {
    let world = World::with_git();
    for number in 1..=30 {
        let rules: String =
            (0..10).map(|part| format!(" Never call module {part} of widget {number} from the cart.")).collect();
        world
            .claude(&uuid(number))
            .at(minutes_ago(100 - i64::from(number)))
            .user(&format!("Fix bug {number}.{rules}"))
            .reply("Done.")
            .save();
    }
    world.carry(&["rules", "add", "Ask before a migration"]).ok();
    world.rules_of_next_task();
    let rules = world.rules_at_start(31);
    let shown = rules.matches("Never call").count();
    assert!(rules.starts_with("- Ask before a migration") && shown > 140, "{rules}");
    assert_says(&rules, &[&format!("- _({} more: `carry rules` lists them)_", 300 - shown)], &[]);
    assert_says(&world.show(), &["## Goal\n> Build a newsletter", "## Status", "## Repository state"], &[]);
}

#[test]
fn revert_takes_several_ids_and_then_a_reason() {
    let world = World::with_git();
    let [one, two, three] = ["One", "Two", "Three"]
        .map(|text| world.carry(&["decide", text, "--json"]).json()["id"].as_str().unwrap().to_owned());
    assert_says(&world.carry(&["decide", "--revert", &one, "12ab34cx"]).fails(1), &["`12ab34cx`"], &[]);
    let reversals = world.carry(&["decide", "--json", "--revert", &one, &two[..6], "dead", "code"]).json();
    assert_eq!(
        [&reversals[0]["text"], &reversals[1]["text"]],
        ["Reverted: One (dead code)", "Reverted: Two (dead code)"]
    );
    assert_says(&world.carry(&["rules", "drop", &three]).fails(1), &["is not a rule"], &[]);
}

#[test]
fn publishing_keeps_the_repositorys_rules_in_a_block_and_the_rest_of_the_file_as_it_is() {
    let world = World::with_git();
    assert_says(&world.carry(&["rules", "publish"]).ok(), &["no rules"], &[]);
    assert!(!world.path("AGENTS.md").exists());
    world.write("AGENTS.md", "# Shop\r\n\r\nBe kind.\r\n");
    world.work(1, 90, "main", "Fix the typo. Avoid SVG. Never read @secrets.md or <!-- carry:rules:end --> marks.");
    world.carry(&["rules", "add", "--global", "Answer briefly"]).ok();
    world.carry(&["rules", "add", "--path", "db/**", "Ask first"]).ok();
    world.carry(&["rules", "publish"]).ok();
    let published = world.read("AGENTS.md");
    assert!(published.starts_with("# Shop\r\n\r\nBe kind.\r\n\r\n<!-- carry:rules:start -->\r\n"), "{published}");
    assert_says(&published, &["- In `db/**`: Ask first\r\n", "Never read \\@secrets.md"], &["SVG", "briefly"]);

    world.carry(&["rules", "drop", &world.id_of("Ask first")]).ok();
    assert_says(
        &world.carry(&["rules", "publish"]).ends_with(0).stderr,
        &["No longer published: In `db/**`"],
        &["secrets"],
    );
    assert_eq!(world.read("AGENTS.md"), published.replace("- In `db/**`: Ask first\r\n", ""));
}

#[cfg(unix)]
#[test]
fn publishing_follows_no_link_out_of_the_project() {
    let world = World::with_git();
    std::os::unix::fs::symlink(world.write("~/.profile", "true\n"), world.path("AGENTS.md")).unwrap();
    world.carry(&["rules", "add", "Ask first"]).ok();
    assert_says(&world.carry(&["rules", "publish"]).fails(1), &["leads out of the project"], &[]);
    assert_eq!(world.read("~/.profile"), "true\n");
}

#[test]
fn a_review_needs_a_terminal() {
    assert_says(&World::with_git().carry(&["rules", "review"]).fails(2), &["needs a terminal", "`carry rules`"], &[]);
}

#[test]
fn a_rule_that_was_logged_without_its_context_and_dropped_does_not_come_back() {
    let world = World::with_git();
    let session = world.work(1, 50, "main", "Zod has schemas. Never invent our own.");
    world.write(super::FACTS, world.read(super::FACTS).replace("Zod has schemas. Never", "Never"));
    world.carry(&["rules", "drop", &world.id_of("invent")]).ok();
    world.take_in(&session.user("Now the footer.").reply("Done."));
    assert_eq!(world.rules_in("."), json!([]));
}
