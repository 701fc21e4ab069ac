//! Which files are source code to one assignment.
//!
//! A `.js` file is source where JavaScript is taken, and data to a program in C. So a file's kind is asked of the
//! assignment's languages, and not of all that are built in.

use super::built_in;
use super::language::Language;
use crate::model::File;
use crate::support::paths::file_name;

/// An assignment's own languages, and those that every assignment knows.
#[derive(Clone)]
pub struct KnownLanguages(Vec<&'static Language>);

impl KnownLanguages {
    /// The assignment's languages come first, so that they win an extension that another has too.
    pub(super) fn with(mut languages: Vec<&'static Language>) -> Self {
        for language in built_in::all() {
            if language.manifest.is_known_everywhere && !languages.contains(&language) {
                languages.push(language);
            }
        }
        Self(languages)
    }

    /// Returns the languages that are known to any assignment that takes `language`.
    pub fn beside(language: &'static Language) -> Self {
        Self::with(vec![language])
    }

    pub fn all(&self) -> impl Iterator<Item = &'static Language> {
        self.0.iter().copied()
    }

    /// Finds the language whose programs have this file's extension.
    pub fn of_path(&self, path: &str) -> Option<&'static Language> {
        self.all().find(|language| language.has_extension_of(path))
    }

    /// Finds the language of a reference, a checker or a generator, which may be any that is built in.
    pub fn of_authors_program(&self, path: &str) -> Option<&'static Language> {
        self.of_path(path).or_else(|| built_in::of_path(path))
    }

    /// Whether the file is a source or a header, as opposed to data.
    pub fn is_source(&self, path: &str) -> bool {
        self.all()
            .any(|language| language.has_extension_of(path) || language.is_companion(path))
    }

    /// Whether a development tool adds this file to every project.
    pub fn is_boilerplate(&self, path: &str) -> bool {
        self.all().any(|language| language.is_boilerplate(path))
    }

    pub fn holds_tests(&self, file: &File) -> bool {
        self.of_path(&file.path)
            .is_some_and(|language| language.holds_tests(file))
    }

    /// Whether a test framework or an import may use the file at `path` unasked.
    pub fn is_used_unasked(&self, path: &str) -> bool {
        let name = file_name(path);
        self.is_boilerplate(path) || self.all().any(|language| language.is_test_setting(name))
    }
}

/// The default holds only the languages that every assignment knows.
impl Default for KnownLanguages {
    fn default() -> Self {
        Self::with(Vec::new())
    }
}
