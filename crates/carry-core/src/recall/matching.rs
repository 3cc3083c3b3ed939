//! Tells how well a whole session fits some words, for choosing among sessions.

use std::cmp::Reverse;
use std::ops::Range;

use carry_redact::Redactor;

use super::Voice;
use super::terms::{Terms, is_edge, split_words};
use crate::error::Result;
use crate::model::SessionKey;
use crate::text::one_line;

/// Bytes quoted before the words.
const REACH: usize = 60;
/// A shorter word would be the start of some id by chance.
const ID_BYTES: usize = 4;
/// How many places of a word in one text are graded.
const PLACES: usize = 64;

/// A session as a list shows it. Its assistant's id and these texts are its label.
#[derive(Clone, Debug)]
pub struct Listed {
    /// Which session it is.
    pub key: SessionKey,
    /// What it is called, redacted.
    pub title: String,
    /// The name of its folder.
    pub project: String,
    /// Redacted, and empty if the session names none.
    pub branch: String,
}

impl Listed {
    /// Masks what `redactor` knows, which grows as sessions are read. Tells whether that changed anything.
    pub fn redact(&mut self, redactor: &Redactor) -> bool {
        redact_again(&mut self.title, redactor) | redact_again(&mut self.branch, redactor)
    }
}

/// Masks what `redactor` knows by now, and tells whether that changed `text`.
pub(super) fn redact_again(text: &mut String, redactor: &Redactor) -> bool {
    let redacted = redactor.redact(text).into_string();
    std::mem::replace(text, redacted) != *text
}

/// A message of the user or the assistant, or a part of one. It is redacted and printable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Said {
    /// Whose it is.
    pub voice: Voice,
    /// The words.
    pub text: String,
}

/// Why a session fits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionMatch {
    /// How well it does.
    pub rank: Rank,
    /// One line around each word that its label does not show as well.
    pub quotes: Vec<Said>,
}

/// The lower, the better a session fits. The default is the best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// That of the word that fits worst.
    grade: Grade,
    /// How many messages it takes, besides the label, to hold the words.
    messages: usize,
    /// The last in rank of those who said them.
    voice: Option<Voice>,
}

/// How a text holds a word, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    /// As a word of its own, or with an `s` after it.
    #[default]
    Whole,
    /// As the start of a longer one.
    Start,
    /// Within another.
    Inside,
}

/// Words that a session must all have, in any case: each in its label, at the start of its id, or in any message.
#[derive(Clone)]
pub struct SessionQuery {
    words: Vec<(String, Terms)>,
    together: Terms,
}

impl SessionQuery {
    /// A search for the words in `text`. Every session fits one with none. It fails if there are too many.
    pub fn new(text: &str) -> Result<Self> {
        let words = split_words(text);
        let together = if words.is_empty() { Terms::none() } else { Terms::new(text)? };
        let words = words.into_iter().map(|word| Ok((word.to_owned(), Terms::new(word)?)));
        Ok(Self { words: words.collect::<Result<_>>()?, together })
    }

    /// Where the words are in `text`, in order and with no overlap.
    pub fn places(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::from_iter(self.together.places(text));
        places.sort_by_key(|place| place.start);
        places.dedup_by(|next, place| {
            let touches = next.start <= place.end;
            place.end = if touches { place.end.max(next.end) } else { place.end };
            touches
        });
        places
    }

    /// How a session fits, given these of its messages.
    pub fn fit(&self, session: &Listed, messages: &[Said]) -> Option<SessionMatch> {
        self.fit_and_sources(session, messages).map(|(found, _)| found)
    }

    /// [`Self::fit`], and the positions of the messages that it quotes.
    pub(super) fn fit_and_sources(&self, session: &Listed, messages: &[Said]) -> Option<(SessionMatch, Vec<usize>)> {
        let mut rank = Rank::default();
        // The words that messages hold better than the label does, each with the messages that hold it best.
        let mut due = Vec::new();
        for (word, terms) in &self.words {
            let in_label = grade_in_label(word, terms, session);
            let searched = if in_label == Some(Grade::Whole) { &[] } else { messages };
            let grades = Vec::from_iter(searched.iter().map(|message| grade(terms, &message.text)));
            let best = grades.iter().copied().chain([in_label]).flatten().min()?;
            rank.grade = rank.grade.max(best);
            if in_label != Some(best) {
                due.push((terms, Vec::from_iter(grades.into_iter().map(|grade| grade == Some(best)))));
            }
        }
        let (mut quotes, mut sources) = (Vec::new(), Vec::new());
        while !due.is_empty() {
            let held_by = |at: usize| due.iter().filter(move |(_, holders)| holders[at]).map(|(terms, _)| *terms);
            let at = (0..messages.len()).min_by_key(|&at| (Reverse(held_by(at).count()), messages[at].voice))?;
            let Said { voice, text } = &messages[at];
            let excerpts = match self.together.excerpt(text, REACH) {
                Some(excerpt) => vec![excerpt],
                None => excerpts_of_each(held_by(at), text),
            };
            quotes.extend(excerpts.iter().map(|excerpt| Said { voice: *voice, text: one_line(excerpt) }));
            sources.push(at);
            (rank.messages, rank.voice) = (sources.len(), rank.voice.max(Some(*voice)));
            due.retain(|(_, holders)| !holders[at]);
        }
        Some((SessionMatch { rank, quotes }, sources))
    }

