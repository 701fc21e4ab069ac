//! The built-in assignments. Each has a folder here, its files in `cases/`, and a place in `ALL`.

mod dice;
mod rolling;
mod tug;

use std::borrow::Cow;

use anyhow::Result;
use rust_embed::RustEmbed;

use crate::engine::prepare::BuiltIn;
use crate::model::Files;
use crate::reference;

pub static ALL: [&dyn BuiltIn; 3] = [&dice::PlugIn, &rolling::PlugIn, &tug::PlugIn];

/// Students install the grader too, so the example solutions stay out.
#[derive(RustEmbed)]
#[folder = "cases/"]
#[exclude = "*/solutions/*"]
#[exclude = "*/snapshot.txt"]
#[include = "dice/*"]
#[include = "rolling-dice/*"]
#[include = "tug-of-war/*"]
struct Cases;

/// What `grader init` writes.
#[derive(RustEmbed)]
#[folder = "grader/builtins/starters/"]
struct Starters;

pub fn names() -> [&'static str; ALL.len()] {
    ALL.map(BuiltIn::name)
}

pub fn named(name: &str) -> Option<&'static dyn BuiltIn> {
    ALL.into_iter().find(|built_in| built_in.name() == name)
}

pub fn files(name: &str) -> Files {
    folder::<Cases>(name)
}

pub fn starter(name: &str) -> Files {
    folder::<Starters>(name)
}

fn folder<T: RustEmbed>(name: &str) -> Files {
    let file = |path: Cow<'_, str>| {
        Some((path.strip_prefix(name)?.strip_prefix('/')?.to_owned(), T::get(&path)?.data.into_owned()))
    };
    T::iter().filter_map(file).collect()
}

/// What one of the built-in dialogues prints.
fn printed(dialogue: impl FnOnce(&mut Vec<u8>) -> Result<(), reference::Error>) -> Result<String> {
    let mut output = Vec::new();
    dialogue(&mut output)?;
    Ok(String::from_utf8(output)?)
}
