//! The changes that commands make to the record, as functions that add facts to a [`Draft`]. None of them writes a
//! file.

mod branches;
mod briefs;
mod continuations;
mod copied;
mod edited;
mod forget;
mod import;
mod imported_entries;
mod intake;
mod keep_edits;
mod log;
mod merge_search;
mod merges;
mod notes;
mod prepare;
mod reversals;
mod reword;
mod rules;
mod saved_again;
mod starts;
mod statements;
mod summary;
mod take_backs;
mod task_starts;
mod tasks;

pub(crate) use self::branches::{follow, stored_branch};
pub(crate) use self::briefs::{ask, set_goal, take_brief, take_from_memory_file, warn_of_edit};
pub(crate) use self::copied::{Words, strike_copied};
pub(crate) use self::edited::{take_edited, take_saved};
pub(crate) use self::forget::{Traces, clear_merged_items, forget, release_reversals, user_rules_from};
pub(crate) use self::import::import;
pub(crate) use self::intake::{expire_transcripts, note_refusal, take_in};
pub(crate) use self::keep_edits::keep_edits;
pub(crate) use self::log::{decide, judge_log, revert, reverted_text};
pub(crate) use self::merges::{find_merges, import_branch};
pub(crate) use self::notes::match_notes;
pub(crate) use self::prepare::{Prepared, prepare};
pub(crate) use self::reword::{reword, reworded_entries};
pub(crate) use self::rules::{add_rule, drop_rules, edit_rule, judge_branch_rules, keep_rules};
pub(crate) use self::starts::{Due, due_at_start, note_launch};
pub use self::starts::{Start, StartReason};
pub(crate) use self::statements::is_masked_form;
pub(crate) use self::summary::{Coverage, given_notes, summary_request, take_summary};
pub(crate) use self::tasks::{add_overview, join, mark_up_to_date};
