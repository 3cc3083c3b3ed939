//! References and their logs, from files through gix or from reftables through the git program.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;

use carry_core::{Head, Host, Timestamp};
use gix::ObjectId;

use crate::Result;
use crate::program::Program;
use crate::reflog::{self, Entry};

pub(crate) const BRANCHES: &str = "refs/heads/";
pub(crate) const REMOTES: &str = "refs/remotes/";

/// The references of a repository, as one of its work trees sees them. It serves one call, and may keep what it read.
pub(crate) struct Refs<'a> {
    pub(crate) repository: &'a gix::Repository,
    pub(crate) host: &'a Host,
    pub(crate) work_tree: &'a Path,
    /// The local and remote branches in reftables, which one run of the git program lists for all lookups.
    listed: OnceCell<HashMap<String, ObjectId>>,
}

impl<'a> Refs<'a> {
    pub(crate) fn new(repository: &'a gix::Repository, host: &'a Host, work_tree: &'a Path) -> Self {
        Self { repository, host, work_tree, listed: OnceCell::new() }
    }

    pub(crate) fn has_reftables(&self) -> bool {
        self.repository.common_dir().join("reftable").is_dir()
    }

    pub(crate) fn program(&self, git_dir: &'a Path) -> Program<'a> {
        Program { host: self.host, git_dir, work_tree: self.work_tree }
    }

    /// The commit that a reference leads to, given its full name.
    pub(crate) fn resolve(&self, name: &str) -> Result<Option<ObjectId>> {
        if gix::refs::FullName::try_from(name).is_err() {
            return Ok(None);
        }
        if self.has_reftables() {
            if name.starts_with(BRANCHES) || name.starts_with(REMOTES) {
                return Ok(self.listed()?.get(name).copied());
            }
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

    /// Every local branch's tip, by the branch's name.
    pub(crate) fn tips(&self) -> Result<HashMap<String, ObjectId>> {
        let short = |name: &str, id: ObjectId| Some((name.strip_prefix(BRANCHES)?.to_owned(), id));
        if self.has_reftables() {
            return Ok(self.listed()?.iter().filter_map(|(name, id)| short(name, *id)).collect());
        }
        let references = self.repository.references()?;
        let branches = references.local_branches()?.flatten();
        Ok(branches.filter_map(|branch| short(&branch.name().to_string(), branch.try_id()?.detach())).collect())
    }

    fn listed(&self) -> Result<&HashMap<String, ObjectId>> {
        if let Some(listed) = self.listed.get() {
            return Ok(listed);
        }
        let arguments = ["for-each-ref", "--format=%(objectname) %(refname)", BRANCHES, REMOTES];
        let listing = self.program(self.repository.git_dir()).ask(&arguments)?.unwrap_or_default();
        let mut listed = HashMap::new();
        for (id, name) in listing.lines().filter_map(|line| line.split_once(' ')) {
            listed.insert(name.to_owned(), ObjectId::from_hex(id.as_bytes())?);
        }
        Ok(self.listed.get_or_init(|| listed))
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

    /// What git has checked out in the work tree whose own folder is `git_dir`.
    pub(crate) fn head(&self, git_dir: &Path) -> Result<Head> {
        match self.pointer(git_dir)? {
            Pointer::Branch(name) => Ok(Head::Branch(name)),
            pointer => Ok(pointer.head(&self.head_log(git_dir)?)),
        }
    }

    /// The same as [`Self::head`], for a caller that has HEAD's log already.
    pub(crate) fn head_by_log(&self, git_dir: &Path, log: &[Entry]) -> Result<Head> {
        Ok(self.pointer(git_dir)?.head(log))
    }

    /// What HEAD points to. During a rebase or a bisect, that is the branch on which it began.
    pub(crate) fn pointer(&self, git_dir: &Path) -> Result<Pointer> {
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
        let head = head.trim_start_matches("ref:").trim();
        let branch = |name: &str| name.trim().strip_prefix(BRANCHES).map(str::to_owned);
        if let Some(branch) = branch(head) {
            return Ok(Pointer::Branch(branch));
        }
        if head == "refs/jj/root" {
            return Ok(Pointer::JjRoot);
        }
        let commit = ObjectId::from_hex(head.as_bytes()).map_err(|_| "HEAD names neither a branch nor a commit")?;
        let rebased = read("rebase-merge/head-name").or_else(|_| read("rebase-apply/head-name")).ok();
        let bisected = read("BISECT_START").ok().map(|name| name.trim().to_owned());
        let bisected = bisected.filter(|name| !name.is_empty() && !reflog::is_id(name));
        Ok(rebased.as_deref().and_then(branch).or(bisected).map_or(Pointer::Commit(commit), Pointer::Branch))
    }

    /// The name that the settings give to the first branch of a new repository.
    pub(crate) fn configured_branch(&self) -> Option<String> {
        self.repository.config_snapshot().string("init.defaultBranch").map(|name| name.to_string())
    }

    /// The default branch's name, and its tips here and on `origin`.
    pub(crate) fn default_branch(&self) -> Result<Option<(String, Vec<ObjectId>)>> {
        const ORIGIN: &str = "refs/remotes/origin/";
        let declared = self.target("refs/remotes/origin/HEAD")?;
        let declared = declared.as_deref().and_then(|name| name.strip_prefix(ORIGIN));
        let configured = self.configured_branch();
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

    /// The log of a reference that exists, given its full name, oldest first.
    pub(crate) fn log(&self, name: &str) -> Result<Vec<Entry>> {
        if !self.has_reftables() {
            return log_file(&self.repository.common_dir().join("logs").join(name));
        }
        Ok(self.logs(self.repository.git_dir(), name)?.into_iter().map(|(_, entry)| entry).collect())
    }

    /// The logs of branches that exist, by name. There may be more of them than were asked for.
    pub(crate) fn branch_logs(&self, branches: &[&str]) -> Result<HashMap<String, Vec<Entry>>> {
        let mut logs: HashMap<_, Vec<_>> = HashMap::new();
        if branches.len() > 1 && self.has_reftables() {
            for (branch, entry) in self.logs(self.repository.git_dir(), "--branches")? {
                logs.entry(branch).or_default().push(entry);
            }
        } else {
            for branch in branches {
                logs.insert((*branch).to_owned(), self.log(&format!("{BRANCHES}{branch}"))?);
            }
        }
        Ok(logs)
    }

    /// Every local branch's log, by the branch's name.
    pub(crate) fn all_branch_logs(&self) -> Result<HashMap<String, Vec<Entry>>> {
        self.branch_logs(&Vec::from_iter(self.tips()?.keys().map(String::as_str)))
    }

    /// The entries that the git program lists for `which`, each with the name of the branch whose log it is in.
    fn logs(&self, git_dir: &Path, which: &str) -> Result<Vec<(String, Entry)>> {
        let arguments = ["log", "--walk-reflogs", "--no-color", "--date=unix", "--format=%H %gD %gs", which, "--"];
        let listing = self.program(git_dir).ask(&arguments)?.unwrap_or_default();
        let entry = |line: &str| {
            let (id, rest) = line.split_once(' ')?;
            let (name, rest) = rest.split_once("@{")?;
            let (seconds, message) = rest.split_once("} ")?;
            let entry = Entry {
                id: id.to_owned(),
                time: Timestamp::from_seconds(seconds.parse().ok()?),
                message: message.to_owned(),
            };
            Some((name.strip_prefix(BRANCHES).unwrap_or(name).to_owned(), entry))
        };
        Ok(listing.lines().rev().filter_map(entry).collect())
    }
}

/// What HEAD points to.
pub(crate) enum Pointer {
    /// A branch, which may have no commit yet.
    Branch(String),
    Commit(ObjectId),
    /// Nothing, as jj leaves it when the working-copy commit has no parent.
    JjRoot,
}

impl Pointer {
    /// The same as a [`Head`]. HEAD's log tells at which commit it was detached.
    fn head(self, log: &[Entry]) -> Head {
        match self {
            Self::Branch(name) => Head::Branch(name),
            Self::Commit(id) => Head::Detached(reflog::detached_at(log).map_or_else(|| id.to_string(), str::to_owned)),
            // Zeros are the id that jj gives to the empty commit at the root of all history.
            Self::JjRoot => Head::Detached(reflog::detached_at(log).map_or_else(|| "0".repeat(40), str::to_owned)),
        }
    }
}

/// Reads a reflog file. Damaged lines are skipped, as git skips them.
fn log_file(path: &Path) -> Result<Vec<Entry>> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let lines = gix::refs::file::log::iter::forward(&bytes).flatten();
    let entries = lines.map(|line| Entry {
        id: line.new_oid.to_string(),
        time: Timestamp::from_seconds(line.signature.seconds()),
        message: line.message.to_string(),
    });
    Ok(entries.collect())
}
