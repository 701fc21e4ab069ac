//! The `[build]` table. Each language declares and reads its own keys.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct BuildSettings(pub BTreeMap<Spanned<String>, toml::Value>);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SettingKind {
    Switch,
    /// A text that names a compiler or an interpreter, by its command or by a path.
    Tool,
    List,
    TextOrList,
}

impl SettingKind {
    /// Describes what should stand in place of `value`, or returns `None` if `value` is of this
    /// kind.
    pub fn wanted_for(self, value: &toml::Value) -> Option<&'static str> {
        let is_list = value
            .as_array()
            .is_some_and(|list| list.iter().all(toml::Value::is_str));
        let (fits, wanted) = match self {
            Self::Switch => (value.is_bool(), "true or false"),
            Self::Tool => (value.is_str(), "a string"),
            Self::List => (is_list, "a list of strings, such as [\"a\", \"b\"]"),
            Self::TextOrList => (is_list || value.is_str(), "a string, or a list of strings"),
        };
        if fits { None } else { Some(wanted) }
    }
}

impl BuildSettings {
    pub fn is_on(&self, key: &str) -> bool {
        self.0
            .get(key)
            .and_then(toml::Value::as_bool)
            .unwrap_or(false)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    /// Returns the strings under `key`. A single string counts as a list of one.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        let items = match self.0.get(key)? {
            toml::Value::Array(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        let strings = items.iter().filter_map(toml::Value::as_str);
        Some(strings.map(str::to_owned).collect())
    }

    /// Writes the settings for use in a cache key. Where each key stands in the file is left out.
    pub fn identity(&self) -> String {
        self.0
            .iter()
            .map(|(key, value)| format!("{key}={value};"))
            .collect()
    }
}
