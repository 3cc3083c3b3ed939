//! Quotes the user's requests at a given size, saying each rule once.

use std::ops::Range;

use super::{Pen, View};
use crate::digest::{Piece, Request, excerpt};
use crate::text::{clip, clip_middle, counted, sentences};
use crate::{Prompt, PromptKind};

/// As many characters as are stored of any text.
pub(super) const WHOLE: usize = 12_000;
const SEE_RULES: &str = "[see Rules]";

/// How much of a request is shown: characters of typed text, and of each paste.
#[derive(Clone, Copy)]
pub(super) struct Size(pub(super) usize, pub(super) usize);

pub(super) struct Quoter<'a> {
    pub(super) pen: &'a Pen<'a>,
    /// Sentences that stand elsewhere, or no longer hold, with what to put in their place.
    elsewhere: Vec<(String, &'static str)>,
}

impl<'a> Quoter<'a> {
    pub(super) fn new(view: &View, pen: &'a Pen<'a>) -> Self {
        let rules = view.rules.iter().filter(|rule| rule.of_this_task).map(|rule| (&rule.text, SEE_RULES));
        let withdrawn = view.withdrawn.iter().map(|rule| (rule, "[a rule since withdrawn]"));
        // The sentence that a rule leans on says more than the rule, and so stays where it was typed.
        let own_sentence = |rule: &str| sentences(&pen.raw(rule)).pop().unwrap_or_default().to_owned();
        let elsewhere = rules.chain(withdrawn).map(|(rule, mark)| (own_sentence(rule), mark));
        Self { pen, elsewhere: elsewhere.filter(|(rule, _)| rule.len() > 12).collect() }
    }

    /// A request as it was typed, redacted and shortened but not yet Markdown.
    pub(super) fn whole(&self, request: &Request, size: Size) -> String {
        self.text(request, size, |text| text)
    }

    /// The same without what stands under `Rules`.
    pub(super) fn shorn(&self, request: &Request, size: Size) -> String {
        self.text(request, size, |text| self.without_rules(text))
    }

    /// Puts in front of `text` how the request was given, where that changes its meaning.
    pub(super) fn with_occasion(&self, request: &Request, text: String) -> String {
        match &request.kind {
            _ if text.is_empty() => text,
            PromptKind::Rejection => format!("(refusing a step) {text}"),
            PromptKind::Answer(question) => format!("(asked “{}”) {text}", clip(&self.pen.raw(question), 150)),
            _ => text,
        }
    }

    fn text(&self, request: &Request, size: Size, shear: impl Fn(String) -> String) -> String {
        let typed = |piece: &Piece| match piece {
            Piece::Typed(text) => text.chars().count(),
            Piece::Pasted { .. } => 0,
        };
        let all_typed: usize = request.pieces.iter().map(typed).sum();
        let pieces = request.pieces.iter().map(|piece| match piece {
            Piece::Typed(text) => {
                let share = (size.0 * typed(piece) / all_typed.max(1)).max(size.0 / 3);
                excerpt(&shear(self.pen.raw(text)), share).into_owned()
            }
            Piece::Pasted { start, lines } => {
                let start = self.pen.raw(start);
                // With nothing typed, the paste is all that says what was asked.
                let shown = clip(&start, if all_typed == 0 { size.1.max(size.0 / 2) } else { size.1 });
                let excerpt = if shown.len() < 10 { String::new() } else { Prompt::fence(&shown) };
                format!("[pasted: {}]{}", counted(*lines, "line"), excerpt.trim_end())
            }
        });
        let text = pieces.collect::<Vec<_>>().join("\n");
        clip_middle(text.trim(), size.0 + 3 * size.1 + 100).into_owned()
    }

    fn without_rules(&self, mut text: String) -> String {
        for (rule, mark) in &self.elsewhere {
            if let Some(found) = find_words(&text, rule) {
                text.replace_range(found, mark);
            }
        }
        if !text.contains(SEE_RULES) {
            return text;
        }
        let is_only_marks =
            |line: &str| line.contains(SEE_RULES) && !line.replace(SEE_RULES, "").contains(char::is_alphabetic);
        let mut text = text.lines().filter(|line| !is_only_marks(line)).collect::<Vec<_>>().join("\n");
        let twice = format!("{SEE_RULES} {SEE_RULES}");
        while text.contains(&twice) {
            text = text.replace(&twice, SEE_RULES);
        }
        text.trim().trim_start_matches(SEE_RULES).trim_end_matches(SEE_RULES).trim().to_owned()
    }
}

/// Where the words of `phrase` stand in `text`, with any white space between them.
fn find_words(text: &str, phrase: &str) -> Option<Range<usize>> {
    let first = phrase.split(' ').next()?;
    text.match_indices(first).find_map(|(start, _)| {
        let rest = phrase.split(' ').try_fold(&text[start..], |rest, word| rest.trim_start().strip_prefix(word))?;
        Some(start..text.len() - rest.len())
    })
}
