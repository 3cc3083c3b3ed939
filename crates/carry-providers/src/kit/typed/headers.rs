//! The bracketed headers under which plugins give the model their orders.

use super::names::Name;

/// Words by which a text gives orders to its reader.
const ORDERS: &[&str] = &["always", "avoid", "before", "do", "must", "never", "only", "use", "you", "your"];

/// The user's words after the directive or the mode's preamble that `text` opens with, if it opens with one. They
/// follow a rule. A directive with no rule after it is the whole message.
pub(super) fn after_preamble(text: &str) -> Option<&str> {
    let line = text.strip_prefix('[')?.lines().next()?;
    let (header, beside) = line.split_once(']').filter(|(_, beside)| !beside.starts_with('('))?;
    let is_alone = beside.trim().is_empty();
    let body = &text[header.len() + 2..];
    // A preamble may have rules of its own, but the one before the user's words has blank lines around it.
    let split = || ["\n\n---\n\n", "\n---\n", "\n---\r\n"].iter().find_map(|rule| body.split_once(rule));
    if is_directive(header, beside.trim(), body) {
        return Some(split().map_or("", |(_, words)| after_rules(words)));
    }
    if !Name::new(header).ends_with("mode") {
        return None;
    }
    let (preamble, words) = split().or_else(|| Some((body.strip_suffix("\n---")?, "")))?;
    (shouts(preamble) || is_alone && !header.contains(' ') && gives_orders(preamble)).then(|| after_rules(words))
}

/// `text` without the rules that a program put between its own words and the user's.
pub(super) fn after_rules(text: &str) -> &str {
    let mut text = text.trim_start();
    while let Some(rest) = text.strip_prefix("---").filter(|rest| rest.is_empty() || rest.starts_with(['\r', '\n'])) {
        text = rest.trim_start();
    }
    text
}

/// People label a request in brackets too, as in `[PUSH NOTIFICATION] the badge is wrong`. So a header counts only if
/// it says that a program sent it, or stands alone in capitals over orders. Text `beside` it must start a sentence of
/// its own.
fn is_directive(header: &str, beside: &str, body: &str) -> bool {
    let name = Name::new(header);
    let title = header.split(':').next().unwrap_or_default();
    let title = title.split(" - ").next().unwrap_or_default();
    let is_signed = name.has("auto automated background continuation directive injected loop plugin system");
    let is_notice = name.is_a_notices() || Name::new(title).is_a_notices() || name.has("continuation directive");
    let is_upper_case = !title.contains(char::is_lowercase);
    let is_a_programs = match is_signed {
        true => {
            (is_upper_case || name.ends_with("completed continue finished")) && !beside.starts_with(char::is_lowercase)
        }
        false => is_upper_case && beside.is_empty() && gives_orders(body),
    };
    !name.is_a_label() && (is_notice && is_a_programs || beside.is_empty() && title == "SYSTEM")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// Whether `text` has two words in a row in capitals. One alone may be an abbreviation.
fn shouts(text: &str) -> bool {
    let is_capitals = |word: &str| word.len() > 1 && word.chars().all(char::is_uppercase);
    words(text).zip(words(text).skip(1)).any(|(one, next)| is_capitals(one) && is_capitals(next))
}

fn gives_orders(text: &str) -> bool {
    words(text).any(|word| ORDERS.iter().any(|order| word.eq_ignore_ascii_case(order)))
}
