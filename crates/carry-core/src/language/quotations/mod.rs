//! Finds other people's words in what a user sent, so that no rule is made of them.
//!
//! Most pastes have no mark. They show by how they are introduced, by what surrounds them, or by their own form. A typed
//! line that is taken for a paste still stands under `Requests`, so doubt counts against a line.

mod leads;
mod reports;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use self::leads::{
    asks_to_treat_it, dictates, has_any, introduces_a_text, is_about_a_text, leads_instructions, may_point_to,
    names_a_text, resumes, words,
};
use self::reports::without_reported_words;
use super::pastes::{is_logged, mark_code};
use crate::text::{Fence, is_question, list_item, sentences};

/// A line that only a letter, a mail, a chat log, a diff or a printed file has.
static FOREIGN_OPENING: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"^(\$ (cat|curl|head|less|tail) |diff --git |@@ -\d",
        r"|(from|subject): \S|dear [\w. ]+,$|on .{6,80} wrote:$|-+ ?(forwarded|original) message",
        r"|([\w.@-]+ +){0,3}\[\d\d?:\d\d( ?[ap]m)?\]|([\w.@-]+ +){1,3}\d\d?:\d\d ?[ap]m$)"
    ))
});

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?i-u){pattern}")).expect("a valid pattern")
}

/// The lines of a prompt that the user wrote. Each other line is left empty.
pub(crate) fn own_prose(prompt: &str) -> String {
    let lines: Vec<&str> = without_command(prompt.trim()).lines().collect();
    let mut quoted = mark_code(&lines);
    if lines.len() > 1 {
        mark_enclosed(&lines, &mut quoted);
        mark_introduced(&lines, &mut quoted);
        mark_referred_to(&lines, &mut quoted);
    }
    let own =
        lines.iter().zip(quoted).map(|(line, is_quoted)| match is_quoted || (lines.len() > 1 && is_logged(line)) {
            true => String::new(),
            false => without_reported_words(line),
        });
    own.collect::<Vec<_>>().join("\n")
}

/// Own prose without what may be a paste after all: the lines after an opening such as "make a poster of these tips", and
/// the words that are to be written somewhere. Patterns make no rule of those, but a note may.
pub(super) fn undoubted(own: &str) -> String {
    let mut lines: Vec<&str> = own.lines().collect();
    let sentences_after = lines.iter().skip(1).flat_map(|line| sentences(line)).take(2).count();
    // Where a paste has been taken out after the opening, that is what it pointed to.
    let is_explained = matches!(lines[..], [_, "", "", ..]) || lines.first().is_some_and(|line| line.ends_with(':'));
    if !is_explained
        && lines
            .first()
            .and_then(|line| sentences(line).pop())
            .is_some_and(|opening| may_point_to(opening, sentences_after))
    {
        lines.drain(1..closing_words(&lines, 1));
    }
    let lines = lines
        .into_iter()
        .map(|line| line.split_once(": ").filter(|(lead, _)| dictates(lead)).map_or(line, |(lead, _)| lead));
    lines.collect::<Vec<_>>().join("\n")
}

/// The arguments of `/review …`, or any other prompt whole.
fn without_command(prompt: &str) -> &str {
    let (name, arguments) = prompt.strip_prefix('/').and_then(|rest| rest.split_once(char::is_whitespace)).unzip();
    arguments.filter(|_| name.is_some_and(|name| !name.contains(['/', '.', '*']))).unwrap_or(prompt)
}

