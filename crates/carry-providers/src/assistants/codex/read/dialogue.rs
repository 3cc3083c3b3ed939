//! The messages of a thread. Each is written twice, in either order: as an event, and as the copy that the model got.

use carry_core::{EventId, EventKind, PromptKind, Stop, Transcript};

use super::limits::failure;
use super::messages;
use super::record::Payload;
use super::voice::{self, Voice};
use crate::kit::tags::element;

/// A reply's two records are never further apart than this many replies.
const UNPAIRED_REPLIES: usize = 64;
/// What the terminal client sends when the user approves the plan that was just proposed.
const APPROVAL: &str = "Implement the plan.";

struct Reply {
    text: String,
    is_copy: bool,
    event: EventId,
}

#[derive(Default)]
pub(super) struct Dialogue {
    /// Where each of the user's messages begins, for a rollback.
    starts: Vec<EventId>,
    /// The user's message as the model's copy has it. It is used only if no event with that message follows.
    copy: Vec<EventKind>,
    has_events: bool,
    in_turn: bool,
    /// Whether the turn has had its request.
    asked: bool,
    /// Whether the model has answered the last request in words.
    answered: bool,
    stopped: bool,
    /// The next message is the one that the client words for `/review`.
    reviewing: bool,
    goal: Option<EventKind>,
    proposed_plan: Option<String>,
    voice: Voice,
    /// Set once a message has been counted for a part that is not read, to whether that was in the model's copy.
    counted_in_copy: Option<bool>,
    unpaired: Vec<Reply>,
    last_reply: Option<(String, EventId)>,
    /// Whether the last report on the user's limits showed one to be used up.
    pub(super) limit_reached: bool,
}

