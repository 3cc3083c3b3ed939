//! Runs the git program, for what gix cannot read, so that it writes nothing and starts nothing else.

use std::path::Path;
use std::process::{Command, Stdio};

use carry_core::Host;

use crate::Result;

/// The only `GIT_` variables that are passed on. Others could point git at another repository, as inside a git hook.
const PASSED_ON: [&str; 4] = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"];

/// The git program, aimed at one work tree's own folder in the repository.
pub(crate) struct Program<'a> {
    pub(crate) host: &'a Host,
    pub(crate) git_dir: &'a Path,
    pub(crate) work_tree: &'a Path,
}

impl Program<'_> {
    /// What a command prints. `None` if it exits with 1 in silence, which is how git says "there is none".
    pub(crate) fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        self.run(arguments, &[])
    }

    /// The status in porcelain format, with every filter switched off.
    pub(crate) fn status(&self) -> Result<String> {
        let keys = self.ask(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])?.unwrap_or_default();
        if keys.contains(char::REPLACEMENT_CHARACTER) {
            return Err("a filter's name is not UTF-8, so it cannot be switched off".into());
        }
        // Looking into a submodule would start a git that obeys the submodule's own filters.
        let arguments =
            ["status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty"];
        let status = self.run(&arguments, &keys.split_terminator('\0').collect::<Vec<_>>())?;
        status.ok_or_else(|| "`git status` failed".into())
    }

    fn run(&self, arguments: &[&str], cleared_settings: &[&str]) -> Result<Option<String>> {
        let program = self.host.find_program("git");
        let program = program.ok_or("reftables and a sparse index need the git program, which is not on PATH")?;
        let vars = self.host.vars().filter(|(name, _)| {
            let name = name.to_string_lossy();
            !name.starts_with("GIT_") || PASSED_ON.contains(&&*name)
        });
        let mut command = Command::new(program);
        command.env_clear().envs(vars).current_dir(self.work_tree).stdin(Stdio::null());
        command.env("GIT_DIR", self.git_dir).env("GIT_WORK_TREE", self.work_tree).env("LC_ALL", "C");
        // A partial clone would otherwise fetch missing objects, which can run a program that the config names.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");

        let off = [("core.fsmonitor", ""), ("core.hooksPath", "/dev/null"), ("log.showSignature", "false")];
        let settings: Vec<_> = off.into_iter().chain(cleared_settings.iter().map(|key| (*key, ""))).collect();
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (number, (key, value)) in settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }

        let output = command.args(["--no-optional-locks", "--no-pager"]).args(arguments).output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned())),
            Some(1) if complaint.is_empty() => Ok(None),
            _ => Err(format!("`git {}` failed: {}", arguments[0], complaint.lines().last().unwrap_or_default()).into()),
        }
    }
}
