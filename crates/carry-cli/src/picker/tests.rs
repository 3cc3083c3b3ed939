use carry_core::{Found, Locator, Session, Timestamp};
use carry_providers::Registry;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::style::Color;

use super::state::{Action, Outcome, Picker, Row};
use super::view::{self, Look};

const NOW: i64 = 1_800_000_000_000;
const PREVIEW: &str = "<!-- carry:handoff -->\n# Handoff: shop · main\n\nFrom Codex.\n\nWords for the model.\n\n\
    ## Next step\n> 返金の処理を追加して、そのテストも書いてください。\n\n## Rules\n- Use Decimal instead of float for money.\n";

/// Four sessions, newest first, on a machine that has Claude Code and Codex.
fn picker() -> Picker {
    let registry = Registry::builtin();
    let rows = [
        ("claude", "blog", 0, "Fix the feed's \x1b[31mdates"),
        ("codex", "shop", 5, "返金の処理を追加して、そのテストも書いてください。"),
        ("gemini", "shop", 130, "Add discount codes to the cart total"),
        ("claude", "a-project-with-a-long-name", 3000, "Upgrade the parser"),
    ]
    .map(|(source, project, minutes, title)| {
        let mut session = Session::new(source, format!("{source}-{minutes}"), Locator::default());
        (session.cwd, session.title) = (Some(format!("/work/{project}").into()), Some(title.to_owned()));
        session.updated = Timestamp::from_millis(NOW - minutes * 60_000);
        Row::new(Found::new(registry.get(source).unwrap().clone(), session), project == "shop")
    });
    Picker::new(rows.into(), ["claude", "codex", "clipboard"].map(|id| registry.get(id).unwrap().clone()).into(), None)
}

fn press(picker: &mut Picker, keys: impl IntoIterator<Item = KeyCode>) -> Option<Outcome> {
    keys.into_iter().find_map(|code| picker.press(code.into()))
}

fn shown(picker: &Picker) -> Vec<&str> {
    picker.shown.iter().map(|&at| picker.rows[at].found.session.id.as_str()).collect()
}

fn draw(picker: &mut Picker, width: u16, height: u16, color: bool) -> TestBackend {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    let look = Look { now: Timestamp::from_millis(NOW), color };
    terminal.draw(|frame| view::draw(frame, picker, Some(PREVIEW), look)).unwrap();
    terminal.backend().clone()
}

#[test]
fn this_project_comes_first_and_keys_narrow_the_list() {
    let mut picker = picker();
    assert_eq!(shown(&picker), ["codex-5", "gemini-130", "claude-0", "claude-3000"]);
    press(&mut picker, [KeyCode::Tab]);
    assert_eq!(shown(&picker), ["claude-0", "claude-3000"]);
    press(&mut picker, [KeyCode::BackTab].into_iter().chain("dscnt cart".chars().map(KeyCode::Char)));
    assert_eq!(shown(&picker), ["gemini-130"]);
    picker.press(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL));
    press(&mut picker, "返金".chars().map(KeyCode::Char));
    assert_eq!(shown(&picker), ["codex-5"]);
    assert!(press(&mut picker, [KeyCode::Char('§'), KeyCode::Down, KeyCode::Enter, KeyCode::Enter]).is_none());
}

#[test]
fn a_session_is_resumed_only_where_its_assistant_is_installed() {
    let choose = |keys: &[KeyCode]| match press(&mut picker(), keys.iter().copied()) {
        Some(Outcome::Chosen(found, Action::Resume)) => format!("resume {}", found.session.id),
        Some(Outcome::Chosen(found, Action::HandOver(to))) => format!("{} to {}", found.session.id, to.id()),
        Some(_) => "left".to_owned(),
        None => "open".to_owned(),
    };
    assert_eq!(choose(&[KeyCode::Enter, KeyCode::Enter]), "resume codex-5");
    assert_eq!(choose(&[KeyCode::Enter, KeyCode::Char('2')]), "codex-5 to claude");
    assert_eq!(choose(&[KeyCode::Enter, KeyCode::Up, KeyCode::Enter]), "codex-5 to clipboard");
    assert_eq!(choose(&[KeyCode::Down, KeyCode::Enter, KeyCode::Enter]), "gemini-130 to claude");
    assert_eq!(choose(&[KeyCode::Enter, KeyCode::Char('9'), KeyCode::Esc]), "open");
    assert_eq!(choose(&[KeyCode::Enter, KeyCode::Esc, KeyCode::Esc]), "left");
}

#[test]
fn the_layout_follows_the_window() {
    let mut picker = picker();
    insta::assert_snapshot!("wide", draw(&mut picker, 120, 11, true));
    insta::assert_snapshot!("narrow", draw(&mut picker, 36, 17, true));
    press(&mut picker, [KeyCode::Enter]);
    insta::assert_snapshot!("menu", draw(&mut picker, 60, 14, true));
}

#[test]
fn any_size_can_be_drawn_and_no_color_means_none() {
    for keys in [vec![KeyCode::End, KeyCode::PageDown, KeyCode::Enter], vec![KeyCode::Char('金'); 30]] {
        let mut picker = picker();
        press(&mut picker, keys);
        for (width, height) in [0, 1, 2, 7, 50, 130].into_iter().flat_map(|w| [0, 1, 2, 3, 15].map(|h| (w, h))) {
            let screen = draw(&mut picker, width, height, false);
            assert!(screen.buffer().content().iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
        }
    }
}
