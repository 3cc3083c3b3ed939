//! What a page keeps of causes, outcomes, commits and dead ends.

use carry_core::{Call, CallKind, EventKind, Outcome};

use crate::{Chat, section};

const CAUSE: &str = "The root cause is that the retry sends a fresh key.";

fn diagnosed() -> Chat {
    Chat::new().user("Customers get an error and are charged twice.").reply(CAUSE).edit("pay.py", Outcome::Succeeded)
}

#[test]
fn the_status_has_the_cause_behind_a_slight_last_reply() {
    for chat in [
        diagnosed().reply("Now let me commit:"),
        diagnosed().reply("Fixed."),
        diagnosed().reply("Fixed.").user("commit").reply("Committed."),
    ] {
        let page = chat.handoff();
        assert!(section(&page, "Status").contains(CAUSE), "{page}");
    }
}

#[test]
fn a_cut_through_a_long_reply_spares_its_cause() {
    let filler = "The handler calls the gateway and stores what comes back.\n".repeat(20);
    let page = Chat::new().user("Why twice?").reply(&format!("{filler}{CAUSE}\n{filler}")).within(1_600);
    assert!(section(&page, "Status").contains(CAUSE), "{page}");
}

#[test]
fn each_request_has_its_outcome_and_a_chore_is_left_out() {
    let chat = diagnosed().reply("Fixed.").user("Is the refund safe too?").reply("Good question. It has its own key.");
    let chat = chat.user("commit and push").reply("Pushed.").user("yes").edit("a.py", Outcome::Succeeded);
    let page = chat
        .reply("Old keys now expire.")
        .user("Write a page on the keys for the manual.")
        .edit("a.md", Outcome::Succeeded)
        .reply("Ok.");
    let expected = format!(
        "- (the request under Goal)\n  - Reply: {CAUSE} […] Fixed.\n- Is the refund safe too?\n  - Reply: It has its own key.\n\
         - yes\n  - Reply: Old keys now expire."
    );
    assert_eq!(section(&page.handoff(), "Requests"), expected);
}

#[test]
fn commits_and_pull_requests_keep_their_reasons() {
    let commit =
        "git commit -m \"$(cat <<'EOF'\nReuse the key\n\nA retry must not look new.\n\nSigned-off-by: A\nEOF\n)\"";
    let pull = "gh pr create --title 'Charge once' --body-file - <<EOF\n## Why\nNot tried with real cards.\nEOF";
    let chat = diagnosed().shell(commit, 0, "").shell(pull, 0, "https://example.test/shop/pull/7\n");
    let expected = "- Reuse the key\n  - A retry must not look new.\n\
                    - Pull request `https://example.test/shop/pull/7`: Charge once\n  - Not tried with real cards.";
    assert_eq!(section(&chat.handoff(), "Commits and pull requests"), expected);
}

#[test]
fn a_commit_counts_only_if_it_was_made_and_still_stands() {
    let chat = diagnosed().shell("git commit -m One && git push", 1, "[main 1a2b3c4] One\nerror: failed to push");
    let chat = chat.shell("git commit -m Refused", 1, "hook said no").shell("git commit -m Typo", 0, "");
    let chat = chat.shell("git commit --amend -m Two", 0, "").shell("git commit --amend --no-edit", 0, "");
    let chat = chat.shell("git commit -m Three", 0, "").shell("git reset --soft HEAD~1", 0, "");
    assert_eq!(section(&chat.handoff(), "Commits and pull requests"), "- One\n- Two");
}

#[test]
fn a_recap_counts_until_the_assistant_says_more() {
    let recapped = || diagnosed().reply("Fixed.").event(EventKind::Recap("Next: try it with a real card.".into()));
    assert!(section(&recapped().handoff(), "Status").contains("The client's recap:\n> Next: try it"));
    assert!(!recapped().user("It worked with my card.").reply("Good.").handoff().contains("real card"));
}

