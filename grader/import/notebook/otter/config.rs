//! The settings in an Otter notebook's `# ASSIGNMENT CONFIG` cell that bear on marks or on files.

use anyhow::{Context, Result, bail, ensure};
use yaml_rust2::Yaml;

use crate::import::yaml::document;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestFormat {
    /// A test cell is an example for doctest, and must give its stored output.
    Examples,
    /// A test cell defines a function, which must raise nothing.
    Functions,
}

pub struct Config {
    pub format: TestFormat,
    pub files: Vec<String>,
    pub autograder_files: Vec<String>,
    pub requirements: Option<String>,
    /// What all the automatic tests together are scaled to.
    pub points_possible: Option<f64>,
    /// The code that Otter runs before each cell, to seed random numbers.
    pub seeding: Option<String>,
    /// The variable that holds the seed, with the value that students are given.
    pub students_seed: Option<(String, i64)>,
}

impl Config {
    pub fn read(text: &str) -> Result<Self> {
        let config = parse(text).context("its ASSIGNMENT CONFIG")?;
        let generate = &config["generate"];
        for (key, setting) in [
            ("config_file", &config["config_file"]),
            ("plugins", &config["plugins"]),
            ("plugins", &generate["plugins"]),
            ("score_threshold", &generate["score_threshold"]),
            ("grade_from_log", &generate["grade_from_log"]),
        ] {
            ensure!(
                !is_set(setting),
                "its `{key}` can change marks, and has no counterpart here"
            );
        }
        let seed = &config["seed"];
        let variable = seed["variable"].as_str();
        let seeding = match variable {
            Some(variable) => seeding(Some(variable), &seed["autograder_value"]),
            None => seeding(generate["seed_variable"].as_str(), &generate["seed"]),
        };
        Ok(Self {
            format: match truth(&config["tests"]["ok_format"]).context("its `ok_format`")? {
                Some(false) => TestFormat::Functions,
                _ => TestFormat::Examples,
            },
            files: strings(&config["files"]),
            autograder_files: strings(&config["autograder_files"]),
            requirements: config["requirements"].as_str().map(str::to_owned),
            points_possible: number(&generate["points_possible"])
                .context("its `points_possible`")?,
            seeding,
            students_seed: variable
                .map(str::to_owned)
                .zip(seed["student_value"].as_i64()),
        })
    }
}

fn seeding(variable: Option<&str>, seed: &Yaml) -> Option<String> {
    let seed = seed.as_i64()?;
    Some(match variable {
        Some(variable) => format!("{variable} = {seed}"),
        None => {
            format!("__import__('random').seed({seed}); __import__('numpy').random.seed({seed})")
        }
    })
}

/// Reads a map of settings. The comment that heads its cell is a comment in YAML too.
pub fn parse(text: &str) -> Result<Yaml> {
    let settings = document(text)?;
    ensure!(
        matches!(settings, Yaml::Hash(_) | Yaml::Null | Yaml::BadValue),
        "it is not a map of keys"
    );
    Ok(settings)
}

fn is_set(value: &Yaml) -> bool {
    match value {
        Yaml::BadValue | Yaml::Null | Yaml::Boolean(false) => false,
        Yaml::Array(items) => !items.is_empty(),
        _ => true,
    }
}

fn strings(list: &Yaml) -> Vec<String> {
    let items = list.as_vec().into_iter().flatten();
    items.filter_map(Yaml::as_str).map(str::to_owned).collect()
}

/// Reads a number from 0 up, which may be left out.
pub fn number(value: &Yaml) -> Result<Option<f64>> {
    let number = match value {
        Yaml::BadValue | Yaml::Null => return Ok(None),
        Yaml::Integer(number) => Some(*number as f64),
        other => other.as_f64(),
    };
    match number {
        Some(number) if number.is_finite() && number >= 0.0 => Ok(Some(number)),
        _ => bail!("it is not a number from 0 up"),
    }
}

/// Reads a truth value, which may be left out. Otter's YAML also spells them `yes` and `no`.
pub fn truth(value: &Yaml) -> Result<Option<bool>> {
    match value {
        Yaml::BadValue | Yaml::Null => Ok(None),
        Yaml::Boolean(truth) => Ok(Some(*truth)),
        other => match other.as_str().map(str::to_lowercase).as_deref() {
            Some("true" | "yes" | "on") => Ok(Some(true)),
            Some("false" | "no" | "off") => Ok(Some(false)),
            _ => bail!("it is neither true nor false"),
        },
    }
}
