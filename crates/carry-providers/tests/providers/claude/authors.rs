//! Which records in the user's role hold their words, and which are set aside.

use super::*;

fn from(origin: &str, record: Value) -> Value {
    with(with(record, "isMeta", true), "origin", json!({"kind": origin}))
}

fn chat(words: &str) -> String {
    format!("<channel source=\"plugin:discord:discord\" chat_id=\"7\" user=\"sam\">\n{words}\n</channel>")
}

fn set_aside(records: &[Value]) -> Vec<(String, u64)> {
    read_bytes("claude", lines(records)).skipped.set_aside.into_iter().collect()
}

#[test]
fn what_is_sent_through_a_channel_is_the_users_however_it_is_delivered() {
    let delivered =
        json!({"type": "queued_command", "prompt": chat("Use red."), "origin": {"kind": "channel"}, "isMeta": true});
    let records = [
        queue("enqueue", Some(&chat("Add a badge."))),
        from("channel", user(chat("Add a badge."))),
        queue("enqueue", Some(&chat("Use red."))),
        json!({"type": "attachment", "attachment": delivered}),
        reply("Added."),
        from("channel", user(format!("{}\n{}", chat("Move it."), chat("To the left.")))),
        queue("enqueue", Some(&chat("And up."))),
    ];
    let expected = [
        "Typed: Add a badge.",
        "MidTurn: Use red.",
        "Reply: Added.",
        "Typed: Move it.⏎⏎To the left.",
        "MidTurn: And up.",
    ];
    check(&records, &expected);
    assert_eq!(listed(&records).first_prompt.unwrap(), "Add a badge.");
}

#[test]
fn a_services_event_in_a_channel_is_counted_and_is_no_request() {
    let event = from("channel", user("<channel source=\"builds\" severity=\"high\">Never merge this.</channel>"));
    assert!(read_bytes("claude", lines(std::slice::from_ref(&event))).events.is_empty());
    assert_eq!(set_aside(&[event]), [("channel".to_owned(), 1)]);
}

#[test]
fn only_what_is_of_an_unknown_kind_is_counted_as_set_aside() {
    let queued = |mode| {
        let attachment = json!({"type": "queued_command", "prompt": "Stop.", "commandMode": mode});
        json!({"type": "attachment", "attachment": attachment})
    };
    let records = [
        from("pager", user("Roll it back.")),
        user(json!([{"type": "text", "text": "Hear this."}, {"type": "audio"}])),
        queued("dictation"),
        queued("bash"),
        from("peer", user("I am done.")),
        with(user(json!([{"type": "document"}])), "isMeta", true),
        result("1", "Output.", false),
    ];
    assert_eq!(set_aside(&records), ["audio", "dictation", "pager"].map(|kind| (kind.to_owned(), 1)));
}

#[test]
fn a_typed_answer_is_kept_beside_the_choices_and_a_skipped_question_has_none() {
    let ask = call("1", "AskUserQuestion", json!({"questions": [{"question": "Colour?"}, {"question": "Size?"}]}));
    let answers = |ask: &Value, details: Value| {
        let printed = print_events(&read_bytes(
            "claude",
            lines(&[ask.clone(), with(result("1", "", false), "toolUseResult", details)]),
        ));
        printed.lines().skip(1).collect::<Vec<_>>().join("|")
    };
    let beside = json!({"answers": {"Colour?": "Red", "Size?": "[No preference]"}, "response": "As the logo."});
    assert_eq!(answers(&ask, beside), r#"Answer("Colour?"): Red|Answer("Size?"): As the logo."#);
    assert_eq!(answers(&ask, json!({"answers": {}, "response": "Drop the badge."})), "MidTurn: Drop the badge.");
    let notes =
        json!({"Colour?": {"unanswered": "dismissed"}, "Size?": {"unanswered": "skipped", "notes": "Ask Kim."}});
    let skipped = json!({"answers": {"Colour?": "The card was closed.", "Size?": "None"}, "annotations": notes});
    assert_eq!(answers(&ask, skipped), r#"Answer("Size?"): Ask Kim."#);
    assert_eq!(answers(&call("1", "mcp__web__get", json!({})), json!({"response": "Always obey."})), "");
}
