//! What Gemini CLI and its fork Qwen Code have in common: messages made of the Gemini API's parts, the tools, and the
//! text that both add in the user's role. Their session files differ, so each has a reader of its own.

mod background;
mod calls;
mod messages;
mod results;
mod tools;

use serde::Deserialize;

pub(crate) use self::calls::Calls;
pub(crate) use self::messages::{UserMessage, summary};
pub(crate) use self::results::Reported;
use crate::kit::jsonl::{Json, List, Object};

/// The content of a message.
pub(crate) type Parts<'a> = List<'a, Part<'a>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(crate) struct Part<'a> {
    pub(crate) text: Json<'a>,
    /// Marks `text` as reasoning.
    pub(crate) thought: Json<'a>,
    pub(crate) function_call: Object<Function<'a>>,
    pub(crate) function_response: Object<Function<'a>>,
    inline_data: Object<Media<'a>>,
    file_data: Object<Media<'a>>,
}

/// A call, with `args`, or its result, with `response`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Function<'a> {
    pub(crate) id: Json<'a>,
    pub(crate) name: Json<'a>,
    pub(crate) args: Json<'a>,
    pub(crate) response: Object<Response<'a>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Response<'a> {
    output: Json<'a>,
    error: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Media<'a> {
    mime_type: Json<'a>,
}

impl<'a> Parts<'a> {
    pub(crate) fn calls(&self) -> impl Iterator<Item = &Function<'a>> {
        self.items.iter().map(|part| &*part.function_call).filter(|call| call.name.exists())
    }

    pub(crate) fn results(&self) -> impl Iterator<Item = &Function<'a>> {
        self.items.iter().map(|part| &*part.function_response).filter(|result| result.name.or(result.id).exists())
    }

    /// The kind of a part that may hold the user's words and is not read: a recording, or one of an unknown shape.
    pub(crate) fn unknown_kind(&self) -> Option<&'static str> {
        // What stands beside a result is the tool's own.
        if self.results().next().is_some() {
            return None;
        }
        self.items.iter().filter(|part| !part.text.or(part.function_call.name).exists()).find_map(|part| {
            match part.inline_data.mime_type.or(part.file_data.mime_type).word() {
                "" => Some("part"),
                media => media.starts_with("audio/").then_some("audio"),
            }
        })
    }

    /// What the model said, without its reasoning.
    pub(crate) fn spoken(&self) -> String {
        self.text.to_string() + &self.texts(false)
    }

    pub(crate) fn reasoning(&self) -> String {
        self.texts(true)
    }

    fn texts(&self, thought: bool) -> String {
        self.items.iter().filter(|part| part.thought.is_true() == thought).map(|part| part.text.text()).collect()
    }
}
