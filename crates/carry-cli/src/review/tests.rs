use carry_core::{Engine, Host, Locator, Options, PromptKind, Session, Timestamp, Transcript, Update};
use crossterm::event::KeyCode;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::state::{Checklist, Ending, Verdict};
use super::view;

/// An engine with a rule of the repository and two of the task, and the checklist of those.
fn checklist() -> (Engine, Checklist) {
    let host = Host::new("/home/dev");
    let mut session = Session::new("mine", "1", Locator::new("chat.log"));
    (session.created, session.updated) = (host.now(), host.now());
    let mut transcript = Transcript::new("My Assistant", session);
    transcript.prompt(
        PromptKind::Typed,
        "Add refunds \x1b[31m返金.\nNever use floats. Don't touch the ledger. Avoid new crates.",
    );
    transcript.reply("Refunds work.");
    let engine = Engine::new(host, "/home/dev/shop".as_ref(), None, Options::default()).unwrap().dry_run();
    engine.update(Update::new().transcript(transcript)).unwrap();
    let list = Checklist::new(engine.rules().unwrap());
    (engine, list)
}

fn press(list: &mut Checklist, keys: &str) {
    for key in keys.chars() {
        assert_eq!(list.press(KeyCode::Char(key).into()), None);
    }
}

#[test]
fn a_tick_keeps_a_rule_and_taking_one_off_drops_it() {
    let (_, mut list) = checklist();
    let ids: Vec<String> = list.rows.iter().map(|(rule, _)| rule.id.clone()).collect();
    press(&mut list, "  jddjjj");
    assert!(!list.has_changes());
    press(&mut list, "gk k ");
    let changed =
        [Verdict::Drop, Verdict::Keep, Verdict::KeepEverywhere].map(|verdict| list.changed_to(verdict).concat());
    assert_eq!(changed[..], ids);
    assert_eq!(
        [KeyCode::Enter, KeyCode::Esc].map(|key| list.press(key.into())),
        [Ending::Save, Ending::Quit].map(Some)
    );
}

#[test]
fn a_rule_is_shown_with_its_turn_at_any_size() {
    let (engine, mut list) = checklist();
    let source = engine.rule_source(list.selected()).unwrap();
    let mut draw = |width, height| {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| view::draw(frame, &mut list, source.as_ref(), Timestamp::default())).unwrap();
        terminal.backend().to_string()
    };
    for (width, height) in [(1, 0), (1, 1), (3, 40), (130, 2)] {
        draw(width, height);
    }
    for screen in [draw(120, 14), draw(70, 26)] {
        for text in ["[x] Never use floats.", "[ ] Avoid new crates.", "You, in turn 1", "Add refunds", "Refunds work."]
        {
            assert!(screen.contains(text) && !screen.contains('\x1b'), "{text} in {screen}");
        }
    }
}
