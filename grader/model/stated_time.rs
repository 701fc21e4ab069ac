//! A time that may or may not have come with its offset from UTC.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

/// A time as a person or a platform states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatedTime {
    /// The time has no offset, and is what the course's clocks showed.
    Local(DateTime),
    /// The time came with an offset.
    Absolute(Timestamp),
}

impl StatedTime {
    /// Places the time in `zone`. A time that the clocks show twice, or skip, is taken as the later
    /// of its two meanings, which favours the student when it is a deadline.
    pub(super) fn in_zone(self, zone: &TimeZone) -> Option<ZonedDateTime> {
        let instant = match self {
            Self::Local(time) => zone.to_ambiguous_timestamp(time).later().ok()?,
            Self::Absolute(time) => time,
        };
        Some(instant.to_zoned_datetime(zone.clone()))
    }

    /// Returns the earlier meaning of the time, which favours a student who handed in then.
    pub(super) fn earliest(self, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::Local(time) => zone.to_ambiguous_timestamp(time).earlier().ok(),
            Self::Absolute(time) => Some(time),
        }
    }
}
