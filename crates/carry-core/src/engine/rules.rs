//! Lists the rules, and adds, keeps, drops, rewords and publishes them.

use std::path::Path;

use super::Engine;
use crate::changes::{add_rule, drop_rules, edit_rule, keep_rules};
use crate::error::{Error, Result};
use crate::handoff::Sources;
use crate::language::Piece;
use crate::model::{DecisionKind, EntryId, Origin, Scope, SessionKey, Timestamp};
use crate::project::Context;
use crate::publish::publish_rules;
use crate::record::{Index, Judgement, Logged, Standing};
use crate::store::Draft;
use crate::text::counted;

/// A rule that is in force or suggested.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// What [`Engine::keep_rules`] and the like know it by. The start of it will do.
    pub id: String,
    /// Its words.
    pub text: String,
    /// What it binds.
    pub scope: RuleScope,
    /// The glob of the files that it is about.
    pub path: Option<String>,
    /// Whether a new session is bound by it. If not, it is the rule of an earlier task, and is suggested.
    pub in_force: bool,
    /// When it was stated.
    pub time: Timestamp,
    /// Where it came from.
    pub origin: Origin,
    /// Who stated it, if it was pulled from another author than the user. It is only suggested until it is kept.
    pub teammate: Option<String>,
    /// Whether a note says that it lasts.
    pub noted: bool,
    /// Whether the user has kept it.
    pub kept: bool,
    /// The session that it was stated in.
    pub session: Option<SessionKey>,
    /// The turn of that session, counted from 1.
    pub turn: Option<usize>,
}

/// What a rule binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RuleScope {
    /// The task that it was stated in.
    Task,
    /// Every branch and work tree of the project.
    Repository,
    /// The same, where the files of [`Rule::path`] are concerned.
    Path,
    /// Every project of this user.
    User,
}

impl RuleScope {
    /// Its name, in lower case.
    pub fn label(self) -> &'static str {
        match self {
            Self::Task => "task",
            Self::Repository => "repository",
            Self::Path => "path",
            Self::User => "user",
        }
    }
}

/// The turn that a rule came from, redacted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleSource {
    /// What the user typed.
    pub request: String,
    /// The start of the reply, if that is still known.
    pub reply: Option<String>,
}

fn lasting(for_all_projects: bool) -> Scope {
    if for_all_projects { Scope::User } else { Scope::Repository }
}

impl Engine {
    /// The rules that would bind a new session here, in the order of its page, and then the suggested ones, newest first.
    pub fn rules(&self) -> Result<Vec<Rule>> {
        let context = Context::new(&self.project);
        Ok(self.rules_in(&context, &self.read(&context)?.0))
    }

    fn rules_in(&self, context: &Context, draft: &Draft) -> Vec<Rule> {
        let sources = Sources::new(context, draft);
        let mut place = sources.current_task(&context.git.head);
        let updated = sources.index.task(&place).map(|task| task.last_news());
        place.task.take_if(|_| updated.is_some_and(|updated| context.has_expired(updated)));
        let Standing { mut in_force, suggested, .. } = Standing::at(&sources.index, &place);
        in_force.retain(|group| group.shown.entry.kind == DecisionKind::Rule);
        let in_force = in_force.iter().map(|group| self.rule(group.shown, group.scope, true));
        in_force.chain(suggested.iter().rev().map(|logged| self.rule(logged, Scope::Task, false))).collect()
    }

    fn rule(&self, logged: &Logged, scope: Scope, in_force: bool) -> Rule {
        let entry = logged.entry;
        let redact = |text: &String| self.redactor().redact(text).into_string();
        Rule {
            id: entry.id.to_string(),
            text: redact(&entry.text),
            scope: match scope {
                Scope::Task => RuleScope::Task,
                Scope::User => RuleScope::User,
                _ if entry.path.is_some() => RuleScope::Path,
                _ => RuleScope::Repository,
            },
            path: entry.path.as_ref().map(redact),
            in_force,
            time: entry.time,
            origin: entry.origin,
            teammate: entry.teammate.as_deref().map(str::to_owned),
            noted: matches!(entry.judgement, Some(Judgement::Noted(_))),
            kept: matches!(entry.judgement, Some(Judgement::Kept(_))),
            session: entry.session.clone(),
            turn: entry.turn,
        }
    }

    /// The turn that a rule came from. `None` if it came from no session of this project.
    pub fn rule_source(&self, rule: &Rule) -> Result<Option<RuleSource>> {
        let Some(session) = &rule.session else { return Ok(None) };
        let digests = self.store.snapshot()?.digests(session)?;
        let mut requests = digests.iter().flat_map(|all| all.spans.values()).flat_map(|digest| &digest.requests);
        let redact = |text: &str| self.redactor().redact(text).into_string();
        let shown = |piece: &Piece| match piece {
            Piece::Typed(text) => redact(text),
            Piece::Pasted { lines, .. } => format!("[pasted: {}]", counted(*lines, "line")),
        };
        Ok(requests.find(|request| (request.turn, request.time) == (rule.turn, rule.time)).map(|request| RuleSource {
            request: Vec::from_iter(request.pieces.iter().map(shown)).join("\n"),
            reply: request.reply.as_deref().map(redact),
        }))
    }

