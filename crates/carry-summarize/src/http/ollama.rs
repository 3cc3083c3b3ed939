//! Ollama's own API, which unlike its OpenAI one can set the size of the context.

use carry_core::{Host, SummaryError};
use serde_json::{Value, json};

use super::ending::finished;
use super::{DefaultModel, LOCAL, Question, Service, chat_messages};

pub(super) const SERVICE: Service = Service {
    id: "ollama",
    label: "Ollama",
    model: DefaultModel::Installed("/tags", choose_model),
    key_variables: &[],
    key_header: ("authorization", "Bearer "),
    headers: &[],
    base_url: |host| Some(base_url(host)),
    version: "api",
    path: "/chat",
    capacity: LOCAL,
    bodies,
    text,
};

/// `OLLAMA_HOST` may lack the scheme, and then also the host or the port. A path may follow.
fn base_url(host: &Host) -> String {
    let given = host.var("OLLAMA_HOST").unwrap_or_default().trim().trim_end_matches('/');
    if given.contains("://") {
        return given.to_owned();
    }
    let (server, path) = given.split_at(given.find('/').unwrap_or(given.len()));
    let (name, port) = server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, "11434"));
    // A server that listens on every address is reached on loopback.
    format!("http://{}:{port}{path}", if matches!(name, "" | "0.0.0.0") { "127.0.0.1" } else { name })
}

/// The newest model that can chat and runs on this server. A cloud model would send the transcript away.
fn choose_model(listing: &Value) -> Result<String, SummaryError> {
    let local = listing["models"].as_array().into_iter().flatten().filter(|model| model["remote_host"].is_null());
    let chatting = local.filter(|model| !model["details"]["family"].as_str().unwrap_or_default().contains("bert"));
    let mut names = chatting.filter_map(|model| model["name"].as_str());
    let name = names.find(|name| !name.contains("embed") && !name.ends_with("cloud"));
    name.map(str::to_owned).ok_or_else(|| SummaryError::new("Ollama has no local chat model; try `ollama pull gemma4`"))
}

fn bodies(question: &Question) -> Vec<Value> {
    let prompt = question.prompt;
    vec![json!({
        "model": question.model,
        "messages": chat_messages(prompt),
        "format": prompt.schema_value(),
        "stream": false,
        "think": false,
        // Left to itself, Ollama cuts a prompt that overflows and answers as if nothing had happened.
        "truncate": false,
        "shift": false,
        "options": {"num_ctx": question.context_tokens, "num_predict": prompt.answer_tokens},
    })]
}

fn text(response: &Value) -> Result<String, SummaryError> {
    finished(response["message"]["content"].as_str().unwrap_or_default().to_owned(), &response["done_reason"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ollama_host_is_read_as_ollama_reads_it() {
        for (given, expected) in [
            ("", "http://127.0.0.1:11434"),
            ("0.0.0.0", "http://127.0.0.1:11434"),
            (":8080", "http://127.0.0.1:8080"),
            ("box.test/", "http://box.test:11434"),
            ("box.test/ollama/", "http://box.test:11434/ollama"),
            ("box.test:80/a:b", "http://box.test:80/a:b"),
            ("0.0.0.0/ollama", "http://127.0.0.1:11434/ollama"),
            ("[::1]/ollama", "http://[::1]:11434/ollama"),
            ("[::1]", "http://[::1]:11434"),
            ("https://box.test", "https://box.test"),
        ] {
            assert_eq!(base_url(&Host::new("/home/dev").with_vars([("OLLAMA_HOST", given)])), expected);
        }
    }
}
