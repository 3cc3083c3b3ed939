//! Takes a session into the store, in place of what it held of that session.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Memory;
use crate::digest::{Digest, Lead, Turn};
use crate::page::SessionFacts;
use crate::store::{Digests, Part, SessionRecord};
use crate::text::{clip, one_line};
use crate::{Conversation, EventKind, Result, Session, marker};

pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A session's turns on one branch.
struct Share<'a> {
    branch: String,
    turns: Vec<Turn<'a>>,
}

impl Memory<'_> {
    pub(crate) fn take_in(&mut self, conversation: &Conversation) -> Result<()> {
        let (session, key) = (&conversation.session, conversation.session.key());
        let earlier = self.ledger.session(&key).cloned();
        // Another process may have read a later state of the file while this one waited for the lock.
        let is_outdated = earlier.as_ref().is_some_and(|earlier| {
            let (known, read) = (&earlier.session.locator, &session.locator);
            known.path == read.path && known.modified > read.modified && earlier.session.updated > session.updated
        });
        if is_outdated || self.ledger.forgotten.contains(&key) {
            return Ok(());
        }
        let turns = Turn::all(conversation);
        let (mut names, renames) = (self.branches_of(session, &turns), self.ledger.renames.len());
        BTreeSet::from_iter(&names).into_iter().try_for_each(|name| self.follow(name).map(drop))?;
        // One of the names has turned out to be another branch's today.
        if self.ledger.renames.len() > renames {
            names = self.branches_of(session, &turns);
        }
        let shares = shares(&turns, &names);
        let digests = Digests {
            facts: facts(conversation, turns.len()),
            branches: shares
                .iter()
                .map(|share| (share.branch.clone(), Digest::new(conversation, &turns, &share.turns)))
                .collect(),
        };
        self.store.write_json(&self.store.digest_file(&key), &digests)?;
        let keeps_transcript = self.project.options.keep_days > 0 && !turns.is_empty();
        if keeps_transcript {
            self.store.write_large_json(&self.store.transcript_file(&key), conversation)?;
        }

        let lead = Lead::of(&turns);
        let task = self.task_of(&key, earlier.as_ref(), lead.as_ref(), &digests)?;
        let folder = self.project.locate(session).map(|(_, folder)| folder).unwrap_or_default();
        let mut parts = Vec::new();
        for (share, (_, digest)) in shares.iter().zip(&digests.branches) {
            if digest.progress.is_some() || matches!(lead, Some(Lead::Resumed(_))) {
                parts.push((share.branch.clone(), part(session, share, digest, &folder)));
            }
        }
        self.replace_parts(&key, earlier.as_ref(), &task, parts)?;

        let mut branches: Vec<_> = turns.iter().map(|turn| turn.ended).zip(names).collect();
        branches.dedup_by(|later, earlier| later.1 == earlier.1);
        branches.retain(|(_, name)| name != super::UNKNOWN_BRANCH);
        let saved = keeps_transcript.then_some(self.now);
        let record = SessionRecord {
            session: outline(session),
            task,
            branches,
            repeats: BTreeSet::new(),
            saved,
            release: RELEASE.into(),
        };
        self.ledger.sessions.retain(|known| !known.is(&key));
        self.ledger.sessions.push(record);

        let rewound = self.retract_rewound(conversation, &digests);
        let logged = self.log.entries().len();
        self.log_statements(&key, &digests);
        self.hear_later_sessions(&key, logged);
        self.restate(&rewound)
    }

    /// Removes the transcripts that are past `keep_days`.
    pub(crate) fn expire_transcripts(&mut self) -> Result<()> {
        let (now, limit) = (self.now, days(self.project.options.keep_days));
        for record in &mut self.ledger.sessions {
            if record.saved.is_some_and(|saved| now.since(saved) >= limit) {
                self.store.remove(&self.store.transcript_file(&record.session.key()))?;
                record.saved = None;
            }
        }
        Ok(())
    }
}

pub(crate) fn days(days: u32) -> Duration {
    Duration::from_secs(u64::from(days) * 86_400)
}

/// Groups turns by branch, in the order in which the session last left each.
fn shares<'a>(turns: &[Turn<'a>], branches: &[String]) -> Vec<Share<'a>> {
    let mut shares: Vec<Share> = Vec::new();
    for (turn, branch) in turns.iter().zip(branches) {
        let known = shares.iter().position(|share| share.branch == *branch);
        let mut share =
            known.map_or_else(|| Share { branch: branch.clone(), turns: Vec::new() }, |at| shares.remove(at));
        share.turns.push(*turn);
        shares.push(share);
    }
    shares
}

fn facts(conversation: &Conversation, turns: usize) -> SessionFacts {
    SessionFacts {
        key: conversation.session.key(),
        assistant: conversation.assistant.clone(),
        model: conversation.session.model.clone(),
        usage: conversation.usage,
        turns,
        compactions: conversation.events.iter().filter(|event| matches!(event.kind, EventKind::Compaction(_))).count(),
        skipped: conversation.skipped.clone(),
    }
}

fn part(session: &Session, share: &Share, digest: &Digest, folder: &str) -> Part {
    let plan =
        digest.plan.as_ref().filter(|plan| plan.opens).map(|plan| plan.text.trim_start_matches(['#', ' ']).to_owned());
    let goal = plan.or(digest.goal().or(digest.requests.first()).map(|request| request.typed())).unwrap_or_default();
    let runs = share.turns.chunk_by(|turn, next| turn.number + 1 == next.number);
    Part {
        session: session.key(),
        digest: share.branch.clone(),
        folder: folder.to_owned(),
        headless: session.headless,
        small_talk: digest.is_small_talk(),
        began: digest.began,
        ended: digest.ended,
        gist: gist(&goal),
        turns: runs.map(|run| (run[0].number, run[run.len() - 1].number)).collect(),
        summarized: None,
    }
}

/// The first sentence that says enough, so that another task's rules do not come along with its name.
pub(super) fn gist(goal: &str) -> String {
    let mut gist = String::new();
    for sentence in crate::text::prose_lines(goal).flat_map(crate::text::sentences) {
        if gist.chars().count() >= 12 {
            break;
        }
        gist = one_line(&format!("{gist} {sentence}"));
    }
    clip(&gist, 100).into_owned()
}

/// The session as the ledger keeps it.
fn outline(session: &Session) -> Session {
    let first_prompt =
        session.first_prompt.as_deref().map(|text| clip(&one_line(&marker::without_own_text(text)), 120).into_owned());
    Session { first_prompt: first_prompt.filter(|text| !text.is_empty()), ..session.clone() }
}
