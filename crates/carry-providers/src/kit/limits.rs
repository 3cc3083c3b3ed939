//! Reads from a service's refusal when its limit resets.
//!
//! ```
//! use carry_core::Timestamp;
//! use carry_providers::kit::limits::reset_in;
//!
//! let met = Timestamp::parse("2026-12-25T16:00:00Z").unwrap();
//! let resets = reset_in("Quota exceeded. Try again in 1h30m.", met).unwrap();
//! assert_eq!(resets.minute(), "2026-12-25 17:30 UTC");
//! ```

use std::sync::LazyLock;
use std::time::Duration;

use carry_core::{Limit, Timestamp};
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use regex::{Captures, Regex};

/// A retry that comes sooner than this is worth waiting for, and a later one counts as a limit.
pub const LONG_WAIT: Duration = Duration::from_secs(120);

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// A clock that is shown to the minute may be this far behind the refusal and still mean today.
const ROUNDING: Duration = Duration::from_secs(60);

static EPOCH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:limit reached\||"resets_at\\?": ?)([0-9]{10})"#));
static WAIT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:(?:try again|retry|resets?) (?:in|after)|wait) ((?:[0-9.]+ ?[a-z]+(?:,| and)? ?)+)"));
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9.]+) ?([a-z]+)"));
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let day = r"(?:(?<month>[a-z]{3})[a-z]* (?<day>[0-9]{1,2})[a-z]*,?(?: (?<year>[0-9]{4}))?(?: at)? )?";
    let time = r"(?<hour>[0-9]{1,2})(?::(?<minute>[0-9]{2}))? ?(?<half>[ap])m";
    pattern(&format!(r"(?:resets?|try again)(?: at| on)? {day}{time}(?: \((?<zone>[a-z0-9/_+-]+)\))?"))
});

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i-u){source}")).expect("the pattern is valid")
}

/// The limit that a request met at the time `met`, with the reset that the refusal's `message` names.
pub fn limit_in(message: &str, met: Option<Timestamp>) -> Limit {
    Limit::new(met.unwrap_or_default(), met.and_then(|met| reset_in(message, met)))
}

/// The time that `message` names for another try: as a wait, a time of day or seconds since 1970. A time of day with no
/// zone is taken in this machine's, since the client wrote it for the user.
pub fn reset_in(message: &str, met: Timestamp) -> Option<Timestamp> {
    let epoch = || Some(Timestamp::from_seconds(EPOCH.captures(message)?[1].parse().ok()?));
    let wait = || Some(met.plus(duration(&WAIT.captures(message)?[1])?));
    epoch().or_else(wait).or_else(|| next_time(&CLOCK.captures(message)?, met))
}

/// Adds up amounts such as `1h2m3.5s` or `2 days, 4 hours`.
fn duration(words: &str) -> Option<Duration> {
    let seconds = |amount: Captures| {
        let unit = match amount[2].to_lowercase().as_str() {
            "ms" => 0.001,
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hrs" | "hour" | "hours" => 3_600.0,
            "d" | "day" | "days" => 86_400.0,
            _ => return None,
        };
        Some(amount[1].parse::<f64>().ok()? * unit)
    };
    Duration::try_from_secs_f64(AMOUNT.captures_iter(words).map(seconds).sum::<Option<f64>>()?).ok()
}

/// The first time after `met` at which a clock and a calendar show what was captured.
fn next_time(shown: &Captures, met: Timestamp) -> Option<Timestamp> {
    let number = |name| shown.name(name).and_then(|digits| digits.as_str().parse::<i8>().ok());
    let zone = shown.name("zone").map_or_else(|| Ok(TimeZone::system()), |zone| TimeZone::get(zone.as_str())).ok()?;
    let hour = number("hour")? % 12 + if shown["half"].eq_ignore_ascii_case("p") { 12 } else { 0 };
    let time = Time::new(hour, number("minute").unwrap_or(0), 0, 0).ok()?;
    let today = jiff::Timestamp::from_millisecond(met.millis()).ok()?.to_zoned_datetime(zone.clone()).date();
    let days = match shown.name("month") {
        Some(name) => {
            let (_, month) = MONTHS.iter().zip(1..).find(|(month, _)| month.eq_ignore_ascii_case(name.as_str()))?;
            let year = shown.name("year").and_then(|year| year.as_str().parse().ok()).unwrap_or(today.year());
            let day = number("day")?;
            [year, year + 1].map(|year| Date::new(year, month, day).ok())
        }
        None => [Some(today), today.tomorrow().ok()],
    };
    let times = days.into_iter().flatten().filter_map(|day| day.to_datetime(time).to_zoned_datetime(zone.clone()).ok());
    times.map(|time| Timestamp::from_millis(time.timestamp().as_millisecond())).find(|time| time.plus(ROUNDING) > met)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reset(message: &str) -> Option<String> {
        reset_in(message, Timestamp::parse("2026-12-30T16:00:20Z").unwrap()).map(Timestamp::minute)
    }

    #[test]
    fn a_reset_is_read_in_each_of_its_forms() {
        for (message, expected) in [
            ("Claude AI usage limit reached|1798653600", "2026-12-30 18:00"),
            (r#"{"error": {"type": "usage_limit_reached", "resets_at": 1798653600}}"#, "2026-12-30 18:00"),
            ("Your quota will reset after 2h5m3.5s.", "2026-12-30 18:05"),
            ("Please retry in 50.7s.", "2026-12-30 16:01"),
            ("Try again in 2 days, 4 hours and 3 minutes.", "2027-01-01 20:03"),
            ("Please wait 1 hour 5 minutes for your limit to reset", "2026-12-30 17:05"),
            ("You've hit your limit · resets 9pm (Asia/Tbilisi)", "2026-12-30 17:00"),
            ("Limit reached · resets 11:30am (UTC)", "2026-12-31 11:30"),
            ("Your limit will reset at 12am (America/Lima).", "2026-12-31 05:00"),
            ("Weekly limit reached · resets Jan 3, 10am (Europe/Paris)", "2027-01-03 09:00"),
            ("Try again at Jan 2nd, 2027 4:05 PM (UTC).", "2027-01-02 16:05"),
            ("Try again at 4:00 PM (UTC).", "2026-12-30 16:00"),
        ] {
            assert_eq!(reset(message), Some(format!("{expected} UTC")), "{message}");
        }
    }

    #[test]
    fn what_names_no_time_gives_none() {
        for message in [
            "Rate limit reached. Please try again later.",
            "retried 5 times (total retry wait time: 5.48 seconds)",
            "Try again in 3 attempts",
            "resets 8pm (Middle/Earth)",
            "resets Feb 31, 8pm (UTC)",
            "Try again in 1e999999 days",
        ] {
            assert_eq!(reset(message), None, "{message}");
        }
    }
}
