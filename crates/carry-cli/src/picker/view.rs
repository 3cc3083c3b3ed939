//! Draws the picker at any size. Colour only decorates: marks and weight carry the meaning.

use carry_core::Timestamp;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Clear, List, Padding, Paragraph, Wrap};
use unicode_width::UnicodeWidthStr;

use super::rows::Columns;
use super::state::{Action, Picker};
use crate::table::clip;

/// From this many columns on, the preview stands beside the list.
const WIDE: u16 = 120;
/// With fewer lines than this, a narrow window has no preview.
const TALL: u16 = 14;
/// A session's title makes the menu no wider than this.
const MENU: u16 = 60;

#[derive(Clone, Copy)]
pub(super) struct Look {
    pub(super) now: Timestamp,
    pub(super) color: bool,
}

impl Look {
    pub(super) fn accent(self) -> Style {
        self.tinted(Color::Cyan)
    }

    pub(super) fn tinted(self, color: Color) -> Style {
        if self.color { Style::new().fg(color) } else { Style::new() }
    }
}

/// `preview` is `None` while it is being made.
pub(super) fn draw(frame: &mut Frame, picker: &mut Picker, preview: Option<&str>, look: Look) {
    let line = Constraint::Length(1);
    let [search, body, keys] = frame.area().layout(&Layout::vertical([line, Constraint::Fill(1), line]));
    let (list, pane, border) = if body.width >= WIDE {
        let [list, pane] = body.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
        (list, pane, Block::new().borders(Borders::LEFT).padding(Padding::left(1)))
    } else {
        let columns = Columns::new(picker, body.width, look);
        let all: usize = picker.rows.iter().map(|row| columns.height(row)).sum();
        let wanted = all.try_into().unwrap_or(u16::MAX).clamp(1, (body.height / 2).max(1));
        let lines = if frame.area().height < TALL { body.height } else { wanted };
        let [list, pane] = body.layout(&Layout::vertical([Constraint::Length(lines), Constraint::Fill(1)]));
        (list, pane, Block::new().borders(Borders::TOP))
    };
    draw_search(frame, search, picker, look);
    draw_list(frame, list, picker, look);
    let text = if picker.selected().is_some() { preview.unwrap_or("Reading…") } else { "" };
    let border = border.border_style(Style::new().dim());
    frame.render_widget(&border, pane);
    draw_preview(frame, border.inner(pane), text, &mut picker.preview_scroll, look);
    draw_keys(frame, keys, picker);
    draw_menu(frame, body, picker, look);
}

fn draw_search(frame: &mut Frame, area: Rect, picker: &Picker, look: Look) {
    let state = match picker.rows.iter().filter(|row| row.is_unread).count() {
        _ if picker.is_searching => " searching…".to_owned(),
        0 => String::new(),
        unread => format!(" {unread} unreadable ·"),
    };
    let source = picker.source.as_deref().unwrap_or("all");
    let count = format!("{state} {source} {}/{}", picker.shown.len(), picker.rows.len());
    let [input, tally] = area.layout(&Layout::horizontal([Constraint::Fill(1), Constraint::Length(columns(&count))]));
    let query = if picker.query.is_empty() { "Type to search".dim() } else { Span::raw(&picker.query) };
    let end = columns(&picker.query).saturating_add(2);
    let hidden = end.saturating_sub(input.width.saturating_sub(1));
    frame.render_widget(Paragraph::new(Span::styled("> ", look.accent()) + query).scroll((0, hidden)), input);
    frame.render_widget(Span::styled(count, look.accent()), tally);
    if picker.menu.is_none() {
        frame.set_cursor_position((input.x + end - hidden, input.y));
    }
}

fn draw_list(frame: &mut Frame, area: Rect, picker: &mut Picker, look: Look) {
    let (height, columns) = (usize::from(area.height), Columns::new(picker, area.width, look));
    let row = |position: usize| &picker.rows[picker.shown[position]];
    let mut used = 0;
    let fits = |position: &usize| {
        used += columns.height(row(*position));
        used <= height
    };
    let highest = (0..picker.shown.len().min(picker.cursor + 1)).rev().take_while(fits).last();
    let top = picker.top.clamp(highest.unwrap_or(picker.cursor), picker.cursor);
    let mut lines = Vec::new();
    for position in top..picker.shown.len() {
        if position > top && lines.len() + columns.height(row(position)) > height {
            break;
        }
        lines.extend(columns.lines(row(position), picker.words.as_ref(), position == picker.cursor));
    }
    picker.top = top;
    if lines.is_empty() {
        let reason = match picker.words {
            None => "  That is too much to search for.",
            Some(_) if picker.is_searching => "  Searching what was said…",
            Some(_) => "  No session matches.",
        };
        lines.push(reason.dim().into());
    }
    frame.render_widget(Paragraph::new(lines), area);
}

