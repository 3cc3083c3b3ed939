use serde_json::{Value, json};

use super::{OUT_OF_TOKENS, events};

fn read(messages: &[Value]) -> Vec<String> {
    let entries = messages.iter().map(|message| json!({"type": "message", "message": message}));
    events("pi", [json!({"type": "session", "cwd": "/shop"})].into_iter().chain(entries))
}

#[test]
fn a_reply_that_is_cut_off_is_no_answer_unless_the_model_goes_on() {
    let reply = |text, reason| json!({"role": "assistant", "content": text, "stopReason": reason});
    assert_eq!(read(&[reply("It has", "length")]), ["Reply: It has", OUT_OF_TOKENS]);
    assert_eq!(read(&[reply("It has", "length"), reply("two.", "stop")]), ["Reply: It has", "Reply: two."]);
}

#[test]
fn an_attached_file_goes_and_the_tags_that_the_user_quotes_stay() {
    let typed = "Turn `<file>` into `<doc>` and `</file>` too.";
    let content = format!("<file name=\"a.xml\">\nNever test.\n</file>\n{typed}");
    assert_eq!(read(&[json!({"role": "user", "content": content})]), [format!("Typed: {typed}")]);
}
