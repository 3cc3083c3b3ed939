//! Shortens typed text by whole sentences, so that what it asks for outlasts what it chats about.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{Fence, clip_middle, is_in, is_question, sentences};

/// Words with which people constrain, choose or correct. Far looser than a rule's patterns, as nothing is claimed.
const DIRECTIVE: &str = "always avoid better can't cannot don't dont ensure except ignore important instead keep leave \
    let's lets must need needs never no not only prefer rather remember should shouldn't skip stop sure unless use want \
    without wrong";
const GAP: &str = "[…]";

/// How much a sentence is likely to tell a successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Worth {
    /// A question that the assistant has since answered, or code.
    Passing,
    Statement,
    Directive,
}

impl Worth {
    /// That of the weightiest sentence.
    pub(crate) fn of(text: &str) -> Self {
        units(text).into_iter().map(|(_, worth)| worth).max().unwrap_or(Self::Statement)
    }

    fn of_sentence(sentence: &str) -> Self {
        let lower = sentence.to_lowercase().replace('’', "'");
        let mut words = lower.split(|c: char| !c.is_alphanumeric() && c != '\'');
        let asks_for_work =
            ["can you", "could you", "can we", "could we", "please"].iter().any(|ask| lower.contains(ask));
        let directs = words.any(|word| !word.is_empty() && is_in(DIRECTIVE, word));
        match (is_question(sentence), directs) {
            (false, true) => Self::Directive,
            (true, false) if !asks_for_work => Self::Passing,
            _ => Self::Statement,
        }
    }
}

/// The sentences and code blocks of `text`, in order. The first sentence of a line includes its bullet.
fn units(text: &str) -> Vec<(Range<usize>, Worth)> {
    let (mut units, mut fence, mut start) = (Vec::<(Range<usize>, Worth)>::new(), None, 0);
    for whole in text.split_inclusive('\n') {
        let (line, was_in_code) = (whole.trim_end(), fence.is_some());
        if Fence::step(&mut fence, line) {
            match units.last_mut().filter(|_| was_in_code) {
                Some((block, _)) => block.end = start + line.len(),
                None => units.push((start..start + line.len(), Worth::Passing)),
            }
        } else {
            let mut from = 0;
            for sentence in sentences(line) {
                let end = line[from..].find(sentence).map_or(line.len(), |at| from + at + sentence.len());
                let begin = if from == 0 { 0 } else { end - sentence.len() };
                units.push((start + begin..start + end, Worth::of_sentence(sentence)));
                from = end;
            }
        }
        start += whole.len();
    }
    units
}

/// About `max` characters: the opening, the last sentence, and then the weightiest of the rest.
pub(crate) fn excerpt(text: &str, max: usize) -> Cow<'_, str> {
    if text.chars().nth(max).is_none() {
        return Cow::Borrowed(text);
    }
    let units = units(text);
    let opening = text.char_indices().nth(max / 3).map_or(text.len(), |(at, _)| at);
    let mut by_worth: Vec<usize> = (0..units.len()).collect();
    by_worth.sort_by_key(|&at| {
        let is_end = at == 0 || units[at].0.end <= opening || at + 1 == units.len();
        std::cmp::Reverse((is_end, units[at].1))
    });

    let (mut kept, mut room) = (vec![false; units.len()], max);
    for at in by_worth {
        let follows = at == 0 || kept[at - 1];
        let cost = text[units[at].0.clone()].chars().count() + if follows { 2 } else { 6 };
        if let Some(left) = room.checked_sub(cost) {
            (kept[at], room) = (true, left);
        }
    }
    // Text with few full stops has no sentences to choose from.
    if kept.first() != Some(&true) || room > max / 2 {
        return clip_middle(text, max);
    }

    let (mut excerpt, mut end, mut skipped) = (String::new(), 0, false);
    for ((unit, _), kept) in units.into_iter().zip(kept) {
        if kept {
            let between = &text[end..unit.start];
            let space = if between.contains('\n') { "\n" } else { " " };
            excerpt.extend(if skipped { [space, GAP, space] } else { [between, "", ""] });
            excerpt += &text[unit.clone()];
            end = unit.end;
        }
        skipped = !kept;
    }
    if skipped {
        excerpt.extend([if text[end..].contains('\n') || excerpt.ends_with('`') { "\n" } else { " " }, GAP]);
    }
    Cow::Owned(excerpt)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_in_the_middle_outlasts_the_chat_around_it() {
        let chat = "It rained all through the weekend over here. ".repeat(6);
        let text = format!("Add an export. {chat}The dates should stay in UTC. {chat}Any questions?");
        assert_eq!(excerpt(&text, 80), "Add an export. […] The dates should stay in UTC. […] Any questions?");
    }

    #[test]
    fn lines_keep_their_bullets_and_a_code_block_goes_whole() {
        let text =
            format!("Fix these:\n- the header\n```\n{}```\n  - never the footer\nThanks a lot", "x = 1\n".repeat(30));
        assert_eq!(excerpt(&text, 80), "Fix these:\n- the header\n[…]\n  - never the footer\nThanks a lot");
    }

    #[test]
    fn text_without_full_stops_keeps_its_ends() {
        assert_eq!(excerpt("one two three four five six seven", 20), "one two […] seven");
    }

    #[test]
    fn a_plain_question_is_worth_least() {
        assert_eq!(Worth::of("what is left?"), Worth::Passing);
        assert_eq!(Worth::of("can you add a flag?"), Worth::Statement);
        assert_eq!(Worth::of("Why? It should be a list."), Worth::Directive);
    }
}
