//! Kilo Code. It is built on OpenCode, and has that one's store, plugins and options under its own name.

use carry_core::Target;

use super::builtin::Builtin;
use super::opencode::{Client, program, write_history};
use crate::kit::history::Writer;
use crate::kit::launch::Program;

pub(super) const CLIENT: Client = Client { id: "kilo", label: "Kilo Code" };

pub(crate) const PROVIDER: Builtin = Builtin {
    id: CLIENT.id,
    label: CLIENT.label,
    source: &CLIENT,
    launcher: &PROGRAM,
    integration: &CLIENT,
    target: || Target::assistant(".kilo/handoff.md", "AGENTS.md"),
};

const PROGRAM: Program = program(&["kilo", "kilocode"])
    .start_with(|request| CLIENT.start(request))
    .history_by(&Writer { versions: [7, 7, 0]..[8, 0, 0], write: write_history })
    .marked_by(&["KILO", "KILO_PID", "KILO_SESSION_ID"])
    .installed_by("npm install -g @kilocode/cli");
