//! Where Qwen Code keeps its sessions, which is apart from its settings if the user says so.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use carry_core::Host;
use regex::{Captures, Regex};

use crate::kit::files::expand_home;
use crate::kit::setup;

const SETTING: &str = "/advanced/runtimeOutputDir";

/// `$NAME` or `${NAME}`, which the client expands in its settings.
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(?:([A-Za-z0-9_]+)|\{([A-Za-z0-9_]+)\})").expect("the pattern is valid"));

/// The folders that hold a folder of sessions for each project. Sessions from before the setting stay where they were.
///
/// A setting that is a project's own, or relative to the project, names no folder that can be known here.
pub(super) fn all_projects(host: &Host) -> Vec<PathBuf> {
    let is_by_variable = host.path_var("QWEN_RUNTIME_DIR").is_some();
    let mut roots = Vec::from_iter(chosen(host).filter(|root| is_by_variable || root.is_absolute()));
    if !is_by_variable {
        roots.push(home(host));
    }
    roots.dedup();
    roots.into_iter().map(|root| root.join("projects")).collect()
}

/// The one of those folders in which the client looks when it is started in `cwd`.
pub(super) fn projects_from(host: &Host, cwd: &Path) -> PathBuf {
    cwd.join(chosen(host).unwrap_or_else(|| home(host))).join("projects")
}

fn home(host: &Host) -> PathBuf {
    expand_home(host, super::home(host))
}

/// The folder that the user has chosen. A project's settings are not asked, since a repository is not to say where
/// carry writes.
fn chosen(host: &Host) -> Option<PathBuf> {
    let set = || {
        let setting = setup::setting(&[home(host).join("settings.json")], SETTING);
        let value = |found: &Captures| {
            let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
            host.var(name).unwrap_or(&found[0]).to_owned()
        };
        Some(VARIABLE.replace_all(setting.as_str().filter(|path| !path.is_empty())?, value).into_owned().into())
    };
    host.path_var("QWEN_RUNTIME_DIR").or_else(set).map(|path| expand_home(host, path))
}
