//! The text that the compiler is given.

use super::source::Unit;
use super::visual_studio::{self, Bridged};
use crate::support::text::unmarked;

#[derive(Clone, Default)]
pub struct CompilerInput {
    /// The text of each of the source's files, in their order.
    pub files: Vec<Vec<u8>>,
    /// The header that goes before each file. Only a bridged input has one.
    pub prelude: Option<String>,
    pub bridged: Bridged,
}

impl CompilerInput {
    /// The files as they are, but for includes that would lead nowhere.
    pub fn plain(unit: &Unit<'_>) -> Self {
        let mut input = Self::default();
        for (index, file) in unit.files.iter().enumerate() {
            let text = unit.with_includes_found(index, &file.bytes);
            input.files.push(text);
        }
        input
    }

    /// The files with the meaning that they have in Visual Studio, bridged only if they surely need to be.
    pub fn from_visual_studio(unit: &Unit<'_>) -> Self {
        let mut input = Self::default();
        for (index, file) in unit.files.iter().enumerate() {
            if let Some(name) = marked_encoding(&file.bytes) {
                input.bridged.insert(name.into());
            }
            let text = visual_studio::keep_meaning(&unmarked(&file.bytes), &mut input.bridged);
            input.files.push(unit.with_includes_found(index, &text));
        }
        if visual_studio::surely_needs_bridge(&input.files[0], unit.dialect) {
            return input.bridge(unit);
        }
        input
    }

    pub fn is_bridged(&self) -> bool {
        self.prelude.is_some()
    }

    /// This input, rewritten so that what compiles only in Visual Studio compiles here.
    pub fn bridge(mut self, unit: &Unit<'_>) -> Self {
        let prelude = visual_studio::bridge(&mut self.files, unit, &mut self.bridged);
        self.prelude = Some(prelude);
        self
    }
}

/// What the report calls the encoding of a file that starts with a byte-order mark.
fn marked_encoding(bytes: &[u8]) -> Option<&'static str> {
    let (encoding, _) = encoding_rs::Encoding::for_bom(bytes)?;
    if encoding == encoding_rs::UTF_8 {
        Some("a byte-order mark")
    } else {
        Some("UTF-16")
    }
}
