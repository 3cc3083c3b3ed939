//! Splits prose into sentences.

use super::Fence;

/// The lines of `text` that are outside code blocks, tables and quotations.
pub(crate) fn prose_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut fence = None;
    text.lines().filter(move |line| !Fence::step(&mut fence, line) && !line.trim_start().starts_with(['|', '>']))
}

/// The text of a list item, without its bullet or number.
pub(crate) fn list_item(line: &str) -> Option<&str> {
    let line = line.trim();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - unnumbered.len() {
        0 => line.strip_prefix(['-', '*', '+', '•'])?,
        1..=3 => unnumbered.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    rest.starts_with([' ', '\t']).then(|| rest.trim_start())
}

/// The sentences of one line, each as it was written. Full stops in code, paths and abbreviations end none.
pub(crate) fn sentences(line: &str) -> Vec<&str> {
    let line = list_item(line).unwrap_or(line);
    let (mut found, mut start, mut in_code) = (Vec::new(), 0, false);
    for (at, c) in line.char_indices() {
        let mut end = at + c.len_utf8();
        let ends = match c {
            '`' => {
                in_code = !in_code && line[end..].contains('`');
                false
            }
            '。' | '！' | '？' | '।' => true,
            '.' | '!' | '?' | '؟' if !in_code && at >= start => {
                end = line.len() - line[end..].trim_start_matches(['*', '_', ')']).len();
                line[end..].starts_with(' ') && !(c == '.' && is_abbreviation(&line[start..at]))
            }
            _ => false,
        };
        if ends {
            found.push(line[start..end].trim());
            start = end;
        }
    }
    found.push(line[start..].trim());
    found.retain(|sentence| !sentence.is_empty());
    found
}

fn is_abbreviation(before: &str) -> bool {
    let word = before.rsplit([' ', '(']).next().unwrap_or_default();
    word.ends_with('.') || ["e.g", "i.e", "vs", "cf", "z.b"].iter().any(|short| word.eq_ignore_ascii_case(short))
}

/// Whether a sentence ends in a question mark.
pub(crate) fn is_question(sentence: &str) -> bool {
    sentence.trim_end_matches(['*', '_', ')', '!', ' ']).ends_with(['?', '？', '؟'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_full_stops_end_a_sentence() {
        assert_eq!(
            sentences("- Edit a.py, e.g. with `x. y`. **Is it ok?** Wait... yes。次"),
            ["Edit a.py, e.g. with `x. y`.", "**Is it ok?**", "Wait... yes。", "次"]
        );
    }

    #[test]
    fn code_tables_and_quotations_are_no_prose() {
        let text = "one\n```\ncode\n```\n| a |\n> said\ntwo";
        assert_eq!(prose_lines(text).collect::<Vec<_>>(), ["one", "two"]);
    }
}
