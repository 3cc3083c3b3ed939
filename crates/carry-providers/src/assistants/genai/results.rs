//! Reads a tool's result: how the call ended, and its output without the client's wrapping.

use std::borrow::Cow;
use std::path::Path;

use carry_core::Outcome;

use super::Response;
use crate::kit::files::saved_output;
use crate::kit::jsonl::Json;
use crate::kit::tags::remove_elements;

/// How the clients tell the model that a call was not allowed.
const REFUSALS: &[&str] =
    &["User denied", "User did not allow", "denied by policy", "that permission was declined", "blocked by hook"];

/// Openings of the results that say that the user turned a plan or a question down.
const DECLINED: &[&str] = &[
    "Plan execution was not approved",
    "Plan rejected.",
    "User cancelled the plan",
    "User declined to answer",
    "User dismissed",
];

/// The lines that follow a command's output, last first.
const TRAILER: [&str; 5] = ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"];

/// A result as the client recorded it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reported<'a> {
    /// The client's word for how it ended, if it has one.
    pub(crate) status: &'a str,
    /// What the model was told.
    pub(crate) response: Response<'a>,
    /// What the user was shown.
    pub(crate) display: Json<'a>,
}

impl<'a> Reported<'a> {
    /// Its text, from the folder `saved` if the client cut it and kept the whole there.
    pub(super) fn text(&self, saved: Option<&Path>) -> Cow<'a, str> {
        let text = self.response.error.or(self.response.output).or(self.display).text();
        if let Some((notice, cut)) = text.split_once('\n').filter(|_| text.starts_with("Output too large. ")) {
            return saved.and_then(|folder| saved_output(folder, notice)).unwrap_or_else(|| cut.to_owned()).into();
        }
        match remove_elements(&text, |tag| tag == "system-reminder") {
            Cow::Owned(without) => without.into(),
            Cow::Borrowed(_) => text,
        }
    }

    /// The outcome and the output of a result whose text is `text`.
    pub(super) fn outcome<'t>(&self, text: &'t str, is_shell: bool) -> (Outcome, &'t str) {
        let text = text.trim();
        let wrapped =
            text.strip_prefix("<untrusted_context>").and_then(|rest| rest.strip_suffix("</untrusted_context>"));
        let text = wrapped.unwrap_or(text).trim();
        let failed = self.status == "error" || self.response.error.exists();
        let cancelled = self.status == "cancelled" || failed && text.starts_with("[Operation Cancelled]");
        if is_shell
            && !cancelled
            && let Some(ended) = command(text, failed)
        {
            return ended;
        }
        let first_line = text.lines().next().unwrap_or_default();
        match (failed || cancelled) && REFUSALS.iter().any(|refusal| first_line.contains(refusal)) {
            true => (Outcome::Rejected, if cancelled { "" } else { text }),
            false if cancelled => (Outcome::Interrupted, ""),
            false if failed => (Outcome::Failed(None), text),
            false => (Outcome::Succeeded, text),
        }
    }
}

/// Whether the user turned down the plan or the question that has this result.
pub(super) fn is_declined(text: &str) -> bool {
    DECLINED.iter().any(|opening| text.starts_with(opening)) || Json::of(text).get("dismissed").is_true()
}

/// Reads the report on a command that ran. Gemini CLI calls it a success whatever its exit code was.
fn command(text: &str, failed: bool) -> Option<(Outcome, &str)> {
    let opens_with = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let printed = || text.split_once('\n').map_or("", |(_, printed)| printed);
    if opens_with(&["Command was cancelled"]) {
        return Some((Outcome::Interrupted, printed()));
    }
    if opens_with(&["Command was automatically cancelled", "Command timed out"]) {
        return Some((Outcome::Failed(None), text));
    }
    let after_command = || text.strip_prefix("Command: ")?.split_once("\nOutput: ").map(|(_, rest)| rest);
    let mut output = text.strip_prefix("Output: ").or_else(after_command).unwrap_or(text);
    let [.., signal, code, _] = TRAILER.map(|label| {
        let (before, last) = output.rsplit_once('\n')?;
        let value = last.strip_prefix(label)?;
        output = before;
        Some(value)
    });
    if output.len() == text.len() {
        return None;
    }
    let outcome = match code.and_then(|code| code.parse().ok()) {
        Some(code) if code != 0 => Outcome::of_exit(code),
        _ if failed || signal.is_some_and(|signal| !matches!(signal, "(none)" | "0")) => Outcome::Failed(None),
        _ => Outcome::Succeeded,
    };
    Some((outcome, if output == "(empty)" { "" } else { output }))
}
