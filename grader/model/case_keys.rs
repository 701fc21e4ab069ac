//! The keys of one case, in `assignment.toml` or in a file of its own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::values::{Within, Word};
use crate::model::{Case, Expected, Pattern, Start, WrittenStep};
use crate::support::text::{pattern, quote};

/// The most arguments that a case may have, and the most phrases under one key.
const MAX_ITEMS: usize = 100;
const MAX_NAME_BYTES: usize = 200;
const MAX_STEPS: usize = 1000;
/// The word for any exit status but 0.
const FAILURE: &str = "failure";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CaseKeys {
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Word>,
    pub stdin: Option<String>,
    pub stdout: Option<String>,
    pub contains: Option<Phrases>,
    pub matches: Option<Pattern>,
    pub prompts: Option<Phrases>,
    pub stderr_contains: Option<Phrases>,
    pub lacks: Option<Phrases>,
    pub exit_status: Option<ExitStatus>,
    pub weight: Option<Within<0, 1_000_000>>,
    pub hint: Option<Word>,
    pub dialogue: Option<Vec<WrittenStep>>,
    pub setup: Option<Word>,
    pub call: Option<Word>,
    pub returns: Option<Word>,
    pub raises: Option<Word>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub writes: BTreeMap<String, String>,
}

impl CaseKeys {
    /// Says what is wrong with these keys, if anything is.
    pub fn problem(&self) -> Option<String> {
        if self.args.len() > MAX_ITEMS {
            return Some(format!("`args` may hold {MAX_ITEMS} words"));
        }
        let mut paths = self.files.keys().chain(self.writes.keys());
        if let Some(path) = paths.find(|path| !is_inside_folder(path)) {
            return Some(format!(
                "{} is not a path inside the program's folder",
                quote(path)
            ));
        }
        if let Some(name) = &self.name
            && !is_file_name(name)
        {
            return Some("its `name` must do as the name of a file".into());
        }
        if let Some(steps) = &self.dialogue {
            if !(1..=MAX_STEPS).contains(&steps.len()) {
                return Some(format!("a `dialogue` has from 1 to {MAX_STEPS} steps"));
            }
            if self.stdin.is_some() {
                return Some("it has both `stdin` and a `dialogue`; keep one".into());
            }
        }
        if let (Some(wanted), Some(unwanted)) = (&self.contains, &self.lacks)
            && let Some(text) = wanted.0.iter().find(|text| unwanted.0.contains(text))
        {
            return Some(format!(
                "{} is in both `contains` and `lacks`, so no program can pass",
                quote(text)
            ));
        }
        self.call_problem().map(str::to_owned)
    }

    /// Says what is wrong with `call` and the keys that go with it, if anything is.
    fn call_problem(&self) -> Option<&'static str> {
        let needs_call = self.returns.is_some() || self.raises.is_some() || self.setup.is_some();
        if needs_call && self.call.is_none() {
            return Some("`returns`, `raises` and `setup` need a `call`");
        }
        if self.returns.is_some() && self.raises.is_some() {
            return Some("it has both `returns` and `raises`; keep one");
        }
        if let Some(raises) = &self.raises
            && exception_name(&raises.0).is_none()
        {
            return Some(
                "`raises` takes the name of one class of exception, such as `ValueError`, with no message",
            );
        }
        if self.call.is_some() && (!self.args.is_empty() || self.exit_status.is_some()) {
            return Some("a `call` has no `args` and no `exit_status`");
        }
        None
    }

    /// Returns the keys that describe `case`, except for its name, its standard input, its whole
    /// output and its files.
    pub fn of(case: &Case) -> Self {
        let expected = &case.expected;
        let mut keys = Self {
            args: case.invocation.args.iter().cloned().map(Word).collect(),
            contains: Phrases::unless_empty(&expected.contains),
            matches: expected.matches.clone(),
            prompts: Phrases::unless_empty(&expected.prompts),
            stderr_contains: Phrases::unless_empty(&expected.stderr_contains),
            lacks: Phrases::unless_empty(&expected.lacks),
            exit_status: ExitStatus::of(expected),
            hint: case.hint.clone().map(Word),
            returns: expected.returns.clone().map(Word),
            raises: expected.raises.clone().map(Word),
            ..Self::default()
        };
        // The weight of one of a course's tests comes from its suite, and is no key.
        if !matches!(case.invocation.start, Start::Tests(..)) {
            keys.weight = case.weight.map(|weight| Within(weight.0));
        }
        if !expected.dialogue.is_empty() {
            keys.dialogue = Some(expected.dialogue.iter().cloned().map(WrittenStep).collect());
        }
        if let Start::Call(call) = &case.invocation.start {
            keys.call = Some(Word(call.expression.clone()));
            if !call.setup.is_empty() {
                keys.setup = Some(Word(call.setup.clone()));
            }
        }
        keys
    }

    /// Writes the keys as TOML.
    pub fn text(&self) -> String {
        toml::to_string(self).unwrap_or_default()
    }
}

