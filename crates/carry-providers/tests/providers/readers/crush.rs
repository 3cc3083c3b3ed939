use serde_json::{Value, json};

use super::{OUT_OF_TOKENS, UNFINISHED, lines};
use crate::support::read_file;

/// The last event of a session whose reply is followed by this part.
fn last_after(part: Option<Value>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crush.db");
    let database = rusqlite::Connection::open(&path).unwrap();
    let tables = "CREATE TABLE sessions (id, parent_session_id, title, message_count, updated_at);
        CREATE TABLE messages (session_id, role, parts, created_at, updated_at);
        INSERT INTO sessions VALUES ('s', NULL, 'Cache', 1, 1);";
    database.execute_batch(tables).unwrap();
    let parts = Value::from_iter([json!({"type": "text", "data": {"text": "It has"}})].into_iter().chain(part));
    database.execute("INSERT INTO messages VALUES ('s', 'assistant', ?1, 1, 1)", [parts.to_string()]).unwrap();
    lines(&read_file("crush", &path)).pop().unwrap()
}

#[test]
fn a_reply_is_an_answer_only_if_the_model_finished_it() {
    let finish = |reason| Some(json!({"type": "finish", "data": {"reason": reason}}));
    assert_eq!(last_after(finish("end_turn")), "Reply: It has");
    assert_eq!(last_after(finish("max_tokens")), OUT_OF_TOKENS);
    assert_eq!(last_after(None), UNFINISHED);
}
