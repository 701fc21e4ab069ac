//! The `[late]` table, and what it costs to hand in at a given time.

mod keys;

use std::sync::OnceLock;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, ZonedDateTime};
use serde::Deserialize;

use super::adjustment::Change;
use super::stated_time::StatedTime;

/// Which of a student's attempts gives their mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CountingAttempt {
    #[default]
    Last,
    /// The attempt with the highest mark after its penalty counts.
    Best,
}

#[derive(Debug)]
pub struct LatePolicy {
    /// The deadline is in the course's `zone`, or else at the offset that it was written with.
    pub deadline: ZonedDateTime,
    /// The zones that the course could be in: its `zone`, or else all that have the deadline's offset.
    possible_zones: OnceLock<Vec<TimeZone>>,
    grace: Span,
    per_day: Amount,
    most: Option<Amount>,
    pub attempts: CountingAttempt,
}

/// The size of a penalty. A percentage is of the marks that the student has earned.
#[derive(Clone, Copy, Debug)]
enum Amount {
    Marks(f64),
    Percent(f64),
}

impl Amount {
    /// Returns the amount in marks, for a student who has earned `earned`.
    fn of(self, earned: f64) -> f64 {
        match self {
            Self::Marks(marks) => marks,
            Self::Percent(percent) => earned * percent / 100.0,
        }
    }
}

impl LatePolicy {
    /// Counts the days of the local calendar that have begun since the deadline. Work that comes
    /// within the grace is zero days late.
    ///
    /// Returns `None` if the count depends on a change of the clocks, and the table has no `zone`
    /// to say whether there was one.
    pub fn days_late(&self, deadline: StatedTime, submitted: StatedTime) -> Option<u64> {
        let days = self.days_late_in(self.deadline.time_zone(), deadline, submitted)?;
        let agrees = |zone| self.days_late_in(zone, deadline, submitted) == Some(days);
        if self.possible_zones().iter().all(agrees) {
            Some(days)
        } else {
            None
        }
    }

    fn days_late_in(
        &self,
        zone: &TimeZone,
        deadline: StatedTime,
        submitted: StatedTime,
    ) -> Option<u64> {
        let deadline = deadline.in_zone(zone)?;
        let submitted = submitted.earliest(zone)?;
        // A deadline covers its minute, so this is the first moment that is late.
        let rest_of_minute = SignedDuration::from_secs(60 - i64::from(deadline.second()))
            - SignedDuration::from_nanos(deadline.subsec_nanosecond().into());
        let closing = deadline.checked_add(rest_of_minute).ok()?;
        // A grace that runs past the end of the calendar is never over.
        let Ok(end_of_grace) = closing.checked_add(self.grace) else {
            return Some(0);
        };
        if submitted < end_of_grace.timestamp() {
            return Some(0);
        }
        let submitted = submitted.to_zoned_datetime(zone.clone());
        let since = closing.until((jiff::Unit::Day, &submitted)).ok()?;
        Some(u64::from(since.get_days().unsigned_abs()) + 1)
    }

    fn possible_zones(&self) -> &[TimeZone] {
        self.possible_zones.get_or_init(|| {
            let database = jiff::tz::db();
            let zones = database
                .available()
                .filter_map(|name| database.get(name.as_str()).ok());
            zones
                .filter(|zone| zone.to_offset(self.deadline.timestamp()) == self.deadline.offset())
                .collect()
        })
    }

    /// Returns the penalty for being `days` late with a mark of `earned`, if that costs anything.
    pub fn penalty(&self, days: u64, earned: f64) -> Option<Change> {
        let days = days as f64;
        let most = self.most.unwrap_or(Amount::Percent(100.0));
        if let (Amount::Percent(per_day), Amount::Percent(most)) = (self.per_day, most) {
            let percent = most.min(per_day * days);
            return (percent > 0.0).then_some(Change::PenaltyPercent(percent));
        }
        let marks = most.of(earned).min(self.per_day.of(earned) * days);
        (marks > 0.0).then_some(Change::Penalty(marks))
    }

    /// Returns what the course's clocks showed at `time`.
    pub fn local(&self, time: StatedTime) -> DateTime {
        match time {
            StatedTime::Local(time) => time,
            StatedTime::Absolute(time) => self.deadline.time_zone().to_datetime(time),
        }
    }

    /// Writes `time` as a person would type it. There is no offset, since that could become wrong
    /// when the person changes the date.
    pub fn typed(&self, time: StatedTime) -> String {
        let time = self.local(time);
        let format = if time.second() == 0 { "%F %R" } else { "%F %T" };
        time.strftime(format).to_string()
    }

