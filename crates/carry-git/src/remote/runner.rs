//! Runs git for a push or a pull, with its objects in a scratch folder and its size in check.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use carry_core::{Host, Repository};

use crate::{GitRepository, Result};

/// These would point git at another repository, as they do inside a git hook.
const OF_ANOTHER_REPOSITORY: [&str; 11] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_CONFIG",
];

/// No hook runs, and nothing tidies up the repository while its objects seem to be elsewhere.
const SETTINGS: [(&str, &str); 9] = [
    ("core.hooksPath", "/dev/null"),
    ("core.fsmonitor", ""),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("fetch.writeCommitGraph", "false"),
    ("fetch.bundleURI", ""),
    ("fetch.unpackLimit", "1"),
    // A clone's commit has no history in common with anything.
    ("fetch.negotiationAlgorithm", "noop"),
    ("push.negotiate", "false"),
];

/// Of git's complaint, this many lines are told.
const LINES: usize = 8;

pub(super) struct Runner {
    program: PathBuf,
    host: Host,
    work_tree: PathBuf,
    /// The repository's own objects, which git can read and does not add to.
    objects: PathBuf,
    pub(super) settings: Vec<(String, String)>,
}

impl Runner {
    pub(super) fn new(repository: &GitRepository, host: &Host) -> Result<Self> {
        Ok(Self {
            program: host
                .find_program("git")
                .ok_or("pushing and pulling need the git program, which is not on PATH")?,
            host: host.clone(),
            work_tree: repository.work_tree().to_owned(),
            objects: repository.common_dir().join("objects"),
            settings: SETTINGS.map(|(key, value)| (key.to_owned(), value.to_owned())).into(),
        })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let vars = self.host.vars().filter(|(name, _)| OF_ANOTHER_REPOSITORY.iter().all(|other| name != other));
        let mut command = Command::new(&self.program);
        command.env_clear().envs(vars).env("GIT_NO_LAZY_FETCH", "1").current_dir(&self.work_tree);
        // Settings go by the environment, since other users can read arguments and an address may have a token in it.
        let given = self.host.var("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
        for (number, (key, value)) in (given..).zip(&self.settings) {
            command.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        command.env("GIT_CONFIG_COUNT", (given + self.settings.len()).to_string());
        command.args(["--no-pager", "--no-replace-objects"]).args(arguments);
        command
    }

    /// What a command prints that reads only settings. Finding none is no failure.
    pub(super) fn ask(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).env("LC_ALL", "C").stdin(Stdio::null()).output()?;
        if output.status.code().is_none_or(|code| code > 1) {
            return Err(complaint(arguments, &output.stderr).into());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// What a command prints. It is ended once that and the objects that it has added have more than `most_bytes`.
    ///
    /// Its streams are files, since an `ssh` that stays for later connections would keep a pipe open.
    pub(super) fn run(&self, scratch: &Path, arguments: &[&str], input: &[u8], most_bytes: u64) -> Result<Vec<u8>> {
        let objects = scratch.join("objects");
        for folder in ["info", "pack"] {
            fs::create_dir_all(objects.join(folder))?;
        }
        fs::write(objects.join("info/alternates"), [self.objects.as_os_str().as_encoded_bytes(), b"\n"].concat())?;
        let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| scratch.join(name));
        fs::write(&stdin, input)?;
        let mut command = self.command(arguments);
        command.env("GIT_OBJECT_DIRECTORY", &objects);
        command.stdin(File::open(&stdin)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);

        let packs = objects.join("pack");
        let before = size_of_files_in(&packs);
        let size = |file: &Path| fs::metadata(file).map_or(0, |metadata| metadata.len());
        let is_too_large =
            || size_of_files_in(&packs).saturating_sub(before) + size(&stdout) + size(&stderr) > most_bytes;
        match wait(&mut command.spawn()?, is_too_large)? {
            None => {
                let is_partial = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with("tmp_");
                for partial in fs::read_dir(&packs)?.flatten().filter(is_partial) {
                    _ = fs::remove_file(partial.path());
                }
                Err(format!("it has more than {} MiB", most_bytes >> 20).into())
            }
            Some(status) if status.success() => Ok(fs::read(&stdout)?),
            Some(_) => Err(complaint(arguments, &fs::read(&stderr)?).into()),
        }
    }
}

/// Waits for git to end. `None` if it has written too much, and was ended for that if need be.
fn wait(child: &mut Child, is_too_large: impl Fn() -> bool) -> Result<Option<ExitStatus>> {
    let mut pause = Duration::from_micros(200);
    loop {
        let status = child.try_wait()?;
        if is_too_large() {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        } else if status.is_some() {
            return Ok(status);
        }
        std::thread::sleep(pause);
        pause = (pause * 5 / 4).min(Duration::from_millis(20));
    }
}

fn size_of_files_in(folder: &Path) -> u64 {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| Some(entry.metadata().ok()?.len())).sum()
}

/// What git and the server said of a failure, in one line.
fn complaint(arguments: &[&str], stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let mut lines =
        Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("To ")));
    // What follows the last failure is general advice.
    let last = lines.iter().rposition(|line| line.starts_with("fatal: ") || line.starts_with("error: "));
    lines.truncate(last.map_or(LINES, |last| LINES.min(last + 1)));
    let lines =
        Vec::from_iter(lines.iter().map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: ")));
    let told = String::from_iter(lines.join("; ").chars().take(1_000));
    if told.is_empty() { format!("`git {}` failed", arguments[0]) } else { told }
}
