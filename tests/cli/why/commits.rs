//! Which turns are in a commit.

use super::*;

#[test]
fn a_squash_has_the_turns_of_several_sessions_and_none_that_were_overwritten() {
    let world = World::with_git();
    (cart(&world).user("Try a banner.").replaces("README.md", "# Shop\n", "# Shop\nNow with free returns!\n"))
        .user("Drop the banner.")
        .replaces("README.md", "Now with free returns!\n", "")
        .save();
    let patch = "*** Begin Patch\n*** Update File: README.md\n@@\n # Shop\n+Refunds keep the fee.\n*** End Patch";
    let command = format!("apply_patch <<'EOF'\n{patch}\nEOF");
    world.codex(&uuid(2)).at(minutes_ago(40)).user("Document it.").shell(&command, 0, "Success.").reply("Done.").save();
    world.write("README.md", "# Shop\nRefunds keep the fee.\n");
    commit(&world, 30, "Refunds");
    world.git(&["tag", "-am", "Release", "v1"]);
    for revision in ["HEAD", "v1", "main", &world.git(&["rev-parse", "HEAD"])[..7]] {
        assert_eq!(requests(&world, revision), ["Document it.", "Add refunds.", "Add a total."], "{revision}");
    }
    assert!(world.carry(&["why", "HEAD~"]).ok().contains("No edit on record is in this commit."));
    world.write("v1", "A file wins.\n");
    assert_eq!(world.carry(&["why", "v1", "--json"]).json()["file"], "v1");
}

#[test]
fn removals_and_moves_count_and_each_commit_has_only_its_own() {
    let world = World::with_git();
    let session = cart(&world);
    commit(&world, 50, "Cart");
    let session = session.at(minutes_ago(45)).user("Drop refunds.").replaces("cart.rs", REFUND, "");
    world.write("cart.rs", CART);
    commit(&world, 40, "No refunds");
    (session.at(minutes_ago(35)).user("Rename it.").shell("git mv cart.rs basket.rs", 0, ""))
        .user("Delete the readme.")
        .shell("rm README.md", 0, "")
        .save();
    world.git(&["mv", "cart.rs", "basket.rs"]);
    world.git(&["rm", "-q", "README.md"]);
    commit(&world, 30, "Tidy");
    assert_eq!(requests(&world, "HEAD~2"), ["Add refunds.", "Add a total."]);
    assert_eq!(requests(&world, "HEAD~1"), ["Drop refunds."]);
    assert_eq!(requests(&world, "HEAD"), ["Delete the readme.", "Rename it."]);

    // A person types again what the assistant once wrote.
    world.write("basket.rs", format!("{CART}{REFUND}"));
    commit(&world, 20, "By hand");
    assert_eq!(requests(&world, "HEAD"), NONE);
    assert_eq!(requests(&world, "basket.rs:6"), NONE);
}

#[test]
fn a_rebase_and_a_merge_lose_nothing() {
    let world = World::with_git();
    world.git(&["switch", "-qc", "refunds"]);
    cart(&world).save();
    commit(&world, 50, "Cart");
    for (minutes, step) in [(40, &["rebase", "-q", "main", "refunds"][..]), (20, &["merge", "-qm", "Merge", "refunds"])]
    {
        world.git(&["switch", "-q", "main"]);
        world.write("README.md", format!("# Shop {minutes}\n"));
        commit(&world, minutes, "Title");
        world.git_at(minutes_ago(minutes - 5), step);
        assert_eq!(requests(&world, "HEAD"), ["Add refunds.", "Add a total."]);
        let line = world.carry(&["why", "cart.rs:6", "--json"]).json();
        assert_eq!((&line["commit"]["subject"], &line["turns"][0]["turn"]), (&json!("Cart"), &json!(2)));
    }
}
