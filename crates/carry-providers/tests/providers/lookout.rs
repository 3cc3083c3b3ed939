//! What makes `carry run` end a client, and what does not. The clock is given, so no test waits.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use carry_core::{Engine, Host, Options, Timestamp};
use carry_providers::{Lookout, Registry, Stopped};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A run of a client, which this process stands in for, with a clock that starts at its launch.
struct Run {
    home: TempDir,
    engine: Engine,
    lookout: Lookout,
    seconds: i64,
}

fn at(seconds: i64) -> Timestamp {
    Timestamp::from_millis((1_800_000_000 + seconds) * 1000)
}

impl Run {
    fn of(assistant: &str) -> Self {
        Self::in_home(assistant, tempfile::tempdir().unwrap(), &[])
    }

    fn in_home(assistant: &str, home: TempDir, args: &[OsString]) -> Self {
        let host = Host::new(home.path()).with_time(at(0));
        fs::create_dir_all(home.path().join("shop")).unwrap();
        let engine = Engine::new(host.clone(), &home.path().join("shop"), None, Options::default()).unwrap();
        let lookout = Lookout::new(&host, Registry::builtin().get(assistant).unwrap().clone(), args).unwrap();
        Self { home, engine, lookout, seconds: 0 }
    }

    fn append(&self, file: impl Into<PathBuf>, records: &[Value]) {
        let path = self.home.path().join(file.into());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::options().create(true).append(true).open(path).unwrap();
        for record in records {
            let mut record = record.clone();
            (record["timestamp"], record["cwd"]) = (json!(at(self.seconds)), json!(self.engine.root()));
            writeln!(file, "{record}").unwrap();
        }
    }

    fn claude(&self, session: &str, records: &[Value]) {
        self.append(format!(".claude/projects/shop/{session}.jsonl"), records);
    }

    /// Polls each second for so many. Gives what stopped the client, if anything did.
    fn after(&mut self, seconds: i64) -> Option<Stopped> {
        (0..seconds).find_map(|_| {
            self.seconds += 1;
            self.lookout.poll(&self.engine, std::process::id(), at(self.seconds))
        })
    }

    fn log(&self, variable: &str, entry: &Value) {
        let variables = self.lookout.variables(self.engine.root());
        let (_, path) = variables.iter().find(|(name, _)| *name == variable).unwrap();
        writeln!(File::options().append(true).open(path).unwrap(), "{entry:#}").unwrap();
    }
}

fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

fn reply(block: Value) -> Value {
    json!({"type": "assistant", "message": {"model": "opus", "content": [block]}})
}

fn refusal() -> Value {
    let message = json!({"model": "<synthetic>", "content": "You've hit your limit"});
    json!({"type": "assistant", "isApiErrorMessage": true, "error": "rate_limit", "message": message})
}

