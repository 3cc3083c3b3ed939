//! Enough understanding of shell commands to tell whether a later one makes good an earlier failure.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::script::{commands, split_documents};
use crate::model::{Call, CallKind, Outcome};
use crate::text::{clip, is_in, key, one_line};

/// Programs that only look around, or set the scene. Their failing tells a successor nothing.
const LOOKING: &str = "[ awk cat cd command cut date df diff dir do done du echo else env exit export false fd fi file find for \
    get-childitem get-content grep head if jq kill less ls lsof nl pgrep pkill popd printf ps pushd pwd readlink rg sed \
    select-object select-string set set-location sleep sort source stat tail tee test test-path then tr tree true type uniq wait wc \
    where which while write-host write-output xargs";
const LOOKING_GIT: &str = "blame branch cat-file check-ignore config diff grep log ls-files ls-tree merge-base reflog remote rev-list rev-parse show status";
/// Words that only say how to start the real program.
const WRAPPERS: &str =
    "bash bundle bunx env exec npx nice nohup poetry py python python3 run sh sudo time timeout uv uvx xvfb-run";
/// Kinds of checks, each with the words that give it away.
const CHECKS: [&str; 3] = [
    "ctest invoke-pester jest mocha nextest phpunit pytest rspec spec test tests tox unittest vitest",
    "check clippy eslint flake8 fmt lint mypy pyright rubocop ruff tsc typecheck vet",
    "build compile",
];

const TEST: Option<usize> = Some(0);
const BUILD: Option<usize> = Some(2);
/// Options with which a program does none of its work.
const IDLE: &str = "--collect-only --dry-run --help --list --listTests --version";
/// Options with which a test command only builds.
const UNTESTED: &str = "--no-run -DskipTests -Dmaven.test.skip=true";
/// Programs that run whatever a project tells them to.
const RUNNERS: &str = "just make mise task";
/// Programs of which one's check can stand for another's.
const FAMILIES: [&str; 3] = [
    "bun eslint jest mocha npm pnpm tsc vitest yarn",
    "flake8 mypy pyright pytest ruff tox unittest",
    "gradle gradlew mvn mvnw",
];
/// Programs that compile what they test.
const COMPILING: &str = "cargo dotnet go gradle gradlew mix mvn mvnw swift";

/// One command of a command line.
#[derive(Debug)]
pub(super) struct Step {
    program: String,
    /// What it was told to do: `test` in `cargo test`, `pr view` in `gh pr view`.
    action: String,
    /// The other arguments, without options.
    targets: BTreeSet<String>,
    /// The names of its options.
    options: BTreeSet<String>,
    /// Which of [`CHECKS`] it is.
    check: Option<usize>,
    /// Where an earlier `cd` in its line went.
    folder: Option<String>,
}

impl Step {
    fn parse(words: &[String]) -> Option<Self> {
        let has = |options| words.iter().any(|word| is_in(options, word));
        let (is_idle, is_untested) = (has(IDLE), has(UNTESTED));
        let options = words.iter().filter(|word| word.starts_with('-')).filter_map(|word| word.split('=').next());
        let options = options.map(str::to_owned).collect();
        let is_scenery = |word: &&String| {
            word.starts_with(['-', '<', '>', '…'])
                || word.starts_with(|c: char| c.is_ascii_digit()) && word.len() < 12
                || word.contains('=')
        };
        let mut words = words.iter().filter(|word| !is_scenery(word)).map(String::as_str);
        let name = |word: &str| word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
        let program = words.by_ref().map(name).find(|program| !is_in(WRAPPERS, program)).filter(|_| !is_idle)?;
        let mut words = words
            .filter(|word| !is_in(if is_in(FAMILIES[2], &program) { "clean" } else { "run exec" }, word))
            .peekable();
        let is_verb = |word: &&str| word.chars().all(|c| c.is_ascii_lowercase() || "-:".contains(c));
        let depth = if is_in("gh glab docker kubectl aws az gcloud", &program) { 2 } else { 1 };
        let action = (0..depth).map_while(|_| words.next_if(is_verb)).collect::<Vec<_>>().join(" ");
        let is_everything = |word: &&str| matches!(*word, "." | "./..." | "./");
        let targets = words.filter(|word| !is_everything(word)).map(str::to_owned).collect();
        let check = if is_untested { BUILD } else { Self::kind_of_check(&program, &action) };
        Some(Self { program, action, targets, options, check, folder: None })
    }

