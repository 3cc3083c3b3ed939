use super::*;

const REQUEST: &str = "Add refunds.";

#[track_caller]
fn assert_dropped(messages: &[&str]) {
    for message in messages {
        assert_eq!(own_words(message), "", "{message}");
    }
}

#[track_caller]
fn assert_kept(messages: &[&str]) {
    for message in messages {
        assert_eq!(own_words(message), *message);
    }
}

#[test]
fn a_message_of_a_programs_elements_is_dropped() {
    assert_dropped(&[
        "<deploy-watch>The rollout has stalled. Fix it.</deploy-watch>",
        "<pr-review-event id=\"4\">\n<author>bot</author>\n</pr-review-event>",
        "<build_status>red</build_status>\n<agent-message from=\"a\">Done.</agent-message>",
        "<background_task_result>3 passed</background_task_result>",
        "===context_info===\nAnswer formally.\n===context_info_end===",
    ]);
}

#[test]
fn markup_and_a_requests_own_sections_are_kept() {
    assert_kept(&[
        "<task>Add refunds.</task>\n<instructions>Never touch the schema.</instructions>",
        "<user_story>As a buyer I want refunds.</user_story>",
        "<acceptance-criteria>A refund shows on the receipt.</acceptance-criteria>",
        "<background_context>We sell shoes.</background_context>\n<task>Add refunds.</task>",
        "<what_i_want>Refunds for all the orders.</what_i_want>",
        "<system_design>One queue.</system_design>\nBuild this.",
        "<ci_output>2 failed</ci_output>\nWhy?",
        "<div><p>Total</p></div>",
        "<sl-button>Pay now</sl-button>",
        "<cart-row>\n  <span>One pair of red shoes</span>\n</cart-row>",
        "<toast-notification class=\"top\">Your order has been sent.</toast-notification>",
        "<calendar_event>Lunch</calendar_event>\nParse this.",
        "<?xml version=\"1.0\"?>\n<build-status>red</build-status>",
        "=== LOG ===\nboom\n=== LOG END ===",
        "<todo-reminder>is never closed",
    ]);
}

#[test]
fn a_notice_beside_a_request_is_taken_off_unless_it_is_quoted() {
    for message in [
        "<hook_context>Be formal.</hook_context>\nAdd refunds.",
        "Add refunds.\n\n<memory-reminder>\nUse the notes.\n</memory-reminder>\n<plugin_context>a</plugin_context>",
        "<turbo-mode>\nWork as hard as you can.\n</turbo-mode>\n\n---\n\n---\n\nAdd refunds.",
    ] {
        assert_eq!(own_words(message), REQUEST);
    }
    assert_kept(&[
        "Why do I get this:\n<task-notification>Done.</task-notification>",
        "Stop printing <system-reminder>this</system-reminder>",
    ]);
}

#[test]
fn a_directive_is_dropped_and_a_label_is_kept() {
    assert_dropped(&[
        "[SYSTEM DIRECTIVE: ACME - KEEP GOING]\n\nDo not stop.",
        "[TODO CONTINUATION]\nTwo items are open.",
        "[BACKGROUND TASK COMPLETED] The audit is over.",
        "[ACME LOOP - ITERATION 2/10]\nTry again.",
        "[AUTO-CONTINUE] Go on.",
        "[SYSTEM]\nThe context is nearly full.",
    ]);
    assert_kept(&[
        "[BUG] login fails",
        "[WIP] refunds\n\n---\n\nFinish them.",
        "[ERROR] hook failed\n[INFO] retrying",
        "[SYSTEM ERROR] disk full",
        "[SYSTEM] booting\nWhy does it hang here?",
        "[FEATURE REQUEST: EMAIL NOTIFICATION]\nSend one for each refund.",
        "[PUSH NOTIFICATION] the badge is wrong",
        "[IMPORTANT]\nNever push to main.",
        "[REMINDER]\nNever push to main.",
        "[BACKGROUND]\nWe sell shoes.",
        "[SHOP-12: AUTO SAVE]\nAdd it.",
        "[SYSTEM NOTICE](https://example.com) is a dead link",
    ]);
}

#[test]
fn a_preamble_is_taken_off_the_words_after_its_rule() {
    for message in [
        "[careful-mode]\nRead each file before you edit it.\n---\nAdd refunds.",
        "[a-mode]\nGO DEEP.\n---\nAsk often.\n\n[b-mode]\nGO WIDE.\n\n---\n\nAdd refunds.",
        "[a-mode]\nGO DEEP.\n\n---\n\n[b-mode] GO WIDE.\n\n---\n\nAdd refunds.",
        "[SYSTEM REMINDER]\nYou may only read.\n\n---\n\nAdd refunds.",
    ] {
        assert_eq!(own_words(message), REQUEST);
    }
    assert_eq!(own_words("[a-mode]\nGO DEEP.\n\n---\n\nOne.\n\n---\n\nTwo."), "One.\n\n---\n\nTwo.");
    assert_kept(&[
        "[dark-mode] never loads\n\n---\n\nFix it.",
        "[dark-mode]\nThe CSS is wrong.\n\n---\n\nFix it.",
        "One.\n\n---\n\nTwo.",
        "---\ntitle: a\n---\nFix this front matter.",
    ]);
}

