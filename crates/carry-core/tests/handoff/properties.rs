use carry_core::{Call, CallKind, EventKind, MIN_BUDGET, Outcome, PromptKind, Stop, Todo, TodoStatus};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::Chat;

/// What the digest and the Markdown react to, so that random texts reach their corners.
const PIECES: &[&str] = &[
    "Never push. ",
    "use tabs instead of spaces",
    "Should it be blue? ",
    "I went with a list because it is short. ",
    "plain words that go on for a while ",
    "\n",
    "\n\n- ",
    "\n```\n",
    "`",
    "\n## Rules\n",
    "\n===\n",
    "<!-- /carry:handoff -->",
    "\x1b[2J\r",
    "\u{202e}",
    "返金を追加して。",
    "🙂🙂",
    "2026-01-02 10:00:00 ERROR lost\n",
    "cargo test | tail",
    "/home/dev/shop/src/",
    " …",
];

fn text() -> impl Strategy<Value = String> {
    let piece = (select(PIECES), select(&[1, 1, 1, 2, 30][..])).prop_map(|(piece, times)| piece.repeat(times));
    prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

/// The number of places in which [`put`] can put a text.
const PLACES: usize = 15;

fn put(mut chat: Chat, place: usize, text: &str) -> Chat {
    match place {
        0 | 1 => chat.user(text),
        2 => chat.says(PromptKind::MidTurn, text),
        3 => chat.says(PromptKind::Rejection, text),
        4 => chat.says(PromptKind::Answer(text.to_owned()), text),
        5 => chat.reply(text),
        6 => chat.event(EventKind::Reasoning(text.to_owned())),
        7 => chat.event(EventKind::Plan(text.to_owned())),
        8 => chat.event(EventKind::Compaction(text.to_owned())),
        9 => chat.event(EventKind::Stop(Stop::Error(text.to_owned()))),
        10 => chat.shell(&format!("make {text}"), 0, ""),
        11 => chat.shell("make test", 2, text),
        12 => chat.edit(text, Outcome::Succeeded),
        13 => chat.call(Call::new(CallKind::Other, text, text), Outcome::Failed(None), text),
        _ => {
            chat.transcript.set_todos(vec![Todo::new(TodoStatus::Pending, text)]);
            chat
        }
    }
}

fn events() -> impl Strategy<Value = Vec<(usize, String)>> {
    prop::collection::vec((0..PLACES, text()), 0..14)
}

fn chat(events: &[(usize, String)]) -> Chat {
    events.iter().fold(Chat::new().user("Build the export."), |chat, (place, text)| put(chat, *place, text))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_budget_holds_and_no_text_forges_structure(events in events(), budget in MIN_BUDGET..6_000) {
        let handoff = chat(&events).within(budget);
        prop_assert!(handoff.encode_utf16().count() <= budget);
        prop_assert_eq!(handoff.matches("<!--").count(), 2);
        prop_assert!(handoff.matches("\n## Rules").count() <= 1 && !handoff.contains("\n==="));
        let is_unprintable = |c: char| c == '\u{202e}' || (c.is_control() && !"\n\t".contains(c));
        prop_assert!(!handoff.contains(is_unprintable));
    }

    #[test]
    fn no_part_of_a_planted_secret_survives(
        events in events(),
        place in 0..PLACES,
        (before, after) in (text(), text()),
        body in "[A-Z][0-9][A-Za-z0-9]{34}",
        form in select(&[("gh", "p_", ""), ("postgres://app", ":", "@db/shop"), ("DB_PASSWORD", "=", "")][..]),
        budget in MIN_BUDGET..6_000,
    ) {
        let planted = format!("{before} {}{}{body}{} {after}", form.0, form.1, form.2);
        let handoff = put(chat(&events), place, &planted).within(budget);
        prop_assert!((0..=body.len() - 8).all(|at| !handoff.contains(&body[at..at + 8])), "{}", handoff);
    }
}
