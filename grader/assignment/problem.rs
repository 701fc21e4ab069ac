//! An error in a TOML file of the author's, told with its line, its cause and the nearest valid word.

use std::ops::Range;

use anyhow::anyhow;
use toml::Spanned;

use super::advice::advice;
use crate::formats::slips::unknown_and_known;
use crate::model::values::Id;
use crate::support::text::{one_line, shorten};

const MAX_LINE_SHOWN: usize = 200;

pub struct Problem {
    /// The bytes of the file that are wrong, if the problem has a place.
    pub span: Option<Range<usize>>,
    pub cause: String,
}

impl Problem {
    pub fn at(span: Range<usize>, cause: impl Into<String>) -> Self {
        Self {
            span: Some(span),
            cause: cause.into(),
        }
    }

    /// Makes a problem of the group that has this `id`.
    pub fn in_group(id: &Spanned<Id>, cause: &str) -> Self {
        Self::at(id.span(), format!("group `{}`: {cause}", id.get_ref().0))
    }

    pub fn of_whole_file(cause: impl Into<String>) -> Self {
        Self {
            span: None,
            cause: cause.into(),
        }
    }

    /// Makes an error that names `file` and quotes the line of its `text` that is wrong.
    pub fn located(self, file: &str, text: &str) -> anyhow::Error {
        let cause = self.cause;
        let Some(span) = self.span.filter(|span| span.end > 0) else {
            return anyhow!("{file}: {cause}");
        };
        let before = text.bytes().take(span.start);
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        error_on_line(file, text, line, &cause)
    }
}

/// Makes an error that names `file` and quotes this `line` of its `text`. Lines count from 1.
pub fn error_on_line(file: &str, text: &str, line: usize, cause: &str) -> anyhow::Error {
    let quoted = text.lines().nth(line - 1).unwrap_or_default();
    let shown = one_line(&shorten(quoted, MAX_LINE_SHOWN));
    anyhow!("{file}, line {line}: {cause}\n  | {shown}")
}

impl From<toml::de::Error> for Problem {
    fn from(error: toml::de::Error) -> Self {
        let mut cause = in_our_terms(error.message());
        if let Some(advice) = advice_on(&cause) {
            cause = cause.replacen(", expected", &format!("; {advice} Expected"), 1);
        }
        Self {
            span: error.span(),
            cause,
        }
    }
}

/// Replaces serde's terms in `message`. Only its opening is changed, since the rest quotes what the author wrote.
fn in_our_terms(message: &str) -> String {
    let quotation_start = message.find(['`', '"']).unwrap_or(message.len());
    let (opening, rest) = message.split_at(quotation_start);
    opening.replace("field", "key").replace("variant", "value") + rest
}

/// Returns advice if serde's `message` is about an unknown key or value.
fn advice_on(message: &str) -> Option<String> {
    if !message.starts_with("unknown") {
        return None;
    }
    let (unknown, valid) = unknown_and_known(message)?;
    advice(unknown, &valid)
}
