//! Quotes the user's requests at a given size, saying each rule once.

use std::ops::Range;

use super::formatter::Formatter;
use crate::digest::Request;
use crate::handoff::view::View;
use crate::language::{Piece, excerpt};
use crate::model::{Prompt, PromptKind};
use crate::text::{clip, clip_middle, counted, sentences};

/// As many characters as are stored of any text.
pub(super) const WHOLE: usize = 12_000;
/// The sizes by which a long text grows to its whole, so that it can take whatever room is left.
pub(super) const LONGER: [usize; 6] = [2_200, 3_000, 4_000, 5_500, 8_000, WHOLE];
/// About as many rules as the default budget has room for.
const MOST_RULES: usize = 300;
const SEE_RULES: &str = "[see Rules]";
const WITHDRAWN: &str = "[a rule since withdrawn]";

/// How much of a request is shown: characters of typed text, and of each paste.
#[derive(Clone, Copy)]
pub(super) struct Size(pub(super) usize, pub(super) usize);

pub(super) struct Quoter<'a> {
    pub(super) formatter: &'a Formatter<'a>,
    /// The sentences that stand under `Rules`.
    rules: Vec<String>,
    /// The sentences that no longer hold.
    withdrawn: Vec<String>,
}

impl<'a> Quoter<'a> {
    pub(super) fn new(view: &View, formatter: &'a Formatter<'a>) -> Self {
        // The sentence that a rule leans on says more than the rule, and so stays where it was typed.
        let own_sentence =
            |rule: &String| sentences(&formatter.raw(rule)).pop().filter(|own| own.len() > 12).map(str::to_owned);
        let rules = view.rules.iter().filter(|rule| rule.of_this_task).map(|rule| &rule.text);
        // Where a task has more rules than a page can list, the older ones stay in the requests that stated them.
        let rules = &Vec::from_iter(rules);
        let rules = rules[rules.len().saturating_sub(MOST_RULES)..].iter().copied();
        Self {
            formatter,
            rules: rules.filter_map(own_sentence).collect(),
            withdrawn: view.withdrawn.iter().filter_map(own_sentence).collect(),
        }
    }

    /// A request as it was typed, but for withdrawn rules: redacted and shortened, and not yet Markdown.
    pub(super) fn whole(&self, request: &Request, size: Size) -> String {
        self.text(request, size, |text| text)
    }

    /// The same without what stands under `Rules`.
    pub(super) fn without_rules(&self, request: &Request, size: Size) -> String {
        self.text(request, size, |text| self.strip_rules(text))
    }

    /// [`Self::without_rules`], unless that leaves next to nothing.
    pub(super) fn without_rules_or_whole(&self, request: &Request, size: Size) -> String {
        let rest = self.without_rules(request, size);
        if rest.chars().count() < 12 { self.whole(request, size) } else { rest }
    }

    /// Puts in front of `text` how the request was given, where that changes its meaning.
    pub(super) fn with_occasion(&self, request: &Request, text: String) -> String {
        match &request.kind {
            _ if text.is_empty() => text,
            _ if request.late => format!("(sent after the last step of its turn, which did nothing about it) {text}"),
            PromptKind::Rejection => format!("(refusing a step) {text}"),
            PromptKind::Answer(question) => format!("(asked “{}”) {text}", clip(&self.formatter.raw(question), 150)),
            _ => text,
        }
    }

    fn text(&self, request: &Request, size: Size, strip: impl Fn(String) -> String) -> String {
        let typed = |piece: &Piece| match piece {
            Piece::Typed(text) => text.chars().count(),
            Piece::Pasted { .. } => 0,
        };
        let all_typed: usize = request.pieces.iter().map(typed).sum();
        let pieces = request.pieces.iter().map(|piece| match piece {
            Piece::Typed(text) => {
                let share = (size.0 * typed(piece) / all_typed.max(1)).max(size.0 / 3);
                excerpt(&strip(replace(self.formatter.raw(text), &self.withdrawn, WITHDRAWN)), share).into_owned()
            }
            Piece::Pasted { start, lines } => {
                let start = self.formatter.raw(start);
                // With nothing typed, the paste is all that says what was asked.
                let shown = clip_middle(&start, if all_typed == 0 { size.1.max(size.0 / 2) } else { size.1 });
                let excerpt = if shown.len() < 10 { String::new() } else { Prompt::fence(&shown) };
                format!("[pasted: {}]{}", counted(*lines, "line"), excerpt.trim_end())
            }
        });
        let text = pieces.collect::<Vec<_>>().join("\n");
        let text = clip_middle(text.trim(), size.0 + 3 * size.1 + 100);
        match request.teammate.as_ref().filter(|_| !text.is_empty()) {
            Some(teammate) => {
                // A fence or a list has to start its line.
                let space = if text.starts_with(['`', '~', '#', '-', '*']) { '\n' } else { ' ' };
                format!("({}){space}{text}", self.formatter.raw(&teammate.credit()))
            }
            None => text.into_owned(),
        }
    }

    fn strip_rules(&self, text: String) -> String {
        let text = replace(text, &self.rules, SEE_RULES);
        if !text.contains(SEE_RULES) {
            return text;
        }
        // A numbered line stays, or its list would seem to have lost a step.
        let is_only_marks =
            |line: &str| line.contains(SEE_RULES) && !line.replace(SEE_RULES, "").contains(char::is_alphanumeric);
        let mut text = text.lines().filter(|line| !is_only_marks(line)).collect::<Vec<_>>().join("\n");
        let twice = format!("{SEE_RULES} {SEE_RULES}");
        while text.contains(&twice) {
            text = text.replace(&twice, SEE_RULES);
        }
        text.trim().trim_start_matches(SEE_RULES).trim_end_matches(SEE_RULES).trim().to_owned()
    }
}

fn replace(mut text: String, phrases: &[String], mark: &str) -> String {
    for phrase in phrases {
        if let Some(found) = find_words(&text, phrase) {
            text.replace_range(found, mark);
        }
    }
    text
}

/// Where the words of `phrase` stand in `text`, with any white space between them.
fn find_words(text: &str, phrase: &str) -> Option<Range<usize>> {
    // A long session has hundreds of rules and requests, and these searches are the quick ones.
    let first = phrase.split(' ').next()?;
    if !text.contains(first) || !phrase.rsplit(' ').all(|word| text.contains(word)) {
        return None;
    }
    text.match_indices(first).find_map(|(start, _)| {
        let rest = phrase.split(' ').try_fold(&text[start..], |rest, word| rest.trim_start().strip_prefix(word))?;
        Some(start..text.len() - rest.len())
    })
}
