//! What a thread's own records say of the agents that it starts. An agent's file says more, but may not be at hand.

use carry_core::{Call, CallKind, EventId, Outcome, Transcript};

use super::super::record::Payload;
use super::{Calls, Effect};
use crate::kit::jsonl::Json;
use crate::kit::tags::element;

impl Calls {
    /// Notes that the call at `spawn` started an agent. Later records name that by its thread or by its path.
    pub(super) fn spawned(&mut self, spawn: EventId, thread: Json, path: Json, transcript: &mut Transcript) {
        self.open.take_at(spawn);
        for name in [thread, path].into_iter().filter(|name| name.is_string()) {
            self.agents.start(name.word(), spawn, transcript);
        }
        self.effects.extend(thread.string().map(|thread| Effect::Spawned(thread, spawn)));
    }

    /// Takes in an event that says that an agent has started or ended.
    pub(super) fn agent_activity(&mut self, event: &Payload, transcript: &mut Transcript) {
        if event.kind.word() != "started" {
            return self.agent_reported(event.agent_thread_id.word(), event.kind, transcript);
        }
        // A script's calls have no ids of their own.
        let mut is_spawn = |event| transcript.call_mut(event).is_some_and(|call| call.kind == CallKind::Agent);
        let in_script = self.open.iter().find(|open| open.state.scripted && is_spawn(open.event));
        let spawn = self.newest(|open| open.id == event.call()).or(in_script.map(|open| open.event));
        let spawn = spawn.unwrap_or_else(|| self.add(Call::new(CallKind::Agent, "spawn_agent", ""), transcript));
        self.spawned(spawn, event.agent_thread_id, event.agent_path, transcript);
    }

    /// Takes in the status of each agent in an object, such as the one that a wait returns.
    pub(super) fn agents_reported(&mut self, statuses: Json, transcript: &mut Transcript) {
        for (agent, status) in statuses.members() {
            self.agent_reported(agent.word(), status.get("status").or(status), transcript);
        }
    }

    /// Takes in a message to the model, if it is an agent's last answer or the notice of its end.
    pub(in super::super) fn agent_message(&mut self, message: &Payload, transcript: &mut Transcript) {
        if self.agents.is_empty() || message.role.word() == "assistant" {
            return;
        }
        let text = message.content.content();
        if let Some(notice) = element(&text, "subagent_notification").map(|notice| Json::of(notice.trim())) {
            self.agent_reported(notice.first_of(&["agent_id", "agent_path"]).word(), notice.get("status"), transcript);
        } else if text.starts_with("Message Type: FINAL_ANSWER") {
            let answer = text.split_once("\nPayload:\n").map_or("", |(_, answer)| answer);
            self.agents.end(message.author.word(), Outcome::Succeeded, answer, transcript);
        }
    }

    /// A status is a word, or an object that has that word as its key and the agent's last message as its value.
    fn agent_reported(&mut self, agent: &str, status: Json, transcript: &mut Transcript) {
        let (word, message) = status.members().first().copied().unwrap_or((status, Json::default()));
        let outcome = match word.word() {
            "completed" => Outcome::Succeeded,
            "errored" | "failed" => Outcome::Failed(None),
            "interrupted" | "shutdown" => Outcome::Interrupted,
            "not_found" => Outcome::Unknown,
            _ => return,
        };
        self.agents.end(agent, outcome, &message.text(), transcript);
    }
}