/// A command and its result.
fn shell(command: &str, output: &str, details: Value) -> [Value; 2] {
    let result = json!({"type": "tool_result", "tool_use_id": command, "content": output});
    [
        reply(json!({"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}})),
        json!({"type": "user", "message": {"content": [result]}, "toolUseResult": details}),
    ]
}

#[test]
fn a_limit_counts_once_it_has_stood_and_a_look_at_the_usage_does_not_lift_it() {
    let mut run = Run::of("claude");
    run.claude("a", &[user("Add refunds."), refusal()]);
    assert!(run.after(2).is_none());
    run.claude("a", &[user("<command-name>/usage</command-name>")]);
    assert_eq!(run.after(2).unwrap().found.session.id, "a");
}

#[test]
fn words_about_a_limit_a_retry_and_a_subagents_limit_do_not_count() {
    let mut run = Run::of("claude");
    let words = "API Error: 429 rate_limit_error. You've hit your limit";
    let mut of_subagent = refusal();
    of_subagent["isSidechain"] = json!(true);
    let retry = json!({"type": "system", "subtype": "api_error", "error": {"status": 429}, "retryAttempt": 1});
    let [call, result] = shell("curl localhost", words, json!({}));
    for record in [user(words), call, result, retry, of_subagent, reply(json!({"type": "text", "text": words}))] {
        run.claude("a", &[record]);
        assert!(run.after(10).is_none());
    }
    run.claude("a", &[user("Go on."), refusal()]);
    assert!(run.after(2).is_none());
    run.claude("a", &[user("Go on with the other model.")]);
    assert!(run.after(600).is_none());
}

#[test]
fn a_limit_in_another_window_another_folder_or_a_script_does_not_count() {
    let earlier = Run::of("claude");
    earlier.claude("old", &[user("Fix the feed.")]);
    let mut run = Run::in_home("claude", earlier.home, &[]);
    run.claude("old", &[refusal()]);
    assert!(run.after(60).is_none(), "nothing has been typed in its own window yet");
    run.claude("own", &[user("Add refunds.")]);
    assert!(run.after(5).is_none());
    run.claude("old", &[user("Go on."), refusal()]);
    let mut scripted = [user("Lint."), refusal()];
    scripted[1]["entrypoint"] = json!("sdk-cli");
    run.claude("script", &scripted);
    let elsewhere = json!({"type": "user", "cwd": "/", "timestamp": at(6), "message": {"content": "Hello"}});
    fs::write(run.home.path().join(".claude/projects/shop/far.jsonl"), format!("{elsewhere}\n{}\n", refusal()))
        .unwrap();
    assert!(run.after(60).is_none());
}

#[cfg(unix)]
#[test]
fn a_session_belongs_to_the_process_that_the_client_names() {
    let mut run = Run::of("claude");
    let claim = |run: &Run, process: u32| {
        fs::create_dir_all(run.home.path().join(".claude/sessions")).unwrap();
        let claim = json!({"pid": process, "sessionId": "a"}).to_string();
        fs::write(run.home.path().join(".claude/sessions/1.json"), claim).unwrap();
        run.claude("a", &[user("Add refunds."), refusal()]);
    };
    claim(&run, std::os::unix::process::parent_id());
    assert!(run.after(60).is_none());
    claim(&run, std::process::id());
    assert!(run.after(5).is_some());
}

#[test]
fn a_reopened_sessions_old_limit_does_not_count() {
    let mut earlier = Run::of("claude");
    earlier.seconds = -600;
    earlier.claude("a", &[user("Add refunds."), refusal()]);
    let mut run = Run::in_home("claude", earlier.home, &["--continue".into()]);
    run.claude("a", &[json!({"type": "mode"})]);
    assert!(run.after(60).is_none());
    run.claude("a", &[user("Go on."), refusal()]);
    assert!(run.after(5).is_some());
}

#[test]
fn a_client_that_its_user_quits_at_a_limit_has_not_given_up() {
    for (args, code, has_given_up) in [(&[][..], 0, false), (&[], 1, true), (&["-p".into()], 0, true)] {
        let mut run = Run::in_home("claude", tempfile::tempdir().unwrap(), args);
        run.claude("a", &[user("Add refunds."), refusal()]);
        assert_eq!(run.lookout.after_exit(&run.engine, std::process::id(), code, at(1)).is_some(), has_given_up);
    }
}

#[test]
fn an_error_of_codex_is_a_limit_by_its_kind_and_not_by_a_number_or_a_word_in_its_message() {
    for (message, info, is_limit) in [
        ("error sending request for url (http://localhost:4290/v1/responses)", json!("other"), false),
        ("cannot parse src/main.rs:429", json!(null), false),
        ("Fatal error: Disk quota exceeded (os error 122)", json!("other"), false),
        ("Try again later.", json!("usage_limit_exceeded"), true),
        ("exceeded retry limit", json!({"response_too_many_failed_attempts": {"http_status_code": 429}}), true),
        ("last status: 429 Too Many Requests", json!(null), true),
    ] {
        let mut run = Run::of("codex");
        let event = |payload| json!({"type": "event_msg", "payload": payload});
        let records = [
            json!({"type": "session_meta", "payload": {"id": "a", "cwd": run.engine.root(), "source": "cli"}}),
            event(json!({"type": "user_message", "message": "Add refunds."})),
            event(json!({"type": "error", "message": message, "codex_error_info": info})),
        ];
        run.append(".codex/sessions/2027/01/15/rollout-2027-01-15T08-00-00-a.jsonl", &records);
        assert_eq!(run.after(10).is_some(), is_limit, "{message}");
    }
}

#[test]
fn background_work_is_waited_for_until_it_ends_or_for_half_a_minute_and_a_server_is_only_named() {
    let stopped_with = |command: &str| {
        let run = Run::of("claude");
        run.claude("a", &[user("Add refunds.")]);
        run.claude("a", &shell(command, "Command running in background", json!({"backgroundTaskId": "b1"})));
        run.claude("a", &[refusal()]);
        run
    };
    assert_eq!(stopped_with("npm run dev").after(5).unwrap().running, ["npm run dev"]);

    let mut endless = stopped_with("cargo test");
    assert!(endless.after(25).is_none());
    assert_eq!(endless.after(10).unwrap().running, ["cargo test"]);

    let mut ending = stopped_with("cargo test");
    assert!(ending.after(10).is_none());
    let notice = "<task-notification><task-id>b1</task-id><status>completed</status></task-notification>";
    ending.claude("a", &[user(notice), refusal()]);
    assert_eq!(ending.after(5).unwrap().running, [""; 0]);
}

#[test]
fn qwen_code_is_left_to_its_retries() {
    let event = json!({"event.name": "qwen-code.api_error", "status_code": 429, "error_message": "429 Slow down"});
    let refused = json!({"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}});
    let said = |kind| json!({"type": kind, "model": "coder", "message": {"parts": [{"text": "Refunds."}]}});
    let (mut run, file) = (Run::of("qwen"), ".qwen/projects/shop/chats/a.jsonl");
    for (tries, is_stopped) in [(6, false), (7, true)] {
        run.append(file, &[said("user")]);
        for _ in 0..tries {
            assert!(run.after(30).is_none());
            run.append(file, std::slice::from_ref(&refused));
        }
        assert_eq!(run.after(60).is_some(), is_stopped);
        // A request for a title fails after the answer.
        run.append(file, &[said("assistant"), refused.clone()]);
        assert!(run.after(600).is_none());
    }
    run.append(file, &[said("user"), refused]);
    assert!(run.after(170).is_none() && run.after(20).is_some(), "no further try has come");
}

#[test]
fn gemini_clis_log_shows_what_its_session_does_not() {
    let mut run = Run::of("gemini");
    fs::create_dir_all(run.home.path().join(".gemini/tmp/shop")).unwrap();
    fs::write(run.home.path().join(".gemini/tmp/shop/.project_root"), run.engine.root().to_str().unwrap()).unwrap();
    run.append(
        ".gemini/tmp/shop/chats/session-a.jsonl",
        &[json!({"sessionId": "a"}), json!({"id": "1", "type": "user", "content": "Add refunds."})],
    );
    let event = |run: &Run, name: &str, role: &str, message: &str| {
        let event = json!({"event.name": format!("gemini_cli.api_{name}"), "event.timestamp": at(run.seconds), "session.id": "a", "role": role, "status_code": 429, "error": message});
        run.log("GEMINI_TELEMETRY_OUTFILE", &json!({"attributes": event}));
    };
    event(&run, "request", "main", "");
    event(&run, "error", "utility_router", "PerDay");
    assert!(run.after(60).is_none());
    event(&run, "error", "main", "Please retry in 20s");
    assert!(run.after(35).is_none());
    event(&run, "request", "main", "");
    assert!(run.after(600).is_none());
    event(&run, "error", "main", "Your quota will reset after 2h");
    let asked = run.seconds;
    assert_eq!(run.after(15).unwrap().limit.resets, Some(at(asked + 7200)));
}

#[test]
fn telemetry_that_the_user_has_set_up_is_left_alone() {
    let run = Run::of("gemini");
    assert!(run.lookout.variables(run.engine.root()).contains(&("GEMINI_TELEMETRY_LOG_PROMPTS", "false".into())));
    run.append(".gemini/settings.json", &[json!({"telemetry": {"enabled": true, "target": "gcp"}})]);
    assert_eq!(run.lookout.variables(run.engine.root()), []);
}
