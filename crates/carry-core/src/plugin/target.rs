//! The places outside carry's own folders to which the active handoff is copied.

/// A place where an assistant finds the handoff without a hook.
///
/// ```
/// use carry_core::{Options, Target};
///
/// let mut options = Options::default();
/// options.targets = vec![Target::assistant(".acme/handoff.md", "ACME.md"), Target::memory()];
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// `None` is the shared memory file.
    pub(crate) files: Option<TargetFiles>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TargetFiles {
    pub(crate) copy: String,
    pub(crate) instructions: String,
    pub(crate) front_matter: String,
    pub(crate) imported: bool,
}

impl Target {
    /// A copy that is kept out of git, and a pointer to it in a file that the assistant always loads.
    ///
    /// Both paths are relative to the project's root, with `/` between their parts.
    pub fn assistant(copy: impl Into<String>, instructions: impl Into<String>) -> Self {
        Self {
            files: Some(TargetFiles {
                copy: copy.into(),
                instructions: instructions.into(),
                front_matter: String::new(),
                imported: false,
            }),
        }
    }

    /// The file that agents share for a folder: `${AGENT_HANDOFF_DIR:-~/.agent/handoffs}/<folder name>.md`.
    pub fn memory() -> Self {
        Self { files: None }
    }

    /// The text with which the instruction file starts if carry has to create it.
    #[must_use]
    pub fn with_front_matter(mut self, text: impl Into<String>) -> Self {
        if let Some(files) = &mut self.files {
            files.front_matter = text.into();
        }
        self
    }

    /// Points with an `@path` line, for an assistant that loads such lines but may not read a file that git ignores.
    #[must_use]
    pub fn imported(mut self) -> Self {
        if let Some(files) = &mut self.files {
            files.imported = true;
        }
        self
    }

    /// Where in the project the copy goes. `None` for [`Self::memory`].
    pub(crate) fn copy(&self) -> Option<&str> {
        self.files.as_ref().map(|files| files.copy.as_str())
    }

    /// The file in the project that holds the pointer. `None` for [`Self::memory`].
    pub(crate) fn instructions(&self) -> Option<&str> {
        self.files.as_ref().map(|files| files.instructions.as_str())
    }
}
