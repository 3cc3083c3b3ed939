//! The documents that the model writes for the user to review, and what the user says about them.

use std::collections::HashMap;

use super::steps::argument;
use crate::kit::dialogue::Dialogue;
use crate::kit::editors::path_in;
use crate::kit::jsonl::{Fields, Json};
use crate::kit::text::file_name;

/// How the review of one document begins. Its address follows.
pub(super) const REVIEW: &str = "Comments on artifact URI:";
const APPROVAL: &str = "The user has approved this document.";

/// The text of each plan, by the name of its file.
#[derive(Default)]
pub(super) struct Artifacts(HashMap<String, String>);

impl Artifacts {
    /// Follows a call that may write or change a plan.
    pub(super) fn note(&mut self, arguments: &Fields, is_artifact: bool) {
        let path = argument(arguments.get("TargetFile")).unwrap_or_default();
        let name = file_name(&path);
        if let Some(text) = argument(arguments.get("CodeContent")) {
            if is_artifact && name.to_lowercase().contains("plan") {
                self.0.insert(name.to_owned(), text);
            }
        } else if let Some(plan) = self.0.get_mut(name) {
            let chunks = argument(arguments.get("ReplacementChunks")).unwrap_or_default();
            let chunks = Vec::from_iter(Json::of(&chunks).items().iter().map(|it| it.fields()));
            for edit in chunks.iter().chain([arguments]) {
                if let [Some(old), Some(new)] = ["TargetContent", "ReplacementContent"].map(|it| argument(edit.get(it)))
                {
                    *plan = plan.replacen(&old, &new, 1);
                }
            }
        }
    }

    /// Reads what comes before the request in a message of the user's.
    pub(super) fn reviews(&self, text: &str, dialogue: &mut Dialogue) {
        let mut reviews = text.split(REVIEW);
        set_aside_any(reviews.next().unwrap_or_default(), dialogue);
        for review in reviews {
            let (address, body) = review.split_once('\n').unwrap_or((review, ""));
            let path = path_in(address.trim());
            let name = file_name(&path);
            let (approvals, lines): (Vec<_>, Vec<_>) = body.lines().partition(|line| line.trim() == APPROVAL);
            if !approvals.is_empty() {
                match self.0.get(name) {
                    Some(plan) => dialogue.plan(plan),
                    None => dialogue.answer(name, "Approved."),
                }
            }
            comments(&format!("\n{}", lines.join("\n")), name, dialogue);
        }
    }
}

/// The passage that a comment is on is in the model's words, so it stands as the question that the comment answers.
fn comments(body: &str, document: &str, dialogue: &mut Dialogue) {
    for (at, passage) in body.split("\nSelection:\n").enumerate() {
        let mut pieces = passage.split("\nComment: ").peekable();
        let selection = pieces.next().unwrap_or_default();
        let is_selected = at > 0 && pieces.peek().is_some();
        if !is_selected {
            set_aside_any(selection, dialogue);
        }
        let subject = if is_selected { selection.trim().trim_start_matches('>').trim() } else { document };
        for comment in pieces.map(str::trim) {
            dialogue.answer(subject, comment.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(comment));
        }
    }
}

fn set_aside_any(text: &str, dialogue: &mut Dialogue) {
    if !text.trim().is_empty() {
        dialogue.set_aside("USER_INPUT");
    }
}
