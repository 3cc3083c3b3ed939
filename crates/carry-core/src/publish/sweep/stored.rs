//! Sweeps the files in a store's folder: digests, transcripts, revisions, and what is kept for each branch.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{replace, sweep_page};
use crate::error::{Error, Result};
use crate::files::{files_under, read_if_present};
use crate::handoff::erased_page;
use crate::model::Conversation;
use crate::project::{Eraser, Project};
use crate::store::{Digests, Layout, Revision, SavedRepository, clear_scratch, parse_json, to_json};

pub(super) fn sweep(project: &Project, layout: &Layout, has_new_patterns: bool) -> Vec<Error> {
    let sweep = Sweep { project, eraser: &project.erasers().own, has_new_patterns };
    let eraser = sweep.eraser;
    clear_scratch(layout);
    let mut errors = sweep.each(&layout.all_digests(), |digests: &mut Digests| {
        if let Some(erased) = digests.with_texts(&mut |text| eraser.erase(text))? {
            *digests = erased;
        }
        Ok(())
    });
    errors.extend(sweep.each(&layout.transcripts(), |conversation: &mut Conversation| {
        conversation.redact_again(eraser.redactor());
        Ok(())
    }));
    errors.extend(sweep.each(&layout.revisions(), |revision: &mut Revision| {
        revision.markdown = erased_page(eraser, &revision.markdown);
        Ok(())
    }));
    errors.extend(sweep.each(&layout.branches(), |SavedRepository { state, .. }: &mut SavedRepository| {
        let subjects = state.commits.iter_mut().chain(&mut state.last_commit).map(|commit| &mut commit.subject);
        let paths = state.uncommitted.iter_mut().map(|change| &mut change.path).chain(&mut state.conflicted);
        for text in subjects.chain(paths) {
            eraser.erase(text);
        }
        Ok(())
    }));
    let pages = [files_in(&layout.branches(), "md"), files_in(&layout.launches(), "md")].concat();
    errors.par_extend(pages.par_iter().filter_map(|page| sweep_page(eraser, page, || true).err()));
    errors
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    files_under(folder).into_iter().filter(|file| file.extension().is_some_and(|own| own == extension)).collect()
}

struct Sweep<'a> {
    project: &'a Project,
    eraser: &'a Eraser,
    has_new_patterns: bool,
}

impl Sweep<'_> {
    /// Has `erase` change the value in each JSON file in or below `folder`.
    fn each<T: Serialize + DeserializeOwned>(
        &self,
        folder: &Path,
        erase: impl Fn(&mut T) -> serde_json::Result<()> + Sync,
    ) -> Vec<Error> {
        files_in(folder, "json").par_iter().filter_map(|file| self.one(file, &erase).err()).collect()
    }

    fn one<T: Serialize + DeserializeOwned>(
        &self,
        file: &Path,
        erase: impl Fn(&mut T) -> serde_json::Result<()>,
    ) -> Result<()> {
        let Some(bytes) = read_if_present(file)? else { return Ok(()) };
        let raw = String::from_utf8_lossy(&bytes);
        // A value is found through JSON's escapes, but not where a terminal's code stands in the middle of it.
        if !self.has_new_patterns && !raw.contains("\\u00") && !self.project.secrets.known().is_in(&raw) {
            return Ok(());
        }
        let mut value = match parse_json(file, &bytes) {
            Ok(value) => value,
            // It is no more damaged for losing the word.
            Err(_) if self.eraser.finds_in(&raw) => return replace(file, self.eraser.erased(&raw).as_bytes()),
            Err(_) => return Ok(()),
        };
        let before = to_json(file, &value)?;
        erase(&mut value).map_err(|error| Error::invalid(file, error))?;
        let after = to_json(file, &value)?;
        if after == before { Ok(()) } else { replace(file, &after) }
    }
}
