//! Building a student's functions with a `main` of ours or of the author's.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use crate::languages::c::lexer::{self, Kind, Token};
use crate::languages::c::source::Unit;
use crate::languages::c::{Dialect, source};
use crate::languages::{Language, Source, is_companion};
use crate::model::{Call, File, Start};
use crate::sandbox::{Executable, Extras};
use crate::support::paths::{file_name, in_folder_of};
use crate::support::text::{Edits, edited, unmarked};

const FOR_C: &str = include_str!("runtime/calls.h");
const FOR_CXX: &str = include_str!("runtime/calls.hpp");
/// What a call must not get away with, though the student's own code may.
const STRICT_C: [&str; 3] =
    ["-Wimplicit-function-declaration", "-Wint-conversion", "-Wincompatible-pointer-types"];

type Built = Result<Executable, String>;
/// It is told whether the source is a harness.
type Compile<'a> = &'a dyn Fn(&Source, bool) -> Result<Built>;

pub fn build(unit: Unit<'_>, starts: &[Start], compile: Compile<'_>) -> Result<Vec<Built>> {
    let calls: Vec<_> = starts
        .iter()
        .filter_map(|start| if let Start::Call(call) = start { Some(call) } else { None })
        .collect();
    Ok(match starts {
        [Start::Driver(driver)] => {
            vec![compile(&around(unit, &with_report(&driver.file), &driver.beside), true)?.map(with_trailer)]
        }
        [Start::Call(_), ..] => of_calls(unit, &calls, compile)?,
        _ => vec![compile(&unit, false)?; starts.len()],
    })
}

fn with_trailer(executable: Executable) -> Executable {
    Executable { extras: Extras { has_trailer: true, ..Extras::default() }, ..executable }
}

/// A driver that says when it returns from `main` or exits, as opposed to the student's code doing so.
fn with_report(driver: &File) -> File {
    const FINISH: &str = r#"static int fairdice_finish(int *unused) { return 0 * __builtin_printf("%cfairdice\036finished\035", 0); } "#;
    let bytes = unmarked(&driver.bytes);
    let (code, mut edits) = (lexer::code(&bytes), Edits::new());
    let mut put = |at: usize, text: &str| edits.push((at..at, text.into()));
    for (at, pair) in code.windows(2).enumerate().filter(|(_, pair)| pair[1].is("(")) {
        if pair[0].is("exit") {
            put(pair[1].span.end, "fairdice_finish(0) + ");
        } else if let Some(body) = code[at..]
            .iter()
            .find(|token| token.is("{") || token.is(";"))
            .filter(|token| pair[0].is("main") && token.is("{"))
        {
            put(body.span.end, " int fairdice_end __attribute__((cleanup(fairdice_finish))) = 0;");
        }
    }
    // After the leading includes, which may be precompiled.
    let first = code.iter().find(|token| token.kind != Kind::Include).map_or(0, |token| token.span.start);
    put(first, &format!("{FINISH}\n"));
    File { path: driver.path.clone(), bytes: edited(&bytes, edits) }
}

/// All in one build if they fit the source, and otherwise one build for each shape of call.
fn of_calls(unit: Unit<'_>, calls: &[&Call], compile: Compile<'_>) -> Result<Vec<Built>> {
    let with = |calls: &[&Call], using| compile(&around(unit, &caller(unit, calls, using), &[]), true);
    // A call may leave out `std::` whether or not the student does. Their own names come first.
    let together = |calls: &[&Call]| match with(calls, "")? {
        Err(error) if unit.dialect == Dialect::Cxx => {
            Ok(with(calls, "using namespace std;")?.map_err(|_| error))
        }
        built => anyhow::Ok(built),
    };
    let numbered = |built: &Built, number: usize| {
        built.clone().map(|executable| Executable {
            args: vec![number.to_string().into()],
            ..with_trailer(executable)
        })
    };
    let all = together(calls)?;
    let mut built: Vec<_> = (0..calls.len()).map(|number| numbered(&all, number)).collect();
    let mut by_shape: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    (0..calls.len()).for_each(|index| by_shape.entry(shape(calls[index])).or_default().push(index));
    for alike in by_shape.values().filter(|_| all.is_err() && by_shape.len() > 1) {
        let some = together(&alike.iter().map(|&index| calls[index]).collect::<Vec<_>>())?;
        alike.iter().enumerate().for_each(|(number, &index)| built[index] = numbered(&some, number));
    }
    Ok(built)
}

