//! A new pattern is erased from all that was kept, and the record works as before.

use std::fs;

use super::{FACTS, TARGETS, assert_says, with_word_everywhere};
use crate::harness::{World, minutes_ago, section, uuid};

const STATE: &str = ".git/carry/local/state.json";
const USER: &str = "~/.config/carry/config.toml";
const USER_RULES: &str = "~/.local/share/carry/rules/record/facts.jsonl";

fn hide(world: &World, settings: &str, pattern: &str) {
    let targets = if settings == USER { TARGETS } else { "" };
    world.write(settings, format!("{targets}[redact]\nextra_patterns = ['{pattern}']\n"));
}

fn masked(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| text.replace("Swordfish", "[REDACTED:custom]")).collect()
}

#[test]
fn a_pattern_of_the_users_leaves_every_file_and_changes_no_rule() {
    let world = with_word_everywhere("Swordfish");
    let (in_force, entries) = (world.in_force(), world.entry_lines().len());
    hide(&world, USER, "Swordfish");
    assert_eq!(world.carry(&["show"]).ends_with(0).stderr, "");
    assert!(world.read(FACTS).contains("Swordfish"), "a command that only reads has written");

    let told = world.carry(&["activate"]).ends_with(0).stderr;
    assert_says(&told, &["published in ./AGENTS.md"], &["warning", "An edit"]);
    world.assert_erased("swordfish");
    assert_says(&world.read("AGENTS.md"), &["# Agents\n", "- Always tag [REDACTED:custom] releases."], &[]);

    assert_eq!(world.carry(&["activate"]).cwd(world.path("~/side")).ends_with(0).stderr, "");
    assert_eq!((world.in_force(), world.entry_lines().len()), (masked(&in_force), entries));
    assert_says(&world.show(), &["Half of [REDACTED:custom] is out."], &["memory file"]);
    assert_says(&world.read("~/.agent/handoffs/side.md"), &["[REDACTED:custom]"], &["another writer"]);
    let log = world.carry(&["log"]).ok();
    assert_says(&log, &["claude-deploy-the-redacted-custom-build"], &[]);
}

#[test]
fn a_pattern_of_the_projects_leaves_the_users_rules_and_other_projects_alone() {
    let world = with_word_everywhere("swordfish");
    world.write("~/blog/post.md", "");
    world.carry(&["decide", "Write about swordfish."]).cwd(world.path("~/blog")).ok();
    let of_others = |world: &World| {
        let mut files = world.kept_with("swordfish");
        files.retain(|file| file.to_string_lossy().contains("blog") || *file == world.path(USER_RULES));
        files
    };
    let others = of_others(&world);
    hide(&world, ".carry.toml", "swordfish");
    world.carry(&["activate"]).ok();
    assert_eq!(world.kept_with("swordfish"), others);

    world.carry(&["activate"]).env("CARRY_REDACT_EXTRA_PATTERNS", "swordfish").ok();
    assert_eq!(world.kept_with("swordfish"), others);

    // The same pattern reaches all projects once it is the user's.
    hide(&world, USER, "swordfish");
    world.carry(&["activate"]).ok();
    world.assert_erased("swordfish");
    assert_says(&world.read("~/blog/.carry/handoff.md"), &["Write about [REDACTED:custom]."], &[]);
    assert_says(&world.read(USER_RULES), &["Never say [REDACTED:custom] aloud."], &["swordfish"]);
}

#[cfg(unix)]
#[test]
fn a_visitors_pattern_erases_nothing() {
    let world = World::with_git();
    world.carry(&["decide", "Sell swordfish."]).ok();
    hide(&world, "~/blog/.carry.toml", "swordfish");
    world.claude(&uuid(1)).cwd("~/blog").user("Write about swordfish.").reply("Done.").save();
    world.stand_in("codex", "");
    world.carry(&["to", "codex", &uuid(1), "--here"]).ok();
    assert_says(&world.read(FACTS), &["Sell swordfish."], &["about swordfish"]);
}

#[test]
fn a_sweep_is_done_once_and_again_if_its_pattern_was_away() {
    let world = World::with_git();
    world.work(1, 90, "main", "Deploy the swordfish build.");
    hide(&world, USER, "swordfish");
    world.carry(&["activate"]).ok();
    let planted = world.write(".carry/launches/old.md", "swordfish");
    world.carry(&["activate"]).ok();
    assert_eq!(world.kept_with("swordfish"), [planted]);

    fs::remove_file(world.path(USER)).unwrap();
    world.carry(&["decide", "Sell swordfish."]).ok();
    hide(&world, USER, "swordfish");
    world.carry(&["activate"]).ok();
    world.assert_erased("swordfish");
}

#[test]
fn a_sweep_that_was_cut_short_is_finished_and_is_taken_for_no_edit() {
    // Each of these is put back as it was, and the mark is taken away, which is written last.
    for unswept in ["side/.carry", "revisions", "handoffs", "record", "files.jsonl"] {
        let world = with_word_everywhere("Swordfish");
        let (in_force, before) = (world.in_force(), world.files());
        hide(&world, USER, "Swordfish");
        world.carry(&["activate"]).ok();
        for (file, bytes) in before {
            if file.to_string_lossy().replace('\\', "/").contains(unswept) && file.exists() {
                world.write(file, bytes);
            }
        }
        world.write(STATE, world.read(STATE).replace("swept", "unknown"));
        let told = world.carry(&["activate"]).cwd(world.path("~/side")).ends_with(0).stderr;
        assert_eq!((unswept, told.as_str(), world.in_force()), (unswept, "", masked(&in_force)));
        world.assert_erased("swordfish");
    }
}