    fn only_looks(&self) -> bool {
        is_in(LOOKING, &self.program) || (self.program == "git" && is_in(LOOKING_GIT, &self.action))
    }

    fn kind_of_check(program: &str, action: &str) -> Option<usize> {
        match action {
            "" | "all" if program == "make" => return BUILD,
            "build" | "check" | "install" | "package" | "verify" if is_in(FAMILIES[2], program) => return TEST,
            _ => {}
        }
        let words = || action.split([' ', ':', '-']).chain([program]);
        CHECKS.iter().position(|names| words().any(|word| is_in(names, word))).filter(|_| program != "git")
    }

    pub(super) fn is_check(&self) -> bool {
        self.check.is_some()
    }

    /// Of `gh run view`, only `view` is left as the action.
    fn looks_at_ci(&self) -> bool {
        self.program == "gh" && ["pr checks", "list", "view", "watch"].contains(&self.action.as_str())
    }

    /// Whether it does what `other` would have: the two differ at most in a text, such as a message.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        let names = |step: &'_ Self| Vec::from_iter(step.targets.iter().filter(|it| !it.contains(' ')).cloned());
        (&self.program, &self.action, &self.options, names(self))
            == (&other.program, &other.action, &other.options, names(other))
    }

    /// Whether this step's success shows that `failed` is no longer a problem.
    pub(super) fn makes_good(&self, failed: &Self) -> bool {
        if failed.looks_at_ci() {
            return ["pr checks", "pr merge", "watch"].contains(&self.action.as_str()) || self.action == failed.action;
        }
        let same = self.program == failed.program && self.action == failed.action && self.check == failed.check;
        let is_elsewhere = matches!((&self.folder, &failed.folder), (Some(one), Some(other)) if !one.ends_with(other) && !other.ends_with(one));
        if is_elsewhere || !failed.is_check() {
            return same && !is_elsewhere;
        }
        let is_kin = self.program == failed.program
            || is_in(RUNNERS, &self.program)
            || FAMILIES.iter().any(|family| is_in(family, &self.program) && is_in(family, &failed.program));
        let compiles = (self.check, failed.check) == (TEST, BUILD) && is_in(COMPILING, &self.program);
        // A check passes for what it ran on, so it must cover at least as much as the one that failed.
        let covers =
            |target: &String| failed.targets.iter().any(|earlier| earlier.starts_with(target.trim_end_matches("...")));
        is_kin
            && (self.check == failed.check || compiles)
            && (same || self.targets.is_empty())
            && self.targets.iter().all(covers)
            || same && !failed.targets.is_empty() && failed.targets.is_subset(&self.targets)
    }
}

/// A line without the commands whose output is only an argument, as in `ls $(go env GOROOT)`.
fn without_lookups(line: &str) -> Cow<'_, str> {
    let Some((before, rest)) = line.split_once(" $(") else { return line.into() };
    match rest.split_once(')') {
        Some((lookup, after)) if !lookup.contains(['(', '\n']) => format!("{before} {after}").into(),
        _ => line.into(),
    }
}

/// The commands in a line that do something.
pub(super) fn steps(line: &str) -> Vec<Step> {
    let (mut steps, mut folder) = (Vec::new(), None);
    for words in commands(&without_lookups(line)) {
        match &words[..] {
            [cd, to] if cd == "cd" => folder = Some(to.trim_matches(['.', '/']).to_owned()),
            _ => steps.extend(Step::parse(&words).map(|step| Step { folder: folder.clone(), ..step })),
        }
    }
    steps.retain(|step| !step.only_looks());
    steps
}

