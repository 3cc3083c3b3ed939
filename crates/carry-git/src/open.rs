//! Finds a repository and opens it with the host's settings, not the process's.

use std::path::{Path, PathBuf};

use carry_core::Host;
use carry_core::internal::is_work_tree;
use gix::bstr::{BString, ByteSlice};
use gix::config::file::Metadata;
use gix::config::{File, Source};
use gix::sec::Trust;

use crate::Result;
use crate::config::{self, expanded};

/// The settings that change what a status reports, apart from paths. None of them names a program.
const SETTINGS: [&str; 8] = [
    "core.autocrlf",
    "core.eol",
    "core.symlinks",
    "core.fileMode",
    "core.ignoreCase",
    "core.precomposeUnicode",
    "diff.ignoreSubmodules",
    "init.defaultBranch",
];

/// The nearest folder at or above `cwd` that has a `.git`: a work tree, or the top of a bare layout.
pub(crate) fn work_tree(cwd: &Path, host: &Host) -> Option<PathBuf> {
    let cwd = gix::path::realpath(cwd).ok()?;
    let ceilings = std::env::split_paths(host.var("GIT_CEILING_DIRECTORIES").unwrap_or_default());
    let ceilings: Vec<_> =
        ceilings.filter(|path| path.is_absolute()).filter_map(|path| gix::path::realpath(path).ok()).collect();
    cwd.ancestors()
        .take_while(|folder| *folder == cwd || ceilings.iter().all(|ceiling| ceiling != folder))
        .find(|folder| is_work_tree(folder))
        .map(Path::to_owned)
}

/// The repository whose `.git` is in `work_tree`, and whether that folder is only the top of a bare layout.
pub(crate) fn repository(work_tree: &Path, host: &Host) -> Result<(gix::Repository, bool)> {
    // The filter keeps gix from taking programs, and the work tree's place, from a repository's or submodule's config.
    let is_heeded = |section: &Metadata| !matches!(section.source, Source::Local | Source::Worktree);
    let options = || gix::open::Options::isolated().open_path_as_is(true).filter_config_section(is_heeded);
    let plain = options().open(work_tree.join(".git"))?;
    let is_safe = || config::outside(&plain, host).map(|settings| is_declared_safe(work_tree, &settings, host));
    if plain.git_dir_trust() != Trust::Full && !is_safe()? {
        return Err("it belongs to another user, and git's `safe.directory` does not list it".into());
    }
    let all = config::all(&plain, None, host)?;

    // If `core.symlinks` is not set, gix writes a link into the work tree to see whether links work there.
    let mut settings: Vec<BString> = vec!["core.symlinks=true".into()];
    settings.extend(SETTINGS.iter().filter_map(|key| Some(format!("{key}={}", all.string(*key)?).into())));
    for (key, default) in [("core.excludesFile", "git/ignore"), ("core.attributesFile", "git/attributes")] {
        let path =
            all.string(key).map_or(host.config_home().join(default), |path| expanded(&path.to_str_lossy(), host));
        settings.push(format!("{key}={}", work_tree.join(path).display()).into());
    }
    // gix overlooks `core.bare` in `config.worktree`, to which `git sparse-checkout` moves it.
    let is_declared_bare = plain.git_dir() == plain.common_dir() && matches!(all.boolean("core.bare"), Ok(Some(true)));
    let repository = options().config_overrides(settings).open(work_tree.join(".git"))?;
    let is_bare = is_declared_bare || repository.workdir().is_none();
    Ok((repository, is_bare))
}

/// Whoever owns a repository can write the handoff in it, so another user's is used only where git would use it.
fn is_declared_safe(work_tree: &Path, user: &File, host: &Host) -> bool {
    let real = |path: &str| gix::path::realpath(expanded(path, host)).ok();
    let listed = user.strings("safe.directory").unwrap_or_default();
    let listed = listed.iter().map(|entry| entry.to_str_lossy());
    // An empty value withdraws those before it.
    listed.rev().take_while(|entry| !entry.is_empty()).any(|entry| match entry.strip_suffix('*') {
        Some("") => true,
        Some(parent) => real(parent).is_some_and(|parent| work_tree.starts_with(parent)),
        None => real(&entry).is_some_and(|folder| folder == work_tree),
    })
}
