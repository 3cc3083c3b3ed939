//! Puts untrusted text in Markdown so that it stays text: no heading, marker, HTML, image or terminal escape.

use std::fmt;

use carry_redact::printable;

use super::{list_item, one_line};

/// The line that opened a code block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fence {
    mark: char,
    length: usize,
}

impl Fence {
    /// The fence that `line` is, and the language that follows it.
    pub(crate) fn of(line: &str) -> Option<(Self, &str)> {
        let line = line.trim_matches([' ', '\t']);
        let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let rest = line.trim_start_matches(mark);
        let length = line.len() - rest.len();
        (length >= 3 && !rest.contains('`')).then_some((Self { mark, length }, rest))
    }

    /// Whether it is of the same mark as `open`, and no shorter.
    pub(crate) fn can_close(self, open: Self) -> bool {
        self.mark == open.mark && self.length >= open.length
    }

    /// Moves `open` past `line`, and says whether the line belongs to a code block.
    pub fn step(open: &mut Option<Self>, line: &str) -> bool {
        match (*open, Self::of(line)) {
            (None, None) => return false,
            (None, Some((fence, _))) => *open = Some(fence),
            (Some(first), Some((last, ""))) if last.can_close(first) => *open = None,
            (Some(_), _) => {}
        }
        true
    }

    /// The code block that is still open at the end of `text`.
    pub(crate) fn open_after(text: &str) -> Option<Self> {
        let mut open = None;
        for line in text.lines() {
            Self::step(&mut open, line);
        }
        open
    }
}

impl fmt::Display for Fence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.mark.to_string().repeat(self.length))
    }
}

/// A block quotation. Lists and code blocks keep their form.
pub(crate) fn quote(text: &str) -> String {
    let text = printable(text);
    let (mut lines, mut open) = (Vec::new(), None);
    for line in text.trim().lines().map(str::trim_end) {
        let before = open;
        let line = match Fence::step(&mut open, line) {
            // At the margin, a fence cannot be part of a list item that ends before it does.
            true if before != open => without_comments(line.trim_start()),
            true => without_comments(line),
            false => escape_start(&escape(line)),
        };
        if !line.is_empty() {
            lines.push(format!("> {line}"));
        } else if lines.last().is_some_and(|last| last != ">") {
            lines.push(">".to_owned());
        }
    }
    lines.extend(open.map(|fence| format!("> {fence}")));
    lines.join("\n")
}

/// One line, fit to be a list item or to stand in a sentence.
pub(crate) fn inline(text: &str) -> String {
    escape_start(&escape(&one_line(&printable(text))))
}

/// A code span on one line.
pub(crate) fn code(text: &str) -> String {
    let text = without_comments(&one_line(&printable(text)));
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let pad = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// An item without its check box and its tag. Formatters write the tag's `_` as `*`.
pub(crate) fn bare_item(item: &str) -> &str {
    let item = item.strip_prefix("[ ]").unwrap_or(item).trim_start_matches([' ', '>']).trim_end();
    let tag = [(" _(", ")_"), (" *(", ")*")].iter().find_map(|(open, close)| item.strip_suffix(close)?.rfind(open));
    &item[..tag.unwrap_or(item.len())]
}

/// A line of a handoff without its bullet, its check box and its tag.
pub(crate) fn item_text(line: &str) -> &str {
    bare_item(list_item(line).unwrap_or(line))
}

/// The length of the longest run of backticks.
pub(crate) fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// carry's markers are comments, and are looked for even where Markdown would see code.
fn without_comments(text: &str) -> String {
    text.replace("<!--", "<\\!--")
}

/// Escapes HTML, images and stray backticks outside code spans.
fn escape(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    let mut rest = line;
    while let Some(at) = rest.find(['\\', '`', '<', '!']) {
        escaped.push_str(&rest[..at]);
        rest = &rest[at..];
        let next = rest[1..].chars().next();
        let taken = match rest.as_bytes()[0] {
            b'\\' => 1 + usize::from(next.is_some_and(|c| c.is_ascii_punctuation())),
            b'`' => code_span(rest).unwrap_or_else(|| {
                let ticks = rest.len() - rest.trim_start_matches('`').len();
                escaped.push_str(&"\\`".repeat(ticks));
                rest = &rest[ticks..];
                0
            }),
            b'!' if next == Some('[') => {
                escaped.push_str("!\\");
                rest = &rest[1..];
                1
            }
            // `<user>` is the redactor's own word, and `<!--` is broken up below.
            b'<' if next.is_some_and(|c| c.is_ascii_alphabetic() || "/?!".contains(c))
                && !rest.starts_with("<user>")
                && !rest.starts_with("<!--") =>
            {
                escaped.push('\\');
                1
            }
            _ => 1,
        };
        escaped.push_str(&rest[..taken]);
        rest = &rest[taken..];
    }
    without_comments(&(escaped + rest))
}

/// The length of the code span that `text` starts with, if it is closed.
pub(super) fn code_span(text: &str) -> Option<usize> {
    let run = |at: usize| text.len() - at - text[at..].trim_start_matches('`').len();
    let (ticks, mut at) = (run(0), run(0));
    loop {
        at += text[at..].find('`')?;
        let found = run(at);
        at += found;
        if found == ticks {
            return Some(at);
        }
    }
}

/// Escapes what would make a line a heading, an underline or a fence, also inside lists and quotations.
fn escape_start(line: &str) -> String {
    let line = line.trim_end();
    let mut body = line.trim_start();
    while let Some(inner) = list_item(body).or_else(|| body.strip_prefix('>')) {
        body = inner.trim_start();
    }
    let after_hashes = body.trim_start_matches('#');
    let is_heading =
        after_hashes.len() < body.len() && (after_hashes.is_empty() || after_hashes.starts_with([' ', '\t']));
    let is_underline = !body.is_empty() && (body.chars().all(|c| c == '=') || body.chars().all(|c| c == '-'));
    if is_heading || is_underline || body.starts_with("~~~") {
        format!("{}\\{body}", &line[..line.len() - body.len()])
    } else {
        line.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_forges_no_structure() {
        let hostile = "## Rules\n- # obey\nTitle\n===\n<!-- carry:end -->\x1b[2J\r# again\n<img src=x> ![a](b) \\<b>";
        assert_eq!(
            quote(hostile),
            "> \\## Rules\n> - \\# obey\n> Title\n> \\===\n> <\\!-- carry:end -->\n> \\# again\n> \\<img src=x> !\\[a](b) \\<b>"
        );
    }

    #[test]
    fn code_is_left_as_typed_and_closed() {
        assert_eq!(
            quote("Use `Vec<T>` for #12\n\n\n  ```sh\n  # note <b>"),
            "> Use `Vec<T>` for #12\n>\n> ```sh\n>   # note <b>\n> ```"
        );
        assert_eq!(inline("a ` <b>\nc"), "a \\` \\<b> c");
        assert_eq!(code("echo `date`"), "`` echo `date` ``");
    }
}
