//! `carry push`

use std::io::{self, IsTerminal, Write};

use carry_core::internal::counted;
use carry_core::{Contents, Engine, Error, Push, PushOptions, Remote, Update};
use carry_git::GitRemote;
use serde::Serialize;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::sharing::{ContentsJson, amounts, in_a_line};
use crate::{output, progress};

const OLD_OBJECTS: &str = "The host may keep old objects for a while, and so may anyone who has fetched them. Other \
    clones drop the text at their next `carry pull`. If it was a secret, replace it.";

/// Send this branch's handoffs to a git remote, for your other machines and your teammates
#[derive(clap::Args)]
#[command(after_help = "\
Everyone who can read the repository can read what is pushed. It goes in a ref of this clone's own under refs/carry/, so \
no branch appears. What earlier pushes sent stays in it.

Examples:
  carry push --dry-run
  carry push
  carry push backup --all --transcripts")]
pub(super) struct Args {
    /// A remote's name or address [default: the branch's remote, else origin]
    #[arg(value_parser = super::some_words)]
    remote: Option<String>,
    /// Send every branch
    #[arg(long)]
    all: bool,
    /// Send the redacted transcripts too, for `carry recall` and `carry why`
    #[arg(long)]
    transcripts: bool,
    /// Show what would go, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before the first push to a remote
    #[arg(long, short)]
    yes: bool,
    /// Remove this clone's ref from the remote
    #[arg(long, conflicts_with_all = ["all", "transcripts", "dry_run"])]
    delete: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct PushJson<'a> {
    remote: &'a str,
    r#ref: Option<&'a str>,
    changed: bool,
    contents: ContentsJson<'a>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let context = &context.dry_run_if(self.dry_run);
        let engine = context.engine()?;
        let remote = &context.remote(&engine, self.remote.as_deref(), GitRemote::to_push_to)?;
        if self.delete {
            return self.delete(context, &engine, remote);
        }
        let push = self.plan(context, &engine, remote)?;
        let (contents, name) = (push.contents.clone(), remote.name());
        if push.is_first && contents == Contents::default() {
            let text =
                "There is nothing to push: this clone has no work on this branch, and no rule of the repository.";
            return self.print(remote, None, false, &contents, text);
        } else if self.dry_run {
            return self.print(
                remote,
                None,
                false,
                &contents,
                &format!("{}\nNothing was sent.", preview(&push, remote)),
            );
        } else if push.is_first {
            output::note(preview(&push, remote));
            self.agree(name)?;
        }
        let follows_erasure = push.follows_erasure;
        let pushed = context.heeding(&engine, engine.push(remote, push))?;
        let text = match pushed.has_changed {
            true => format!("Pushed {} to {name} as {}", in_a_line(&contents), pushed.reference),
            false => format!("Nothing is new: {name} has {} as {}", in_a_line(&contents), pushed.reference),
        };
        self.print(remote, Some(&pushed.reference), pushed.has_changed, &contents, &text)?;
        if follows_erasure && pushed.has_changed {
            output::note(format_args!("What has been forgotten or scrubbed is no longer in that ref. {OLD_OBJECTS}"));
        }
        Ok(())
    }

    /// Takes the project's sessions in first, as `carry handoff` does, so that the newest work goes.
    fn plan(&self, context: &Context, engine: &Engine, remote: &dyn Remote) -> Result<Push> {
        let catalog = context.catalog()?;
        let update = Update::new().earlier(catalog.sessions(), progress::of_earlier_sessions()).of_branch(None);
        match context.heeding(engine, engine.update(update)) {
            Ok(_) | Err(Error::NoHandoff { .. }) => context.warn_of_problems(&catalog),
            Err(error) => return Err(error.into()),
        }
        let mut options = PushOptions::default();
        (options.all, options.transcripts) = (self.all, self.transcripts);
        Ok(context.heeding(engine, engine.plan_push(remote, options, catalog.sessions()))?)
    }

    fn agree(&self, remote: &str) -> Result<()> {
        if self.yes {
            return Ok(());
        } else if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return Err(CliError::failure(format_args!(
                "the first push to {remote} needs your agreement, so nothing was sent"
            ))
            .hint("run it in a terminal, or pass --yes"));
        }
        let mut answer = String::new();
        write!(io::stderr(), "Push this? [y/N] ")
            .and_then(|()| io::stdin().read_line(&mut answer))
            .map_err(CliError::failure)?;
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(CliError::failure("nothing was sent")),
        }
    }

    fn delete(&self, context: &Context, engine: &Engine, remote: &dyn Remote) -> Result<()> {
        let name = remote.name();
        let deleted = context.heeding(engine, engine.delete_pushed(remote)).map_err(|error| match &error {
            Error::ForeignRef { reference, .. } => CliError::failure(&error)
                .hint(format_args!("to delete it all the same: git push {name} --delete {reference}")),
            _ => error.into(),
        })?;
        let text = match &deleted {
            Some(reference) => format!("Deleted {reference} from {name}. {OLD_OBJECTS}"),
            None => format!("There is no ref of this clone on {name}."),
        };
        self.print(remote, deleted.as_deref(), deleted.is_some(), &Contents::default(), &text)
    }

    fn print(
        &self,
        remote: &dyn Remote,
        r#ref: Option<&str>,
        changed: bool,
        contents: &Contents,
        text: &str,
    ) -> Result<()> {
        match self.json {
            true => output::json(&PushJson { remote: remote.name(), r#ref, changed, contents: contents.into() }),
            false => output::text(text),
        }
    }
}

/// All that the ref will hold, and who can read it.
fn preview(push: &Push, remote: &dyn Remote) -> String {
    let Contents { branches, rules, sessions, transcripts, taken_back, .. } = &push.contents;
    let address = if remote.address() == remote.name() { String::new() } else { format!(" ({})", remote.address()) };
    let mut text =
        format!("This goes to {}{address}, redacted, in {} KB:\n", remote.name(), push.bytes.div_ceil(1_000));
    let list = |items: &[String]| String::from_iter(items.iter().map(|item| format!("  - {item}\n")));
    for branch in branches {
        let amounts = amounts(&[(branch.tasks.len(), "task"), (branch.decisions, "decision")]);
        text += &format!("\nOn {}, {amounts}\n{}", branch.name, list(&branch.tasks));
    }
    if !rules.is_empty() {
        text += &format!("\nThe repository's rules\n{}", list(rules));
    }
    if *taken_back > 0 {
        text += &format!("\nIt tells of {} taken back, deleted or forgotten.\n", counted(*taken_back, "item"));
    }
    if *sessions > 0 {
        text += "\nA task has your requests as you typed them, the assistant's main replies, its commands, and the\n\
                 names of the files that it changed.\n";
        text += &match transcripts {
            0 => "No transcript is sent.\n".to_owned(),
            _ => format!(
                "Whole conversations go too, with output and the code of edits, committed or not: {}.\n",
                counted(*transcripts, "transcript")
            ),
        };
    }
    text + "\nEveryone who can read the repository can read this. If the repository is public, so is this."
}
