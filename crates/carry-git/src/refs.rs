//! References and their logs, from files through gix or from reftables through the git program.

use std::io::ErrorKind;
use std::path::Path;

use carry_core::{Head, Host, Timestamp};
use gix::ObjectId;

use crate::Result;
use crate::program::Program;
use crate::reflog::{self, Entry};

pub(crate) const BRANCHES: &str = "refs/heads/";

/// The references of a repository, as one of its work trees sees them.
pub(crate) struct Refs<'a> {
    pub(crate) repository: &'a gix::Repository,
    pub(crate) host: &'a Host,
    pub(crate) work_tree: &'a Path,
}

impl Refs<'_> {
    pub(crate) fn has_reftables(&self) -> bool {
        self.repository.common_dir().join("reftable").is_dir()
    }

    pub(crate) fn program<'a>(&'a self, git_dir: &'a Path) -> Program<'a> {
        Program { host: self.host, git_dir, work_tree: self.work_tree }
    }

    /// The commit that a reference leads to, given its full name.
    pub(crate) fn resolve(&self, name: &str) -> Result<Option<ObjectId>> {
        if gix::refs::FullName::try_from(name).is_err() {
            return Ok(None);
        }
        if self.has_reftables() {
            let id = self.program(self.repository.git_dir()).ask(&["rev-parse", "--quiet", "--verify", name])?;
            return Ok(id.map(|id| ObjectId::from_hex(id.trim().as_bytes())).transpose()?);
        }
        if name == "HEAD" {
            return Ok(self.repository.head()?.id().map(gix::Id::detach));
        }
        let reference = self.repository.try_find_reference(name)?;
        Ok(reference.and_then(|reference| reference.try_id().map(gix::Id::detach)))
    }

    pub(crate) fn tip(&self, branch: &str) -> Result<Option<ObjectId>> {
        self.resolve(&format!("{BRANCHES}{branch}"))
    }

    /// What a symbolic reference points to.
    fn target(&self, name: &str) -> Result<Option<String>> {
        if self.has_reftables() {
            let target = self.program(self.repository.git_dir()).ask(&["symbolic-ref", "--quiet", name])?;
            return Ok(target.map(|target| target.trim().to_owned()));
        }
        let reference = self.repository.try_find_reference(name)?;
        Ok(reference.and_then(|reference| reference.target().try_name().map(|name| name.as_bstr().to_string())))
    }

    /// What is checked out in the work tree whose own folder is `git_dir`.
    pub(crate) fn head(&self, git_dir: &Path) -> Result<Head> {
        let read =
            |file: &str| std::fs::read(git_dir.join(file)).map(|text| String::from_utf8_lossy(&text).into_owned());
        let head = if self.has_reftables() {
            let program = self.program(git_dir);
            match program.ask(&["symbolic-ref", "--quiet", "HEAD"])? {
                Some(name) => name,
                None => program.ask(&["rev-parse", "HEAD"])?.unwrap_or_default(),
            }
        } else {
            read("HEAD")?
        };
        let branch = |name: &str| name.trim().strip_prefix(BRANCHES).map(|name| Head::Branch(name.to_owned()));
        if let Some(branch) = branch(head.trim_start_matches("ref:")) {
            return Ok(branch);
        }
        if !reflog::is_id(head.trim()) {
            return Err("HEAD names neither a branch nor a commit".into());
        }
        let rebased = read("rebase-merge/head-name").or_else(|_| read("rebase-apply/head-name")).ok();
        let bisected = read("BISECT_START").ok().map(|name| name.trim().to_owned());
        let bisected = bisected.filter(|name| !name.is_empty() && !reflog::is_id(name)).map(Head::Branch);
        match rebased.as_deref().and_then(branch).or(bisected) {
            Some(branch) => Ok(branch),
            None => Ok(Head::Detached(reflog::detached_at(&self.head_log(git_dir)?).unwrap_or(head.trim()).to_owned())),
        }
    }

    /// The default branch's name, and its tips here and on `origin`.
    pub(crate) fn default_branch(&self) -> Result<Option<(String, Vec<ObjectId>)>> {
        const ORIGIN: &str = "refs/remotes/origin/";
        let declared = self.target("refs/remotes/origin/HEAD")?;
        let declared = declared.as_deref().and_then(|name| name.strip_prefix(ORIGIN));
        let configured = self.repository.config_snapshot().string("init.defaultBranch").map(|name| name.to_string());
        for name in declared.into_iter().chain(configured.as_deref()).chain(["main", "master", "trunk"]) {
            let tips: Vec<_> = self.tip(name)?.into_iter().chain(self.resolve(&format!("{ORIGIN}{name}"))?).collect();
            if !tips.is_empty() {
                return Ok(Some((name.to_owned(), tips)));
            }
        }
        Ok(None)
    }

    /// The log of HEAD in the work tree whose own folder is `git_dir`, oldest first.
    pub(crate) fn head_log(&self, git_dir: &Path) -> Result<Vec<Entry>> {
        if !self.has_reftables() {
            return log_file(&git_dir.join("logs/HEAD"));
        }
        // Git refuses to show the log of an unborn HEAD.
        let is_born = self.program(git_dir).ask(&["rev-parse", "--quiet", "--verify", "HEAD"])?.is_some();
        let entries = if is_born { self.logs(git_dir, "HEAD")? } else { Vec::new() };
        Ok(entries.into_iter().map(|(_, entry)| entry).collect())
    }

    /// The log of a branch that exists, oldest first.
    pub(crate) fn branch_log(&self, branch: &str) -> Result<Vec<Entry>> {
        let name = format!("{BRANCHES}{branch}");
        if !self.has_reftables() {
            return log_file(&self.repository.common_dir().join("logs").join(name));
        }
        Ok(self.logs(self.repository.git_dir(), &name)?.into_iter().map(|(_, entry)| entry).collect())
    }

    /// The entries of every branch's log, each with the branch's name.
    pub(crate) fn branch_logs(&self) -> Result<Vec<(String, Entry)>> {
        if self.has_reftables() {
            return self.logs(self.repository.git_dir(), "--branches");
        }
        let mut entries = Vec::new();
        for reference in self.repository.references()?.local_branches()?.flatten() {
            let name = reference.name().shorten().to_string();
            entries.extend(self.branch_log(&name)?.into_iter().map(|entry| (name.clone(), entry)));
        }
        Ok(entries)
    }

    fn logs(&self, git_dir: &Path, which: &str) -> Result<Vec<(String, Entry)>> {
        let arguments = ["log", "--walk-reflogs", "--no-color", "--date=unix", "--format=%H %gD %gs", which, "--"];
        let listing = self.program(git_dir).ask(&arguments)?.unwrap_or_default();
        let entry = |line: &str| {
            let (id, rest) = line.split_once(' ')?;
            let (name, rest) = rest.split_once("@{")?;
            let (seconds, message) = rest.split_once("} ")?;
            let entry = Entry { id: id.to_owned(), time: time(seconds.parse().ok()?), message: message.to_owned() };
            Some((name.strip_prefix(BRANCHES).unwrap_or(name).to_owned(), entry))
        };
        Ok(listing.lines().rev().filter_map(entry).collect())
    }
}

/// Passes over damaged lines, as git does.
fn log_file(path: &Path) -> Result<Vec<Entry>> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let lines = gix::refs::file::log::iter::forward(&bytes).flatten();
    let entries = lines.map(|line| Entry {
        id: line.new_oid.to_string(),
        time: time(line.signature.seconds()),
        message: line.message.to_string(),
    });
    Ok(entries.collect())
}

pub(crate) fn time(seconds: i64) -> Timestamp {
    Timestamp::from_millis(seconds.saturating_mul(1000))
}
