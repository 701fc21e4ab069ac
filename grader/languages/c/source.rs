//! One program's files, and how they include one another.

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::LazyLock;

use regex::Regex;

use super::Dialect;
use super::tokens::{self, Token};
use crate::languages::source::Source;
use crate::languages::{KnownLanguages, built_in, is_companion, of_path};
use crate::model::File;
use crate::model::names::{first_name, is_spare_copy, resubmission, supersedes};
use crate::support::cache::Key;
use crate::support::paths::{
    below, extension, file_name, folder_of, followed, joined, relative, stem,
};
use crate::support::text::{Edits, edited, pattern, unmarked};

/// What a build with the sanitizers calls the top of the folder that it was made in.
pub const TOP_IN_REPORTS: &str = "/fairdice";

/// A source, and the language that it is compiled as. Under tests in C++, a source in C has the dialect C++.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub source: &'a Source,
    pub dialect: Dialect,
}

impl Deref for Unit<'_> {
    type Target = Source;

    fn deref(&self) -> &Source {
        self.source
    }
}

/// Whether it is one of the files that Visual Studio puts in every new project.
pub fn is_visual_studio_stub(path: &str) -> bool {
    ["stdafx", "pch", "targetver"].contains(&stem(path).to_lowercase().as_str())
}

/// Whether `file` is code in any language or a header, as opposed to data.
pub fn is_source(file: &File) -> bool {
    KnownLanguages::default().is_source(&file.path)
}

/// Tokens tell this, since a program whose `main` does not parse must still be found and told of its error.
pub fn defines_main(file: &File) -> bool {
    let bytes = unmarked(&file.bytes);
    tokens::code(&bytes)
        .windows(2)
        .any(|pair| pair[0].is_any(&["main", "_tmain"]) && pair[1].is("("))
}

/// The name of each header that `file` includes.
pub fn included_names(file: &File) -> Vec<String> {
    let bytes = unmarked(&file.bytes);
    let headers = tokens::tokens(&bytes).filter_map(|token| token.header());
    headers.map(|(name, _)| name).collect()
}

/// Whether `file` includes a header whose name comes from a macro.
pub fn has_computed_include(file: &File) -> bool {
    static COMPUTED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^[ \t]*#[ \t]*include[ \t]+[A-Za-z_]"));
    COMPUTED.is_match(&String::from_utf8_lossy(&file.bytes))
}

/// The program that starts in `main`: the files that it includes, and as helpers the sources that lie with it.
pub fn gather(dialect: Dialect, main: &File, others: &[File]) -> Source {
    let mut source = Source::new(built_in::known(dialect.name()), Vec::new());
    add(&mut source, main, others);
    for file in others {
        let is_in_same_language = extension(&file.path) == extension(&main.path)
            || of_path(&file.path).is_some_and(|language| language.name() == dialect.name());
        let is_helper = is_in_same_language
            && !is_companion(&file.path)
            && lies_with(&source, file)
            && source.index_of(file).is_none()
            && !defines_main(file)
            && !is_visual_studio_stub(&file.path)
            && !is_outdated(file, others);
        if is_helper {
            source.helpers.push(source.files.len());
            add(&mut source, file, others);
        }
    }
    source
}

/// Whether `file` is in the program's folder, or in one below while the program includes its header.
fn lies_with(source: &Source, file: &File) -> bool {
    let folder = folder_of(&source.main().path);
    if folder_of(&file.path) == folder {
        return true;
    }
    let is_its_header =
        |known: &File| is_companion(&known.path) && stem(&known.path) == stem(&file.path);
    let is_its_copy = |known: &File| file_name(&known.path) == file_name(&file.path);
    below(folder, &file.path).is_some()
        && source.files.iter().any(is_its_header)
        && !source.files.iter().any(is_its_copy)
}

/// Whether one of `others` is the version of `file` that counts.
fn is_outdated(file: &File, others: &[File]) -> bool {
    others
        .iter()
        .any(|other| replaces(other, file) || is_spare_copy(&file.path, &other.path))
}

/// `util-1.c` stands for `util.c`, unless it is another file that is only numbered alike.
fn replaces(later: &File, earlier: &File) -> bool {
    supersedes(&later.path, &earlier.path) && !functions(later).is_disjoint(&functions(earlier))
}

/// The names that stand before a parenthesis outside all braces.
pub fn functions(file: &File) -> HashSet<Vec<u8>> {
    let bytes = unmarked(&file.bytes);
    let mut names = HashSet::new();
    let mut open_braces = 0;
    for pair in tokens::code(&bytes).windows(2) {
        if pair[0].is("{") {
            open_braces += 1;
        } else if pair[0].is("}") {
            open_braces -= 1;
        }
        if open_braces == 0 && pair[1].is("(") {
            names.insert(pair[0].text.to_vec());
        }
    }
    names
}

/// Adds `file`, and those of `others` that it includes.
pub fn add(source: &mut Source, file: &File, others: &[File]) {
    source.files.push(file.clone());
    for token in tokens::tokens(&unmarked(&file.bytes)) {
        if let Some(name) = quoted_header(&token)
            && let Some(included) = resolve(&name, file, others)
            && source.index_of(included).is_none()
        {
            add(source, included, others);
        }
    }
}

