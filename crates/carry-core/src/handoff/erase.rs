//! Erases words from a page that was written earlier, and leaves what carry reads it back by.

use super::page::Heading;
use crate::project::Eraser;
use crate::text::marker;

/// `page` without the eraser's words. Its markers, with their ids, and its headings stay.
pub(crate) fn erased_page(eraser: &Eraser, page: &str) -> String {
    let lines = Vec::from_iter(page.split_inclusive('\n'));
    let is_fixed = |line: &str| marker::is_line(line) || is_heading(line);
    let mut erased = String::with_capacity(page.len());
    for run in lines.chunk_by(|line, next| is_fixed(line) == is_fixed(next)) {
        if is_fixed(run[0]) {
            erased.extend(run.iter().map(|line| marker::with_branch(line, |name| eraser.erased(name))));
            continue;
        }
        // A pattern may span lines, or be anchored to the start of a line that the page quotes or lists.
        for line in eraser.erased(&run.concat()).split_inclusive('\n') {
            let words = line.trim_start_matches(['>', '-', ' ']);
            erased.push_str(&line[..line.len() - words.len()]);
            erased.push_str(&eraser.erased(words));
        }
    }
    erased
}

fn is_heading(line: &str) -> bool {
    let title = line.strip_prefix("## ").map(str::trim_end);
    title.is_some_and(|title| Heading::ALL.iter().any(|(_, own, others)| title == *own || others.contains(&title)))
}
