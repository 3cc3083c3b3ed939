//! Puts together the answer for a line, a file or a commit.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::branches::Branches;
use super::credit::credit;
use super::reasons::Reasons;
use super::subject::Subject;
use super::target::{Target, comparable};
use super::touches::{Touch, Wanted, file_name, gather};
use super::turns::from_digests;
use super::{About, Evidence, Reason, Why};
use crate::error::Result;
use crate::model::{ChangeKind, Hunk, Timestamp};
use crate::plugin::Commit;
use crate::plugin::{FileDiff, FileVersion, LineOrigin};
use crate::project::Project;
use crate::recall::{PastSession, recorded_path};
use crate::store::Snapshot;
use crate::text::{clip, safe_line};

/// How many times the sessions are read again for a file's earlier names.
const ROUNDS: usize = 4;
/// Of a commit's files, this many have their history followed and this many are looked for by their content.
const FOLLOWED: (usize, usize) = (100, 10);

struct Trace<'a> {
    project: &'a Project,
    snapshot: &'a Snapshot,
    /// Oldest first.
    sessions: Vec<&'a PastSession<'a>>,
    problems: Vec<String>,
}

/// Answers from `sessions`, and from the digests of the project's others. It gives the newest `limit` turns.
pub(crate) fn why(
    project: &Project,
    snapshot: &Snapshot,
    sessions: &[PastSession],
    subject: &str,
    limit: usize,
) -> Result<Why> {
    let mut sessions = Vec::from_iter(sessions.iter().filter(|past| !past.is_forgotten() && past.has_text()));
    sessions.sort_by_key(|past| (past.session().created, past.session().updated));
    let mut trace = Trace { project, snapshot, sessions, problems: Vec::new() };
    let shown = |path: &str| safe_line(&project.redactor, path);
    let (about, commit, mut reasons) = match Subject::parse(project, subject)? {
        Subject::Line(path, text, line) => {
            let (commit, reasons) = trace.line(&path, text, line)?;
            (About::Line(shown(&path), line + 1), commit, reasons)
        }
        Subject::File(path, text) => (About::File(shown(&path)), None, trace.file(&path, text)?),
        Subject::Commit(commit) => {
            let reasons = trace.commit(&commit)?;
            (About::Commit, Some(commit), reasons)
        }
    };
    reasons.sort_by_key(|reason| Reverse((reason.time, reason.turn)));
    // Turns whose edits are known come before those that only may be behind it.
    if about == About::Commit {
        reasons.sort_by_key(|reason| reason.evidence != Evidence::Edit);
    }
    let more = reasons.len().saturating_sub(limit);
    reasons.truncate(limit);
    let commit = commit.map(|it| Commit::new(it.id, clip(&shown(&it.subject), 100), it.time));
    trace.problems.sort();
    trace.problems.dedup();
    Ok(Why { about, commit, reasons, more, problems: trace.problems })
}

