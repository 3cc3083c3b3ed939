//! `carry to` and `carry prompt`, with stand-ins for the assistants.
#![cfg(unix)]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use crate::harness::{World, fake_secret, section, uuid};

pub(crate) const ASSISTANTS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "opencode", "qwen"];
pub(crate) const FIXTURES: [&str; 6] =
    ["claude-2.1.358", "codex-0.177.3", "gemini-0.72.0", "copilot-1.0.102", "opencode-1.19.5", "qwen-0.24.4"];
const RULE: &str = "Use Decimal instead of float for money";

/// Puts a program on the PATH that records how it was started.
pub(crate) fn recorder(world: &World, name: &str) {
    world.stand_in(name, r#"printf '%s\0' "${0##*/}" "$(pwd -P)" "$@" >"$HOME/started"; env >"$HOME/environment""#);
}

/// How the last [`recorder`] was started.
pub(crate) struct Started {
    pub(crate) program: String,
    pub(crate) cwd: PathBuf,
    pub(crate) args: Vec<String>,
}

pub(crate) fn started(world: &World) -> Started {
    let record = world.read("~/started");
    fs::remove_file(world.path("~/started")).unwrap();
    let mut fields = record.split_terminator('\0').map(String::from);
    Started { program: fields.next().unwrap(), cwd: fields.next().unwrap().into(), args: fields.collect() }
}

impl Started {
    fn prompt(&self) -> &str {
        self.args.last().unwrap()
    }

    /// The file that the prompt names.
    fn file(&self) -> &Path {
        let path = &self.prompt()[self.prompt().find('/').unwrap()..];
        Path::new(&path[..path.find(".md").unwrap() + 3])
    }

    pub(crate) fn handoff(&self) -> String {
        fs::read_to_string(self.file()).unwrap()
    }
}

/// A project whose one session met a rate limit.
fn rate_limited() -> World {
    let world = World::with_git();
    let first = format!("Add refunds. {RULE}. The token is {}", fake_secret());
    world.claude(&uuid(1)).user(&first).reply("Refunds work.").user("Write the tests next.").rate_limit().save();
    world
}

#[test]
fn every_source_reaches_every_target() {
    for (source, fixture) in ASSISTANTS.into_iter().zip(FIXTURES) {
        let world = World::with_git();
        world.copy_fixture(fixture, "~");
        let sessions = world.carry(&["list", "--json", "--source", source]).json();
        let id = sessions[0]["id"].as_str().unwrap();
        for (target, program) in ASSISTANTS.map(|id| (id, id)).into_iter().chain([("cursor", "cursor-agent")]) {
            recorder(&world, program);
            world.carry(&["to", target, id, "--here"]).ok();
            let started = started(&world);
            assert_eq!((started.program.as_str(), &started.cwd), (program, &world.project));
            assert!(!started.prompt().contains('\n') && started.prompt().len() < 1000, "{}", started.prompt());
            assert!(section(&started.handoff(), "Rules").contains(RULE), "{source} to {target}");
        }
        world.stand_in("pbcopy", r#"cat >"$HOME/copied""#);
        world.carry(&["to", "clipboard", id, "--here"]).ok();
        assert!(world.read("~/copied").contains(RULE), "{source} to the clipboard");
        assert_eq!(world.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn arguments_arrive_untouched_before_the_prompt() {
    let world = rate_limited();
    let own = ["--model", "a b; $(touch hacked)", "", "--cwd", "--json"];
    for (assistant, flag) in ASSISTANTS.into_iter().zip(["--", "--", "-i", "-i", "--prompt", "-i"]) {
        recorder(&world, assistant);
        world.carry(&[&["to", assistant, "--"], &own[..]].concat()).ok();
        let started = started(&world);
        assert_eq!(started.args, [&own[..], &[flag, started.prompt()]].concat());
        assert!(!started.handoff().contains(&fake_secret()));
    }
    assert!(!world.path("hacked").exists());
}

#[test]
fn a_handoff_outside_the_working_folder_is_made_readable() {
    for settings in ["", "in_project = false"] {
        let world = World::with_git();
        world.write("~/.config/carry/config.toml", settings);
        world.write("web/index.html", "");
        world.claude(&uuid(1)).cwd("web").user(RULE).save();
        let start = |assistant| {
            recorder(&world, assistant);
            world.carry(&["to", assistant]).cwd(world.path("web")).ok();
            let started = started(&world);
            assert!(started.cwd == world.path("web") && started.handoff().contains(RULE));
            started
        };
        for (assistant, flag) in [("claude", "--add-dir"), ("copilot", "--add-dir"), ("qwen", "--include-directories")]
        {
            let started = start(assistant);
            assert_eq!(started.args[..2], [flag, started.file().parent().unwrap().to_str().unwrap()]);
        }
        assert!(start("opencode").file().starts_with(world.path("~/.local/share/opencode/tool-output")));
        assert!(start("gemini").file().starts_with(world.path("~/.gemini/tmp/web")));
        assert_eq!(world.path(".carry").exists(), settings.is_empty());
    }
}

#[test]
fn gemini_gets_its_copy_in_this_projects_scratch_folder_and_old_copies_go() {
    let world = rate_limited();
    recorder(&world, "gemini");
    world.write("~/.gemini/tmp/shop/.project_root", "/another/shop");
    world.carry(&["to", "gemini"]).ok();
    let first = started(&world);
    assert_eq!(first.file().parent().unwrap(), world.path("~/.gemini/tmp/shop-1"));
    assert_eq!(Path::new(&world.read("~/.gemini/tmp/shop-1/.project_root")), world.project);

    let other = world.write("~/.gemini/tmp/shop-1/logs.json", "[]");
    for file in [first.file(), &other] {
        fs::File::open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    world.carry(&["to", "gemini", "--next", "Add coupons."]).ok();
    assert_eq!(started(&world).file().parent(), first.file().parent());
    assert!(!first.file().exists() && other.exists());
}

#[test]
fn gemini_is_never_given_the_options_that_lose_a_session() {
    let world = rate_limited();
    recorder(&world, "gemini");
    for option in ["-r", "-yr", "--resume=latest", "--session-file"] {
        assert!(world.carry(&["to", "gemini", "--", option]).fails(1).contains("loses a session"), "{option}");
    }
    assert!(!world.path("~/started").exists() && !world.path(".carry/launches").exists());
}

#[test]
fn the_assistant_has_the_terminal_and_decides_how_carry_ends() {
    let world = rate_limited();
    world.stand_in("codex", "trap 'cat; exit 7' TERM; kill -TERM $$; sleep 5");
    assert_eq!(world.carry(&["to", "codex"]).stdin("typed").ends_with(7).stdout, "typed");
    world.stand_in("codex", "kill -TERM $$");
    assert_eq!(world.carry(&["to", "codex"]).command.output().unwrap().status.signal(), Some(15));
}

#[test]
fn marks_of_the_calling_session_stay_behind() {
    let world = rate_limited();
    recorder(&world, "codex");
    let marks = ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "COPILOT_CLI", "GEMINI_CLI", "QWEN_CODE"];
    let run = world.carry(&["to", "codex"]).env("CODEX_HOME", "/kept");
    marks.iter().fold(run, |run, mark| run.env(mark, uuid(1))).ok();
    let environment = world.read("~/environment");
    assert!(environment.contains("CODEX_HOME=/kept") && !environment.contains(&uuid(1)), "{environment}");
}

#[test]
fn next_and_edit_change_what_is_handed_over() {
    let world = rate_limited();
    recorder(&world, "codex");
    world.carry(&["to", "codex", "--next", "Add coupons."]).ok();
    let first = started(&world);
    assert!(section(&first.handoff(), "Next step").contains("Add coupons."));

    let editor =
        world.stand_in("my editor", r#"[ "$1" = --wait ] && printf '\n## Gotchas\n- The cache lies.\n' >>"$2""#);
    let editor = format!("'{}' --wait", editor.display());
    for in_project in ["true", "false"] {
        world.carry(&["to", "codex", "--edit"]).env("EDITOR", &editor).env("CARRY_IN_PROJECT", in_project).ok();
        assert!(section(&started(&world).handoff(), "Gotchas").contains("The cache lies."));
    }
    assert!(!first.handoff().contains("The cache lies."), "what was handed over stays as it was");

    let editor = world.stand_in("pruner", r#"grep -v '^- Use Decimal' "$1" >"$1.new"; mv "$1.new" "$1""#);
    world.carry(&["to", "codex", "--edit"]).env("EDITOR", editor).ok();
    assert!(!section(&started(&world).handoff(), "Rules").contains(RULE), "a deleted rule no longer binds");

    let saved = format!("\u{feff}{}\n## Rules\n- Price in €.\n", world.read(".carry/handoff.md"));
    world.write("~/saved", Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes)));
    let editor = world.stand_in("notepad", r#"cat "$HOME/saved" >"$1""#);
    let stderr = world.carry(&["to", "codex", "--edit"]).env("EDITOR", editor).ends_with(0).stderr;
    assert!(stderr.contains("added the rule \"Price in €.\""), "{stderr}");
    assert!(started(&world).handoff().contains("- Price in €."), "an editor may save in UTF-16");

    world.stand_in("quitter", "exit 1");
    assert!(world.carry(&["to", "codex", "--edit"]).env("VISUAL", "quitter").fails(1).contains("quitter"));
    assert!(!world.path("~/started").exists());
}

#[test]
fn a_dry_run_shows_the_command_and_writes_nothing() {
    let world = rate_limited();
    recorder(&world, "gemini");
    let before = world.files();
    let shown = world.carry(&["to", "gemini", "--dry-run", "--", "-m", "a b"]).ok();
    let json = world.carry(&["to", "gemini", "--dry-run", "--json", "--", "-m", "a b"]).json();
    assert_eq!(world.files(), before);
    assert!(world.stable(&shown).starts_with("cd /home/dev/shop && /bin/gemini -m 'a b' -i "), "{shown}");
    assert_eq!(json["program"], world.bin.join("gemini").to_str().unwrap());
    assert_eq!(json["cwd"], world.project.to_str().unwrap());
    assert_eq!(json["args"].as_array().unwrap()[..3], ["-m", "a b", "-i"]);
}

#[test]
fn a_missing_assistant_is_named_and_the_handoff_is_saved() {
    let world = rate_limited();
    let message = world.stable(&world.carry(&["to", "codex"]).fails(1));
    insta::assert_snapshot!(message, @"
    error: Codex is not installed: there is no `codex` on PATH
    hint: to get it: npm install -g @openai/codex
    hint: the handoff is saved in /home/dev/shop/.carry/handoff.md
    ");
    assert!(world.read(".carry/handoff.md").contains(RULE));
    assert!(world.carry(&["to", "codx"]).fails(2).contains("codex"));
}

#[test]
fn a_program_in_the_project_is_not_taken_for_the_assistant() {
    let world = rate_limited();
    recorder(&world, "codex");
    fs::rename(world.bin.join("codex"), world.path("codex")).unwrap();
    assert!(world.carry(&["to", "codex"]).env("PATH", ":.").fails(1).contains("not installed"));
}

#[test]
fn a_session_of_another_project_goes_on_there_unless_that_is_gone() {
    let world = World::with_git();
    recorder(&world, "codex");
    world.write("~/blog/post.md", "");
    world.claude(&uuid(1)).cwd("~/blog").user(RULE).save();
    world.carry(&["to", "codex", &uuid(1)]).ok();
    assert_eq!(started(&world).cwd, world.path("~/blog"));

    fs::remove_dir_all(world.path("~/blog")).unwrap();
    let message = world.carry(&["to", "codex", &uuid(1)]).fails(1);
    assert!(message.contains("blog is gone") && message.contains("--here"), "{message}");
    let saved = message.lines().find_map(|line| line.split_once("saved in ")).unwrap().1;
    assert!(world.read(saved).contains(RULE) && !world.path("~/blog").exists());
}

#[test]
fn with_no_session_left_the_saved_handoff_is_handed_over() {
    let world = rate_limited();
    recorder(&world, "codex");
    world.carry(&["handoff"]).ok();
    fs::remove_dir_all(world.path("~/.claude")).unwrap();
    world.carry(&["to", "codex"]).ok();
    assert!(started(&world).handoff().contains(RULE));
    assert!(World::with_git().carry(&["to", "clipboard"]).fails(1).contains("no session was found"));
}

#[test]
fn prompt_gives_every_form_and_starts_nothing() {
    let world = rate_limited();
    let json = world.carry(&["prompt", "claude", "--json"]).json();
    let text = |field: &str| json[field].as_str().unwrap();
    assert_eq!(world.read(text("path")), text("markdown"));
    assert!(text("prompt").contains(text("path")) && !text("prompt").contains(RULE));
    assert!(text("inline").contains(RULE) && !text("delivered").contains(text("path")));
    assert!(["prompt", "inline", "delivered"].into_iter().all(|form| carry_core::is_resume_prompt(text(form))));

    assert_eq!(world.carry(&["prompt", "codex"]).ok().lines().count(), 1);
    assert!(world.carry(&["prompt", "clipboard"]).ok().contains(RULE), "whatever it is pasted into has no file");
}

#[test]
fn the_clipboard_is_reached_by_the_program_that_fits_the_display() {
    let world = rate_limited();
    for tool in ["wl-copy", "xclip", "xsel"] {
        world.stand_in(tool, r#"echo "${0##*/} $*" >"$HOME/tool"; cat >"$HOME/copied""#);
    }
    let copy = |display| {
        world.carry(&["to", "clipboard"]).env("DISPLAY", ":0").env("WAYLAND_DISPLAY", display).ok();
        assert!(world.read("~/copied").contains(RULE));
        world.read("~/tool")
    };
    assert_eq!(copy("wayland-0"), "wl-copy --type text/plain\n");
    assert_eq!(copy(""), "xclip -selection clipboard\n");
    world.stand_in("xclip", "exit 1");
    assert_eq!(copy(""), "xsel --clipboard --input\n");

    world.stand_in("clip.exe", r#"iconv -f UTF-16LE -t UTF-8 >"$HOME/copied""#);
    world.carry(&["to", "clipboard", "--next", "返金"]).ok();
    assert!(world.read("~/copied").contains("返金"));

    let remote = world.carry(&["to", "clipboard"]).env("SSH_CONNECTION", "from afar").fails(1);
    assert!(remote.contains("carry prompt clipboard"), "this machine's clipboard is not the user's: {remote}");
}

#[test]
fn without_its_agent_cursor_opens_the_editor_with_the_prompt_on_the_clipboard() {
    let world = rate_limited();
    recorder(&world, "cursor");
    world.stand_in("pbcopy", r#"cat >"$HOME/copied""#);
    assert!(world.carry(&["to", "cursor"]).ends_with(0).stderr.contains("clipboard"));
    assert_eq!(started(&world).args, [world.project.to_str().unwrap()]);
    assert!(world.read("~/copied").contains(RULE));
}
