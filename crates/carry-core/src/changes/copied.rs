//! Takes erased words out of the briefs that have copied them. An edit of one line of `Status` keeps the whole section.

use super::reword::replace_task_fact;
use crate::model::{Author, Brief, Origin, SessionKey, TaskId};
use crate::record::{Fact, TaskChange, TaskFact};
use crate::store::{Draft, Snapshot};
use crate::text::{key, sentences};

/// A shorter sentence is found in other text by chance.
const TELLING_BYTES: usize = 8;

/// The letters and digits of some texts, in which a quotation is found however a page has written it.
#[derive(Default)]
pub(crate) struct Words(String);

impl Words {
    pub(crate) fn add(&mut self, text: &str) {
        self.0.extend([key(text).as_str(), " "]);
    }

    /// Adds all that a page could quote of a session. A damaged file is reported by whatever needs it.
    pub(crate) fn add_session(&mut self, snapshot: &Snapshot, session: &SessionKey) {
        if let Ok(Some(digests)) = snapshot.digests(session) {
            _ = digests.with_texts(&mut |text| self.add(text));
        }
    }
}

/// Removes from the briefs of the tasks that are `meant` each sentence that `before` has and `after` lacks.
pub(crate) fn strike_copied(draft: &mut Draft, meant: impl Fn(&TaskId) -> bool, before: &Words, after: &Words) {
    let is_erased = |sentence: &str| {
        // A page may have cut the sentence short, or left out its middle.
        let mut pieces = Author::without_credit(sentence).split('…').map(key);
        pieces.any(|piece| piece.len() >= TELLING_BYTES && before.0.contains(&piece) && !after.0.contains(&piece))
    };
    let may_copy = |fact: &&TaskFact| {
        matches!(&fact.change, TaskChange::Brief(it) if !matches!(it.origin, Origin::User | Origin::Imported))
            && meant(&fact.task)
    };
    for fact in Vec::from_iter(draft.record().task_facts.iter().filter(may_copy).cloned()) {
        let mut change = fact.change.clone();
        for text in change.texts_mut().into_iter().filter(|text| text.lines().flat_map(sentences).any(is_erased)) {
            let kept = |line: &str| Vec::from_iter(sentences(line).into_iter().filter(|it| !is_erased(it))).join(" ");
            *text = Vec::from_iter(text.lines().map(kept)).join("\n").trim().to_owned();
        }
        let TaskChange::Brief(stored) = &mut change else { continue };
        let Brief { pending, questions, gotchas, .. } = &mut stored.brief;
        for items in [pending, questions, gotchas, &mut stored.notes] {
            items.retain(|item| !item.is_empty());
        }
        let is_own = draft.record().task_facts.source_of(&fact.id()).is_none();
        match stored.brief == Brief::default() && stored.notes.is_empty() && is_own {
            true => draft.remove::<TaskFact>(&fact.id()),
            false => replace_task_fact(draft, &fact, change),
        }
    }
}
