//! Merges the calls of the threads that a thread starts into it, by time.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use carry_core::{Actor, EventId, Outcome, Timestamp, Transcript};

use super::calls::{Calls, Effect};
use super::history::Store;
use super::messages;
use super::record::Record;
use crate::kit::jsonl::{Lost, Merge};

struct Thread {
    calls: Calls,
    /// The call that started it.
    spawn: EventId,
    /// The ordinal at which its copy of its parent's history ends.
    start: Option<u64>,
}

pub(super) struct Subagents {
    merge: Merge,
    threads: HashMap<PathBuf, Thread>,
    hasher: RandomState,
    /// Hashes of the ids of the parent's calls. Some versions copy those into a subagent's file without marking them.
    parents_calls: HashSet<u64>,
}

impl Subagents {
    pub(super) fn new() -> Self {
        let merge = Merge::new(|line| Ok(Some(Record::parse(line)?.timestamp.time().unwrap_or_default())));
        Self { merge, threads: HashMap::new(), hasher: RandomState::new(), parents_calls: HashSet::new() }
    }

    pub(super) fn note_parents_call(&mut self, id: &str) {
        self.parents_calls.insert(self.hasher.hash_one(id));
    }

    pub(super) fn spawned(&mut self, id: &str, spawn: EventId, store: &Store, transcript: &mut Transcript) {
        let is_new = |path: &PathBuf| !self.threads.contains_key(path) && id != transcript.session().id;
        if let Some(path) = store.thread(id).filter(is_new) {
            self.threads.insert(path.clone(), Thread { calls: Calls::new(Actor::Subagent), spawn, start: None });
            self.merge.add([path]);
        }
    }

    /// Takes in what they did before `time`.
    pub(super) fn catch_up(&mut self, time: Timestamp, store: &Store, transcript: &mut Transcript) {
        while let Some((path, line)) = self.merge.next_before(time) {
            let (Some(thread), Ok(record)) = (self.threads.get_mut(path), Record::parse(&line)) else { continue };
            let payload = record.event().unwrap_or(&record.payload);
            thread.start = thread.start.or(payload.subagent_history_start_ordinal.number());
            let is_copy = thread.start.is_some_and(|start| record.ordinal.number().is_some_and(|own: u64| own < start));
            if is_copy || payload.call_id.exists() && self.parents_calls.contains(&self.hasher.hash_one(payload.call()))
            {
                continue;
            }
            transcript.set_time(record.timestamp.time());
            match (record.r#type.word(), payload.r#type.word()) {
                ("event_msg", "task_started") => transcript.finish_call(thread.spawn, Outcome::Running, ""),
                ("event_msg", "turn_aborted") => transcript.finish_call(thread.spawn, Outcome::Interrupted, ""),
                ("event_msg", "task_complete") => {
                    let outcome = if payload.error.exists() { Outcome::Failed(None) } else { Outcome::Succeeded };
                    let result = payload.last_agent_message.or(payload.error.get("message"));
                    transcript.finish_call(thread.spawn, outcome, &messages::reply(&result.text()));
                }
                ("event_msg", _) => thread.calls.event(payload, transcript),
                ("response_item", _) => _ = thread.calls.item(payload, transcript),
                _ => {}
            }
            for effect in std::mem::take(&mut thread.calls.effects) {
                if let Effect::Spawned(id, spawn) = effect {
                    self.spawned(&id, spawn, store, transcript);
                }
            }
        }
    }

    pub(super) fn lost(&self) -> Lost {
        self.merge.lost()
    }
}
