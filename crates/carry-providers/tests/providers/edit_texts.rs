//! The text of edits, across all assistants.

use std::collections::BTreeSet;

use carry_core::{CallKind, ChangeKind, EventKind, Host, Outcome};
use carry_providers::Registry;

use crate::contract::fixtures_of;
use crate::support::{read, sessions};

#[test]
fn every_assistants_edits_have_their_text() {
    let (mut with_text, mut lacking) = (BTreeSet::new(), Vec::new());
    let registry = Registry::builtin();
    let readers = Vec::from_iter(registry.providers().iter().filter(|it| it.source().is_some()).map(|it| it.id()));
    for (id, home) in readers.iter().flat_map(|id| fixtures_of(id).into_iter().map(move |home| (*id, home))) {
        let host = Host::new(&home);
        for event in sessions(id, &host).iter().flat_map(|found| read(found, &host).events) {
            let EventKind::Call(call) = event.kind else { continue };
            let is_made = call.kind == CallKind::Edit && matches!(call.outcome, Outcome::Succeeded | Outcome::Unknown);
            for change in call.changes.iter().filter(|change| is_made && change.kind != ChangeKind::Deleted) {
                if !change.hunks.is_empty() {
                    with_text.insert(id);
                } else {
                    lacking.push(format!("{} {} {}", home.file_name().unwrap().display(), call.tool, change.path));
                }
            }
        }
    }
    // That record names its file and holds no text.
    assert_eq!(lacking, ["cursor-written edit_file_v2 ./src/cart.py"]);
    assert_eq!(with_text, BTreeSet::from_iter(readers));
}
