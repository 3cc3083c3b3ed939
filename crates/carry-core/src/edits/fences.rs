//! Mends the code fences that would hide a text's sections: one around the whole, and one that is never closed.

use std::ops::Range;

use super::headings::section_starts;
use super::warning::{Warning, warn_of};
use crate::handoff::Heading;
use crate::text::{Fence, is_in, marker};

/// The languages that a fence around a whole text may name.
const PROSE: &str = "markdown md mkd gfm commonmark text txt plain plaintext";

/// `text` without a fence around the whole, and with every other fence closed.
pub(super) fn mend(text: &str, warnings: &mut Vec<Warning>) -> String {
    let lines = unwrapped(text.lines().collect(), warnings);
    let starts = section_starts(&lines);
    let is_page = marker::revision(text).is_some();
    let mut mended = String::with_capacity(text.len());
    let mut at = 0;
    while at < lines.len() {
        let (end, missing) = match Fence::of(lines[at]) {
            None => (at + 1, None),
            Some((fence, _))
                if let Some(close) = closing_line(&lines, at, fence)
                    && !(is_page && hides_section(&lines, at..close)) =>
            {
                (close + 1, None)
            }
            Some((fence, _)) => {
                warnings.push(Warning::OpenFence(lines[at].to_owned()));
                let ends_section = |&next: &usize| starts[next] || lines[next].trim() == marker::CLOSE;
                ((at + 1..lines.len()).find(ends_section).unwrap_or(lines.len()), Some(fence))
            }
        };
        mended.extend(lines[at..end].iter().flat_map(|line| [line, "\n"]));
        mended.extend(missing.map(|fence| format!("{fence}\n")));
        at = end;
    }
    mended
}

/// The line that closes the `fence` at `open`. There is none if the next such fence names a language, and so opens a block.
fn closing_line(lines: &[&str], open: usize, fence: Fence) -> Option<usize> {
    let mut later = (open + 1..lines.len()).filter_map(|at| Some((at, Fence::of(lines[at])?)));
    let (at, (_, language)) = later.find(|(_, (other, _))| other.can_close(fence))?;
    language.is_empty().then_some(at)
}

/// Whether `block` has a page's only copy of one of carry's headings. Then it lies between two fences that were left open.
fn hides_section(lines: &[&str], block: Range<usize>) -> bool {
    Heading::ALL.iter().any(|(_, title, _)| {
        let has_it = |lines: &[&str]| lines.iter().any(|line| line.trim_end().strip_prefix("## ") == Some(title));
        has_it(&lines[block.clone()]) && !has_it(&lines[..block.start]) && !has_it(&lines[block.end..])
    })
}

/// What is inside the fence that holds all of the text's sections, if there is one. Chat models answer so.
fn unwrapped<'a>(lines: Vec<&'a str>, warnings: &mut Vec<Warning>) -> Vec<&'a str> {
    let first_fence = lines.iter().enumerate().find_map(|(at, line)| Some((at, Fence::of(line)?)));
    let Some((open, (fence, language))) = first_fence else { return lines };
    let language = language.trim().to_lowercase();
    let close = end_of_wrapper(&lines, open, fence).unwrap_or(lines.len());
    let (before, inside, after) = (&lines[..open], &lines[open + 1..close], lines.get(close + 1..).unwrap_or_default());
    let has_text = |line: &&&str| !line.trim().is_empty();
    let has_sections = |lines: &[&str]| section_starts(lines).contains(&true);
    let is_title = |line: &&str| line.starts_with("# ") || marker::revision(line).is_some();
    let is_marked_section = |line: &&str| line.starts_with('#') && has_sections(&[line]);

    let is_all = !before.iter().chain(after).any(|line| has_text(&line));
    // A sentence of chat such as "Summary: here it is" is no section, where the fence has proper ones.
    let has_others = match inside.iter().any(is_marked_section) {
        true => before.iter().chain(after).any(is_marked_section),
        false => has_sections(before) || has_sections(after),
    };
    let is_prose = language.is_empty() || is_in(PROSE, &language);
    if !(is_prose && (is_all || (has_sections(inside) && !has_others))) {
        return lines;
    }
    let (opening, chat) = before.split_at(before.iter().position(is_title).map_or(0, |_| before.len()));
    let outside = chat.iter().chain(after).filter(has_text);
    let (ends, outside): (Vec<&str>, Vec<&str>) = outside.partition(|line| line.trim() == marker::CLOSE);
    warn_of(warnings, Warning::OutsideFence, outside.into_iter().map(str::to_owned).collect());
    [opening, inside, &ends].concat()
}

/// The line that closes a fence around a whole text. Chat models put fences of the same length inside one.
fn end_of_wrapper(lines: &[&str], open: usize, wrapper: Fence) -> Option<usize> {
    let mut at = open + 1;
    while at < lines.len() {
        if let Some((fence, language)) = Fence::of(lines[at]) {
            match closing_line(lines, at, fence) {
                Some(close) => at = close,
                None if language.is_empty() && fence.can_close(wrapper) => return Some(at),
                None => {}
            }
        }
        at += 1;
    }
    None
}