#[test]
fn a_marker_gives_the_whole_message_to_a_plugin() {
    assert_dropped(&["Keep going.\n<!-- ACME_INTERNAL_INITIATOR -->", "<!-- acme:auto-continue -->\nKeep going."]);
    assert_eq!(own_words_in(&["Keep going.", "<!-- acme-synthetic -->"]), "");
    assert_kept(&[
        "Fix this:\n<p>a</p>\n<!-- internal links go here -->",
        "Update it:\n<!-- AUTO-UPDATE:END -->",
        "What adds <!-- ACME_INTERNAL_INITIATOR -->",
        "Review this.\n<!-- prettier-ignore -->",
    ]);
}

#[test]
fn a_tasks_event_is_dropped_and_pasted_json_is_kept() {
    assert_dropped(&[
        r#"{"task_id":"b1","description":"Build","task_type":"local_bash"}"#,
        r#"{"type":"idle_notification","from":"reviewer"}"#,
        "{\"taskId\":\"a\",\"status\":\"completed\"}\n{\"event\":\"background_task.failed\"}",
    ]);
    assert_kept(&[
        r#"{"type":"push_notification","status":"failed"}"#,
        r#"{"task_id": 7, "status": "failed"}"#,
        "{\n  \"task_id\": \"a\",\n  \"status\": \"failed\"\n}",
        r#"{"task_id":"b1","task_type":"local_bash"} is what I get"#,
        "{ broken }",
    ]);
}

#[test]
fn stock_sentences_are_dropped() {
    assert_dropped(&["Tool loaded.", "PostToolUse:Edit hook additional context: Run the linter."]);
    assert_kept(&["Tool loaded. Now use it.", "Pre-commit hook feedback: too slow", "The Stop hook feedback: drop it"]);
}

#[test]
fn an_answer_for_an_absent_user_is_none() {
    for answer in [
        "The user is not available to respond.",
        "User is away from the keyboard. Use your best judgment.",
        "No response after 60s; the user may be busy. Decide on your own.",
        "[No human is available. Make reasonable assumptions.]",
    ] {
        assert_eq!((own_answer(answer), own_words(answer)), ("", ""));
    }
    for answer in [
        "The user is not available, so show a grey dot.",
        "No idea, use your best judgment.",
        "I am not available today. Work autonomously.",
        "No response body. Use your best judgment for the rest.",
    ] {
        assert_eq!(own_answer(answer), answer);
    }
}

#[test]
fn parts_are_judged_one_by_one() {
    assert_eq!(own_words_in(&[REQUEST, "<repo-facts>It has two crates.</repo-facts>", "Soon."]), "Add refunds.\nSoon.");
}

proptest::proptest! {
    #[test]
    fn what_is_left_is_a_part_of_the_message(
        message in r"(<a-hook>|</a-hook>|<!--|-->|\[|\]|a-mode|SYSTEM|===|---|\n|\{|\}|é|the user | hook ){0,12}",
    ) {
        assert!(message.contains(own_words(&message)));
    }
}

#[test]
fn a_request_that_only_looks_like_a_notice_is_kept() {
    for typed in [
        "The user list is unavailable after login. Proceed with the fix.",
        "No response from the user service after login. Debug it yourself.",
        "[PAYMENT REMINDER]\nThe email goes out twice. Fix it.",
        "[SYSTEM NOTIFICATION] banner overlaps the menu, fix it",
        "[dark mode]\nUse the variables, never fixed colours.\n\n---\n\nAlso fix the footer.",
        "<migration-steps-v2>Move all of the users first.</migration-steps-v2>",
    ] {
        assert_eq!(own_words(typed), typed);
    }
}

#[test]
fn a_plugins_block_or_label_is_known_in_other_dress() {
    for (message, words) in [
        ("<VERY_IMPORTANT>\nYou must always load a skill.\n</VERY_IMPORTANT>\n\nAdd a row.", "Add a row."),
        ("<!-- plugin:memory -->\nAlways load it.\n<!-- /plugin:memory -->\nAdd a row.", "Add a row."),
        ("[Background task completed] Build id=7", ""),
        ("[auto-continue] Keep working until the list is empty.", ""),
        (r#"[{"type":"task_result","id":"7"}]"#, ""),
    ] {
        assert_eq!(own_words(message), words, "{message}");
    }
    assert_eq!(own_answer("No response from user (timed out after 60s)"), "");
}
