//! `carry pull`

use carry_core::internal::counted;
use carry_core::{Pulled, Remote, Rule, Timestamp};
use carry_git::GitRemote;
use serde::Serialize;

use super::rules::rows;
use crate::context::Context;
use crate::error::Result;
use crate::output;
use crate::sharing::{ContentsJson, in_a_line};
use crate::wire::{KeyJson, RuleJson};

/// No more new rules of one kind than this are listed. `--json` has all.
const LISTED: usize = 20;

/// Take in the handoffs that other clones have pushed
#[derive(clap::Args)]
#[command(after_help = "\
A clone whose git user.email is yours counts as your own. Anyone else's requests are shown as theirs, and their rules are \
only suggested.

Examples:
  carry pull
  carry pull upstream")]
pub(super) struct Args {
    /// A remote's name or address [default: the branch's remote, else origin]
    #[arg(value_parser = super::some_words)]
    remote: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PullJson<'a> {
    remote: &'a str,
    refs: Vec<RefJson<'a>>,
    passed_over: Vec<PassedOverJson<'a>>,
    unchanged: usize,
    removed: usize,
    forgotten: Vec<KeyJson<'a>>,
    new_rules: Vec<RuleJson<'a>>,
}

#[derive(Serialize)]
struct RefJson<'a> {
    r#ref: &'a str,
    author: &'a str,
    own: bool,
    contents: ContentsJson<'a>,
}

#[derive(Serialize)]
struct PassedOverJson<'a> {
    r#ref: &'a str,
    reason: &'a str,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let engine = context.engine()?;
        let remote = context.remote(&engine, self.remote.as_deref(), GitRemote::to_pull_from)?;
        let pulled = context.heeding(&engine, engine.pull(&remote))?;
        for it in &pulled.passed_over {
            context.warn(format_args!("passed over {}: {}", it.reference, it.reason));
        }
        for session in &pulled.forgotten {
            context.catalog()?.keep_out_of_index(session)?;
        }
        if pulled.has_no_user && !pulled.refs.is_empty() {
            context.warn(
                "git has no user.email here, so even your own work counts as a teammate's; set it and pull again",
            );
        }
        if !self.json {
            return output::text(report(&pulled, remote.name(), context.host().now()));
        }
        let refs = pulled.refs.iter().map(|it| RefJson {
            r#ref: &it.reference,
            author: &it.author,
            own: it.is_users,
            contents: (&it.contents).into(),
        });
        output::json(&PullJson {
            remote: remote.name(),
            refs: refs.collect(),
            passed_over: pulled
                .passed_over
                .iter()
                .map(|it| PassedOverJson { r#ref: &it.reference, reason: &it.reason })
                .collect(),
            unchanged: pulled.unchanged,
            removed: pulled.removed,
            forgotten: pulled.forgotten.iter().map(KeyJson::from).collect(),
            new_rules: pulled.new_rules.iter().map(RuleJson::from).collect(),
        })
    }
}

fn report(pulled: &Pulled, remote: &str, now: Timestamp) -> String {
    let mut lines = Vec::from_iter(pulled.refs.iter().map(|it| {
        let whose =
            if it.is_users { format!("your other clone ({})", it.author) } else { format!("teammate {}", it.author) };
        format!("From {whose}: {}", in_a_line(&it.contents))
    }));
    if pulled.removed > 0 {
        lines.push(format!("Dropped the work of {} that {remote} no longer has.", counted(pulled.removed, "clone")));
    }
    if !pulled.forgotten.is_empty() {
        lines.push(format!("Forgot {}, as you did in another clone.", counted(pulled.forgotten.len(), "session")));
    }
    if lines.is_empty() {
        return match pulled.unchanged + pulled.passed_over.len() {
            0 => format!("No other clone has pushed to {remote}."),
            _ => format!("Nothing is new on {remote}."),
        };
    }
    let (in_force, suggested): (Vec<Rule>, Vec<Rule>) =
        pulled.new_rules.iter().cloned().partition(|rule| rule.in_force);
    let kinds =
        [("Now in force:", in_force), ("Suggested by teammates; `carry rules keep ID` puts one in force:", suggested)];
    for (title, rules) in kinds.iter().filter(|(_, rules)| !rules.is_empty()) {
        lines.push(format!("\n{title}\n{}", rows(&rules[..rules.len().min(LISTED)], now).trim_end()));
        lines.extend((rules.len() > LISTED).then(|| format!("and {} more; see `carry rules`", rules.len() - LISTED)));
    }
    lines.join("\n")
}
