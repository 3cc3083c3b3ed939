//! Turns the files of format 1 into facts.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::files::{
    BranchFile, BranchMerge, BranchTask, DigestFile, Ledger, LedgerSession, LogLine, MergedItem, RevisionFile,
};
use crate::model::{BranchId, Locator, Scope, Session, SessionKey, TaskId, TaskRef, Timestamp};
use crate::record::{
    Branch, Deletion, Entry, Holds, Join, Lineage, Merge, OpenItems, Record, Rename, SessionSummary, Span, Stamp,
    Summarized, TaskChange, TaskFact,
};
use crate::store::journal::Journal;
use crate::store::layout::Layout;
use crate::store::local::{Launch, LocalSession, LocalState, LocalTables, NamedCopy, Revision, Started};
use crate::store::read_marks::LazyTables;
use crate::store::snapshot::{Digests, Snapshot, Unsaved};
use crate::text::key;

/// The digests of format 1 know nothing of sessions that change folder, so each session is read again where it can be.
const OUTDATED_DIGEST: u32 = 1;

/// Converted facts are older than any that is written afterwards. Format 1 recorded no authors.
const STAMP: &Stamp = &Stamp { time: Timestamp::BEGINNING, author: None };

pub(super) struct Conversion {
    record: Record,
    local: LocalTables,
    unsaved: Unsaved,
    sessions: BTreeMap<SessionKey, SessionSummary>,
    /// For each name that a branch has given up, the last time at which it did.
    name_freed: HashMap<BranchId, Timestamp>,
    lines: usize,
}

pub(super) fn branch(name: &str) -> BranchId {
    if name.is_empty() { BranchId::OUTSIDE_GIT } else { BranchId::named(name) }
}

fn task(id: Option<TaskId>) -> Option<TaskId> {
    id.filter(|id| !id.is_empty())
}

impl Conversion {
    pub(super) fn new(ledger: &Ledger) -> Self {
        let mut conversion = Self {
            record: Record::default(),
            local: LocalTables::default(),
            unsaved: Unsaved::default(),
            sessions: BTreeMap::new(),
            name_freed: HashMap::new(),
            lines: 0,
        };
        for rename in &ledger.renames {
            conversion.name_freed.insert(branch(&rename.from), rename.time);
            conversion
                .record
                .put(Rename { from: branch(&rename.from), to: branch(&rename.to), time: rename.time }, STAMP);
        }
        for (task, into) in &ledger.joined {
            conversion.record.put(Join { task: task.clone(), into: into.clone() }, STAMP);
        }
        for known in &ledger.sessions {
            conversion.add_session(known);
        }
        conversion
    }

    fn add_session(&mut self, known: &LedgerSession) {
        let session = &known.session;
        self.sessions.insert(session.key(), SessionSummary::of(session, Vec::new()));
        let local = LocalSession {
            branches: known.branches.iter().map(|(time, name)| (*time, branch(name))).collect(),
            saved: known.saved,
            digest_version: OUTDATED_DIGEST,
            ..LocalSession::of(session)
        };
        self.local.put(local, STAMP);
    }

    pub(super) fn add_digests(&mut self, file: DigestFile) {
        let session = file.facts.key.clone();
        let spans = file.branches.into_iter();
        let spans =
            spans.map(|(name, digest)| (Span::id_of(&session, &branch(&name), digest.began, None), digest)).collect();
        self.unsaved.digests.insert(session, Arc::new(Digests { facts: file.facts, spans }));
    }

    /// What to call a branch in a fact of `time`, so that it still means the branch that has that name today.
    ///
    /// A file of format 1 was moved when its branch was renamed. A fact stays, and renames apply to it by its time. So
    /// where the name was another branch's at that time, the fact takes the name that its own branch had then.
    fn name_at(&self, today: &BranchId, time: Timestamp) -> BranchId {
        if self.name_freed.get(today).is_none_or(|freed| *freed < time) {
            return today.clone();
        }
        Lineage::new(&self.record).name_at(today, time)
    }

    pub(super) fn add_branch(&mut self, file: BranchFile) {
        let name = branch(&file.name);
        let origin = Branch {
            pulled_from: None,
            former_names: Vec::new(),
            name: self.name_at(&name, file.since),
            since: file.since,
            parent: file.parent.as_deref().map(branch),
            start: file.start,
            own_commit: file.own_commit,
        };
        self.record.put(origin, STAMP);
        for merge in file.merges {
            self.add_merge(&name, merge);
        }
        for task in file.tasks {
            self.add_task(&name, task);
        }
        for (sentence, until) in file.deleted {
            self.record.put(Deletion { branch: self.name_at(&name, until), sentence, until }, STAMP);
        }
        for copy in file.copies {
            let copy = NamedCopy {
                branch: self.name_at(&name, copy.updated),
                saved: copy.updated,
                file: copy.file,
                name: copy.name,
                task: task(Some(copy.task)),
                updated: copy.updated,
                revision: None,
            };
            self.local.put(copy, STAMP);
        }
        self.unsaved.repositories.extend(file.snapshot.map(|saved| (name, saved)));
    }

    fn add_merge(&mut self, into: &BranchId, merge: BranchMerge) {
        let texts = |items: Vec<MergedItem>| items.into_iter().map(|item| item.text).collect();
        let open = merge.task.map(|task| OpenItems {
            task: Some(task),
            pending: texts(merge.pending),
            questions: texts(merge.questions),
            gotchas: texts(merge.gotchas),
            teammate: None,
        });
        let BranchMerge { time, commit, until, .. } = merge;
        let merge = Merge { into: self.name_at(into, time), from: branch(&merge.branch), time, commit, until, open };
        self.record.put(merge, STAMP);
    }

