use carry_core::internal::{Said, Verdict};
use carry_core::{Found, Host, Limit, Locator, Session, Timestamp, Voice};
use carry_providers::Registry;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::style::{Color, Modifier};
use serde_json::{Value, json};

use super::preview::Previews;
use super::search::Searcher;
use super::state::{Action, Outcome, Picker, Row};
use super::view::{self, Look};
use crate::Cli;
use crate::context::Context;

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
        session.branch = match source {
            "codex" => Some("refunds".to_owned()),
            "gemini" => Some("feature/discount-codes-at-checkout".to_owned()),
            _ => (minutes == 0).then(|| "main".to_owned()),
        };
        session.limit = (source == "gemini").then(|| Limit::new(session.updated, None));
        let branch = session.branch.clone().unwrap_or_default();
        Row::new(Found::new(registry.get(source).unwrap().clone(), session), project == "shop", &branch)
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

/// Has the search report that the user said `text` in a row's session.
fn find_in(picker: &mut Picker, row: usize, text: &str) {
    let said = [Said { voice: Voice::User, text: text.to_owned() }];
    let found = picker.words.as_ref().unwrap().fit(&picker.rows[row].listed, &said);
    picker.take_in(vec![(row, found.map_or(Verdict::Differs, Verdict::Fits))]);
}

#[test]
fn this_project_comes_first_and_keys_narrow_the_list() {
    let mut picker = picker();
    assert_eq!(shown(&picker), ["codex-5", "gemini-130", "claude-0", "claude-3000"]);
    press(&mut picker, [KeyCode::Tab]);
    assert_eq!(shown(&picker), ["claude-0", "claude-3000"]);
    press(&mut picker, [KeyCode::BackTab].into_iter().chain("CART disc".chars().map(KeyCode::Char)));
    assert_eq!(shown(&picker), ["gemini-130"]);
    picker.press(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL));
    press(&mut picker, "dscnt".chars().map(KeyCode::Char));
    assert_eq!(shown(&picker), [""; 0]);
    picker.press(KeyEvent::new(KeyCode::Char('w'), KeyModifiers::CONTROL));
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
    insta::assert_snapshot!("one_line_each", draw(&mut picker, 80, 6, true));
    insta::assert_snapshot!("narrow", draw(&mut picker, 36, 20, true));
    press(&mut picker, [KeyCode::Enter]);
    insta::assert_snapshot!("menu", draw(&mut picker, 60, 14, true));
}

