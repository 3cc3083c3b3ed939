//! Words when a limit resets, in the user's own time zone.

use carry_core::{Session, Timestamp};
use jiff::tz::TimeZone;

const DAY_SECONDS: u64 = 24 * 60 * 60;

/// `22:20` for a time within a day of `now`, and otherwise `Jan 3 09:00`.
pub(crate) fn clock(time: Timestamp, now: Timestamp) -> String {
    let is_near = time.since(now).max(now.since(time)).as_secs() < DAY_SECONDS;
    let local = jiff::Timestamp::from_millisecond(time.millis()).map(|time| time.to_zoned_datetime(TimeZone::system()));
    local.map_or_else(
        |_| time.minute(),
        |local| local.strftime(if is_near { "%H:%M" } else { "%b %-d %H:%M" }).to_string(),
    )
}

/// The time from `now` to `time` in its two largest units, rounded up to the second: `1h 05m`.
pub(crate) fn time_left(time: Timestamp, now: Timestamp) -> String {
    let seconds = time.since(now).as_millis().div_ceil(1000);
    match (seconds / 86_400, seconds / 3_600 % 24, seconds / 60 % 60, seconds % 60) {
        (0, 0, 0, seconds) => format!("{seconds}s"),
        (0, 0, minutes, seconds) => format!("{minutes}m {seconds:02}s"),
        (0, hours, minutes, _) => format!("{hours}h {minutes:02}m"),
        (days, hours, ..) => format!("{days}d {hours}h"),
    }
}

/// `resets at 22:20 (in 58m 10s)`, or `was reset at 22:20`.
pub(crate) fn reset(time: Timestamp, now: Timestamp) -> String {
    match time > now {
        true => format!("resets at {} (in {})", clock(time, now), time_left(time, now)),
        false => format!("was reset at {}", clock(time, now)),
    }
}

/// `limit until 22:20`, while a limit is known to hold.
pub(crate) fn holding(resets: Option<Timestamp>, now: Timestamp) -> Option<String> {
    resets.filter(|resets| *resets > now).map(|resets| format!("limit until {}", clock(resets, now)))
}

/// A session's name in a list, after a mark while the limit that stopped it holds.
pub(crate) fn marked(session: &Session, name: &str, now: Timestamp) -> String {
    match holding(session.limit.and_then(|limit| limit.resets), now) {
        Some(limit) => format!("[{limit}] {name}"),
        None => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_has_two_units() {
        let left = |millis| time_left(Timestamp::from_millis(millis), Timestamp::default());
        assert_eq!([0, 4_200, 65_000, 3_900_000, 180_000_000].map(left), ["0s", "5s", "1m 05s", "1h 05m", "2d 2h"]);
    }
}
