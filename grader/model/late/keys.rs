//! Reads the `[late]` table from `assignment.toml`, and checks it.

use std::sync::OnceLock;

use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use jiff::{Span, SpanRelativeTo, ZonedDateTime};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Amount, CountingAttempt, LatePolicy};
use crate::model::StatedTime;
use crate::model::values::text_of;
use crate::support::text::{nearest, quote};

/// The largest penalty that can be given in marks.
const MAX_MARKS: f64 = 1e6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    deadline: toml::Value,
    zone: Option<String>,
    grace: Option<toml::Value>,
    per_day: Option<toml::Value>,
    most: Option<toml::Value>,
    #[serde(default)]
    attempts: CountingAttempt,
}

impl<'de> Deserialize<'de> for LatePolicy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let keys = Keys::deserialize(deserializer)?;
        Self::try_from(keys).map_err(D::Error::custom)
    }
}

impl TryFrom<Keys> for LatePolicy {
    type Error = String;

    fn try_from(keys: Keys) -> Result<Self, String> {
        let zone = keys.zone.as_deref().map(named_zone).transpose()?;
        let deadline = deadline(&text_of(&keys.deadline), zone.as_ref())?;
        let possible_zones = match zone {
            Some(zone) => OnceLock::from(vec![zone]),
            None => OnceLock::new(),
        };
        let grace = match &keys.grace {
            Some(grace) => length_of_time(&text_of(grace)).ok_or(
                "`grace` is a length of time with its unit, such as \"15m\" or \"1h 30m\"",
            )?,
            None => Span::new(),
        };
        let per_day = keys.per_day.as_ref().map(Amount::read).transpose()?;
        let most = keys.most.as_ref().map(Amount::read).transpose()?;
        Ok(Self {
            deadline,
            possible_zones,
            grace,
            per_day: per_day.unwrap_or(Amount::Marks(0.0)),
            most,
            attempts: keys.attempts,
        })
    }
}

/// Looks up a zone, or suggests the one that was meant. The zone database is built into the
/// program, so that every machine gives the same marks.
fn named_zone(name: &str) -> Result<TimeZone, String> {
    let database = jiff::tz::db();
    if let Some(zone) = database.get(name).ok().filter(|zone| !zone.is_unknown()) {
        return Ok(zone);
    }
    let names: Vec<String> = database.available().map(|name| name.to_string()).collect();
    let city = format!("/{}", name.replace(' ', "_").to_lowercase());
    let likely = names
        .iter()
        .map(String::as_str)
        .find(|known| known.to_lowercase().ends_with(&city))
        .or_else(|| nearest(name, names.iter().map(String::as_str)));
    Err(format!(
        "there is no zone {}; did you mean {}?",
        quote(name),
        quote(likely.unwrap_or("UTC"))
    ))
}

/// Reads the `deadline` key, which needs either an offset or the course's `zone`.
fn deadline(text: &str, zone: Option<&TimeZone>) -> Result<ZonedDateTime, String> {
    const INCOMPLETE: &str = "`deadline` needs a date, a time and its zone, as in 2026-10-05T23:59:00 \
        with `zone = \"America/New_York\"`";
    let pieces = Pieces::parse(text).map_err(|_| INCOMPLETE)?;
    let local = pieces.date().to_datetime(pieces.time().ok_or(INCOMPLETE)?);
    let Some(offset) = pieces.to_numeric_offset() else {
        return zone
            .and_then(|zone| StatedTime::Local(local).in_zone(zone))
            .ok_or(INCOMPLETE.into());
    };
    let instant = offset.to_timestamp(local).map_err(|_| INCOMPLETE)?;
    let deadline = instant.to_zoned_datetime(zone.cloned().unwrap_or(offset.to_time_zone()));
    // An offset that was copied from before a change of the clocks would move the deadline by an hour.
    if offset != deadline.offset() && offset != Offset::UTC {
        return Err(format!(
            "`deadline` has the offset {offset}, but `zone` is at {} then; leave the offset out",
            deadline.offset()
        ));
    }
    Ok(deadline)
}

/// Reads a length of time such as `1h 30m`. Only zero may go without a unit.
fn length_of_time(text: &str) -> Option<Span> {
    let span: Span = if text == "0" {
        Span::new()
    } else {
        text.trim().to_lowercase().parse().ok()?
    };
    let length = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    if length.is_negative() {
        None
    } else {
        Some(span)
    }
}

fn number_up_to(text: &str, most: f64) -> Option<f64> {
    let number = text.trim().parse().ok();
    number.filter(|number| (0.0..=most).contains(number))
}

impl Amount {
    fn read(value: &toml::Value) -> Result<Self, &'static str> {
        let text = text_of(value);
        let amount = match text.trim().strip_suffix('%') {
            Some(percent) => number_up_to(percent, 100.0).map(Self::Percent),
            None => number_up_to(&text, MAX_MARKS).map(Self::Marks),
        };
        amount.ok_or("`per_day` and `most` are marks, or a percentage such as \"10%\"")
    }
}
