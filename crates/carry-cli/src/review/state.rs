//! What the user has marked so far, and what each key does.

use carry_core::{Rule, RuleScope};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::widgets::ListState;

/// How many rows a page key moves.
const PAGE: usize = 10;

/// What is to become of a rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    /// It binds its task alone.
    Leave,
    Keep,
    KeepEverywhere,
    Drop,
}

impl Verdict {
    /// The one that changes nothing.
    fn of(rule: &Rule) -> Self {
        match rule.scope {
            RuleScope::Task => Self::Leave,
            RuleScope::User => Self::KeepEverywhere,
            _ => Self::Keep,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Save,
    Quit,
}

pub(super) struct Checklist {
    /// Never empty.
    pub(super) rows: Vec<(Rule, Verdict)>,
    pub(super) list: ListState,
}

impl Checklist {
    pub(super) fn new(rules: Vec<Rule>) -> Self {
        let verdicts = Vec::from_iter(rules.iter().map(Verdict::of));
        Self { rows: rules.into_iter().zip(verdicts).collect(), list: ListState::default().with_selected(Some(0)) }
    }

    fn cursor(&self) -> usize {
        self.list.selected().unwrap_or_default()
    }

    pub(super) fn selected(&self) -> &Rule {
        &self.rows[self.cursor()].0
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Option<Ending> {
        let at = self.cursor();
        let (was, is) = (Verdict::of(&self.rows[at].0), self.rows[at].1);
        let toggled = |verdict| if is == verdict { was } else { verdict };
        let (verdict, to) = match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => return Some(Ending::Quit),
            KeyCode::Esc | KeyCode::Char('q') => return Some(Ending::Quit),
            KeyCode::Enter => return Some(Ending::Save),
            // Taking the tick off a rule that lasts drops it.
            KeyCode::Char(' ') => (toggled(if was == Verdict::Leave { Verdict::Keep } else { Verdict::Drop }), at),
            KeyCode::Char('d') | KeyCode::Delete => (toggled(Verdict::Drop), at),
            KeyCode::Char('g') => (toggled(Verdict::KeepEverywhere), at),
            KeyCode::Down | KeyCode::Char('j') => (is, at + 1),
            KeyCode::Up | KeyCode::Char('k') => (is, at.saturating_sub(1)),
            KeyCode::PageDown => (is, at + PAGE),
            KeyCode::PageUp => (is, at.saturating_sub(PAGE)),
            KeyCode::Home => (is, 0),
            KeyCode::End => (is, usize::MAX),
            _ => (is, at),
        };
        self.rows[at].1 = verdict;
        self.list.select(Some(to.min(self.rows.len() - 1)));
        None
    }

    pub(super) fn has_changes(&self) -> bool {
        self.rows.iter().any(|(rule, verdict)| *verdict != Verdict::of(rule))
    }

    /// The ids of the rules that have been given `verdict` and did not have it.
    pub(super) fn changed_to(&self, verdict: Verdict) -> Vec<&str> {
        let changed = self.rows.iter().filter(|(rule, given)| *given == verdict && Verdict::of(rule) != verdict);
        changed.map(|(rule, _)| rule.id.as_str()).collect()
    }
}
