//! The goal that the user sets with `/goal` or `/autopilot`.
//!
//! One that is set while the assistant rests is a message. One that is set while it works shows only in the nudges by
//! which the client keeps the model going, and until the first of those only in a file beside the session.

use std::path::Path;

use carry_core::{PromptKind, Transcript};

use super::record::Data;
use crate::kit::files::side_file;
use crate::kit::jsonl::Json;

const FILE: &str = "autopilot-objective.json";

#[derive(Default)]
pub(super) struct Goals {
    /// The last goal that is in the transcript.
    known: String,
    /// The client's number for the goal that stands.
    pub(super) id: Option<u64>,
}

impl Goals {
    /// Takes in a `user.message`.
    pub(super) fn message(&mut self, data: &Data, transcript: &mut Transcript) {
        if let Some(goal) = data.stated_goal() {
            self.known = goal;
        } else if let Some(goal) = data.goal_in_nudge() {
            self.add(goal.trim(), transcript);
        }
    }

    /// Adds the goal that stands, if the model was never given it. `session` is the file of events.
    pub(super) fn finish(mut self, session: &Path, transcript: &mut Transcript) {
        let Some((id, file)) = self.id.zip(super::beside(session, FILE)) else { return };
        let state = side_file(&file.path);
        let current = Json::of(&state).get("current");
        if current.get("id").number() == Some(id) {
            self.add(current.get("objective").text().trim(), transcript);
        }
    }

    fn add(&mut self, goal: &str, transcript: &mut Transcript) {
        // A message has the goal with its spaces and line breaks run together.
        if !goal.split_whitespace().eq(self.known.split_whitespace()) {
            goal.clone_into(&mut self.known);
            transcript.prompt(PromptKind::Typed, goal);
        }
    }
}
