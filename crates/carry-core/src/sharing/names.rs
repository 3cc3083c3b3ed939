//! Checks the ids and names in a shared fact, which are stored and shown without redaction.

use carry_redact::printable;

use super::bundle::Shared;
use crate::model::SessionKey;
use crate::record::{Fact, Judgement, TaskChange};

/// No name of a branch, a folder or a session is longer.
pub(super) const NAME_CHARS: usize = 300;

/// Whether they all have the form that carry gives them.
pub(super) fn has_plain_names(fact: &mut Shared) -> bool {
    let is_name = |name: &str| {
        !name.is_empty() && name.len() <= NAME_CHARS && !name.contains(char::is_control) && printable(name) == name
    };
    let is_id = |id: &str| (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    // A page names a session in a command that its reader may run.
    let is_word = |word: &str| is_name(word) && word.chars().all(|c| c.is_alphanumeric() || "-_.:@+=,".contains(c));
    let is_session = |key: &SessionKey| is_word(&key.source) && is_word(&key.id);
    let are_branches = fact.branches_mut().iter().all(|(branch, _)| branch.name().is_some_and(is_name));
    are_branches
        && match fact {
            Shared::Session(session) => {
                is_session(&session.key)
                    && session.spans.iter().all(|span| {
                        let is_in_order = span.turns.iter().all(|(first, last)| first <= last);
                        is_id(&span.id)
                            && is_id(&span.task)
                            && is_in_order
                            && (span.folder.is_empty() || is_name(&span.folder))
                    })
            }
            Shared::Entry(entry) => {
                let ids = [&entry.reverts, &entry.repeats, &entry.variant].into_iter().flatten().chain([&entry.id]);
                let noter = entry
                    .judgement
                    .iter()
                    .filter_map(|it| if let Judgement::Noted(key) = it { Some(key) } else { None });
                ids.map(|id| &**id).chain(entry.task.as_deref()).chain(entry.occasion.as_deref()).all(is_id)
                    && entry.session.iter().chain(noter).all(is_session)
            }
            Shared::Task(fact) => {
                is_id(&fact.id())
                    && is_id(&fact.task)
                    && match &fact.change {
                        TaskChange::UpToDateAt(commit) => commit.is_empty() || is_id(commit),
                        TaskChange::Dismissed(mark) => mark.strip_prefix('#').is_some_and(is_id),
                        change => !matches!(change, TaskChange::Summarized(_) | TaskChange::SummarizerFailed(_)),
                    }
            }
            Shared::Join(join) => is_id(&join.task) && is_id(&join.into),
            Shared::Branch(branch) => {
                branch.own_commit.as_deref().is_none_or(is_id)
                    && branch.former_names.iter().all(|(former, _)| former.name().is_some_and(is_name))
            }
            Shared::Merge(merge) => merge
                .commit
                .as_deref()
                .into_iter()
                .chain(merge.open.as_ref().and_then(|open| open.task.as_deref()))
                .all(is_id),
            Shared::Deletion(deletion) => is_id(&deletion.sentence),
            Shared::Forgotten(hash) => is_id(hash),
        }
}
