//! The changes that a shell command spells out: text that it puts in a file, and files that it moves or removes.

use super::change::{Change, ChangeKind, Extent, Hunk};
use super::event::{Call, Outcome};
use super::shell_words::{Command, commands};

/// Programs that seldom fail, and say so plainly when they do.
const PLAIN: [&str; 11] = ["cat", "cd", "chmod", "echo", "mkdir", "mv", "printf", "rm", "set", "tee", "touch"];

/// What `script` does to files when it is run in `folder`, and how many of those changes come before the first command
/// that a failure could be due to.
pub(super) fn spelled_out(script: &str, folder: &str) -> (Vec<Change>, usize) {
    let prints = script.contains('>') && (script.contains("echo ") || script.contains("printf "));
    if !prints && !["<<", "mv ", "rm ", "tee "].iter().any(|sign| script.contains(sign)) {
        return (Vec::new(), 0);
    }
    let (mut changes, mut before_failure, mut is_plain) = (Vec::new(), 0, true);
    // The folder of each shell and subshell, unless a `cd` has made it unknown.
    let mut folders = vec![Some(folder.to_owned())];
    let mut printed = None;
    for command in commands(script).into_iter().filter(|command| !command.is_fallback) {
        before_failure = if is_plain { changes.len() } else { before_failure };
        folders.resize(command.depth + 1, folders.last().cloned().flatten());
        let folder = &mut folders[command.depth];
        let words = Vec::from_iter(command.words.iter().map(Option::as_deref));
        let words = words.strip_prefix(&[Some("git")]).or(words.strip_prefix(&[Some("sudo")])).unwrap_or(&words);
        is_plain &= words.first().copied().flatten().is_some_and(|program| PLAIN.contains(&program));
        let [Some(program), arguments @ ..] = words else { continue };
        let is_option = |word: &Option<&str>| word.is_some_and(|word| word.starts_with('-'));
        let paths = arguments.iter().filter(|word| !is_option(word)).map(|word| joined(folder.as_deref(), (*word)?));
        let paths = Vec::from_iter(paths);
        let input = command.document.clone().or(printed.take().filter(|_| command.is_piped));
        let has = |options: &[&str]| arguments.iter().flatten().any(|word| options.contains(word));
        match (*program, &paths[..]) {
            ("cd" | "pushd" | "popd", _) => *folder = paths.first().cloned().flatten().filter(|_| !has(&["-"])),
            ("mv", [Some(from), Some(to)]) if !has(&["-n", "-t", "--dry-run"]) => {
                let name = if to.ends_with('/') { from.trim_end_matches('/').rsplit('/').next() } else { None };
                changes.extend(Change::moved(from, format!("{to}{}", name.unwrap_or_default())));
            }
            ("rm", _) if !has(&["--cached", "-n", "--dry-run"]) => {
                changes.extend(paths.iter().flatten().map(|path| Change::new(ChangeKind::Deleted, path)));
            }
            ("tee", _) => {
                let appends = has(&["-a", "--append"]);
                changes.extend(paths.iter().flatten().filter_map(|path| write(path, input.as_deref()?, appends)));
            }
            _ => {}
        }
        printed = output(program, arguments, input);
        if let Command { output: Some((Some(file), appends)), .. } = &command
            && let (Some(path), Some(text)) = (joined(folder.as_deref(), file), printed.take())
        {
            changes.extend(write(&path, &text, *appends));
        }
    }
    (changes, before_failure)
}

/// Drops the changes that a command which failed cannot be taken to have made: those from the first step that may have
/// failed, or that the shell complained of.
pub(super) fn drop_failed(call: &mut Call) {
    const COMPLAINTS: [&str; 5] = ["no such file", "permission denied", "read-only", "a directory", "not permitted"];
    let before_failure = std::mem::take(&mut call.spelled_before_failure);
    if call.spelled_out.is_empty() || !matches!(call.outcome, Outcome::Failed(_)) {
        return;
    }
    call.spelled_out.truncate(before_failure as usize);
    let output = call.output.to_lowercase();
    let complaints = Vec::from_iter(output.lines().filter(|line| COMPLAINTS.iter().any(|it| line.contains(it))));
    let is_named = |change: &Change| {
        let name = change.path.rsplit('/').next().unwrap_or_default().to_lowercase();
        complaints.iter().any(|line| line.contains(&name) || line.contains("cd: "))
    };
    // What came after the step that failed may never have run.
    if let Some(first) = call.spelled_out.iter().position(is_named) {
        call.spelled_out.truncate(first - usize::from(call.spelled_out[first].ends_move));
    }
}

