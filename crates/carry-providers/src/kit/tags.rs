//! The XML-like tags in which clients wrap what they add to a message.

use std::borrow::Cow;

/// One `<name …>body</name>`.
pub struct Element<'a> {
    /// The name of its tag.
    pub name: &'a str,
    /// The text between its tags.
    pub body: &'a str,
    /// The text that follows it.
    pub rest: &'a str,
}

/// The name of the tag that `text` opens with.
pub fn opening_tag(text: &str) -> Option<&str> {
    let text = text.strip_prefix('<')?;
    let end = text.find(|c: char| !(c.is_ascii_alphanumeric() || c == '-' || c == '_'))?;
    (end > 0 && text[end..].starts_with(['>', ' ', '\n'])).then(|| &text[..end])
}

/// The element that `text` opens with, if it is closed.
pub fn leading_element(text: &str) -> Option<Element<'_>> {
    let name = opening_tag(text)?;
    let (_, inner) = text.split_once('>')?;
    let end = memchr::memmem::find(inner.as_bytes(), format!("</{name}").as_bytes())?;
    Some(Element { name, body: &inner[..end], rest: inner[end..].split_once('>')?.1 })
}

/// The body of the first element of this name.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let start = text.find(&format!("<{name}>"))?;
    leading_element(&text[start..]).map(|element| element.body)
}

/// Replaces each element whose name is `wanted` with what `replace` makes of it.
pub fn replace_elements<'a>(
    text: &'a str,
    wanted: impl Fn(&str) -> bool,
    replace: impl Fn(&Element) -> String,
) -> Cow<'a, str> {
    let mut replaced = String::new();
    let mut copied = 0;
    // Each search for an end that is not there scans the rest of the text, so only a few are made.
    let mut unclosed = 0;
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        if at < copied || unclosed > 16 || !opening_tag(&text[at..]).is_some_and(&wanted) {
            continue;
        }
        match leading_element(&text[at..]) {
            Some(element) => {
                replaced.extend([&text[copied..at], &replace(&element)]);
                copied = text.len() - element.rest.len();
            }
            None => unclosed += 1,
        }
    }
    if copied == 0 { text.into() } else { (replaced + &text[copied..]).into() }
}

/// `text` without the elements whose name is `unwanted`.
pub fn remove_elements(text: &str, unwanted: impl Fn(&str) -> bool) -> Cow<'_, str> {
    replace_elements(text, unwanted, |_| String::new())
}

/// The body of an element, where the client has escaped `<`, `>` and `&` in it.
pub fn unescape(body: &str) -> String {
    body.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// A message without the elements that a client has put around the user's words, whose names are `added`.
///
/// Such an element opens the message, or has its lines to itself. One within a sentence or a block of code is the user's
/// own quotation, and stays.
pub fn remove_added(text: &str, added: impl Fn(&str) -> bool) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    let (mut is_in_code, mut has_words, mut unclosed) = (false, false, 0);
    while let Some(line) = rest.split_inclusive('\n').next() {
        let start = rest.trim_start_matches([' ', '\t']);
        // Each search for an end that is not there scans the rest of the text, so only a few are made.
        if !is_in_code && unclosed <= 16 && opening_tag(start).is_some_and(&added) {
            let ends_line = |element: &Element| {
                let after = element.rest.trim_start_matches([' ', '\t', '\r']);
                after.is_empty() || after.starts_with(['\n', '<'])
            };
            match leading_element(start).filter(|element| !has_words || ends_line(element)) {
                Some(element) => {
                    rest = element.rest;
                    continue;
                }
                None => unclosed += 1,
            }
        }
        rest = &rest[line.len()..];
        if start.starts_with("```") {
            // A fence that is never closed opens no block.
            is_in_code = !is_in_code && line.matches("```").count() == 1 && rest.contains("```");
        }
        has_words |= !line.trim().is_empty();
        kept += line;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_that_the_user_quotes_stays() {
        let without = |text| remove_added(text, |name| name == "x");
        assert_eq!(without("<x>a</x><x>b</x>Go.\n<x n=\"1\">\nc\n</x>\nNow."), "Go.\n\nNow.");
        assert_eq!(without("```\nunclosed\n<x>a</x>"), "```\nunclosed\n");
        for typed in ["From `<x>` to `</x>`.", "See:\n```\n<x>a</x>\n```", "Note:\n<x> opens it and </x> ends it."] {
            assert_eq!(without(typed), typed);
        }
    }

    #[test]
    fn only_closed_elements_of_the_name_are_removed() {
        let text = "a <x id=\"1\">gone</x id=\"1\"> <xy>kept</xy> 1<2 `<x>` é";
        assert_eq!(remove_elements(text, |name| name == "x"), "a  <xy>kept</xy> 1<2 `<x>` é");
        assert_eq!((element(text, "xy"), element(text, "x")), (Some("kept"), None));
    }
}
