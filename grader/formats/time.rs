//! A date and a time of day, as platforms and people write them.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use crate::support::text::{pattern, quote};

static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(:[0-9.]+|[ap]m)\s*(?:z|(?:utc|gmt)?\s*(?:([-+])([0-9]{1,2}):?([0-9]{2})?)|utc|gmt)$")
});
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) (?:^|[\sT,]) (?:at\s+)? ([0-9]{1,2}) (?: :([0-9]{2}) (?::([0-9]{2})(?:\.[0-9]+)?)? \s*(?:([ap])\.?m\.?)? | \s*([ap])\.?m\.? ) $",
    )
});
static DASHED_CLOCK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([0-9]{4}-[0-9]{2}-[0-9]{2})-([0-9]{2})-([0-9]{2})-([0-9]{2})$"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+|[a-z]{3,}"));
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Without a zone of its own it is in `zone`. Without a time of day it is at `usual_time`, if there is one.
pub fn parse(text: &str, zone: &TimeZone, usual_time: Option<Time>) -> Result<Timestamp> {
    let unreadable = || format!("{} is not a date and time such as 2026-10-05 23:59", quote(text));
    let whole: String = text.trim().nfkc().collect();
    let whole = DASHED_CLOCK.replace(&whole, "$1 $2:$3:$4");
    let number = |found: &Captures<'_>, index| {
        found.get(index).and_then(|digits| digits.as_str().parse::<i8>().ok()).unwrap_or(0)
    };
    let offset = ZONE.captures(&whole).map(|found| {
        let sign = if found.get(2).is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
        Offset::from_seconds(sign * (3600 * i32::from(number(&found, 3)) + 60 * i32::from(number(&found, 4))))
    });
    let local = ZONE.replace(&whole, "$1");
    let time = CLOCK.captures(&local).map(|found| {
        let hour = match found.get(4).or(found.get(5)) {
            Some(half) => {
                number(&found, 1) % 12 + if half.as_str().eq_ignore_ascii_case("p") { 12 } else { 0 }
            }
            None => number(&found, 1),
        };
        Time::new(hour, number(&found, 2), number(&found, 3), 0)
    });
    let day = CLOCK.replace(&local, "").to_lowercase();
    let date = match dates(&day)[..] {
        [] => bail!(unreadable()),
        [first, second] if first != second => {
            bail!("{} could be {first} or {second}; write the year first, as here", quote(text))
        }
        [date, ..] => date,
    };
    let time = time
        .transpose()
        .ok()
        .with_context(unreadable)?
        .or(usual_time)
        .with_context(|| format!("{} needs a time of day", quote(text)))?;
    let zone = offset.transpose().ok().with_context(unreadable)?.map_or(zone.clone(), Offset::to_time_zone);
    Ok(date.to_datetime(time).to_zoned_datetime(zone)?.timestamp())
}

/// Each day that `text` could mean.
fn dates(text: &str) -> Vec<Date> {
    let words: Vec<_> = WORD.find_iter(text).map(|word| word.as_str()).collect();
    let month = words.iter().find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)));
    let numbers: Vec<i16> = words.iter().filter_map(|word| word.parse().ok()).collect();
    let readings = match (month.map(|index| index as i16 + 1), &numbers[..]) {
        (Some(month), &[year @ 1000..=9999, day] | &[day, year])
        | (None, &[year @ 1000..=9999, month, day]) => {
            vec![[year, month, day]]
        }
        (None, &[day, month, year]) if text.contains('.') => vec![[year, month, day]],
        (None, &[first, second, year]) => vec![[year, first, second], [year, second, first]],
        _ => Vec::new(),
    };
    let date = |[year, month, day]: [i16; 3]| {
        Date::new(if year < 100 { year + 2000 } else { year }, month.try_into().ok()?, day.try_into().ok()?)
            .ok()
    };
    readings.into_iter().filter_map(date).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        parse(text, &jiff::tz::offset(8).to_time_zone(), None)
            .map_or_else(|error| error.to_string(), |time| time.to_string())
    }

    #[test]
    fn every_spelling_gives_the_same_moment() {
        for text in [
            "2026-10-25 21:05",
            "2026-10-25T21:05:00+08:00",
            "2026-10-25-21-05-00",
            "2026-10-25 13:05:00.250000000 Z",
            "2026-10-25 05:05:00 -0800",
            "Sunday, 25 October 2026, 9:05 PM",
            "Oct 25th, 2026 at 9:05pm",
            "25/10/2026 21:05",
            "10/25/26 9:05\u{202f}PM",
            "25.10.2026 21:05",
            "2026/10/25 13:05 UTC",
            "25-Oct-26 21:05",
        ] {
            assert_eq!(read(text), "2026-10-25T13:05:00Z", "{text}");
        }
    }

    #[test]
    fn a_doubtful_one_is_refused_with_its_cause() {
        for (text, cause) in [
            ("5/10/2026 21:05", "could be 2026-05-10 or 2026-10-05"),
            ("2026-10-05", "needs a time of day"),
            ("2026-10-05 25:00", "is not a date"),
            ("2026-10-05 10:00 EST", "is not a date"),
            ("soon", "is not a date"),
        ] {
            assert!(read(text).contains(cause), "{text}: {}", read(text));
        }
    }
}
