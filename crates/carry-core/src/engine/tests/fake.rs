//! A repository and a project that exist only in memory.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::model::{Host, Locator, PromptKind, Session, Timestamp, Transcript};
use crate::plugin::{BranchHistory, Checkout, Commit, Head, Repository, RepositoryState};
use crate::{Engine, Options, Result, Update};

const ROOT: &str = "/nowhere/shop";

pub(super) fn minute(number: i64) -> Timestamp {
    Timestamp::from_millis(1_800_000_000_500 + number * 60_000)
}

#[derive(Default)]
pub(super) struct State {
    pub(super) head: String,
    pub(super) branches: BTreeMap<String, BranchHistory>,
    checkouts: Vec<Checkout>,
    /// For each commit, those that it reaches, itself among them.
    ancestry: BTreeMap<String, Vec<String>>,
    /// A branch to switch to right after the next look at what is checked out.
    pub(super) switches_to: Option<String>,
}

#[derive(Clone, Default)]
struct FakeRepository(Arc<Mutex<State>>);

impl FakeRepository {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }
}

impl Repository for FakeRepository {
    fn work_tree(&self) -> &Path {
        Path::new(ROOT)
    }

    fn common_dir(&self) -> &Path {
        Path::new("/nowhere/shop/.git")
    }

    fn head(&self) -> Result<Head> {
        let mut state = self.lock();
        let next = state.switches_to.take().unwrap_or_else(|| state.head.clone());
        Ok(Head::Branch(std::mem::replace(&mut state.head, next)))
    }

    fn state(&self) -> Result<RepositoryState> {
        let state = self.lock();
        let last_commit = state.branches[&state.head].tip.as_ref().map(|id| Commit::new(id, id, minute(0)));
        Ok(RepositoryState { last_commit, ..RepositoryState::default() })
    }

    fn checkouts(&self, _: &Path) -> Result<Vec<Checkout>> {
        Ok(self.lock().checkouts.clone())
    }

    fn branch(&self, name: &str) -> Result<BranchHistory> {
        Ok(self.lock().branches.get(name).cloned().unwrap_or_default())
    }

    fn reached(&self, tip: &str, commits: &[String]) -> Result<Vec<String>> {
        let state = self.lock();
        Ok(commits.iter().filter(|commit| state.ancestry[tip].contains(commit)).cloned().collect())
    }
}

/// A project on `main`, whose clock moves a minute at each step.
pub(super) struct Shop {
    repository: FakeRepository,
    last: Engine,
    minutes: i64,
}

impl Shop {
    pub(super) fn new() -> Self {
        let repository = FakeRepository::default();
        let main = BranchHistory { tip: Some("root".to_owned()), created: Some(minute(0)), ..BranchHistory::default() };
        *repository.lock() = State {
            head: "main".to_owned(),
            branches: [("main".to_owned(), main)].into(),
            ancestry: [("root".to_owned(), vec!["root".to_owned()])].into(),
            ..State::default()
        };
        Self { last: open(&repository, 0).dry_run(), repository, minutes: 0 }
    }

    pub(super) fn git(&self) -> MutexGuard<'_, State> {
        self.repository.lock()
    }

    fn tick(&mut self) -> Timestamp {
        self.minutes += 1;
        minute(self.minutes)
    }

    /// An engine for the next command, with all that the earlier ones have changed.
    pub(super) fn engine(&mut self) -> &Engine {
        self.tick();
        self.last = Engine { store: Arc::clone(&self.last.store), ..open(&self.repository, self.minutes) };
        &self.last
    }

    /// A session of one turn, which ends now.
    pub(super) fn session(&mut self, id: &str, request: &str) -> Transcript {
        let mut session = Session::new("test", id, Locator::new(id));
        session.cwd = Some(ROOT.into());
        let mut transcript = Transcript::new("Test", session);
        self.add_turn(&mut transcript, request);
        transcript
    }

    pub(super) fn add_turn(&mut self, transcript: &mut Transcript, request: &str) {
        transcript.set_time(Some(self.tick()));
        transcript.prompt(PromptKind::Typed, request);
        // The assistant goes along with a choice that is put to it, which makes that a decision.
        transcript.reply(request.find("We chose").map_or("Done.", |at| &request[at..]));
    }

    /// Takes a session in, and gives its handoff.
    pub(super) fn take_in(&mut self, transcript: Transcript) -> String {
        self.engine().update(Update::new().transcript(transcript)).unwrap().markdown.into_string()
    }

    pub(super) fn work(&mut self, id: &str, request: &str) {
        let transcript = self.session(id, request);
        self.take_in(transcript);
    }

    /// The rules on a branch's handoff.
    pub(super) fn rules(&mut self, branch: &str) -> Vec<String> {
        self.items(branch, "## Rules")
    }

    pub(super) fn decisions(&mut self, branch: &str) -> Vec<String> {
        self.items(branch, "## Key decisions")
    }

    fn items(&mut self, branch: &str, heading: &str) -> Vec<String> {
        let page = self.engine().handoff(Some(branch), &[]).unwrap().markdown;
        let lines = page.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| line.starts_with("- "));
        lines.map(|line| crate::text::item_text(line).to_owned()).collect()
    }

    pub(super) fn switch(&mut self, name: &str) {
        let time = self.tick();
        let mut git = self.git();
        let from = std::mem::replace(&mut git.head, name.to_owned());
        git.checkouts.push(Checkout::new(time, Head::Branch(from), Head::Branch(name.to_owned())));
    }

    /// Makes a branch from the checked-out one, in place of any of that name, and switches to it.
    pub(super) fn branch(&mut self, name: &str) {
        let created = Some(minute(self.minutes + 1));
        {
            let mut git = self.git();
            let tip = git.branches[&git.head].tip.clone();
            let history = BranchHistory {
                start: tip.clone(),
                tip,
                created,
                parent: Some(git.head.clone()),
                ..BranchHistory::default()
            };
            git.branches.insert(name.to_owned(), history);
        }
        self.switch(name);
    }

    /// Makes a commit on the checked-out branch, which merges `others`.
    pub(super) fn commit(&mut self, others: &[&str]) {
        let id = format!("commit-{}", self.tick().millis());
        let mut git = self.git();
        let head = git.head.clone();
        let parents = others.iter().copied().chain([head.as_str()]).filter_map(|name| git.branches[name].tip.as_ref());
        let reached = parents.flat_map(|parent| git.ancestry[parent].clone()).chain([id.clone()]).collect();
        git.ancestry.insert(id.clone(), reached);
        let branch = git.branches.get_mut(&head).unwrap();
        branch.own_commits.insert(0, id.clone());
        branch.tip = Some(id);
    }
}

fn open(repository: &FakeRepository, minutes: i64) -> Engine {
    let host = Host::new("/nowhere/home").with_time(minute(minutes));
    Engine::new(host, Path::new(ROOT), Some(Box::new(repository.clone())), Options::default()).unwrap()
}
