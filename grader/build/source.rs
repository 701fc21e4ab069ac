//! One program's files, under names that are safe to hand to a compiler.

use super::lexer;
use crate::cache::Key;
use crate::files::{extension, file_name};
use crate::submission::{File, first_name, resubmission};
use crate::text::{Edits, decode, edited, one_line, shorten, unmarked};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    C,
    Cxx,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// The main file first, then what it includes, then its helpers. File `i` is built as `student<i>`.
    pub files: Vec<File>,
    /// Which of `files` are compiled beside the first when it does not link alone.
    pub helpers: Vec<usize>,
    pub language: Language,
}

pub fn defines_main(file: &File) -> bool {
    let bytes = unmarked(&file.bytes);
    lexer::code(&bytes).windows(2).any(|pair| (pair[0].is("main") || pair[0].is("_tmain")) && pair[1].is("("))
}

impl Source {
    /// `main`, with what it needs from `others`.
    pub fn gather(main: &File, others: &[File]) -> Self {
        let language = if extension(&main.path) == "c" { Language::C } else { Language::Cxx };
        let mut source = Self { files: Vec::new(), helpers: Vec::new(), language };
        source.add(main, others);
        let folder = |file: &File| file.path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        for file in others {
            let beside = folder(file) == folder(main) && extension(&file.path) == extension(&main.path);
            if beside
                && source.index_of(file).is_none()
                && !defines_main(file)
                && !file.is_visual_studio_stub()
            {
                source.helpers.push(source.files.len());
                source.add(file, others);
            }
        }
        source
    }

    fn add(&mut self, file: &File, others: &[File]) {
        self.files.push(file.clone());
        for (name, _) in
            lexer::tokens(&unmarked(&file.bytes)).filter_map(|token| token.header()).filter(|header| header.1)
        {
            if let Some(included) =
                resolve(&name, file, others).filter(|found| self.index_of(found).is_none())
            {
                self.add(included, others);
            }
        }
    }

    fn index_of(&self, file: &File) -> Option<usize> {
        self.files.iter().position(|known| known.path == file.path)
    }

    pub fn main(&self) -> &File {
        &self.files[0]
    }

    pub fn build_name(&self, index: usize) -> String {
        format!("student{index}.{}", if self.language == Language::C { "c" } else { "cpp" })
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

    /// `name, line N` and that line's text, for a place as the compiler names it.
    pub fn place(&self, build_name: &str, line: usize) -> Option<(String, String)> {
        let index = (0..self.files.len()).find(|&index| self.build_name(index) == file_name(build_name))?;
        let file = &self.files[index];
        let text =
            decode(&file.bytes).lines().nth(line.checked_sub(1)?).unwrap_or_default().replace('\t', " ");
        let place = format!("{}, line {line}", one_line(file_name(&file.path)));
        Some((place, one_line(&shorten(text.trim(), 100))))
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        self.files.iter().any(|file| lexer::mentions(&unmarked(&file.bytes), words))
    }

    /// Equal for sources that differ only in comments and spacing.
    pub fn fingerprint(&self) -> String {
        let mut key = Key::new("tokens");
        for file in self.files.iter().filter(|file| !file.is_visual_studio_stub()) {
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
    files
        .iter()
        .filter(is_named)
        .max_by_key(|file| (resubmission(&file.path), file.path.ends_with(name), shared(file)))
}
