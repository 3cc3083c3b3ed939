//! The ways in which a turn ends without an answer.

use carry_core::{EventKind, Limit, Stop};

use super::Dialogue;
use crate::kit::limits::{LONG_WAIT, limit_in};
use crate::kit::text::api_failure;

impl Dialogue<'_> {
    /// Adds that the user stopped the assistant.
    pub fn interrupt(&mut self) {
        if !self.is_in_subagent() {
            self.interrupt_calls();
            self.ends_in_reply = false;
            // One who gives up on retries was stopped by what caused them.
            if self.failure.is_none() {
                self.transcript.push(EventKind::Stop(Stop::Interrupt));
            }
        }
    }

    /// Adds a failed request to the model, after which the client gave up. Its HTTP `status` may be known.
    pub fn fail(&mut self, message: &str, status: Option<u16>) {
        if self.is_in_subagent() {
            return;
        }
        self.goes_on();
        self.ends_in_reply = false;
        let stop = api_failure(message, status);
        self.outline.limit = (stop == Stop::RateLimit).then(|| limit_in(message, self.time));
        self.failure = Some(self.transcript.push(EventKind::Stop(stop)));
    }

    /// Says that the client tries the failed request again after `wait_millis`. Only a long wait counts as a limit.
    pub fn retries(&mut self, wait_millis: u64) {
        let wait = std::time::Duration::from_millis(wait_millis);
        let long = self.outline.limit.filter(|_| wait > LONG_WAIT);
        self.outline.limit = long.map(|limit| Limit::new(limit.met, Some(limit.met.plus(wait))));
    }

    /// Adds that the last reply was cut off at the most tokens that the model may write. Like a failure, this is taken
    /// back if the model goes on.
    pub fn ran_out_of_tokens(&mut self) {
        self.fail("The reply was cut off at the model's limit of output tokens.", None);
    }

    /// Adds that the client stopped the turn for having taken too many steps.
    pub fn ran_out_of_steps(&mut self) {
        self.fail("The turn reached the client's limit of steps before the work was done.", None);
    }

    /// Says that the turn has not ended, and that no record says why. It may still be at work, or its client may be gone.
    pub fn left_unfinished(&mut self) {
        if !self.is_in_subagent() && std::mem::take(&mut self.ends_in_reply) {
            self.transcript.push(EventKind::Stop(Stop::Unfinished));
        }
    }
}
