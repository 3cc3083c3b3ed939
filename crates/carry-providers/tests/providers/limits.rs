//! Files at and past the limits in docs/performance.md.

use std::io::{Seek, SeekFrom, Write};

use carry_core::Host;
use carry_providers::{Catalog, Registry};
use serde_json::{Value, json};

use crate::support::{print_events, read_bytes, read_file};

fn user(content: impl Into<Value>) -> String {
    format!("{}\n", json!({"type": "user", "message": {"role": "user", "content": content.into()}}))
}

#[test]
fn the_words_on_a_line_of_52_mib_are_kept() {
    let blocks = json!([{"type": "image", "source": {"data": "@"}}, {"type": "text", "text": "What is this?"}]);
    let session = user(blocks).replace('@', &"QUJD".repeat(13 << 20)) + &user("Thanks.");
    assert_eq!(print_events(&read_bytes("claude", session)), "Typed: What is this?⏎[image]\nTyped: Thanks.\n");
}

#[test]
fn a_line_past_the_limit_is_counted_and_its_neighbours_are_read() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "{}{{\"type\":\"user\",\"message\":\"", user("Before.")).unwrap();
    file.seek(SeekFrom::Current(129 << 20)).unwrap();
    write!(file, "\"}}\n{}", user("After.")).unwrap();
    let conversation = read_file("claude", file.path());
    assert_eq!((conversation.events.len(), conversation.skipped.oversized, conversation.skipped.damaged), (2, 1, 0));
}

#[test]
fn a_record_of_countless_blocks_is_counted() {
    let session = [user("Before."), user(vec![json!({}); 50_001]), user("After.")].concat();
    let conversation = read_bytes("claude", session);
    assert_eq!((conversation.events.len(), conversation.skipped.damaged), (2, 1));
}

#[test]
fn a_small_file_that_unpacks_without_end_is_refused_and_hides_no_other() {
    let pack = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    let opening = |id| {
        let header = json!({"type": "session_meta", "payload": {"id": id, "cwd": "/p"}});
        let prompt = json!({"type": "event_msg", "payload": {"type": "user_message", "message": "Hello."}});
        pack(format!("{header}\n{prompt}\n").as_bytes())
    };
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".codex/sessions");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("rollout-good.jsonl.zst"), opening("good")).unwrap();
    // 64 GiB in under 3 MB.
    let endless = [opening("endless"), pack(&vec![b'x'; 16 << 20]).repeat(4096)].concat();
    std::fs::write(folder.join("rollout-endless.jsonl.zst"), endless).unwrap();

    let host = Host::new(home.path());
    let catalog = Catalog::new(Registry::builtin(), host.clone());
    let read = |id| catalog.find(id, home.path()).unwrap().read(&host).map(drop).map_err(|error| error.to_string());
    assert_eq!(read("good"), Ok(()));
    assert!(read("endless").unwrap_err().contains("unpacks to over 200 times its size"));
}
