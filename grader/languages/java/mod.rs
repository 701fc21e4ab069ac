//! The plug-in of Java.

mod batch;
mod class_file;
mod compiled;
mod compiler;
mod gathering;
mod harness;
mod jdk;
mod junit;
mod plug_in;
mod program;
mod reach;
mod stack_trace;
mod stateless;
mod toolchain;
mod tree;
mod unit;
mod warm;

pub use self::plug_in::Java;
