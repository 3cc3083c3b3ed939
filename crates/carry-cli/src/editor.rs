//! Lets the user change a handoff in their own editor.

use std::path::Path;
use std::process::{self, Command};

use carry_core::internal::write_atomically;
use carry_core::{Engine, Error, Handoff, Host};

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::input;

/// The handoff as the user saved it. The edits are taken in too.
pub(crate) fn edit(context: &Context, engine: &Engine, handoff: Handoff) -> Result<Handoff> {
    // A copy, since a hook may refresh the handoff's own file while the editor is open.
    let draft = context.host().cache_home().join("carry").join(format!("handoff-{}.md", process::id()));
    write_atomically(&draft, handoff.markdown.as_bytes())?;
    let text = open(context.host(), &draft).and_then(|()| input::read(context, &draft));
    let edited = text.and_then(|text| Ok(context.heeding(engine, engine.edit(&handoff, &text))?));
    match edited {
        Err(error) if std::fs::read(&draft).is_ok_and(|text| text != handoff.markdown.as_bytes()) => {
            Err(error.hint(format_args!("your edits are in {}", draft.display())))
        }
        edited => {
            let _ = std::fs::remove_file(&draft);
            edited
        }
    }
}

/// Runs the editor on `file` and waits for it.
fn open(host: &Host, file: &Path) -> Result<()> {
    let editor = host.var("VISUAL").or(host.var("EDITOR")).unwrap_or(if cfg!(windows) { "notepad" } else { "vi" });
    // It is a command with arguments, or a bare path, in which spaces and backslashes mean nothing.
    let words =
        shlex::split(editor).filter(|_| !Path::new(editor).is_file()).unwrap_or_else(|| vec![editor.to_owned()]);
    let (name, args) = words.split_first().map_or((editor, &[][..]), |(name, args)| (name, args));
    let status = match Command::new(host.find_program(name).unwrap_or(name.into())).args(args).arg(file).status() {
        Ok(status) => status,
        Err(error) => {
            return Err(CliError::failure(format_args!("cannot run the editor {}", Error::io(name)(error)))
                .hint("set VISUAL or EDITOR to one that waits until you close the file, such as `code --wait`"));
        }
    };
    if !status.success() {
        return Err(CliError::failure(format_args!("the editor {name} ended with {status}, so nothing was started")));
    }
    Ok(())
}
