//! `carry rules`

use std::borrow::Cow;
use std::path::PathBuf;

use carry_core::internal::counted;
use carry_core::{Engine, Rule, Timestamp};
use clap::{Subcommand, ValueHint};

use super::some_words;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::wire::{RuleJson, TEAMMATE};
use crate::{output, progress, review, table};

/// List the rules that bind a new session and those that are suggested, or change them
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  carry rules
  carry rules keep 4f1c 9e20
  carry rules add --path 'db/**' "Never edit a migration that has shipped""#)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Add a rule of this repository
    #[command(after_help = "Example:\n  carry rules add --global \"Write commit messages in English\"")]
    Add {
        /// The rule
        #[arg(required = true)]
        text: Vec<String>,
        /// Make it bind all your projects
        #[arg(long)]
        global: bool,
        /// The files that it is about, from the repository's root; quote the glob
        #[arg(long, value_name = "GLOB", value_parser = some_words)]
        path: Option<String>,
    },
    /// Make suggested rules, or this task's, last
    #[command(after_help = "Example:\n  carry rules keep 4f1c 9e20")]
    Keep {
        /// Their ids, or the start of each
        #[arg(required = true, value_name = "ID", value_parser = some_words)]
        ids: Vec<String>,
        /// Make them bind all your projects
        #[arg(long)]
        global: bool,
    },
    /// Take rules out of force, or off the suggestions
    #[command(after_help = "Example:\n  carry rules drop 4f1c 9e20")]
    Drop {
        /// Their ids, or the start of each
        #[arg(required = true, value_name = "ID", value_parser = some_words)]
        ids: Vec<String>,
    },
    /// Reword a rule
    #[command(after_help = "Example:\n  carry rules edit 4f1c \"Use pnpm for installs and scripts\"")]
    Edit {
        /// Its id, or the start of that
        #[arg(value_parser = some_words)]
        id: String,
        /// Its new words
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Go through the rules in a checklist, each beside the turn that it came from
    #[command(after_help = "Example:\n  carry rules review")]
    Review,
    /// Write the repository's rules into a marked block of AGENTS.md, for those who lack carry
    #[command(after_help = "Example:\n  carry rules publish CLAUDE.md")]
    Publish {
        /// Another file to write them into
        #[arg(value_hint = ValueHint::FilePath)]
        file: Option<PathBuf>,
    },
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let Some(action) = self.action else {
            let rules = listed(context)?;
            return if self.json { print_json(&rules) } else { output::text(overview(context, &rules)) };
        };
        let engine = context.engine()?;
        if !matches!(action, Action::Add { .. }) {
            catch_up(context, &engine)?;
        }
        let gives_one = matches!(action, Action::Add { .. } | Action::Edit { .. });
        let (done, rules) = match action {
            // A shell turns a glob without quotes into several arguments, and all but the first would join the text.
            Action::Add { text, path: Some(_), .. } if text.len() > 1 => {
                return Err(CliError::usage("with --path, the rule must be one argument")
                    .hint("quote both: carry rules add --path 'src/**' \"Use tabs\""));
            }
            Action::Add { text, global, path } => {
                ("Added", engine.add_rule(&text.join(" "), global, path.as_deref()).map(|rule| vec![rule]))
            }
            Action::Keep { ids, global } => ("Kept", engine.keep_rules(&ids, global)),
            Action::Drop { ids } => ("Dropped", engine.drop_rules(&ids)),
            Action::Edit { id, text } => ("Reworded", engine.edit_rule(&id, &text.join(" ")).map(|rule| vec![rule])),
            Action::Review => return review::run(context, &engine),
            Action::Publish { file } => return publish(context, &engine, file, self.json),
        };
        let rules = context.heeding(&engine, rules).map_err(with_hint)?;
        match &rules[..] {
            [rule] if self.json && gives_one => output::json(&RuleJson::from(rule)),
            _ if self.json => print_json(&rules),
            _ => output::text(format_args!("{done}:\n{}", rows(&rules, context.host().now()))),
        }
    }
}

/// The rules as a session that started now would find them. Nothing is written.
pub(super) fn listed(context: &Context) -> Result<Vec<Rule>> {
    let engine = context.engine()?.dry_run();
    catch_up(context, &engine)?;
    Ok(context.heeding(&engine, engine.rules())?)
}

fn catch_up(context: &Context, engine: &Engine) -> Result<()> {
    let taken = engine.catch_up(context.catalog()?.sessions(), progress::of_earlier_sessions());
    Ok(context.heeding(engine, taken).map(drop)?)
}

fn publish(context: &Context, engine: &Engine, file: Option<PathBuf>, json: bool) -> Result<()> {
    let file = file.map_or_else(|| engine.root().join("AGENTS.md"), |file| context.cwd().join(file));
    let rules = context.heeding(engine, engine.publish_rules(&file))?;
    match rules.len() {
        _ if json => print_json(&rules),
        0 => output::text("The repository has no rules to publish."),
        count => output::text(format_args!("Published {} in {}", counted(count, "rule"), file.display())),
    }
}

fn with_hint(error: carry_core::Error) -> CliError {
    use carry_core::Error::{AmbiguousEntry, NotARule, NotInForce, UnknownEntry};
    match error {
        NotInForce { id, .. } => CliError::failure(format_args!("the rule `{id}` has been dropped or taken back"))
            .hint("`carry decisions` has its words, and `carry rules add TEXT` brings it back"),
        UnknownEntry { .. } | AmbiguousEntry { .. } | NotARule { .. } => {
            CliError::failure(error).hint("`carry rules` shows the ids")
        }
        _ => error.into(),
    }
}

fn print_json(rules: &[Rule]) -> Result<()> {
    output::json(&Vec::from_iter(rules.iter().map(RuleJson::from)))
}

/// The rules in force and then the suggested ones, each under a line that says what they are.
pub(super) fn overview(context: &Context, rules: &[Rule]) -> String {
    let (in_force, suggested) = rules.split_at(rules.partition_point(|rule| rule.in_force));
    let now = context.host().now();
    let mut text = match in_force {
        [] => "No rule is in force. `carry rules add TEXT` adds one.".to_owned(),
        _ => format!("In force:\n{}", rows(in_force, now)),
    };
    if !suggested.is_empty() {
        let pulled = if suggested.iter().any(|rule| rule.teammate.is_some()) { ", or are a teammate's" } else { "" };
        text +=
            &format!("\n\nSuggested. These ended with their tasks{pulled}; `carry rules keep ID` makes one last:\n");
        text += &rows(suggested, now);
    }
    text
}

pub(crate) fn rows(rules: &[Rule], now: Timestamp) -> String {
    let rows = rules.iter().map(|rule| -> [Cow<str>; 5] {
        let age = rule.time.ago(now);
        [rule.id.as_str().into(), rule.scope.label().into(), age.into(), origin(rule).into(), with_path(rule)]
    });
    table::render(&Vec::from_iter(rows), None)
}

pub(crate) fn origin(rule: &Rule) -> String {
    let judged = [(rule.noted, ", noted"), (rule.kept, ", kept")].into_iter().find(|(is_so, _)| *is_so);
    let origin = rule.teammate.as_ref().map_or(rule.origin.label().to_owned(), |name| format!("{TEAMMATE} {name}"));
    origin + judged.map_or("", |(_, words)| words)
}

pub(crate) fn with_path(rule: &Rule) -> Cow<'_, str> {
    rule.path.as_ref().map_or(rule.text.as_str().into(), |path| format!("In {path}: {}", rule.text).into())
}
