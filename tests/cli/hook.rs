//! `carry hook` and `carry skip`, called as each client calls them.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use carry_core::NOTE_REQUEST;
use serde_json::{Value, json};

use crate::harness::{Run, World, fake_secret, minutes_ago, section, uuid, wait_until};

const RULE: &str = "Never touch the migrations folder.";
const QUEUE: &str = "~/.local/share/carry/hooks/queue";
const LOG: &str = "~/.local/share/carry/hooks/failures.log";

/// A project in which session 1 has stated the rule, and nothing has been saved.
fn world() -> (World, PathBuf) {
    let world = World::with_git();
    let file = world.claude(&uuid(1)).user(&format!("Add refunds to the cart. {RULE}")).reply("Added.").save();
    (world, file)
}

pub(crate) fn hook(world: &World, assistant: &str, session: u32, mut payload: Value) -> Run {
    payload["session_id"] = json!(uuid(session));
    payload["cwd"] = json!(world.project);
    payload.as_object_mut().unwrap().entry("transcript_path").or_insert(json!(world.path("~/missing.jsonl")));
    world.carry(&["hook", assistant]).stdin(payload.to_string())
}

fn named(name: &str) -> Value {
    json!({"hook_event_name": name})
}

pub(crate) fn start(source: &str) -> Value {
    json!({"hook_event_name": "SessionStart", "source": source})
}

