//! Compares two texts line by line.

use std::collections::HashMap;
use std::ops::Range;

/// Stretches that have more pairs of lines than this are first split at the lines that each has once.
const MOST_PAIRS: usize = 1 << 20;

/// Which lines of the first text are gone, and which of the second are new.
pub(super) struct Diff {
    pub(super) removed: Vec<bool>,
    pub(super) added: Vec<bool>,
}

impl Diff {
    pub(super) fn of(old: &[&str], new: &[&str]) -> Self {
        let mut diff = Self { removed: vec![true; old.len()], added: vec![true; new.len()] };
        diff.compare((old, 0..old.len()), (new, 0..new.len()), true);
        diff
    }

    /// The lines of both texts in their order, each after a space, a `-` or a `+`.
    pub(super) fn marked<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<(char, &'a str)> {
        let Self { removed, added } = Self::of(old, new);
        let (mut old, mut lines) = (old.iter().zip(removed).peekable(), Vec::new());
        for (line, is_added) in new.iter().zip(added) {
            lines.extend(std::iter::from_fn(|| old.next_if(|(_, is_removed)| *is_removed)).map(|it| ('-', *it.0)));
            old.next_if(|_| !is_added);
            lines.push((if is_added { '+' } else { ' ' }, *line));
        }
        lines.extend(old.map(|(line, _)| ('-', *line)));
        lines
    }

    fn keep(&mut self, old: usize, new: usize) {
        (self.removed[old], self.added[new]) = (false, false);
    }

    fn compare(&mut self, old: (&[&str], Range<usize>), new: (&[&str], Range<usize>), may_split: bool) {
        let ((old, mut a), (new, mut b)) = (old, new);
        while !a.is_empty() && !b.is_empty() && old[a.start] == new[b.start] {
            self.keep(a.start, b.start);
            (a.start, b.start) = (a.start + 1, b.start + 1);
        }
        while !a.is_empty() && !b.is_empty() && old[a.end - 1] == new[b.end - 1] {
            (a.end, b.end) = (a.end - 1, b.end - 1);
            self.keep(a.end, b.end);
        }
        if a.is_empty() || b.is_empty() {
            return;
        }
        if a.len().saturating_mul(b.len()) <= MOST_PAIRS {
            for (i, j) in longest_common(&old[a.clone()], &new[b.clone()]) {
                self.keep(a.start + i, b.start + j);
            }
        } else if may_split {
            let mut from = (a.start, b.start);
            for (i, j) in unique_in_order(&old[a.clone()], &new[b.clone()]) {
                let (i, j) = (a.start + i, b.start + j);
                self.compare((old, from.0..i), (new, from.1..j), false);
                self.keep(i, j);
                from = (i + 1, j + 1);
            }
            self.compare((old, from.0..a.end), (new, from.1..b.end), false);
        }
    }
}

fn longest_common(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let width = new.len() + 1;
    let mut lengths = vec![0_u16; (old.len() + 1) * width];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            let at = i * width + j;
            lengths[at] =
                if old[i] == new[j] { lengths[at + width + 1] + 1 } else { lengths[at + width].max(lengths[at + 1]) };
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < old.len() && j < new.len() {
        if old[i] == new[j] {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if lengths[(i + 1) * width + j] >= lengths[i * width + j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}

/// The most lines that each text has once, and that are in the same order in both.
fn unique_in_order(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    fn places<'a>(lines: &[&'a str]) -> HashMap<&'a str, Option<usize>> {
        let mut places = HashMap::new();
        for (at, line) in lines.iter().enumerate() {
            places.entry(*line).and_modify(|place| *place = None).or_insert(Some(at));
        }
        places
    }
    let (in_old, in_new) = (places(old), places(new));
    let pairs = Vec::from_iter(old.iter().filter_map(|line| in_old[line].zip(*in_new.get(line)?)));
    // For each length, the pair that ends the best chain so far, and for each pair the one before it.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (at, (_, j)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|end| pairs[*end].1 < *j);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() { ends.push(at) } else { ends[length] = at }
    }
    let mut chain = Vec::from_iter(std::iter::successors(ends.last().copied(), |at| before[*at]).map(|at| pairs[at]));
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_marked() {
        let marked = Diff::marked(&["a", "b", "c", "d"], &["x", "b", "d", "e"]);
        assert_eq!(marked, [('-', "a"), ('+', "x"), (' ', "b"), ('-', "c"), (' ', "d"), ('+', "e")]);
    }

    #[test]
    fn a_long_text_is_compared_in_parts() {
        let texts = Vec::from_iter((0..4_000).map(|at| if at % 3 == 0 { "}".to_owned() } else { at.to_string() }));
        let old = Vec::from_iter(texts.iter().map(String::as_str));
        let mut new = old.clone();
        (new[0], new[2_000], new[3_999]) = ("x", "y", "z");
        let added = Diff::of(&old, &new).added;
        assert_eq!(Vec::from_iter((0..new.len()).filter(|at| added[*at])), [0, 2_000, 3_999]);
    }
}
