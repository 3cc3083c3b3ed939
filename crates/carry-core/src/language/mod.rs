//! Every guess about what words mean. The rest of the crate asks here, and has no list of words or patterns of its own
//! for what people and assistants say.

mod excerpt;
mod notes;
mod pastes;
mod questions;
mod quotations;
mod replies;
mod rules;
mod talk;
mod topics;

pub(crate) use self::excerpt::{Worth, excerpt};
pub use self::notes::NOTE_REQUEST;
pub(crate) use self::notes::{Note, notes_in, without_notes};
pub(crate) use self::pastes::{Piece, split_pastes};
pub(crate) use self::questions::{closing_questions, crux, is_choice, is_go_ahead, is_offer, picks};
pub(crate) use self::quotations::own_prose;
pub(crate) use self::replies::{announces_work, choices_in, dead_ends_in, falls_short};
pub(crate) use self::rules::{
    Reach, RuleIndex, TakeBack, has_an_end, lasting_reach, quoted_rule, reach, rules_in, rules_quoted, speaks_of,
    take_backs_in, wording,
};
pub(crate) use self::talk::{
    goes_on, is_an_answer, is_bare, is_routine, is_small_talk, is_thanks, is_verdict, needs_context,
    withdraws_last_message,
};
pub(crate) use self::topics::{is_alike, topics};
