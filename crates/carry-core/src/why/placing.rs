//! Finds where the lines of an edit stand in a file, by their content and their neighbours.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A line that a file has more often than this starts no search, though it can be part of what another finds.
const MOST_REPEATS: usize = 200;
/// Two stretches bear each other out if no more than this many lines were changed between them.
const GAP: usize = 3;

/// A file's lines, ready to be searched.
pub(super) struct Lines<'a> {
    pub(super) all: Vec<&'a str>,
    places: HashMap<&'a str, Vec<usize>>,
}

/// Where a line of an edit stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) line: usize,
    /// How many letters and digits agree there, its neighbours' included.
    pub(super) weight: usize,
    /// Whether any of them are a neighbour's.
    pub(super) has_company: bool,
}

/// Lines in a row that an edit and a file have in common.
struct Run {
    in_edit: Range<usize>,
    /// Where it starts in the file.
    start: usize,
    weight: usize,
}

/// The lines of `text`, without the space at their ends.
pub(super) fn lines_of(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).collect()
}

fn weight(line: &str) -> usize {
    line.chars().filter(|c| c.is_alphanumeric()).count()
}

fn words(line: &str) -> usize {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count()
}

/// Whether a line says too little to be known alone, as a blank, `}` or `else:` does.
pub(super) fn is_slight(line: &str) -> bool {
    words(line) < 2 && weight(line) < 8
}

/// Whether a line says so much that nobody is likely to write it again by chance.
pub(super) fn is_telling(line: &str) -> bool {
    weight(line) >= 24 || (words(line) >= 4 && weight(line) >= 12)
}

impl<'a> Lines<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let (all, mut places) = (lines_of(text), HashMap::<_, Vec<usize>>::new());
        for (at, line) in all.iter().enumerate() {
            places.entry(*line).or_default().push(at);
        }
        Self { all, places }
    }

    pub(super) fn has(&self, line: &str) -> bool {
        self.places.contains_key(line)
    }

    pub(super) fn count(&self, line: &str) -> usize {
        self.places.get(line).map_or(0, Vec::len)
    }

    /// Whether the neighbours of an edit's line `at` show that the edit was made somewhere other than at `place`.
    /// Neighbours that the file no longer has show nothing.
    pub(super) fn is_elsewhere(&self, edit: &[&str], at: usize, place: Place) -> bool {
        // The nearest neighbour on one side that the file has: how far it is in the edit, and its places.
        let nearest = |side: &mut dyn Iterator<Item = usize>| {
            let mut worded = side.filter(|other| !is_slight(edit[*other]) && edit[*other] != edit[at]).take(GAP);
            worded.find_map(|other| Some((other.abs_diff(at), self.places.get(edit[other])?)))
        };
        let (above, below, line) = (nearest(&mut (0..at).rev()), nearest(&mut (at + 1..edit.len())), place.line);
        let is_above = |places: &[usize], within: usize| places.iter().any(|it| *it < line && line - it <= within);
        let is_below = |places: &[usize], within: usize| places.iter().any(|it| *it > line && it - line <= within);
        // With nothing on its other side to go by, a line has to be near its one neighbour.
        let reach = |distance: usize, other_side: &[&str]| match other_side.iter().all(|line| is_slight(line)) {
            true => distance + GAP - 1,
            false => usize::MAX,
        };
        let is_at_same_end = (at == 0 && line == 0) || (at + 1 == edit.len() && line + 1 == self.all.len());
        match (above, below) {
            (Some((up, above)), Some((down, below))) => {
                let is_between = is_above(above, up) && is_below(below, down);
                let have_closed_up = above.iter().any(|first| {
                    (first + 1..first + up + down)
                        .any(|it| below.binary_search(&it).is_ok() && !(*first..it).contains(&line))
                });
                let is_in_order = is_above(above, usize::MAX) && is_below(below, usize::MAX);
                !is_between && (have_closed_up || !(place.has_company || is_in_order))
            }
            _ if place.has_company || is_at_same_end => false,
            (Some((up, above)), None) => !is_above(above, reach(up, &edit[at + 1..])),
            (None, Some((down, below))) => !is_below(below, reach(down, &edit[..at])),
            (None, None) => false,
        }
    }

    /// The place of each line of `edit`. A line has none if two places are as good as each other.
    pub(super) fn place(&self, edit: &[&str]) -> Vec<Option<Place>> {
        let runs = self.runs(edit);
        let (sure, doubtful): (Vec<_>, Vec<_>) = runs.iter().partition(|run| self.is_sure(run, edit));
        let ends: HashSet<_> = sure.iter().map(|run| (run.in_edit.end, run.start + run.in_edit.len())).collect();
        let starts: HashSet<_> = sure.iter().map(|run| (run.in_edit.start, run.start)).collect();
        let is_near_sure = |run: &&Run| {
            let (first, end) = (&run.in_edit.start, run.start + run.in_edit.len());
            (0..=GAP).flat_map(|a| (0..=GAP).map(move |b| (a, b))).any(|(a, b)| {
                ends.contains(&(first.wrapping_sub(a), run.start.wrapping_sub(b)))
                    || starts.contains(&(run.in_edit.end + a, end + b))
            })
        };
        let mut runs = Vec::from_iter(sure.iter().copied().chain(doubtful.into_iter().filter(is_near_sure)));
        runs.sort_by_key(|run| Reverse(run.weight));

        let (mut places, mut taken) = (vec![None; edit.len()], HashSet::new());
        // A closing line belongs with what is above it, so the slight lines that open a run are given out last.
        for is_opening in [false, true] {
            for equals in runs.chunk_by(|run, next| run.weight == next.weight) {
                let lines = equals.iter().flat_map(|run| run.lines(edit, is_opening));
                let claims =
                    Vec::from_iter(lines.filter(|(at, place)| places[*at].is_none() && !taken.contains(&place.line)));
                let mut rivals = HashMap::<usize, usize>::new();
                for (at, _) in &claims {
                    *rivals.entry(*at).or_default() += 1;
                }
                for (at, place) in claims {
                    let is_settled = rivals[&at] == 1 && taken.insert(place.line);
                    places[at] = places[at].or(Some(is_settled.then_some(place)));
                }
            }
        }
        places.into_iter().map(Option::flatten).collect()
    }

    fn runs(&self, edit: &[&str]) -> Vec<Run> {
        let weights = Vec::from_iter(edit.iter().map(|line| weight(line)));
        // How far the last run reached, for each offset between the edit and the file.
        let (mut runs, mut reached) = (Vec::new(), HashMap::new());
        for (at, line) in edit.iter().enumerate().filter(|(at, _)| weights[*at] > 0) {
            for &place in self.places.get(line).filter(|places| places.len() <= MOST_REPEATS).into_iter().flatten() {
                let end = reached.entry(place.wrapping_sub(at)).or_insert(0);
                if *end > at {
                    continue;
                }
                let above = edit[..at].iter().rev().zip(self.all[..place].iter().rev()).take_while(|(a, b)| a == b);
                let above = above.count();
                *end = at + edit[at..].iter().zip(&self.all[place..]).take_while(|(a, b)| a == b).count();
                let weight = weights[at - above..*end].iter().sum();
                runs.push(Run { in_edit: at - above..*end, start: place - above, weight });
            }
        }
        runs
    }

    /// Whether a run is too much to be chance, with nothing else to bear it out.
    fn is_sure(&self, run: &Run, edit: &[&str]) -> bool {
        let own = &edit[run.in_edit.clone()];
        let worded = |lines: &[&str]| lines.iter().filter(|line| weight(line) > 0).take(2).count();
        let is_all = own.len() == edit.len();
        let opens_both = run.in_edit.start == 0 && run.start == 0;
        let ends_both = run.in_edit.end == edit.len() && run.start + own.len() == self.all.len();
        own.iter().any(|line| is_telling(line))
            || (worded(own) > 1 && (is_all || run.weight >= 12))
            || (opens_both && ends_both)
            || ((is_all || opens_both || ends_both) && !own.iter().all(|line| is_slight(line)))
    }
}