/// Whether a line has a command that starts with `words`, which are keys. What starts the real program counts as one
/// too.
pub(super) fn runs(line: &str, words: &[String]) -> bool {
    commands(line).iter().any(|command| {
        let parts = command.iter().filter(|word| !word.starts_with('-') && !word.contains('='));
        let names: Vec<String> = parts.map(|word| key(word.rsplit(['/', '\\']).next().unwrap_or(word))).collect();
        let wrappers = names.iter().take_while(|name| is_in(WRAPPERS, name)).count();
        // `pip3` is pip.
        let is_named = |(name, word): (&String, &String)| {
            name == word || name.trim_end_matches(|c: char| !c.is_alphabetic()) == word
        };
        (0..=wrappers).any(|at| names.len() - at >= words.len() && names[at..].iter().zip(words).all(is_named))
    })
}

/// Those of a line's steps that must pass for its failure to be over: its checks or, with none, the one that it led up
/// to.
pub(super) fn suspects(mut steps: Vec<Step>) -> Vec<Step> {
    if steps.iter().any(Step::is_check) {
        steps.retain(Step::is_check);
    } else {
        steps.drain(..steps.len().saturating_sub(1));
    }
    steps
}

/// Whether a call ran tests, a build or a linter.
pub(super) fn is_check(call: &Call) -> bool {
    call.kind == CallKind::Shell && call.outcome != Outcome::Rejected && steps(&call.subject).iter().any(Step::is_check)
}

/// Whether a call rewrites files with a command whose edits no client records, such as `sed -i` or `git apply`.
pub(super) fn edits_in_place(call: &Call) -> bool {
    let may_edit = || ["sed ", "perl ", "patch", "git apply"].iter().any(|word| call.subject.contains(word));
    if call.kind != CallKind::Shell || call.outcome == Outcome::Rejected || !may_edit() {
        return false;
    }
    commands(&call.subject).iter().any(|words| {
        let has = |options| words.iter().any(|word| is_in(options, word));
        let is_in_place = |word: &String| ["-i", "-pi", "-Ei", "--in-place"].iter().any(|it| word.starts_with(it));
        let is_elsewhere = words.last().is_some_and(|file| file.starts_with(['/', '~']));
        let is_trial = has("--check --dry-run --stat");
        (has("sed gsed perl") && !has("grep rg") && words.iter().any(is_in_place) && !is_elsewhere)
            || (!is_trial && (words[0] == "patch" || words.starts_with(&["git".into(), "apply".into()])))
    })
}

/// Whether a call asks how CI is doing.
pub(super) fn looks_at_ci(call: &Call) -> bool {
    call.kind == CallKind::Shell && call.subject.contains("gh ") && steps(&call.subject).iter().any(Step::looks_at_ci)
}

/// Whether a line ends in a search, whose exit code only says if it found anything.
pub(super) fn ends_in_search(line: &str) -> bool {
    commands(line).last().is_some_and(|words| is_in("grep rg select-string", &words[0].to_lowercase()))
}

/// The files that a line removes, from the folder that it starts in.
pub(super) fn removed(line: &str) -> Vec<String> {
    let within = |folder: &str, name: &str| match folder.trim_end_matches('/') {
        _ if name.starts_with(['/', '~']) => name.to_owned(),
        "." => name.to_owned(),
        folder => format!("{folder}/{}", name.trim_start_matches("./")),
    };
    let (mut removed, mut folder) = (Vec::new(), ".".to_owned());
    for words in commands(line) {
        let names = match &words[..] {
            [cd, to] if cd == "cd" => {
                folder = within(&folder, to);
                continue;
            }
            [rm, names @ ..] if rm == "rm" => names,
            [git, rm, names @ ..] if git == "git" && rm == "rm" && !names.iter().any(|name| name == "--cached") => {
                names
            }
            _ => continue,
        };
        removed.extend(names.iter().filter(|name| !name.starts_with('-')).map(|name| within(&folder, name)));
    }
    removed
}