/// What a program prints, where its arguments and its input say so in full.
fn output(program: &str, arguments: &[Option<&str>], input: Option<String>) -> Option<String> {
    let arguments: Vec<&str> = arguments.iter().copied().collect::<Option<_>>()?;
    let unescaped = |text: &str| text.replace("\\n", "\n").replace("\\t", "\t");
    match (program, &arguments[..]) {
        ("cat", [] | ["-"]) => input,
        ("echo", ["-e", words @ ..]) => Some(unescaped(&words.join(" ")) + "\n"),
        ("echo", ["-n", words @ ..]) => Some(words.join(" ")),
        ("echo", words) => Some(words.join(" ") + "\n"),
        ("printf", ["%s\\n", lines @ ..]) => Some(lines.join("\n") + "\n"),
        ("printf", [text]) if !text.contains('%') => Some(unescaped(text)),
        _ => None,
    }
}

fn write(path: &str, text: &str, appends: bool) -> Option<Change> {
    let hunk = Hunk::new(if appends { Extent::Lines } else { Extent::File }, "", text);
    (!path.starts_with("/dev/")).then(|| Change::new(ChangeKind::Modified, path).with_hunks([hunk]))
}

fn joined(folder: Option<&str>, path: &str) -> Option<String> {
    match folder {
        _ if path.is_empty() => None,
        _ if super::paths::is_absolute(path) => Some(path.to_owned()),
        Some("") => Some(path.to_owned()),
        folder => Some(format!("{}/{path}", folder?.trim_end_matches('/'))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(script: &str) -> Vec<String> {
        let tell = |change: &Change| match change.hunks.first() {
            Some(hunk) => format!("{} {:?} {}", change.path, hunk.extent, hunk.new),
            None => format!("{} {:?}", change.path, change.kind),
        };
        spelled_out(script, "").0.iter().map(tell).collect()
    }

    #[test]
    fn text_is_followed_to_its_file() {
        for (script, expected) in [
            ("cat > a.py <<'EOF'\nrm x > y\nEOF\nmake", &["a.py File rm x > y\n"][..]),
            ("cd src && cat <<-END >> \"a b\" 2>&1\n\tx\n\tEND", &["src/a b Lines x\n"]),
            ("(cd src; echo 'é' >a); printf 'x\\ny\\n' | tee -a b >/dev/null", &["src/a File é\n", "b Lines x\ny\n"]),
            ("git mv a.py lib/ && rm -f b", &["a.py Deleted", "lib/a.py Created", "b Deleted"]),
        ] {
            assert_eq!(told(script), expected, "{script}");
        }
    }

    #[test]
    fn a_failure_leaves_only_the_changes_before_the_step_that_may_have_failed() {
        let sure = |script| spelled_out(script, "").1;
        assert_eq!(["echo x > a", "echo x > a; make", "make && echo x > a && ls"].map(sure), [0, 1, 0]);
    }

    #[test]
    fn what_only_the_shell_knows_is_left_out() {
        for script in [
            "python - <<EOF > out\nprint(1)\nEOF",
            "git commit -m 'rm a; echo x > b' # mv c d",
            "test -f a || echo x > a",
            "cd $DIR && echo x > a",
            "echo \"$HOME\" > a; rm *.o; echo x 2> b; echo x >&2",
            "cat > a <<EOF\nnever closed",
            "git rm --cached a; docker rm b; echo \\",
        ] {
            assert_eq!(told(script), [""; 0], "{script}");
        }
    }
}
