//! Tells whether a redaction pattern can match what its writer meant it to.

use carry_core::Redactor;

/// What is wrong with a pattern and how to mend it, worded to follow "pattern 1". It never quotes the pattern.
pub(super) fn flaw(pattern: &str, is_from_variable: bool) -> Option<String> {
    let quoting = match is_from_variable {
        true => "put the value in single quotes, which keep a backslash as it is",
        false => "put it in single quotes, which keep a backslash as it is",
    };
    if let Some(character) = character_from_escape(pattern) {
        return Some(format!("holds {character}; {quoting}"));
    }
    if is_from_variable && has_lost_backslash(pattern) {
        return Some(format!("seems to have lost a backslash, as in `d+` for `\\d+`; {quoting}"));
    }
    if has_doubled_backslash(pattern) {
        let fix = "write one, as in '\\d' in single quotes, or `\\x5c` if the secret has a backslash there";
        return Some(format!("has a doubled backslash, which matches only a backslash; {fix}"));
    }
    if is_list(pattern) {
        let fix = if is_from_variable { "write a bare pattern a line" } else { "remove the quotes around the list" };
        return Some(format!("is a whole list in brackets; {fix}"));
    }
    if is_between_slashes(pattern) {
        return Some(
            "stands between slashes, which match only slashes; remove them, or write `[/]` for one that is meant"
                .into(),
        );
    }
    let error = Redactor::new().with_patterns(&[pattern.to_owned()]).err()?;
    Some(format!("is not valid: {}", error.reason))
}

/// The character that TOML or a shell has made of a backslash which was meant for the regular expression.
fn character_from_escape(pattern: &str) -> Option<&'static str> {
    pattern.char_indices().find_map(|(at, character)| {
        let (before, after) = (&pattern[..at], &pattern[at + character.len_utf8()..]);
        // A tab or a line break may be meant, but not where a Windows path has its backslash.
        let is_in_path = ends_with_drive(before) && after.starts_with(char::is_alphabetic);
        match character {
            '\u{8}' => Some("a backspace where `\\b` was written"),
            '\u{c}' => Some("a form feed where `\\f` was written"),
            // With a bracket after it, this opens a terminal's colour code.
            '\u{1b}' if after.starts_with("\\[") => None,
            '\u{1b}' => Some("an escape character where `\\e` was written"),
            '\t' => is_in_path.then_some("a tab where `\\t` was written"),
            '\n' => is_in_path.then_some("a line feed where `\\n` was written"),
            '\r' => after.starts_with(char::is_alphabetic).then_some("a carriage return where `\\r` was written"),
            '\u{7}' => Some("a bell character where `\\a` was written"),
            '\u{b}' => Some("a vertical tab where `\\v` was written"),
            _ => None,
        }
    })
}

/// Whether `text` ends as `C:` and `[A-Z]:` do.
fn ends_with_drive(text: &str) -> bool {
    let Some(name) = text.strip_suffix(':') else { return false };
    let stem = name.trim_end_matches(char::is_alphanumeric);
    name.ends_with(']') || (name.len() == stem.len() + 1 && name.ends_with(char::is_alphabetic))
}

/// Whether a `d` or a `w` is repeated on its own, which is what a shell leaves of an unquoted `\d+`.
fn has_lost_backslash(pattern: &str) -> bool {
    ["d+", "d{", "w+", "w{"]
        .iter()
        .flat_map(|class| pattern.match_indices(class))
        .any(|(at, _)| pattern[..at].ends_with(['-', '_', '=', ':']) && !pattern[at..].starts_with("w{3}"))
}

/// Whether a list was written where one pattern belongs. It would be read as a class of single characters.
fn is_list(pattern: &str) -> bool {
    let inner = pattern.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or_default().trim();
    let quoted = ['"', '\''].into_iter().find_map(|quote| inner.strip_prefix(quote)?.strip_suffix(quote));
    // `["']key['"]` is a pattern with a class of quotes at each end.
    quoted.is_some_and(|text| text.len() > 2 && !text.starts_with(['"', '\'', ']']))
}

