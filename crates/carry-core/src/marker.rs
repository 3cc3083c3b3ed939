//! The marks by which carry knows its own text when that comes back in a later session.

const RESUME: &str = "[carry resume ";

/// Whether `text` is a prompt that carry wrote to start a session from a handoff.
///
/// A reader passes one on as a typed prompt even when a plugin submitted it, since it links the session to its task.
pub fn is_resume_prompt(text: &str) -> bool {
    text.contains(RESUME)
}
