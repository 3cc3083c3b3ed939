//! OpenAI's Chat Completions API, and the servers that copy it.

use carry_core::SummaryError;
use serde_json::{Value, json};

use super::ending::{finished, refused};
use super::{DefaultModel, HOSTED, LOCAL, Question, Service, chat_messages, join_text};

pub(super) const PATH: &str = "/chat/completions";

pub(super) const SERVICE: Service = Service {
    id: "openai",
    label: "OpenAI API",
    model: DefaultModel::Named("gpt-6-luna"),
    key_variables: &["OPENAI_API_KEY"],
    key_header: ("authorization", "Bearer "),
    headers: &[],
    base_url: |host| Some(host.var("OPENAI_BASE_URL").unwrap_or("https://api.openai.com/v1").to_owned()),
    version: "v1",
    path: PATH,
    capacity: HOSTED,
    bodies,
    text,
};

/// It has no key variable, so that OpenAI's key never goes to another server unasked.
pub(super) const COMPATIBLE: Service = Service {
    id: "openai-compatible",
    label: "OpenAI-compatible server",
    model: DefaultModel::None,
    key_variables: &[],
    base_url: |_| None,
    capacity: LOCAL,
    bodies: compatible_bodies,
    ..SERVICE
};

fn bodies(question: &Question) -> Vec<Value> {
    let mut body = body(question, "max_completion_tokens", Some(schema_format(question)));
    body["store"] = false.into();
    if question.is_default_model {
        body["reasoning_effort"] = "low".into();
    }
    vec![body]
}

/// Servers differ in how much structure they can enforce, and most know only the older name of the limit.
fn compatible_bodies(question: &Question) -> Vec<Value> {
    let formats = [Some(schema_format(question)), Some(json!({"type": "json_object"})), None];
    formats.into_iter().map(|format| body(question, "max_tokens", format)).collect()
}

fn body(question: &Question, limit: &str, format: Option<Value>) -> Value {
    let prompt = question.prompt;
    let mut body = json!({"model": question.model, "messages": chat_messages(prompt), limit: prompt.answer_tokens});
    if let Some(format) = format {
        body["response_format"] = format;
    }
    body
}

fn schema_format(question: &Question) -> Value {
    let schema = question.prompt.schema_value();
    json!({"type": "json_schema", "json_schema": {"name": "brief", "strict": true, "schema": schema}})
}

fn text(response: &Value) -> Result<String, SummaryError> {
    let choice = &response["choices"][0];
    let content = &choice["message"]["content"];
    if choice["message"]["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) {
        return Err(refused());
    }
    let text = content.as_str().map_or_else(|| join_text(content, |part| part["type"] == "text"), str::to_owned);
    finished(text, &choice["finish_reason"])
}
