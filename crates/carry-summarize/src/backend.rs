//! The summarizers that users can choose from.

use std::fmt;
use std::sync::Arc;

use carry_core::{Brief, Host, Summarizer, SummaryError, SummaryRequest, async_trait};

use crate::prompt::LEAST_CONTEXT_TOKENS;
use crate::{Config, client};

type Build = dyn Fn(&Config, &Host) -> Result<Box<dyn Summarizer>, SummaryError> + Send + Sync;

/// One kind of summarizer.
#[derive(Clone)]
#[non_exhaustive]
pub struct Backend {
    /// The name that users type.
    pub id: String,
    /// The name that users read.
    pub label: String,
    /// The model that is used when the user names none.
    pub default_model: Option<String>,
    /// The environment variable that holds its key, when the user names none.
    pub key_variable: Option<String>,
    /// Where else the key may be, if that variable is not set.
    pub(crate) other_key_variables: Vec<String>,
    build: Arc<Build>,
}

impl Backend {
    /// A backend whose summarizers `build` makes. It is given a [`Config`] with this backend's defaults filled in, and
    /// must send nothing and run nothing yet.
    pub fn new(
        id: impl Into<String>,
        label: impl Into<String>,
        build: impl Fn(&Config, &Host) -> Result<Box<dyn Summarizer>, SummaryError> + Send + Sync + 'static,
    ) -> Self {
        let (id, label, build) = (id.into(), label.into(), Arc::new(build));
        Self { id, label, default_model: None, key_variable: None, other_key_variables: Vec::new(), build }
    }

    /// Sets [`Self::default_model`].
    #[must_use]
    pub fn with_default_model(mut self, model: impl Into<String>) -> Self {
        self.default_model = Some(model.into());
        self
    }

    /// Sets [`Self::key_variable`].
    #[must_use]
    pub fn with_key_variable(mut self, name: impl Into<String>) -> Self {
        self.key_variable = Some(name.into());
        self
    }

    fn summarizer(&self, config: &Config, host: &Host) -> Result<Box<dyn Summarizer>, SummaryError> {
        if config.context_tokens.is_some_and(|tokens| tokens < LEAST_CONTEXT_TOKENS) {
            return Err(SummaryError::new(format!("`context_tokens` must be at least {LEAST_CONTEXT_TOKENS}")));
        }
        let mut config = config.clone();
        config.model = config.model.or_else(|| self.default_model.clone());
        let set = self.key_variable.iter().chain(&self.other_key_variables).find(|name| host.var(name).is_some());
        config.key_env = config.key_env.or_else(|| set.or(self.key_variable.as_ref()).cloned());
        (self.build)(&config, host)
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Backend").field("id", &self.id).finish_non_exhaustive()
    }
}

/// A set of backends, by id.
#[derive(Clone, Debug, Default)]
pub struct Backends {
    backends: Vec<Backend>,
}

impl Backends {
    /// Every backend that ships with carry.
    pub fn builtin() -> Self {
        let mut backends = Vec::new();
        #[cfg(feature = "http")]
        backends.extend(crate::http::backends());
        backends.extend(client::backends());
        Self { backends }
    }

    /// Adds a backend, in place of any that has its id.
    #[must_use]
    pub fn with(mut self, backend: Backend) -> Self {
        self.backends.retain(|known| known.id != backend.id);
        self.backends.push(backend);
        self
    }

    /// Every backend, in the order of registration.
    pub fn iter(&self) -> impl Iterator<Item = &Backend> {
        self.backends.iter()
    }

    /// The summarizer that `config` describes.
    ///
    /// Settings that the backend cannot work with give a summarizer that fails and says why, like one whose service is
    /// down: neither should cost the user a handoff.
    pub fn summarizer(&self, config: &Config, host: &Host) -> Result<Box<dyn Summarizer>, UnknownBackend> {
        let backend = self.iter().find(|backend| backend.id == config.id).ok_or_else(|| UnknownBackend {
            id: config.id.clone(),
            known: self.iter().map(|backend| backend.id.clone()).collect(),
        })?;
        Ok(backend.summarizer(config, host).unwrap_or_else(|error| Box::new(Unusable { id: config.id.clone(), error })))
    }
}

/// No backend has the id that was asked for.
#[derive(Clone, Debug, thiserror::Error)]
#[error("there is no summarizer called `{id}`; the known ones are {}", known.join(", "))]
#[non_exhaustive]
pub struct UnknownBackend {
    /// The id.
    pub id: String,
    /// The ids that there are.
    pub known: Vec<String>,
}

struct Unusable {
    id: String,
    error: SummaryError,
}

#[async_trait]
impl Summarizer for Unusable {
    fn id(&self) -> &str {
        &self.id
    }

    async fn summarize(&self, _: &SummaryRequest) -> Result<Brief, SummaryError> {
        Err(self.error.clone())
    }

    fn preview(&self, _: &SummaryRequest) -> Option<String> {
        Some(format!("Nothing would be sent: {}.", self.error))
    }
}
