//! The secrets in a file of environment variables.

use super::findings::is_worth_knowing;
use crate::secrets;

/// The values of a `.env` file that are secrets by their name or their form. Short and common ones are left out.
pub fn secrets_in_settings(text: &str) -> Vec<String> {
    let mut edits = Vec::new();
    secrets::find(text, &mut edits);
    let findings = super::Findings::default();
    findings.note(text, &edits);
    findings.take().into_iter().filter(|secret| is_worth_knowing(secret)).collect()
}
