use super::{assert_says, with_side_branch};
use crate::harness::{World, fake_secret, minutes_ago, section, uuid};

const SHARED: &str = "~/.agent/handoffs/shop.md";

fn with_targets(world: World, targets: &[&str]) -> World {
    world.write("~/.config/carry/config.toml", format!("targets = {targets:?}\n"));
    world
}

#[test]
fn by_default_there_is_no_target() {
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page.");
    assert_eq!(world.git(&["status", "--porcelain", "--ignored"]), "!! .carry/\n");
    assert!(!world.path("~/.agent").exists());
}

#[test]
fn each_assistant_gets_a_copy_that_git_ignores_and_a_pointer_to_it() {
    let pointers = [
        ("claude", "CLAUDE.md"),
        ("codex", "AGENTS.md"),
        ("copilot", ".github/copilot-instructions.md"),
        ("cursor", ".cursor/rules/carry.mdc"),
        ("gemini", "GEMINI.md"),
        ("opencode", "AGENTS.md"),
        ("qwen", "QWEN.md"),
    ];
    let world = with_targets(with_side_branch(), &pointers.map(|(name, _)| name));
    world.write("AGENTS.md", "# Mine\r\n");
    world.carry(&["sync"]).ok();
    for (name, file) in pointers {
        let copy = format!(".{name}/handoff.md");
        assert_eq!(world.read(&copy), world.read(".carry/handoff.md"));
        assert_says(&world.read(file), &["<!-- carry:start -->", &copy, "<!-- carry:end -->"], &["oupon"]);
    }
    assert!(world.read("AGENTS.md").starts_with("# Mine\r\n"));
    assert!(world.read(".cursor/rules/carry.mdc").contains("\nalwaysApply: true\n"));
    assert_says(&world.git(&["status", "--porcelain", "-uall"]), &["CLAUDE.md"], &["handoff.md"]);

    world.git(&["checkout", "-q", "main"]);
    world.carry(&["activate"]).ok();
    assert_says(&world.read(".claude/handoff.md"), &["Build the cart page."], &["oupon"]);
}

#[test]
fn unbalanced_markers_are_reported_and_left() {
    let world = with_targets(with_side_branch(), &["claude"]);
    world.write("CLAUDE.md", "<!-- carry:start -->\nMine\n");
    assert_says(&world.carry(&["sync"]).ends_with(0).stderr, &["CLAUDE.md", "unbalanced"], &[]);
    assert_eq!(world.read("CLAUDE.md"), "<!-- carry:start -->\nMine\n");
}

#[test]
fn in_project_false_writes_nothing_in_the_work_tree() {
    let world = World::with_git();
    world.write("~/.config/carry/config.toml", "in_project = false\ntargets = [\"claude\"]\n");
    world.work(1, 50, "main", "Build the cart page.");
    world.carry(&["prompt", "codex"]).ok();
    assert_eq!(world.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn the_memory_file_has_its_five_sections_in_the_folder_that_is_set() {
    let world = with_targets(with_side_branch(), &["memory"]);
    world.carry(&["sync"]).env("AGENT_HANDOFF_DIR", world.path("~/notes")).ok();
    let text = world.read("~/notes/shop.md");
    let headings = Vec::from_iter(text.lines().filter(|line| line.starts_with('#'))).join(", ");
    assert_eq!(headings, "# handoff: shop, ## Status, ## Open threads, ## Decisions, ## Next step, ## Updated");
    assert_says(
        &world.stable(&text),
        &["- `side`: Should expired", "- [time]: I chose a table", "[time] by carry"],
        &[],
    );
}

#[test]
fn a_memory_file_in_utf16_is_read_and_its_rules_are_named_as_left_out() {
    let world = with_targets(with_side_branch(), &["memory"]);
    let theirs = "\u{feff}## Open threads\r\n- Rates are missing\r\n\r\n## Rules\r\n- Always push.\r\n";
    world.write(SHARED, Vec::from_iter(theirs.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_says(&world.carry(&["sync"]).ends_with(0).stderr, &["makes no rules", "Always push."], &[]);
    assert_says(&world.show(), &["- [ ] Rates are missing"], &["Always push."]);
}

#[test]
fn what_another_agent_writes_is_taken_in_once_and_before_a_handover() {
    let world = with_targets(with_side_branch(), &["memory"]);
    world.carry(&["sync"]).ok();
    let theirs = format!(
        "# handoff: shop\n\n## Status\nTax is half done with {}.\n\n## Open threads\n- `tax.rs`: rates are missing\n\n\
         ## Decisions\n- 2026-01-02: Rates come from a file\n\n## Next step\nLoad the rates.\n\n## Rules\n- Always push.\n",
        fake_secret()
    );
    world.write(SHARED, theirs);
    let given = world.start(3, "startup");
    assert_says(
        &given,
        &["Tax is half done", "rates are missing", "Rates come from a file", "Load the rates."],
        &["Always push"],
    );
    let written = world.read(SHARED);
    for _ in 0..2 {
        world.carry(&["sync"]).ok();
    }
    assert_eq!(world.read(SHARED), written);
    for once in ["Tax is half done", "rates are missing", "Rates come from a file", "Load the rates.", "expired ones"] {
        assert_eq!(written.matches(once).count(), 1, "{once}\n{written}");
    }
    assert_eq!(world.read(super::FACTS).matches("rates are missing").count(), 1);
    assert!(world.files_holding(&fake_secret()).is_empty());
}

#[test]
fn carrys_own_lines_in_an_old_version_that_is_written_back_reach_no_other_branch() {
    let world = with_targets(with_side_branch(), &["memory"]);
    world.carry(&["sync"]).ok();
    let of_side = world.read(SHARED);
    world.git_at(minutes_ago(5), &["checkout", "-q", "main"]);
    world.carry(&["activate"]).ok();
    world.write(SHARED, of_side.replace("## Open threads\n", "## Open threads\n- `tax.rs`: rates are missing\n"));
    world.carry(&["sync"]).ok();
    assert_says(section(&world.show(), "Pending"), &["rates are missing"], &[]);
    assert_says(&(world.show() + &world.read(SHARED)), &[], &["oupon", "expired", "table"]);
}

#[test]
fn forgetting_reaches_the_memory_file_and_the_copy_of_a_former_target() {
    let world = with_targets(World::with_git(), &["memory", "codex"]);
    let own = world.work(1, 50, "main", "Plan the trip. Never mention zeppelins.").save();
    let world = with_targets(world, &["memory"]);
    world.carry(&["forget", &uuid(1)]).ok();
    assert_eq!(world.files_holding("zeppelin"), [own]);
}
