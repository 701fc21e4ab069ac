//! One programming language: its manifest, and its grammar if it has one.

use std::fmt;

use super::embedded;
use super::manifest::{Drawing, Editing, Manifest, Pattern, Sources, Tests, Tracing, Values};
use super::syntax::Syntax;
use crate::model::names::is_spare_copy;
use crate::model::{File, Files, SettingKind};
use crate::support::paths::{below, extension, file_name, folder_of};

/// The methods here only read the manifest. Those that a plug-in can change are in `behaviour.rs`.
pub struct Language {
    /// Its folder in `languages/`. A language that an author declares has none.
    pub(super) folder: Option<String>,
    pub(super) manifest: Manifest,
    pub(super) syntax: Option<Syntax>,
}

impl Language {
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// Whether this is one of its names, in any letter case.
    pub fn is_named(&self, name: &str) -> bool {
        let mut names = std::iter::once(&self.manifest.name).chain(&self.manifest.other_names);
        names.any(|known| known.eq_ignore_ascii_case(name.trim()))
    }

    /// Returns the extensions of the files that can be a program, the usual one first.
    pub fn extensions(&self) -> &[String] {
        &self.manifest.extensions
    }

    /// Whether a program in this language can have this file's extension.
    pub fn has_extension_of(&self, path: &str) -> bool {
        self.extensions().contains(&extension(path))
    }

    /// Whether the file only serves its programs, as a header does.
    pub fn is_companion(&self, path: &str) -> bool {
        self.manifest
            .companion_extensions
            .contains(&extension(path))
    }

    /// Returns its keys in `[build]`.
    pub fn settings(&self) -> impl Iterator<Item = (&str, SettingKind)> {
        let settings = self.manifest.settings.iter();
        settings.map(|(key, kind)| (key.as_str(), *kind))
    }

    /// Returns those of its keys in `[build]` that name a compiler or an interpreter.
    pub fn tool_settings(&self) -> impl Iterator<Item = &str> {
        let of_tools = self
            .settings()
            .filter(|(_, kind)| matches!(kind, SettingKind::Tool));
        of_tools.map(|(key, _)| key)
    }

    /// Whether an assignment that names no language takes this one.
    pub fn is_default(&self) -> bool {
        self.manifest.is_default
    }

    /// Whether a driver or a suite that is written in `other` can test a program in this language.
    pub fn can_be_tested_from(&self, other: &Self) -> bool {
        let mut linked = self.manifest.links_with.iter();
        self == other || linked.any(|name| name == other.name())
    }

    /// Whether its programs can be built so that they report their own misuse of memory.
    pub fn has_memory_checks(&self) -> bool {
        self.manifest.has_memory_checks
    }

    /// Whether an author declared it, so that nothing is known of it but its commands.
    pub fn is_declared(&self) -> bool {
        self.folder.is_none()
    }

    /// Whether its functions can be tested with calls, drivers and suites.
    pub fn has_harness(&self) -> bool {
        let recipes = &self.manifest.toolchain;
        self.is_built_by_plug_in() || recipes.iter().any(|recipe| recipe.harness.is_some())
    }

    /// Whether its toolchain can list what the compiler warns of.
    pub fn has_warnings(&self) -> bool {
        self.is_built_by_plug_in()
    }

    /// Whether a program's text names its other files. If not, the files that lie with it are taken for its own.
    pub fn names_its_files(&self) -> bool {
        self.is_built_by_plug_in() || self.manifest.program.import.is_some()
    }

    /// Whether this file stands at the top of a project.
    pub fn is_project_file(&self, path: &str) -> bool {
        Pattern::finds(self.manifest.program.project_file.as_ref(), file_name(path))
    }