impl Dialogue {
    pub(super) fn event(&mut self, event: &Payload, transcript: &mut Transcript) {
        match event.r#type.word() {
            "task_started" | "turn_started" => {
                self.in_turn = true;
                self.asked = false;
            }
            "user_message" | "UserMessage" => {
                self.copy.clear();
                self.has_events = true;
                self.count_unknown_part(event, false, transcript);
                if messages::handed_over(event).is_some_and(|words| !self.voice.hand_over(&words)) {
                    self.asked = true;
                } else if !std::mem::take(&mut self.reviewing) {
                    self.ask(messages::in_event(event), transcript);
                }
            }
            "thread_goal_updated" => {
                if let Some(goal) = messages::goal(event).filter(|goal| self.goal.as_ref() != Some(goal)) {
                    self.goal = Some(goal.clone());
                    // A goal that appears within a turn is one that the model set itself.
                    if !(self.in_turn && self.asked) {
                        self.ask(vec![goal], transcript);
                    }
                }
            }
            "entered_review_mode" | "EnteredReviewMode" => {
                self.ask(vec![messages::review(event)], transcript);
                self.reviewing = true;
            }
            "exited_review_mode" | "ExitedReviewMode" => self.reviewing = false,
            "agent_message" | "AgentMessage" => {
                self.reply(&event.message.or(event.content).content(), false, transcript)
            }
            "error" => self.stop(failure(event.message, event.codex_error_info), transcript),
            "turn_aborted" => {
                if event.reason.word() != "replaced" {
                    self.stop(Stop::Interrupt, transcript);
                }
                self.in_turn = false;
                self.reviewing = false;
            }
            "task_complete" | "turn_complete" => {
                if event.error.exists() {
                    self.stop(failure(event.error.get("message"), event.error.get("codex_error_info")), transcript);
                }
                self.settle(transcript);
                self.in_turn = false;
                self.counted_in_copy = None;
            }
            other if other.starts_with("user_") || other.starts_with("User") => transcript.set_aside(other),
            _ => {}
        }
    }

    /// Takes in a `realtime_item`. What the voice model says is no account of the work, and is left out.
    pub(super) fn realtime(&mut self, item: &Payload, transcript: &mut Transcript) {
        let kind = item.r#type.word();
        match voice::speech(item) {
            Some(("user", words)) if self.voice.hear(&words) => {
                self.ask(Vec::from_iter(voice::request(item)), transcript);
            }
            Some(("user" | "assistant", _)) => {}
            _ if voice::WITHOUT_SPEECH.contains(&kind) => {}
            _ => transcript.set_aside(kind),
        }
    }

    /// Counts a message that has a part which is not read, once for its two records.
    fn count_unknown_part(&mut self, message: &Payload, is_copy: bool, transcript: &mut Transcript) {
        if let Some(kind) = messages::unknown_part(message)
            && self.counted_in_copy.take() != Some(!is_copy)
        {
            transcript.set_aside(kind);
            self.counted_in_copy = Some(is_copy);
        }
    }

    pub(super) fn message(&mut self, message: &Payload, transcript: &mut Transcript) {
        match message.role.word() {
            "assistant" => self.reply(&message.content.content(), true, transcript),
            "user" => {
                self.count_unknown_part(message, true, transcript);
                if !self.has_events || self.in_turn && !self.asked && !self.reviewing {
                    self.copy.extend(messages::in_copy(message));
                }
            }
            _ => {}
        }
    }

    /// Adds the copy of the user's message, if one is waiting. Once the model is at work, no event for it will come.
    pub(super) fn settle(&mut self, transcript: &mut Transcript) {
        let copy = std::mem::take(&mut self.copy);
        if !copy.is_empty() {
            self.ask(copy, transcript);
        }
    }

    fn ask(&mut self, sent: Vec<EventKind>, transcript: &mut Transcript) {
        self.starts.push(transcript.next_id());
        let mid_turn = self.in_turn && self.asked;
        let plan = self.proposed_plan.take();
        let approves = matches!(&sent[..], [EventKind::Prompt(prompt)] if prompt.text == APPROVAL);
        for mut event in sent {
            match &mut event {
                EventKind::Prompt(prompt) if mid_turn && prompt.kind == PromptKind::Typed => {
                    prompt.kind = PromptKind::MidTurn
                }
                _ => {}
            }
            transcript.push(event);
        }
        if approves && let Some(plan) = plan {
            transcript.push(EventKind::Plan(plan));
        }
        self.asked = true;
        self.answered = false;
        self.stopped = false;
        if !mid_turn {
            self.unpaired.clear();
        }
    }

    fn reply(&mut self, text: &str, is_copy: bool, transcript: &mut Transcript) {
        self.settle(transcript);
        self.proposed_plan =
            element(text, "proposed_plan").map(|plan| plan.trim().to_owned()).or(self.proposed_plan.take());
        let text = messages::reply(text);
        if text.is_empty() {
            return;
        }
        self.answered = true;
        // The event leaves out a proposed plan that the copy has, so the two are matched by their first lines.
        let opens = |whole: &str, other: &str| whole.starts_with(other.lines().next().unwrap_or_default());
        let is_twin =
            |reply: &Reply| reply.is_copy != is_copy && (opens(&reply.text, &text) || opens(&text, &reply.text));
        let twin = self.unpaired.iter().position(is_twin).map(|at| self.unpaired.remove(at));
        match &twin {
            Some(twin) if twin.text.len() >= text.len() => return,
            Some(twin) => transcript.retract_one(twin.event),
            None => {}
        }
        let event = transcript.reply(text.as_str());
        if twin.is_none() {
            self.unpaired.drain(..self.unpaired.len().saturating_sub(UNPAIRED_REPLIES));
            self.unpaired.push(Reply { text: text.clone(), is_copy, event });
        }
        self.last_reply = Some((text, event));
    }

    pub(super) fn compacted(&mut self, message: &str, transcript: &mut Transcript) {
        let summary = messages::summary(message);
        // The model writes the summary as a reply, which was not meant for the user.
        if let Some((_, event)) = self.last_reply.take_if(|(reply, _)| *reply == messages::reply(summary)) {
            transcript.retract_one(event);
        }
        // `/compact` is a turn of its own, with no request.
        if self.in_turn && self.asked {
            transcript.push(EventKind::Stop(Stop::Compaction));
        }
        transcript.push(EventKind::Compaction(summary.to_owned()));
    }

    fn stop(&mut self, stop: Stop, transcript: &mut Transcript) {
        self.settle(transcript);
        if !std::mem::replace(&mut self.stopped, true) || stop == Stop::Interrupt {
            transcript.push(EventKind::Stop(stop));
        }
    }

    /// Takes back the user's last `count` messages and all that followed, and says where that began.
    pub(super) fn roll_back(&mut self, count: usize, transcript: &mut Transcript) -> Option<EventId> {
        let start = self.starts.drain(self.starts.len().saturating_sub(count)..).next()?;
        transcript.retract(start..transcript.next_id());
        self.answered = true;
        self.goal = None;
        Some(start)
    }

    /// Where the user's last message begins.
    pub(super) fn last_start(&self) -> Option<EventId> {
        self.starts.last().copied()
    }

    /// Older versions record no error at a usage limit, only the full meter and a request with no answer.
    pub(super) fn finish(&mut self, transcript: &mut Transcript) {
        self.settle(transcript);
        if self.limit_reached && !self.answered && !self.starts.is_empty() {
            self.stop(Stop::RateLimit, transcript);
        }
    }
}
