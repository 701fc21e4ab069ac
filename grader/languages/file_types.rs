//! Which files an assignment takes, and the language of each.

use anyhow::{Context, Result, ensure};

use super::{ALL, Language, named, of_path};
use crate::model::{BuildSettings, SettingKind};
use crate::support::paths::extension;
use crate::support::text::nearest;

pub struct FileTypes {
    pub languages: Vec<&'static dyn Language>,
    /// In lower case and without the dot.
    pub extensions: Vec<String>,
}

impl FileTypes {
    pub const SETTINGS: [(&str, SettingKind); 2] =
        [("language", SettingKind::TextOrList), ("extensions", SettingKind::List)];

    pub fn of(settings: &BuildSettings) -> Result<Self> {
        let languages: Vec<_> = match settings.list("language") {
            Some(names) => {
                names.iter().flat_map(|names| names.split(" or ")).map(known).collect::<Result<_>>()?
            }
            None => ALL.into_iter().filter(|language| language.is_default()).collect(),
        };
        ensure!(!languages.is_empty(), "`language` names no language");
        let usual = languages.iter().flat_map(|language| language.extensions()).map(|&text| text.to_owned());
        let extensions = settings.list("extensions").unwrap_or_else(|| usual.collect());
        let extensions = extensions.iter().map(|text| text.trim_start_matches(['*', '.']).to_lowercase());
        Ok(Self { languages, extensions: extensions.collect() })
    }

    /// `None` for a file that is not taken. An extension of the author's own is of the first language.
    pub fn language_of(&self, path: &str) -> Option<&'static dyn Language> {
        let own = || {
            self.languages.iter().copied().find(|own| own.extensions().contains(&extension(path).as_str()))
        };
        self.extensions
            .contains(&extension(path))
            .then(|| own().or(of_path(path)).unwrap_or(self.languages[0]))
    }
}

fn known(name: &str) -> Result<&'static dyn Language> {
    let names = ALL.map(|language| language.name().to_lowercase());
    named(name).with_context(|| {
        let meant = nearest(name, names.iter().map(String::as_str)).unwrap_or_default();
        format!("unknown language `{name}`; did you mean `{meant}`? Expected one of {}", names.join(", "))
    })
}
