//! Starts Gemini CLI.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use carry_core::Result;
use carry_core::launch::{Launch, Request, Switch};

use super::OWNER;
use crate::kit::copies::copy_in;
use crate::kit::hash::sha256;
use crate::kit::launch::{ArgumentError, Program, escape_mentions};

pub(super) const PROGRAM: Program = Program::new(&["gemini"])
    .start_with(start)
    .resume_args(&["--resume", "{id}"])
    .checking_resume(|args| refuse(args, &["-i", "--prompt-interactive"]))
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--approval-mode", "plan"])
    .flags_for(Switch::Yolo, &["--yolo"])
    .logging_requests(&super::request_log::Telemetry)
    .history_by(&super::history::WRITER)
    .marked_by(&["GEMINI_CLI", "GEMINI_CLI_IN_SHELL", "GEMINI_PROJECT_DIR", "GEMINI_SESSION_ID"])
    .installed_by("npm install -g @google/gemini-cli");

/// The client refuses to read a file that git ignores or that lies outside the project, except in its scratch folder.
fn start(request: &Request) -> Result<Launch> {
    refuse(request.args, &["-r", "--resume", "--session-file"])?;
    let project = request.cwd.to_string_lossy();
    let owner = if cfg!(windows) { project.to_lowercase() } else { project.to_string() };
    // Under macOS's Seatbelt it keeps its files elsewhere.
    let is_sandboxed = cfg!(target_os = "macos")
        && (request.host.var("GEMINI_SANDBOX").is_some() || find(request.args, &["-s", "--sandbox"]).is_some());
    let scratch = scratch_folder(&super::home(request.host).join("tmp"), &project, &owner).filter(|_| !is_sandboxed);
    let (launch, prompt) = match scratch {
        Some(folder) => {
            let (launch, path) = copy_in(&folder, request);
            (launch.file(folder.join(OWNER), owner), request.handover.prompt_for(&path))
        }
        None => (Launch::new(), request.handover.prompt_inline()),
    };
    Ok(launch.args(request.args).arg("-i").arg(escape_mentions(&prompt)))
}

/// The folder in `tmp` that belongs to `project`, or else a free one, which the client adopts once [`OWNER`] is in it.
///
/// `None` while the project has only a folder of the old kind, named by a hash. Either the client is old too, or it has
/// yet to move those sessions over, which it does only into an empty folder.
///
/// The client hashes `project` as it is spelled, and writes it into [`OWNER`] as `owner`: on Windows, in lower case.
fn scratch_folder(tmp: &Path, project: &str, owner: &str) -> Option<PathBuf> {
    let mut folders = crate::kit::files::files_in(tmp).into_iter();
    let own = folders.find(|folder| fs::read_to_string(folder.join(OWNER)).is_ok_and(|text| text.trim() == owner));
    if own.is_some() || tmp.join(sha256(project)).exists() {
        return own;
    }
    let name = Path::new(project).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = if words.is_empty() { "project".to_owned() } else { words.join("-") };
    let names = std::iter::once(slug.clone()).chain((1..).map(|number| format!("{slug}-{number}")));
    names.map(|name| tmp.join(name)).find(|folder| !folder.exists())
}

/// With both an old session and a first prompt, the client starts without the history and later deletes the session.
fn refuse(args: &[OsString], options: &[&'static str]) -> Result<()> {
    match find(args, options) {
        Some(option) => Err(ArgumentError::LosesSession { assistant: super::LABEL, option }.into()),
        None => Ok(()),
    }
}

/// The one of `options` that `args` hold: alone, with `=` and a value, or among other short ones, as in `-yr`.
fn find<'a>(args: &[OsString], options: &[&'a str]) -> Option<&'a str> {
    let names: Vec<_> = args.iter().filter_map(|arg| arg.to_str()?.split('=').next()).collect();
    options.iter().copied().find(|option| {
        let is_short = |name: &str| name.starts_with('-') && !name.starts_with("--");
        names.iter().any(|name| name == option || is_short(option) && is_short(name) && name.contains(&option[1..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_an_old_folder_is_known_by_the_path_as_spelled_and_a_new_one_by_its_lower_case() {
        let tmp = tempfile::tempdir().unwrap();
        let found = || scratch_folder(tmp.path(), r"C:\Users\Pat\Shop", r"c:\users\pat\shop");
        assert!(found().is_some());
        fs::create_dir(tmp.path().join(sha256(r"C:\Users\Pat\Shop"))).unwrap();
        assert_eq!(found(), None);
        fs::create_dir(tmp.path().join("shop-1")).unwrap();
        fs::write(tmp.path().join("shop-1").join(OWNER), r"c:\users\pat\shop").unwrap();
        assert_eq!(found(), Some(tmp.path().join("shop-1")));
    }
}
