//! Both binaries, run as their users run them, on programs that are really compiled.

#![cfg(unix)]

mod authoring;
mod bytes;
mod check;
mod class;
mod examples;
mod gradebooks;
mod platforms;
mod reference;
mod regrading;
mod release;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod speed;
mod support;
mod visual_studio;