#[test]
fn any_size_can_be_drawn_and_no_color_means_none() {
    for keys in [vec![KeyCode::End, KeyCode::PageDown, KeyCode::Enter], vec![KeyCode::Char('金'); 30]] {
        let mut picker = picker();
        press(&mut picker, keys);
        find_in(&mut picker, 3, &"金".repeat(40));
        for (width, height) in [0, 1, 2, 7, 50, 130].into_iter().flat_map(|w| [0, 1, 2, 3, 15].map(|h| (w, h))) {
            let screen = draw(&mut picker, width, height, false);
            assert!(screen.buffer().content().iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
        }
    }
}

#[test]
fn a_limit_that_still_holds_says_until_when_if_there_is_room() {
    let mut picker = picker();
    let now = Timestamp::from_millis(NOW);
    picker.rows[0].found.session.limit = Some(Limit::new(now, Some(Timestamp::from_millis(NOW + 600_000))));
    assert!(draw(&mut picker, 60, 9, true).to_string().contains("› [limit until "));
    assert!(draw(&mut picker, 24, 9, true).to_string().contains("› [limit] 返"));
}

#[test]
fn the_words_are_in_sight_and_stand_out_in_a_narrow_window() {
    let mut picker = picker();
    press(&mut picker, "ROUNDING".chars().map(KeyCode::Char));
    find_in(&mut picker, 3, "The totals are one cent short, and I suspect the rounding of the tax on each line.");
    let screen = draw(&mut picker, 36, 6, false);
    let underlined = screen.buffer().content().iter().filter(|cell| cell.modifier.contains(Modifier::UNDERLINED));
    assert_eq!(String::from_iter(underlined.map(|cell| cell.symbol())), "rounding");
    assert!(screen.to_string().contains("    you: … I suspect the rounding o…"), "{screen}");
}

#[test]
fn what_is_found_late_never_changes_the_users_choice() {
    let selected = |keys: &[KeyCode]| {
        let mut picker = picker();
        press(&mut picker, "ar".chars().map(KeyCode::Char).chain(keys.iter().copied()));
        find_in(&mut picker, 2, "Use ar to pack it.");
        assert_eq!(shown(&picker), ["claude-0", "gemini-130", "claude-3000"]);
        picker.selected().unwrap().found.session.id.clone()
    };
    assert_eq!(selected(&[]), "claude-0");
    assert_eq!(selected(&[KeyCode::Down]), "claude-3000");
    assert_eq!(selected(&[KeyCode::Home, KeyCode::Enter]), "gemini-130");

    let mut picker = picker();
    press(&mut picker, "ar".chars().map(KeyCode::Char).chain([KeyCode::Home, KeyCode::Enter]));
    assert!(picker.menu.is_some());
    picker.take_in(vec![(1, Verdict::Differs)]);
    assert!(picker.menu.is_none());
}

#[test]
fn enter_during_a_search_waits_for_the_best_match() {
    let menu_after = |words: &str, keys: &[KeyCode]| {
        let mut picker = picker();
        let typed = words.chars().map(KeyCode::Char).chain([KeyCode::Enter]).chain(keys.iter().copied());
        assert!(press(&mut picker, typed).is_none() && picker.menu.is_none());
        find_in(&mut picker, 3, "Use ar to pack the wombats.");
        picker.end_search();
        picker.menu.is_some().then(|| draw(&mut picker, 80, 20, false).to_string())
    };
    for words in ["ar", "wombat"] {
        assert!(menu_after(words, &[]).unwrap().contains("Continue: Upgrade the parser"));
    }
    assert_eq!(menu_after("wombat", &[KeyCode::Esc]), None);
    assert_eq!(menu_after("wombat", &[KeyCode::Char('s')]), None);

    let mut picker = picker();
    press(&mut picker, "cart".chars().map(KeyCode::Char).chain([KeyCode::Enter]));
    assert!(picker.menu.is_some());
}

#[test]
fn a_long_branch_keeps_its_end() {
    let mut picker = picker();
    picker.rows[0].listed.branch = "feature/PROJ-1234-checkout-tax".to_owned();
    picker.rows[1].listed.branch = "feature/PROJ-1234-checkout-rounding".to_owned();
    for width in [36, 80, 100] {
        let screen = draw(&mut picker, width, 10, false).to_string();
        assert!(screen.contains("-tax") && screen.contains("-rounding"), "{screen}");
    }
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

fn reply(block: Value) -> Value {
    json!({"type": "assistant", "message": {"role": "assistant", "content": [block]}})
}

fn says(text: &str) -> Value {
    reply(json!({"type": "text", "text": text}))
}

/// A shell command's call, and its result.
fn shell(command: &str, output: &str) -> [Value; 2] {
    let call = reply(json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}));
    [call, user(json!([{"type": "tool_result", "tool_use_id": "t", "content": output}]))]
}

/// A picker that was opened in `shop`, on Claude Code sessions in real files.
struct Opened {
    _home: tempfile::TempDir,
    picker: Picker,
    searcher: Searcher,
    previews: Previews,
}

