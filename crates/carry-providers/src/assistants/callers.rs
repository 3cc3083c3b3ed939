//! Tells which client called a hook. Some clients also run the hooks that were installed for others.

use crate::kit::jsonl::Json;

/// The clients that run others' hooks, as far as their payloads give them away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Borrower {
    /// It runs Claude Code's and Cursor's.
    Grok,
    /// It runs Claude Code's.
    Cursor,
    /// It runs Claude Code's and Copilot CLI's.
    CopilotChat,
}

/// The payload, if it comes from the client that the hook was installed for. That is `expected`, or no borrower at all.
///
/// Variables are no sign, since a client that was started from another's shell has that one's too.
pub(super) fn own(payload: &str, expected: Option<Borrower>) -> Option<Json<'_>> {
    let payload = Json::of(payload);
    let fields = payload.fields();
    let transcript = fields.first_of(&["transcript_path", "transcriptPath"]).word().to_ascii_lowercase();
    let signs = [
        (Borrower::Grok, fields.get("workspaceRoot").exists() && fields.get("hookEventName").exists()),
        (Borrower::Cursor, fields.get("cursor_version").exists() || fields.get("workspace_roots").exists()),
        (Borrower::CopilotChat, transcript.split(['/', '\\']).any(|folder| folder == "github.copilot-chat")),
    ];
    let caller = signs.into_iter().find_map(|(borrower, holds)| holds.then_some(borrower));
    (caller == expected).then_some(payload)
}
