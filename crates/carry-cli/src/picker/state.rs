//! What the picker holds, and what each key does to it.

use std::cmp::Reverse;
use std::sync::Arc;

use carry_core::{Found, Provider};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use frizbee::{Config, Matcher};
use ratatui::widgets::ListState;

use crate::table::project_name;

/// The lines by which a page key moves the preview.
const PAGE: u16 = 10;

/// How the picker ended.
pub(crate) enum Outcome {
    Chosen(Box<Found>, Action),
    Left,
    Interrupted,
}

/// What to do with a session.
#[derive(Clone)]
pub(crate) enum Action {
    /// Reopen it in its own assistant.
    Resume,
    /// Start a fresh session with its handoff.
    HandOver(Arc<dyn Provider>),
}

pub(super) struct Row {
    pub(super) found: Found,
    pub(super) project: String,
    /// Whether it is of the working folder's project.
    pub(super) here: bool,
}

impl Row {
    pub(super) fn new(found: Found, here: bool) -> Self {
        Self { project: project_name(&found.session), found, here }
    }

    fn searched_text(&self) -> String {
        let session = &self.found.session;
        let (name, branch) = (session.name().unwrap_or_default(), session.branch.as_deref().unwrap_or_default());
        [name, &self.project, branch, &session.source, session.short_id()].join(" ")
    }
}

pub(super) struct Picker {
    /// This project's first, then the others; each newest first.
    pub(super) rows: Vec<Row>,
    /// The positions in `rows` of those that match, best first.
    pub(super) shown: Vec<usize>,
    /// The selected position in `shown`.
    pub(super) cursor: usize,
    /// The first position in `shown` that is on the screen.
    pub(super) top: usize,
    pub(super) query: String,
    /// The one assistant whose sessions are shown.
    pub(super) source: Option<String>,
    pub(super) preview_scroll: u16,
    /// The second step, once a session is chosen.
    pub(super) menu: Option<Menu>,
    can_start: Vec<Arc<dyn Provider>>,
}

pub(super) struct Menu {
    pub(super) actions: Vec<Action>,
    pub(super) list: ListState,
}

impl Picker {
    pub(super) fn new(mut rows: Vec<Row>, can_start: Vec<Arc<dyn Provider>>, source: Option<&str>) -> Self {
        rows.sort_by_key(|row| !row.here);
        let (source, shown, query) = (source.map(str::to_owned), Vec::new(), String::new());
        let mut picker =
            Self { rows, shown, cursor: 0, top: 0, query, source, preview_scroll: 0, menu: None, can_start };
        picker.filter();
        picker
    }

    pub(super) fn selected(&self) -> Option<&Row> {
        self.shown.get(self.cursor).map(|&at| &self.rows[at])
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Option<Outcome> {
        // Windows reports AltGr, which types a character, as Control with Alt.
        let control = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
        let code = match key.code {
            KeyCode::Char('c') if control => return Some(Outcome::Interrupted),
            KeyCode::Char('p' | 'k') if control => KeyCode::Up,
            KeyCode::Char('n' | 'j') if control => KeyCode::Down,
            KeyCode::Char('h') if control => KeyCode::Backspace,
            code => code,
        };
        if self.menu.is_some() { self.press_in_menu(code) } else { self.press_in_list(code, control) }
    }

    fn press_in_list(&mut self, code: KeyCode, control: bool) -> Option<Outcome> {
        let before = (self.query.clone(), self.source.clone());
        match code {
            KeyCode::Esc => return Some(Outcome::Left),
            KeyCode::Enter => self.menu = self.selected().map(|row| self.menu_for(&row.found)),
            KeyCode::Up => self.select(self.cursor.saturating_sub(1)),
            KeyCode::Down => self.select(self.cursor + 1),
            KeyCode::Home => self.select(0),
            KeyCode::End => self.select(usize::MAX),
            KeyCode::PageUp => self.preview_scroll = self.preview_scroll.saturating_sub(PAGE),
            KeyCode::PageDown => self.preview_scroll = self.preview_scroll.saturating_add(PAGE),
            KeyCode::Tab => self.next_source(false),
            KeyCode::BackTab => self.next_source(true),
            KeyCode::Backspace => drop(self.query.pop()),
            KeyCode::Char('u') if control => self.query.clear(),
            KeyCode::Char('w') if control => {
                self.query.truncate(self.query.trim_end().rfind(' ').map_or(0, |at| at + 1))
            }
            KeyCode::Char(c) if !control && !c.is_control() => self.query.push(c),
            _ => {}
        }
        if (&before.0, &before.1) != (&self.query, &self.source) {
            self.filter();
        }
        None
    }

    fn press_in_menu(&mut self, code: KeyCode) -> Option<Outcome> {
        let menu = self.menu.as_mut()?;
        let (at, count) = (menu.list.selected().unwrap_or(0), menu.actions.len().max(1));
        let chosen = match code {
            KeyCode::Enter => at,
            KeyCode::Char(digit @ '1'..='9') => digit as usize - '1' as usize,
            _ => {
                match code {
                    KeyCode::Up | KeyCode::BackTab => menu.list.select(Some((at + count - 1) % count)),
                    KeyCode::Down | KeyCode::Tab => menu.list.select(Some((at + 1) % count)),
                    KeyCode::Esc | KeyCode::Backspace => self.menu = None,
                    _ => {}
                }
                return None;
            }
        };
        let action = menu.actions.get(chosen)?.clone();
        Some(Outcome::Chosen(Box::new(self.selected()?.found.clone()), action))
    }

    fn menu_for(&self, found: &Found) -> Menu {
        let is_installed = self.can_start.iter().any(|provider| provider.id() == found.provider.id());
        let reopens = found.provider.launcher().is_some_and(|it| matches!(it.resume(&found.session, &[]), Ok(Some(_))));
        let resume = (is_installed && reopens).then_some(Action::Resume);
        let actions = resume.into_iter().chain(self.can_start.iter().cloned().map(Action::HandOver)).collect();
        Menu { actions, list: ListState::default().with_selected(Some(0)) }
    }

    fn select(&mut self, position: usize) {
        self.cursor = position.min(self.shown.len().saturating_sub(1));
        self.preview_scroll = 0;
    }

    /// Steps through the assistants that have sessions, and then all of them.
    fn next_source(&mut self, backwards: bool) {
        let mut sources: Vec<_> = self.rows.iter().map(|row| Some(row.found.session.source.as_str())).collect();
        sources.push(None);
        sources.sort_unstable();
        sources.dedup();
        let at = sources.iter().position(|source| *source == self.source.as_deref()).unwrap_or(0);
        let step = if backwards { sources.len() - 1 } else { 1 };
        self.source = sources[(at + step) % sources.len()].map(str::to_owned);
    }

    fn filter(&mut self) {
        let texts: Vec<_> = self.rows.iter().map(Row::searched_text).collect();
        let mut matches = Matcher::from_query(&self.query, &Config::default()).match_list(&texts);
        matches.sort_by_key(|hit| (Reverse(hit.score), hit.index));
        let is_wanted = |at: &usize| self.source.as_ref().is_none_or(|id| *id == self.rows[*at].found.session.source);
        self.shown = matches.iter().map(|hit| hit.index as usize).filter(is_wanted).collect();
        self.select(0);
    }
}
