//! Edits that fit a line but did not write it: those of another branch, another place or another time.

use super::*;

const SHOP: &str = "def total(items):\n    return sum(items)\n\n\ndef refund(order):\n    return order.paid\n\n\ndef ship(box):\n    return box.weight\n";
const GUARD: &str = "    require_login(current_user)\n";
const PAID: &str = "    return order.paid\n";

fn shop() -> World {
    let world = World::with_git();
    world.write("shop.py", SHOP);
    commit(&world, 90, "Shop");
    world
}

fn guarded(line: &str) -> String {
    SHOP.replace(line, &format!("{GUARD}{line}"))
}

fn guards_refunds(world: &World) -> SessionBuilder<'_> {
    world.claude(&uuid(1)).user("Guard refunds.").replaces("shop.py", PAID, &format!("{GUARD}{PAID}"))
}

/// Commits `text` on a new branch, as a session that started `minutes` ago wrote it, and goes back to `main`.
fn on_branch(world: &World, name: &str, minutes: i64, text: &str, edit: impl Fn(SessionBuilder) -> SessionBuilder) {
    world.git_at(minutes_ago(minutes + 1), &["switch", "-qc", name]);
    edit(world.claude(&uuid(minutes as u32)).branch(name).at(minutes_ago(minutes)).user(name)).save();
    world.write("shop.py", text);
    commit(world, minutes - 5, &format!("Work on {name}"));
    world.git_at(minutes_ago(minutes - 6), &["switch", "-q", "main"]);
}

fn squash(world: &World, name: &str) {
    world.git(&["merge", "-q", "--squash", name]);
    commit(world, 10, "Take it");
}

#[test]
fn of_two_branches_with_one_edit_the_merged_one_is_named_or_else_both() {
    let text = SHOP.replace("order.paid", "order.paid - fee");
    for (merged, rewrites, differ) in
        [("a", false, true), ("b", false, true), ("b", true, true), ("a", false, false), ("a", true, false)]
    {
        let world = shop();
        for (name, minutes) in [("a", 60), ("b", 40)] {
            if differ {
                world.write(format!("{name}.txt"), name);
            }
            on_branch(&world, name, minutes, &text, |session| match rewrites {
                true => session.writes("shop.py", &text),
                false => session.replaces("shop.py", "order.paid", "order.paid - fee"),
            });
        }
        squash(&world, merged);
        let expected = if differ { vec![merged] } else { vec!["b", "a"] };
        for subject in ["shop.py:6", "HEAD"] {
            assert_eq!(requests(&world, subject), expected, "{subject} {rewrites}");
        }
        assert_eq!(world.carry(&["why", "shop.py:6"]).ok().contains("which was kept"), !differ);
        world.git(&["branch", "-qD", "a", "b"]);
        assert!(requests(&world, "shop.py:6").contains(&merged.to_owned()));
    }
}

#[test]
fn an_edit_that_is_made_again_on_the_branch_of_the_commit_wins() {
    let world = shop();
    on_branch(&world, "a", 80, &guarded(PAID), |it| it.replaces("shop.py", PAID, &format!("{GUARD}{PAID}")));
    guards_refunds(&world).save();
    world.write("shop.py", guarded(PAID));
    assert_eq!(requests(&world, "shop.py:6"), ["Guard refunds."]);
    commit(&world, 10, "Guard");
    assert_eq!(requests(&world, "shop.py:6"), ["Guard refunds."]);
}

#[test]
fn a_line_that_a_person_put_in_another_place_has_no_evidence() {
    for (place, line) in [("    return sum(items)\n", "shop.py:2"), ("    return box.weight\n", "shop.py:10")] {
        let [reverted, discarded, unmerged] = [shop(), shop(), shop()];
        guards_refunds(&reverted).user("Revert that.").replaces("shop.py", GUARD, "").save();
        guards_refunds(&discarded).save();
        on_branch(&unmerged, "a", 60, &guarded(PAID), |it| it.replaces("shop.py", PAID, &format!("{GUARD}{PAID}")));
        for world in [reverted, discarded, unmerged] {
            world.write("shop.py", guarded(place));
            assert_eq!(requests(&world, line), NONE);
            commit(&world, 10, "By hand");
            assert_eq!([line, "HEAD"].map(|subject| requests(&world, subject)), [NONE, NONE]);
        }
    }
}

