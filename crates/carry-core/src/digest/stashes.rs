//! Tells a check of the work from one that was run with the work stashed, to see how things were without it.

use super::Turn;
use super::commands::{self, Step};
use super::script::Script;
use crate::model::{Call, CallKind, Timestamp};

/// The calls of a turn, without the checks between a `git stash` and the `pop` that brought the work back. After an edit
/// in between, they are checks of other work, and stay.
pub(super) fn calls_on_the_work<'a>(turn: &Turn<'a>) -> Vec<(Timestamp, &'a Call)> {
    let calls = Vec::from_iter(turn.dated_calls());
    // The checks since the work was stashed, while it is.
    let (mut stashed, mut left_out) = (None::<Vec<usize>>, Vec::new());
    for (at, (_, call)) in calls.iter().enumerate() {
        if !call.changes_made().is_empty() {
            stashed = None;
        }
        if call.kind != CallKind::Shell || (stashed.is_none() && !call.subject.contains("stash")) {
            continue;
        }
        let script = Script::parse(&call.subject);
        for (number, words) in script.commands.iter().enumerate() {
            match stash_action(&script, number) {
                Some("push" | "save") => stashed = stashed.or(Some(Vec::new())),
                Some("pop" | "apply") => left_out.extend(stashed.take().unwrap_or_default()),
                _ if commands::steps(&words.join(" ")).iter().any(Step::is_check) => match &mut stashed {
                    Some(checks) => checks.push(at),
                    // The line's result is that of its last check.
                    None => left_out.retain(|other| *other != at),
                },
                _ => {}
            }
        }
    }
    calls.into_iter().enumerate().filter(|(at, _)| !left_out.contains(at)).map(|(_, call)| call).collect()
}

/// What the command at `number` tells `git stash` to do, if it is that.
fn stash_action(script: &Script, number: usize) -> Option<&str> {
    match script.invocation(number)? {
        ("git", [stash, rest @ ..]) if stash == "stash" => {
            Some(rest.first().filter(|word| word.starts_with(char::is_alphabetic)).map_or("push", String::as_str))
        }
        _ => None,
    }
}
