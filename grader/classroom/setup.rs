//! All that a report depends on, beside the submission. Reports belong in one class only if their setups agree.
//!
//! A cache key also holds paths and the times of files. A setup has neither, so it is the same on two
//! machines that have the same tools.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::engine::prepare::PreparedAssignment;
use crate::engine::{Feedback, ProgramLoader};
use crate::languages::{Language, Toolchain, ToolchainFinder};
use crate::submission::Intake;
use crate::support::sync::lock;
use crate::support::text::{one_line, quote};

/// This names the release, and tells apart any two builds from different sources.
pub const GRADER: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    "+",
    env!("FAIRDICE_GRADING_FINGERPRINT"),
    env!("FAIRDICE_PRESENTING_FINGERPRINT")
);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    grader: String,
    /// This names the operating system and the kind of processor.
    system: String,
    assignment_name: String,
    /// Each of the assignment's files has its digest here, by path.
    files: BTreeMap<String, String>,
    pub seed: u64,
    /// This is a digest of the prepared cases, with the answers that the reference gave.
    cases: String,
    pub takes_executables: bool,
    pub is_marks_only: bool,
    /// This has the version of the tools for each language that was needed.
    toolchains: BTreeMap<String, String>,
}

/// The first thing in which two setups differ.
#[derive(Debug, PartialEq, Eq)]
pub enum Difference {
    Grader,
    Assignment {
        names: [String; 2],
    },
    File {
        path: String,
    },
    Seed,
    System {
        names: [String; 2],
    },
    Toolchain {
        language: String,
        versions: [String; 2],
    },
    Cases,
    Option {
        flag: &'static str,
    },
}

impl Setup {
    /// Describes a run, with no toolchains yet.
    pub fn of(
        prepared: &PreparedAssignment<'_>,
        loader: ProgramLoader<'_>,
        intake: Intake<'_>,
    ) -> Self {
        let assignment = prepared.assignment;
        let mut files = BTreeMap::new();
        for (path, bytes) in assignment.files.iter().chain(&assignment.outside_files) {
            files.insert(
                path.clone(),
                format!("{:.32}", blake3::hash(bytes).to_hex()),
            );
        }
        Self {
            grader: GRADER.to_owned(),
            system: format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH),
            assignment_name: assignment.name().to_owned(),
            files,
            seed: prepared.seed,
            cases: prepared.key().hex(),
            takes_executables: intake.executables,
            is_marks_only: loader.feedback == Feedback::MarksOnly,
            toolchains: BTreeMap::new(),
        }
    }

    /// Adds the version of each toolchain that has been `used`.
    pub fn note_toolchains(&mut self, used: &UsedToolchains<'_>) -> Result<()> {
        for (name, language) in lock(&used.languages).iter() {
            let [version, _place] = used.finder.of(language)?.describe();
            self.toolchains.insert((*name).to_owned(), version);
        }
        Ok(())
    }

    /// Takes over the toolchains of a setup that agrees with this one.
    pub fn join(&mut self, other: &Self) {
        self.toolchains.extend(other.toolchains.clone());
    }

    pub fn has_every_language_of(&self, other: &Self) -> bool {
        let mut languages = other.toolchains.keys();
        languages.all(|language| self.toolchains.contains_key(language))
    }

    /// Finds what keeps the two from agreeing. A cause is looked for before its effects.
    pub fn difference_from(&self, other: &Self) -> Option<Difference> {
        if self.grader != other.grader {
            return Some(Difference::Grader);
        }
        if self.assignment_name != other.assignment_name {
            let names = [self, other].map(|setup| setup.assignment_name.clone());
            return Some(Difference::Assignment { names });
        }
        let mut paths = self.files.keys().chain(other.files.keys());
        if let Some(path) = paths.find(|&path| self.files.get(path) != other.files.get(path)) {
            return Some(Difference::File { path: path.clone() });
        }
        if self.seed != other.seed {
            return Some(Difference::Seed);
        }
        if let Some(difference) = self.difference_in_tools(other) {
            return Some(difference);
        }
        if self.cases != other.cases {
            return Some(Difference::Cases);
        }
        if self.takes_executables != other.takes_executables {
            return Some(Difference::Option {
                flag: "--executables",
            });
        }
        if self.is_marks_only != other.is_marks_only {
            return Some(Difference::Option {
                flag: "--marks-only",
            });
        }
        None
    }

    /// A language that only one of the two has needed makes no difference.
    fn difference_in_tools(&self, other: &Self) -> Option<Difference> {
        if self.system != other.system {
            let names = [self, other].map(|setup| setup.system.clone());
            return Some(Difference::System { names });
        }
        for (language, version) in &self.toolchains {
            if let Some(other_version) = other.toolchains.get(language)
                && other_version != version
            {
                return Some(Difference::Toolchain {
                    language: language.clone(),
                    versions: [version.clone(), other_version.clone()],
                });
            }
        }
        None
    }
}

