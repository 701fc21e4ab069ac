//! The one list of an assignment's files.
//!
//! The folder may hold anything else, such as a class's submissions, a gradebook or a virtual environment.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::author_code::{self, Reach, is_named_as_test};
use super::snapshot::SNAPSHOT_FILE;
use crate::formats::check50::checks::SETTINGS_NAMES;
use crate::languages::{self, KnownLanguages};
use crate::model::{Config, File, Files};
use crate::support::paths::{below, extension, folder_of};

const MAX_BYTES: u64 = 256 << 20;
const STANDARD_FOLDERS: [&str; 2] = ["data", "programs"];
/// Files of these types at the top are an instructor's papers, unless a program names them.
const PAPERS: [&str; 6] = ["zip", "csv", "tsv", "xls", "xlsx", "pdf"];

/// Reads the assignment's files. Returns those in `folder`, and then the author's programs that lie outside it.
pub fn read(folder: &Path, config: &Config) -> Result<(Files, Files)> {
    let mut list = List {
        folder,
        files: Files::new(),
        outside: Files::new(),
        bytes: 0,
    };
    let left_out = list.add_top_level()?;
    for path in &config.include {
        ensure!(
            is_inside(path) && folder.join(path).exists(),
            "`include` names {path}, which is not in the assignment's folder"
        );
        list.add(path)?;
    }
    list.add_named_paths(config)?;
    list.add_imported_checks(config)?;
    list.add_paths_of_commands(config)?;
    list.add_paths_of_scripts(config)?;
    list.add_libraries(config)?;
    list.add_queries(config)?;
    for word in config.programs().flat_map(|words| &words.0) {
        list.add_word_of_program(word)?;
        // The word may be a whole command line, as after `sh -c`.
        for inner in shlex::split(word).unwrap_or_default() {
            list.add_word_of_program(&inner)?;
        }
    }
    let has_code = config.programs().next().is_some()
        || config
            .groups()
            .any(|group| group.code().is_some() || group.command.is_some())
        || config.parts.iter().any(author_code::supplies_own_folder);
    if has_code {
        list.add_mentioned(left_out)?;
    }
    Ok((list.files, list.outside))
}

/// Whether `path` stays inside the folder that it starts from.
pub fn is_inside(path: &str) -> bool {
    Path::new(path).is_relative() && !path.split(['/', '\\']).any(|step| step == "..")
}

/// Whether an editor, an interpreter or the grader itself left this file or folder behind.
fn is_left_by_a_tool(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_hidden = name.starts_with(['.', '#']) && !SETTINGS_NAMES.contains(&&*name);
    let is_office_lock = name.starts_with("~$");
    let is_backup = ["~", ".bak", ".orig"].iter().any(|end| name.ends_with(end));
    let is_clutter = ["__pycache__", "Thumbs.db", "desktop.ini"].contains(&&*name);
    if is_hidden || is_office_lock || is_backup || is_clutter {
        return true;
    }
    // A virtual environment and a marks folder are known by what they hold.
    path.join("pyvenv.cfg").exists() || path.join(".fairdice").exists()
}

/// The files that have been found so far.
struct List<'a> {
    folder: &'a Path,
    files: Files,
    outside: Files,
    /// The size of `files`.
    bytes: u64,
}

