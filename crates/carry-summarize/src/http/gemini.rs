//! Google's Gemini API.

use carry_core::SummaryError;
use serde_json::{Value, json};

use super::ending::{finished, refused};
use super::{DefaultModel, HOSTED, Question, Service, join_text};

pub(super) const SERVICE: Service = Service {
    id: "gemini",
    label: "Gemini API",
    model: DefaultModel::Named("gemini-3.5-flash-lite"),
    key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    key_header: ("x-goog-api-key", ""),
    headers: &[],
    base_url: |host| {
        Some(host.var("GOOGLE_GEMINI_BASE_URL").unwrap_or("https://generativelanguage.googleapis.com").to_owned())
    },
    version: "v1beta",
    path: "/models/{model}:generateContent",
    capacity: HOSTED,
    bodies,
    text,
};

fn bodies(question: &Question) -> Vec<Value> {
    let prompt = question.prompt;
    let mut body = json!({
        "systemInstruction": {"parts": [{"text": prompt.instructions}]},
        "contents": [{"role": "user", "parts": [{"text": prompt.input}]}],
        "generationConfig": {
            "maxOutputTokens": prompt.answer_tokens,
            "responseMimeType": "application/json",
            "responseJsonSchema": prompt.schema_value(),
        },
    });
    if question.is_default_model {
        body["generationConfig"]["thinkingConfig"] = json!({"thinkingLevel": "LOW"});
    }
    vec![body]
}

fn text(response: &Value) -> Result<String, SummaryError> {
    let candidate = &response["candidates"][0];
    if response["promptFeedback"]["blockReason"].is_string() {
        return Err(refused());
    }
    finished(join_text(&candidate["content"]["parts"], |part| part["thought"] != true), &candidate["finishReason"])
}
