//! Noticing that a static program has a name in common with a library.
//!
//! A shared library keeps to its own `write` or `strlen`. A static one may take the program's, with no error, so a
//! global `bool write` would be called as a function. The linker can tell where it meets each name.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use object::{Object, ObjectSymbol};

use super::linking::Linking;
use super::source::Unit;
use super::tokens;
use crate::support::text::unmarked;

/// No more names are asked about, so that no source makes the command line too long.
const MAX_NAMES: usize = 2000;
const MAX_NAME_BYTES: usize = 32;
const DEFINITION: &str = ": definition of ";
const REFERENCE: &str = ": reference to ";

/// The flags that make the linker tell of each name in the program's files that a library could have too.
pub fn tracing_flags(unit: &Unit<'_>) -> Vec<String> {
    let mut names = BTreeSet::new();
    let compiled = unit.compiled_indices();
    for (index, file) in unit.files.iter().enumerate() {
        if unit.is_own(file) || compiled.contains(&index) {
            names.extend(tokens::words(&unmarked(&file.bytes)).filter(|word| may_clash(word)));
        }
    }
    let flags = names.iter().map(|name| format!("-Wl,-y,{name}"));
    flags.take(MAX_NAMES).collect()
}

/// The libraries' names are short and in lower case, apart from those that are reserved for them.
fn may_clash(word: &str) -> bool {
    let is_usual = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
    let is_reserved = word == "main" || word.starts_with('_');
    word.len() <= MAX_NAME_BYTES && word.bytes().all(is_usual) && !is_reserved
}

/// Whether the linker's `messages` show that the program defines a name which a library defines or uses.
pub fn has_clash(messages: &str, linking: &Linking) -> Result<bool> {
    let is_library = |place: &str| {
        let mut our_objects = linking.objects.iter();
        place.contains(".a(") || our_objects.any(|path| place.ends_with(&*path.to_string_lossy()))
    };
    let mut programs_names = BTreeSet::new();
    let mut libraries_names = BTreeSet::new();
    for line in messages.lines() {
        let definition = line.rsplit_once(DEFINITION);
        let Some((place, name)) = definition.or_else(|| line.rsplit_once(REFERENCE)) else {
            continue;
        };
        if is_library(place) {
            libraries_names.insert(name);
        } else if definition.is_some() {
            programs_names.insert(name);
        }
    }
    // The linker says nothing of a weak definition that has given way, so our objects are read.
    for path in &linking.objects {
        if !programs_names.is_empty() && has_any(path, &programs_names)? {
            return Ok(true);
        }
    }
    Ok(!programs_names.is_disjoint(&libraries_names))
}

/// Whether the object at `path` has a global symbol with one of these `names`.
fn has_any(path: &Path, names: &BTreeSet<&str>) -> Result<bool> {
    let bytes = std::fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    let mut globals = file.symbols().filter(ObjectSymbol::is_global);
    Ok(globals.any(|symbol| symbol.name().is_ok_and(|name| names.contains(name))))
}