impl List<'_> {
    /// Adds the loose files and the standard folders at the top, and returns the names of what else is there.
    fn add_top_level(&mut self) -> Result<Vec<String>> {
        let entries = fs::read_dir(self.folder)
            .with_context(|| format!("cannot read {}", self.folder.display()))?;
        let mut left_out = Vec::new();
        for entry in entries {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let path = self.folder.join(&name);
            if name == SNAPSHOT_FILE || is_left_by_a_tool(&path) {
                continue;
            }
            let is_loose_file = path.is_file() && !PAPERS.contains(&extension(&name).as_str());
            if is_loose_file || STANDARD_FOLDERS.contains(&name.as_str()) {
                self.add(&name)?;
            } else {
                left_out.push(name);
            }
        }
        Ok(left_out)
    }

    /// Adds the drivers, suites and supplied folders that the settings name.
    fn add_named_paths(&mut self, config: &Config) -> Result<()> {
        for path in config.paths() {
            let path = path.get_ref().trim_start_matches("./");
            // The top folder brings only what is mentioned, since a class's work may lie there too.
            if matches!(path, "" | ".") {
                continue;
            }
            if let Some(resources) = languages::resources_of_tests(path)
                && self.folder.join(&resources).is_dir()
            {
                self.add(&resources)?;
            }
            self.add_with_neighbours(path)?;
        }
        Ok(())
    }

    /// Adds the folders that check50's checks import, and then those that these import.
    fn add_imported_checks(&mut self, config: &Config) -> Result<()> {
        for folder in config.groups().filter_map(|group| group.check50_folder()) {
            let mut found = vec![folder.clone()];
            let mut unread = found.clone();
            while let Some(next) = unread.pop() {
                for imported in self.checks_imported_in(&next, &folder)? {
                    if !imported.is_empty() && !found.contains(&imported) {
                        self.add(&imported)?;
                        found.push(imported.clone());
                        unread.push(imported);
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns the folders that the files in `folder` import, when check50 is started on `started_on`.
    fn checks_imported_in(&self, folder: &str, started_on: &str) -> Result<Vec<String>> {
        let mut imported = Vec::new();
        for (path, bytes) in &self.files {
            if below(folder, path).is_some() {
                let file = File {
                    path: path.clone(),
                    bytes: bytes.clone(),
                };
                imported.extend(author_code::check50::folders_imported_by(
                    &file, started_on,
                )?);
            }
        }
        Ok(imported)
    }

    /// Adds what the groups' commands name, and the files that `build` and `run` name in a part that has `files`.
    fn add_paths_of_commands(&mut self, config: &Config) -> Result<()> {
        for line in config.groups().flat_map(|group| &group.command) {
            for path in author_code::places_in(line) {
                if !is_inside(&path) {
                    continue;
                }
                if self.folder.join(&path).exists() {
                    self.add_with_neighbours(&path)?;
                } else if let Some(folder) = self.folder_of_tests(&path) {
                    self.add(folder)?;
                }
            }
        }
        for part in config.parts.iter().filter(|part| !part.files.is_empty()) {
            let lines = part.build.iter().chain(&part.run);
            for path in lines.flat_map(|line| author_code::places_in(line)) {
                self.add_if_file(&path)?;
            }
        }
        Ok(())
    }

    /// Adds the files in subfolders that the commands' scripts and makefiles name. Those may be scripts in turn.
    fn add_paths_of_scripts(&mut self, config: &Config) -> Result<()> {
        let known = KnownLanguages::of(config);
        loop {
            let count = self.files.len();
            let lines = config.groups().flat_map(|group| &group.command);
            for path in Reach::of(&known, &self.files, lines).absent {
                // A folder of tests comes whole, for its headers and answers. Any other may hold a class's work.
                let folder = folder_of(&path);
                if is_named_as_test(folder) && self.folder.join(folder).is_dir() {
                    self.add(folder)?;
                } else {
                    self.add_if_file(&path)?;
                }
            }
            if self.files.len() == count {
                return Ok(());
            }
        }
    }

    /// Returns the subfolder that `word` starts with, as in `tests/test_*.py`, `tests/a.py::B` or `tests.test_a`.
    fn folder_of_tests<'w>(&self, word: &'w str) -> Option<&'w str> {
        let (first, _) = word.split_once(['/', '.'])?;
        let is_folder = !first.is_empty() && self.folder.join(first).is_dir();
        (is_folder && is_named_as_test(word)).then_some(first)
    }

    /// Adds the queries that the rules name. One that is missing is reported when the rules are completed.
    fn add_queries(&mut self, config: &Config) -> Result<()> {
        for rules in config.groups().flat_map(|group| &group.rules) {
            for path in rules.query_paths() {
                self.add_if_file(path)?;
            }
        }
        Ok(())
    }

    /// Adds the jars that any list in `[build]` names.
    fn add_libraries(&mut self, config: &Config) -> Result<()> {
        for key in config.build.0.keys() {
            for path in config.build.list(key.get_ref()).unwrap_or_default() {
                if extension(&path) == "jar" {
                    self.add_if_file(&path)?;
                }
            }
        }
        Ok(())
    }

    /// Adds what one word of an author's program names, if the word is a path.
    fn add_word_of_program(&mut self, word: &str) -> Result<()> {
        let path = self.folder.join(word);
        let is_installed = path
            .ancestors()
            .any(|above| above.join("pyvenv.cfg").exists());
        if !path.exists() || is_installed || !word.contains(['.', '/']) {
            return Ok(());
        }
        if !is_inside(word) {
            if path.is_file() && path.metadata()?.len() <= MAX_BYTES {
                let bytes =
                    fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
                self.outside.insert(word.to_owned(), bytes);
            }
            return Ok(());
        }
        if path.canonicalize()? == self.folder.canonicalize()? {
            return Ok(());
        }
        // A script may need the files beside it, unless those are the other example solutions.
        let parent = folder_of(word.trim_start_matches("./"));
        let stands_alone = parent.is_empty() || parent.starts_with("solutions") || path.is_dir();
        self.add(if stands_alone { word } else { parent })
    }

    /// Adds each of `names` that a program mentions. What is added may in turn mention more of them.
    fn add_mentioned(&mut self, mut names: Vec<String>) -> Result<()> {
        while let Some(index) = names.iter().position(|name| self.mentions(name)) {
            self.add(&names.swap_remove(index))?;
        }
        Ok(())
    }

    /// Adds `path`. A file in a subfolder brings that whole subfolder, since code may need the files beside it.
    fn add_with_neighbours(&mut self, path: &str) -> Result<()> {
        let parent = folder_of(path);
        if !parent.is_empty() && self.folder.join(path).is_file() {
            self.add(parent)
        } else {
            self.add(path)
        }
    }

    /// Adds `path` if it is a file inside the assignment's folder.
    fn add_if_file(&mut self, path: &str) -> Result<()> {
        if is_inside(path) && self.folder.join(path).is_file() {
            self.add(path)?;
        }
        Ok(())
    }

    /// Adds a file, or a folder with all that is in it.
    fn add(&mut self, path: &str) -> Result<()> {
        let start = self.folder.join(path.trim_start_matches("./"));
        let walk = WalkDir::new(start).follow_links(true).into_iter();
        let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_left_by_a_tool(entry.path());
        for entry in walk.filter_entry(is_wanted) {
            let entry = match entry {
                // An editor's lock is a link that leads nowhere.
                Err(error) if error.path().is_some_and(is_left_by_a_tool) => continue,
                entry => entry.with_context(|| format!("cannot read {}", self.folder.display()))?,
            };
            let name = entry
                .path()
                .strip_prefix(self.folder)?
                .to_string_lossy()
                .replace('\\', "/");
            if entry.file_type().is_file() && !self.files.contains_key(&name) {
                self.bytes += entry.metadata()?.len();
                ensure!(
                    self.bytes <= MAX_BYTES,
                    "{} holds more than {} MiB",
                    self.folder.display(),
                    MAX_BYTES >> 20
                );
                let bytes = fs::read(entry.path())
                    .with_context(|| format!("cannot read {}", entry.path().display()))?;
                self.files.insert(name, bytes);
            }
        }
        Ok(())
    }

    /// Whether a program has `name` in a path or an import.
    fn mentions(&self, name: &str) -> bool {
        let name = regex::escape(name);
        let path_or_import = format!(r#"(?m)["'/]{name}(?:["'/]|$)|^\s*(?:import|from) {name}\b"#);
        let Ok(mention) = regex::bytes::Regex::new(&path_or_import) else {
            return false;
        };
        let is_program = |path: &str| {
            !path.starts_with("data/") && !["md", "toml", "txt"].contains(&extension(path).as_str())
        };
        self.files
            .iter()
            .any(|(path, bytes)| is_program(path) && mention.is_match(bytes))
    }
}
