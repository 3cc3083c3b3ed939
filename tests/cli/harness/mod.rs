//! A scratch machine: a home, a project, a PATH, and nothing from the real environment.

mod run;
mod sessions;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use carry_core::Timestamp;
use tempfile::TempDir;

pub(crate) use self::run::Run;
pub(crate) use self::sessions::SessionBuilder;

pub(crate) struct World {
    _folder: TempDir,
    /// Holds the others.
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
    /// `~/shop`, where commands run and sessions begin unless told otherwise.
    pub(crate) project: PathBuf,
    /// The whole PATH.
    pub(crate) bin: PathBuf,
}

impl World {
    /// A world whose project is a plain folder.
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = if cfg!(windows) { folder.path().to_owned() } else { folder.path().canonicalize().unwrap() };
        let (home, bin) = (root.join("home").join("dev"), root.join("bin"));
        let project = home.join("shop");
        for folder in [&project, &bin] {
            fs::create_dir_all(folder).unwrap();
        }
        Self { _folder: folder, root, home, project, bin }
    }

    /// A world whose project is a git repository on `main`, with one commit from two hours ago.
    pub(crate) fn with_git() -> Self {
        let world = Self::new();
        world.write("README.md", "# Shop\n");
        for args in [&["init", "-qb", "main"][..], &["add", "."], &["commit", "-qm", "Start the shop"]] {
            world.git_at(minutes_ago(120), args);
        }
        world
    }

    /// A program with this world's environment, in the project.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.project).stdin(Stdio::null());
        command.env("HOME", &self.home).env("USERPROFILE", &self.home).env("PATH", &self.bin);
        command.env("TZ", "UTC").env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CEILING_DIRECTORIES", &self.root);
        // What every program on Windows can count on.
        command.envs(
            ["SYSTEMROOT", "PATHEXT", "TEMP"]
                .into_iter()
                .filter(|_| cfg!(windows))
                .filter_map(|name| Some((name, env::var_os(name)?))),
        );
        command
    }

    /// `carry` with these arguments, ready to run.
    pub(crate) fn carry(&self, args: &[&str]) -> Run {
        let mut command = self.command(env!("CARGO_BIN_EXE_carry"));
        command.args(args);
        Run::new(command)
    }

    /// Runs git in the project, and gives what it printed.
    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        self.git_at(minutes_ago(0), args)
    }

    /// [`Self::git`], with commits and reflog entries dated `time`.
    #[track_caller]
    pub(crate) fn git_at(&self, time: Timestamp, args: &[&str]) -> String {
        let mut git = self.command("git");
        git.env("PATH", env::var_os("PATH").unwrap()).args(args);
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Dev").env(format!("GIT_{role}_EMAIL"), "dev@example.test");
            git.env(format!("GIT_{role}_DATE"), format!("{} +0000", time.millis() / 1000));
        }
        Run::new(git).ok()
    }

    /// A path in the project, or with `~/` in the home folder.
    pub(crate) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        let path = path.strip_prefix("~").map_or_else(|_| self.project.join(path), |rest| self.home.join(rest));
        // This gives it the system's own separators.
        path.components().collect()
    }

    /// Writes a file at [`Self::path`], with its folders.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Reads the file at [`Self::path`].
    #[track_caller]
    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Every file in the world with its bytes, to show that nothing was written or that no file holds a secret.
    pub(crate) fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        files_under(&self.root).into_iter().map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
    }

    /// The files in which `text` occurs.
    pub(crate) fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let files = self.files().into_iter().filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text));
        files.map(|(path, _)| path).collect()
    }

    /// Copies what is in `tests/fixtures/<name>` into the folder at [`Self::path`].
    pub(crate) fn copy_fixture(&self, name: &str, to: impl AsRef<Path>) {
        let from = fixture(name);
        for file in files_under(&from) {
            self.write(to.as_ref().join(file.strip_prefix(&from).unwrap()), fs::read(&file).unwrap());
        }
    }

    /// Puts a shell script on the PATH. Within it the system's own tools can be used.
    #[cfg(unix)]
    pub(crate) fn stand_in(&self, name: &str, script: &str) -> PathBuf {
        use std::os::unix::fs::PermissionsExt;
        let path = self.write(self.bin.join(name), format!("#!/bin/sh\nPATH=\"$PATH:/usr/bin:/bin\"\n{script}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// A Claude Code session in the project, to fill and save.
    pub(crate) fn claude(&self, id: &str) -> SessionBuilder<'_> {
        SessionBuilder::new(self, sessions::Client::Claude, id)
    }

    /// A Codex session in the project, to fill and save.
    pub(crate) fn codex(&self, id: &str) -> SessionBuilder<'_> {
        SessionBuilder::new(self, sessions::Client::Codex, id)
    }

    /// `text` without what differs from run to run, for a snapshot: the world's folder, and times.
    pub(crate) fn stable(&self, text: &str) -> String {
        let root = self.root.to_str().unwrap();
        let text = text.replace(r"\\", "/").replace('\\', "/").replace(&root.replace('\\', "/"), "");
        let times = regex::Regex::new(r"\d{4}-\d\d-\d\d(T[\d:.]+Z| \d\d:\d\d UTC)?").unwrap();
        times.replace_all(&text, "[time]").into_owned()
    }
}

/// The path of `tests/fixtures/<name>`.
pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(name)
}

pub(crate) fn minutes_ago(minutes: i64) -> Timestamp {
    Timestamp::from_millis(Timestamp::from(std::time::SystemTime::now()).millis() - minutes * 60_000)
}

/// A session id in the clients' own form, whose first eight characters are `number`.
pub(crate) fn uuid(number: u32) -> String {
    format!("{number:08}-0000-4000-8000-{number:012}")
}

/// A made-up GitHub token, put together here so that no scanner finds one in the source.
pub(crate) fn fake_secret() -> String {
    ["gh", "p_", "Zk3Vq8Lm1Xw7Rt5Bn9Cy2Hd6Jf4Gs0PaUe8K"].concat()
}

/// The body of a handoff's `## heading`, or nothing if it has none.
pub(crate) fn section<'a>(handoff: &'a str, heading: &str) -> &'a str {
    let body = handoff.split_once(&format!("\n## {heading}\n")).map_or("", |(_, body)| body);
    body.split("\n## ").next().unwrap()
}

/// Waits for something that another process brings about. Only a failing test meets the deadline.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let began = std::time::Instant::now();
    while !is_done() {
        assert!(began.elapsed().as_secs() < 120, "gave up waiting until {what}");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