/// Whether it is written as in JavaScript: `/ACME-\d{8}/` or `/acme/i`. A path such as `/acme/` is not.
fn is_between_slashes(pattern: &str) -> bool {
    let Some((inner, flags)) = pattern.strip_prefix('/').and_then(|rest| rest.split_once('/')) else { return false };
    let has_flags = matches!(flags, "i" | "g" | "gi" | "ig" | "gm" | "gim");
    has_flags || (flags.is_empty() && (inner.contains('{') || inner.contains("\\b") || inner.starts_with('^')))
}

/// What two backslashes in a row say about their pattern.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// No path goes on like this, as in `\\d+`.
    Doubled,
    /// A path might go on like this, as in `\\d-`, but seldom does.
    LikelyDoubled,
    /// They open the pattern as in `\\bob`, which is a word boundary unless the pattern has other folders.
    BoundaryOrName,
    /// A name follows that begins like an escape, as in `\\data`.
    Name,
    /// They follow a drive, or no escape begins with what follows them, as in `\\Users`.
    Path,
    Nothing,
}

/// Whether backslashes are doubled as a programming language's strings need, and not to match those of a Windows path.
fn has_doubled_backslash(pattern: &str) -> bool {
    let mut signs = Vec::new();
    let (mut rest, mut is_in_class) = (pattern, false);
    while let Some(character) = rest.chars().next() {
        let run = rest.len() - rest.trim_start_matches('\\').len();
        let (before, after) = (&pattern[..pattern.len() - rest.len()], &rest[run..]);
        if run == 0 {
            is_in_class = character == '[' || (is_in_class && character != ']');
            rest = &rest[character.len_utf8()..];
        } else if run % 2 == 1 {
            // Whoever escapes something with one backslash is likely to mean the pairs.
            signs.push(Sign::Path);
            rest = &after[after.chars().next().map_or(0, char::len_utf8)..];
        } else {
            signs.push(if run == 2 { sign(before, after, is_in_class) } else { Sign::Path });
            rest = after;
        }
    }
    let has = |sign| signs.contains(&sign);
    let is_likely = has(Sign::LikelyDoubled) || (has(Sign::BoundaryOrName) && !has(Sign::Name));
    has(Sign::Doubled) || (is_likely && !has(Sign::Path))
}

/// The sign that two backslashes between `before` and `after` give.
fn sign(before: &str, after: &str, is_in_class: bool) -> Sign {
    let mut following = after.chars();
    let (Some(first), second) = (following.next(), following.next()) else { return Sign::Nothing };
    let is_class = "dDsSwW".contains(first);
    let is_repeated = second.is_some_and(|second| "+*?{".contains(second));
    let is_name = second.is_some_and(char::is_alphanumeric);
    let opens_pattern = before.is_empty() || before.ends_with(['(', '|', '^']) || is_after_flags(before);
    match first {
        _ if is_class && (is_repeated || is_in_class) => Sign::Doubled,
        'p' | 'P' if second == Some('{') => Sign::Doubled,
        _ if is_in_class => Sign::Nothing,
        '/' => Sign::LikelyDoubled,
        _ if ends_with_drive(before) => Sign::Path,
        'b' if second.is_some_and(char::is_lowercase) && opens_pattern => Sign::BoundaryOrName,
        'b' if second.is_some_and(char::is_lowercase) => Sign::Name,
        _ if is_class && is_name => Sign::Name,
        _ if is_class => Sign::LikelyDoubled,
        'b' | '-' => Sign::LikelyDoubled,
        '.' if !is_repeated => Sign::LikelyDoubled,
        '$' if second.is_some_and(|second| !")|".contains(second)) => Sign::LikelyDoubled,
        _ if first.is_alphanumeric() => Sign::Path,
        _ => Sign::Nothing,
    }
}

/// Whether `text` ends as `(?i)` and `(?:` do.
fn is_after_flags(text: &str) -> bool {
    text.strip_suffix([')', ':']).is_some_and(|text| text.trim_end_matches(char::is_alphabetic).ends_with("(?"))
}
