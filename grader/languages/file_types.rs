//! Which files an assignment takes, and the language of each.

use anyhow::{Result, bail, ensure};

use super::built_in;
use super::known::KnownLanguages;
use super::language::Language;
use super::manifest::{Manifest, ToolchainRecipe};
use super::plug_in::Rival;
use crate::model::{BuildSettings, Config, Declaration, File, SettingKind};
use crate::support::paths::extension;
use crate::support::text::nearest;

/// Sources that must not be built as another language, whatever `extensions` says.
const OTHER_LANGUAGES: [&str; 21] = [
    "js", "ts", "rb", "rs", "go", "cs", "kt", "swift", "hs", "m", "r", "php", "pl", "sh", "pas",
    "scala", "lua", "ml", "rkt", "s", "asm",
];

/// What a declared language's runtime may take for itself, on top of a program's limits.
const DECLARED_RUNTIME_MEMORY_MIB: u64 = 32;
const DECLARED_RUNTIME_MILLISECONDS: u64 = 200;

pub struct FileTypes {
    /// The languages that students may write in.
    pub languages: Vec<&'static Language>,
    /// The languages whose files are sources here, whether or not students may write in them.
    pub known: KnownLanguages,
    /// They are in lower case and have no dot.
    pub extensions: Vec<String>,
    /// The author did not list the extensions, so they are the languages' usual ones.
    pub are_usual: bool,
    /// The names that a part's program is likely to have, each as only its letters and digits in lower case.
    pub expected_names: Vec<String>,
}

impl FileTypes {
    /// The keys of `[build]` that belong to no one language.
    pub const SETTINGS: [(&str, SettingKind); 2] = [
        ("language", SettingKind::TextOrList),
        ("extensions", SettingKind::List),
    ];

    pub fn of(config: &Config) -> Result<Self> {
        let mut declared = Vec::new();
        for (name, declaration) in &config.languages.0 {
            declared.push(declared_language(name.get_ref(), declaration));
        }
        let languages = languages_in(&config.build, &declared)?;
        let mut own_languages = languages.clone();
        own_languages.extend(declared);
        let known = KnownLanguages::with(own_languages);

        let listed = config.build.list("extensions");
        let extensions: Vec<_> = match &listed {
            Some(listed) => listed.iter().map(|written| as_extension(written)).collect(),
            None => languages
                .iter()
                .flat_map(|language| language.extensions().to_vec())
                .collect(),
        };
        for extension in &extensions {
            let is_built = known.of_path(&format!("a.{extension}")).is_some();
            ensure!(
                is_built || !OTHER_LANGUAGES.contains(&extension.as_str()),
                ".{extension} files are not in a language that this assignment takes; name theirs in `language`, \
                 or declare it under [language.NAME]"
            );
        }
        Ok(Self {
            languages,
            known,
            extensions,
            are_usual: listed.is_none(),
            expected_names: Vec::new(),
        })
    }

    /// Returns `None` for a file that is not taken. An extension of the author's own is of the first language.
    pub fn language_of(&self, file: &File) -> Option<&'static Language> {
        let mut languages = self.languages.iter().copied();
        if !self.extensions.contains(&extension(&file.path)) {
            return languages
                .find(|language| self.are_usual && language.claims(file, Rival::Absent));
        }
        let claimant = languages
            .clone()
            .find(|language| language.claims(file, Rival::Present));
        let language = claimant
            .or_else(|| languages.find(|language| language.has_extension_of(&file.path)))
            .or_else(|| self.known.of_path(&file.path));
        Some(language.unwrap_or(self.languages[0]))
    }
}

impl KnownLanguages {
    /// Settings with a bad `language` are refused when they are read, so nothing is graded with the default here.
    pub fn of(config: &Config) -> Self {
        FileTypes::of(config).map_or_else(|_| Self::default(), |types| types.known)
    }
}

/// Spells an author's `*.PL` or `.pl` as `pl`.
pub fn as_extension(written: &str) -> String {
    written.trim_start_matches(['*', '.']).to_lowercase()
}

/// Makes a language of an author's table. It is leaked, to last as the built-in languages do.
fn declared_language(name: &str, declaration: &Declaration) -> &'static Language {
    let recipe = ToolchainRecipe {
        build: declaration.build.clone().map(toml::Spanned::into_inner),
        run: declaration.run.get_ref().clone(),
        runtime_memory_mib: DECLARED_RUNTIME_MEMORY_MIB,
        runtime_milliseconds: DECLARED_RUNTIME_MILLISECONDS,
        ..ToolchainRecipe::default()
    };
    let extensions = declaration.extensions.get_ref().iter();
    let packages = declaration.packages.clone().map(toml::Spanned::into_inner);
    let manifest = Manifest {
        name: name.to_owned(),
        extensions: extensions.map(|written| as_extension(written)).collect(),
        packages: packages.unwrap_or_default(),
        toolchain: vec![recipe],
        ..Manifest::default()
    };
    Box::leak(Box::new(Language {
        folder: None,
        manifest,
        syntax: None,
    }))
}

/// Returns the languages that `language` names. Without that key they are the declared ones, or else the default ones.
fn languages_in(
    settings: &BuildSettings,
    declared: &[&'static Language],
) -> Result<Vec<&'static Language>> {
    let Some(entries) = settings.list("language") else {
        if !declared.is_empty() {
            return Ok(declared.to_vec());
        }
        let defaults = built_in::all().filter(|language| language.is_default());
        return Ok(defaults.collect());
    };
    ensure!(!entries.is_empty(), "`language` names no language");
    let choices: Vec<_> = built_in::all().chain(declared.iter().copied()).collect();
    entries
        .iter()
        .flat_map(|entry| entry.split(" or "))
        .map(|name| find(name, &choices))
        .collect()
}

fn find(name: &str, choices: &[&'static Language]) -> Result<&'static Language> {
    if let Some(language) = choices.iter().find(|language| language.is_named(name)) {
        return Ok(language);
    }
    let names: Vec<_> = choices
        .iter()
        .map(|language| language.name().to_lowercase())
        .collect();
    let meant = nearest(name, names.iter().map(String::as_str)).unwrap_or_default();
    bail!(
        "unknown language `{name}`; did you mean `{meant}`? Expected one of {}, or one that is declared under \
         [language.NAME]",
        names.join(", ")
    )
}
