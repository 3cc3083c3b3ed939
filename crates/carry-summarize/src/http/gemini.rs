//! Google's Gemini API.

use carry_core::SummaryError;
use serde_json::{Value, json};

use super::{DefaultModel, HOSTED, Question, Service, cut_off, join_text, refused, stopped};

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
    match candidate["finishReason"].as_str() {
        _ if response["promptFeedback"]["blockReason"].is_string() => Err(refused()),
        Some("STOP") => Ok(join_text(&candidate["content"]["parts"], |part| part["thought"] != true)),
        Some("MAX_TOKENS" | "CONTINUATION") => Err(cut_off()),
        Some("SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII") => Err(refused()),
        _ => Err(stopped(&candidate["finishReason"])),
    }
}