fn tried() -> Chat {
    Chat::new().user("Speed up the list.").edit("list.py", Outcome::Succeeded).reply("I put a cache in front of it.")
}

#[test]
fn put_it_back_marks_a_dead_end() {
    let told = || tried().user("It shows stale rows now, put it back.");
    let page = told().edit("list.py", Outcome::Succeeded).reply("It is as before.").user("Add an index.").handoff();
    let gotcha = section(&page, "Gotchas");
    assert!(
        gotcha.starts_with("- Undone.") && gotcha.contains("a cache in front") && gotcha.contains("stale rows"),
        "{page}"
    );
    assert!(section(&told().handoff(), "Gotchas").starts_with("- To be undone."));
    assert_eq!(section(&told().reply("Reverted.").user("Sorry, reapply that.").reply("Ok.").handoff(), "Gotchas"), "");
}

#[test]
fn an_edit_that_git_threw_away_is_a_dead_end_and_no_change() {
    let page = tried().user("Is it faster?").reply("No, it is slower.").shell("git restore list.py", 0, "").handoff();
    let gotcha = section(&page, "Gotchas");
    assert!(gotcha.starts_with("- Undone in `./list.py`.") && gotcha.contains("it is slower"), "{page}");
    assert_eq!(section(&page, "Files changed"), "");
    for harmless in ["git restore --staged list.py", "git checkout main", "git checkout -- other.py"] {
        assert_eq!(section(&tried().shell(harmless, 0, "").handoff(), "Gotchas"), "", "{harmless}");
    }
    let committed = tried().shell("git commit -am Cache", 0, "").shell("git checkout -- .", 0, "");
    assert_eq!(section(&committed.handoff(), "Gotchas"), "");
}

#[test]
fn an_edit_and_its_reverse_are_a_dead_end() {
    let chat = Chat::new().user("Speed up the list.").reply("I'll try a larger pool.").replace("db.py", "5", "50");
    let page = chat.reply("The database refuses that many.").replace("db.py", "50", "5").reply("No luck.").handoff();
    let gotcha = section(&page, "Gotchas");
    assert!(gotcha.contains("a larger pool") && gotcha.contains("refuses that many"), "{page}");
    let onward = Chat::new().user("Speed up the list.").replace("db.py", "5", "50").replace("db.py", "50", "20");
    assert_eq!(section(&onward.handoff(), "Gotchas"), "");
}

#[test]
fn a_commit_of_the_session_that_was_reverted_is_a_dead_end() {
    let reverted = |title: &str| {
        let chat = tried().shell("git commit -am 'Cache the list'", 0, "");
        chat.shell("git revert --no-edit 1a2b3c4", 0, &format!("[main 5d6e7f8] Revert \"{title}\"\n")).handoff()
    };
    assert_eq!(section(&reverted("Cache the list"), "Gotchas"), "- Undone. The work: “Cache the list” _(dead end)_");
    assert_eq!(section(&reverted("Somebody else's change"), "Gotchas"), "");
}

#[test]
fn a_turn_that_ends_in_a_question_has_its_substance_as_outcome() {
    let review = format!("The review found nine faults. {}", "One of them is in the parser. ".repeat(30));
    let chat = tried().user("Review it all.").reply(&review).reply("What would you like to discuss?");
    let page =
        chat.user("Write the faults down in the tracker.").edit("a.md", Outcome::Succeeded).reply("Ok.").handoff();
    assert!(
        section(&page, "Requests").contains("- Review it all.\n  - Reply: The review found nine faults."),
        "{page}"
    );
}

#[test]
fn a_recent_subagents_report_is_in_the_status() {
    let report = format!("Two queries are unbounded. {}", "The rest is sound. ".repeat(20));
    let chat = tried().call(Call::new(CallKind::Agent, "agent", "Audit the queries"), Outcome::Succeeded, &report);
    assert!(section(&chat.handoff(), "Status").contains("> Audit the queries: Two queries are unbounded."));
}

