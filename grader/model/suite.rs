//! A course's own tests, and what their framework reports of them.
//!
//! A listener of ours inside the framework writes each event as a `test` record of the trailer. Its fields are the
//! run's token, the event, and the name of a test.
//!
//! | Event | Further fields | Means |
//! |---|---|---|
//! | `found` | Its weight or nothing, then `hidden` or `should-fail` where it is so | The framework will run it |
//! | `disabled` | | It was found, but the author has turned it off |
//! | `started` | | |
//! | `passed` | | The author may also have expected it to fail, and it did |
//! | `failed` | The message, the share that it earns all the same, and the assertion's `FILE:LINE` | |
//! | `threw` | | The student's code threw what the `thrown` and `frame` records before this one say |
//! | `skipped` | | It skipped as it ran |
//! | `broken` | The message | Something failed outside the tests whose names start so, or with no name outside all |
//! | `meddled` | | In place of the name: what the student's code did |
//! | `needs` | | In place of the name: a library that the suite imports and that is not installed |

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::model::AuthorCode;

/// The tests of one group.
#[derive(Debug)]
pub struct Suite {
    pub kind: SuiteKind,
    /// The author's files. A suite that is a command or is check50's has files only in `beside`.
    pub code: AuthorCode,
    /// Whether the suite is kept from students.
    pub is_hidden: bool,
    /// A hash of all the other fields. Suites are compared and hashed by it, because every case of
    /// a suite is hashed and the files can be large.
    digest: blake3::Hash,
}

impl Suite {
    /// Makes a suite that students may see.
    pub fn new(kind: SuiteKind, code: AuthorCode) -> Self {
        let suite = Self {
            kind,
            code,
            is_hidden: false,
            digest: blake3::hash(b""),
        };
        suite.with_fresh_digest()
    }

    /// Returns the same suite, kept from students.
    pub fn hidden(mut self) -> Self {
        self.is_hidden = true;
        self.with_fresh_digest()
    }

    /// Returns the same suite with other files.
    pub fn with_code(&self, code: AuthorCode) -> Self {
        let kind = self.kind.clone();
        Self {
            kind,
            code,
            ..*self
        }
        .with_fresh_digest()
    }

    fn with_fresh_digest(mut self) -> Self {
        let Self {
            kind,
            code,
            is_hidden,
            ..
        } = &self;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{kind:?} {is_hidden} {}", code.files.len()).as_bytes());
        for file in code.all() {
            hasher
                .update(format!("\0{}\0{}\0", file.path, file.bytes.len()).as_bytes())
                .update(&file.bytes);
        }
        self.digest = hasher.finalize();
        self
    }

    /// Returns the text that marks the names of canaries. A canary is a test of ours that must
    /// fail, which shows that assertions and reporting still work.
    pub fn canary(&self) -> String {
        format!("test_{:.8}", self.digest.to_hex())
    }
}

impl PartialEq for Suite {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Suite {}

impl Hash for Suite {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.as_bytes().hash(state);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum SuiteKind {
    /// Files of tests that a framework runs.
    Framework,
    /// The examples in the documentation of the author's copy of a student's file.
    Examples,
    /// A shell command, and how it says what it found.
    Command { line: String, telling: Telling },
    /// The checks that check50 finds in this folder of the assignment. It is empty for the top.
    Check50 { folder: String },
}

/// How a command says what it found.
#[derive(Clone, Debug, PartialEq)]
pub enum Telling {
    ExitStatus,
    /// It leaves reports of its tests, in the files that match this pattern.
    Reports(String),
    /// It prints a score, which this regular expression finds. That is `out_of` so much, unless it says otherwise.
    Score {
        pattern: String,
        out_of: f64,
    },
}

/// Which tests of a suite are run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    AllBut(Vec<String>),
    Only(String),
    /// The tests are listed, and none is run. Stand-ins take the place of the student's files that
    /// are named here. If none is named, they take the place of any file that is missing.
    None {
        stand_ins: Vec<String>,
    },
}

impl Selection {
    pub const ALL: Self = Self::AllBut(Vec::new());
}

/// A test that every submission is held to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedTest {
    pub name: String,
    /// The weight that the suite gives the test, if it gives one.
    pub weight: Option<Weight>,
    pub is_hidden: bool,
    /// Whether the author expects the test to fail, in which case it earns nothing.
    pub should_fail: bool,
}

/// A case's share of its group, relative to the weights of the other cases.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Weight(pub f64);

impl Hash for Weight {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl ListedTest {
    pub fn have_weights(tests: &[Self]) -> bool {
        tests
            .iter()
            .any(|test| test.weight.is_some_and(|weight| weight.0 > 0.0))
    }

    /// Returns the weight of each of `tests`. Where some have one, those with none count for nothing, as on Gradescope.
    pub fn weights(tests: &[Self]) -> Vec<Weight> {
        let has_weights = Self::have_weights(tests);
        let all_should_fail = tests.iter().all(|test| test.should_fail);
        let mut weights = Vec::new();
        for test in tests {
            let weight = if test.should_fail && !all_should_fail {
                Weight(0.0)
            } else if has_weights {
                test.weight.unwrap_or(Weight(0.0))
            } else {
                Weight(1.0)
            };
            weights.push(weight);
        }
        weights
    }
}
