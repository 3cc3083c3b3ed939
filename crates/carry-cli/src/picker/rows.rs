//! The lines that stand for one session in the list.

use carry_core::Voice;
use carry_core::internal::{Said, SessionQuery};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::state::{Picker, Row};
use super::view::Look;
use crate::limits;
use crate::table::{clip, clip_start, pad};

/// In a list of fewer columns, a session's title has a line to itself.
const ONE_LINE: usize = 76;
/// With fewer columns for the title, the mark of a limit leaves out when it resets.
const FULL_MARK: usize = 44;
const MOST_QUOTES: usize = 3;
const PROJECT: usize = 14;
const BRANCH: usize = 18;
/// A project's name that has to be cut to fewer columns is left out.
const LEAST_PROJECT: usize = 5;

/// How rows are laid out in a list of some width.
pub(super) struct Columns {
    width: usize,
    source: usize,
    project: usize,
    branch: usize,
    look: Look,
}

impl Columns {
    pub(super) fn new(picker: &Picker, width: u16, look: Look) -> Self {
        let widest = |text: fn(&Row) -> &str| picker.rows.iter().map(|row| text(row).width()).max().unwrap_or(0);
        let width = usize::from(width);
        Self {
            width,
            source: widest(|row| &row.found.session.source),
            project: widest(|row| &row.listed.project).min(PROJECT).min(width / 8),
            branch: widest(|row| &row.listed.branch).min(BRANCH).min(width / 6),
            look,
        }
    }

    /// The lines of a row that quotes nothing.
    fn least_height(&self) -> usize {
        if self.width >= ONE_LINE { 1 } else { 2 }
    }

    pub(super) fn height(&self, row: &Row) -> usize {
        self.least_height() + quotes(row).len()
    }

    pub(super) fn lines(&self, row: &Row, words: Option<&SessionQuery>, is_selected: bool) -> Vec<Line<'static>> {
        let session = &row.found.session;
        let age = session.updated.ago(self.look.now).replace("just ", "");
        // A colour on the selected line would become its background.
        let look = Look { color: self.look.color && !is_selected, ..self.look };
        let project = if row.here { Style::new().bold() } else { Style::new() };
        let mut first = Line::from(if is_selected { "› " } else { "  " });
        let mut lines = Vec::new();
        if self.least_height() == 1 {
            first += Span::raw(pad(age.trim_end_matches(" ago"), 5));
            first.extend(marked(&(pad(&session.source, self.source) + " "), words, look.accent()));
            first.extend(marked(&(pad(&row.listed.project, self.project) + " "), words, project));
            let branch = clip_start(&row.listed.branch, self.branch);
            first.extend(marked(&(pad(&branch, self.branch) + "  "), words, Style::new().dim()));
        } else {
            lines.push(self.facts(row, &age, words, project));
        }
        if let Some(limit) = session.limit {
            let has_room = self.width.saturating_sub(first.width()) >= FULL_MARK;
            let mark = limits::holding(limit.resets, look.now).filter(|_| has_room).unwrap_or_else(|| "limit".into());
            first += Span::styled(format!("[{mark}] "), look.tinted(Color::Yellow).bold());
        }
        let room = self.width.saturating_sub(first.width());
        first.extend(marked(&pad(&row.listed.title, room), words, Style::new()));
        lines.insert(0, if is_selected { first.reversed() } else { first });
        lines.extend(quotes(row).iter().map(|quote| self.quote(quote, &session.source, words)));
        lines
    }

    /// The line under a title. Where it is short of room, the branch counts for more than the project.
    fn facts(&self, row: &Row, age: &str, words: Option<&SessionQuery>, project: Style) -> Line<'static> {
        let (dim, gap) = (Style::new().dim(), " · ");
        let mut line = Line::from(Span::styled(format!("    {}{gap}", age.trim_end_matches(" ago")), dim));
        line.extend(marked(&row.found.session.source, words, self.look.accent()));
        let room = self.width.saturating_sub(line.width() + gap.width());
        let for_branch =
            if row.listed.branch.is_empty() { 0 } else { row.listed.branch.width().min(BRANCH) + gap.width() };
        let for_project = room.saturating_sub(for_branch);
        if !row.listed.project.is_empty() && for_project >= row.listed.project.width().min(LEAST_PROJECT) {
            line += Span::styled(gap, dim);
            line.extend(marked(&clip(&row.listed.project, for_project), words, project));
        }
        if !row.listed.branch.is_empty() {
            line += Span::styled(gap, dim);
            line.extend(marked(&clip_start(&row.listed.branch, self.width.saturating_sub(line.width())), words, dim));
        }
        line
    }

    /// What was said, begun late enough for the words to be seen.
    fn quote(&self, quote: &Said, source: &str, words: Option<&SessionQuery>) -> Line<'static> {
        let speaker = if quote.voice == Voice::User { "you" } else { source };
        let mut line = Line::from(format!("    {speaker}: ").dim());
        let room = self.width.saturating_sub(line.width());
        let text = quote.text.as_str();
        let places = words.map(|words| words.places(text)).unwrap_or_default();
        let (first, end) = (places.first().map_or(0, |place| place.start), places.last().map_or(0, |place| place.end));
        let is_late_enough = |at: &usize| text[*at..first].width() <= room / 5 || text[*at..end].width() + 4 <= room;
        let start = text[..first].char_indices().map(|(at, _)| at).find(is_late_enough).unwrap_or(first);
        let shown = match start {
            0 => text.to_owned(),
            _ => format!("… {}", &text[text[start..first].find(' ').map_or(start, |space| start + space + 1)..]),
        };
        line.extend(marked(&clip(&shown, room), words, Style::new().dim()));
        line
    }
}

fn quotes(row: &Row) -> &[Said] {
    row.fit.as_ref().map_or(&[], |fit| &fit.quotes[..fit.quotes.len().min(MOST_QUOTES)])
}

/// `text` in this style, with the searched words made to stand out.
fn marked(text: &str, words: Option<&SessionQuery>, style: Style) -> Vec<Span<'static>> {
    let (mut spans, mut done) = (Vec::new(), 0);
    for place in words.map(|words| words.places(text)).unwrap_or_default() {
        spans.push(Span::styled(text[done..place.start].to_owned(), style));
        done = place.end;
        spans.push(Span::styled(text[place].to_owned(), style.not_dim().bold().underlined()));
    }
    spans.push(Span::styled(text[done..].to_owned(), style));
    spans
}
