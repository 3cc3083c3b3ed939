//! Decides which edit wrote each line that a change added, and which took out each line that it removed.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::diff::Diff;
use super::placing::{Lines, Place, lines_of};
use super::replay::Replay;
use super::target::{Target, text_at};
use super::touches::Touch;
use crate::model::Timestamp;
use crate::project::Project;

/// Of the versions of a file that were committed after an edit, this many are checked for its lines.
const VERSIONS: usize = 4;

/// An edit that accounts for a line.
#[derive(Clone, Copy)]
pub(super) struct Credit<'a> {
    pub(super) touch: &'a Touch,
    /// Which of its hunks.
    pub(super) hunk: usize,
    has_company: bool,
}

/// The edits behind a change, by the lines of the file after it and before it.
#[derive(Default)]
pub(super) struct Credits<'a> {
    pub(super) added: BTreeMap<usize, Credit<'a>>,
    pub(super) removed: BTreeMap<usize, Credit<'a>>,
    /// Whether no edit accounts for some line that was asked about and is not blank.
    pub(super) has_gaps: bool,
}

/// Credits `only_line`, or else every line that differs. `touches` are the edits of the target, oldest first.
pub(super) fn credit<'a>(
    project: &Project,
    target: &Target,
    touches: &[&'a Touch],
    only_line: Option<usize>,
) -> Credits<'a> {
    let (before, after) = (Lines::of(&target.file.before), Lines::of(&target.file.after));
    let asked = match only_line {
        Some(line) => Diff { removed: Vec::new(), added: Vec::from_iter((0..after.all.len()).map(|at| at == line)) },
        None => Diff::of(&before.all, &after.all),
    };
    let earlier = Earlier { project, target, texts: vec![OnceCell::new(); target.versions.len()] };
    let (mut replay, mut credits) = (Replay::new(&target.file.before, &target.file.after), Credits::default());
    for &touch in touches {
        for (number, hunk) in touch.change.hunks.iter().enumerate() {
            // With a gap in the old text, unchanged lines would pass for new ones.
            let is_usable = !hunk.is_clipped() || hunk.old.is_empty();
            for step in replay.steps(hunk, touch.change.kind).into_iter().filter(|_| is_usable) {
                let (old, new) = (lines_of(&step.old), lines_of(&step.new));
                let made = Diff::of(&old, &new);
                let give = |credits: &mut BTreeMap<usize, Credit<'a>>, place: Place| {
                    let Place { line, has_company, .. } = place;
                    // The later edit wins, unless only the earlier one has neighbours that agree.
                    if credits.get(&line).is_none_or(|known| has_company || !known.has_company) {
                        credits.insert(line, Credit { touch, hunk: number, has_company });
                    }
                };
                let mut written = placed(&after, &new, &made.added, &asked.added);
                earlier.drop_committed(&mut written, &new, touch.time, only_line.is_some().then_some(&before));
                for (_, place) in written {
                    give(&mut credits.added, place);
                }
                if only_line.is_none() && !made.added.contains(&true) {
                    for (_, place) in placed(&before, &old, &made.removed, &asked.removed) {
                        give(&mut credits.removed, place);
                    }
                }
            }
        }
    }
    let is_open = |lines: &Lines, asked: &[bool], known: &BTreeMap<usize, Credit>| {
        (0..asked.len()).any(|at| asked[at] && !lines.all[at].is_empty() && !known.contains_key(&at))
    };
    credits.has_gaps = match asked.added.contains(&true) {
        true => is_open(&after, &asked.added, &credits.added),
        false => is_open(&before, &asked.removed, &credits.removed),
    };
    credits
}

/// Those of an edit's `changed` lines that stand at one of the `asked` places of a file.
fn placed(file: &Lines, edit: &[&str], changed: &[bool], asked: &[bool]) -> Vec<(usize, Place)> {
    if !edit.iter().zip(changed).any(|(line, is_changed)| *is_changed && file.has(line)) {
        return Vec::new();
    }
    let places = file.place(edit).into_iter().enumerate().filter_map(|(at, place)| Some((at, place?)));
    places.filter(|(at, place)| changed[*at] && asked[place.line]).collect()
}

/// The versions of a file before the change, each read when it is first needed.
struct Earlier<'a> {
    project: &'a Project,
    target: &'a Target,
    texts: Vec<OnceCell<String>>,
}

impl Earlier<'_> {
    /// Drops the lines of an edit made at `time` that an earlier commit already had, since whoever put them in again did
    /// not need the edit. Lines that `moved_from` has were only moved, and stay.
    fn drop_committed(
        &self,
        lines: &mut Vec<(usize, Place)>,
        edit: &[&str],
        time: Timestamp,
        moved_from: Option<&Lines>,
    ) {
        let is_in = |places: &[Option<Place>], (at, place): &(usize, Place)| {
            places[*at].is_some_and(|there| there.weight >= place.weight)
        };
        if lines.is_empty() || moved_from.map(|it| it.place(edit)).is_some_and(|it| is_in(&it, &lines[0])) {
            return;
        }
        let versions = self.target.versions.iter().zip(&self.texts).rev();
        for (version, text) in
            versions.filter(|(version, _)| version.commit.time.plus_millis(999) >= time).take(VERSIONS)
        {
            let places = Lines::of(text.get_or_init(|| text_at(self.project, version))).place(edit);
            lines.retain(|line| !is_in(&places, line));
        }
    }
}
