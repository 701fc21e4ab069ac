//! The text that the compiler is given.

use super::includes::Includes;
use super::source::{Language, Source};
use super::visual_studio::{self, Bridged};
use crate::assignment::config::Config;
use crate::submission::File;
use crate::text::unmarked;

#[derive(Clone)]
pub struct Draft {
    pub files: Vec<Vec<u8>>,
    /// `Some` once bridged.
    pub prelude: Option<String>,
    pub bridged: Bridged,
}

impl Draft {
    /// Bridged only if it surely needs to be.
    pub fn first(source: &Source, config: &Config) -> Self {
        let mut bridged = Bridged::new();
        let mut prepare = |(index, file): (usize, &File)| {
            if !config.build.visual_studio {
                return source.with_build_names(index, &file.bytes);
            }
            if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&file.bytes) {
                bridged.insert(
                    if encoding == encoding_rs::UTF_8 { "a byte-order mark" } else { "UTF-16" }.into(),
                );
            }
            source.with_build_names(index, &visual_studio::keep_meaning(&unmarked(&file.bytes), &mut bridged))
        };
        let files = source.files.iter().enumerate().map(&mut prepare).collect();
        let draft = Self { files, prelude: None, bridged };
        let needs_bridge = config.build.visual_studio
            && visual_studio::surely_needs_bridge(&draft.files[0], source.language);
        if needs_bridge { draft.bridge(source.language) } else { draft }
    }

    /// What could be precompiled for it. C's headers compile faster than a precompiled one loads.
    pub fn includes(&self, language: Language) -> Includes {
        if language == Language::C { Includes::default() } else { Includes::leading(&self.files[0]) }
    }

    pub fn bridge(mut self, language: Language) -> Self {
        self.prelude = Some(visual_studio::bridge(&mut self.files, language, &mut self.bridged));
        self
    }
}
