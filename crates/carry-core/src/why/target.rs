//! A file that is asked about, with the names that it has had.

use std::collections::HashSet;

use super::placing::{is_telling, lines_of};
use super::replay::normalized;
use super::touches::Touch;
use crate::model::{ChangeKind, Extent, Timestamp};
use crate::plugin::Commit;
use crate::plugin::{FileDiff, FileVersion};
use crate::project::Project;
use crate::recall::recorded_path;

/// Git cuts its times to the second, and some clients date a call only once it has ended.
const SLACK_MILLIS: i64 = 2_000;

pub(super) struct Target {
    pub(super) file: FileDiff,
    pub(super) names: Vec<Name>,
    /// The commits that changed it before, newest first.
    pub(super) versions: Vec<FileVersion>,
    /// No later edit can be behind the change.
    pub(super) until: Timestamp,
}

/// A path that a file has had, as sessions record it.
pub(super) struct Name {
    pub(super) path: String,
    /// After this time the path may be another file's.
    pub(super) until: Timestamp,
}

impl Target {
    /// The `file` that `commit` changed, or that the work tree has. `history` is that of the file, newest first.
    pub(super) fn new(project: &Project, file: FileDiff, commit: Option<&Commit>, history: Vec<FileVersion>) -> Self {
        let latest = |commit: &Commit| commit.time.plus_millis(SLACK_MILLIS);
        let until = commit.map_or(Timestamp::END, latest);
        let current = [Some(&file.path), file.renamed_from.as_ref(), history.first().map(|version| &version.path)];
        let renamed = history.iter().filter_map(|it| Some((it.renamed_from.as_ref()?, latest(&it.commit))));
        let names = current.into_iter().flatten().map(|path| (path, until)).chain(renamed);
        let names = Vec::from_iter(names.map(|(path, until)| (recorded_path(project, path), until)));
        let is_earlier = |version: &FileVersion| commit.is_none_or(|commit| commit.id != version.commit.id);
        let mut target =
            Self { file, names: Vec::new(), versions: history.into_iter().filter(is_earlier).collect(), until };
        for (path, until) in names {
            target.add_name(&path, until);
        }
        target
    }

    /// Whether the name is new.
    fn add_name(&mut self, path: &str, until: Timestamp) -> bool {
        let known = self.names.iter_mut().find(|name| name.path == path);
        let is_new = known.is_none();
        match known {
            Some(name) => name.until = name.until.max(until),
            None => self.names.push(Name { path: path.to_owned(), until }),
        }
        is_new
    }

    /// Whether the file was at `path` at this time, as far as is known.
    pub(super) fn was_at(&self, path: &str, time: Timestamp) -> bool {
        self.names.iter().any(|name| name.path == path && time <= name.until.min(self.until))
    }

    /// The edits under any of its names. A branch may have gone on with a name that another had changed.
    pub(super) fn edits<'a>(&self, touches: &'a [Touch]) -> Vec<&'a Touch> {
        let is_own = |touch: &&Touch| self.names.iter().any(|name| name.path == touch.change.path);
        touches.iter().filter(|touch| touch.time <= self.until).filter(is_own).collect()
    }

    /// Adds the names from which a session moved it, which git may never have seen. Says whether any is new.
    pub(super) fn follow_moves(&mut self, touches: &[Touch]) -> bool {
        let mut has_new = false;
        for touch in touches.iter().rev() {
            let Some(from) = &touch.moved_from else { continue };
            let source = self.names.iter().filter(|name| touch.time <= name.until).find_map(|name| {
                let rest =
                    name.path.strip_prefix(&touch.change.path).filter(|it| it.is_empty() || it.starts_with('/'))?;
                // What is moved to a folder that exists goes into it.
                let is_inside = !rest.is_empty() && from.rsplit('/').next() == rest.strip_prefix('/');
                Some(if is_inside { from.clone() } else { format!("{from}{rest}") })
            });
            has_new |= source.is_some_and(|source| self.add_name(&source, touch.time));
        }
        has_new
    }

    /// Some lines by which to find the write that made the file, if it is new and none is known under its names.
    pub(super) fn probes(&self, touches: &[Touch]) -> Vec<String> {
        let is_made = |touch: &&Touch| touch.change.hunks.iter().any(|hunk| hunk.extent == Extent::File);
        if self.file.kind != ChangeKind::Created || self.edits(touches).iter().any(is_made) {
            return Vec::new();
        }
        let mut lines =
            Vec::from_iter(self.file.after.lines().map(str::trim).filter(|it| is_telling(it) && it.len() < 160));
        lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
        lines.into_iter().take(3).map(str::to_owned).collect()
    }

    /// Adds the name of a file that is gone, and that a session wrote with most of this one's text. That is how git knows
    /// a rename too. Says whether it found one.
    pub(super) fn follow_content(&mut self, project: &Project, touches: &[Touch]) -> bool {
        let after = comparable(project, &self.file.after);
        let own: HashSet<&str> = HashSet::from_iter(lines_of(&after));
        let size = |lines: &HashSet<&str>| lines.iter().map(|line| line.len()).sum::<usize>();
        let is_alike = |text: &str| {
            let text = normalized(text);
            let other = HashSet::from_iter(lines_of(&text));
            2 * size(&(&own & &other)) > size(&own).max(size(&other))
        };
        let first_commit = self.versions.last().map(|version| version.commit.time.plus_millis(SLACK_MILLIS));
        let until = first_commit.unwrap_or(self.until);
        let source = touches.iter().rev().filter(|touch| touch.time <= until).find(|touch| {
            touch.change.hunks.iter().any(|hunk| hunk.extent == Extent::File && is_alike(&hunk.new))
                && !project.root.join(&touch.change.path).exists()
        });
        source.is_some_and(|source| self.add_name(&source.change.path, until))
    }
}

/// A file's text in the form that edits are kept in, with every line in its place.
pub(super) fn comparable(project: &Project, text: &str) -> String {
    let whole = project.redactor.redact(text);
    if whole.as_str().lines().count() == text.lines().count() {
        return normalized(whole.as_str());
    }
    normalized(&String::from_iter(text.lines().map(|line| project.redactor.redact(line).into_string() + "\n")))
}

pub(super) fn text_at(project: &Project, version: &FileVersion) -> String {
    let text =
        project.repository.as_ref().and_then(|it| project.or_warn(it.file_at(&version.commit.id, &version.path)));
    comparable(project, &text.unwrap_or_default())
}