impl Opened {
    /// Each session has its project and its records. They are newest first.
    fn on(sessions: &[(&str, Vec<Value>)]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = home.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
        };
        write("shop/README.md", "");
        write("blog/.carry.toml", "[redact]\nextra_patterns = ['TICKET-[0-9]+']\n");
        for (number, (project, records)) in sessions.iter().enumerate() {
            let id = format!("0000000{number}-0000-4000-8000-000000000000");
            let lines = records.iter().cloned().enumerate().map(|(at, mut record)| {
                (record["sessionId"], record["cwd"]) = (json!(id), json!(home.path().join(project)));
                (record["uuid"], record["parentUuid"]) =
                    (json!(format!("u{at}")), json!(at.checked_sub(1).map(|at| format!("u{at}"))));
                record["timestamp"] = json!(format!("2026-11-1{}T10:00:0{at}Z", 9 - number));
                record["gitBranch"] = json!(if *project == "blog" { "fix/TICKET-9035" } else { "main" });
                format!("{record}\n")
            });
            write(&format!(".claude/projects/{project}/{id}.jsonl"), &String::from_iter(lines));
        }
        let context = Context::new(Cli::new(Registry::builtin()), Host::new(home.path()), home.path().join("shop"));
        let catalog = context.dry_run_if(true).catalog().unwrap();
        let picker = Picker::new(super::rows_of(&catalog, &context.engine().unwrap()), Vec::new(), None);
        let searcher = Searcher::start(&context, catalog, &picker);
        Self { _home: home, picker, searcher, previews: Previews::start(&context) }
    }

    /// What each session that has these words quotes.
    fn search(&mut self, words: &str) -> Vec<String> {
        let picker = &mut self.picker;
        picker.press(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL));
        press(picker, words.chars().map(KeyCode::Char));
        while picker.is_searching {
            self.searcher.serve(picker);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert!(picker.rows.iter().all(|row| !row.is_unread));
        let quotes = picker.shown.iter().map(|&at| &picker.rows[at].fit.as_ref().unwrap().quotes);
        Vec::from_iter(quotes.map(|quotes| String::from_iter(quotes.iter().map(|quote| quote.text.as_str()))))
    }

    fn screen(&mut self) -> String {
        draw(&mut self.picker, 110, 10, false).to_string()
    }
}

#[test]
fn the_search_finds_what_was_said_and_no_output_context_or_secret() {
    let secret = ["Vq7", "hTzk", "Lw92", "xRp"].concat();
    let [call, output] = shell("grep refund", "refund");
    let injected = user("<system-reminder>Mind the refund.</system-reminder>");
    let mut opened = Opened::on(&[
        ("shop", vec![user("Review the feed and fund the drafts"), injected, call, output]),
        ("shop", vec![user("Fix the cart"), says("The \x1b]0;x\x07Refund of a café\nbill works.")]),
        ("blog", vec![user("Fix the feed"), says("Fixed."), user("Now the refund of TICKET-4471.")]),
        ("shop", vec![user("Try it"), says(&format!("It took {secret} at once."))]),
        ("shop", vec![user("Deploy"), says("How?"), user(format!("With DB_PASSWORD={secret}"))]),
    ]);
    assert!(opened.screen().contains("custom]") && !opened.screen().contains("9035"));
    assert_eq!(opened.search(&secret[..8]), [""; 0]);
    assert_eq!(opened.search("took"), ["It took [REDACTED:secret] at once."]);
    assert_eq!(opened.search("refund"), ["Now the refund of [REDACTED:custom].", "The Refund of a café bill works."]);
    assert_eq!(opened.search("cart CAFÉ"), ["The Refund of a café bill works."]);
    assert_eq!(opened.search("4471"), [""; 0]);
    assert_eq!(opened.search("9035"), [""; 0]);
}

#[test]
fn a_row_is_masked_again_once_its_session_has_been_read() {
    let secret = ["Qv4w", "mnpq", "rstkd"].concat();
    let open = || {
        let [call, output] = shell("cat .env", &format!("DB_PASSWORD={secret}"));
        Opened::on(&[("shop", vec![user(format!("Deploy with {secret} to staging")), call, output, says("Done.")])])
    };
    let masked = "Deploy with [REDACTED:secret] to staging";
    for (words, count) in [(&secret[..4], 0), (&secret, 0), ("deploy", 1)] {
        let mut opened = open();
        assert_eq!(opened.search(words).len(), count, "{words}");
        opened.search("");
        assert!(opened.screen().contains(masked), "{words}");
    }
    let mut opened = open();
    while opened.previews.get(&opened.picker.rows[0].found).is_none() {
        opened.previews.serve(&mut opened.picker);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(opened.screen().contains(masked));
}