/// The name in an `#include "name"`, which may be that of a file of the program's.
fn quoted_header(token: &Token<'_>) -> Option<String> {
    let (name, is_quoted) = token.header()?;
    if is_quoted { Some(name) } else { None }
}

impl Unit<'_> {
    /// The indices of the files that can be given to the compiler: the first file and the helpers.
    pub fn compiled_indices(&self) -> Vec<usize> {
        [&[0], &self.helpers[..]].concat()
    }

    /// `text`, which is that of file `index`, with each include that leads nowhere changed to the file that it means.
    pub fn with_includes_found(&self, index: usize, text: &[u8]) -> Vec<u8> {
        let includer = &self.files[index];
        let includers_path = self.laid_path(includer);
        let folder = folder_of(&includers_path);
        let mut edits = Edits::new();
        for token in tokens::tokens(text) {
            if let Some(name) = quoted_header(&token)
                && let Some(found) = resolve(&name, includer, &self.files)
            {
                let meant = self.laid_path(found);
                let leads_there = followed(&joined(folder, &name)).as_ref() == Some(&meant);
                if !leads_there || token.text.contains(&b'\\') {
                    let include = format!("#include \"{}\"", relative(folder, &meant));
                    edits.push((token.span, include.into()));
                }
            }
        }
        edited(text, edits)
    }

    /// The index of the file that `name` leads to from the folder of file `index`.
    pub fn file_beside(&self, index: usize, name: &str) -> Option<usize> {
        let includers_path = self.laid_path(&self.files[index]);
        let path = followed(&joined(folder_of(&includers_path), name))?;
        self.files
            .iter()
            .position(|file| self.laid_path(file) == path)
    }

    /// The index of the file whose path `text` ends with, as a compiler, an assertion or a sanitizer writes one.
    pub fn file_ending(&self, text: &str) -> Option<usize> {
        let last_word = text.rsplit([' ', '(', '\t', '\n']).next()?;
        if let Some(index) = self.file_at(last_word) {
            return Some(index);
        }
        // A path with a space or a parenthesis is more than the last word.
        self.files.iter().position(|file| {
            let path = self.typed_path(file);
            path.contains([' ', '(']) && text.ends_with(&path)
        })
    }

    /// The index of the file at `path`, which starts at the working folder or at `TOP_IN_REPORTS`.
    fn file_at(&self, path: &str) -> Option<usize> {
        if let Some(from_top) = path.strip_prefix(TOP_IN_REPORTS) {
            let laid_path = followed(from_top)?;
            self.files
                .iter()
                .position(|file| self.laid_path(file) == laid_path)
        } else if path.starts_with('/') {
            None
        } else {
            self.index_named(path)
        }
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        self.files
            .iter()
            .any(|file| tokens::mentions(&unmarked(&file.bytes), words))
    }

    pub fn has_threads(&self) -> bool {
        self.mentions(&[
            "thread",
            "jthread",
            "async",
            "pthread_create",
            "thrd_create",
            "call_once",
            "omp",
        ])
    }

    /// A text that is equal for sources that differ only in comments and spacing.
    pub fn fingerprint(&self) -> String {
        let mut key = Key::new("tokens");
        for file in self
            .own_files()
            .filter(|file| !is_visual_studio_stub(&file.path))
        {
            for token in tokens::code(&unmarked(&file.bytes)) {
                key = match token.header() {
                    Some((name, _)) => key.and(name),
                    None => key.and(token.text),
                };
            }
        }
        key.hex()
    }
}

/// Finds an included file by its name in any letter case, nearest folder first: Windows ignores case,
/// and learning platforms flatten folders and number a file that is handed in again.
fn resolve<'a>(name: &str, from: &File, files: &'a [File]) -> Option<&'a File> {
    let as_written = followed(&joined(folder_of(&from.path), name));
    let names_a_folder = name.contains('/');
    let namesakes = files.iter().filter(|file| has_name(file, file_name(name)));
    namesakes.max_by_key(|file| Closeness {
        is_as_written: names_a_folder && followed(&file.path) == as_written,
        is_beside: !names_a_folder && folder_of(&file.path) == folder_of(&from.path),
        resubmission: resubmission(&file.path),
        ends_as_written: file.path.ends_with(name),
        shared_bytes: shared_start(&file.path, &from.path),
    })
}

/// How well a file fits an include. An earlier field outweighs all later ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Closeness<Number> {
    is_as_written: bool,
    is_beside: bool,
    resubmission: Number,
    ends_as_written: bool,
    /// How much of its path the file shares with the one that includes it.
    shared_bytes: usize,
}

/// Whether `file` is called `name` in any letter case, or was before a learning platform numbered it.
fn has_name(file: &File, name: &str) -> bool {
    file_name(&file.path).eq_ignore_ascii_case(name)
        || first_name(&file.path).eq_ignore_ascii_case(name)
}

fn shared_start(first: &str, second: &str) -> usize {
    let pairs = first.bytes().zip(second.bytes());
    pairs.take_while(|(left, right)| left == right).count()
}
