//! Git's settings, from the files and variables that the host names and not from the process's.

use std::path::{Path, PathBuf};

use carry_core::Host;
use gix::config::file::{Metadata, includes, init};
use gix::config::{File, Source};
use gix::refs::FullName;

use crate::Result;

/// The system's and the user's settings alone, which a repository's owner cannot change.
pub(crate) fn outside(repository: &gix::Repository, host: &Host) -> Result<File> {
    read(outside_files(host), repository.git_dir(), None, host)
}

/// All settings. `branch` is the one that is checked out, for `includeIf "onbranch:…"`.
pub(crate) fn all(repository: &gix::Repository, branch: Option<&FullName>, host: &Host) -> Result<File> {
    let mut files = outside_files(host);
    files.extend([repository.common_dir().join("config"), repository.git_dir().join("config.worktree")]);
    read(files, repository.git_dir(), branch, host)
}

/// The e-mail address that git would give a commit's author or, failing that, the name. Git's last resort, a guess from
/// the login and the machine's name, is not taken.
pub(crate) fn user(settings: &File, host: &Host) -> Option<String> {
    let variable = |name: &str| host.var(name).map(str::to_owned);
    let setting = |key: &str| settings.string(key).map(|value| value.to_string());
    let strongest_first = [
        variable("GIT_AUTHOR_EMAIL"),
        setting("author.email"),
        setting("user.email"),
        variable("EMAIL"),
        variable("GIT_AUTHOR_NAME"),
        setting("author.name"),
        setting("user.name"),
    ];
    strongest_first.into_iter().flatten().map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

/// A path from a setting, with a leading `~/` as the home folder.
pub(crate) fn expanded(path: &str, host: &Host) -> PathBuf {
    path.strip_prefix("~/").map_or_else(|| path.into(), |rest| host.home().join(rest))
}

/// The system's and the user's config files, the weakest first.
fn outside_files(host: &Host) -> Vec<PathBuf> {
    // Git for Windows turns `core.autocrlf` on in the config of its installation.
    let installed = host.path_var("ProgramFiles").map(|folder| folder.join("Git/etc/gitconfig"));
    let system = host.path_var("GIT_CONFIG_SYSTEM").or(installed).unwrap_or_else(|| "/etc/gitconfig".into());
    let usual = || vec![host.config_home().join("git/config"), host.home().join(".gitconfig")];
    let global = host.path_var("GIT_CONFIG_GLOBAL").map_or_else(usual, |file| vec![file]);
    host.var("GIT_CONFIG_NOSYSTEM").is_none().then_some(system).into_iter().chain(global).collect()
}

fn read(files: Vec<PathBuf>, git_dir: &Path, branch: Option<&FullName>, host: &Host) -> Result<File> {
    let paths = gix::config::path::interpolate::Context { home_dir: Some(host.home()), ..Default::default() };
    let conditions = includes::conditional::Context { git_dir: Some(git_dir), branch_name: branch.map(AsRef::as_ref) };
    let options = init::Options { includes: includes::Options::follow(paths, conditions), ..Default::default() };
    let files = files.into_iter().filter(|file| file.is_file()).map(|file| Metadata::from(Source::User).at(file));
    Ok(File::from_paths_metadata(files, options)?.unwrap_or_default())
}
