//! The backends that call a service over HTTP. Each is a [`Service`] in a file of its own.

mod address;
mod anthropic;
mod ending;
mod gemini;
mod ollama;
mod openai;
mod transport;

use std::time::Duration;

use carry_core::{Host, SummaryError, async_trait};
use serde_json::Value;
use tokio::sync::OnceCell;

use self::address::Address;
use self::transport::{Failure, Transport};
use crate::{Backend, Config, Model, ModelSummarizer, Prompt};

const SERVICES: [&Service; 5] =
    [&anthropic::SERVICE, &openai::SERVICE, &gemini::SERVICE, &ollama::SERVICE, &openai::COMPATIBLE];

/// Hosted models take far more, but charge a higher rate for it and write no better a brief.
const HOSTED: Capacity = Capacity { context_tokens: 96_000, timeout: Duration::from_secs(120) };
/// What nearly any local model can hold, and time to load it and run it on a CPU.
const LOCAL: Capacity = Capacity { context_tokens: 8_192, timeout: Duration::from_secs(600) };

struct Capacity {
    context_tokens: usize,
    timeout: Duration,
}

/// How one service is spoken to.
struct Service {
    id: &'static str,
    label: &'static str,
    model: DefaultModel,
    /// The variables that may hold the key, the usual one first.
    key_variables: &'static [&'static str],
    /// The header for the key, and what comes before the key in it.
    key_header: (&'static str, &'static str),
    headers: &'static [(&'static str, &'static str)],
    /// The base address when the settings have none.
    base_url: fn(&Host) -> Option<String>,
    /// The API's version, which users may or may not have put at the end of the base address.
    version: &'static str,
    /// What follows the version. `{model}` stands for the model.
    path: &'static str,
    capacity: Capacity,
    /// The request's body, and then plainer ones to try if the service rejects it.
    bodies: fn(&Question) -> Vec<Value>,
    /// The model's text in a successful response.
    text: fn(&Value) -> Result<String, SummaryError>,
}

enum DefaultModel {
    Named(&'static str),
    /// Chosen from the listing at this path.
    Installed(&'static str, fn(&Value) -> Result<String, SummaryError>),
    None,
}

/// What a request's body is made from.
struct Question<'a> {
    prompt: &'a Prompt,
    model: &'a str,
    /// Whether the model is the default one, and so is known to take a setting for low effort.
    is_default_model: bool,
    context_tokens: usize,
}

pub(crate) fn backends() -> impl Iterator<Item = Backend> {
    SERVICES.into_iter().map(|service| {
        let mut backend = Backend::new(service.id, service.label, |config, host| {
            Ok(Box::new(ModelSummarizer::new(service.id, Remote::new(service, config, host)?)))
        });
        let mut key_variables = service.key_variables.iter().map(|name| (*name).to_owned());
        backend.key_variable = key_variables.next();
        backend.other_key_variables = key_variables.collect();
        match service.model {
            DefaultModel::Named(model) => backend.with_default_model(model),
            _ => backend,
        }
    })
}

/// A model behind a service.
struct Remote {
    service: &'static Service,
    config: Config,
    host: Host,
    address: Address,
    /// Made for the first request, so that a preview runs no command and a folded summary asks for the key once.
    connection: OnceCell<(Transport, String)>,
}

impl Remote {
    fn new(service: &'static Service, config: &Config, host: &Host) -> Result<Self, SummaryError> {
        let missing =
            |key| SummaryError::new(format!("{} needs `{key}` under [summarizer] in the settings", service.id));
        let base_url =
            config.base_url.clone().or_else(|| (service.base_url)(host)).ok_or_else(|| missing("base_url"))?;
        if config.model.is_none() && matches!(service.model, DefaultModel::None) {
            return Err(missing("model"));
        }
        let address = Address::new(&base_url, service.version, service.path)?;
        Ok(Self { service, config: config.clone(), host: host.clone(), address, connection: OnceCell::new() })
    }

    async fn connect(&self) -> Result<(Transport, String), SummaryError> {
        let key = self.config.key(&self.host).await?;
        let transport = Transport::new(self.service, &self.config, &self.address, key)?;
        let model = match (&self.config.model, &self.service.model) {
            (None, DefaultModel::Installed(path, choose)) => {
                choose(&transport.send(self.address.url(path), None).await?)?
            }
            (model, _) => model.clone().unwrap_or_default(),
        };
        Ok((transport, model))
    }

    fn request(&self, prompt: &Prompt, model: &str) -> (reqwest::Url, Vec<Value>) {
        let is_default_model = matches!(self.service.model, DefaultModel::Named(name) if name == model);
        let question = Question { prompt, model, is_default_model, context_tokens: self.context_tokens() };
        let path = self.service.path.replace("{model}", model.trim_start_matches("models/"));
        (self.address.url(&path), (self.service.bodies)(&question))
    }
}

#[async_trait]
impl Model for Remote {
    fn context_tokens(&self) -> usize {
        self.config.context_tokens.unwrap_or(self.service.capacity.context_tokens)
    }

    async fn answer(&self, prompt: &Prompt) -> Result<String, SummaryError> {
        let (transport, model) = self.connection.get_or_try_init(|| self.connect()).await?;
        let (url, bodies) = self.request(prompt, model);
        let mut bodies = bodies.iter().peekable();
        loop {
            match transport.send(url.clone(), bodies.next()).await {
                Ok(response) => return (self.service.text)(&response),
                Err(Failure { rejected_body: true, .. }) if bodies.peek().is_some() => {}
                Err(failure) => return Err(failure.into()),
            }
        }
    }

    fn preview(&self, prompt: &Prompt) -> String {
        let (url, bodies) = self.request(prompt, self.config.model.as_deref().unwrap_or("(an installed model)"));
        let headers = self.service.headers.iter().map(|(name, value)| format!("{name}: {value}\n"));
        let mut headers: String = headers.collect();
        if self.config.key_env.is_some() || self.config.key_command.is_some() {
            let (name, scheme) = self.service.key_header;
            headers += &format!("{name}: {scheme}(your key)\n");
        }
        format!("POST {}\n{headers}\n{:#}", address::shown(&url), bodies[0])
    }
}

/// The text of those `parts` that `wanted` accepts.
fn join_text(parts: &Value, wanted: fn(&Value) -> bool) -> String {
    parts
        .as_array()
        .into_iter()
        .flatten()
        .filter(|part| wanted(part))
        .filter_map(|part| part["text"].as_str())
        .collect()
}

fn chat_messages(prompt: &Prompt) -> Value {
    serde_json::json!([{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.input}])
}
