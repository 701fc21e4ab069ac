//! The Status cell of Moodle's worksheet: remarks joined by ` - `, or by line breaks in old releases.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::text::pattern;

static BETWEEN_REMARKS: LazyLock<Regex> = LazyLock::new(|| pattern(r" - |[\r\n]"));
static YEAR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d{4}"));
static CLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d[:.h]\d\d"));
/// Words and a colon, as in `Extension granted until: `.
static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^\d:：]*[:：]"));
static LATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\blate\b"));

/// Whether `text` is one date and time, even in a language or calendar that we cannot read.
pub fn is_time(text: &str) -> bool {
    YEAR.is_match(text) && CLOCK.is_match(text) && !BETWEEN_REMARKS.is_match(text)
}

/// The end of an extension, as written. In every language, no other remark has a date.
pub fn extension(status: &str) -> Option<String> {
    let is_extension = |remark: &&str| YEAR.is_match(remark) || remark.contains("Extension granted");
    let remark = BETWEEN_REMARKS.split(status).find(is_extension)?;
    Some(LABEL.replace(remark, "").trim_matches([' ', '-']).to_owned())
}

pub fn is_status_with_extension(cell: &str) -> bool {
    BETWEEN_REMARKS.split(cell).skip(1).any(is_time)
}

pub fn says_late(status: &str) -> bool {
    LATE.is_match(status)
}
