//! Rewriting what compiles only in Visual Studio.

use super::names::{BROUGHT_ALONG, Bridged, PRELUDE_NAMES, TAKEN_HERE, WINDOWS_HEADERS};
use super::uses::{declares, ends_with, includes, is_variable, needs, starts_with};
use super::{code_pages, library};
use crate::languages::c::Dialect;
use crate::languages::c::directives::name_in_c;
use crate::languages::c::source::Unit;
use crate::languages::c::tokens::{self, Token};
use crate::support::paths::file_name;
use crate::support::text::{Edits, edited};

const PRELUDE: &str = include_str!("../runtime/visual_studio.h");
const STREAM_HEADERS: [&str; 6] = [
    "iostream", "istream", "ostream", "fstream", "sstream", "iomanip",
];

/// Whether trying the source as it is would only waste a compilation.
pub fn surely_needs_bridge(source: &[u8], dialect: Dialect) -> bool {
    let code = tokens::code(source);
    let has_condition = code
        .windows(2)
        .any(|pair| pair[0].is("#") && pair[1].text.starts_with(b"if"));
    if has_condition {
        return false;
    }
    let has_void_main = code
        .windows(2)
        .any(|pair| starts_with(pair, &["void", "main"]));
    dialect == Dialect::Cxx && has_void_main
        || includes(&code, "stdafx.h")
        || includes(&code, "pch.h")
}

/// Rewrites `files`, which are the texts of `unit`, and returns a header to put before each.
pub fn bridge(files: &mut [Vec<u8>], unit: &Unit<'_>, bridged: &mut Bridged) -> String {
    let dialect = unit.dialect;
    let whole = files.join(&b'\n');
    let code = tokens::code(&whole);
    let mut prelude = String::new();
    if dialect == Dialect::Cxx {
        prelude += &missing_includes(&code, bridged);
    }
    prelude += &microsofts_additions(&code, bridged);

    let clashing = clashing_names(&code, dialect);
    for file in files {
        if dialect == Dialect::Cxx {
            *file = library::bridge(file, &mut prelude, bridged);
        }
        *file = rewrite(file, unit, &clashing, bridged);
    }
    prelude
}

/// The includes that the program needs, and that Visual Studio's streams would have brought along.
fn missing_includes(code: &[Token<'_>], bridged: &mut Bridged) -> String {
    let mut lines = String::new();
    if !STREAM_HEADERS.iter().any(|header| includes(code, header)) {
        return lines;
    }
    for (header, names) in BROUGHT_ALONG {
        let is_included = includes(code, header)
            || name_in_c(header).is_some_and(|c_header| includes(code, &c_header));
        if !is_included && names.iter().any(|name| needs(code, name)) {
            lines += &format!("#include <{header}>\n");
            bridged.insert(format!("<{header}> without its #include"));
        }
    }
    lines
}

/// `PRELUDE` if the program needs any of its names, without those that the program defines itself.
fn microsofts_additions(code: &[Token<'_>], bridged: &mut Bridged) -> String {
    let needed: Vec<_> = PRELUDE_NAMES
        .into_iter()
        .filter(|name| needs(code, name))
        .collect();
    if needed.is_empty() {
        return String::new();
    }
    bridged.extend(needed.into_iter().map(str::to_owned));
    let mut text = PRELUDE.to_owned();
    for name in PRELUDE_NAMES {
        if declares(code, name) {
            text += &format!("#undef {name}\n");
        }
    }
    text
}

/// The program's own names that the C library here has too.
fn clashing_names(code: &[Token<'_>], dialect: Dialect) -> Vec<&'static str> {
    let mut names = TAKEN_HERE.to_vec();
    names.retain(|name| declares(code, name) || is_variable(code, name));
    if dialect == Dialect::Cxx {
        // In C++ the program's `getline` is only one more overload, and may stand beside `std::getline`.
        names.retain(|&name| name != "getline");
    }
    names
}

/// `source` with its includes, its `main` and its `clashing` names made fit for the compilers here.
fn rewrite(source: &[u8], unit: &Unit<'_>, clashing: &[&str], bridged: &mut Bridged) -> Vec<u8> {
    let source = code_pages::with_strings_ended(source);
    let code = tokens::code(&source);
    let mut edits = Edits::new();
    let mut added_main = String::new();
    for (index, token) in code.iter().enumerate() {
        let before = &code[..index];
        let after = &code[index + 1..];
        let replacement = if let Some((header, _)) = token.header() {
            replacement_include(&header, unit, bridged)
        } else if token.is_any(&["main", "_tmain"]) && ends_with(before, &["void"]) {
            // With another name and the same type, `return 0;` in it stays an error, as it is in Visual Studio.
            added_main = main_that_calls_students(after);
            bridged.insert("void main".into());
            Some("student_main".to_owned())
        } else if token.is("_tmain") {
            bridged.insert("_tmain".into());
            Some("main".to_owned())
        } else if waits_for_any_key(before, token, after) {
            // Waiting for any key must not eat the next answer.
            Some("_kbhit".to_owned())
        } else {
            let name = clashing.iter().find(|name| token.is(name));
            name.map(|name| format!("{name}_"))
        };
        if let Some(text) = replacement {
            edits.push((token.span.clone(), text.into()));
        }
    }
    [edited(&source, edits), added_main.into_bytes()].concat()
}

/// The line that takes the place of an include of `header`, if that would fail here.
fn replacement_include(header: &str, unit: &Unit<'_>, bridged: &mut Bridged) -> Option<String> {
    let lower_case = header.to_lowercase();
    if WINDOWS_HEADERS.contains(&lower_case.as_str()) {
        let stand_in = match lower_case.as_str() {
            "windows.h" | "process.h" => "stdlib.h",
            _ => "stdio.h",
        };
        bridged.insert(lower_case);
        return Some(format!("#include <{stand_in}>"));
    }
    let mut files = unit.files.iter().chain(unit.supplied.iter());
    let is_programs_own = files.any(|file| file_name(&file.path) == header);
    if header != lower_case && !is_programs_own && !header.contains('/') {
        bridged.insert("the letter case of header names".into());
        return Some(format!("#include <{lower_case}>"));
    }
    None
}

/// A real `main` for a `void main` that has been renamed, and whose parameters start `parameters`.
fn main_that_calls_students(parameters: &[Token<'_>]) -> String {
    let arguments = if starts_with(parameters, &["(", "int"]) {
        "argc, argv"
    } else {
        ""
    };
    format!("\nint main(int argc, char **argv) {{ student_main({arguments}); return 0; }}\n")
}

/// Whether `token` starts a statement such as `getch();`, which throws the key away.
fn waits_for_any_key(before: &[Token<'_>], token: &Token<'_>, after: &[Token<'_>]) -> bool {
    let starts_statement = before
        .last()
        .is_some_and(|last| last.is_any(&[";", "{", "}", ")"]));
    token.is_any(&["_getch", "getch", "_getche", "getche"])
        && starts_statement
        && starts_with(after, &["(", ")", ";"])
}
