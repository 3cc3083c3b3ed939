//! Follows a session from folder to folder.
//!
//! Each record's `cwd` is the shell's, which also changes with a `cd` in a command. So a move is taken from the
//! records that announce one: `relocated`, `worktree-state`, and the `/cd` command in versions that write neither.

use std::path::Path;

use carry_core::Result;

use super::record::Record;
use crate::kit::jsonl::{Json, Lines};
use crate::kit::outline::{MoveSearch, Outline};

const CD_COMMAND: &str = "<command-name>/cd<";
/// Texts by which the records that announce a move are found without parsing.
const ANNOUNCEMENTS: &[&str] = &[r#""relocatedCwd""#, r#""worktreeSession""#];
/// The client repeats its last announcements, so that they stay within this much of the file's end.
const REPEATED_WITHIN: u64 = 64 << 10;

struct Worktree {
    path: String,
    /// The folder that the session returns to when it leaves the worktree.
    entered_from: String,
}

#[derive(Default)]
pub(super) struct Folders {
    /// The `cwd` of the last record that had one.
    shell: String,
    /// Whether `/cd` was typed and the model has not answered since, so that a new `cwd` is the command's doing.
    after_cd: bool,
    /// The folder in the last `relocated` record. A record that repeats it is no move.
    relocated: String,
    worktree: Option<Worktree>,
}

impl Folders {
    pub(super) fn note(&mut self, record: &Record, outline: &mut Outline) {
        match record.r#type.word() {
            "relocated" => self.note_relocation(&record.relocated_cwd.text(), outline),
            "worktree-state" => self.note_worktree(record.worktree_session, outline),
            _ if record.cwd.exists() => self.note_shell(record, outline),
            _ => {}
        }
    }

    fn note_relocation(&mut self, folder: &str, outline: &mut Outline) {
        if self.relocated != folder && outline.folder().is_some() {
            outline.works_in(folder);
        }
        folder.clone_into(&mut self.relocated);
    }

    fn note_worktree(&mut self, state: Json, outline: &mut Outline) {
        let Some(path) = state.get("worktreePath").string() else {
            if let Some(left) = self.worktree.take().filter(|left| outline.folder() == Some(Path::new(&left.path))) {
                outline.works_in(&left.entered_from);
            }
            return;
        };
        if self.worktree.as_ref().is_none_or(|known| known.path != path) && outline.folder().is_some() {
            outline.works_in(&path);
        }
        let entered_from = state.first_of(&["preEnterOriginalCwd", "originalCwd"]).text().into_owned();
        self.worktree = Some(Worktree { path, entered_from });
    }

    fn note_shell(&mut self, record: &Record, outline: &mut Outline) {
        let cwd = record.cwd.text();
        outline.began_in(&cwd);
        if record.is_sidechain.is_true() {
            return;
        }
        self.after_cd |= is_cd_command(record);
        if self.shell != cwd {
            if std::mem::take(&mut self.after_cd) && !self.shell.is_empty() {
                outline.works_in(&cwd);
            }
            self.shell = cwd.into_owned();
        }
        self.after_cd &= record.r#type.word() != "assistant";
    }

    /// Where the moves of the session in `path` are to be found, once the two ends of that file have been noted.
    pub(super) fn search(&self, outline: &Outline, path: &Path) -> Result<MoveSearch> {
        let has_left = outline.folder().is_some_and(|folder| !Path::new(&self.shell).starts_with(folder));
        Ok(if !self.relocated.is_empty() {
            MoveSearch::LinesWith(ANNOUNCEMENTS)
        } else if outline.has_moved() || has_left {
            MoveSearch::Everything
        } else if Lines::tail(path, REPEATED_WITHIN)?.mentions(ANNOUNCEMENTS)? {
            MoveSearch::LinesWith(ANNOUNCEMENTS)
        } else {
            MoveSearch::Nothing
        })
    }
}

fn is_cd_command(record: &Record) -> bool {
    let text = match record.r#type.word() {
        "user" => &record.message.content.text,
        "system" => record.content.word(),
        _ => return false,
    };
    text.starts_with(CD_COMMAND)
}

/// Whether the session in `path` has a record of a move. It reads the whole file, but parses none of it.
pub(crate) fn records_a_move(path: &Path) -> Result<bool> {
    Lines::open(path)?.mentions(&[ANNOUNCEMENTS, &[CD_COMMAND]].concat())
}
