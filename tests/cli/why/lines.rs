//! Which edit wrote a line, and what is no evidence of that.

use super::*;

#[test]
fn each_line_goes_to_the_edit_that_wrote_it_and_not_to_one_that_only_had_it() {
    let world = World::with_git();
    cart(&world).save();
    for line in 1..=7 {
        let expected = if line <= 3 { "Add a total." } else { "Add refunds." };
        assert_eq!(requests(&world, &format!("cart.rs:{line}")), [expected], "{line}");
    }
}

#[test]
fn a_line_is_found_after_a_squash_a_rename_and_a_shift() {
    let world = World::with_git();
    world.git(&["switch", "-qc", "refunds"]);
    cart(&world).save();
    commit(&world, 50, "Work");
    world.git(&["switch", "-q", "main"]);
    world.git(&["merge", "-q", "--squash", "refunds"]);
    commit(&world, 40, "Refunds");
    world.git(&["branch", "-qD", "refunds"]);
    world.git(&["mv", "cart.rs", "basket.rs"]);
    assert_eq!(requests(&world, "basket.rs:6"), ["Add refunds."]);
    commit(&world, 30, "Rename");
    world.write("basket.rs", format!("// Prices are in cents.\n{CART}{REFUND}").replace('\n', "\r\n"));
    assert_eq!(requests(&world, "basket.rs:7"), ["Add refunds."]);
    assert_eq!(requests(&world, "basket.rs:1"), NONE);
    assert_eq!(world.carry(&["why", "basket.rs:7", "--json"]).json()["commit"]["subject"], "Refunds");

    // Another file takes the old name.
    world.claude(&uuid(2)).at(minutes_ago(10)).user("Start anew.").writes("cart.rs", "// Empty.\n").save();
    assert_eq!(requests(&world, "basket.rs"), ["Add refunds.", "Add a total."]);
}

#[test]
fn a_rename_that_git_never_saw_is_followed() {
    let by_the_assistant = World::with_git();
    cart(&by_the_assistant).user("Move it.").shell("mkdir src && mv cart.rs src/basket.rs", 0, "").save();
    let by_hand = World::with_git();
    cart(&by_hand).replaces("cart.rs", "shipping_fee", "fee").save();
    for (world, text) in [(&by_the_assistant, format!("{CART}{REFUND}")), (&by_hand, CART.to_owned())] {
        fs::remove_file(world.path("cart.rs")).unwrap();
        world.write("src/basket.rs", text);
        commit(world, 30, "Squashed");
        assert_eq!(requests(world, "src/basket.rs:2"), ["Add a total."]);
    }
    assert_eq!(requests(&by_the_assistant, "src/basket.rs"), ["Move it.", "Add refunds.", "Add a total."]);
}

#[test]
fn what_a_person_typed_or_changed_has_no_evidence() {
    let world = World::with_git();
    cart(&world).save();
    let mine = "\nfn tip() -> u32 {\n    0\n}\n";
    world.write("cart.rs", format!("{CART}{mine}{}", REFUND.replace(" - ", " + ")));
    for line in [5, 6, 7, 10] {
        assert_eq!(requests(&world, &format!("cart.rs:{line}")), NONE, "{line}");
    }
    assert_eq!(requests(&world, "cart.rs:3"), ["Add a total."]);
    assert_eq!(requests(&world, "cart.rs:9"), ["Add refunds."]);
}

#[test]
fn an_edit_of_part_of_a_line_counts_only_if_the_rest_is_unchanged() {
    let world = World::with_git();
    world.write("fees.py", "express = fee(weight, 10)\nfreight = fee(volume, 10)\n");
    commit(&world, 90, "Fees");
    world.claude(&uuid(1)).user("Raise the fees.").replaces("fees.py", "10", "12").save();
    world.write("fees.py", "express = fee(weight, 12)\nfreight = fee(pallets, 12)\n");
    assert_eq!(requests(&world, "fees.py:1"), ["Raise the fees."]);
    assert_eq!(requests(&world, "fees.py:2"), NONE);
}

#[test]
fn an_edit_that_did_not_happen_or_came_too_late_is_no_evidence() {
    let world = World::with_git();
    let write = json!({"file_path": "cart.rs", "content": CART});
    let heredoc = format!("cat > cart.rs <<'EOF'\n{CART}EOF");
    (world.claude(&uuid(1)).user("Try it."))
        .uses("Write", write.clone(), json!("The user doesn't want to proceed with this tool use."))
        .uses("Write", write, json!("<tool_use_error>File has not been read yet.</tool_use_error>"))
        .shell(&heredoc, 1, "")
        .shell(&format!("{heredoc}\nmake"), 1, "sh: cart.rs: Permission denied")
        .shell("grep 'items.iter().map(Item::price).sum()' cart.rs", 0, CART)
        .save();
    world.write("cart.rs", CART);
    commit(&world, 40, "By hand");
    assert_eq!(requests(&world, "cart.rs"), NONE);
    world.claude(&uuid(2)).at(minutes_ago(20)).user("Rewrite it.").writes("cart.rs", CART).save();
    assert_eq!(requests(&world, "cart.rs:2"), NONE);
}

#[test]
fn a_rewritten_file_keeps_the_authors_of_its_old_lines() {
    let world = World::with_git();
    let patch =
        json!({"structuredPatch": [{"lines": [" // Mine, and not committed.", "+// Checked on every order."]}]});
    let text = format!("{CART}{REFUND}// Mine, and not committed.\n// Checked on every order.\n");
    cart(&world).user("Comment it.").uses("Write", json!({"file_path": "cart.rs", "content": text}), patch).save();
    world.write("cart.rs", &text);
    let found = [2, 8, 9].map(|line| requests(&world, &format!("cart.rs:{line}")).join(""));
    assert_eq!(found, ["Add a total.", "", "Comment it."]);
}

#[test]
fn a_line_in_the_middle_of_a_large_file_is_found_also_once_the_session_is_gone() {
    let world = World::with_git();
    let table = String::from_iter((1..=3_000).map(|row| format!("RATE_{row} = {}\n", row * 7)));
    let session = (world.claude(&uuid(1)).user("Write the rates.").writes("rates.py", &table))
        .user("Copy them.")
        .shell(&format!("cd src && cat > copy.py <<'EOF'\n{table}EOF\nmake test"), 2, "1 test failed")
        .save();
    world.write("rates.py", &table);
    world.write("src/copy.py", &table);
    let check = || {
        assert!(world.carry(&["why", "rates.py:1500"]).ok().contains("> +RATE_1500 = 10500\n"));
        assert_eq!(requests(&world, "src/copy.py:1500"), ["Copy them."]);
    };
    check();
    assert!(!world.carry(&["handoff", "--stdout"]).ok().contains("RATE_1500"));
    world.carry(&["handoff"]).ok();
    fs::remove_file(session).unwrap();
    check();
}
