//! The built-in languages: one for each folder of `languages/` that has a manifest.

use std::sync::LazyLock;

use super::embedded::{self, MANIFEST_FILE};
use super::grammars;
use super::language::Language;
use super::syntax::Syntax;

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let mut languages: Vec<_> = embedded::folders().into_iter().map(load).collect();
    languages.sort_by_key(|language| {
        let rank = language.manifest.rank.unwrap_or(u32::MAX);
        (rank, language.name().to_owned())
    });
    languages
});

/// The manifests are part of our source and a test reads them all, so a bad one is a bug.
fn load(folder: String) -> Language {
    let path = format!("{folder}/{MANIFEST_FILE}");
    let text = embedded::text(&path).unwrap_or_default();
    let manifest = toml::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}"));
    let syntax = grammars::of_folder(&folder).map(|grammar| Syntax::new(grammar, &folder));
    Language {
        folder: Some(folder),
        manifest,
        syntax,
    }
}

pub fn all() -> impl Iterator<Item = &'static Language> + Clone {
    LANGUAGES.iter()
}

/// Finds a language by any of its names, in any letter case.
pub fn named(name: &str) -> Option<&'static Language> {
    all().find(|language| language.is_named(name))
}

/// Returns a language whose name is fixed in our source.
pub(super) fn known(name: &str) -> &'static Language {
    named(name).unwrap_or_else(|| panic!("{name} has no manifest"))
}

/// Finds the language whose programs have this file's extension.
pub fn of_path(path: &str) -> Option<&'static Language> {
    all().find(|language| language.has_extension_of(path))
}

/// Whether the file only serves the programs of some language, as a header does.
pub fn is_companion(path: &str) -> bool {
    all().any(|language| language.is_companion(path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::manifest::Pattern;

    fn patterns_of(language: &Language) -> Vec<&Pattern> {
        let manifest = &language.manifest;
        let optional = [
            &manifest.lent_tools,
            &manifest.program.entry,
            &manifest.program.import,
            &manifest.program.boilerplate,
            &manifest.tests.path,
            &manifest.tests.text,
            &manifest.errors.frame,
            &manifest.errors.out_of_memory,
            &manifest.outline.type_noise,
            &manifest.outline.import_noise,
        ];
        let mut patterns: Vec<_> = optional.into_iter().flatten().collect();
        patterns.extend(manifest.tests.meddling.iter().map(|entry| &entry.sign));
        patterns.extend(&manifest.errors.uncaught);
        patterns.extend(&manifest.errors.lacked_tool);
        patterns.extend(&manifest.errors.lacked_library);
        patterns.extend(manifest.errors.known.iter().map(|entry| &entry.when));
        if let Some(tracing) = &manifest.trace {
            let optional = [&tracing.concurrent, &tracing.input, &tracing.chance];
            patterns.extend(optional.into_iter().flatten());
        }
        for recipe in &manifest.toolchain {
            patterns.extend(&recipe.error);
            patterns.extend(recipe.retry.iter().flat_map(|retry| &retry.unless_flag));
            for advice in &recipe.advice {
                patterns.extend(advice.error.iter().chain(&advice.source));
            }
        }
        patterns
    }

    #[test]
    fn every_pattern_compiles_and_needs_some_text_to_match() {
        for language in all() {
            for pattern in patterns_of(language) {
                assert!(!pattern.is_match(""), "{language:?}: {pattern:?}");
            }
        }
    }

    #[test]
    fn every_query_compiles_and_finds_nothing_to_run_in_an_empty_file() {
        for syntax in all().filter_map(Language::syntax) {
            let tree = syntax.parse(b"").unwrap();
            let root = tree.root_node();
            assert_eq!(syntax.entry().run(root, b"").all().count(), 0);
            assert_eq!(syntax.tokens().run(root, b"").all().count(), 0);
            assert_eq!(syntax.outline().run(root, b"").all().count(), 0);
            assert!(syntax.edits().run(root, b"").is_complete);
            assert!(syntax.trace().run(root, b"").is_complete);
        }
    }

    #[test]
    fn no_two_languages_share_a_name_or_an_extension() {
        for language in all() {
            assert_eq!(named(language.name()), Some(language));
            for extension in language.extensions() {
                assert_eq!(of_path(&format!("a.{extension}")), Some(language));
            }
        }
    }
}
