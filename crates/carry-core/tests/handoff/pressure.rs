//! What is left when the budget is short.

use crate::{Chat, section};

const CHAT: &str = "We talked this over with the team for a good while last week. ";

fn with_turns(chat: Chat, requests: impl Iterator<Item = String>) -> Chat {
    requests.fold(chat, |chat, request| chat.user(&request).reply(&"A long reply goes here. ".repeat(40)))
}

#[test]
fn an_old_constraint_outlasts_newer_questions_and_the_rest_is_counted() {
    let chat = Chat::new().user("Build the invoice export.").reply("Built.");
    let chat = chat.user("The totals should be in cents.").reply("They are.");
    let handoff = with_turns(chat, (0..90).map(|n| format!("What does line {n} of the exporter do?"))).within(3_000);
    let requests = section(&handoff, "Requests");
    assert!(requests.contains("- The totals should be in cents.") && requests.contains("line 88 "), "{handoff}");
    assert!(requests.contains(" more)_") && !requests.contains("line 29 "), "{handoff}");
}

#[test]
fn a_long_request_keeps_what_it_asks_for() {
    let request = format!("Next, the importer. {0}It should skip blank rows. {0}Over to you.", CHAT.repeat(40));
    let chat = Chat::new().user("Build the invoice export.").reply("Built.").user(&request).reply("Done.");
    let handoff = chat.user("Now document both of the commands in the manual.").within(2_000);
    assert!(section(&handoff, "Requests").contains("It should skip blank rows."), "{handoff}");
}

#[test]
fn a_paste_gives_way_before_typed_words_and_its_reply() {
    let log = "2026-01-02 10:00:00 ERROR the worker lost its lease\n".repeat(300);
    let chat =
        Chat::new().user("Find the crash.").reply("Send a log.").user(&format!("Here:\n{log}It began on Monday."));
    let chat = with_turns(chat.reply("The clock drifts."), (0..20).map(|n| format!("Look at worker {n} as well.")));
    let handoff = chat.within(3_400);
    assert!(handoff.contains("[pasted: 300 lines] It began on Monday.\n  - Reply: The clock drifts."), "{handoff}");
    assert!((0..20).all(|n| handoff.contains(&format!("worker {n} as well"))), "{handoff}");
}

#[test]
fn the_goal_and_the_status_keep_their_room_beside_any_number_of_rules() {
    let rules = (0..200).map(|n| format!("Never import the widget{n} module from the cart view."));
    let chat =
        rules.fold(Chat::new().user("Build the cart.").reply("Built."), |chat, rule| chat.user(&rule).reply("Ok."));
    let handoff = chat.user("Add a total.").reply("It has a total.").within(1_000);
    assert!(section(&handoff, "Goal").contains("Build the cart."), "{handoff}");
    assert!(section(&handoff, "Status").contains("It has a total."), "{handoff}");
}

#[test]
fn the_last_request_and_the_rules_go_last() {
    let chat = Chat::new().user(&format!("{}Never edit the ledger.", CHAT.repeat(30))).reply(&CHAT.repeat(50));
    let handoff = chat.user("Write the release notes for version two.").within(1_000);
    assert!(section(&handoff, "Rules").contains("Never edit the ledger."), "{handoff}");
    assert!(section(&handoff, "Next step").contains("Write the release notes for version two."), "{handoff}");
}
