//! The `[trace]` table of a manifest: the code that makes a program tell of its steps, beside `queries/trace.scm`.
//!
//! In each form, `{probe}` stands for the probe's number, `{file}` for the index of the source file, and `{call}` for
//! the number of the call that is under way.

use serde::Deserialize;

use super::pattern::Pattern;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Tracing {
    /// A file whose text goes before a source's first definition. Its path starts from `languages/`.
    pub declarations: Option<String>,
    /// A file whose text goes at a source's end. There, `FairdiceTrace` gets the index of the source file.
    pub definitions: Option<String>,
    /// The statement that starts a function, and gives the call its number.
    pub enter: String,
    /// The expression that tells that a step begins.
    pub begin: String,
    /// The expression that tells that a step has ended. `{values}` stands for the form of each variable.
    pub end: String,
    /// The form of the variable `{name}`, unless the query gives it another.
    pub value: String,
    /// What takes the place of a condition. It holds `{begin}`, `{end}`, and the condition itself as `{test}`.
    pub test: String,
    /// What takes the place of `{name}` where a variable is read that may have no value.
    pub read: String,

    /// A source with this text runs several things at once, so its steps have no order.
    pub concurrent: Option<Pattern>,
    /// A line with this text takes its value straight from the input.
    pub input: Option<Pattern>,
    /// What a line with this text gives cannot be worked out by reading the program.
    pub chance: Option<Pattern>,
}