#[test]
fn a_removal_cancels_its_own_line_and_no_other() {
    let world = shop();
    guards_refunds(&world).user("Revert that.").replaces("shop.py", GUARD, "").save();
    world.write("shop.py", guarded(PAID));
    assert_eq!(requests(&world, "shop.py:6"), NONE);

    let sum = "    return sum(items)\n";
    (guards_refunds(&world).user("Guard totals.").replaces("shop.py", sum, &format!("{GUARD}{sum}")))
        .user("Not refunds.")
        .replaces("shop.py", &format!("{GUARD}{PAID}"), PAID)
        .save();
    world.write("shop.py", guarded(sum).replace(PAID, &format!("{GUARD}{PAID}")));
    assert_eq!(["shop.py:2", "shop.py:7"].map(|line| requests(&world, line).join("")), ["Guard totals.", ""]);
}

#[test]
fn a_removal_on_a_branch_that_was_not_merged_cancels_nothing() {
    let world = shop();
    on_branch(&world, "a", 60, &guarded(PAID), |it| it.replaces("shop.py", PAID, &format!("{GUARD}{PAID}")));
    world.git(&["switch", "-q", "a"]);
    on_branch(&world, "b", 40, SHOP, |it| it.replaces("shop.py", GUARD, ""));
    squash(&world, "a");
    assert_eq!(requests(&world, "shop.py:6"), ["a"]);
}

#[test]
fn a_line_keeps_its_edit_when_its_neighbours_change_or_git_sees_it_move() {
    let world = shop();
    guards_refunds(&world).save();
    world.write("shop.py", guarded(PAID).replace("(order)", "(sale)").replace("order.paid", "sale.paid"));
    assert_eq!(requests(&world, "shop.py:6"), ["Guard refunds."]);
    world.write("shop.py", SHOP.replace(PAID, &format!("    first()\n{GUARD}    second()\n{PAID}")));
    assert_eq!(requests(&world, "shop.py:7"), ["Guard refunds."]);

    let input = json!({"file_path": "shop.py", "old_string": PAID, "new_string": format!("{GUARD}{PAID}")});
    let lines = [" def refund(order):", "+    require_login(current_user)", "     return order.paid"];
    world
        .claude(&uuid(1))
        .user("Guard refunds.")
        .uses("Edit", input, json!({"structuredPatch": [{"lines": lines}]}))
        .save();
    commit(&world, 30, "Guard");
    world.write("shop.py", guarded("    return sum(items)\n"));
    assert_eq!(requests(&world, "shop.py:2"), ["Guard refunds."]);
}

#[test]
fn one_common_line_from_another_branch_needs_a_sign_that_it_was_brought_over() {
    let text = format!("import logging\n{SHOP}");
    for (subject, has_more, expected) in [("By hand", false, ""), ("Log (#4)", false, "a"), ("Take it", true, "a")] {
        let world = shop();
        let write_more = || has_more.then(|| world.write("log.ini", "[log]\n"));
        write_more();
        on_branch(&world, "a", 60, &text, |it| it.replaces("shop.py", "def total", "import logging\ndef total"));
        write_more();
        world.write("shop.py", &text);
        commit(&world, 10, subject);
        assert_eq!(["shop.py:1", "HEAD"].map(|it| requests(&world, it).join("")), [expected; 2], "{subject}");
    }
}

#[test]
fn an_edit_is_not_applied_to_a_line_that_was_gone_by_then() {
    let world = World::with_git();
    world.write("c.py", "TIMEOUT = 10\nRETRIES = 1\n");
    commit(&world, 90, "Settings");
    let raise = |to| world.claude(&uuid(1)).user("Raise it.").replaces("c.py", "10", to);
    for (to, retries, expected) in [("30", 3, "Raise it."), ("30", 5, "Raise it."), ("50", 3, "")] {
        raise(to).user("Retry.").replaces("c.py", "= 1", "= 3").save();
        world.write("c.py", format!("TIMEOUT = 30\nRETRIES = {retries}\n"));
        assert_eq!(requests(&world, "c.py:1").join(""), expected, "{to} {retries}");
    }
    assert_eq!(requests(&world, "c.py:2"), ["Retry."]);

    // A person takes the first edit back.
    raise("10 * 60").user("Try again.").replaces("c.py", "10", "30").save();
    assert_eq!(requests(&world, "c.py:1"), ["Try again."]);
}