/// Shows a handoff's title and then its sections. What stands between is addressed to a model.
fn draw_preview(frame: &mut Frame, area: Rect, text: &str, scroll: &mut u16, look: Look) {
    let (header, sections) = text.split_at(text.find("\n## ").unwrap_or(text.len()));
    let is_shown = |line: &&str| !line.starts_with("<!--");
    let header = header.lines().filter(is_shown).filter(|line| !line.is_empty()).take(2);
    let line = |line| match str::strip_prefix(line, "## ").or(line.strip_prefix("# ")) {
        Some(heading) => Line::styled(heading, look.accent().bold()),
        None => match Vec::from_iter(line.split("**"))[..] {
            [before, strong, after] => Span::raw(before) + strong.bold() + Span::raw(after),
            _ => Line::raw(line),
        },
    };
    let lines: Vec<_> = header.chain(sections.lines().filter(is_shown)).map(line).collect();
    let height: usize = lines.iter().map(|line| line.width().div_ceil(usize::from(area.width).max(1)).max(1)).sum();
    *scroll = (*scroll).min(u16::try_from(height).unwrap_or(u16::MAX).saturating_sub(area.height / 2));
    frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }).scroll((*scroll, 0)), area);
}

fn draw_keys(frame: &mut Frame, area: Rect, picker: &Picker) {
    let keys: &[&str] = match picker.menu {
        Some(_) => &["enter go", "esc back"],
        None if picker.is_enter_held => &["waiting for the best match…", "esc cancel"],
        None => &["enter choose", "esc quit", "tab assistant", "pgup/pgdn preview"],
    };
    let fitting = (1..=keys.len()).map(|count| keys[..count].join(" · ")).rfind(|line| columns(line) <= area.width);
    frame.render_widget(fitting.unwrap_or_default().dim(), area);
}

fn draw_menu(frame: &mut Frame, area: Rect, picker: &mut Picker, look: Look) {
    let chosen = picker.selected().map(|row| (row.found.provider.clone(), format!("Continue: {}", row.listed.title)));
    let (Some(menu), Some((own, title))) = (&mut picker.menu, chosen) else { return };
    let label = |(key, action): (char, &Action)| match action {
        Action::Resume => format!("{key} Resume in {}", own.label()),
        Action::HandOver(to) if to.id() == own.id() => format!("{key} Start fresh in {}", to.label()),
        Action::HandOver(to) => format!("{key} Hand over to {}", to.label()),
    };
    // One digit chooses at once, so only the first nine have one.
    let mut labels: Vec<_> = ('1'..='9').chain(std::iter::repeat(' ')).zip(&menu.actions).map(label).collect();
    if labels.is_empty() {
        labels.push("No assistant is installed".to_owned());
    }
    let widest = labels.iter().map(|label| columns(label)).max().unwrap_or(0);
    let width = (widest + 6).max(columns(&title).saturating_add(4).min(MENU)).min(area.width);
    let title = format!(" {} ", clip(&title, width.saturating_sub(4).into()));
    let height = u16::try_from(labels.len() + 2).unwrap_or(u16::MAX).min(area.height);
    let area = area.centered(Constraint::Length(width), Constraint::Length(height));
    let frame_style = Block::bordered().title(title).border_style(look.accent()).padding(Padding::horizontal(1));
    let labels = labels.iter().map(|label| clip(label, width.saturating_sub(6).into()));
    let list = List::new(labels).block(frame_style).highlight_symbol("› ").highlight_style(Style::new().reversed());
    // One more column on the left, where half of a wide character would otherwise cover the border.
    let left = area.x.min(1);
    frame.render_widget(Clear, Rect { x: area.x - left, width: area.width + left, ..area });
    frame.render_stateful_widget(list, area, &mut menu.list);
}

fn columns(text: &str) -> u16 {
    text.width().try_into().unwrap_or(u16::MAX)
}