/// What the model would be given. Nothing else may be said.
#[track_caller]
pub(crate) fn context(run: Run) -> String {
    let output = run.ends_with(0);
    assert_eq!(output.stderr, "");
    let Ok(reply) = serde_json::from_str::<Value>(&output.stdout) else {
        let after_notice = output.stdout.strip_prefix("[carry notice] ").and_then(|rest| rest.split_once('\n'));
        return after_notice.map_or(&*output.stdout, |(_, context)| context).to_owned();
    };
    reply.get("hookSpecificOutput").unwrap_or(&reply)["additionalContext"].as_str().unwrap().to_owned()
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn copies(world: &World) -> usize {
    world.files().iter().filter(|(path, _)| path.parent().is_some_and(|folder| folder.ends_with("handoffs"))).count()
}

#[test]
fn a_start_catches_up_on_other_assistants_and_delivers_once() {
    let (world, _) = world();
    for (assistant, session) in [("claude", 2), ("codex", 3), ("qwen", 4), ("opencode", 5)] {
        assert!(context(hook(&world, assistant, session, start("startup"))).contains(RULE), "{assistant}");
        assert_eq!(context(hook(&world, assistant, session, start("startup"))), "");
        assert_eq!(context(hook(&world, assistant, session, start("resume"))), "");
    }
    assert!(world.read(".carry/handoff.md").contains(RULE));
}

#[test]
fn a_session_that_is_on_disk_at_its_start_is_not_handed_to_itself() {
    let (world, _) = world();
    world.codex(&uuid(2)).at(minutes_ago(1)).user("Rename the shipping module.").save();
    let given = context(hook(&world, "codex", 2, start("startup")));
    assert!(given.contains("Add refunds") && !given.contains("shipping"), "{given}");
}

#[test]
fn each_compaction_delivers_once_even_with_hooks_installed_twice() {
    let (world, _) = world();
    for _ in 0..2 {
        assert_eq!(context(hook(&world, "claude", 1, named("PreCompact"))), "");
        assert!(context(hook(&world, "claude", 1, start("compact"))).contains(RULE));
        assert_eq!(context(hook(&world, "claude", 1, start("compact"))), "");
    }
}

#[test]
fn ends_compactions_and_rate_limits_save_in_silence_and_a_turn_saves_nothing() {
    for (event, saves, kept) in
        [("SessionEnd", true, 1), ("PreCompact", true, 1), ("StopFailure", true, 0), ("Stop", false, 0)]
    {
        let (world, _) = world();
        assert_eq!(context(hook(&world, "claude", 1, named(event))), "");
        assert_eq!((world.path(".carry/handoff.md").exists(), copies(&world)), (saves, kept), "{event}");
        assert_eq!(world.path("~/.cache").exists(), saves, "only a save needs the index");
    }
}

#[test]
fn a_marked_session_is_found_in_a_store_that_only_its_client_knows() {
    let (world, file) = world();
    let moved = world.write("~/elsewhere/session.jsonl", world.read(&file));
    std::fs::remove_file(file).unwrap();
    context(hook(&world, "claude", 1, json!({"hook_event_name": "Stop", "transcript_path": moved})));
    assert!(context(hook(&world, "codex", 2, start("startup"))).contains(RULE));
}

#[test]
fn gemini_gets_each_delivery_with_the_next_prompt() {
    let (world, _) = world();
    world.write("~/.gemini/tmp/shop/.project_root", world.project.to_str().unwrap());
    let records =
        [json!({"sessionId": uuid(2), "projectHash": "x"}), json!({"id": "1", "type": "user", "content": "Go on."})];
    let transcript = world.write("~/.gemini/tmp/shop/chats/session-1-00000002.jsonl", lines(&records));
    let call = |payload| context(hook(&world, "gemini", 2, payload));
    let prompt = || call(json!({"hook_event_name": "BeforeAgent", "transcript_path": transcript}));
    let compress = |trigger| json!({"hook_event_name": "PreCompress", "trigger": trigger});
    for event in [start("clear"), compress("manual")] {
        assert_eq!(call(event), "");
        assert!(prompt().contains(RULE));
        assert_eq!((call(compress("auto")), prompt()), (String::new(), String::new()));
    }
    let append = |next: &str| {
        let mut file = File::options().append(true).open(&transcript).unwrap();
        writeln!(file, "{}\n{next}", json!({"$set": {"sessionId": "x"}})).unwrap();
    };
    append(r#"{"$patch":{}}"#);
    assert_eq!(prompt(), "", "that was a resume");
    append(r#"{"id":"a","type":"user","content":"A summary"}"#);
    assert!(prompt().contains(RULE), "that was a compression that no hook announced");
    assert_eq!(prompt(), "");
}

#[test]
fn copilot_gets_a_start_at_once_and_a_compaction_with_the_next_prompt() {
    let (world, _) = world();
    let call = |payload| context(hook(&world, "copilot", 2, payload));
    assert!(call(json!({"source": "new", "initialPrompt": "Hi"})).contains(RULE));
    let records = [
        json!({"type": "session.start", "data": {"sessionId": uuid(2), "context": {"cwd": world.project}}}),
        json!({"type": "user.message", "data": {"content": "Go on."}}),
    ];
    world.write(format!("~/.copilot/session-state/{}/events.jsonl", uuid(2)), lines(&records));
    assert_eq!(call(json!({"prompt": "Hi"})) + &call(json!({"trigger": "auto"})), "");
    assert!(call(json!({"prompt": "More"})).contains(RULE));
    assert_eq!(call(json!({"prompt": "More"})), "");
}

#[test]
fn a_delivery_is_background_and_fits_the_clients_cap() {
    let world = World::with_git();
    let request =
        |number| format!("Add report {number} to the cart, with {}a total.", format!("a column {number}, ").repeat(30));
    let session = world.claude(&uuid(1)).user(&format!("Add refunds to the cart. {RULE}"));
    (0..60).fold(session, |session, number| session.reply("Added.").user(&request(number))).save();
    let given = context(hook(&world, "claude", 2, start("startup")));
    assert!(
        given.contains("Wait for the user's request") && given.contains(RULE) && given.contains("report 59"),
        "{given}"
    );
    assert!(given.contains(NOTE_REQUEST));
    assert!(given.encode_utf16().count() <= 9_500 && world.read(".carry/handoff.md").chars().count() > 10_000);
}

#[test]
fn old_work_gives_only_its_rules_and_a_pointer() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).at(minutes_ago(8 * 24 * 60));
    session.user(&format!("Add refunds to the cart. {RULE}")).reply("Added.").save();
    let given = context(hook(&world, "claude", 2, start("startup")));
    assert!(given.contains(RULE) && given.contains("handoff.md") && !given.contains("Add refunds"), "{given}");
    assert!(context(hook(&world, "claude", 3, start("startup")).env("CARRY_STALE_DAYS", "9")).contains("Add refunds"));
}

#[test]
fn a_start_activates_the_branch_and_syncs_the_targets() {
    let (world, _) = world();
    world.write(".carry.toml", "targets = ['codex']\n");
    world.git_at(minutes_ago(110), &["branch", "tax"]);
    world.claude(&uuid(2)).branch("tax").at(minutes_ago(30)).user("Add the tax table.").reply("Added.").save();
    for (session, branch, work, other) in
        [(3, "tax", "tax table", "Add refunds"), (4, "main", "Add refunds", "tax table")]
    {
        world.git(&["checkout", "-q", branch]);
        let given = context(hook(&world, "claude", session, start("startup")));
        for text in [given, world.read(".carry/handoff.md"), world.read(".codex/handoff.md")] {
            assert!(
                section(&text, "Next step").contains(work) && !section(&text, "Next step").contains(other),
                "{text}"
            );
        }
    }
}

#[test]
fn a_clear_gets_what_its_own_end_saved_and_not_a_neighbours_newer_work() {
    let (world, _) = world();
    world.claude(&uuid(2)).at(minutes_ago(1)).user("Rename the shipping module.").reply("Renamed.").save();
    context(hook(&world, "claude", 1, named("SessionEnd")));
    let given = context(hook(&world, "claude", 3, start("clear")));
    assert!(section(&given, "Next step").contains("Add refunds"), "{given}");
}

#[cfg(unix)]
#[test]
fn a_model_is_called_only_at_a_compaction_or_an_end_and_never_waited_for() {
    for milestone in ["PreCompact", "SessionEnd"] {
        let (world, _) = world();
        world.write("~/.config/carry/config.toml", "[summarizer]\nid = 'claude-cli'\n");
        let answer =
            json!({"result": json!({"status": "The refunds wait for review."}).to_string(), "is_error": false});
        let wait = "cat >/dev/null; echo >>~/calls; until [ -e ~/go ] || [ ! -e ~/calls ]; do sleep 0.1; done";
        world.stand_in("claude", &format!("{wait}; printf %s '{answer}'"));
        for event in [named("Stop"), named("StopFailure"), start("resume")] {
            context(hook(&world, "claude", 1, event));
        }
        assert!(!world.path(QUEUE).exists());

        assert_eq!(context(hook(&world, "claude", 1, named(milestone))), "");
        assert!(context(hook(&world, "claude", 2, start("clear"))).contains(RULE), "while the model is at work");
        world.write("~/go", "");
        wait_until("the brief is in", || world.read(".carry/handoff.md").contains("wait for review"));
        assert_eq!(world.read("~/calls"), "\n");
    }
}

#[test]
fn a_hook_that_is_held_up_lets_its_client_go_on() {
    let world = World::new();
    let mut child = world.carry(&["hook", "claude"]).command.stdin(Stdio::piped()).spawn().unwrap();
    let _never_closed = child.stdin.take();
    assert!(child.wait().unwrap().success() && world.read(LOG).contains("gave up"));
}

#[test]
fn skip_starts_one_session_without_the_handoff() {
    let (world, _) = world();
    world.carry(&["skip"]).ok();
    assert_eq!(context(hook(&world, "claude", 2, start("startup"))), NOTE_REQUEST);
    assert!(context(hook(&world, "claude", 3, start("clear"))).contains(RULE));
}

#[test]
fn scripts_summarizers_and_copilot_running_claudes_hook_get_nothing() {
    let (world, _) = world();
    let before = world.files();
    for name in ["CARRY_NO_HOOKS", "COPILOT_CLI"] {
        assert_eq!(context(hook(&world, "claude", 2, start("startup")).env(name, "1")), "");
    }
    assert_eq!(world.files(), before);
    assert_eq!(context(hook(&world, "claude", 2, start("startup")).env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")), "");
    // Codex calls when the file has its header and no prompt.
    for (session, source) in [(3, json!("exec")), (4, json!({"subagent": "review"})), (5, json!("cli"))] {
        let header = json!({"type": "session_meta", "payload": {"id": uuid(session), "source": source}});
        let mut payload = start("startup");
        payload["transcript_path"] = json!(world.write("~/rollout.jsonl", lines(&[header])));
        assert_eq!(context(hook(&world, "codex", session, payload)).contains(RULE), source == "cli");
    }
}

#[test]
fn odd_payloads_and_missing_sessions_are_harmless() {
    let (world, _) = world();
    let relative = r#"{"hook_event_name":"SessionEnd","session_id":"../../x","cwd":"."}"#;
    for assistant in ["claude", "codex", "gemini", "copilot", "opencode", "qwen"] {
        for payload in [&b""[..], b"\xff{", b"[]", br#"{"hook_event_name":7}"#, relative.as_bytes()] {
            assert_eq!(context(world.carry(&["hook", assistant]).stdin(payload)), "");
        }
        assert_eq!(context(hook(&world, assistant, 9, named("SessionEnd"))), "");
        assert_eq!(context(hook(&world, assistant, 9, named("SomethingNew"))), "");
    }
    assert!(!world.path(".carry").exists() && !world.path(LOG).exists());
}

#[test]
fn wrong_calls_exit_0() {
    let world = World::new();
    for args in
        [&["hook"][..], &["hook", "nobody"], &["hook", "claude", "--new-flag"], &["hook", "claude", "--cwd", "gone"]]
    {
        assert_eq!(world.carry(args).ok(), "");
    }
    for args in [&["--cwd", "gone", "hook", "claude"][..], &["--cwd=.", "hook", "claude", "--new-flag"]] {
        assert_eq!(world.carry(args).ok(), "");
    }
    world.carry(&["--cwd", "hook", "list", "--new-flag"]).fails(2);
    assert_eq!(world.carry(&["hook", "claude"]).env("HOME", "").env("USERPROFILE", "").ok(), "");
}

#[test]
fn failures_go_to_a_bounded_log_without_secrets() {
    let (world, _) = world();
    world.write(LOG, "an old failure\n".repeat(1000));
    world.write(".carry.toml", "budget = \n");
    hook(&world, "claude", 2, start("startup")).ok();
    context(world.carry(&["hook", &fake_secret()]));
    let log = world.read(LOG);
    assert!(log.contains(".carry.toml") && log.contains("unknown assistant") && !log.contains(&fake_secret()), "{log}");
    assert_eq!(log.lines().count(), 200);
}

#[test]
fn a_start_delivers_while_the_store_is_locked() {
    let (world, _) = world();
    world.carry(&["handoff"]).ok();
    world.claude(&uuid(2)).at(minutes_ago(10)).user("Now round the totals.").reply("Rounded.").save();
    let lock = File::open(world.path(".git/carry/lock")).unwrap();
    lock.lock().unwrap();
    let given = context(hook(&world, "claude", 3, start("startup")));
    assert!(given.contains(RULE) && given.contains("round the totals"), "{given}");
    assert!(world.read(LOG).contains("another carry is holding the store"));
}

/// Folders stand where files are due, and files where folders are, since the tests may run as a user who can write anywhere.
#[test]
fn a_start_delivers_when_nothing_can_be_written() {
    let (world, _) = world();
    world.carry(&["handoff"]).ok();
    std::fs::remove_file(world.path(".git/carry/lock")).unwrap();
    std::fs::create_dir(world.path(".git/carry/lock")).unwrap();
    world.write("~/.local/share/carry/hooks", "");
    assert!(context(hook(&world, "claude", 2, start("startup"))).contains(RULE));
}

#[test]
fn a_faulty_setting_is_told_and_only_one_about_redaction_stops_the_handoff() {
    for (settings, is_delivered) in [
        ("in_project = \"false\"\n", true),
        ("budget = 1\n[redact]\nextra_patterns = [\"(\"]\n", false),
        ("[redact\nextra_patterns = []\n", false),
    ] {
        let (world, _) = world();
        world.write(".carry.toml", settings);
        let reply = hook(&world, "claude", 2, start("startup")).json();
        let notice = reply["systemMessage"].as_str().unwrap();
        assert!(notice.contains(".carry.toml:") && !notice.contains('\n'), "{notice}");
        assert_eq!(reply.to_string().contains(RULE), is_delivered, "{reply}");
        assert!(!world.path(".carry").exists() && !world.path(".git/carry").exists());
    }
}

#[test]
fn a_start_that_can_deliver_nothing_says_why_unless_none_was_due() {
    let (world, _) = world();
    world.write(".git/carry/version", "99\n");
    let reply = hook(&world, "claude", 2, start("startup")).json();
    assert!(reply["systemMessage"].as_str().unwrap().contains("newer than this carry"), "{reply}");
    assert_eq!(hook(&world, "claude", 1, start("resume")).ok(), "");
}

#[test]
fn a_large_session_is_left_to_the_worker() {
    let (world, file) = world();
    let filler = format!("{}\n", json!({"type": "api-request-blob", "text": "x".repeat(1 << 20)}));
    File::options().append(true).open(file).unwrap().write_all(filler.repeat(33).as_bytes()).unwrap();
    let lock_file = world.write("~/.local/share/carry/hooks/worker.lock", "");
    let lock = File::open(&lock_file).unwrap();
    lock.lock().unwrap();
    for _ in 0..2 {
        context(hook(&world, "claude", 1, named("SessionEnd")));
    }
    let queue = world.path(QUEUE);
    assert_eq!((entries(&queue), world.path(".carry/handoff.md").exists()), (1, false), "a worker seems to be running");
    assert!(context(hook(&world, "claude", 2, start("clear"))).contains(RULE), "a start does not wait for it");
    std::fs::remove_dir_all(world.path(".carry")).unwrap();

    drop(lock);
    context(hook(&world, "claude", 1, named("SessionEnd")));
    wait_until("the worker saves", || world.path(".carry/handoff.md").exists());
    File::open(&lock_file).unwrap().lock().unwrap();
    assert!(world.read(".carry/handoff.md").contains(RULE) && entries(&queue) == 0);
}

fn entries(folder: &Path) -> usize {
    folder.read_dir().unwrap().count()
}