#[test]
fn work_that_was_kept_in_the_end_is_no_dead_end() {
    let gotchas = |chat: Chat| section(&chat.handoff(), "Gotchas").to_owned();
    let made = || Chat::new().user("Speed up the list.").replace("src/main/db.py", "5", "50");
    assert_eq!(gotchas(made().replace("src/main/db.py", "50", "5").replace("src/main/db.py", "5", "50")), "");
    assert_eq!(gotchas(made().shell("git checkout main", 0, "")), "");
    assert_eq!(gotchas(made().replace("a.py", "x", "print(x)").replace("a.py", "print(x)", "x")), "");
    assert_eq!(gotchas(tried().user("revert that").reply("The tests need it. Shall I still do so?")), "");
}

#[test]
fn an_order_that_names_its_work_quotes_only_a_turn_that_fits() {
    let later = || tried().user("Tidy the footer.").edit("footer.py", Outcome::Succeeded).reply("The footer is tidy.");
    let named = later().user("revert the cache").reply("Ok.").handoff();
    assert!(section(&named, "Gotchas").contains("a cache in front") && !section(&named, "Gotchas").contains("footer"));
    let unknown = later().user("undo the README change").reply("Ok.").handoff();
    assert!(section(&unknown, "Gotchas").starts_with("- Undone. The user then"), "{unknown}");
}

#[test]
fn a_squash_a_hidden_failure_and_a_new_description_are_followed() {
    let chat = tried().shell("git commit -m One", 0, "").shell("git commit -m Two", 0, "");
    let chat =
        chat.shell("git reset --soft HEAD~2 && git commit -m Both", 0, "").shell("git reset HEAD~1 -- a.lock", 0, "");
    let chat = chat.shell("git commit -m Three 2>&1 | tail -3", 0, "the pre-commit script failed");
    let chat = chat.shell("gh pr create -t Cache -b Old", 0, "").shell("gh pr edit --body New", 0, "");
    assert_eq!(section(&chat.handoff(), "Commits and pull requests"), "- Both\n- Pull request: Cache\n  - New");
}

#[test]
fn an_unfinished_turn_shows_its_way_and_the_output_that_nobody_read() {
    let chat = Chat::new().user("Answer the review.").reply("The fix is in.").shell("make", 0, "").reply("Posting it:");
    let post = Call::new(CallKind::Shell, "sh", "./post-reply 7");
    let cut = chat.call(post, Outcome::Unknown, "That thread is locked");
    let expected = "> Posting it:\n\nOn the way there, in order:\n> - The fix is in.\n\n\
                    Nobody has read the result of the last command:\n> ```\n> $ ./post-reply 7\n> That thread is locked\n> ```";
    let page = cut.handoff();
    assert!(section(&page, "Status").starts_with(expected), "{page}");
}

#[test]
fn a_refused_look_is_a_gotcha_and_one_cause_is_told_once() {
    let refused = tried().call(Call::new(CallKind::Shell, "sh", "cat /etc/gitconfig"), Outcome::Rejected, "");
    let page = refused.shell("ls", 0, "").handoff();
    assert_eq!(section(&page, "Gotchas"), "- `cat /etc/gitconfig` was refused and did not run");
    let error = "error: cannot sign the commit, since no signer is registered";
    let twice = tried().shell("pytest a.py", 1, error).shell("pytest b.py", 1, error).handoff();
    assert_eq!(section(&twice, "Gotchas").lines().count(), 1, "{twice}");
}

#[test]
fn a_commit_counts_though_its_command_is_too_long_to_keep_whole() {
    let body = "A retry must not look new.\n".repeat(100);
    let after = "git push origin main\n".repeat(20);
    let commit = format!("git commit -m \"$(cat <<'EOF'\nReuse the key\n\n{body}EOF\n)\"\n{after}");
    let page = diagnosed().shell(&commit, 0, "").handoff();
    let commits = section(&page, "Commits and pull requests");
    assert!(commits.starts_with("- Reuse the key\n  - A retry") && !commits.contains("push"), "{page}");
}