impl Run {
    /// Either the slight lines that it opens with, or the others. A slight line counts only if each neighbour that it
    /// has in the edit agrees.
    fn lines<'a>(&'a self, edit: &'a [&str], is_opening: bool) -> impl Iterator<Item = (usize, Place)> + 'a {
        let Range { start, end } = self.in_edit;
        let first_worded = start + edit[start..end].iter().take_while(|line| is_slight(line)).count();
        let lacks_neighbour = move |at: usize| (at == start && at > 0) || (at + 1 == end && end < edit.len());
        let part = if is_opening { start..first_worded } else { first_worded..end };
        part.filter(move |at| !(lacks_neighbour(*at) && is_slight(edit[*at]))).map(move |at| {
            let has_company = self.weight > weight(edit[at]);
            (at, Place { line: self.start + at - start, weight: self.weight, has_company })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(edit: &str, file: &str) -> Vec<Option<usize>> {
        Lines::of(file).place(&lines_of(edit)).into_iter().map(|place| place.map(|place| place.line)).collect()
    }

    #[test]
    fn a_closing_line_goes_with_its_own_block() {
        let (first, second) =
            ("fn total() {\n    sum(items)\n}\n\n", "fn refund(order: Order) {\n    undo(order)\n}\n");
        let found = places(&format!("{first}{second}"), &format!("{first}fn mine() {{\n    1\n}}\n\n{second}"));
        assert_eq!((found[2], found[6]), (Some(2), Some(10)));
        assert!(!found.contains(&Some(6)));
        assert_eq!(places("}", "fn a() {\n}"), [None]);
    }

    #[test]
    fn a_common_line_needs_a_neighbour_and_a_telling_one_does_not() {
        let edit = "def find(code):\n    log.debug('looking up a discount')\n    check()\n    return None\n#";
        let found = places(edit, "a\n    return None\nb\nc\nd\ne\nf\n    log.debug('looking up a discount')\ng");
        assert_eq!(found, [None, Some(7), None, None, None]);
    }

    #[test]
    fn a_changed_line_does_not_take_its_neighbours_with_it() {
        let found = places("A = 1\nB = 2\nC = 3\nD = 4\nE = 5", "A = 1\nB = 9\nC = 3\nD = 9\nE = 5");
        assert_eq!(found, [Some(0), None, Some(2), None, Some(4)]);
    }

    #[test]
    fn of_two_copies_only_neighbours_can_choose() {
        let file = "one(a)\nretry(times, delay, backoff)\ntwo(b)\nretry(times, delay, backoff)";
        assert_eq!(places("retry(times, delay, backoff)", file), [None]);
        assert_eq!(places("two(b)\nretry(times, delay, backoff)", file), [Some(2), Some(3)]);
    }
}
