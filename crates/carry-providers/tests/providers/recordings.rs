//! What is read from each fixture of the assistants that are built on the kit's `Store`, and from Kilo Code's.
//!
//! A fixture with a version in its name was written by that client. The others are made up in the client's shapes.

use crate::support::print_home;

macro_rules! snapshots {
    ($($test:ident: $id:literal, $fixture:literal;)*) => {$(
        #[test]
        fn $test() {
            insta::assert_snapshot!(concat!($id, "-", $fixture), print_home($id, concat!($id, "-", $fixture)));
        }
    )*};
}

snapshots! {
    antigravity: "antigravity", "written";
    cline: "cline", "3.0.76";
    cline_beyond_the_scenario: "cline", "3.0.76-extras";
    continue_before_its_compaction: "continue", "1.5.47";
    continue_after_its_compaction: "continue", "1.5.47-compacted";
    continue_beyond_the_scenario: "continue", "1.5.47-extras";
    copilot_chat: "copilot-chat", "written";
    crush: "crush", "0.46.1";
    crush_beyond_the_scenario: "crush", "0.46.1-extras";
    cursor: "cursor", "written";
    droid: "droid", "0.215.0";
    grok: "grok", "1.0.41";
    grok_beyond_the_scenario: "grok", "1.0.41-extras";
    kilo: "kilo", "7.7.7";
    kimi: "kimi", "2.1.0";
    kimi_beyond_the_scenario: "kimi", "2.1.0-extras";
    kiro: "kiro", "written";
    pi: "pi", "1.11.0";
}
