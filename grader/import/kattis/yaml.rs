//! A package's YAML files. A value of the wrong type is an error, since a default in its place could change marks.

use anyhow::{Context, Result, bail, ensure};
use yaml_rust2::Yaml;

use crate::import::draft::Draft;
use crate::import::yaml::{document, scalar};
use crate::support::text::{decode, one_line};

/// A map of keys, with the place that it was read from.
#[derive(Clone)]
pub struct Table {
    pub place: String,
    map: Yaml,
}

impl Table {
    /// Takes a file from the original. The table is empty if there is no such file.
    pub fn take(draft: &mut Draft, path: &str) -> Result<Self> {
        let place = one_line(path);
        let bytes = draft.original.remove(path).unwrap_or_default();
        let map = document(&decode(&bytes)).with_context(|| format!("cannot read {place}"))?;
        Self::new(place, map)
    }

    fn new(place: String, map: Yaml) -> Result<Self> {
        ensure!(
            matches!(map, Yaml::Hash(_) | Yaml::Null | Yaml::BadValue),
            "{place} is not a map of keys"
        );
        Ok(Self { place, map })
    }

    /// The map under `key`, which is empty if there is none.
    pub fn table(&self, key: &str) -> Result<Self> {
        Self::new(self.naming(key), self.get(key).clone())
    }

    pub fn get(&self, key: &str) -> &Yaml {
        &self.map[key]
    }

    pub fn has(&self, key: &str) -> bool {
        !matches!(self.get(key), Yaml::BadValue | Yaml::Null)
    }

    pub fn keys(&self) -> Vec<&str> {
        self.map
            .as_hash()
            .into_iter()
            .flat_map(|map| map.keys())
            .filter_map(Yaml::as_str)
            .collect()
    }

    /// The key and its place, for a message.
    pub fn naming(&self, key: &str) -> String {
        format!("`{}` in {}", one_line(key), self.place)
    }

    /// The key, its value and its place, for a message.
    pub fn quoting(&self, key: &str) -> String {
        self.naming(&format!("{key}: {}", self.words(key).join(" ")))
    }

    pub fn words(&self, key: &str) -> Vec<String> {
        words(self.get(key))
    }

    /// Returns a list's items, each whole, or else a string's words.
    pub fn arguments(&self, key: &str) -> Vec<String> {
        match self.get(key) {
            Yaml::Array(items) => items.iter().filter_map(scalar).collect(),
            other => words(other),
        }
    }

    /// Returns the key's value, which must be a finite number that is not negative.
    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        if !self.has(key) {
            return Ok(None);
        }
        match scalar(self.get(key)).and_then(|text| text.trim().parse::<f64>().ok()) {
            Some(number) if number.is_finite() && number >= 0.0 => Ok(Some(number)),
            _ => bail!("{} is not a number from 0 up", self.quoting(key)),
        }
    }

    /// The key's value, which must be one of `choices`.
    pub fn choice(&self, key: &str, choices: &[&'static str]) -> Result<Option<&'static str>> {
        if !self.has(key) {
            return Ok(None);
        }
        let written = self.words(key).join(" ");
        match choices.iter().find(|choice| **choice == written) {
            Some(choice) => Ok(Some(choice)),
            None => bail!("{} is not one of {}", self.quoting(key), choices.join(", ")),
        }
    }

    /// Lists each key that is not `known` as left behind.
    pub fn list_other_keys(&self, draft: &mut Draft, known: &[&str]) {
        for key in self.keys() {
            if !known.contains(&key) {
                draft.tell_left_behind(format!("{}: no counterpart.", self.naming(key)));
            }
        }
    }
}

/// The words of a string, of a list's items or of a map's values.
fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::Array(items) => items.iter().flat_map(words).collect(),
        Yaml::Hash(map) => map.values().flat_map(words).collect(),
        other => scalar(other)
            .unwrap_or_default()
            .split_whitespace()
            .map(str::to_owned)
            .collect(),
    }
}
