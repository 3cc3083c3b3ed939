//! Finds a page of carry's in the text that it was saved in: a file of its own, a chat, a prompt or a hook's answer.

use carry_redact::printable;
use serde_json::Value;

use crate::model::TaskId;
use crate::text::{Fence, marker};

const TITLE: &str = "# Handoff: ";
/// The title of what a returning session is told.
const NEWS_TITLE: &str = "# Since your last turn: ";
/// Every page that tells of work has these words in its header.
const GUIDANCE: &str = "`carry recall <words>`";

pub(crate) struct Envelope {
    /// The task that the page is the handoff of.
    pub(crate) task: Option<TaskId>,
    /// What stands between its title and its last line.
    pub(crate) body: String,
    /// Whether it is a whole handoff, and neither cut short nor only the rules.
    pub(crate) is_whole: bool,
    /// The text around it, apart from what carry puts there and a fence.
    pub(crate) around: String,
}

impl Envelope {
    /// `None` if `text` has fewer than two of a page's first line, its title and its guidance.
    pub(crate) fn open(text: &str) -> Option<Self> {
        let json = serde_json::from_str::<Value>(text).ok();
        let text = printable(json.as_ref().and_then(page_in).unwrap_or(text));
        let all = Vec::from_iter(text.lines());
        let find = |is_it: fn(&str) -> bool| {
            all.iter().enumerate().find_map(|(at, line)| {
                let rest = line.trim_start_matches([' ', '\t', '>', '\u{feff}']);
                is_it(rest).then(|| (at, &line[..line.len() - rest.len()]))
            })
        };
        let titled = find(|line| line.starts_with(TITLE) || line.starts_with(NEWS_TITLE));
        // Where a person has changed the title, the page starts after its first line.
        let (title, margin) = titled.or_else(|| find(|line| marker::is_line(line) && line != marker::CLOSE))?;
        // A mail or a chat may have indented or quoted all of it.
        let lines = all.iter().map(|line| line.strip_prefix(margin).or(line.strip_prefix(margin.trim_end())));
        let lines = Vec::from_iter(lines.zip(&all).map(|(inner, line)| inner.unwrap_or(line)));

        let above = titled.map_or(Some(title), |_| lines[..title].iter().rposition(|line| !line.trim().is_empty()));
        let first = above.filter(|&at| marker::revision(lines[at]).is_some());
        let has_guidance =
            lines[title..].iter().take_while(|it| !it.starts_with("## ")).any(|it| it.contains(GUIDANCE));
        let signs = [titled.is_some(), first.is_some(), has_guidance && (first.is_some() || !margin.contains('>'))];
        if signs.iter().filter(|sign| **sign).count() < 2 {
            return None;
        }
        let close = (title..lines.len()).find(|&at| lines[at].trim() == marker::CLOSE);
        let (before, rest) = (lines[..first.unwrap_or(title)].join("\n"), &lines[title + 1..]);
        let (body, after) = match close {
            Some(close) => (lines[title + 1..close].join("\n"), lines[close + 1..].join("\n")),
            None => (marker::without_own_text(&rest.join("\n")).into_owned(), String::new()),
        };
        // A second page is not carry's wrapping, so it must not pass unmentioned.
        let after = if marker::revision(&after).is_some() { "(a second handoff)".to_owned() } else { after };
        let around = marker::without_own_text(&format!("{before}\n{after}")).into_owned();
        let around = Vec::from_iter(around.lines().filter(|line| Fence::of(line).is_none())).join("\n");

        let is_news = lines[title].starts_with(NEWS_TITLE);
        // What a returning session is told is not all of its task, and lists rules that were taken back.
        let is_dropped = |line: &&str| is_news && line.starts_with("- No longer in force: ");
        let (dropped, kept): (Vec<&str>, Vec<&str>) = body.lines().partition(is_dropped);
        let notes =
            if dropped.is_empty() { String::new() } else { format!("\n## Session notes\n{}", dropped.join("\n")) };
        Some(Self {
            task: first.filter(|_| !is_news).and_then(|at| marker::task(lines[at])).map(TaskId::new),
            body: kept.join("\n") + &notes,
            is_whole: close.is_some() && has_guidance,
            around,
        })
    }
}

/// The first string that holds a page. Hooks and `--json` print it as one.
fn page_in(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => marker::revision(text).map(|_| text.as_str()),
        Value::Array(items) => items.iter().find_map(page_in),
        Value::Object(fields) => fields.values().find_map(page_in),
        _ => None,
    }
}
