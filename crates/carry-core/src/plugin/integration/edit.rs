//! What installing changes, as data.

use std::path::{Path, PathBuf};

use super::shell::Shell;
use crate::model::Host;

/// Whom an installation is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The user, in every project.
    User,
    /// One project.
    Project,
}

/// Where to install, and which program the assistant is to call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The machine.
    pub host: Host,
    /// The `carry` program: a path, or a name on `PATH`.
    pub program: String,
    /// The root of the project at hand.
    pub project: PathBuf,
    /// Whom it is for.
    pub scope: Scope,
    /// Whether command lines are written for Windows. Unless a test says otherwise, that is so on Windows.
    pub windows: bool,
}

impl Setup {
    /// An installation of `program` for `scope`, asked for in the folder `project`.
    pub fn new(host: Host, program: impl Into<String>, project: impl Into<PathBuf>, scope: Scope) -> Self {
        Self { host, program: program.into(), project: project.into(), scope, windows: cfg!(windows) }
    }

    /// `for_user`, or `in_project` from the project's root, whichever the scope calls for.
    pub fn path(&self, for_user: PathBuf, in_project: impl AsRef<Path>) -> PathBuf {
        match self.scope {
            Scope::User => for_user,
            Scope::Project => self.project.join(in_project),
        }
    }

    /// A command line that runs the program with `arguments`, which must need no quoting.
    pub fn command(&self, arguments: &str, on_windows: Shell) -> String {
        // Git Bash drops backslashes, and every shell takes forward slashes.
        let program = match self.windows {
            true => on_windows.call(&self.program.replace('\\', "/")),
            false => Shell::Posix.call(&self.program),
        };
        format!("{program} {arguments}")
    }
}

/// What an edit is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Having the client run `carry hook`.
    Hooks,
    /// The `compact-all` command or skill.
    Command,
    /// Registering `carry mcp`.
    Mcp,
    /// A file of standing instructions that has the model fetch the handoff.
    Rules,
    /// Something that is installed only when asked for by this name.
    Extra(&'static str),
}

impl Part {
    /// What reports call it: `hooks`, `compact-all`, `mcp`, `rules`, or an extra's own name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hooks => "hooks",
            Self::Command => "compact-all",
            Self::Mcp => "mcp",
            Self::Rules => "rules",
            Self::Extra(name) => name,
        }
    }
}

/// The language of a settings file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// JSON, perhaps with comments.
    Json,
    /// JSON with comments and trailing commas.
    Jsonc,
    /// TOML.
    Toml,
    /// YAML, which takes only an [`Edit::item`].
    Yaml,
}

/// One thing that installing does to one file, and that uninstalling takes back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edit {
    /// What it is for.
    pub part: Part,
    /// The file.
    pub path: PathBuf,
    /// What is done to it.
    pub action: Action,
}

/// What an [`Edit`] does. Its constructors describe each kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Action {
    /// See [`Edit::file`].
    File(String),
    /// See [`Edit::generated`].
    Generated,
    /// See [`Edit::entry`].
    #[non_exhaustive]
    Entry {
        /// The file's language.
        syntax: Syntax,
        /// The way to the entry from the top of the file.
        keys: Vec<String>,
        /// The entry, as JSON text whatever the file's language.
        value: String,
    },
    /// See [`Edit::hook`].
    #[non_exhaustive]
    Hook {
        /// The way to the list from the top of the file.
        keys: Vec<String>,
        /// The item, as JSON text.
        value: String,
        /// The command line inside the item.
        command: String,
        /// See [`Edit::keeping_positions`].
        keep_positions: bool,
    },
    /// See [`Edit::item`].
    #[non_exhaustive]
    Item {
        /// The file's language.
        syntax: Syntax,
        /// The name of the list.
        list: String,
        /// The item, as JSON text whatever the file's language.
        value: String,
    },
}

impl Edit {
    /// A file that is carry's alone. One that somebody else wrote or changed is left as it is.
    pub fn file(part: Part, path: PathBuf, content: impl Into<String>) -> Self {
        Self { part, path, action: Action::File(content.into()) }
    }

    /// A file or folder that the client makes among the files of `part`, and that goes when they do.
    pub fn generated(part: Part, path: PathBuf) -> Self {
        Self { part, path, action: Action::Generated }
    }

    /// A named entry in a settings file. One that the user made under that name is left as it is.
    ///
    /// `value` is JSON text whatever the file's language, or anything that displays as that.
    pub fn entry(part: Part, path: PathBuf, syntax: Syntax, keys: &[&str], value: impl ToString) -> Self {
        Self { part, path, action: Action::Entry { syntax, keys: owned(keys), value: value.to_string() } }
    }

    /// An item at the end of a list in a JSON file, which holds the command line `command` at any depth.
    ///
    /// `value` is JSON text. The item is known again by that command, wherever the program has moved to.
    pub fn hook(path: PathBuf, keys: &[&str], value: impl ToString, command: &str) -> Self {
        let action = Action::Hook {
            keys: owned(keys),
            value: value.to_string(),
            command: command.to_owned(),
            keep_positions: false,
        };
        Self { part: Part::Hooks, path, action }
    }

    /// An item at the end of a `list` at the top of a TOML or YAML file.
    ///
    /// `value` is a JSON object. An item is known again by its `name`, or else by its `event` and its `command`, wherever
    /// the program has moved to.
    pub fn item(part: Part, path: PathBuf, syntax: Syntax, list: &str, value: impl ToString) -> Self {
        Self { part, path, action: Action::Item { syntax, list: list.to_owned(), value: value.to_string() } }
    }

    /// For a client that knows hooks by their position: an item that others follow is emptied instead of removed.
    #[must_use]
    pub fn keeping_positions(mut self) -> Self {
        if let Action::Hook { keep_positions, .. } = &mut self.action {
            *keep_positions = true;
        }
        self
    }
}

fn owned(keys: &[&str]) -> Vec<String> {
    keys.iter().map(|&key| key.to_owned()).collect()
}
