//! The `[late]` table, and what it costs to hand in at a given time.

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ZonedDateTime};
use serde::Deserialize;

use super::Change;

const DAY_SECONDS: u64 = 86_400;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    deadline: toml::Value,
    grace: Option<toml::Value>,
    per_day: Option<toml::Value>,
    most: Option<toml::Value>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Keys")]
pub struct LatePolicy {
    /// Times that name no zone are read in this one's.
    pub deadline: ZonedDateTime,
    grace: SignedDuration,
    per_day: Amount,
    most: Option<Amount>,
}

#[derive(Clone, Copy, Debug)]
enum Amount {
    Marks(f64),
    Percent(f64),
}

impl TryFrom<Keys> for LatePolicy {
    type Error = String;

    fn try_from(keys: Keys) -> Result<Self, String> {
        let text = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let deadline = deadline(&text(&keys.deadline))
            .ok_or("`deadline` needs a date, a time and its zone, as in 2026-10-05T23:59:00+08:00")?;
        let grace = keys.grace.map_or(Some(SignedDuration::ZERO), |grace| duration(&text(&grace)));
        let amount = |value: toml::Value| {
            Amount::parse(&text(&value))
                .ok_or("`per_day` and `most` are marks, or a percentage such as \"10%\"")
        };
        Ok(Self {
            deadline,
            grace: grace.ok_or("`grace` is a length of time with its unit, such as \"15m\" or \"1h 30m\"")?,
            per_day: keys.per_day.map_or(Ok(Amount::Marks(0.0)), amount)?,
            most: keys.most.map(amount).transpose()?,
        })
    }
}

fn deadline(text: &str) -> Option<ZonedDateTime> {
    let offset = Pieces::parse(text).ok()?.to_numeric_offset().unwrap_or(Offset::UTC);
    Some(text.parse::<Timestamp>().ok()?.to_zoned_datetime(offset.to_time_zone()))
}

fn duration(text: &str) -> Option<SignedDuration> {
    let span: Span = if text == "0" { Span::new() } else { text.trim().to_lowercase().parse().ok()? };
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok().filter(|length| !length.is_negative())
}

impl Amount {
    fn parse(text: &str) -> Option<Self> {
        let number =
            |text: &str, most: f64| text.trim().parse().ok().filter(|value| (0.0..=most).contains(value));
        text.trim().strip_suffix('%').map_or_else(
            || number(text, 1e6).map(Self::Marks),
            |percent| number(percent, 100.0).map(Self::Percent),
        )
    }

    fn of(self, earned: f64) -> f64 {
        match self {
            Self::Marks(marks) => marks,
            Self::Percent(percent) => earned * percent / 100.0,
        }
    }
}

impl LatePolicy {
    /// The days begun since `deadline`, once the grace is over.
    pub fn days_late(&self, deadline: Timestamp, submitted: Timestamp) -> u64 {
        // Platforms show whole seconds, so a part of one makes nobody late.
        let over = submitted.as_second() - deadline.as_second();
        if over > self.grace.as_secs() { over.unsigned_abs().div_ceil(DAY_SECONDS) } else { 0 }
    }

    /// `None` if it costs nothing.
    pub fn penalty(&self, days: u64, earned: f64) -> Option<Change> {
        let (amount, change): (_, fn(f64) -> Change) =
            match (self.per_day, self.most.unwrap_or(Amount::Percent(100.0))) {
                (Amount::Percent(daily), Amount::Percent(most)) => {
                    (most.min(daily * days as f64), Change::PenaltyPercent)
                }
                (daily, most) => (most.of(earned).min(daily.of(earned) * days as f64), Change::Penalty),
            };
        (amount > 0.0).then(|| change(amount))
    }

    /// In the deadline's zone.
    pub fn shown(&self, time: Timestamp) -> String {
        let format = if time.as_second() % 60 == 0 { "%F %R %:z" } else { "%F %T %:z" };
        time.to_zoned_datetime(self.deadline.time_zone().clone()).strftime(format).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(keys: &str) -> Result<LatePolicy, toml::de::Error> {
        toml::from_str(&format!("deadline = 2026-10-05T23:59:00+08:00\n{keys}"))
    }

    #[test]
    fn days_are_counted_from_the_deadline_once_the_grace_is_over() {
        let policy = policy("grace = '15m'").unwrap();
        let deadline = policy.deadline.timestamp();
        let days = [-5, 0, 900, 901, 86_400, 86_401]
            .map(|seconds| policy.days_late(deadline, deadline + SignedDuration::from_secs(seconds)));
        assert_eq!(days, [0, 0, 0, 1, 1, 2]);
        assert_eq!(policy.shown(deadline), "2026-10-05 23:59 +08:00");
        assert_eq!(policy.shown(deadline + SignedDuration::from_secs(30)), "2026-10-05 23:59:30 +08:00");
    }

    #[test]
    fn a_cap_holds_in_either_unit() {
        let cost = |keys| format!("{:?}", policy(keys).unwrap().penalty(7, 40.0));
        assert_eq!(cost("per_day = '10%'\nmost = '50%'"), "Some(PenaltyPercent(50.0))");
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
