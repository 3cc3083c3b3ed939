//! Lines up text in columns, by its width on a terminal.

use std::borrow::Cow;

use carry_core::{Session, printable};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The last column is never squeezed below this; the line wraps instead.
const LAST_COLUMN: usize = 16;

/// `text` on one line of at most `width` columns.
pub(crate) fn clip(text: &str, width: usize) -> String {
    let line = printable(text).replace(['\n', '\t'], " ");
    if line.width() <= width {
        return line;
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= width
    };
    line.chars().take_while(fits).chain((width > 0).then_some('…')).collect()
}

/// [`clip`], for a text such as a branch's name, whose end tells it from its like.
pub(crate) fn clip_start(text: &str, width: usize) -> String {
    let reversed = |text: &str| String::from_iter(text.chars().rev());
    reversed(&clip(&reversed(&printable(text)), width))
}

/// `text` on one line of exactly `width` columns.
pub(crate) fn pad(text: &str, width: usize) -> String {
    let line = clip(text, width);
    let padding = " ".repeat(width.saturating_sub(line.width()));
    line + &padding
}

/// Rows as lines. Where the `width` is known, the last column is cut to fit.
pub(crate) fn render<const N: usize>(rows: &[[Cow<'_, str>; N]], width: Option<usize>) -> String {
    let widths: Vec<_> = (0..N - 1).map(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0)).collect();
    let taken: usize = widths.iter().map(|width| width + 2).sum();
    let last = width.map_or(usize::MAX, |width| width.saturating_sub(taken).max(LAST_COLUMN));
    let line = |row: &[Cow<'_, str>; N]| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| pad(cell, *width) + "  ").collect();
        (cells + &clip(&row[N - 1], last)).trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The last part of the folder that the session was in last.
pub(crate) fn project_name(session: &Session) -> String {
    let folder = session.folders().next_back().map(|cwd| cwd.to_string_lossy()).unwrap_or_default();
    carry_core::internal::folder_name(&folder).unwrap_or(&folder).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_take_two_columns() {
        assert_eq!(pad("返金する", 6), "返金… ");
        assert_eq!([6, 8].map(|width| clip_start("返金する", width)), ["…する", "返金する"]);
        let rows = [["返金".into(), "a\nvery long last column".into()], ["a".into(), "".into()]];
        assert_eq!(render(&rows, Some(24)), "返金  a very long last …\na");
    }
}
