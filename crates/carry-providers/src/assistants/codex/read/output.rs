//! Takes the client's header off a tool's output, and reads from it how the call ended.

use std::borrow::Cow;

use carry_core::Outcome;
use serde::Deserialize;

use crate::kit::jsonl::Json;

/// How the header before `Output:` can begin.
const HEADERS: &[&str] = &["Chunk ID: ", "Command: ", "Exit code: ", "Script ", "Wall time"];
/// Lines that the client puts first when it cuts an output short.
const CUT_NOTES: &[&str] = &["Total output lines: ", "Warning: truncated output"];
const FAILURES: &[&str] = &["execution error", "failed to parse function", "tool call error", "unsupported ", "err: "];

pub(super) struct Output<'t> {
    /// `Unknown` if the text does not say.
    pub(super) outcome: Outcome,
    /// The number of the process or script that is still running.
    pub(super) running: Option<String>,
    pub(super) text: Cow<'t, str>,
}

/// The two JSON forms: that of the first shell tool, and the object that a script gets from `exec_command`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Structured<'a> {
    output: Json<'a>,
    metadata: Json<'a>,
    exit_code: Json<'a>,
    session_id: Json<'a>,
}

impl<'t> Output<'t> {
    pub(super) fn parse(text: &'t str) -> Self {
        let mut output = Self::structured(text).or_else(|| Self::headed(text)).unwrap_or_else(|| Self::plain(text));
        while CUT_NOTES.iter().any(|note| output.text.starts_with(note)) {
            output.text = output.text.split_once('\n').map_or("", |(_, rest)| rest.trim_start()).to_owned().into();
        }
        output
    }

    fn new(outcome: Outcome, text: impl Into<Cow<'t, str>>) -> Self {
        Self { outcome, running: None, text: text.into() }
    }

    fn running(id: &str, text: impl Into<Cow<'t, str>>) -> Self {
        Self { running: Some(id.trim().to_owned()), ..Self::new(Outcome::Running, text) }
    }

    fn structured(text: &'t str) -> Option<Self> {
        let fields: Structured = text.starts_with('{').then(|| Json::of(text).parse())?;
        let printed = fields.output.is_string().then(|| fields.output.text())?;
        match fields.exit_code.or(fields.metadata.get("exit_code")).number() {
            Some(code) => Some(Self::new(exited(code), printed)),
            None => fields.session_id.exists().then(|| Self::running(fields.session_id.raw(), printed)),
        }
    }

    fn headed(text: &'t str) -> Option<Self> {
        HEADERS.iter().find(|header| text.starts_with(*header))?;
        // The command may itself have a line that reads like the header's end.
        let start = if text.starts_with("Command: ") { text.find("\nWall time")? } else { 0 };
        let (header, printed) = text[start..].split_once("\nOutput:")?;
        let printed = printed.trim_start_matches(['\r', '\n']);
        let value =
            |leads: [&str; 2]| header.lines().find_map(|line| leads.iter().find_map(|lead| line.strip_prefix(lead)));
        if let Some(id) = value(["Process running with session ID ", "Script running with cell ID "]) {
            return Some(Self::running(id, printed));
        }
        let outcome = match value(["Process exited with code ", "Exit code: "]).and_then(|code| code.parse().ok()) {
            Some(code) => exited(code),
            None if header.starts_with("Script failed") => Outcome::Failed(None),
            None if header.starts_with("Script terminated") => Outcome::Interrupted,
            None => Outcome::Unknown,
        };
        Some(Self::new(outcome, printed))
    }

    fn plain(text: &'t str) -> Self {
        let text = text.strip_prefix("Script error:\n").unwrap_or(text);
        let line = text[..text.floor_char_boundary(4_000)].lines().next().unwrap_or_default();
        let words: Vec<_> = line.splitn(4, [' ', ':']).take(3).collect();
        let names_failure =
            matches!(words[..], [tool, "failed", ..] | [tool, "verification", "failed"] if tool.contains('_'));
        let is_client_message = names_failure || line.starts_with("exec command ") || line.starts_with("patch ");
        if line == "aborted"
            || line.starts_with("aborted by user")
            || line.starts_with("Wall time") && text.ends_with("aborted by user")
        {
            Self::new(Outcome::Interrupted, "")
        } else if line.starts_with("user rejected")
            || is_client_message && (line.contains("rejected") || line.contains("Rejected("))
        {
            Self::new(Outcome::Rejected, "")
        } else if names_failure || line.starts_with("failed in sandbox") {
            Self::sandboxed(text).unwrap_or(Self::new(Outcome::Failed(None), text))
        } else {
            let failed = FAILURES.iter().any(|failure| line.starts_with(failure));
            Self::new(if failed { Outcome::Failed(None) } else { Outcome::Unknown }, text)
        }
    }

    /// A command that failed in the sandbox is reported as a Rust debug dump, sometimes quoted a second time.
    fn sandboxed(dump: &str) -> Option<Self> {
        let code = dump.split_once("exit_code: ")?.1.split(',').next()?.parse().ok();
        let quoted =
            dump.split_once("aggregated_output: StreamOutput { text: ")?.1.split(", truncated_after").next()?;
        let once =
            if quoted.starts_with('\\') { Json::of(&format!("\"{quoted}\"")).string()? } else { quoted.to_owned() };
        Some(Self::new(Outcome::Failed(code), Json::of(&once).string().unwrap_or(once)))
    }
}

/// The client records -1 for a process that it killed.
pub(super) fn exited(code: i32) -> Outcome {
    if code == -1 { Outcome::Interrupted } else { Outcome::of_exit(code) }
}
