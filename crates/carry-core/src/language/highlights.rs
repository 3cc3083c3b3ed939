//! Shortens a reply by whole lines, so that what it concludes outlasts how it got there.

use std::borrow::Cow;

use super::endings::{awaited_in, left_open_in};
use super::replies::cause_in;
use crate::text::{Fence, clip, clip_middle, one_line};

const GAP: &str = "[…]";
/// A line from the middle of a reply gets this many characters at most.
const LINE_CHARS: usize = 260;
/// Fewer words in bold are a label, and no statement.
const STRESSED_WORDS: usize = 5;

/// About `max` characters: the reply's two ends, the lines that name a cause or something open, those that it stresses,
/// and then more from its start. Tables and code go first.
pub(crate) fn highlights(reply: &str, max: usize) -> Cow<'_, str> {
    if reply.chars().nth(max).is_none() {
        return Cow::Borrowed(reply);
    }
    let mut fence = None;
    let all: Vec<&str> = reply.lines().filter(|line| !line.trim().is_empty()).collect();
    let prose =
        Vec::from_iter((0..all.len()).filter(|&at| !Fence::step(&mut fence, all[at]) && !all[at].starts_with('|')));
    let (Some(&first), Some(&last)) = (prose.first(), prose.last()) else { return clip_middle(reply, max) };
    if max < 2 * LINE_CHARS {
        return clip_middle(reply, max);
    }
    if prose.len() < 4 {
        return ends_and_cause(reply, max);
    }
    let telling = Vec::from_iter([cause_in(reply), awaited_in(reply), left_open_in(reply)].into_iter().flatten());
    let tells = |at: &&usize| telling.iter().any(|sentence| one_line(all[**at]).contains(sentence));
    let stresses = |at: &&usize| {
        let bold =
            all[**at].split_once("**").filter(|(before, _)| before.len() <= 4).and_then(|(_, it)| it.split_once("**"));
        bold.is_some_and(|(words, _)| words.split_whitespace().count() >= STRESSED_WORDS)
    };
    let ends = [(first, max / 3), (last, max / 3)];
    let middle = prose.iter().filter(tells).chain(prose.iter().filter(stresses)).map(|&at| (at, LINE_CHARS));

    let (mut kept, mut room) = (vec![None; all.len()], max);
    let mut keep = |at: usize, most: usize| {
        let line = if at == last { clip_middle(all[at], most) } else { clip(all[at], most) };
        let left = room.checked_sub(line.chars().count() + GAP.len());
        if let Some(left) = left.filter(|_| kept[at].is_none()) {
            (kept[at], room) = (Some(line), left);
        }
        kept[at].is_some()
    };
    for (at, most) in ends.into_iter().chain(middle) {
        keep(at, most);
    }
    // The rest is taken from both ends by turns, for as long as it fits.
    let (mut from_start, mut from_end) = (true, true);
    for (&early, &late) in prose.iter().zip(prose.iter().rev()) {
        from_start = from_start && keep(early, max);
        from_end = from_end && keep(late, max);
    }
    let mut lines: Vec<&str> = kept.iter().map(|line| line.as_deref().unwrap_or(GAP)).collect();
    lines.dedup_by(|line, before| *line == GAP && *before == GAP);
    Cow::Owned(lines.join("\n"))
}

/// The two ends of a reply that has few lines, and between them the cause that it names.
fn ends_and_cause(reply: &str, max: usize) -> Cow<'_, str> {
    let ends = clip_middle(reply, max);
    let Some(cause) = cause_in(reply).filter(|cause| !ends.contains(cause)) else { return ends };
    let shorter = clip_middle(reply, max.saturating_sub(cause.chars().count()));
    Cow::Owned(shorter.replacen(GAP, &format!("{GAP} {cause} {GAP}"), 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conclusion_in_the_middle_outlasts_the_steps_around_it() {
        let steps = "I read one more of the handlers and its tests.\n".repeat(30);
        let reply = format!(
            "Let me trace it.\n{steps}```\ncode\n```\n**The cache needs no second writer at all.**\n{steps}Shall I go on?"
        );
        let short = highlights(&reply, 600);
        assert!(short.starts_with("Let me trace it.\n") && short.ends_with("\nShall I go on?"), "{short}");
        assert!(short.contains("[…]\n**The cache needs no second writer at all.**\n[…]"), "{short}");
        assert!(short.chars().count() <= 600 && !short.contains("```"), "{short}");
        let paragraph = format!("{0}The root cause is a stale index. {0}", steps.replace('\n', " "));
        assert!(highlights(&paragraph, 600).contains("[…] The root cause is a stale index. […]"));
    }
}
