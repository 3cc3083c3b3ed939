use std::fs;

use carry_core::Timestamp;

use super::{assert_says, with_side_branch};
use crate::harness::{World, minutes_ago, section, uuid};

#[test]
fn a_session_is_split_where_the_branch_changed() {
    for recorded in [true, false] {
        let world = World::with_git();
        world.git_at(minutes_ago(50), &["checkout", "-qb", "feature/pay"]);
        let session = if recorded { world.claude(&uuid(1)) } else { world.codex(&uuid(1)) };
        let session = session.user("Build the cart page.").creates("cart.rs").reply("Built.");
        let session = session
            .at(minutes_ago(40))
            .branch("feature/pay")
            .user("Add card payments.")
            .creates("pay.rs")
            .reply("Added.");
        let handoff = world.take_in(&session);
        assert_says(section(&handoff, "Files changed"), &["pay.rs"], &["cart.rs"]);
        assert_says(section(&handoff, "Background"), &["Build the cart page.", "cart.rs"], &[]);
        assert_says(&world.carry(&["show", "--branch", "main"]).ok(), &["cart.rs"], &["pay.rs", "card payments"]);
        assert!(world.path(".git/carry/branches/feature__pay/handoff.md").exists());

        // The split outlives the reflog.
        world.git(&["reflog", "expire", "--expire=now", "--all"]);
        let handoff = world.take_in(&session.user("Add refunds as well.").reply("Added."));
        assert_says(section(&handoff, "Files changed"), &["pay.rs"], &["cart.rs"]);
    }
}

#[test]
fn a_new_branch_starts_with_background_and_the_lasting_rules() {
    let world = World::with_git();
    world.work(1, 100, "main", "Build the cart page. Always write tests.");
    world.git_at(minutes_ago(90), &["branch", "side"]);
    world.work(2, 80, "main", "Restyle the footer. Never use inline styles.");
    world.git_at(minutes_ago(70), &["checkout", "-q", "side"]);
    world.carry(&["activate"]).ok();
    assert_says(
        &world.read(".carry/handoff.md"),
        &["## Background", "Build the cart page.", "Always write tests.", "Never use inline styles."],
        &["footer"],
    );
    world.work(3, 60, "side", "Add coupons to the cart.");
    assert_says(&world.show(), &["Always write tests."], &["## Background"]);
}

#[test]
fn a_renamed_branch_and_a_moved_repository_keep_their_memory() {
    let world = with_side_branch();
    world.git(&["branch", "-m", "side", "feature/Coupons"]);
    assert_says(&world.show(), &["feature/Coupons", "Add coupons now.", "I chose a table", "Always write tests."], &[]);
    world.carry(&["activate"]).ok();

    let moved = world.home.join("moved");
    fs::rename(&world.project, &moved).unwrap();
    let path = world.carry(&["handoff"]).cwd(&moved).ok();
    assert_says(&world.read(path.trim()), &["# Handoff: moved", "I chose a table", "`./coupon.rs`"], &[]);
}

#[test]
fn removing_a_worktree_and_cleaning_lose_nothing() {
    let world = World::with_git();
    world.work(1, 100, "main", "Build the cart page.");
    world.git_at(minutes_ago(90), &["worktree", "add", "-q", "-b", "side", "../side"]);
    let session = world.codex(&uuid(2)).cwd("~/side").branch("side").user("Add coupons now. Never log a coupon.");
    world.take_in(&session.creates("coupon.rs").reply("Added."));
    assert_says(&world.read("~/side/.carry/handoff.md"), &["# Handoff: shop · side", "`./coupon.rs`"], &[]);
    assert_eq!(world.git(&["status", "--porcelain"]), "");

    world.git(&["worktree", "remove", "../side"]);
    world.git(&["clean", "-qxfd"]);
    assert_says(&world.carry(&["show", "--branch", "side"]).ok(), &["Never log a coupon.", "`./coupon.rs`"], &[]);
    world.carry(&["activate"]).ok();
    assert_says(
        &world.read(".carry/handoff.md"),
        &["Build the cart page.", "Never log a coupon."],
        &["coupons", "coupon.rs"],
    );
}

