//! The plug-in of Python.

mod batch;
mod harness;
mod imports;
mod interpreter;
mod launcher;
pub mod notebook;
mod notebook_tests;
mod plug_in;
mod preload;
mod problems;
mod toolchain;
mod traceback;
mod tree;

pub use self::plug_in::Python;
