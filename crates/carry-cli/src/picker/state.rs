//! What the picker holds, and what each key does to it.

use std::sync::Arc;

use carry_core::internal::{Listed, Rank, SessionMatch, SessionQuery, Verdict};
use carry_core::{Found, Provider, printable};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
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
    /// Whether it is of the working folder's project.
    pub(super) here: bool,
    /// The words that are shown. They are masked again as sessions are read, and those of `found` are not.
    pub(super) listed: Listed,
    /// `None` unless it is known to have the words that were typed.
    pub(super) fit: Option<SessionMatch>,
    /// Whether the search could not read what was said in it.
    pub(super) is_unread: bool,
}

impl Row {
    /// `branch` is the session's, redacted.
    pub(super) fn new(found: Found, here: bool, branch: &str) -> Self {
        let session = &found.session;
        let title = session.name().unwrap_or(session.short_id()).to_owned();
        let listed = Listed {
            key: session.key(),
            title,
            project: project_name(session),
            branch: printable(branch).into_owned(),
        };
        Self { found, here, listed, fit: None, is_unread: false }
    }

    /// Matches what is at hand: the label, and what the row quotes already, so that it does not flicker.
    fn fit_again(&mut self, words: Option<&SessionQuery>) {
        let quotes = self.fit.take().map(|fit| fit.quotes).unwrap_or_default();
        self.fit = words.and_then(|words| words.fit(&self.listed, &quotes));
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
    /// The query's words. `None` if they are too many or too long to search for.
    pub(super) words: Option<SessionQuery>,
    /// Counts the changes of the query, so that what an older search finds can be told apart.
    pub(super) search_number: usize,
    /// Whether more sessions may yet turn out to have the words in what was said.
    pub(super) is_searching: bool,
    /// Whether Enter was pressed while the search might yet find a better session, and waits for its end.
    pub(super) is_enter_held: bool,
    /// Whether the user has moved to the selected session, which then stays selected as others are found.
    has_moved: bool,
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
        let mut picker = Self {
            rows,
            shown: Vec::new(),
            cursor: 0,
            top: 0,
            query: String::new(),
            words: None,
            search_number: 0,
            is_searching: false,
            is_enter_held: false,
            has_moved: false,
            source: source.map(str::to_owned),
            preview_scroll: 0,
            menu: None,
            can_start,
        };
        picker.begin_search();
        picker
    }

    /// Takes in what the current search, or the reading for a preview, has made of some rows.
    pub(super) fn take_in(&mut self, verdicts: Vec<(usize, Verdict)>) {
        if verdicts.is_empty() {
            return;
        }
        let selected = self.shown.get(self.cursor).copied();
        for (at, verdict) in verdicts {
            match verdict {
                Verdict::Fits(found) => self.rows[at].fit = Some(found),
                Verdict::Differs => self.rows[at].fit = None,
                Verdict::Unread => self.rows[at].is_unread = true,
                Verdict::Masks(redactor) => {
                    if self.rows[at].listed.redact(&redactor) {
                        self.rows[at].fit_again(self.words.as_ref());
                    }
                }
            }
        }
        self.arrange();
        let position = self.shown.iter().position(|&at| Some(at) == selected);
        match position.filter(|&position| position == 0 || self.has_moved || self.menu.is_some()) {
            Some(position) => self.cursor = position,
            None => {
                // A menu must never act on another session than the one that it was opened for.
                self.menu = None;
                self.select_best();
            }
        }
    }

    /// Notes that all of the current search has been taken in.
    pub(super) fn end_search(&mut self) {
        self.is_searching = false;
        if std::mem::take(&mut self.is_enter_held) {
            self.open_menu();
        }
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
        let was_enter_held = std::mem::take(&mut self.is_enter_held);
        match code {
            KeyCode::Esc if was_enter_held => {}
            KeyCode::Esc => return Some(Outcome::Left),
            KeyCode::Enter if self.may_select_another() => self.is_enter_held = true,
            KeyCode::Enter => self.open_menu(),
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
        if before.0 != self.query {
            self.begin_search();
        } else if before.1 != self.source {
            self.arrange();
            self.select_best();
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

    /// Whether the search may yet find a session that takes the selection. None beats a label that has the words whole.
    fn may_select_another(&self) -> bool {
        let fit = self.selected().and_then(|row| row.fit.as_ref());
        self.is_searching && fit.is_none_or(|fit| !self.has_moved && fit.rank != Rank::default())
    }

    fn open_menu(&mut self) {
        self.menu = self.selected().map(|row| self.menu_for(&row.found));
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
        (self.preview_scroll, self.has_moved) = (0, true);
    }

    fn select_best(&mut self) {
        (self.cursor, self.preview_scroll, self.has_moved) = (0, 0, false);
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

    fn begin_search(&mut self) {
        self.words = SessionQuery::new(&self.query).ok();
        self.search_number += 1;
        self.is_searching = self.words.is_some() && !self.query.trim().is_empty();
        for row in &mut self.rows {
            row.fit_again(self.words.as_ref());
            row.is_unread = false;
        }
        self.arrange();
        self.select_best();
    }

    fn arrange(&mut self) {
        let is_wanted = |row: &Row| self.source.as_ref().is_none_or(|id| *id == row.found.session.source);
        let wanted = self.rows.iter().enumerate().filter(|(_, row)| is_wanted(row));
        let mut ranked = Vec::from_iter(wanted.filter_map(|(at, row)| Some((row.fit.as_ref()?.rank, at))));
        ranked.sort_unstable();
        self.shown = ranked.into_iter().map(|(_, at)| at).collect();
    }
}
