//! A provider made of its three parts.

use carry_core::integration::Integration;
use carry_core::launch::Launcher;
use carry_core::{Provider, Source, Target};

/// An assistant that carry can read, launch and hook into.
pub(crate) struct Builtin {
    pub(crate) id: &'static str,
    pub(crate) label: &'static str,
    pub(crate) source: &'static dyn Source,
    pub(crate) launcher: &'static dyn Launcher,
    pub(crate) integration: &'static dyn Integration,
    pub(crate) target: fn() -> Target,
}

impl Provider for Builtin {
    fn id(&self) -> &str {
        self.id
    }

    fn label(&self) -> &str {
        self.label
    }

    fn source(&self) -> Option<&dyn Source> {
        Some(self.source)
    }

    fn launcher(&self) -> Option<&dyn Launcher> {
        Some(self.launcher)
    }

    fn integration(&self) -> Option<&dyn Integration> {
        Some(self.integration)
    }

    fn target(&self) -> Option<Target> {
        Some((self.target)())
    }
}
