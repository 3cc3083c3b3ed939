//! Cuts a transcript down to what a push with transcripts sends.

use super::bundle::clear_places;
use crate::digest::is_own;
use crate::handoff::{Deletions, Said};
use crate::language::without_notes;
use crate::model::{Conversation, Event, EventKind};
use crate::text::marker;

/// Stands for a prompt that carry wrote, so that its turn keeps its number.
const HANDOFF: &str = "[a handoff]";

/// Keeps the turns that `deletions_of` knows by their numbers, without the sentences that were deleted from their handoff.
pub(super) fn keep_shared<'a>(
    conversation: &mut Conversation,
    deletions_of: impl Fn(usize) -> Option<&'a Deletions<'a>>,
) {
    let (mut events, mut absent) = (Vec::new(), Vec::new());
    for (number, turn) in conversation.numbered_turns() {
        match deletions_of(number) {
            Some(deletions) => events.extend(turn.iter().map(|event| shared_event(event.clone(), deletions))),
            None => absent.push(number),
        }
    }
    if !absent.is_empty() {
        conversation.todos.clear();
    }
    conversation.events = events;
    conversation.absent_turns.extend(absent);
    // The session's fact has these, as far as they may go.
    (conversation.session.title, conversation.session.first_prompt) = (None, None);
    clear_places(conversation);
}

/// Handoffs, notes and what carry printed stay behind. They quote other sessions, which may be private or be forgotten
/// later, and the user's rules for all projects.
fn shared_event(mut event: Event, deletions: &Deletions) -> Event {
    let time = event.time.unwrap_or_default();
    match &mut event.kind {
        EventKind::Prompt(prompt) => {
            let own = marker::without_own_text(&prompt.text);
            prompt.text =
                if own.trim().is_empty() && own != prompt.text { HANDOFF.to_owned() } else { own.into_owned() };
            deletions.strike(&mut prompt.text, Said::ByUser(time));
        }
        EventKind::Reply(text) => {
            *text = marker::without_own_text(&without_notes(text)).into_owned();
            deletions.strike(text, Said::ByOther(time));
        }
        EventKind::Call(call) => {
            let has_page = marker::revision(&call.output).is_some() || call.output.contains(marker::CLOSE);
            if has_page || is_own(call) || call.tool.contains("carry") {
                call.output.clear();
            }
            if is_own(call) {
                call.changes.retain(|change| !change.path.ends_with("handoff.md"));
            }
        }
        _ => {}
    }
    event
}