    /// The words that the label lacks, which only messages can supply.
    pub(super) fn lacking<'a>(&'a self, session: &'a Listed) -> impl Iterator<Item = &'a Terms> {
        let lacking = self.words.iter().filter(|(word, terms)| grade_in_label(word, terms, session).is_none());
        lacking.map(|(_, terms)| terms)
    }
}

/// An excerpt around each of the words that no earlier one shows.
fn excerpts_of_each<'a>(words: impl Iterator<Item = &'a Terms>, text: &str) -> Vec<String> {
    let mut excerpts = Vec::<String>::new();
    for word in words {
        if !excerpts.iter().any(|excerpt| word.places(excerpt).next().is_some()) {
            excerpts.extend(word.excerpt(text, REACH));
        }
    }
    excerpts
}

fn grade_in_label(word: &str, terms: &Terms, session: &Listed) -> Option<Grade> {
    let starts_id = session.key.id.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    if starts_id && word.len() >= ID_BYTES {
        return Some(Grade::Whole);
    }
    let label = [&session.title, &session.project, &session.branch, &session.key.source];
    label.into_iter().filter_map(|text| grade(terms, text)).min()
}

fn grade(word: &Terms, text: &str) -> Option<Grade> {
    let ends = |at: usize| is_edge(text, at) || (text[at..].starts_with(['s', 'S']) && is_edge(text, at + 1));
    let grades = word.places(text).take(PLACES).map(|place| match is_edge(text, place.start) {
        true if ends(place.end) => Grade::Whole,
        true => Grade::Start,
        false => Grade::Inside,
    });
    grades.min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(query: &str, label: &str, messages: &[(Voice, &str)]) -> Option<SessionMatch> {
        let session = Listed {
            key: SessionKey::new("claude", "3f2a9cface"),
            title: label.to_owned(),
            project: String::new(),
            branch: String::new(),
        };
        let messages = messages.iter().map(|&(voice, text)| Said { voice, text: text.to_owned() });
        SessionQuery::new(query).unwrap().fit(&session, &Vec::from_iter(messages))
    }

    #[test]
    fn scattered_letters_and_the_middle_of_an_id_are_no_match() {
        for query in ["refund", "face", "3f2", "review nothing"] {
            assert_eq!(fit(query, "Review the feed and fund the drafts", &[]), None, "{query}");
        }
        for query in ["3F2A", "", " \" "] {
            assert_eq!(fit(query, "Review", &[]).unwrap().rank, Rank::default(), "{query}");
        }
    }

    #[test]
    fn a_word_of_its_own_comes_first_and_then_the_label_the_user_and_the_assistant() {
        for (word, whole, start, inside) in
            [("PORT", "Open the ports", "portable", "Export it"), ("КОТ", "мой кот", "котлета", "скот")]
        {
            let ranks = [
                fit(word, whole, &[]),
                fit(word, inside, &[(Voice::Assistant, whole), (Voice::User, whole)]),
                fit(word, inside, &[(Voice::User, start), (Voice::Assistant, whole)]),
                fit(word, start, &[(Voice::User, inside)]),
                fit(word, "Other", &[(Voice::User, start)]),
                fit(word, inside, &[]),
            ]
            .map(|found| found.unwrap().rank);
            assert!(ranks.is_sorted_by(|one, next| one < next), "{ranks:?}");
        }
    }

    #[test]
    fn words_may_be_spread_over_the_label_and_several_messages() {
        let messages = [(Voice::User, "Add a\nCafé menu."), (Voice::Assistant, "返金の処理を追加しました")];
        let spread = fit("shop CAFÉ 処理", "shop", &messages).unwrap();
        let quotes = Vec::from_iter(spread.quotes.iter().map(|quote| (quote.voice, quote.text.as_str())));
        assert_eq!(quotes, [(Voice::User, "Add a Café menu."), messages[1]]);
        let together = fit("shop café menu", "shop", &messages).unwrap();
        assert!(together.rank < spread.rank && together.quotes.len() == 1);
    }

    #[test]
    fn places_that_overlap_are_one() {
        assert_eq!(SessionQuery::new("fund REF é").unwrap().places("É refund"), [0..2, 3..9]);
    }
}
