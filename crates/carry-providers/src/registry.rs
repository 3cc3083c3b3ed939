//! The assistants that carry knows.

use std::sync::Arc;

use carry_core::Provider;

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
}
