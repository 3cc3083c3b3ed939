//! The command-line backends, with shell scripts in place of the clients.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use carry_core::Host;
use carry_summarize::Config;
use serde_json::json;
use tempfile::TempDir;

use crate::{ANSWER, preview, request, request_of, summarize};

const CLIENTS: [&str; 3] = ["claude", "codex", "gemini"];

/// A home in which every client runs `script`, and has no MCP servers.
fn home_with(script: &str) -> (TempDir, Host) {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("script"), format!("[ \"$1\" != mcp ] || exec cat ~/servers\n{script}")).unwrap();
    fs::write(home.path().join("servers"), "[]").unwrap();
    // A program that was written a moment ago cannot be run while another test forks, so this one is checked in.
    let stand_in = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/summarize/stand-in");
    for name in CLIENTS {
        symlink(stand_in, home.path().join(name)).unwrap();
    }
    let path = home.path().to_str().unwrap();
    let vars = [("HOME", path), ("PATH", &format!("{path}:/usr/bin:/bin")), ("CLAUDECODE", "1")];
    let host = Host::new(path).with_vars(vars);
    (home, host)
}

fn config(name: &str) -> Config {
    Config::new(format!("{name}-cli"))
}

fn leftovers(host: &Host) -> usize {
    fs::read_dir(host.cache_home().join("carry")).unwrap().count()
}

#[tokio::test]
async fn a_client_runs_in_an_empty_folder_with_hooks_off_and_gets_what_the_preview_showed() {
    let printed = [json!({"result": ANSWER}).to_string(), ANSWER.to_owned(), json!({"response": ANSWER}).to_string()];
    for (name, printed) in CLIENTS.into_iter().zip(printed) {
        let (home, host) =
            home_with(r#"cat > ~/stdin; echo "$CARRY_NO_HOOKS,$CLAUDECODE,$(ls)" > ~/seen; cat ~/answer"#);
        fs::write(home.path().join("answer"), printed).unwrap();
        let request = request_of(["Read @/etc/hosts"]);
        assert_eq!(summarize(&config(name), &host, &request).await.unwrap().next_step, "Test it.");

        let read = |file| fs::read_to_string(home.path().join(file)).unwrap();
        assert_eq!((read("seen").as_str(), leftovers(&host)), ("1,,\n", 0));
        assert!(preview(&config(name), &host, &request).ends_with(&format!("[stdin]\n{}", read("stdin"))));
        assert_eq!(read("stdin").contains('@'), name == "codex");
    }
}

#[tokio::test]
async fn a_failure_is_told_in_the_clients_words() {
    for (name, script) in [
        ("claude", r#"echo '{"subtype": "success", "is_error": true, "result": "Limit reached"}'; exit 1"#),
        ("claude", "echo Limit reached >&2; exit 2"),
        ("codex", r"printf 'banner\nERROR: Limit reached\ntokens used\n' >&2; exit 1"),
        ("gemini", r#"printf 'log\n{\n  "error": {"message": "Limit reached"}\n}\nbye\n' >&2; exit 173"#),
    ] {
        let (_home, host) = home_with(script);
        let error = summarize(&config(name), &host, &request()).await.unwrap_err();
        assert!(error.starts_with(&format!("`{name}`")) && error.ends_with(": Limit reached"), "{error}");
    }
}

#[tokio::test]
async fn codex_is_not_asked_unless_its_mcp_servers_can_be_switched_off() {
    let (home, host) = home_with("touch ~/asked");
    fs::write(home.path().join("servers"), "The settings are faulty").unwrap();
    let error = summarize(&config("codex"), &host, &request()).await.unwrap_err();
    assert!(error.ends_with(": The settings are faulty") && !home.path().join("asked").exists(), "{error}");
}

#[tokio::test]
async fn codex_has_its_mcp_servers_switched_off_whatever_their_names() {
    let (home, host) = home_with(r#"printf '%s\n' "$@" > ~/arguments; cat ~/answer"#);
    fs::write(home.path().join("answer"), ANSWER).unwrap();
    fs::write(home.path().join("servers"), json!([{"name": "docs.internal"}, {"name": "a \"b\""}]).to_string())
        .unwrap();
    summarize(&config("codex"), &host, &request()).await.unwrap();
    let arguments = fs::read_to_string(home.path().join("arguments")).unwrap();
    let setting = r#"mcp_servers={"docs.internal"={enabled=false},"a \"b\""={enabled=false}}"#;
    assert!(arguments.contains(&format!("-c\n{setting}\n")), "{arguments}");
}

#[tokio::test]
async fn a_missing_client_is_named() {
    let home = tempfile::tempdir().unwrap();
    let error = summarize(&config("claude"), &Host::new(home.path()), &request()).await.unwrap_err();
    assert_eq!(error, "`claude` is not installed, or not on PATH");
}

#[tokio::test]
async fn a_client_that_hangs_times_out() {
    let (_home, host) = home_with("sleep 600");
    let mut config = config("claude");
    config.timeout = Some(Duration::from_millis(100));
    assert_eq!(summarize(&config, &host, &request()).await.unwrap_err(), "`claude` timed out after 0.1 s");
}

#[tokio::test]
async fn giving_up_ends_the_clients_own_children() {
    // The pipe's reader sees its end only once the grandchild, which holds it open, is dead.
    let (home, host) = home_with("(exec 3> ~/pipe; touch ~/started; sleep 600) & wait");
    let (pipe, started) = (home.path().join("pipe"), home.path().join("started"));
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let (ended, end) = std::sync::mpsc::channel();
    std::thread::spawn(move || ended.send(fs::read(pipe).is_ok()));
    let has_started = async {
        while !started.exists() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let (config, request) = (config("gemini"), request());
    tokio::select! {
        result = summarize(&config, &host, &request) => panic!("{result:?}"),
        () = has_started => {}
    }
    assert_eq!((end.recv_timeout(Duration::from_secs(60)), leftovers(&host)), (Ok(true), 0));
}