    /// Adds a rule of the repository or of all the user's projects. With a `path`, which is a glob from the work tree's
    /// root, it is about those files.
    pub fn add_rule(&self, text: &str, for_all_projects: bool, path: Option<&str>) -> Result<Rule> {
        self.change_rule(|context, draft| add_rule(context, draft, text, lasting(for_all_projects), path))
    }

    /// Makes rules last, in this repository or in all the user's projects. If one id names no rule, none is kept.
    pub fn keep_rules(&self, ids: &[impl AsRef<str>], for_all_projects: bool) -> Result<Vec<Rule>> {
        self.change_rules(|context, draft| keep_rules(context, draft, ids, lasting(for_all_projects)))
    }

    /// Takes rules out of force, or off the suggestions, wherever they bind. If one id names no rule, none is dropped.
    pub fn drop_rules(&self, ids: &[impl AsRef<str>]) -> Result<Vec<Rule>> {
        self.change_rules(|context, draft| drop_rules(context, draft, ids))
    }

    /// Rewords a rule. It binds as far as before, and has a new id.
    pub fn edit_rule(&self, id: &str, text: &str) -> Result<Rule> {
        self.change_rule(|context, draft| edit_rule(context, draft, id, text))
    }

    fn change_rule(&self, change: impl Fn(&Context, &mut Draft) -> Result<EntryId>) -> Result<Rule> {
        self.change_rules(|context, draft| Ok(vec![change(context, draft)?])).map(|mut rules| rules.remove(0))
    }

    /// Gives the rules whose ids `change` gives, as they are then listed. A dropped one is not in force.
    fn change_rules(&self, change: impl Fn(&Context, &mut Draft) -> Result<Vec<EntryId>>) -> Result<Vec<Rule>> {
        let changed = self.change_now(|operation| {
            let before = self.rules_in(operation.context, &operation.transaction);
            let ids = change(operation.context, &mut operation.transaction)?;
            let listed = self.rules_in(operation.context, &operation.transaction);
            let index = Index::new(operation.transaction.record());
            let named = Vec::from_iter(ids.iter().filter_map(|id| index.log().get(id)).map(|logged| logged.wording));
            for old in &before {
                let logged = index.log().get(&EntryId::new(&old.id));
                if logged.is_some_and(|it| !index.log().is_standing_rule(it) && !named.contains(&it.wording)) {
                    self.project.tell(format!("That replaces the rule \"{}\"", old.text));
                }
            }
            let rule = |id: &EntryId| {
                let logged = index.log().get(id).ok_or_else(|| Error::UnknownEntry { id: id.to_string() })?;
                let is_twin = |rule: &&Rule| index.log().twins(logged.entry).any(|twin| *twin.entry.id == *rule.id);
                Ok(listed.iter().find(is_twin).cloned().unwrap_or_else(|| self.rule(logged, logged.scope, false)))
            };
            ids.iter().map(rule).collect()
        })?;
        Ok(changed.value)
    }

    /// Makes the rules of the repository and of its paths a marked block of the file at `path`, and gives them. The rest of
    /// the file stays as it is. A file with no block is left alone if there are none.
    pub fn publish_rules(&self, path: &Path) -> Result<Vec<Rule>> {
        let context = Context::new(&self.project);
        let (draft, _) = self.read(&context)?;
        let index = Index::new(draft.record());
        let log = index.log();
        // A rule of the user's own may be the repository's as well.
        let is_repositorys = |twin: &Logged| {
            twin.scope == Scope::Repository && !twin.entry.is_only_proposed() && log.is_standing_rule(twin)
        };
        let (mut rules, mut lines) = (Vec::new(), Vec::new());
        for rule in self.rules_in(&context, &draft) {
            if let Some(logged) = log.get(&EntryId::new(&rule.id)).filter(|it| log.twins(it.entry).any(is_repositorys))
            {
                lines.push(self.redactor().redact(&logged.entry.line()).into_string());
                rules.push(rule);
            }
        }
        if !self.store.is_dry() {
            publish_rules(&self.project, path, &lines)?;
            // A sweep has to find the block again.
            if !lines.is_empty() && !draft.state().published.contains(path) {
                self.project.or_warn(self.change_state(None, |state| _ = state.published.insert(path.to_owned())));
            }
        }
        Ok(rules)
    }
}