impl Difference {
    /// Ends a sentence whose subject is the two things that differ. A seed is secret, and is not shown.
    pub fn words(&self) -> String {
        match self {
            Self::Grader => "have different versions of the grader".to_owned(),
            Self::Assignment { names: [a, b] } => {
                format!("have different assignments, {} and {}", quote(a), quote(b))
            }
            Self::File { path } => format!(
                "have different versions of the assignment, which differ in {}",
                one_line(path)
            ),
            Self::Seed => "have different seeds".to_owned(),
            Self::System { names: [a, b] } => {
                format!("have toolchains for different systems, {a} and {b}")
            }
            Self::Toolchain {
                language,
                versions: [a, b],
            } => format!(
                "have different toolchains for {language}, `{}` and `{}`",
                one_line(a),
                one_line(b)
            ),
            Self::Cases => "have different cases, because a generator or the reference of the \
                 assignment printed something else"
                .to_owned(),
            Self::Option { flag } => format!("differ in {flag}"),
        }
    }
}

/// Finds toolchains as another finder does, and remembers which were found.
pub struct UsedToolchains<'a> {
    finder: &'a dyn ToolchainFinder,
    languages: Mutex<BTreeMap<&'static str, &'static Language>>,
}

impl<'a> UsedToolchains<'a> {
    pub fn new(finder: &'a dyn ToolchainFinder) -> Self {
        Self {
            finder,
            languages: Mutex::default(),
        }
    }
}

impl ToolchainFinder for UsedToolchains<'_> {
    fn of(&self, language: &'static Language) -> Result<Arc<dyn Toolchain + '_>> {
        let toolchain = self.finder.of(language)?;
        lock(&self.languages).insert(language.name(), language);
        Ok(toolchain)
    }

    fn is_chosen(&self, language: &Language) -> bool {
        self.finder.is_chosen(language)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_tools(tools: &[(&str, &str)]) -> Setup {
        let mut setup = Setup::default();
        for &(language, version) in tools {
            setup.toolchains.insert(language.into(), version.into());
        }
        setup
    }

    #[test]
    fn only_the_toolchains_that_both_have_needed_are_compared() {
        let both = with_tools(&[("C", "gcc 12"), ("Python", "3.11")]);
        assert_eq!(both.difference_from(&with_tools(&[("C", "gcc 12")])), None);
        assert_eq!(both.difference_from(&with_tools(&[])), None);
        let wanted = Difference::Toolchain {
            language: "Python".into(),
            versions: ["3.11".into(), "3.12".into()],
        };
        let newer = with_tools(&[("Python", "3.12")]);
        assert_eq!(both.difference_from(&newer), Some(wanted));
    }

    #[test]
    fn a_cause_is_named_and_not_the_cases_that_it_changes() {
        let usual = Setup::default();
        let mut changed = Setup {
            cases: "other".into(),
            ..Setup::default()
        };
        assert_eq!(usual.difference_from(&changed), Some(Difference::Cases));
        changed.seed = 7;
        assert_eq!(usual.difference_from(&changed), Some(Difference::Seed));
        changed.files.insert("run.log".into(), "digest".into());
        let path = "run.log".to_owned();
        assert_eq!(
            usual.difference_from(&changed),
            Some(Difference::File { path })
        );
    }
}