/// Marks what stands between two marks of one kind: rules across the page, quotation marks, or tags that name a text.
fn mark_enclosed(lines: &[&str], quoted: &mut [bool]) {
    let mut at = 0;
    while at < lines.len() {
        let line = lines[at].trim();
        let tag = line.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
        let is_unclosed = |open, close| line.starts_with(open) && !line[1..].contains(close);
        let closing = match tag {
            _ if quoted[at] => None,
            Some(tag) => names_a_text(tag).then(|| format!("</{tag}>")),
            None if ["\"\"\"", "'''", "---", "==="].contains(&line) => Some(line.to_owned()),
            None if line.starts_with("/*") && !line.contains("*/") => Some("*/".to_owned()),
            None if is_unclosed("\"", '"') => Some("\"".to_owned()),
            None => (line.starts_with('“') && !line.contains('”')).then(|| "”".to_owned()),
        };
        // A closing mark is looked for nearby, so that many opening ones take no time.
        let mut later = lines[at + 1..].iter().take(400);
        let length = closing.and_then(|closing| later.position(|line| line.trim_end().ends_with(&closing)));
        if let Some(length) = length {
            quoted[at..=at + length + 1].fill(true);
        }
        at += length.map_or(1, |length| length + 2);
    }
}

/// Marks the first text that a line introduces or that opens like a letter. It runs to the user's closing words.
fn mark_introduced(lines: &[&str], quoted: &mut [bool]) {
    let mut fence = None;
    for at in 0..lines.len() {
        let line = lines[at].trim();
        let is_fenced = Fence::step(&mut fence, line);
        if !is_fenced && FOREIGN_OPENING.is_match(line.as_bytes()) {
            return quoted[at..closing_words(lines, at)].fill(true);
        }
        if quoted[at] || line.is_empty() {
            continue;
        }
        let Some(next) = (at + 1..lines.len()).find(|&next| !lines[next].trim().is_empty()) else { return };
        let Some(lead) = sentences(line).pop().filter(|_| !line.starts_with('#')) else { continue };
        let rest = || lines[next..].iter().flat_map(|line| sentences(line));
        let is_titled = lines[next].starts_with("# ") && at < 3 && !leads_instructions(line);
        let is_introduced = match lead.strip_suffix([':', '：']) {
            Some(lead) => introduces_a_text(lead),
            // One more sentence is as likely the user's own, unless there would be nothing to work on.
            None => is_about_a_text(lead) && (rest().nth(1).is_some() || asks_to_treat_it(lead)),
        };
        // Code, and what is enclosed, ends where its marks say.
        if !(is_introduced || is_titled) || quoted[next] {
            continue;
        }
        if is_logged(lines[next]) {
            let length = lines[next..].iter().take_while(|line| !line.trim().is_empty()).count();
            quoted[next..next + length].fill(true);
        } else if list_item(lines[next]).is_some() {
            let is_of_list =
                |line: &&&str| list_item(line).is_some() || !line.starts_with(|c: char| !c.is_whitespace());
            quoted[next..next + lines[next..].iter().take_while(is_of_list).count()].fill(true);
        } else {
            return quoted[next..closing_words(lines, next)].fill(true);
        }
    }
}

/// Where the user's own words go on after a paste that starts at the line `start`, or else where the prompt ends.
fn closing_words(lines: &[&str], start: usize) -> usize {
    let last = last_paragraph(lines);
    let text = lines[last.clone()].join(" ");
    if last.start > start && text.len() < 400 && resumes(&text) { last.start } else { lines.len() }
}

fn last_paragraph(lines: &[&str]) -> Range<usize> {
    lines.iter().rposition(|line| line.trim().is_empty()).map_or(0, |blank| blank + 1)..lines.len()
}

/// Marks a text that comes first and is then spoken of: "… Summarize the above."
fn mark_referred_to(lines: &[&str], quoted: &mut [bool]) {
    let last = lines.len() - 1;
    let refers_back = |sentence: &str| {
        let words = words(sentence);
        let asks_for_a_view = is_question(sentence) && has_any(&words, "think thoughts");
        let points_up = sentence.starts_with('^') || (is_question(sentence) && has_any(&words, "above"));
        is_about_a_text(sentence) || points_up || (asks_for_a_view && lines[0].starts_with('#'))
    };
    // Where some lines are marked already, they are what is meant.
    if !quoted.contains(&true) && sentences(lines[last]).into_iter().next().is_some_and(refers_back) {
        quoted[..last].fill(true);
    }
}
