//! Anthropic's Messages API.

use carry_core::SummaryError;
use serde_json::{Value, json};

use super::ending::finished;
use super::{DefaultModel, HOSTED, Question, Service, join_text};

pub(super) const SERVICE: Service = Service {
    id: "anthropic",
    label: "Anthropic API",
    model: DefaultModel::Named("claude-haiku-5-5"),
    key_variables: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    key_header: ("authorization", "Bearer "),
    headers: &[("anthropic-version", "2026-10-21")],
    base_url: |host| Some(host.var("ANTHROPIC_BASE_URL").unwrap_or("https://api.anthropic.com").to_owned()),
    version: "v1",
    path: "/messages",
    capacity: HOSTED,
    bodies,
    text,
};

fn bodies(question: &Question) -> Vec<Value> {
    let prompt = question.prompt;
    let mut body = json!({
        "model": question.model,
        "max_tokens": prompt.answer_tokens,
        "system": prompt.instructions,
        "messages": [{"role": "user", "content": prompt.input}],
        "output_config": {"format": {"type": "json_schema", "schema": prompt.schema_value()}},
    });
    if question.is_default_model {
        body["output_config"]["effort"] = "low".into();
    }
    vec![body]
}

fn text(response: &Value) -> Result<String, SummaryError> {
    finished(join_text(&response["content"], |block| block["type"] == "text"), &response["stop_reason"])
}
