//! Every guess about what words mean. The rest of the crate asks here, and has no list of words or patterns of its own
//! for what people and assistants say.

mod choosing;
mod endings;
mod excerpt;
mod goals;
mod highlights;
mod notes;
mod pastes;
mod patterns;
mod questions;
mod quotations;
mod replies;
mod reporting;
mod rules;
mod talk;
mod topics;
mod turnings;
mod undoing;

pub(crate) use self::choosing::{picks_in, reason_after, without_reason};
pub(crate) use self::endings::{
    announces_work, awaited_in, falls_short, is_about_committing, left_open_in, offered_in,
};
pub(crate) use self::excerpt::{Worth, excerpt};
pub(crate) use self::goals::{
    asks_for_a_label, command_states_a_task, is_aside, may_be_a_chore, only_asks, states_a_task,
};
pub(crate) use self::highlights::highlights;
pub use self::notes::NOTE_REQUEST;
pub(crate) use self::notes::{Note, notes_in, without_notes};
pub(crate) use self::pastes::{Piece, split_pastes};
pub(crate) use self::questions::{closing_questions, crux, is_choice, is_decision, is_offer, picks, takes_yes_or_no};
pub(crate) use self::quotations::own_prose;
pub(crate) use self::replies::{cause_in, choices_in, dead_ends_in, gist};
pub(crate) use self::reporting::{
    Report, asks_to_try, explanation_in, is_chatter, is_undecided, tells_of_git, wishes_in, without_advice,
};
pub(crate) use self::rules::{
    Reach, RuleIndex, TakeBack, has_an_end, lasting_reach, quoted_rule, reach, rules_in, rules_quoted, speaks_of,
    take_backs_in, wording,
};
pub(crate) use self::talk::{
    goes_on, is_an_answer, is_bare, is_routine, is_small_talk, is_thanks, is_verdict, needs_context, needs_its_reply,
    points_back, withdraws_last_message,
};
pub(crate) use self::topics::{is_alike, shared_topics, topics};
pub(crate) use self::turnings::{Bearing, Turning, gone_back_to, without_turning};
pub(crate) use self::undoing::{Rethink, UndoOrder, asks_to_redo, is_a_pick, is_incidental, undoing_in};
