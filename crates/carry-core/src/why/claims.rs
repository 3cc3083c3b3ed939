//! Chooses among the edits that fit one line, and drops those whose line a later edit took out.

use std::collections::BTreeMap;

use super::branches::{Fate, Route};
use super::placing::{Lines, is_slight};
use super::touches::Touch;

/// An edit that accounts for a line.
#[derive(Clone)]
pub(super) struct Credit<'a> {
    pub(super) touch: &'a Touch,
    /// Which of its hunks.
    pub(super) hunk: usize,
    pub(super) route: Route,
    /// Whether a neighbour of the line agrees too.
    pub(super) has_company: bool,
}

/// The edits that fit each line of a file, oldest first.
#[derive(Default)]
pub(super) struct Claims<'a>(BTreeMap<usize, Vec<Credit<'a>>>);

impl<'a> Claims<'a> {
    /// Adds an edit that is later than all so far. On one branch it wins, unless only the earlier has neighbours that agree.
    pub(super) fn add(&mut self, line: usize, credit: Credit<'a>) {
        let known = self.0.entry(line).or_default();
        let is_beside = |other: &Credit| other.touch.shares_branch(credit.touch);
        let is_better = |other: &Credit| {
            (other.has_company && !credit.has_company)
                || (other.route.fate.is_carried() && credit.route.fate == Fate::Apart)
        };
        if !known.iter().any(|other| is_beside(other) && is_better(other)) {
            known.retain(|other| !is_beside(other));
            known.push(credit);
        }
    }

    /// Drops the claims to the lines of `file` that `remover` took out.
    pub(super) fn cancel(&mut self, file: &Lines, remover: &Touch, route: &Route, is_out: impl Fn(usize) -> bool) {
        // A removal that may not have reached the change says nothing against an edit that did.
        let is_undone = |credit: &Credit| {
            let goes_along = !credit.route.fate.is_carried() || credit.route.next_commit == route.next_commit;
            credit.touch.change.path == remover.change.path
                && !std::ptr::eq(credit.touch, remover)
                && (route.fate.is_carried() || (credit.touch.shares_branch(remover) && goes_along))
        };
        for line in Vec::from_iter(self.0.keys().copied().filter(|line| is_out(*line))) {
            let undone = Vec::from_iter(self.0.entry(line).or_default().extract_if(.., |credit| is_undone(credit)));
            // A closing line goes with what is above it.
            for below in (line + 1..file.all.len()).take_while(|at| is_slight(file.all[*at])) {
                if let Some(known) = self.0.get_mut(&below) {
                    known.retain(|credit| !undone.iter().any(|it| std::ptr::eq(it.touch, credit.touch)));
                }
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The edit behind each line, or those of several branches if nothing chooses among them.
    pub(super) fn settle(mut self) -> BTreeMap<usize, Vec<Credit<'a>>> {
        for rivals in self.0.values_mut() {
            if rivals.iter().any(|credit| credit.route.fate.is_carried()) {
                rivals.retain(|credit| credit.route.fate != Fate::Apart);
            }
            if rivals.iter().any(|credit| credit.has_company) {
                rivals.retain(|credit| credit.has_company);
            }
            // An edit that was made where the change was found the line missing, whatever came before.
            rivals.drain(..rivals.iter().rposition(|credit| credit.route.fate == Fate::Own).unwrap_or(0));
        }
        self.0.retain(|_, rivals| !rivals.is_empty());
        self.0
    }
}