pub(super) fn only_looks(line: &str) -> bool {
    steps(line).is_empty()
}

/// A command on one short line.
pub(super) fn shorten(line: &str) -> String {
    const MAX: usize = 160;
    let line = split_documents(line.trim(), |end, _| format!("<<{} …", end.trim_matches(['@', '\'', '"']))).0;
    let line = line.replace("\\\n", " ");
    let lines: Vec<&str> = line.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    // A long script often opens with lines that only set the scene.
    let scenery = if line.len() > MAX { lines.iter().position(|line| !only_looks(line)).unwrap_or(0) } else { 0 };
    let mut text = String::from(if scenery > 0 { "…" } else { "" });
    for line in &lines[scenery..] {
        let is_quoted = text.matches('"').count() % 2 == 1;
        let goes_on = text.is_empty() || text == "…" || is_quoted || text.ends_with([';', '&', '|', '{', '(', ',']);
        text.extend([if goes_on { " " } else { "; " }, line]);
    }
    clip(&one_line(&text), MAX).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_file_is_in_the_folder_that_the_line_moved_to() {
        assert_eq!(
            removed("rm -f a && cd docs/ && git rm ./b; cd api; rm c /tmp/d"),
            ["a", "docs/b", "docs/api/c", "/tmp/d"]
        );
    }

    fn makes_good(later: &str, failed: &str) -> bool {
        steps(failed).iter().all(|failed| steps(later).iter().any(|later| later.makes_good(failed)))
    }

    #[test]
    fn a_passing_check_covers_only_what_it_ran() {
        assert!(makes_good("cd app && CI=1 npm run test 2>&1 | tail -5", "npm test"));
        assert!(makes_good("go test ./...", "go test -run TestA ./pkg/a"));
        assert!(makes_good("make test", "pytest tests/test_a.py"));
        assert!(makes_good("pytest tests/a.py tests/b.py", "python -m pytest -x tests/a.py"));
        assert!(!makes_good("python3 -m unittest tests.a", "python3 -m unittest tests.b"));
        assert!(!makes_good("cargo test parser::", "cargo test"));
        assert!(!makes_good("cargo build", "cargo test"));
        assert!(makes_good("cargo test", "cargo build") && !makes_good("npm test", "npm run build"));
        assert!(makes_good("mvn clean verify", "mvn test") && makes_good("pnpm test", "npx vitest run a.test.ts"));
        assert!(!makes_good("npm test", "pytest") && !makes_good("cd b && npm test", "cd a && npm test"));
        for idle in ["cargo test --no-run", "cargo test --help"] {
            assert!(!makes_good(idle, "cargo test"), "{idle}");
        }
    }

    #[test]
    fn any_other_command_is_made_good_by_its_like() {
        assert!(makes_good("git commit -m 'a; b'", "git commit -S -m other"));
        assert!(!makes_good("gh pr view 3", "gh pr merge 3"));
    }

    #[test]
    fn a_script_is_shown_from_its_first_real_command() {
        assert_eq!(shorten("cd app\nmake \\\n  all"), "cd app; make all");
        assert_eq!(
            shorten(&format!("echo {}\nmake\npython <<EOF\nprint()\nEOF", "= ".repeat(90))),
            "… make; python <<EOF …"
        );
    }

    #[test]
    fn the_commands_after_a_here_document_count() {
        let line = "cat >> log.md <<'EOF'\nmake clean\nEOF\ngit push";
        assert_eq!((steps(line).len(), shorten(line).as_str()), (1, "cat >> log.md <<EOF …; git push"));
    }

    #[test]
    fn looking_around_is_no_step() {
        assert!(only_looks("cd src && rg 'a|b' | head; git status") && !only_looks("ls && make"));
    }
}
