//! Small forms of text that several clients share.

/// Writes each numbered placeholder for a pasted image, `[Image #1]`, as `[image]`.
pub(crate) fn name_images(text: &str) -> String {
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

/// The first line of a Markdown text, to call a session that opens with a plan by.
pub(crate) fn heading(markdown: &str) -> Option<String> {
    markdown.lines().next().map(|line| line.trim_start_matches('#').trim().to_owned())
}