    /// Returns the folder of the nearest project file above `entry`, if `files` has one.
    pub fn project_folder<'f>(&self, entry: &File, files: &'f [File]) -> Option<&'f str> {
        let project_files = files.iter().filter(|file| self.is_project_file(&file.path));
        project_files
            .map(|file| folder_of(&file.path))
            .filter(|folder| below(folder, &entry.path).is_some())
            .max_by_key(|folder| folder.len())
    }

    /// Whether a program is started at the top of its project, as Cargo does it.
    pub fn starts_at_top(&self) -> bool {
        self.manifest.program.starts_at_top
    }

    /// Whether a new project starts in a file of this name.
    pub fn is_usual_entry(&self, path: &str) -> bool {
        self.manifest.program.usual_entry.as_deref() == Some(file_name(path))
    }

    /// Whether `file` is a spare copy of one beside it, in a language whose tools would build the two together.
    pub fn is_clashing_copy(&self, file: &File, all: &[File]) -> bool {
        if self.manifest.program.sources == Sources::Imported || !self.has_extension_of(&file.path)
        {
            return false;
        }
        all.iter().any(|work| {
            folder_of(&work.path) == folder_of(&file.path) && is_spare_copy(&file.path, &work.path)
        })
    }

    pub(super) fn is_built_by_plug_in(&self) -> bool {
        self.manifest.toolchain.is_empty()
    }

    /// Whether a shell command gets this tool from the language's toolchain, so that it need not be on the `PATH`.
    pub fn lends_tool(&self, name: &str) -> bool {
        Pattern::finds(self.manifest.lent_tools.as_ref(), name)
    }

    /// Returns the tools that this language's interpreter says, in what it `printed`, that it cannot find.
    pub fn lacked_tools<'a>(&self, printed: &'a str) -> Vec<&'a str> {
        names_found(&self.manifest.errors.lacked_tool, printed)
    }

    /// Returns the libraries that it says that it cannot find.
    pub fn lacked_libraries<'a>(&self, printed: &'a str) -> Vec<&'a str> {
        names_found(&self.manifest.errors.lacked_library, printed)
    }

    /// Returns a program that starts and does nothing, for a file with this stem.
    pub fn idle_program(&self, stem: &str) -> Option<String> {
        let form = self.manifest.program.idle.as_ref()?;
        Some(form.replace("{name}", stem))
    }

    pub fn drawing(&self) -> &Drawing {
        &self.manifest.drawing
    }

    pub fn values(&self) -> &Values {
        &self.manifest.values
    }

    pub fn tests(&self) -> &Tests {
        &self.manifest.tests
    }

    /// Whether its test frameworks take settings or hooks from a file of this name.
    pub fn is_test_setting(&self, name: &str) -> bool {
        self.tests().settings.iter().any(|known| known == name)
    }

    /// Whether its test tools use a file unasked. `path` starts from the folder that they are started in.
    pub fn picks_up(&self, path: &str) -> bool {
        Pattern::finds(self.tests().picked_up.as_ref(), path)
    }

    /// Whether its test tools build a file as a program unasked. `path` is as for `picks_up`.
    pub fn picks_up_as_program(&self, path: &str) -> bool {
        Pattern::finds(self.tests().picked_up_programs.as_ref(), path)
    }

    pub fn syntax(&self) -> Option<&Syntax> {
        self.syntax.as_ref()
    }

    pub fn editing(&self) -> Option<&Editing> {
        self.manifest.edits.as_ref()
    }

    pub fn tracing(&self) -> Option<&Tracing> {
        self.manifest.trace.as_ref()
    }

    /// Returns the text of a file in its folder.
    pub(super) fn text_of(&self, path: &str) -> Option<String> {
        embedded::text(&format!("{}/{path}", self.folder.as_ref()?))
    }

    /// Returns the code of ours that runs beside its programs.
    pub(super) fn runtime_files(&self) -> Files {
        match &self.folder {
            Some(folder) => embedded::files_in(&format!("{folder}/runtime")),
            None => Files::new(),
        }
    }
}

/// Returns the group `name` of every match of each pattern.
fn names_found<'a>(patterns: &[Pattern], text: &'a str) -> Vec<&'a str> {
    let found = patterns
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text));
    let names = found.filter_map(|groups| groups.name("name"));
    names.map(|name| name.as_str()).collect()
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
