//! Draws the checklist at any size, with the selected rule's turn beside it or below.

use carry_core::{Rule, RuleSource, Timestamp, printable};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Borders, List, Padding, Paragraph, Wrap};

use super::state::{Checklist, Verdict};
use crate::commands::rules::{origin, with_path};
use crate::table::clip;

/// From this many columns on, the turn stands beside the list.
const WIDE: u16 = 100;
const LEGEND: &str = "Rules: [x] lasts  [g] in all projects  [ ] only its task  [-] dropped";
const KEYS: &str = "enter save · esc quit · space keep or drop · d drop · g all projects";

pub(super) fn draw(frame: &mut Frame, checklist: &mut Checklist, source: Option<&RuleSource>, now: Timestamp) {
    let line = Constraint::Length(1);
    let [legend, body, keys] = frame.area().layout(&Layout::vertical([line, Constraint::Fill(1), line]));
    let (halves, border) = match body.width >= WIDE {
        true => (
            Layout::horizontal([Constraint::Fill(1); 2]),
            Block::new().borders(Borders::LEFT).padding(Padding::left(1)),
        ),
        false => (Layout::vertical([Constraint::Fill(1); 2]), Block::new().borders(Borders::TOP)),
    };
    let [list, pane] = body.layout(&halves);
    frame.render_widget(LEGEND.dim(), legend);
    frame.render_widget(KEYS.dim(), keys);
    let details = details(checklist.selected(), source, now);
    frame.render_widget(Paragraph::new(details).wrap(Wrap { trim: false }).block(border), pane);

    let row = |(rule, verdict): &(Rule, Verdict)| {
        let mark = match verdict {
            Verdict::Leave => ' ',
            Verdict::Keep => 'x',
            Verdict::KeepEverywhere => 'g',
            Verdict::Drop => '-',
        };
        clip(&format!("[{mark}] {}", with_path(rule)), list.width.saturating_sub(3).into())
    };
    let rows =
        List::new(checklist.rows.iter().map(row)).highlight_symbol("› ").highlight_style(Style::new().reversed());
    frame.render_stateful_widget(rows, list, &mut checklist.list);
}

fn details(rule: &Rule, source: Option<&RuleSource>, now: Timestamp) -> Text<'static> {
    let state = if rule.in_force { "in force" } else { "suggested" };
    let mut text = Text::from(printable(&with_path(rule)).into_owned().bold());
    text.push_line(format!("{state} · {} · {} · {}", rule.scope.label(), origin(rule), rule.time.ago(now)).dim());
    let mut add = |title: String, words: &str| {
        text.extend([Line::default(), title.bold().into()]);
        text.extend(printable(words).lines().map(|line| Line::raw(line.replace('\t', "  "))));
    };
    if let Some((source, (session, turn))) = source.zip(rule.session.as_ref().zip(rule.turn)) {
        add(format!("You, in turn {turn} of a {} session:", printable(&session.source)), &source.request);
        if let Some(reply) = &source.reply {
            add("The reply:".to_owned(), reply);
        }
    }
    text
}
