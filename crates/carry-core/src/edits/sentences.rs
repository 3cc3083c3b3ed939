//! Finds the quoted sentences that an edit took out of a handoff, and the text that comes back all the same.

use super::lines::Line;
use super::sections::Sections;
use crate::handoff::{Heading, View, is_distinct, sentence_hash, visit_quotations};
use crate::text::{Wording, item_text, key, list_item, sentences};

/// The hashes of the sentences of `view`, and of the `other` texts that its page could quote, which stand in `before`
/// and no longer in `after`.
pub(crate) fn deleted_sentences(mut view: View, other: &[&str], before: &Sections, after: &Sections) -> Vec<String> {
    let shown = quotations(before, after);
    let kept = quotations(after, after);
    let mut deleted = Vec::new();
    let mut check = |text: &str| deleted.extend(gone_from(text, &shown, &kept).into_iter().map(sentence_hash));
    visit_quotations(&mut view, &mut |text, _| check(text));
    for text in other {
        check(text);
    }
    deleted
}

pub(crate) fn has_same_quotations(before: &Sections, after: &Sections) -> bool {
    quotations(before, after) == quotations(after, after)
}

/// The titles of the sections of `next` that have a line, or a word like a password, which was in `before` and not in
/// `after`.
pub(crate) fn sections_bringing_back(next: &Sections, before: &Sections, after: &Sections) -> Vec<&'static str> {
    let [before, after] = [before, after].map(|text| wording(text.parts().flat_map(|(_, lines)| lines)));
    let is_back = |text: &str| Wording::of(text).runs().any(|run| before.has(run) && !after.has(run));
    let is_code =
        |word: &&str| word.len() >= 6 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
    let has_return = |line: &Line| {
        // Other lines are carry's own labels.
        let is_content = list_item(&line.text).is_some() || line.is_quoted();
        let text = item_text(&line.text);
        is_content && (is_back(text) || text.split(|c: char| !c.is_alphanumeric()).filter(is_code).any(is_back))
    };
    let sections = next.sections.iter().filter(|(_, lines)| lines.iter().any(has_return));
    sections.map(|(heading, _)| heading.title()).collect()
}

/// The words of `text` under the headings that quote a session, but for those that `saved` lost by being cut short.
fn quotations(text: &Sections, saved: &Sections) -> Wording {
    let quoting = Heading::ALL.into_iter().map(|(heading, ..)| heading).filter(|heading| heading.quotes_a_session());
    wording(quoting.filter(|heading| saved.reaches(*heading)).flat_map(|heading| text.lines(heading)))
}

fn wording<'a>(lines: impl Iterator<Item = &'a Line>) -> Wording {
    Wording::of(&lines.map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"))
}

/// The sentences of `text` that an edit took out or changed.
fn gone_from<'a>(text: &'a str, shown: &Wording, kept: &Wording) -> Vec<&'a str> {
    let all = text.lines().flat_map(sentences).map(|sentence| (sentence, Wording::of(sentence)));
    let (gone, others): (Vec<_>, Vec<_>) =
        all.partition(|(_, words)| words.runs().any(|run| shown.has(run) && !kept.has(run)));
    // A long text is shown in part, and its hidden sentences must not take the place of the deleted ones.
    let is_all_gone = gone.iter().any(|(sentence, _)| is_distinct(sentence))
        && !others.iter().any(|(_, words)| words.runs().any(|run| kept.has(run)));
    let hidden = others.into_iter().filter(|(sentence, _)| is_all_gone && !key(sentence).is_empty());
    gone.into_iter().chain(hidden).map(|(sentence, _)| sentence).collect()
}
