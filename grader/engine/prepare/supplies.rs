//! The author's files that go beside a student's.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::assignment::author_code::{self, is_makefile};
use crate::languages::{KnownLanguages, Language, Source};
use crate::model::names::first_name;
use crate::model::{Assignment, File, Files, Part};
use crate::support::paths::{extension, file_name, folder_of, in_folder_of};

const LIBRARY_EXTENSIONS: [&str; 3] = ["a", "o", "jar"];

/// The files of a part's `supplied` folder, by their paths in that folder.
#[derive(Clone, Default)]
pub struct Supplies {
    /// The sources, headers and libraries, which are built with the student's code.
    pub code: Vec<File>,
    /// The other files, which go into the folder of each run.
    pub data: Arc<Files>,
    /// The code and the data together.
    pub all: Arc<Files>,
    /// The languages by which code is told from data, here and among the student's files.
    pub known: KnownLanguages,
}

impl Supplies {
    pub fn of(assignment: &Assignment, part: &Part) -> Result<Self> {
        let known = KnownLanguages::of(&assignment.config);
        let loose = author_code::loose_supplies(assignment, part);
        let Some(folder) = &part.supplied else {
            return Ok(Self::of_files(loose, known));
        };
        if author_code::supplies_own_folder(part) {
            ensure!(
                !part.files.is_empty(),
                "`supplied = \".\"` needs `files`, which tells what students write from what they are given"
            );
            return Ok(Self::of_files(loose, known));
        }
        let mut files: Vec<_> = assignment.files_in(folder.get_ref()).collect();
        ensure!(
            !files.is_empty(),
            "`supplied` must be a folder with files in it, and {folder} is not"
        );
        let hidden = author_code::hidden_supplies(assignment, part);
        files.retain(|file| !hidden.contains(file));
        let all = by_path(&files);
        for name in &part.files {
            ensure!(
                !all.contains_key(name),
                "{name} is in `files` and in {folder}, \
                 so the author's copy would replace the student's work. \
                 To let students replace it, name it in `optional_files`"
            );
        }
        files.extend(loose);
        Ok(Self::of_files(files, known))
    }

    fn of_files(files: Vec<File>, known: KnownLanguages) -> Self {
        let all = by_path(&files);
        let (code, data): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| is_code(&known, file));
        Self {
            code,
            data: by_path(&data),
            all,
            known,
        }
    }

    /// The supplies without the files that have these `names`, which a solution brings itself.
    pub fn without(&self, names: &[&String]) -> Self {
        if names.is_empty() {
            return self.clone();
        }
        let mut kept = Vec::new();
        for (path, bytes) in self.all.iter() {
            let has_name = |name: &&String| *name == path || *name == file_name(path);
            if !names.iter().any(has_name) {
                kept.push(File {
                    path: path.clone(),
                    bytes: bytes.clone(),
                });
            }
        }
        Self::of_files(kept, self.known.clone())
    }

    /// The data for the runs of `source`, without the files that its student has replaced.
    pub fn data_for(&self, source: &Source) -> Arc<Files> {
        let is_supplied = |path: &String| source.layout.supplied.contains_key(path);
        if self.data.keys().all(is_supplied) {
            return self.data.clone();
        }
        let mut data = Files::clone(&self.data);
        data.retain(|path, _| is_supplied(path));
        Arc::new(data)
    }

    /// For each file that `program` gave to `source`: its path there, and its path as supplied.
    pub fn places<'s>(&'s self, source: &'s Source) -> impl Iterator<Item = (&'s str, &'s str)> {
        let pairs = source.supplied.iter().zip(&self.code);
        pairs.map(|(given, supplied)| (given.path.as_str(), supplied.path.as_str()))
    }

    /// Whether a supplied file takes the place of the student's file at `path`.
    pub fn replaces(&self, path: &str) -> bool {
        // A student's makefile could win over the author's by its name.
        if is_makefile(path) && self.has_makefile_for(path) {
            return true;
        }
        if self.known.is_boilerplate(path) {
            return false;
        }
        let unnumbered = first_name(path);
        self.code.iter().any(|file| {
            let supplied_name = file_name(&file.path);
            supplied_name.eq_ignore_ascii_case(file_name(path))
                || supplied_name.eq_ignore_ascii_case(&unnumbered)
        })
    }

    /// Whether a makefile is supplied at the top, or in a folder like that of `path`.
    fn has_makefile_for(&self, path: &str) -> bool {
        let mut makefiles = self.data.keys().filter(|supplied| is_makefile(supplied));
        makefiles.any(|makefile| folder_of(path).ends_with(folder_of(makefile)))
    }

    /// The program that `work` makes with the supplied code and with the student's `others`.
    /// If `work` has no `main`, the program starts in a supplied file that has one and uses `work`.
    pub fn program(&self, language: &'static Language, work: &File, others: &[File]) -> Source {
        let mut supplied = self.code.clone();
        for file in &mut supplied {
            file.path = in_folder_of(&work.path, &file.path);
        }
        let kept = others.iter().filter(|file| !self.replaces(&file.path));
        let others: Vec<_> = kept.chain(&supplied).cloned().collect();
        let mut source = match from_supplied_entry(language, work, &supplied, &others) {
            Some(source) => source,
            None => language.gather(work, &others),
        };
        source.supplied = supplied.into();
        source
    }
}

/// The program that starts in the first supplied entry, if that uses `work` and `work` is no entry.
fn from_supplied_entry(
    language: &'static Language,
    work: &File,
    supplied: &[File],
    others: &[File],
) -> Option<Source> {
    let entry = supplied
        .iter()
        .find(|file| language.has_extension_of(&file.path) && language.is_entry(file))?;
    if language.is_entry(work) {
        return None;
    }
    let source = language.gather(entry, others);
    let uses_the_work = source.index_of(work).is_some();
    if uses_the_work { Some(source) } else { None }
}

fn is_code(known: &KnownLanguages, file: &File) -> bool {
    known.is_source(&file.path) || LIBRARY_EXTENSIONS.contains(&extension(&file.path).as_str())
}

fn by_path(files: &[File]) -> Arc<Files> {
    let entries = files
        .iter()
        .map(|file| (file.path.clone(), file.bytes.clone()));
    Arc::new(entries.collect())
}