    fn add_task(&mut self, name: &BranchId, task: BranchTask) {
        let id = TaskId::new(task.id);
        let mut changes = Vec::new();
        changes.extend(task.created.map(|time| (time, TaskChange::Opened)));
        changes.extend(task.briefs.into_iter().map(|brief| (brief.time, TaskChange::Brief(Box::new(brief.stored)))));
        changes.extend(task.asked.into_iter().map(|(time, text)| (time, TaskChange::Asked(text))));
        // The rest has no date in format 1, and is given the task's last.
        let times = task.parts.iter().map(|part| part.ended).chain(changes.iter().map(|(time, _)| *time));
        let last = times.max().unwrap_or_default();
        changes.extend(task.dismissed.into_iter().map(|key| (last, TaskChange::Dismissed(key))));
        changes.extend(task.commit.map(|commit| (last, TaskChange::UpToDateAt(commit))));
        changes.extend(task.summarizer_failure.map(|why| (last, TaskChange::SummarizerFailed(why))));
        for part in task.parts {
            let session = part.session;
            if let Some(seen) = part.summarized {
                let seen =
                    Summarized { session: session.clone(), turn: seen.turn, events: seen.events, ended: seen.ended };
                changes.push((last, TaskChange::Summarized(seen)));
            }
            let span = Span {
                id: Span::id_of(&session, &branch(&part.digest), part.began, None),
                task: id.clone(),
                branch: self.name_at(name, part.ended),
                turns: part.turns.into(),
                began: part.began,
                ended: part.ended,
                folder: part.folder,
                small_talk: part.small_talk,
                has_unmatched_notes: false,
                gist: part.gist,
            };
            // A kill could leave a session on its branch that the ledger did not have yet.
            let summary = self.sessions.entry(session.clone()).or_insert_with(|| {
                let bare = Session::new(session.source, session.id, Locator::default());
                SessionSummary::of(&Session { created: span.began, updated: span.ended, ..bare }, Vec::new())
            });
            summary.headless |= part.headless;
            let mut spans = std::mem::take(&mut summary.spans).into_vec();
            spans.insert(spans.partition_point(|known| known.ended <= span.ended), span);
            summary.spans = spans.into();
        }
        for (time, change) in changes {
            self.record.put(TaskFact::new(id.clone(), self.name_at(name, time), time, change), STAMP);
        }
    }

    pub(super) fn add_revision(&mut self, id: &str, file: RevisionFile) {
        let RevisionFile { time, entries, markdown, .. } = file;
        let task = task(Some(TaskId::new(file.task)));
        self.unsaved
            .revisions
            .insert(id.to_owned(), Revision { branch: branch(&file.branch), task, time, entries, markdown });
    }

    pub(super) fn add_entry(&mut self, line: LogLine) {
        self.lines += 1;
        let entry = Entry {
            id: line.id,
            position: self.lines,
            scope: if line.reach == "task" { Scope::Task } else { Scope::Branch },
            session: line.session,
            turn: line.turn,
            reverts: line.reverts,
            ..Entry::new(
                line.kind,
                line.text,
                line.time,
                &TaskRef { branch: branch(&line.branch), task: line.task },
                line.origin,
            )
        };
        self.record.put(entry, STAMP);
    }

    /// Format 1 noted which entries a session had repeated. Today each repeat is an entry of its own.
    fn add_repeats(&mut self, known: &LedgerSession) {
        let session = known.session.key();
        let (Some(summary), Some(digests)) = (self.sessions.get(&session), self.unsaved.digests.get(&session)) else {
            return;
        };
        for first in &known.repeats {
            let Some(first) = self.record.entries.get(first).cloned() else { continue };
            let spans = summary.spans.iter().filter_map(|span| Some((span, digests.spans.get(&span.id)?)));
            let statements = spans.flat_map(|(span, digest)| digest.statements.iter().map(move |said| (span, said)));
            for (span, said) in statements.filter(|(_, said)| key(&said.text) == key(&first.text)) {
                if (first.session.as_ref(), first.time) == (Some(&session), said.time) {
                    continue;
                }
                let repeat = Entry {
                    time: said.time,
                    branch: span.branch.clone(),
                    origin: said.kind.origin(),
                    scope: if summary.headless { Scope::Task } else { first.scope },
                    task: Some(TaskId::new(&known.task)),
                    session: Some(session.clone()),
                    turn: Some(said.turn),
                    repeats: Some(first.id.clone()),
                    ..first.clone()
                };
                self.record.put(repeat.identified(), STAMP);
            }
        }
    }

    pub(super) fn finish(mut self, ledger: Ledger, layout: &Layout) -> Snapshot {
        for known in &ledger.sessions {
            self.add_repeats(known);
        }
        for summary in self.sessions.into_values() {
            self.record.put(summary, STAMP);
        }
        for session in &ledger.forgotten {
            if let Some(tombstone) = self.record.sessions.version_without(session, STAMP) {
                self.record.sessions.insert(Arc::new(tombstone));
            }
        }
        let state = LocalState {
            roots: ledger.roots,
            starts: ledger.starts.into_iter().map(|start| Started { task: task(start.task), ..start }).collect(),
            launches: ledger.launches.into_iter().map(|launch| Launch { task: task(launch.task), ..launch }).collect(),
            last_kept: ledger.last_kept,
            skip_next_start: ledger.skip_next_start,
            revisions: ledger.revisions,
            target_copies: ledger.copies,
            shared: ledger.shared,
            ..LocalState::default()
        };
        Snapshot {
            record: Journal::of(self.record),
            local: Arc::new(LazyTables::of(Journal::of(self.local))),
            state,
            unsaved: Arc::new(self.unsaved),
            ..Snapshot::empty(layout)
        }
    }
}
