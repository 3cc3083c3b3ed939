//! The forms in which several clients store their records.

use std::path::Path;

use carry_core::{Error, Result};

use super::Dialogue;
use crate::kit::files::{locate, read_document};
use crate::kit::jsonl::{self, Fields, Json, Lines, search_head, search_tail};

/// For an outline, a file up to this size is read whole, and a larger one at its two ends.
const SMALL_BYTES: u64 = 128 << 10;

impl Dialogue<'_> {
    /// Gives `each` the records of a file of JSON Lines, and counts those that are damaged.
    ///
    /// For the outline of a long file, it gets the first records and then the last, some of them twice.
    pub fn each_line(&mut self, path: &Path, mut each: impl FnMut(&Fields, &mut Self)) -> Result<()> {
        let bytes = locate(path).map_or(0, |file| file.bytes);
        if !self.is_outlining() || bytes <= SMALL_BYTES {
            let lost = Lines::open(path)?.each(|line| jsonl::parse(line).map(|record| each(&record, self)))?;
            lost.report(self.transcript);
            return Ok(());
        }
        search_head(path, |line| {
            each(&jsonl::parse(line)?, self);
            Ok(self.outline.first_prompt.is_some())
        })?;
        search_tail(path, bytes, |line| {
            let before = self.outline.updated.take();
            each(&jsonl::parse(line)?, self);
            let is_activity = self.outline.updated.is_some() || self.time.is_none();
            self.outline.updated = self.outline.updated.max(before);
            Ok(is_activity)
        })
    }

    /// Gives `read` a file that is one JSON object. A file that its `owner` has left damaged or half written is an error.
    pub fn document(&mut self, path: &Path, owner: &str, read: impl FnOnce(&Fields, &mut Self)) -> Result<()> {
        let text = read_document(path)?;
        let document = Json::of(&text);
        if !document.raw().starts_with('{') {
            let reason = format!("this session of {owner} is not whole JSON; if {owner} is writing it, try again");
            return Err(Error::invalid(path, reason));
        }
        read(&document.fields(), self);
        Ok(())
    }

    /// Adds an assistant's message that is a text or a list of blocks, in the manner of Anthropic's API.
    pub fn assistant_blocks(&mut self, content: Json) {
        self.reply(&content.text());
        for block in content.items() {
            self.assistant_block(&block.fields());
        }
    }

    /// Adds one block of an assistant's message: text, reasoning or a call.
    pub fn assistant_block(&mut self, block: &Fields) {
        match block.get("type").word() {
            "text" => self.reply(&block.get("text").text()),
            "thinking" | "think" => self.reasoning(&block.first_of(&["thinking", "think"]).text()),
            "tool_use" | "toolCall" => {
                self.call(block.get("id").word(), block.get("name").word(), block.first_of(&["input", "arguments"]));
            }
            "redacted_thinking" | "image" => {}
            other => self.transcript.skip_unknown(other),
        }
    }

    /// The texts of a user's message that is a text or a list of blocks. An image is `[image]`.
    ///
    /// Results of tools and attached files are passed over, and a block of any other type is counted as set aside.
    pub fn user_texts(&mut self, content: Json) -> Vec<String> {
        let mut texts = Vec::from_iter(content.string());
        for block in content.items() {
            match block.get("type").word() {
                "text" => texts.extend(block.get("text").string()),
                "tool_result" | "file" | "document" | "video_url" | "audio_url" => {}
                kind if kind.starts_with("image") => texts.push("[image]".to_owned()),
                other => self.set_aside(other),
            }
        }
        texts
    }

    /// Counts a record in the user's role whose `kind` the reader does not know. See
    /// [`Transcript::set_aside`](carry_core::Transcript::set_aside).
    pub fn set_aside(&mut self, kind: &str) {
        if !self.is_in_subagent() {
            self.transcript.set_aside(kind);
        }
    }
}