#[test]
fn an_edit_that_waits_in_another_work_tree_or_an_editor_counts_as_it_was_meant() {
    let world = with_word_everywhere("swordfish");
    let page = world.read("~/side/.carry/handoff.md");
    let edited = page.replace("## Rules\n", "## Rules\n- Always chill the swordfish.\n");
    world.write("~/side/.carry/handoff.md", &edited);
    let open_in_editor = world.read(".carry/handoff.md");
    hide(&world, USER, "swordfish");
    world.carry(&["activate"]).ok();
    world.assert_erased("swordfish");

    let told = world.carry(&["activate"]).cwd(world.path("~/side")).ends_with(0).stderr;
    assert_eq!(told, "An edit of the handoff added the rule \"Always chill the [REDACTED:custom].\"\n");
    let without = open_in_editor.lines().filter(|line| !line.starts_with("- Always tag"));
    world.write(".carry/handoff.md", Vec::from_iter(without).join("\n"));
    let told = world.carry(&["activate"]).ends_with(0).stderr;
    assert_eq!(told, "An edit of the handoff revoked the rule \"Always tag [REDACTED:custom] releases.\"\n");
    world.assert_erased("swordfish");
}

#[test]
fn the_reversal_of_a_rule_does_not_reach_one_that_now_reads_alike() {
    let world = World::with_git();
    let old = world.carry(&["decide", "--rule", "Bill the account ACME-1.", "--json"]).json();
    world.carry(&["decide", "--rule", "Bill the account ACME-2."]).ok();
    world.carry(&["decide", "--revert", old["id"].as_str().unwrap()]).ok();
    assert_eq!(world.in_force(), ["Bill the account ACME-2."]);
    hide(&world, USER, r"ACME-\d");
    world.carry(&["activate"]).ok();
    assert_eq!(world.in_force(), ["Bill the account [REDACTED:custom]."]);
    world.assert_erased("acme-");
}

#[test]
fn what_an_edit_deleted_stays_away() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user("Fix the login page. The ticket for it is ACME-42 on the old board.");
    world.take_in(&session.reply("Fixed."));
    world.carry(&["handoff", "--brief", "-"]).stdin("## Pending\n- Close ACME-42 today\n- Add tests\n").ok();
    world.edit(" The ticket for it is ACME-42 on the old board.", "");
    world.edit("- [ ] Close ACME-42", "- [x] Close ACME-42");
    world.carry(&["activate"]).ok();
    assert!(world.read(FACTS).contains("dismissed"));
    hide(&world, USER, r"ACME-\d+");
    for _ in 0..2 {
        world.carry(&["activate"]).ok();
        assert_says(&world.read(".carry/handoff.md"), &["Fix the login page.", "Add tests"], &["Close", "old board"]);
    }
    world.assert_erased("acme");
}

#[test]
fn a_pattern_that_matches_ids_and_keywords_leaves_the_store_working() {
    let keywords = "typed|rule|user|shell|answered|failed|modified|repository|claude|main|choice";
    for pattern in ["[a-f0-9]{8}", "(?i)session", r"\d{4}", keywords] {
        let world = with_word_everywhere("swordfish");
        let in_force = world.in_force();
        hide(&world, ".carry.toml", pattern);
        assert_says(&world.carry(&["activate"]).ends_with(0).stderr, &[], &["warning", "An edit"]);
        assert_eq!(world.carry(&["activate"]).cwd(world.path("~/side")).ends_with(0).stderr, "", "{pattern}");
        assert_eq!(world.in_force(), in_force, "{pattern}");
        assert_says(&world.show(), &["Half of swordfish is out.", "was refused"], &[]);

        world.edit("## Rules\n", "## Rules\n- Always chill the fish.\n");
        let log = world.carry(&["decisions", "--json"]).json();
        let tagging = log.as_array().unwrap().iter().find(|entry| entry["text"] == "Always tag swordfish releases.");
        world.carry(&["decide", "--revert", tagging.unwrap()["id"].as_str().unwrap()]).ok();
        assert_says(section(&world.show(), "Rules"), &["Always chill the fish.", "Never say"], &["Always tag"]);

        fs::remove_dir_all(world.path("~/.claude/projects")).unwrap();
        assert_says(&world.carry(&["recall", "refused"]).ok(), &["swordfish was refused"], &[]);
    }
}

#[test]
fn a_pattern_that_matches_everything_only_masks() {
    let world = World::with_git();
    world.work(1, 90, "main", "Deploy the swordfish build. Always write tests.");
    let page = world.show();
    hide(&world, ".carry.toml", r"\w+");
    assert_says(&world.carry(&["activate"]).ends_with(0).stderr, &[r"warning: the pattern `\w+`"], &[]);
    assert!(!world.read(".carry/handoff.md").contains("swordfish"));
    fs::remove_file(world.path(".carry.toml")).unwrap();
    assert_eq!(world.show(), page);
}

#[test]
fn files_that_git_tracks_keep_their_words() {
    let world = World::with_git();
    world.work(1, 90, "main", "Deploy the swordfish build.");
    world.git_at(minutes_ago(50), &["worktree", "add", "-qb", "side", "../side"]);
    let tracked = [world.write(".carry/notes.md", "swordfish"), world.write("~/side/.carry/plan.md", "swordfish")];
    world.git(&["add", "-f", ".carry/notes.md"]);
    world.git(&["-C", "../side", "add", "-f", ".carry/plan.md"]);
    hide(&world, USER, "swordfish");
    world.carry(&["activate"]).ok();
    assert_eq!(world.kept_with("swordfish"), tracked);
}
