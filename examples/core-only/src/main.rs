//! Prints a redacted handoff of a chat log, with `carry-core` alone. It writes nothing.
//!
//! Each line of the log starts with `user:`, `assistant:` or `edited:`.

use std::error::Error;
use std::{env, fs};

use carry_core::{
    Call, CallKind, Change, ChangeKind, Engine, Host, Locator, Options, Outcome, PromptKind, Session, Transcript,
    Update,
};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: example-core-only CHAT_LOG")?;
    let host = Host::from_vars(env::vars_os()).ok_or("the home folder is not known")?;
    let engine = Engine::new(host, &env::current_dir()?, None, Options::default())?.dry_run();

    let mut session = Session::new("chat-log", "1", Locator::of_file(&path, &fs::metadata(&path)?));
    session.cwd = Some(engine.root().to_owned());
    let mut transcript = Transcript::new("a chat log", session);
    for line in fs::read_to_string(&path)?.lines().filter(|line| !line.trim().is_empty()) {
        match line.split_once(": ") {
            Some(("user", text)) => _ = transcript.prompt(PromptKind::Typed, text),
            Some(("assistant", text)) => _ = transcript.reply(text),
            Some(("edited", file)) => {
                let mut call = Call::new(CallKind::Edit, "edit", file);
                call.changes.push(Change::new(ChangeKind::Modified, file));
                call.outcome = Outcome::Succeeded;
                transcript.call(call);
            }
            _ => transcript.skip_damaged(1),
        }
    }

    print!("{}", engine.update(Update::new().transcript(transcript))?.markdown);
    Ok(())
}
