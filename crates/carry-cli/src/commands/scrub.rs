//! `carry scrub`

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use carry_core::internal::counted;
use carry_core::{Error, Scrubbed};
use serde::Serialize;

use crate::context::Context;
use crate::engine::repository_of;
use crate::error::{CliError, Result};
use crate::sharing::tell_of_pushes;
use crate::{hidden_input, input, output};

/// No more changed files than this are named. `--json` names all.
const NAMED: usize = 12;
const HOW: &str = "run `carry scrub` and paste the secret at its prompt, or pipe it in: `carry scrub < FILE`";

/// Erase a secret from all that carry has kept, and keep it out from now on
#[derive(clap::Args)]
#[command(after_help = "\
The secret is read from a hidden prompt, or from stdin with one on each line. It is never an argument, since the shell \
would keep that. All of your projects are covered, and the assistants' own files are left as they are.

Examples:
  carry scrub
  carry scrub < leaked.txt")]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    // These are taken only to be refused, since clap's own refusal would print them.
    #[arg(hide = true, allow_hyphen_values = true)]
    mistaken: Vec<OsString>,
}

#[derive(Serialize)]
struct ScrubJson<'a> {
    changed: Vec<String>,
    remaining: Vec<String>,
    problems: &'a [String],
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        if !self.mistaken.is_empty() {
            return Err(CliError::usage("`carry scrub` takes no secret as an argument, so nothing was erased")
                .hint(HOW)
                .hint("your shell's history may now hold what you typed"));
        }
        let text = match io::stdin().is_terminal() {
            true => hidden_input::read("Secret to erase (it is not shown): ")?,
            false => input::read_or_empty(context, Path::new("-"))?,
        };
        let secrets = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
        let scrubbed =
            carry_core::scrub(context.host(), context.cwd(), &secrets, |it| repository_of(it, context.host()))
                .map_err(|error| with_hints(error, secrets.len()))?;
        if self.json {
            let paths = |files: &[PathBuf]| files.iter().map(|file| file.display().to_string()).collect();
            let Scrubbed { changed, remaining, problems, .. } = &scrubbed;
            output::json(&ScrubJson { changed: paths(changed), remaining: paths(remaining), problems })?;
        } else {
            output::text(report(&scrubbed, secrets.len(), context.host().home()))?;
        }
        for (root, remotes) in &scrubbed.pushed {
            tell_of_pushes(root, remotes);
        }
        for root in &scrubbed.pulled {
            output::note(format_args!(
                "{} has pulled from other clones. If one of them has the secret, its ref keeps it until you run `carry \
                 scrub` and `carry push` there, or delete that ref.",
                root.display()
            ));
        }
        for problem in &scrubbed.problems {
            context.warn(problem);
        }
        if scrubbed.problems.is_empty() {
            return Ok(());
        }
        Err(CliError::failure("not everything could be swept").hint("mend that, and run `carry scrub` again"))
    }
}

fn with_hints(error: Error, secrets: usize) -> CliError {
    let patterns = "to hide a shorter word, add a pattern for it to `redact.extra_patterns`";
    match error {
        Error::ShortSecret { .. } if secrets == 0 => {
            CliError::usage("no secret was given, so nothing was erased").hint(HOW)
        }
        Error::ShortSecret { .. } => CliError::usage(format_args!("{error}, so nothing was erased")).hint(patterns),
        error => error.into(),
    }
}

fn report(scrubbed: &Scrubbed, secrets: usize, home: &Path) -> String {
    let (what, it) =
        if secrets == 1 { ("the secret".to_owned(), "it") } else { (format!("the {secrets} secrets"), "them") };
    let short =
        |file: &PathBuf| file.strip_prefix(home).map_or_else(|_| file.clone(), |rest| Path::new("~").join(rest));
    let list = |files: &[PathBuf]| String::from_iter(files.iter().map(|file| format!("  {}\n", short(file).display())));
    let Scrubbed { changed, remaining, .. } = scrubbed;
    let mut text = match changed.len() {
        0 if remaining.is_empty() => format!("Found {what} in none of carry's files.\n"),
        0 => format!("Erased {what} from no file.\n"),
        count => format!("Erased {what} from {}:\n{}", counted(count, "file"), list(&changed[..count.min(NAMED)])),
    };
    if changed.len() > NAMED {
        text += &format!("  and {} more\n", changed.len() - NAMED);
    }
    if !remaining.is_empty() {
        text += &format!(
            "These still hold {it}, since they name a branch or a folder that has {it}, or are not carry's to change:\n{}",
            list(remaining)
        );
    }
    text + &format!(
        "From now on carry masks {it} in all your projects.\n\
         The assistants' own session files still hold whatever they saw, and so may their vendors. Replace {what}."
    )
}
