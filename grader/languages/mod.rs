//! Programming languages. A language is a folder here, with a manifest (`language.toml`) and tree-sitter queries.
//!
//! Code of ours that runs beside its programs is in its `runtime/`. Rust code in its folder is an optional plug-in.

mod batch_output;
mod behaviour;
mod built_in;
pub mod c;
pub mod check50;
mod commands;
mod declarations;
mod drawing;
pub mod edits;
mod embedded;
mod exception;
#[cfg(test)]
pub mod fake;
mod file_types;
mod fingerprint;
mod gathering;
mod grammars;
mod java;
mod known;
mod language;
mod layout;
pub mod manifest;
pub mod outline;
mod plug_in;
mod projects;
mod python;
mod source;
pub mod syntax;
mod test_style;
pub mod tokens;
mod toolchain;
pub mod trace;

pub use self::behaviour::command;
pub use self::built_in::{all, is_companion, named, of_path};
pub use self::drawing::{graphics_of, needs_screen};
pub use self::exception::Crash;
pub use self::file_types::{FileTypes, as_extension};
pub use self::known::KnownLanguages;
pub use self::language::Language;
pub use self::layout::as_argument;
pub use self::projects::*;
pub use self::python::notebook;
pub use self::source::{Layout, Source};
pub use self::test_style::TestStyle;
pub use self::toolchain::*;
