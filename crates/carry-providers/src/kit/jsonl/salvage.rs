//! Gets what it can out of a line that did not parse. Clean lines never come here.

use super::scanner::Scanner;

/// Each failed start may scan the rest of the line, so their number is bounded. A torn record costs one for each
/// object that was open where it broke off.
const FAILED_STARTS: usize = 64;

/// The whole records in a damaged line, in order, with a `None` for each stretch of it that was lost.
pub(super) fn salvage(line: &str) -> impl Iterator<Item = Option<&str>> {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{1a}');
    let mut rest = line.trim_matches(is_padding);
    let mut in_wreck = false;
    let mut failed_starts = 0;
    std::iter::from_fn(move || {
        while !rest.is_empty() && failed_starts < FAILED_STARTS {
            let object = leading_object(rest);
            let skipped = object.map_or_else(|| rest.ceil_char_boundary(1), str::len);
            rest = rest[skipped..].trim_start_matches(is_padding);
            // Inside a torn record, an object that is followed by more of that record is only a part of it.
            if object.is_some() && !(in_wreck && rest.starts_with([',', ']', '}'])) {
                in_wreck = false;
                return Some(object);
            }
            failed_starts += usize::from(object.is_none());
            rest = rest.find("{\"").map_or("", |start| &rest[start..]);
            if !std::mem::replace(&mut in_wreck, true) {
                return Some(None);
            }
        }
        None
    })
}

fn leading_object(text: &str) -> Option<&str> {
    text.starts_with('{').then(|| Scanner::new(text).value())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_records_are_found_among_wreckage() {
        let a = r#"{"a":{"x":1}}"#;
        let b = r#"{"b":"{"}"#;
        for (line, records, lost) in [
            (format!("{a}{b}"), vec![a, b], 0),
            (format!("\u{feff}{a}\r\0\0\0{b}\0"), vec![a, b], 0),
            (format!(r#"{{"torn":[{{"part":1}},{{"text":"cut{a}"#), vec![a], 1),
            (format!(r#"{{"torn":{a}{b}"#), vec![a, b], 1),
            (format!(r#"{a}{{"torn":"é"#), vec![a], 1),
            (format!("é junk {a} junk"), vec![a], 2),
            ("\0\0\0".to_owned(), vec![], 0),
            ("[1, 2]".to_owned(), vec![], 1),
            (r#"{"a":"#.repeat(10_000), vec![], 1),
        ] {
            assert_eq!(salvage(&line).flatten().collect::<Vec<_>>(), records, "{line}");
            assert_eq!(salvage(&line).filter(Option::is_none).count(), lost, "{line}");
        }
    }
}
