//! Factory Droid.

mod background;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

const ID: &str = "droid";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Factory Droid",
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".factory/handoff.md", "AGENTS.md"),
};

/// Only `droid exec` has a flag for the model.
const PROGRAM: Program = Program::new(&["droid"])
    .reading_only_its_folder()
    .headless_with(&["exec"])
    .resume_args(&["--resume", "{id}"])
    .flags_for(Switch::Plan, &["--use-spec"])
    .flags_for(Switch::Yolo, &["--auto", "high"])
    .installed_by("npm install -g droid");

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("FACTORY_HOME_OVERRIDE", "").join(".factory")
}