/// Its names, its kinds of literal and its number of arguments.
fn shape(call: &Call) -> (BTreeSet<Vec<u8>>, usize) {
    let text = format!("{} {}", call.setup, call.expression);
    let (mut words, mut commas, mut braces) = (BTreeSet::new(), 0, 0);
    for token in lexer::tokens(text.as_bytes()) {
        braces += i32::from(token.is("{")) - i32::from(token.is("}"));
        commas += usize::from(token.is(",") && braces == 0);
        words.extend(match (token.kind, token.text[0]) {
            (Kind::Word, _) => Some(token.text.to_vec()),
            (Kind::Literal, quote @ (b'"' | b'\'')) => Some(vec![quote]),
            _ => None,
        });
    }
    (words, commas)
}

/// A program that makes the call whose number is its argument. It includes the student's file, to see all of it.
fn caller(unit: Unit<'_>, calls: &[&Call], using: &str) -> File {
    let text: String = calls.iter().map(|call| format!("{} {} ", call.setup, call.expression)).collect();
    let words: HashSet<_> = lexer::tokens(text.as_bytes())
        .filter(|token| token.kind == Kind::Word)
        .map(|token| token.text.to_vec())
        .collect();
    let defines = |file: &&File| unit.is_own(file) && !source::functions(file).is_disjoint(&words);
    let mut compiled = unit.helpers.iter().chain([&0]).map(|&index| &unit.files[index]);
    let included = compiled.find(defines).or(unit.own_files().next()).unwrap_or(unit.main());
    let mut program = format!("#include \"{}\"\n", file_name(&included.path));
    if unit.dialect == Dialect::C {
        program += FOR_C;
        program.extend(STRICT_C.map(|warning| format!("#pragma GCC diagnostic error \"{warning}\"\n")));
    } else {
        program += FOR_CXX;
    }
    program += &format!("int main(int fairdice_count, char **fairdice_words) {{ {using}\n");
    for (number, Call { setup, expression }) in calls.iter().enumerate() {
        program += &format!(
            "if (FAIRDICE_IS({number})) FAIRDICE_TRY {{ {setup}\n; FAIRDICE_CALL(({expression}\n)); }} FAIRDICE_CATCH\n"
        );
    }
    File {
        path: format!("the call.{}", unit.dialect.extensions()[0]),
        bytes: (program + "return 0; }\n").into(),
    }
}

/// `main` with the student's files, which lose their own `main`.
fn around(unit: Unit<'_>, main: &File, beside: &[File]) -> Source {
    let placed = |name: &str| in_folder_of(&unit.main().path, name);
    let main = File { path: placed(&format!("the author's {}", file_name(&main.path))), ..main.clone() };
    let headers = beside
        .iter()
        .filter(|file| is_companion(&file.path))
        .map(|file| File { path: placed(file_name(&file.path)), ..file.clone() });
    let supplied: Vec<_> = unit.supplied.iter().cloned().chain(headers).chain([main.clone()]).collect();
    let mut others: Vec<_> =
        unit.files.iter().chain(&supplied).filter(|file| file.path != main.path).map(without_main).collect();
    let mut seen = HashSet::new();
    others.retain(|file| seen.insert(file.path.clone()));
    Source { supplied: supplied.into(), ..source::gather(unit.dialect, &main, &others) }
}

/// An unused static function is left out, so nothing that it calls needs to exist.
fn without_main(file: &File) -> File {
    let bytes = unmarked(&file.bytes);
    let rename = |pair: &[Token<'_>]| {
        let name = if pair[0].is("int") || pair[0].is("void") {
            "static __inline__ student_main"
        } else {
            "student_main"
        };
        (pair[1].is("main") && pair[2].is("(")).then(|| (pair[1].span.clone(), name.into()))
    };
    let edits = lexer::code(&bytes).windows(3).filter_map(rename).collect();
    File { path: file.path.clone(), bytes: edited(&bytes, edits) }
}
