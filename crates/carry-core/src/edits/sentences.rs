//! Finds the quoted sentences that an edit took out of a handoff.

use super::sections::Sections;
use crate::handoff::{View, is_distinct, sentence_hash, visit_quotations};
use crate::text::{Wording, key, sentences};

/// The hashes of the sentences of `view`, and of the `other` texts that its page could quote, which stand in `before`
/// and no longer in `after`.
pub(crate) fn deleted_sentences(mut view: View, other: &[&str], before: &Sections, after: &Sections) -> Vec<String> {
    let shown = before.quotations(after);
    let kept = after.quotations(after);
    let mut deleted = Vec::new();
    let mut check = |text: &str| deleted.extend(gone_from(text, &shown, &kept).into_iter().map(sentence_hash));
    visit_quotations(&mut view, &mut |text, _| check(text));
    for text in other {
        check(text);
    }
    deleted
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
