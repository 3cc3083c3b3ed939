//! Decides which edit wrote each line that a change added, and which took out each line that it removed.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::branches::{Branches, Fate};
use super::claims::{Claims, Credit};
use super::diff::Diff;
use super::placing::{Lines, Place, is_slight, lines_of};
use super::replay::Replay;
use super::target::{Target, text_at};
use super::touches::Touch;
use crate::model::{Hunk, Timestamp};
use crate::project::Project;

/// Of the versions of a file that were committed after an edit, this many are checked for its lines.
const VERSIONS: usize = 4;

/// The edits behind a change, by the lines of the file after it and before it.
pub(super) struct Credits<'a> {
    pub(super) added: BTreeMap<usize, Vec<Credit<'a>>>,
    pub(super) removed: BTreeMap<usize, Vec<Credit<'a>>>,
    /// Whether no edit accounts for some line that was asked about and is not blank.
    pub(super) has_gaps: bool,
}

/// Credits `only_line`, or else every line that differs. `touches` are the edits of the target, oldest first.
pub(super) fn credit<'a>(
    project: &Project,
    branches: &mut Branches,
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
    let (routes, mut added, mut removed) = (branches.routes(target, touches), Claims::default(), Claims::default());
    // How the last edit on each branch left the file, with that edit's place in `touches`, oldest first.
    let mut replays = Vec::<(usize, Replay)>::new();
    for (index, (&touch, route)) in touches.iter().zip(&routes).enumerate() {
        let found = replays.iter().rfind(|(last, _)| !branches.lacks(touch, touches[*last], &routes[*last]));
        let mut replay = found.map_or_else(|| Replay::new(&target.file.before, &target.file.after), |it| it.1.clone());
        // The lines of the file that stand where this edit found them and took them out.
        let mut undone = Vec::new();
        for (number, hunk) in touch.change.hunks.iter().enumerate() {
            // With a gap in the old text, unchanged lines would pass for new ones.
            let is_usable = (!hunk.is_clipped() || hunk.old.is_empty()) && route.fate != Fate::Unrelated;
            for step in replay.steps(hunk, touch.change.kind).into_iter().filter(|_| is_usable) {
                let (old, new) = (lines_of(&step.old), lines_of(&step.new));
                let made = Diff::of(&old, &new);
                let credit =
                    |place: Place| Credit { touch, hunk: number, route: route.clone(), has_company: place.has_company };
                let mut written = placed(&after, &new, &made.added);
                // One line is too little to show that an edit was moved, unless git saw it move.
                if let [(at, place)] = Vec::from_iter(written.iter().filter(|it| !is_slight(new[it.0])).copied())[..] {
                    let was_moved = only_line.is_some() && before.count(new[at]) >= after.count(new[at]);
                    let is_stray = route.fate == Fate::Apart && !place.has_company && new.len() > 1;
                    if !was_moved && (is_stray || after.is_elsewhere(&new, at, place)) {
                        written.clear();
                    }
                }
                written.retain(|(_, place)| asked.added[place.line]);
                earlier.drop_committed(&mut written, &new, touch.time, only_line.is_some().then_some(&before));
                for (_, place) in written {
                    added.add(place.line, credit(place));
                }
                // Of two copies, the edit may have left one alone.
                if !added.is_empty() && !replay.text().contains(&step.old) {
                    undone.extend(restored(&after, &old, &made.removed));
                }
                if only_line.is_none() && !made.added.contains(&true) {
                    for (_, place) in
                        placed(&before, &old, &made.removed).into_iter().filter(|it| asked.removed[it.1.line])
                    {
                        removed.add(place.line, credit(place));
                    }
                }
            }
        }
        let is_certain = touch.is_confirmed && !touch.change.hunks.iter().any(Hunk::is_clipped);
        if is_certain && !added.is_empty() && target.was_at(&touch.change.path, touch.time) {
            let (had, has) = (Lines::of(found.map_or("", |it| it.1.text())), Lines::of(replay.text()));
            let is_out = |at: usize| undone.contains(&at) || (had.has(after.all[at]) && !has.has(after.all[at]));
            added.cancel(&after, touch, route, is_out);
        }
        replays.retain(|(last, _)| touches[*last].branch != touch.branch);
        replays.push((index, replay));
    }
    let (added, removed) = (added.settle(), removed.settle());
    let is_open = |lines: &Lines, asked: &[bool], known: &BTreeMap<usize, Vec<Credit>>| {
        (0..asked.len()).any(|at| asked[at] && !lines.all[at].is_empty() && !known.contains_key(&at))
    };
    let has_gaps = match asked.added.contains(&true) {
        true => is_open(&after, &asked.added, &added),
        false => is_open(&before, &asked.removed, &removed),
    };
    Credits { added, removed, has_gaps }
}

/// Those of an edit's `changed` lines that stand in a file.
fn placed(file: &Lines, edit: &[&str], changed: &[bool]) -> Vec<(usize, Place)> {
    if !edit.iter().zip(changed).any(|(line, is_changed)| *is_changed && file.has(line)) {
        return Vec::new();
    }
    let places = file.place(edit).into_iter().enumerate().filter_map(|(at, place)| Some((at, place?)));
    places.filter(|(at, _)| changed[*at]).collect()
}

/// Where a file has the lines that an edit `removed` from `old`, if it has all of `old` just as the edit found it.
fn restored(file: &Lines, old: &[&str], removed: &[bool]) -> Vec<usize> {
    let has_context = old.iter().zip(removed).any(|(line, is_removed)| !is_removed && !is_slight(line));
    if !has_context || !old.iter().all(|line| file.has(line)) {
        return Vec::new();
    }
    let starts = file.all.windows(old.len()).enumerate().filter(|(_, lines)| *lines == old);
    match Vec::from_iter(starts)[..] {
        [(start, _)] => (0..old.len()).filter(|at| removed[*at]).map(|at| start + at).collect(),
        _ => Vec::new(),
    }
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