#[test]
fn a_detached_head_has_a_handoff_that_a_branch_made_there_inherits() {
    let world = World::with_git();
    world.git_at(minutes_ago(90), &["checkout", "-q", "--detach"]);
    world.work(1, 80, "HEAD", "Find the slow query. Never touch production.");
    let commit = world.git(&["rev-parse", "--short=7", "HEAD"]);
    assert_says(&world.show(), &[&format!("detached-{}", commit.trim()), "Find the slow query."], &[]);
    world.git_at(minutes_ago(70), &["checkout", "-qb", "fix"]);
    assert_says(&world.show(), &["· fix", "Find the slow query.", "Never touch production."], &[]);
}

#[test]
fn a_rebase_in_progress_is_still_its_branch() {
    let world = with_side_branch();
    world.git(&["checkout", "-q", "main"]);
    world.write("coupon.rs", "other");
    world.git(&["add", "."]);
    world.git(&["commit", "-qm", "Conflict"]);
    world.git(&["checkout", "-q", "side"]);
    let mut rebase = world.command("git");
    rebase.env("PATH", std::env::var_os("PATH").unwrap()).args([
        "-c",
        "user.name=Dev",
        "-c",
        "user.email=dev@example.test",
        "rebase",
        "main",
    ]);
    assert!(!rebase.output().unwrap().status.success());
    assert_says(&world.show(), &["· side", "A rebase is in progress", "Conflicts: `./coupon.rs`"], &[]);
}

#[test]
fn work_from_before_git_init_moves_into_the_repository() {
    let world = World::new();
    world.work(1, 80, "", "Sketch the data model. Never store card numbers.");
    assert_says(&world.show(), &["Sketch the data model."], &["## Repository state"]);
    world.git(&["init", "-qb", "trunk"]);
    assert_says(&world.show(), &["· trunk", "Never store card numbers.", "No commits yet"], &[]);
    world.carry(&["sync"]).ok();
    assert_says(
        &world.read(".git/carry/branches/trunk/handoff.md"),
        &["Sketch the data model.", "Never store card numbers."],
        &[],
    );
    assert_eq!(fs::read_dir(world.path("~/.local/share/carry/projects")).unwrap().count(), 0);
}

#[test]
fn only_an_edit_that_git_shows_no_sign_of_is_to_be_checked() {
    let world = World::with_git();
    world.write(".gitignore", "*.log\n");
    world.commit(10, "committed.rs");
    for file in ["open.rs", "ignored.log"] {
        world.write(file, "");
    }
    let session = world.claude(&uuid(1)).user("Add the four files.");
    let session = ["committed.rs", "open.rs", "ignored.log", "lost.rs"]
        .into_iter()
        .fold(session, |session, file| session.creates(file));
    let handoff = world.take_in(&session.reply("Added."));
    let warning = handoff.lines().find(|line| line.contains("**Check these:**")).unwrap();
    assert_says(warning, &["lost.rs"], &["committed.rs", "open.rs", "ignored.log"]);
}

#[test]
fn a_repository_that_cannot_be_read_is_not_called_clean() {
    let world = World::with_git();
    world.write(".git/index", "not an index, though long enough to be taken for the start of one");
    let handoff = world.take_in(&world.claude(&uuid(1)).user("Build the cart page.").reply("Built."));
    assert_says(section(&handoff, "Repository state"), &["could not be read"], &["nothing\n"]);
}

