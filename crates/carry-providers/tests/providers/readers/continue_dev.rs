use carry_core::Host;
use serde_json::json;

use crate::support::sessions;

#[test]
fn each_session_begins_when_the_index_now_says() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".continue").join("sessions");
    std::fs::create_dir_all(&folder).unwrap();
    for id in ["a", "b"] {
        let history = json!([{"message": {"role": "user", "content": "Add a cache."}}]);
        let session = json!({"sessionId": id, "workspaceDirectory": "/shop", "history": history});
        std::fs::write(folder.join(format!("{id}.json")), session.to_string()).unwrap();
    }
    for [a, b] in [[1_000, 2_000], [30_000, 40_000]] {
        let index = json!([{"sessionId": "b", "dateCreated": b}, {"sessionId": "a", "dateCreated": a}]);
        std::fs::write(folder.join("sessions.json"), index.to_string()).unwrap();
        let listed = sessions("continue", &Host::new(home.path()));
        assert_eq!(Vec::from_iter(listed.iter().map(|found| found.session.created.millis())), [a, b]);
    }
}
