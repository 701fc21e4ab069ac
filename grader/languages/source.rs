//! One program's files.

use super::Language;
use crate::model::File;

#[derive(Clone)]
pub struct Source {
    pub language: &'static dyn Language,
    /// The file that it starts in, then those that it names, then its helpers.
    pub files: Vec<File>,
    /// Which of `files` are used only if the program does not build without them.
    pub helpers: Vec<usize>,
}

impl Source {
    pub fn main(&self) -> &File {
        &self.files[0]
    }

    pub fn index_of(&self, file: &File) -> Option<usize> {
        self.files.iter().position(|known| known.path == file.path)
    }
}
