//! `tests/fixtures/store-1` has every kind of file and field of format 1. Users have such stores, so it never changes.

use serde_json::Value;

use super::*;
use crate::Conversation;

/// Whether all that `stored` says is in `read`, which may have gained fields.
fn keeps(read: &Value, stored: &Value) -> bool {
    match (read, stored) {
        (Value::Object(read), Value::Object(stored)) => {
            stored.iter().all(|(name, stored)| read.get(name).is_some_and(|read| keeps(read, stored)))
        }
        (Value::Array(read), Value::Array(stored)) => {
            read.len() == stored.len() && read.iter().zip(stored).all(|(read, stored)| keeps(read, stored))
        }
        _ => read == stored,
    }
}

/// Reads each JSON text as a `T`, checks that nothing of it is lost, and counts them.
fn read_whole<T: Serialize + DeserializeOwned>(texts: impl IntoIterator<Item = String>) -> usize {
    let check = |text: &String| {
        let read = serde_json::to_value(serde_json::from_str::<T>(text).unwrap()).unwrap();
        assert!(keeps(&read, &serde_json::from_str(text).unwrap()), "{text}\nwas read as\n{read}");
    };
    texts.into_iter().inspect(check).count()
}

#[test]
fn no_field_of_format_1_is_lost_in_reading() {
    let store = Store::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/store-1"));
    let text = |file: PathBuf| fs::read_to_string(file).unwrap();
    let folder = |name: &str| Store::list(&store.path().join(name)).into_iter().map(text);
    assert!(store.check_format().unwrap());
    let counts = [
        read_whole::<Ledger>([text(store.ledger_file())]),
        read_whole::<Entry>(text(store.path().join("decisions.jsonl")).lines().map(str::to_owned)),
        read_whole::<Branch>(["main", "fix/VAT"].map(|name| text(store.state_file(name)))),
        read_whole::<Digests>(folder("digests")),
        read_whole::<Conversation>(folder("transcripts")),
        read_whole::<Revision>(folder("revisions")),
    ];
    assert_eq!(counts, [1, 14, 2, 4, 4, 1]);
}
