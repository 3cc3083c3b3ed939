//! What every HTTP backend must do. A new one fails here until [`response`] can speak its protocol.

use std::time::Duration;

use carry_core::Host;
use carry_summarize::{Backends, Brief, Config};
use serde_json::{Value, json};

use crate::server::{Reply, Server};
use crate::{ANSWER, preview, request, request_of, summarize};

const KEY: &str = "not-a-real-key";

#[derive(Clone, Copy)]
enum End {
    Finished,
    CutOff,
    Refused,
    Unheard,
}

/// A 200 in the service's own form, with thinking before the text where the service has that.
fn response(id: &str, text: &str, end: End) -> Reply {
    let word = |words: [&'static str; 4]| words[end as usize];
    let body = match id {
        "anthropic" => json!({
            "content": [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}],
            "stop_reason": word(["end_turn", "max_tokens", "refusal", "novel"]),
        }),
        "openai" | "openai-compatible" => json!({"choices": [{
            "message": {"content": text, "refusal": null},
            "finish_reason": word(["stop", "length", "content_filter", "novel"]),
        }]}),
        "gemini" => json!({"candidates": [{
            "content": {"parts": [{"thought": true, "text": r#"{"goal": "a draft"}"#}, {"text": text}]},
            "finishReason": word(["STOP", "MAX_TOKENS", "SAFETY", "novel"]),
        }]}),
        // Ollama has no signal for a refusal.
        "ollama" => json!({"message": {"content": text}, "done_reason": word(["stop", "length", "refused", "novel"])}),
        _ => panic!("the contract suite does not know the protocol of {id}"),
    };
    Reply::new(200, body)
}

fn good(id: &str) -> Reply {
    response(id, ANSWER, End::Finished)
}

fn error(status: u16, message: &str) -> Reply {
    Reply::new(status, json!({"error": {"message": message}}))
}

fn ids() -> Vec<String> {
    Backends::builtin().iter().map(|backend| backend.id.clone()).filter(|id| !id.ends_with("-cli")).collect()
}

fn host() -> Host {
    Host::new(std::env::temp_dir()).with_vars([("TEST_KEY", KEY)])
}

fn config(id: &str, url: &str) -> Config {
    let mut config = Config::new(id);
    (config.base_url, config.key_env) = (Some(url.to_owned()), Some("TEST_KEY".to_owned()));
    (config.model, config.retry_delay) = (Some("small".to_owned()), Some(Duration::from_millis(1)));
    config
}

/// Every backend fails with `reason` after `requests` requests, and keeps the key to itself.
async fn all_fail(reply: impl Fn(&str) -> Reply, reason: &str, requests: usize) {
    for id in ids() {
        let server = Server::start([reply(&id)]).await;
        let error = summarize(&config(&id, &server.url), &host(), &request()).await.unwrap_err();
        assert!(error.contains(reason) && !error.contains(KEY), "{id}: {error}");
        assert_eq!(server.received().len(), requests, "{id}: {error}");
    }
}

#[tokio::test]
async fn a_request_has_the_material_and_the_schema_and_is_what_the_preview_showed() {
    let mut request = request();
    request.previous = Some(Brief::default());
    request.previous.as_mut().unwrap().status = "Not begun.".to_owned();
    for id in ids() {
        let server = Server::start([good(&id)]).await;
        let config = config(&id, &server.url);
        let shown = preview(&config, &host(), &request);
        assert!(server.received().is_empty() && !shown.contains(KEY), "{id}");

        let brief = summarize(&config, &host(), &request).await.unwrap();
        assert_eq!(brief, serde_json::from_str(ANSWER).unwrap(), "{id}");
        let [sent] = &server.received()[..] else { panic!("{id} did not send one request") };
        let (target, body) = (sent.head.split(' ').nth(1).unwrap(), sent.body.to_string());
        assert!(shown.starts_with(&format!("POST {}{target}\n", server.url)), "{shown}");
        assert_eq!(serde_json::from_str::<Value>(shown.split_once("\n\n").unwrap().1).unwrap(), sent.body);
        for part in ["Add refunds", "Use Decimal", "dictionary", "2 commits", "Not begun.", "additionalProperties"] {
            assert!(body.contains(part), "{id} left out {part}");
        }
        assert!(sent.head.contains(KEY) && !target.contains(KEY) && !body.contains(KEY), "{id}");
        assert!(!body.contains("temperature") && !body.contains("effort") && !body.contains("thinkingLevel"), "{id}");
    }
}

#[test]
fn each_service_is_asked_in_its_own_terms() {
    let shape = |id: &String| {
        let mut config = Config::new(id);
        config.base_url = Some("localhost:1".to_owned());
        config.model = matches!(id.as_str(), "ollama" | "openai-compatible").then(|| "small".to_owned());
        let shown = preview(&config, &host(), &request());
        let (head, body) = shown.split_once("\n\n").unwrap();
        format!("{head}\n{}\n", outline(serde_json::from_str(body).unwrap()))
    };
    insta::assert_snapshot!(ids().iter().map(shape).collect::<Vec<_>>().join("\n"));
}

/// A body without its prompt and schema.
fn outline(value: Value) -> Value {
    match value {
        Value::String(text) if text.contains('\n') => "TEXT".into(),
        Value::Object(fields) if fields.contains_key("required") => "SCHEMA".into(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, outline(value))).collect(),
        Value::Array(items) => items.into_iter().map(outline).collect(),
        other => other,
    }
}

#[tokio::test]
async fn a_missing_key_sends_nothing() {
    for id in ids() {
        let server = Server::start([good(&id)]).await;
        let error = summarize(&config(&id, &server.url), &Host::new("/home/dev"), &request()).await.unwrap_err();
        assert_eq!((error.as_str(), server.received().len()), ("TEST_KEY is not set, so there is no API key", 0));
    }
}

#[tokio::test]
async fn a_refused_connection() {
    // Bound and not listening, so nothing else can have the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    for id in ids() {
        let mut config = config(&id, &format!("http://me:{KEY}@{address}"));
        // macOS lets such a connection hang.
        config.timeout = cfg!(target_os = "macos").then(|| Duration::from_millis(200));
        let error = summarize(&config, &host(), &request()).await.unwrap_err();
        assert!(error.contains(&address.to_string()) && !error.contains(KEY), "{id}: {error}");
        assert!(cfg!(target_os = "macos") || error.contains("could not connect"), "{id}: {error}");
    }
}

#[tokio::test]
async fn a_timeout() {
    for id in ids() {
        let server = Server::start([Reply::Silence]).await;
        let mut config = config(&id, &server.url);
        config.timeout = Some(Duration::from_millis(50));
        let error = summarize(&config, &host(), &request()).await.unwrap_err();
        assert!(error.contains("timed out") && server.received().len() <= 1, "{id}: {error}");
    }
}

#[tokio::test]
async fn a_rejected_key_is_neither_retried_nor_quoted() {
    all_fail(|_| error(401, &format!("Bad key {KEY}\n\x1b[2J")), "API key (HTTP 401): Bad key (your key)", 1).await;
}

#[tokio::test]
async fn passing_failures_are_retried_twice() {
    all_fail(|_| error(429, "Slow down"), "rate limit or quota (HTTP 429): Slow down", 3).await;
    all_fail(|_| Reply::new(503, "<html>"), "(HTTP 503)", 3).await;
    all_fail(|_| Reply::HangUp, "broke", 3).await;
}

#[tokio::test]
async fn final_failures_are_not_retried() {
    all_fail(|_| error(429, "Later").header("retry-after", "3600"), "a wait of 3600 s", 1).await;
    all_fail(|_| error(500, "No").header("x-should-retry", "false"), "(HTTP 500)", 1).await;
    all_fail(|_| Reply::new(429, json!({"error": {"type": "insufficient_quota"}})), "quota", 1).await;
    all_fail(|_| Reply::new(404, json!({"error": "no such model"})), "no such model", 1).await;
    all_fail(|_| error(200, "Upstream is down"), "Upstream is down", 1).await;
}

#[tokio::test]
async fn the_services_delay_replaces_ours() {
    for id in ids() {
        let server = Server::start([error(429, "Wait").header("retry-after-ms", "5"), good(&id)]).await;
        let mut config = config(&id, &server.url);
        config.retry_delay = Some(Duration::from_secs(3_600));
        let answered = tokio::time::timeout(Duration::from_secs(60), summarize(&config, &host(), &request())).await;
        assert_eq!(answered.unwrap().unwrap().goal, "Refund orders.");
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([Reply::new(200, "{}")]).await;
    all_fail(|_| Reply::new(307, "").header("location", &elsewhere.url), "redirect", 1).await;
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn a_200_is_not_yet_an_answer() {
    all_fail(|id| response(id, ANSWER, End::Refused), "refused", 1).await;
    all_fail(|id| response(id, ANSWER, End::CutOff), "cut off", 1).await;
    all_fail(|id| response(id, ANSWER, End::Unheard), "stopped early (novel)", 1).await;
    all_fail(|id| response(id, "", End::Finished), "empty", 1).await;
    all_fail(|id| response(id, "Roses are red.", End::Finished), "malformed", 1).await;
    all_fail(|_| Reply::new(200, ""), "empty", 1).await;
    all_fail(|_| Reply::new(200, "<html>"), "malformed", 1).await;
    all_fail(|_| Reply::new(200, "[]"), "malformed", 1).await;
    all_fail(|_| Reply::new(200, " ".repeat(5 << 20)), "too large", 1).await;
}

#[tokio::test]
async fn a_long_transcript_is_folded_within_the_context() {
    let request = request_of((1..=120).map(|turn| format!("Request {turn}: {}", "detail ".repeat(20))));
    for id in ids() {
        let first = response(&id, r#"{"status": "Early days.", "decisions": ["Use SQLite."]}"#, End::Finished);
        let server = Server::start([first, good(&id)]).await;
        let mut config = config(&id, &server.url);
        config.context_tokens = Some(4_096);
        let brief = summarize(&config, &host(), &request).await.unwrap();
        assert_eq!(brief.decisions, ["Use SQLite.", "Round half even."]);

        let bodies: Vec<_> = server.received().iter().map(|sent| sent.body.to_string()).collect();
        assert!(bodies[1].contains("Early days.") && bodies.iter().all(|body| body.len() < 3 * 4_096), "{id}");
        assert!((1..=120).all(|turn| bodies.concat().contains(&format!("Request {turn}:"))), "{id}");
        assert_eq!(preview(&config, &host(), &request).matches("\nPOST ").count(), bodies.len());
    }
}

#[tokio::test]
async fn a_compatible_server_gets_plainer_requests_and_never_openais_key() {
    let id = "openai-compatible";
    let server = Server::start([error(400, "No schemas"), error(422, "No JSON mode"), good(id)]).await;
    let mut config = config(id, &server.url);
    config.key_env = None;
    summarize(&config, &host().with_vars([("OPENAI_API_KEY", KEY)]), &request()).await.unwrap();
    let formats: Vec<_> = server.received().iter().map(|sent| sent.body["response_format"]["type"].clone()).collect();
    assert_eq!(formats, [json!("json_schema"), json!("json_object"), Value::Null]);
    assert!(server.received().iter().all(|sent| !sent.head.contains("authorization")));

    config.model = None;
    assert!(summarize(&config, &host(), &request()).await.unwrap_err().contains("needs `model`"));
}

#[tokio::test]
async fn ollama_chooses_an_installed_model_that_is_local() {
    let models = json!({"models": [{"name": "big:cloud"}, {"name": "nomic-embed-text"}, {"name": "tiny:latest"}]});
    let server = Server::start([Reply::new(200, models), good("ollama"), Reply::new(200, "{}")]).await;
    let mut config = config("ollama", &server.url);
    config.model = None;
    summarize(&config, &host(), &request()).await.unwrap();
    assert_eq!(server.received()[1].body["model"], "tiny:latest");
    assert!(summarize(&config, &host(), &request()).await.unwrap_err().contains("ollama pull"));
}

#[tokio::test]
async fn a_key_is_taken_as_it_was_saved() {
    let server = Server::start([good("gemini")]).await;
    let mut config = config("gemini", &server.url);
    config.key_env = None;
    summarize(&config, &host().with_vars([("GOOGLE_API_KEY", format!(" {KEY}\r\n"))]), &request()).await.unwrap();
    config.key_command = Some(format!("echo {KEY}&& echo notes"));
    let path = std::env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    summarize(&config, &host().with_vars(path), &request()).await.unwrap();
    assert!(server.received().iter().all(|sent| sent.head.contains(&format!("x-goog-api-key: {KEY}\r\n"))));

    config.key_command = Some(format!("echo {KEY}&& exit 3"));
    let failed = summarize(&config, &host(), &request()).await.unwrap_err();
    (config.key_command, config.key_env) = (None, Some(KEY.to_owned()));
    let misplaced = summarize(&config, &host(), &request()).await.unwrap_err();
    assert_eq!(carry_core::Redactor::new().redact(&failed).as_str(), failed);
    assert!(failed.contains("`key_command`") && misplaced.contains("`key_env`"));
    assert!(!format!("{failed}{misplaced}{config:?}").contains(KEY));
}

#[tokio::test]
async fn no_other_key_stands_in_for_the_one_that_was_named() {
    let server = Server::start([good("gemini")]).await;
    let mut config = config("gemini", &server.url);
    config.key_env = Some("GEMINI_API_KEY".to_owned());
    let error = summarize(&config, &host().with_vars([("GOOGLE_API_KEY", KEY)]), &request()).await.unwrap_err();
    assert!(error.contains("GEMINI_API_KEY is not set") && server.received().is_empty(), "{error}");
}

#[tokio::test]
async fn an_answer_is_finished_in_any_services_word_or_in_none() {
    for reason in [json!("eos"), json!("eos_token"), json!("stop_sequence"), json!("COMPLETE"), json!(null)] {
        let body = json!({
            "content": [{"type": "text", "text": ANSWER}], "stop_reason": reason,
            "choices": [{"message": {"content": ANSWER}, "finish_reason": reason}],
            "candidates": [{"content": {"parts": [{"text": ANSWER}]}, "finishReason": reason}],
            "message": {"content": ANSWER}, "done_reason": reason,
        });
        for id in ids() {
            let server = Server::start([Reply::new(200, &body)]).await;
            let brief = summarize(&config(&id, &server.url), &host(), &request()).await;
            assert_eq!(brief.unwrap().next_step, "Test it.", "{id}: {reason}");
        }
    }
}

#[tokio::test]
async fn a_refusals_reason_is_shown_wherever_the_service_puts_it() {
    for (body, reason) in [
        (json!({"detail": format!("Not for {KEY}")}), ": Not for (your key)"),
        (json!({"detail": [{"loc": ["body", "model"], "msg": "Unknown"}, "Try later"]}), ": model: Unknown; Try later"),
        (json!({"detail": {"error": "Unloaded"}}), ": Unloaded"),
        (json!({"error": "Not Found", "message": "Unloaded"}), ": Unloaded"),
        (json!({"errors": [{"code": 7, "message": "Unloaded"}]}), ": Unloaded"),
        (json!([{"error": {"message": "Unloaded"}}]), ": Unloaded"),
    ] {
        all_fail(|_| Reply::new(404, &body), reason, 1).await;
    }
}