impl Trace<'_> {
    fn line(&mut self, path: &str, text: String, line: usize) -> Result<(Option<Commit>, Vec<Reason>)> {
        let known = self.project.repository.as_ref().map(|it| it.line_origin(path, &text, line)).transpose()?.flatten();
        let LineOrigin { commit, file, line } = known.unwrap_or_else(|| LineOrigin::new(None, whole(path, text), line));
        let history = self.history(commit.as_ref(), &file.path)?;
        let mut targets = [Target::new(self.project, file, commit.as_ref(), history)];
        let touches = self.touches(&mut targets);
        let [target] = &targets;
        let (edits, mut reasons) = (target.edits(&touches), Reasons::new(self.project));
        let mut branches = Branches::new(self.project, commit.as_ref());
        match credit(self.project, &mut branches, target, &edits, Some(line)).added.get(&line) {
            Some(credits) => {
                for credit in credits {
                    reasons.add_hunk(credit.touch, credit.hunk, target.file.after.lines().nth(line));
                }
            }
            None => self.add_unshown(&mut reasons, &touches, &[(target, Timestamp::BEGINNING)]),
        }
        Ok((commit, reasons.finish()))
    }

    fn file(&mut self, path: &str, text: String) -> Result<Vec<Reason>> {
        let mut targets = [Target::new(self.project, whole(path, text), None, self.history(None, path)?)];
        let touches = self.touches(&mut targets);
        let ([target], mut reasons) = (&targets, Reasons::new(self.project));
        let is_own = |touch: &&Touch| target.was_at(&touch.change.path, touch.time);
        let moves =
            Vec::from_iter(touches.iter().filter(is_own).filter_map(|it| Some((it.moved_from.as_ref()?, it.time))));
        for touch in touches.iter().filter(is_own) {
            // A move is told once, under the new name.
            if touch.change.kind != ChangeKind::Deleted || !moves.contains(&(&touch.change.path, touch.time)) {
                reasons.add(touch);
            }
        }
        self.add_digests(&mut reasons, &[(target, Timestamp::BEGINNING)]);
        Ok(reasons.finish())
    }

    fn commit(&mut self, commit: &Commit) -> Result<Vec<Reason>> {
        let Some(repository) = &self.project.repository else { return Ok(Vec::new()) };
        let parent = |number: usize| repository.commit_named(&format!("{}^{number}", commit.id));
        let merged_into = if parent(2)?.is_some() { parent(1)? } else { None };
        let mut targets = Vec::new();
        for (at, file) in repository.commit_diff(&commit.id)?.into_iter().enumerate() {
            let history = if at < FOLLOWED.0 { self.history(Some(commit), &file.path)? } else { Vec::new() };
            let mut target = Target::new(self.project, file, Some(commit), history);
            // What a merge brings in is new to its first parent, however long the other side has had it.
            if let Some(parent) = merged_into.as_ref().filter(|_| at < FOLLOWED.0) {
                let FileDiff { path, renamed_from, .. } = &target.file;
                target.versions = self.history(Some(parent), renamed_from.as_ref().unwrap_or(path))?;
            }
            targets.push(target);
        }
        let touches = self.touches(&mut targets);
        let (mut reasons, mut unexplained) = (Reasons::new(self.project), Vec::new());
        let mut branches = Branches::new(self.project, Some(commit));
        for target in &targets {
            let (edits, file) = (target.edits(&touches), &target.file);
            let since = target.versions.first().map_or(Timestamp::BEGINNING, |version| version.commit.time);
            let source = file.renamed_from.as_ref().map(|path| recorded_path(self.project, path));
            let is_behind = |touch: &&&Touch| match file.kind {
                ChangeKind::Deleted => touch.change.kind == ChangeKind::Deleted && touch.time >= since,
                _ => source.is_some() && touch.moved_from == source,
            };
            // A removal shows in no text, so it counts only if nothing was written to the file after it.
            let last = if file.kind == ChangeKind::Deleted { &edits[edits.len().saturating_sub(1)..] } else { &edits };
            if let Some(touch) = last.iter().rfind(is_behind) {
                reasons.add(touch);
            }
            if file.kind == ChangeKind::Deleted {
                continue;
            }
            let credits = credit(self.project, &mut branches, target, &edits, None);
            let (lines, mut seen) = (Vec::from_iter(file.after.lines()), HashSet::new());
            let added = credits.added.iter().flat_map(|(line, all)| all.iter().map(|it| (it, Some(lines[*line]))));
            for (credit, line) in added.chain(credits.removed.values().flatten().map(|credit| (credit, None))) {
                if seen.insert((std::ptr::from_ref(credit.touch), credit.hunk)) {
                    reasons.add_hunk(credit.touch, credit.hunk, line);
                }
            }
            unexplained.extend(credits.has_gaps.then_some((target, since)));
        }
        self.add_unshown(&mut reasons, &touches, &unexplained);
        Ok(reasons.finish())
    }

    fn history(&self, commit: Option<&Commit>, path: &str) -> Result<Vec<FileVersion>> {
        let Some(repository) = &self.project.repository else { return Ok(Vec::new()) };
        let known = self.snapshot.record().sessions.iter().map(|known| known.created);
        let since = self.sessions.iter().map(|past| past.session().created).chain(known).min();
        repository.file_history(commit.map(|commit| &*commit.id), path, since.unwrap_or(Timestamp::END))
    }

    /// What sessions did to the targets. It finds their earlier names too, and makes their text comparable.
    fn touches(&mut self, targets: &mut [Target]) -> Vec<Touch> {
        let until = targets.iter().map(|target| target.until).max().unwrap_or(Timestamp::BEGINNING);
        let sessions = Vec::from_iter(self.sessions.iter().copied().filter(|past| past.session().created <= until));
        let mut touches = Vec::new();
        for round in 0..ROUNDS {
            let names = targets.iter().flat_map(|target| &target.names).map(|name| file_name(&name.path).to_owned());
            let problems;
            (touches, problems) = gather(&sessions, Wanted { names: names.collect(), lines: Vec::new() });
            self.problems.extend(problems);
            let mut has_new_names = false;
            for target in targets.iter_mut() {
                has_new_names |= target.follow_moves(&touches);
            }
            if round == 0 && !has_new_names {
                let probed = targets.iter_mut().map(|target| (target.probes(&touches), target));
                let (lines, lost): (Vec<_>, Vec<_>) = probed.filter(|it| !it.0.is_empty()).take(FOLLOWED.1).unzip();
                let (writes, _) = gather(&sessions, Wanted { names: HashSet::new(), lines: lines.concat() });
                for target in lost {
                    has_new_names |= target.follow_content(self.project, &writes);
                }
            }
            if !has_new_names {
                break;
            }
        }
        // Reading a session can make a secret known, so both sides are masked once all have been read.
        for Hunk { old, new, .. } in touches.iter_mut().flat_map(|touch| &mut touch.change.hunks) {
            self.project.redactor.redact_in_place(old);
            self.project.redactor.redact_in_place(new);
        }
        for FileDiff { before, after, .. } in targets.iter_mut().map(|target| &mut target.file) {
            (*before, *after) = (comparable(self.project, before), comparable(self.project, after));
        }
        touches
    }

    /// Adds the turns that changed a target after the time beside it, with a text that is not on record.
    fn add_unshown(&self, reasons: &mut Reasons, touches: &[Touch], targets: &[(&Target, Timestamp)]) {
        for touch in
            touches.iter().filter(|touch| touch.change.kind != ChangeKind::Deleted && touch.moved_from.is_none())
        {
            let Touch { change, time, .. } = touch;
            let is_unknown = change.hunks.is_empty() || change.hunks.iter().any(Hunk::is_clipped);
            if is_unknown && targets.iter().any(|(target, since)| time >= since && target.was_at(&change.path, *time)) {
                reasons.add_without_text(touch);
            }
        }
        self.add_digests(reasons, targets);
    }

    fn add_digests(&self, reasons: &mut Reasons, targets: &[(&Target, Timestamp)]) {
        let readable: HashSet<_> = self.sessions.iter().map(|past| past.session().key()).collect();
        for known in self.snapshot.record().sessions.iter().filter(|known| !readable.contains(&known.key)) {
            if !self.project.is_forgotten(self.snapshot, &known.key) {
                reasons.extend(from_digests(self.project, self.snapshot, &known.key, targets));
            }
        }
    }
}

/// A file of which nothing earlier is known.
fn whole(path: &str, text: String) -> FileDiff {
    FileDiff { after: text, ..FileDiff::new(ChangeKind::Created, path) }
}
