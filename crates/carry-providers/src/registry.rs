//! The assistants that carry knows.

use std::sync::Arc;

use carry_core::internal::NO_HOOKS;
use carry_core::{Host, Provider};

/// A set of providers, by id.
#[derive(Clone, Default)]
pub struct Registry {
    providers: Vec<Arc<dyn Provider>>,
}

impl Registry {
    /// Adds a provider, in place of any that has its id.
    #[must_use]
    pub fn with(mut self, provider: impl Provider + 'static) -> Self {
        self.providers.retain(|known| known.id() != provider.id());
        self.providers.push(Arc::new(provider));
        self
    }

    /// The provider with this id.
    pub fn get(&self, id: &str) -> Option<&Arc<dyn Provider>> {
        self.providers.iter().find(|provider| provider.id() == id)
    }

    /// Every provider, in the order of registration.
    pub fn providers(&self) -> &[Arc<dyn Provider>] {
        &self.providers
    }

    /// Whether the variables of `host` show that a script runs the session which started this process.
    ///
    /// Most clients do not say so, and their scripts set `CARRY_NO_HOOKS`.
    pub fn is_in_script(&self, host: &Host) -> bool {
        let mut integrations = self.providers.iter().filter_map(|provider| provider.integration());
        host.var(NO_HOOKS).is_some() || integrations.any(|integration| integration.is_headless(host))
    }
}
