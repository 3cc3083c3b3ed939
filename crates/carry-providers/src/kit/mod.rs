//! The parts from which carry's own providers are built, for use in yours.
//!
//! Nothing here is required: a provider only has to implement the traits of [`carry_core`]. With the kit, its code can
//! be limited to what is particular to its assistant.
//!
//! | To | Use |
//! |---|---|
//! | Make a whole `Source` of one function that says what each record means | [`store`], [`dialogue`] |
//! | Find session files, and an editor's folders | [`files`], [`editors`] |
//! | Read JSON and JSON Lines in bounded memory, with damaged lines salvaged | [`jsonl`] |
//! | Read a database that its client may be writing to | `sqlite`, with the feature of that name |
//! | Describe a session, and follow it from folder to folder | [`outline`] |
//! | Say what each tool is for, as a table | [`tools`], [`edits`] |
//! | Pair calls with their results | [`calls`] |
//! | Get the text of an edit from arguments or a diff | [`hunks`] |
//! | Take a client's wrapping off a message | [`tags`], [`text`] |
//! | Tell the user's words from what plugins and hooks write in their place | [`typed`] |
//! | Read from a refusal when a limit resets | [`limits`] |
//! | Start and resume the assistant, as a table row | [`launch`], [`copies`] |
//! | Write another assistant's conversation as one of its own | [`history`] |
//! | Read hook payloads and answer them, as a table | [`hooks`] |
//! | Describe what `carry install` writes | [`setup`] |

pub mod calls;
pub mod copies;
pub mod dialogue;
pub(crate) mod document;
pub mod editors;
pub mod edits;
pub mod files;
pub mod hash;
pub mod history;
pub mod hooks;
pub mod hunks;
pub mod jsonl;
pub mod launch;
pub mod limits;
pub mod outline;
pub mod setup;
#[cfg(feature = "sqlite")]
pub mod sqlite;
pub mod store;
pub mod tags;
pub mod text;
pub mod tools;
pub mod typed;
