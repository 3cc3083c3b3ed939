//! GitHub Copilot Chat in VS Code.

mod commands;
mod edit_log;
mod events;
mod install;
mod read;
mod response;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

pub(super) use self::events::opens as opens_transcript;
use crate::assistants::builtin::Builtin;
use crate::kit::editors::user_folders as folders_of;
use crate::kit::launch::Program;

const ID: &str = "copilot-chat";
const LABEL: &str = "Copilot Chat";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: LABEL,
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".vscode/handoff.md", ".github/copilot-instructions.md"),
};

/// The command returns at once, so `carry run` cannot stay with it. A session is reopened only in the editor.
const PROGRAM: Program = Program::new(&["code", "code-insiders", "codium"])
    .always_with(&["chat"])
    .reading_only_its_folder()
    .flags_for(Switch::Plan, &["--mode", "ask"])
    .silent_on_limits()
    .installed_by("https://code.visualstudio.com");

/// The `User` folders of VS Code, and then those that exist of its other builds and of its server.
fn user_folders(host: &Host) -> Vec<PathBuf> {
    let builds = ["Code - Insiders", "VSCodium"].into_iter().flat_map(|name| folders_of(host, name));
    let servers =
        [".vscode-server", ".vscode-server-insiders"].map(|name| host.home().join(name).join("data").join("User"));
    folders_of(host, "Code").into_iter().chain(builds.chain(servers).filter(|folder| folder.is_dir())).collect()
}
