//! Points in time, to the millisecond.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

/// 9999-12-31T23:59:59.999Z, the last time that RFC 3339 can write.
const LAST: i64 = 253_402_300_799_999;

/// A point in time. It displays and serializes as RFC 3339 in UTC: `2026-12-25T16:28:00.000Z`. A binary format
/// gets [its milliseconds](Self::millis).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// No time is earlier.
    pub(crate) const BEGINNING: Self = Self(0);
    /// No time is later.
    pub(crate) const END: Self = Self(LAST);

    /// From milliseconds since 1970, held to the years 1970 to 9999.
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(0, LAST))
    }

    /// The same from seconds.
    pub fn from_seconds(seconds: i64) -> Self {
        Self::from_millis(seconds.saturating_mul(1000))
    }

    /// Reads RFC 3339, with any offset, also as `+0100`.
    pub fn parse(text: &str) -> Option<Self> {
        let time = OffsetDateTime::parse(text, &Rfc3339).ok().or_else(|| {
            // `%z` gives an offset without its colon.
            let (hours, minutes) = text.split_at_checked(text.len().checked_sub(2)?)?;
            OffsetDateTime::parse(&format!("{hours}:{minutes}"), &Rfc3339).ok()
        })?;
        Some(Self::from_millis(time.unix_timestamp() * 1000 + i64::from(time.millisecond())))
    }

    /// Milliseconds since 1970.
    pub fn millis(self) -> i64 {
        self.0
    }

    /// The time from `earlier` to this one, or zero if it is not earlier.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.0 - earlier.0).max(0).unsigned_abs())
    }

    /// The time that is `wait` later.
    pub fn plus(self, wait: Duration) -> Self {
        self.plus_millis(wait.as_millis().try_into().unwrap_or(i64::MAX))
    }

    /// This time, moved by some milliseconds.
    pub(crate) fn plus_millis(self, millis: i64) -> Self {
        Self::from_millis(self.0.saturating_add(millis))
    }

    /// The day in UTC: `2026-12-25`.
    pub fn date(self) -> String {
        self.utc().date().to_string()
    }

    /// How long before `now` this was, in one short unit: `5m ago`.
    pub fn ago(self, now: Self) -> String {
        match now.since(self).as_secs() / 60 {
            0 => "just now".to_owned(),
            minutes @ 1..60 => format!("{minutes}m ago"),
            minutes @ 60..1440 => format!("{}h ago", minutes / 60),
            minutes => format!("{}d ago", minutes / 1440),
        }
    }

    /// To the minute, for people: `2026-12-25 16:28 UTC`.
    pub fn minute(self) -> String {
        let time = self.utc();
        format!("{} {:02}:{:02} UTC", time.date(), time.hour(), time.minute())
    }

    fn utc(self) -> OffsetDateTime {
        OffsetDateTime::UNIX_EPOCH + time::Duration::milliseconds(self.0)
    }
}

pub(crate) fn days(days: u32) -> Duration {
    Duration::from_secs(u64::from(days) * 86_400)
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        let millis = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        Self::from_millis(millis.try_into().unwrap_or(LAST))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.utc();
        let (hour, minute, second, milli) = time.to_hms_milli();
        write!(f, "{}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z", time.date())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { serializer.serialize_i64(self.0) }
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return i64::deserialize(deserializer).map(Self::from_millis);
        }
        deserializer.deserialize_str(TimeVisitor)
    }
}

/// Reads a time without copying its text.
struct TimeVisitor;

impl serde::de::Visitor<'_> for TimeVisitor {
    type Value = Timestamp;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an RFC 3339 time")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Timestamp, E> {
        Timestamp::parse(text).ok_or_else(|| E::custom("not an RFC 3339 time"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_offset_is_written_in_utc() {
        let time = Timestamp::parse("2026-12-25T00:30:00.5+01:00").unwrap();
        assert_eq!(time.to_string(), "2026-12-24T23:30:00.500Z");
        assert_eq!(time.minute(), "2026-12-24 23:30 UTC");
        assert_eq!(Timestamp::parse("2026-12-25T00:30:00.5+0100"), Some(time));
    }

    #[test]
    fn extreme_values_still_display() {
        assert_eq!(Timestamp::from_millis(i64::MAX).date(), "9999-12-31");
        assert_eq!(Timestamp::from_millis(i64::MIN).date(), "1970-01-01");
    }

    #[test]
    fn age_uses_the_largest_whole_unit() {
        let age = |minutes: i64| Timestamp::from_millis(0).ago(Timestamp::from_millis(minutes * 60_000));
        assert_eq!([age(0), age(5), age(130), age(3000)], ["just now", "5m ago", "2h ago", "2d ago"]);
    }
}
