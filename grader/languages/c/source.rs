//! One program's files, under names that are safe to hand to a compiler.

use std::collections::HashSet;
use std::ops::Deref;

use super::{Dialect, lexer};
use crate::languages::source::Source;
use crate::languages::{Language, is_companion, of_path};
use crate::model::names::{first_name, resubmission, supersedes};
use crate::model::{File, Place};
use crate::support::cache::Key;
use crate::support::paths::{extension, file_name, folder_of, stem};
use crate::support::text::{Edits, edited, unmarked};

/// A source in C or C++.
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

pub fn is_visual_studio_stub(path: &str) -> bool {
    ["stdafx", "pch", "targetver"].contains(&stem(path).to_lowercase().as_str())
}

pub fn defines_main(file: &File) -> bool {
    let bytes = unmarked(&file.bytes);
    lexer::code(&bytes).windows(2).any(|pair| (pair[0].is("main") || pair[0].is("_tmain")) && pair[1].is("("))
}

pub fn gather(dialect: Dialect, main: &File, others: &[File]) -> Source {
    let mut source = Source::new(dialect.language(), Vec::new());
    add(&mut source, main, others);
    for file in others {
        let beside = folder_of(&file.path) == folder_of(&main.path)
            && (extension(&file.path) == extension(&main.path)
                || of_path(&file.path).is_some_and(|own| own.name() == dialect.name()))
            && !is_companion(&file.path);
        if beside
            && source.index_of(file).is_none()
            && !defines_main(file)
            && !is_visual_studio_stub(&file.path)
            && !others.iter().any(|later| replaces(later, file))
        {
            source.helpers.push(source.files.len());
            add(&mut source, file, others);
        }
    }
    source
}

/// `util-1.c` stands for `util.c`, unless it is another file that is only numbered alike.
fn replaces(later: &File, earlier: &File) -> bool {
    supersedes(&later.path, &earlier.path) && !functions(later).is_disjoint(&functions(earlier))
}

/// The names that stand before a parenthesis outside all braces.
pub fn functions(file: &File) -> HashSet<Vec<u8>> {
    let (bytes, mut depth, mut names) = (unmarked(&file.bytes), 0, HashSet::new());
    for pair in lexer::code(&bytes).windows(2) {
        depth += i32::from(pair[0].is("{")) - i32::from(pair[0].is("}"));
        names.extend((depth == 0 && pair[1].is("(")).then(|| pair[0].text.to_vec()));
    }
    names
}

fn add(source: &mut Source, file: &File, others: &[File]) {
    source.files.push(file.clone());
    for (name, _) in
        lexer::tokens(&unmarked(&file.bytes)).filter_map(|token| token.header()).filter(|header| header.1)
    {
        if let Some(included) = resolve(&name, file, others).filter(|found| source.index_of(found).is_none())
        {
            add(source, included, others);
        }
    }
}

impl Unit<'_> {
    pub fn build_name(&self, index: usize) -> String {
        let name = file_name(&self.files[index].path);
        let namesakes = self.files[..index].iter().filter(|file| file_name(&file.path) == name).count();
        // It does not depend on the other files, so it is the same in a harness.
        let hash = blake3::hash(name.as_bytes()).as_bytes()[..4]
            .iter()
            .fold(namesakes as u64, |hash, &byte| hash << 8 | u64::from(byte));
        format!("student{hash}.{}", if self.dialect == Dialect::C { "c" } else { "cpp" })
    }

    /// `bytes`, the contents of file `index`, with includes of the other files changed to their build names.
    pub fn with_build_names(&self, index: usize, bytes: &[u8]) -> Vec<u8> {
        let mut edits = Edits::new();
        for token in lexer::tokens(bytes) {
            if let Some((name, true)) = token.header()
                && let Some(found) =
                    resolve(&name, &self.files[index], &self.files).and_then(|file| self.index_of(file))
            {
                edits.push((token.span, format!("#include \"{}\"", self.build_name(found)).into_bytes()));
            }
        }
        edited(bytes, edits)
    }

    /// `message` with the student's names for the files.
    pub fn with_own_names(&self, message: &str) -> String {
        let files = self.files.iter().enumerate();
        files.fold(message.to_owned(), |text, (index, file)| {
            text.replace(&self.build_name(index), file_name(&file.path))
        })
    }

    /// For a place as the compiler names it.
    pub fn place(&self, build_name: &str, line: usize) -> Option<Place> {
        let index = (0..self.files.len()).find(|&index| self.build_name(index) == file_name(build_name))?;
        self.source.place(index, line)
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        self.files.iter().any(|file| lexer::mentions(&unmarked(&file.bytes), words))
    }

    pub fn has_threads(&self) -> bool {
        self.mentions(&["thread", "jthread", "async", "pthread_create", "thrd_create", "call_once", "omp"])
    }

    /// Equal for sources that differ only in comments and spacing.
    pub fn fingerprint(&self) -> String {
        let mut key = Key::new("tokens");
        for file in self.own_files().filter(|file| !is_visual_studio_stub(&file.path)) {
            for token in lexer::code(&unmarked(&file.bytes)) {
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
    let shared = |file: &&File| file.path.bytes().zip(from.path.bytes()).take_while(|(a, b)| a == b).count();
    let is_named = |file: &&File| {
        [file_name(&file.path), &first_name(&file.path)]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(file_name(name)))
    };
    files.iter().filter(is_named).max_by_key(|file| {
        (
            folder_of(&file.path) == folder_of(&from.path) && !name.contains('/'),
            resubmission(&file.path),
            file.path.ends_with(name),
            shared(file),
        )
    })
}
