//! The git commands that throw uncommitted edits away.

use super::script::Script;
use crate::model::{Call, CallKind, Outcome};

/// The paths whose uncommitted edits a call threw away. `.` stands for all.
pub(super) fn discarded(call: &Call) -> Vec<String> {
    let may_discard = || ["checkout", "restore", "--hard"].iter().any(|word| call.subject.contains(word));
    if call.kind != CallKind::Shell || call.outcome != Outcome::Succeeded || !may_discard() {
        return Vec::new();
    }
    let script = Script::parse(&call.subject);
    let invocations = (0..script.commands.len()).filter_map(|at| script.invocation(at));
    invocations.filter(|(program, _)| *program == "git").flat_map(|(_, arguments)| paths(arguments)).collect()
}

fn paths(arguments: &[String]) -> Vec<String> {
    let Some((action, rest)) = arguments.split_first() else { return Vec::new() };
    let has = |flags: &[&str]| rest.iter().any(|word| flags.contains(&word.as_str()));
    let names = rest.iter().filter(|word| !word.starts_with('-')).cloned();
    match action.as_str() {
        _ if has(&["--ours", "--theirs", "-b", "-B"]) => Vec::new(),
        "reset" if has(&["--hard"]) => vec![".".to_owned()],
        "restore" if !has(&["--staged", "-S"]) || has(&["--worktree", "-W"]) => names.collect(),
        "checkout" if has(&["--"]) => rest.iter().skip_while(|word| *word != "--").skip(1).cloned().collect(),
        // Any other word may be a branch.
        "checkout" => names.filter(|name| name.contains('.') || name.ends_with('/')).collect(),
        _ => Vec::new(),
    }
}

/// Whether `file`, as the session's edits name it, is one of the `paths` that git was given or lies under one. A file's
/// path may start in any folder.
pub(super) fn is_among(file: &str, paths: &[String]) -> bool {
    let file = file.trim_start_matches("./");
    let covers = |path: &str| {
        let is_in_folder = file.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        is_in_folder || file.strip_suffix(path).is_some_and(|folder| folder.ends_with('/'))
    };
    paths.iter().any(|path| path == "." || covers(path.trim_start_matches("./").trim_end_matches('/')))
}