/// Whether `path` is relative and never leaves the folder that it starts from.
fn is_inside_folder(path: &str) -> bool {
    let has_only_names = path.split('/').all(|step| !matches!(step, "" | "." | ".."));
    has_only_names && !path.contains(['\\', '\0'])
}

fn is_file_name(name: &str) -> bool {
    is_inside_folder(name) && !name.contains('/') && name.len() <= MAX_NAME_BYTES
}

/// Returns the class that a `raises` names, without its package, its namespace or its arguments.
pub fn exception_name(raises: &str) -> Option<String> {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\s*(?:const\s+)?(?:\w*(?:\.|::|\$))*(\w+)(?:<.*>)?(?:\s+const)?\s*(\*?)&?\s*$")
    });
    let found = TYPE.captures(raises)?;
    let (_, [class, pointer_star]) = found.extract();
    Some(format!("{class}{pointer_star}"))
}

/// How a program must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "toml::Value")]
pub enum ExitStatus {
    Exactly(u8),
    /// The program ends with any status but 0, or aborts.
    Failure,
}

impl ExitStatus {
    fn of(expected: &Expected) -> Option<Self> {
        if expected.must_fail {
            return Some(Self::Failure);
        }
        expected
            .exit_status
            .map(|status| Self::Exactly(status as u8))
    }
}

impl TryFrom<toml::Value> for ExitStatus {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        if value.as_str() == Some(FAILURE) {
            return Ok(Self::Failure);
        }
        match value.as_integer().map(u8::try_from) {
            Some(Ok(status)) => Ok(Self::Exactly(status)),
            _ => Err("`exit_status` is a number from 0 to 255, or \"failure\""),
        }
    }
}

impl From<ExitStatus> for toml::Value {
    fn from(status: ExitStatus) -> Self {
        match status {
            ExitStatus::Exactly(status) => status.into(),
            ExitStatus::Failure => FAILURE.into(),
        }
    }
}

/// Texts that an output must hold or lack. The author may write one text or a list.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Phrases(pub Vec<String>);

impl Phrases {
    fn unless_empty(phrases: &[String]) -> Option<Self> {
        if phrases.is_empty() {
            None
        } else {
            Some(Self(phrases.to_vec()))
        }
    }
}

impl TryFrom<toml::Value> for Phrases {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let items = match value {
            toml::Value::Array(items) => items,
            single => vec![single],
        };
        let mut phrases = Vec::new();
        for item in items {
            phrases.push(Word::try_from(item)?.0);
        }
        let has_blank = phrases.iter().any(|phrase| phrase.trim().is_empty());
        if has_blank || !(1..=MAX_ITEMS).contains(&phrases.len()) {
            return Err(format!(
                "give from 1 to {MAX_ITEMS} texts, none of them blank"
            ));
        }
        Ok(Self(phrases))
    }
}