#[test]
fn a_switch_in_the_second_that_a_turn_ended_in_follows_it_unless_the_turn_made_it() {
    let times = regex::Regex::new(r"\d{4}-[\d-]+T[\d:.]+Z").unwrap();
    for (command, branch) in [("ls", "main"), ("git switch -c side", "side")] {
        let world = World::with_git();
        let start = minutes_ago(50).millis() / 1000 * 1000 + 500;
        let session = world.codex(&uuid(1)).at(Timestamp::from_millis(start)).user("Build the cart page.");
        let session = session.shell(command, 0, "").reply("Built.");
        let ended = world.carry(&["export", session.save().to_str().unwrap(), "--json"]).json().to_string();

        let ended = times.find_iter(&ended).filter_map(|time| Timestamp::parse(time.as_str())).max().unwrap();
        world.git_at(ended, &["checkout", "-qb", "side"]);
        assert_eq!(world.carry(&["handoff", &uuid(1), "--json"]).json()["branch"], branch);
    }
}

#[test]
fn a_branch_that_is_renamed_before_its_first_commit_keeps_its_work() {
    for is_saved_before in [true, false] {
        let world = World::new();
        world.git(&["init", "-qb", "master"]);
        let session = world.claude(&uuid(1)).branch("master").user("Sketch the data model.").reply("Sketched.");
        if is_saved_before {
            assert_says(&world.take_in(&session), &["· master", "No commits yet"], &[]);
        }
        world.git(&["branch", "-m", "main"]);
        world.commit(0, "model.rs");
        world.take_in(&session);
        assert_says(&world.read(".carry/handoff.md"), &["· main", "Sketch the data model."], &[]);
    }
}

#[test]
fn until_a_branch_is_activated_its_handoff_is_read_from_the_store() {
    let world = with_side_branch();
    world.git(&["checkout", "-q", "main"]);
    let status = world.carry(&["status", "--json"]).json();
    assert_says(&world.read(status["handoff"]["path"].as_str().unwrap()), &["· main\n"], &["coupon"]);
}

#[test]
fn reftables_and_a_sparse_index_are_read_through_git() {
    let path = std::env::var_os("PATH").unwrap();
    for setup in ["init -qb main --ref-format=reftable", "init -qb main"] {
        let world = World::new();
        // Git has had reftables since 2.45.
        if !world.command("git").env("PATH", &path).args(setup.split(' ')).output().unwrap().status.success() {
            continue;
        }
        world.commit(100, "far/away.rs");
        world.git_at(minutes_ago(90), &["sparse-checkout", "set", "--cone", "--sparse-index", "src"]);
        world.git_at(minutes_ago(80), &["checkout", "-qb", "side"]);
        world.write("src/cart.rs", "");
        world.codex(&uuid(1)).user("Build the cart page.").creates("src/cart.rs").reply("Built.").save();
        let handoff = world.carry(&["handoff", "--stdout"]).env("PATH", &path).ok();
        assert_says(section(&handoff, "Repository state"), &["`side`", "`./src/cart.rs`"], &["away.rs`"]);

        let without_git = world.carry(&["handoff", "--stdout"]).ok();
        assert_says(&without_git, &["Build the cart page.", "not on PATH"], &["nothing\n"]);
    }
}

#[test]
fn a_name_that_is_used_again_is_a_new_branch_unless_it_came_back_from_the_remote() {
    for from in ["main", "origin/side"] {
        let world = with_side_branch();
        for step in ["update-ref refs/remotes/origin/side side", "checkout -q main", "branch -qD side"] {
            world.git_at(minutes_ago(60), &Vec::from_iter(step.split(' ')));
        }
        world.git_at(minutes_ago(50), &["checkout", "-qb", "side", from]);
        world.carry(&["activate"]).ok();
        if from != "main" {
            assert_says(&world.show(), &["Add coupons now.", "I chose a table"], &[]);
            continue;
        }
        assert_says(&world.show(), &["## Background", "Always write tests."], &["oupon"]);
        world.work(3, 40, "side", "Restyle the footer. Avoid inline styles.");
        let retired = format!("side until {}", minutes_ago(50).date());
        assert_says(&world.carry(&["log"]).ok(), &[&retired], &[]);
        assert_says(&world.carry(&["show", "--branch", &retired]).ok(), &["I chose a table"], &["inline"]);
        assert_says(&world.show(), &["Avoid inline styles."], &["oupon"]);
    }
}
