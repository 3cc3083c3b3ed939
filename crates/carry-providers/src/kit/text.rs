//! Small forms of text that several clients share.

use carry_core::Stop;

/// Writes each numbered placeholder for a pasted image, `[Image #1]`, as `[image]`.
pub fn name_images(text: &str) -> String {
    let mut pieces = text.split("[Image #");
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(']') {
            Some(rest) => named.extend(["[image]", rest]),
            None => named.extend(["[Image #", piece]),
        }
    }
    named
}

/// The first line of a Markdown text without its `#`. It serves as the title of a session that opens with a plan.
pub fn heading(markdown: &str) -> Option<String> {
    markdown.lines().next().map(|line| line.trim_start_matches('#').trim().to_owned())
}

/// Whether `text` has a UUID's five groups.
pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// The number that follows the first `marker` in `text`.
pub fn number_after(text: &str, marker: &str) -> Option<i32> {
    let rest = text.split_once(marker)?.1.trim_start();
    rest[..rest.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(rest.len())].parse().ok()
}

/// The rest of the first line of `text` that starts with `label`, trimmed. It is empty if there is no such line.
pub fn labelled<'a>(text: &'a str, label: &str) -> &'a str {
    text.lines().find_map(|line| line.strip_prefix(label)).unwrap_or_default().trim()
}

/// The last part of a path of any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A command's output and its exit code, where the client gives that in a last line that starts with `marker`.
pub fn split_exit_code<'a>(output: &'a str, marker: &str) -> (&'a str, Option<i32>) {
    let (before, last) = output.trim_end().rsplit_once('\n').unwrap_or(("", output));
    match number_after(last, marker).filter(|_| last.starts_with(marker)) {
        Some(code) => (before, Some(code)),
        None => (output, None),
    }
}

/// Whether the words of a failed request to the model tell of a rate limit.
pub fn says_rate_limit(message: &str) -> bool {
    // A full disk is none, and nor is a Google Cloud account that lacks a "quota project".
    let words = message.to_lowercase().replace('_', " ");
    let words = ["disk quota", "disc quota", "quota project"].iter().fold(words, |words, it| words.replace(it, ""));
    let signs = ["quota", "rate limit", "resource exhausted", "exhausted your", "usage limit", "too many requests"];
    signs.iter().any(|sign| words.contains(sign))
}

/// Reads a failed request to the model as a rate limit or another error, from its message and HTTP status.
pub fn api_failure(message: &str, status: Option<u16>) -> Stop {
    if status == Some(429) || says_rate_limit(message) { Stop::RateLimit } else { Stop::Error(message.to_owned()) }
}
