//! Follows the records' parent links to find the turns that were rewound.
//!
//! A rewind shows as two prompts that answer the same message. Nothing else counts as proof: chains also fork at
//! parallel calls and break at compactions and crashes, and there the file's order holds.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher, RandomState};
use std::ops::Range;

use carry_core::{EventId, Timestamp};

use super::record::Record;

/// Numbers the messages in the order of the file. 0 is the start of the session.
type Position = u32;

#[derive(Clone, Copy)]
struct Seen {
    /// The record's own position if it is a message, else that of the nearest message above it.
    message: Position,
    /// A hash of the record's time and part. Tools that anonymize a session can give two records the same id, and this
    /// tells those from a true repeat.
    fingerprint: u32,
}

struct Turn {
    prompt: Position,
    /// The message that the prompt follows.
    after: Position,
    start: EventId,
}

/// The part that a record plays in the chain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Link {
    Prompt,
    Reply,
    Result,
    /// An attachment, a notice or a local command, which may stand between a message and the prompt that follows it.
    Filler,
}

/// A hasher for keys that are hashes already. It uses them unchanged.
#[derive(Default)]
struct Hashed(u64);

impl Hasher for Hashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.try_into().map_or(self.0, u64::from_ne_bytes);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The records so far, by the hashes of their ids.
///
/// In a long session each visit to the table misses the processor's cache. So records enter it many at a time, and one
/// that is later than all of those is not looked for there.
#[derive(Default)]
struct Records {
    recent: Vec<(u64, Seen)>,
    older: HashMap<u64, Seen, BuildHasherDefault<Hashed>>,
    latest: Option<Timestamp>,
    latest_of_older: Option<Timestamp>,
}

impl Records {
    const RECENT: usize = 32;

    fn insert(&mut self, id: u64, time: Option<Timestamp>, seen: Seen) {
        if self.recent.len() == Self::RECENT {
            self.older.extend(self.recent.drain(..));
            self.latest_of_older = self.latest;
        }
        self.recent.push((id, seen));
        self.latest = self.latest.max(time);
    }

    /// The last record with this id, unless it is sure to be from before `since`.
    fn get(&self, id: u64, since: Option<Timestamp>) -> Option<&Seen> {
        let recent = self.recent.iter().rfind(|(known, _)| *known == id).map(|(_, seen)| seen);
        recent.or_else(|| (since <= self.latest_of_older).then(|| self.older.get(&id))?)
    }
}

#[derive(Default)]
pub(super) struct Turns {
    hasher: RandomState,
    seen: Records,
    /// The last record's id and message. It is nearly always the next one's parent.
    last: (String, Position),
    turns: Vec<Turn>,
    position: Position,
    answered: bool,
}

impl Turns {
    /// Notes a record of this `time`, whose events will begin at `start`. False if it was there before.
    pub(super) fn add(&mut self, record: &Record, time: Option<Timestamp>, link: Link, start: EventId) -> bool {
        let id = self.hasher.hash_one(record.uuid.word());
        let fingerprint =
            record.timestamp.raw().bytes().fold(link as u32, |sum, byte| sum.rotate_left(5) ^ u32::from(byte));
        if record.uuid.exists() && self.seen.get(id, time).is_some_and(|seen| seen.fingerprint == fingerprint) {
            return false;
        }
        self.position = self.position.saturating_add(1);
        self.answered |= link == Link::Reply;
        let message = match link {
            Link::Filler => self.message_above(record),
            Link::Prompt => {
                self.turns.push(Turn { prompt: self.position, after: self.message_above(record), start });
                self.position
            }
            Link::Reply | Link::Result => self.position,
        };
        self.seen.insert(id, time, Seen { message, fingerprint });
        record.uuid.word().clone_into(&mut self.last.0);
        self.last.1 = message;
        true
    }

    /// The position of the message that `record` follows. If its parent is unknown, this is the record's own position,
    /// so that a broken chain is never taken for a rewind.
    fn message_above(&self, record: &Record) -> Position {
        let parent = record.parent_uuid.word();
        if parent.is_empty() {
            return if self.answered || !record.uuid.exists() { self.position } else { 0 };
        }
        if parent == self.last.0 {
            return self.last.1;
        }
        self.seen.get(self.hasher.hash_one(parent), None).map_or(self.position, |seen| seen.message)
    }

    /// The events of the turns that were rewound, last first.
    pub(super) fn rewound(&self) -> Vec<Range<EventId>> {
        let mut rewound = Vec::new();
        let mut live = &self.turns[..];
        while let [earlier @ .., turn] = live {
            let skipped;
            (live, skipped) = earlier.split_at(earlier.partition_point(|other| other.prompt <= turn.after));
            match skipped.first() {
                Some(first) if first.after == turn.after => rewound.push(first.start..turn.start),
                _ => {}
            }
        }
        rewound
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_found_again_however_many_have_followed_and_whatever_their_times() {
        let time = |id: u64| (!id.is_multiple_of(5)).then(|| Timestamp::from_millis((id + id * 7 % 40) as i64));
        let mut records = Records::default();
        for id in 0..200 {
            assert!(records.get(id, time(id)).is_none());
            records.insert(id, time(id), Seen { message: id as Position, fingerprint: 0 });
            assert!((0..=id).all(|id| records.get(id, time(id)).is_some_and(|seen| u64::from(seen.message) == id)));
        }
    }
}
