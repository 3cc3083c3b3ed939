//! Finds a repository and opens it with the host's settings, not the process's.

use std::path::{Path, PathBuf};

use carry_core::Host;
use carry_core::internal::is_work_tree;
use gix::bstr::{BString, ByteSlice};
use gix::config::file::{Metadata, includes, init};
use gix::config::{File, Source};
use gix::sec::Trust;

use crate::Result;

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

/// The nearest folder at or above `cwd` that is a work tree.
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

pub(crate) fn repository(work_tree: &Path, host: &Host) -> Result<gix::Repository> {
    // The filter keeps gix from taking programs, and the work tree's place, from a repository's or submodule's config.
    let is_heeded = |section: &Metadata| !matches!(section.source, Source::Local | Source::Worktree);
    let options = || gix::open::Options::isolated().open_path_as_is(true).filter_config_section(is_heeded);
    let plain = options().open(work_tree.join(".git"))?;
    let user = config(user_files(host), plain.git_dir(), host)?;
    if plain.git_dir_trust() != Trust::Full && !is_declared_safe(work_tree, &user, host) {
        return Err("it belongs to another user, and git's `safe.directory` does not list it".into());
    }
    let own = [plain.common_dir().join("config"), plain.git_dir().join("config.worktree")];
    let all = config(user_files(host).into_iter().chain(own), plain.git_dir(), host)?;

    // Without a value for this, gix makes a link in the work tree to find it out.
    let mut settings: Vec<BString> = vec!["core.symlinks=true".into()];
    settings.extend(SETTINGS.iter().filter_map(|key| Some(format!("{key}={}", all.string(*key)?).into())));
    for (key, default) in [("core.excludesFile", "git/ignore"), ("core.attributesFile", "git/attributes")] {
        let path =
            all.string(key).map_or(host.config_home().join(default), |path| expanded(&path.to_str_lossy(), host));
        settings.push(format!("{key}={}", work_tree.join(path).display()).into());
    }
    Ok(options().config_overrides(settings).open(work_tree.join(".git"))?)
}

/// The system's and the user's config files, the weakest first.
fn user_files(host: &Host) -> Vec<PathBuf> {
    // Git for Windows turns `core.autocrlf` on in the config of its installation.
    let installed = host.path_var("ProgramFiles").map(|folder| folder.join("Git/etc/gitconfig"));
    let system = host.path_var("GIT_CONFIG_SYSTEM").or(installed).unwrap_or_else(|| "/etc/gitconfig".into());
    let usual = || vec![host.config_home().join("git/config"), host.home().join(".gitconfig")];
    let global = host.path_var("GIT_CONFIG_GLOBAL").map_or_else(usual, |file| vec![file]);
    host.var("GIT_CONFIG_NOSYSTEM").is_none().then_some(system).into_iter().chain(global).collect()
}

fn config(files: impl IntoIterator<Item = PathBuf>, git_dir: &Path, host: &Host) -> Result<File> {
    let paths = gix::config::path::interpolate::Context { home_dir: Some(host.home()), ..Default::default() };
    let conditions = includes::conditional::Context { git_dir: Some(git_dir), branch_name: None };
    let options = init::Options { includes: includes::Options::follow(paths, conditions), ..Default::default() };
    let files = files.into_iter().filter(|file| file.is_file()).map(|file| Metadata::from(Source::User).at(file));
    Ok(File::from_paths_metadata(files, options)?.unwrap_or_default())
}

fn expanded(path: &str, host: &Host) -> PathBuf {
    path.strip_prefix("~/").map_or_else(|| path.into(), |rest| host.home().join(rest))
}

/// Whoever owns a repository can write the handoff in it, so another user's is used only where git would use it.
fn is_declared_safe(work_tree: &Path, user: &File, host: &Host) -> bool {
    let real = |path: &str| gix::path::realpath(expanded(path, host)).ok();
    let listed = user.strings("safe.directory").unwrap_or_default();
    // An empty value withdraws those before it.
    listed.iter().rev().map(|entry| entry.to_str_lossy()).take_while(|entry| !entry.is_empty()).any(|entry| match entry
        .strip_suffix('*')
    {
        Some("") => true,
        Some(parent) => real(parent).is_some_and(|parent| work_tree.starts_with(parent)),
        None => real(&entry).is_some_and(|folder| folder == work_tree),
    })
}
