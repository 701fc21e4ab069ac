//! Starting a student's files through the language's own runtime: for a call, a driver, a suite or a trial.

use std::time::Duration;

use anyhow::Result;

use super::tools::{Operands, Tools};
use crate::languages::layout::as_argument;
use crate::languages::manifest::Harness;
use crate::languages::source::Source;
use crate::languages::toolchain::{OPTIMISED, Variant, preamble};
use crate::model::{AuthorCode, Files, Start};
use crate::sandbox::{Executable, Role};
use crate::support::paths::relative;
use crate::support::text::unmarked;

/// A test framework gets this on top of the limits, to start.
const FRAMEWORK_CPU: Duration = Duration::from_secs(1);
const FRAMEWORK_MEMORY_BYTES: u64 = 64 << 20;

pub fn executable(
    tools: &Tools,
    harness: &Harness,
    source: &Source,
    start: &Start,
    variant: Variant,
) -> Result<Executable> {
    let (mode, orders) = mode_and_orders(start);
    let line = match (start, &harness.suite) {
        (Start::Tests(..), Some(line)) => line,
        _ => &harness.start,
    };
    let starts_in_main = matches!(start, Start::Main | Start::Nothing);
    let first_file = if starts_in_main {
        source.main()
    } else {
        source.graded()
    };
    let mut executable = tools.command(line, &Operands::default(), Role::Command)?;
    executable
        .args
        .push(relative(&source.layout.working, ".").into());
    executable.args.push(mode.into());
    executable.args.push(source.typed_path(first_file).into());
    executable.extras.folder = source.folder();
    executable.extras.has_trailer = true;
    executable.has_fake_clock = variant.fake_clock;
    if matches!(start, Start::Tests(..)) {
        executable.extras.runtime_cpu += FRAMEWORK_CPU;
        executable.extra_memory_bytes += FRAMEWORK_MEMORY_BYTES;
    }

    let mut preambles = Vec::new();
    if variant.is_trial {
        preambles.push(edited_files(source));
    }
    if !starts_in_main {
        let authors_files = match start.code() {
            Some(code) => files_of(code, source),
            None => Files::new(),
        };
        preambles.push(mode_preamble(source, &authors_files, variant, &orders));
        executable.extras.folder.add(authors_files);
    }
    executable.preamble = preambles.concat().into();
    Ok(executable)
}

/// Returns the runtime's mode for a start, and what that mode must be told.
fn mode_and_orders(start: &Start) -> (&'static str, Vec<String>) {
    match start {
        Start::Main | Start::Nothing => ("main", Vec::new()),
        Start::Call(call) => ("call", vec![call.setup.clone(), call.expression.clone()]),
        Start::Driver(driver) => ("driver", vec![as_argument(driver.files[0].path.clone())]),
        Start::Tests(suite, _) => {
            let mut orders = vec![suite.canary()];
            for file in &suite.code.files {
                orders.push(as_argument(file.path.clone()));
            }
            ("suite", orders)
        }
    }
}

/// Returns the preamble of a call, a driver or a suite: the kindness, the paths of the author's files, and `orders`.
fn mode_preamble(
    source: &Source,
    authors_files: &Files,
    variant: Variant,
    orders: &[String],
) -> Vec<u8> {
    let kindness = variant.retry.filter(|&retry| retry != OPTIMISED);
    let authors_paths = authors_files.keys().chain(source.layout.supplied.keys());
    let authors_paths: String = authors_paths.map(|path| format!("{path}\n")).collect();
    let mut items = vec![kindness.unwrap_or_default(), &authors_paths];
    items.extend(orders.iter().map(String::as_str));
    preamble(items.into_iter().map(str::as_bytes)).to_vec()
}

fn files_of(code: &AuthorCode, source: &Source) -> Files {
    let files = code.files.iter().chain(source.helpers_of(code));
    files
        .map(|file| (file.path.clone(), file.bytes.clone()))
        .collect()
}

/// An edited program comes in a preamble, so that one start of the runtime can run a batch of edits.
fn edited_files(source: &Source) -> Vec<u8> {
    let mut items = Vec::new();
    for file in &source.files {
        items.push(source.laid_path(file).into_bytes());
        items.push(unmarked(&file.bytes).into_owned());
    }
    preamble(items.iter().map(Vec::as_slice)).to_vec()
}
