//! The `[edits]` table of a manifest: what the search for a repair must know beside `queries/edits.scm`.
//!
//! In each form, `$` stands for the expression or the name that is edited.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Editing {
    pub blocks: Blocks,
    /// Names and operators that beginners take for one another.
    pub confusions: Vec<Vec<String>>,
    /// The forms that a value may have been meant to have.
    pub conversions: Vec<String>,
    /// The forms that the left side of a division or a product may have been meant to have.
    pub casts: Vec<String>,
    /// The form of a test's opposite.
    pub negation: String,
    /// A very small and a very large number.
    pub extremes: Vec<String>,
    /// The forms of a variable that a function may have been meant to return.
    pub return_forms: Vec<String>,
    /// The constants that a function may have been meant to return.
    pub return_constants: Vec<String>,
    /// The form of a statement that leaves a function if a parameter is empty. A value to return follows it.
    pub guard: Option<String>,
    pub guard_values: Vec<String>,
    /// The form of a statement that ends a string in an array of characters.
    pub terminator: Option<String>,
    /// A statement that ends the main program well.
    pub exit: Option<String>,
    /// The compiler's flags for the warnings that show an edit to be ill-typed.
    pub type_warnings: Vec<String>,
    /// The values that a total, a list or a flag starts with.
    pub starting_values: Vec<String>,
    /// Words of the statements that print.
    pub printers: Vec<String>,
    /// Words of the statements that add to a list or a total.
    pub collectors: Vec<String>,
    /// Words of the expressions that read input.
    pub readers: Vec<String>,
    /// A statement that ends a line of output.
    pub line_break: String,
    /// Names that look like the program's variables, and are not.
    pub not_variables: Vec<String>,
    /// What goes before a field's name in a method.
    pub field_prefix: String,
    /// A class lists its fields. Otherwise a field is known by being used with `field_prefix`.
    pub declares_fields: bool,

    /// The start of the names `at`, `step`, `edit` and `exit`. `{file}` is the index of the source file.
    pub probe_prefix: String,
    /// Text that declares those names, for before a file's first definition.
    pub probe_declarations: String,
    /// A file of the language's folder that defines them, for a source file's end.
    /// The name in `probe_prefix` gets the file's index there too.
    pub probe_definitions: Option<String>,
    /// Many edits can go into one build, each behind a switch.
    pub shares_builds: bool,

    /// What a run and a build cost, in about milliseconds. Searches are bounded by these, and not by a clock.
    pub run_cost: usize,
    pub build_cost: usize,
    /// What a suite's framework adds to a run, and what the slowest of its frameworks does.
    pub suite_cost: usize,
    pub slow_suite_cost: usize,
    /// How many runs in a batch cost as much as a plain one, if its runtime can run trials in batches.
    pub batch_gain: Option<usize>,
    /// Those batches can hold trials of a suite too.
    pub batches_suites: bool,
    /// About as many steps as a program takes in a twentieth of a second.
    pub many_steps: u64,
}

/// How a language says where a block ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blocks {
    #[default]
    Braces,
    Indented,
}

impl Blocks {
    /// Returns the statement that does nothing.
    pub fn empty_statement(self) -> &'static str {
        match self {
            Self::Braces => ";",
            Self::Indented => "pass",
        }
    }

    /// Returns what ends a simple statement.
    pub fn statement_end(self) -> &'static str {
        match self {
            Self::Braces => ";",
            Self::Indented => "",
        }
    }

    pub fn else_if(self) -> &'static str {
        match self {
            Self::Braces => "else if",
            Self::Indented => "elif",
        }
    }
}
