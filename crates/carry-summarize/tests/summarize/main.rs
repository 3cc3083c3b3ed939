//! The backends, against loopback servers and stand-in programs.

#[cfg(unix)]
mod clients;
#[cfg(feature = "http")]
mod contract;
mod notes;
#[cfg(feature = "http")]
mod real_server;
#[cfg(feature = "http")]
mod server;

use carry_core::{Host, PromptKind, Redactor, Session, Transcript};
use carry_summarize::{Backends, Brief, Config, SummaryRequest};

/// What a model that works would say.
const ANSWER: &str = r#"{"description": "Add refunds", "goal": "Refund orders.", "status": "Half done.",
    "nextStep": "Test it.", "decisions": ["Round half even."], "pending": [], "questions": [], "gotchas": []}"#;

/// A request for a session in which the user said these things.
fn request_of(prompts: impl IntoIterator<Item = impl Into<String>>) -> SummaryRequest {
    let mut transcript = Transcript::new("Test", Session::default());
    for prompt in prompts {
        transcript.prompt(PromptKind::Typed, prompt);
        transcript.reply("I added src/refund.py. Its tests do not exist yet.");
    }
    let redactor = Redactor::new();
    let mut request = SummaryRequest::default();
    request.events = transcript.redact(&redactor).events;
    request.rules = vec![redactor.redact("Use Decimal for money.")];
    request.decisions = vec![redactor.redact("Keep codes in a dictionary.")];
    request.repository = redactor.redact("On `main`, 2 commits ahead.");
    request
}

fn request() -> SummaryRequest {
    request_of(["Add refunds to the cart."])
}

async fn summarize(config: &Config, host: &Host, request: &SummaryRequest) -> Result<Brief, String> {
    let summarizer = Backends::builtin().summarizer(config, host).unwrap();
    summarizer.summarize(request).await.map_err(|error| error.to_string())
}

fn preview(config: &Config, host: &Host, request: &SummaryRequest) -> String {
    Backends::builtin().summarizer(config, host).unwrap().preview(request).unwrap()
}

#[test]
fn an_unknown_summarizer_lists_the_known_ones() {
    let error = Backends::builtin().summarizer(&Config::new("claude"), &Host::new("/home/dev")).err().unwrap();
    assert!(Backends::builtin().iter().all(|backend| error.to_string().contains(&backend.id)), "{error}");
}
