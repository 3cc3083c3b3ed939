//! `carry prompt`

use std::borrow::Cow;

use carry_core::launch::Request;
use carry_providers::prompt_to_paste;
use serde::Serialize;

use super::subject::{Saved, Subject};
use crate::context::Context;
use crate::error::Result;
use crate::output;

/// Update the handoff and print the prompt that starts a session with it, for you to paste
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry prompt codex\n  carry prompt clipboard > handoff.txt")]
pub(super) struct Args {
    /// An assistant's name, such as claude or codex, or `clipboard`
    assistant: String,
    #[command(flatten)]
    subject: Subject,
    /// Print JSON, with every form of the prompt
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct PromptJson<'a> {
    path: Cow<'a, str>,
    markdown: &'a str,
    prompt: String,
    inline: String,
    delivered: String,
    notice: String,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let provider = context.provider(&self.assistant)?;
        let Saved { context, engine, handoff, .. } = self.subject.save(context, false)?;
        let handover = context.heeding(&engine, engine.hand_over(&handoff, provider.id()))?;
        let request = Request::new(context.host(), &handover, context.cwd());
        if self.json {
            return output::json(&PromptJson {
                path: handover.path.to_string_lossy(),
                markdown: &handover.markdown,
                prompt: request.prompt(),
                inline: handover.prompt_inline(),
                delivered: handover.prompt_delivered(),
                notice: handoff.notice(),
            });
        }
        let prompt = prompt_to_paste(provider.as_ref(), &request)?;
        output::note(handoff.notice());
        output::text(prompt)
    }
}