    /// Writes `time` as the course's clocks showed it, followed by their offset.
    pub fn shown(&self, time: StatedTime) -> String {
        let zone = self.deadline.time_zone();
        let instant = time.earliest(zone).unwrap_or(self.deadline.timestamp());
        let zoned = instant.to_zoned_datetime(zone.clone());
        format!("{} {}", self.typed(time), zoned.strftime("%:z"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AUTUMN: &str = "deadline = 2026-10-30T23:59:00-04:00";
    const NEW_YORK: &str = "zone = 'America/New_York'";

    fn policy(keys: &str) -> Result<LatePolicy, toml::de::Error> {
        toml::from_str(&format!("deadline = 2026-10-05T23:59:00+08:00\n{keys}"))
    }

    fn stated(text: &str) -> StatedTime {
        text.parse().map_or_else(
            |_| StatedTime::Local(text.parse().unwrap()),
            StatedTime::Absolute,
        )
    }

    fn days(keys: &[&str], submitted: &str) -> Option<u64> {
        let policy: LatePolicy = toml::from_str(&keys.join("\n")).unwrap();
        policy.days_late(
            StatedTime::Absolute(policy.deadline.timestamp()),
            stated(submitted),
        )
    }

    #[test]
    fn a_deadline_its_grace_and_each_day_cover_their_last_minute() {
        for (grace, submitted, wanted) in [
            ("0", "2026-10-30T23:59:59.9", 0),
            ("0", "2026-10-31T00:00:00", 1),
            ("0", "2026-10-31T23:59:59", 1),
            ("0", "2026-11-01T00:00:00", 2),
            ("15m", "2026-10-31T00:14:59", 0),
            ("15m", "2026-10-31T00:15:00", 1),
            ("15m", "2026-11-01T00:05:00", 2),
            ("2d", "2026-11-01T23:59:30", 0),
        ] {
            let grace = format!("grace = '{grace}'");
            assert_eq!(
                days(&[AUTUMN, NEW_YORK, &grace], submitted),
                Some(wanted),
                "{grace} {submitted}"
            );
        }
    }

    #[test]
    fn days_are_those_of_the_local_calendar() {
        let spring = "deadline = 2026-03-06T23:59:00";
        for (deadline, submitted, wanted) in [
            (AUTUMN, "2026-11-01T23:30:00-05:00", 2),
            (AUTUMN, "2026-11-02T04:59:59Z", 2),
            (AUTUMN, "2026-11-02T05:00:00Z", 3),
            (AUTUMN, "2026-11-01T01:30:00", 2),
            (spring, "2026-03-08T23:59:00-04:00", 2),
            (spring, "2026-03-09T00:30:00-04:00", 3),
            ("deadline = 2026-10-31T03:59:00Z", "2026-11-01T23:30:00", 2),
        ] {
            assert_eq!(
                days(&[deadline, NEW_YORK], submitted),
                Some(wanted),
                "{submitted}"
            );
        }
    }

    #[test]
    fn without_a_zone_a_count_that_depends_on_it_is_not_guessed() {
        assert_eq!(days(&[AUTUMN], "2026-11-01T23:30:00-05:00"), None);
        assert_eq!(days(&[AUTUMN], "2026-11-01T12:00:00-05:00"), Some(2));
        assert_eq!(days(&[AUTUMN], "2026-11-01T23:30:00"), Some(2));
    }

    #[test]
    fn times_are_shown_on_the_courses_clocks() {
        let policy: LatePolicy = toml::from_str(&format!("{AUTUMN}\n{NEW_YORK}")).unwrap();
        assert_eq!(
            policy.shown(stated("2026-10-30T23:59")),
            "2026-10-30 23:59 -04:00"
        );
        assert_eq!(
            policy.shown(stated("2026-11-03T04:59:30Z")),
            "2026-11-02 23:59:30 -05:00"
        );
    }

    #[test]
    fn a_wrong_zone_is_refused_with_its_cure() {
        for (zone, cure) in [
            ("America/NewYork", "did you mean \"America/New_York\""),
            ("Hong Kong", "did you mean \"Asia/Hong_Kong\""),
            ("Europe/Berlin", "leave the offset out"),
        ] {
            let error = policy(&format!("zone = '{zone}'")).unwrap_err();
            assert!(error.message().contains(cure), "{error}");
        }
    }

    #[test]
    fn a_cap_holds_in_either_unit() {
        let cost = |keys| format!("{:?}", policy(keys).unwrap().penalty(7, 40.0));
        assert_eq!(
            cost("per_day = '10%'\nmost = '50%'"),
            "Some(PenaltyPercent(50.0))"
        );
        assert_eq!(cost("per_day = '10%'\nmost = 5"), "Some(Penalty(5.0))");
        assert_eq!(cost("per_day = 4\nmost = '50%'"), "Some(Penalty(20.0))");
        assert_eq!(cost(""), "None");
    }

    #[test]
    fn a_deadline_needs_its_zone_and_a_grace_its_unit() {
        assert!(
            toml::from_str::<LatePolicy>("deadline = 2026-10-05T23:59:00")
                .unwrap_err()
                .message()
                .contains("zone")
        );
        assert!(policy("grace = 15").unwrap_err().message().contains("unit"));
    }
}
