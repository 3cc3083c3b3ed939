//! `GitRepository` against repositories that the git program made, in each format that it can write.

mod bare;
mod history;
mod jj;
mod rewrites;
mod safety;
mod state;
mod user;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use carry_core::{Host, Timestamp};
use carry_git::GitRepository;
use tempfile::TempDir;

const REFTABLE: &str = "--ref-format=reftable";

/// A repository on `main` in a scratch home. Each git command runs a minute after the last.
struct Repo {
    _folder: TempDir,
    home: PathBuf,
    root: PathBuf,
    needs_git: Cell<bool>,
    seconds: Cell<i64>,
}

impl Repo {
    /// One with no commit. `None` where git is too old for the format, as before 2.45 for reftables.
    fn unborn(format: &str) -> Option<Self> {
        let folder = tempfile::tempdir().unwrap();
        let home = gix::path::realpath(folder.path()).unwrap();
        let (root, needs_git) = (home.join("shop"), Cell::new(format == REFTABLE));
        fs::create_dir(&root).unwrap();
        let repo = Self { _folder: folder, home, root, needs_git, seconds: Cell::new(1_700_000_000) };
        let is_made = repo.try_git(&format!("init -b main {format}")).status.success();
        assert!(is_made || format == REFTABLE);
        is_made.then_some(repo)
    }

    /// One of each format, with the commit `Add-a`.
    fn each() -> impl Iterator<Item = Self> {
        let repos = ["", "--object-format=sha256", REFTABLE].into_iter().filter_map(Self::unborn);
        repos.inspect(|repo| _ = repo.commit("a"))
    }

    fn plain() -> Self {
        Self::each().next().unwrap()
    }

    fn try_git(&self, arguments: &str) -> Output {
        self.seconds.set(self.seconds.get() + 60);
        let mut git = Command::new("git");
        git.env_clear().current_dir(&self.root).env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        git.envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Dev").env(format!("GIT_{role}_EMAIL"), "dev@example.test");
            git.env(format!("GIT_{role}_DATE"), format!("{} +0000", self.seconds.get()));
        }
        git.args(arguments.split_whitespace()).output().unwrap()
    }

    /// Runs commands that are parted by `;`, and gives what the last one printed.
    #[track_caller]
    fn git(&self, commands: &str) -> String {
        let mut printed = String::new();
        for command in commands.split(';') {
            let output = self.try_git(command);
            assert!(output.status.success(), "git {command}: {}", String::from_utf8_lossy(&output.stderr));
            printed = String::from_utf8(output.stdout).unwrap();
        }
        printed.trim().to_owned()
    }

    /// When the last git command ran.
    fn time(&self) -> Timestamp {
        Timestamp::from_millis(self.seconds.get() * 1000)
    }

    fn write(&self, file: &str, content: &str) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Commits a file with content that no other commit has, and gives the commit's id.
    fn commit(&self, file: &str) -> String {
        self.write(file, &self.seconds.get().to_string());
        self.git(&format!("add {file}; commit -m Add-{file}; rev-parse HEAD"))
    }

    /// It has a PATH only if the repository cannot be read without git.
    fn host(&self) -> Host {
        let names = ["PATH", "SYSTEMROOT"].into_iter().filter(|_| self.needs_git.get());
        let host = Host::new(&self.home).with_vars(names.filter_map(|name| Some((name, env::var_os(name)?))));
        host.with_vars([("GIT_CONFIG_NOSYSTEM", "1")]).with_vars([("HOME", &self.home)])
    }

    fn open(&self) -> GitRepository {
        self.open_at("")
    }

    fn open_at(&self, folder: impl AsRef<Path>) -> GitRepository {
        GitRepository::discover(&self.root.join(folder), &self.host()).unwrap().unwrap()
    }
}
