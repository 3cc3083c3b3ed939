//! Decides which assistant goes next, and when.

use std::time::Duration;

use carry_core::{Limit, Timestamp};

/// How long an assistant rests when its record does not say when the limit resets.
const UNKNOWN_REST: Duration = Duration::from_secs(15 * 60);
/// An assistant that meets a limit this soon after it came back from one has not really been reset.
const RELAPSE: Duration = Duration::from_secs(5 * 60);
/// The least rest after one relapse. It doubles with each further one, up to [`UNKNOWN_REST`].
const RELAPSE_REST: Duration = Duration::from_secs(60);

/// Assistants that take turns, known by their places in the user's list.
///
/// ```
/// use carry_core::{Limit, Timestamp};
/// use carry_providers::Rota;
///
/// let at = |minute: i64| Timestamp::from_millis(minute * 60_000);
/// let mut rota = Rota::new(2);
/// assert_eq!(rota.after(Limit::new(at(10), Some(at(90))), at(10)), (1, at(10)));
/// assert_eq!(rota.after(Limit::new(at(30), Some(at(300))), at(30)), (0, at(90)));
/// ```
#[derive(Clone, Debug)]
pub struct Rota {
    seats: Vec<Seat>,
    current: usize,
    /// When the current turn was to begin.
    began: Timestamp,
}

#[derive(Clone, Copy, Debug, Default)]
struct Seat {
    /// `None` until it has met a limit.
    free_at: Option<Timestamp>,
    relapses: u32,
}

impl Rota {
    /// A rota of at least one assistant, of which the first is at work.
    pub fn new(assistants: usize) -> Self {
        Self { seats: vec![Seat::default(); assistants.max(1)], current: 0, began: Timestamp::default() }
    }

    /// Notes that the assistant at work has met `limit`. Gives the next in the list that is free or else the one that
    /// will be first, with the time at which it is.
    pub fn after(&mut self, limit: Limit, now: Timestamp) -> (usize, Timestamp) {
        let seat = &mut self.seats[self.current];
        let is_relapse = seat.free_at.is_some() && now.since(self.began) < RELAPSE;
        seat.relapses = if is_relapse { seat.relapses + 1 } else { 0 };
        let least = if is_relapse {
            UNKNOWN_REST.min(RELAPSE_REST * (1 << (seat.relapses - 1).min(8)))
        } else {
            Duration::ZERO
        };
        seat.free_at = Some(limit.resets.unwrap_or(now.plus(UNKNOWN_REST)).max(now.plus(least)));

        let count = self.seats.len();
        let in_turn = (1..=count).map(|step| (self.current + step) % count);
        let turns = in_turn.map(|place| (place, self.seats[place].free_at.map_or(now, |time| time.max(now))));
        (self.current, self.began) = turns.min_by_key(|(_, time)| *time).unwrap_or((0, now));
        (self.current, self.began)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(minute: i64) -> Timestamp {
        Timestamp::from_millis(minute * 60_000)
    }

    fn after(rota: &mut Rota, now: i64, resets: Option<i64>) -> (usize, i64) {
        let (next, time) = rota.after(Limit::new(at(now), resets.map(at)), at(now));
        (next, time.millis() / 60_000)
    }

    #[test]
    fn the_next_in_the_list_goes_before_one_that_is_free_again() {
        let mut rota = Rota::new(3);
        assert_eq!(after(&mut rota, 10, Some(11)), (1, 10));
        assert_eq!(after(&mut rota, 50, Some(400)), (2, 50));
        assert_eq!(after(&mut rota, 60, Some(200)), (0, 60));
        assert_eq!(after(&mut rota, 90, Some(300)), (2, 200), "all are limited, and the third resets first");
    }

    #[test]
    fn a_limit_with_no_time_is_tried_again_after_a_rest() {
        let mut rota = Rota::new(2);
        assert_eq!(after(&mut rota, 10, None), (1, 10));
        assert_eq!(after(&mut rota, 12, Some(600)), (0, 25));
    }

    #[test]
    fn a_reset_that_does_not_hold_is_waited_for_ever_longer() {
        let (mut rota, mut now) = (Rota::new(1), 100);
        let waits = [(); 8].map(|()| {
            let (_, next) = after(&mut rota, now, Some(now - 1));
            next - std::mem::replace(&mut now, next)
        });
        assert_eq!(waits, [0, 1, 2, 4, 8, 15, 15, 15]);
        assert_eq!(after(&mut rota, now + 60, Some(0)), (0, now + 60), "an hour's work clears the count");
    }
}
