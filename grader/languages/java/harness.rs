//! Building a student's classes with calls, a driver or a JUnit suite.
//!
//! A call or a test that does not compile is blanked, and the rest are compiled again, so it costs only itself.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::languages::java::Java;
use crate::languages::java::toolchain::JavaToolchain;
use crate::languages::java::unit::Unit;
use crate::languages::{Language, PASS_TOKEN, Source};
use crate::model::{Call, File, Start};
use crate::sandbox::Executable;
use crate::support::text::edited;

const SYSTEM_JARS: &str = "/usr/share/java";
/// For JUnit to start.
const SUITE_CPU: Duration = Duration::from_secs(3);
/// Ours compile without a word, whatever the author's flags.
const QUIET: [&str; 2] = ["-nowarn", "-Xlint:none"];

/// The author's own `System.exit`, which says that it is.
const OWN_EXIT: &str = r#"((java.util.function.IntConsumer) fairdiceStatus -> { System.out.print("\0fairdice\036finished\035"); System.out.flush(); System.exit(fairdiceStatus); }).accept("#;

type Built = Result<Executable, String>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Junit4,
    Junit5,
}

impl Framework {
    pub fn of(suite: &File) -> Self {
        if Unit::of(suite).words.contains("jupiter") { Self::Junit5 } else { Self::Junit4 }
    }

    pub fn package(self) -> &'static str {
        if self == Self::Junit4 { "junit4" } else { "junit5" }
    }

    /// None are needed if the author's hold JUnit.
    pub fn jars(self, authors: &[PathBuf]) -> Result<Vec<PathBuf>> {
        if authors
            .iter()
            .any(|jar| jar.file_name().is_some_and(|name| name.to_string_lossy().contains("junit")))
        {
            return Ok(Vec::new());
        }
        let names: &[&str] = match self {
            Self::Junit4 => &["junit4", "hamcrest", "hamcrest-core"],
            Self::Junit5 => &[
                "junit-jupiter-api",
                "junit-jupiter-engine",
                "junit-jupiter-params",
                "junit-platform-commons",
                "junit-platform-engine",
                "junit-platform-launcher",
                "opentest4j",
                "apiguardian-api",
                "univocity-parsers",
            ],
        };
        let jars: Vec<_> =
            names.iter().map(|name| Path::new(SYSTEM_JARS).join(format!("{name}.jar"))).collect();
        ensure!(
            jars[0].exists(),
            "it needs JUnit. Install it (Debian, Ubuntu: `sudo apt install {}`), or list its jars under `classpath` in [build]",
            self.package()
        );
        Ok(jars.into_iter().filter(|jar| jar.exists()).collect())
    }

    fn runner(self) -> &'static str {
        if self == Self::Junit4 {
            include_str!("runtime/Junit4.java")
        } else {
            include_str!("runtime/Junit5.java")
        }
    }
}

/// A piece of the harness that only one start needs.
struct Piece {
    lines: RangeInclusive<usize>,
    body: Range<usize>,
    secrets: Vec<String>,
}

pub fn build(toolchain: &JavaToolchain<'_>, source: &Source, starts: &[Start]) -> Result<Vec<Built>> {
    let mut classpath = toolchain.classpath(source)?;
    let (mut text, mut beside, mut pieces) = (String::new(), Vec::new(), Vec::new());
    let mut class = "FairdiceHarness".to_owned();
    match &starts[0] {
        Start::Main | Start::Nothing => return Ok(vec![toolchain.main(source, true)?; starts.len()]),
        Start::Call(_) => (text, pieces) = caller(starts),
        Start::Driver(code) | Start::Test(code, _) => {
            text += &Unit::of(&code.file).text.replace("System.exit(", OWN_EXIT);
            beside.clone_from(&code.beside);
        }
    }
    let (mut unit, mut runner) = (Unit::of(&java_file(&text)), None);
    let header = header(source, &unit);
    // After the package line, and on it, so that no line moves.
    let at = if unit.package.is_empty() {
        0
    } else {
        unit.text.find(&format!("{};", unit.package)).map_or(0, |at| at + unit.package.len() + 1)
    };
    text.insert_str(at, &header);
    pieces
        .iter_mut()
        .for_each(|piece| piece.body = piece.body.start + header.len()..piece.body.end + header.len());
    unit = Unit::of(&java_file(&text));
    if let Start::Test(suite, _) = &starts[0] {
        let framework = Framework::of(&suite.file);
        classpath.extend(framework.jars(&toolchain.jars)?);
        runner = Some(File { path: "FairdiceHarness.java".into(), bytes: framework.runner().into() });
        for start in starts {
            let test = unit
                .tests
                .iter()
                .find(|test| matches!(start, Start::Test(_, name) if *name == test.name))
                .context("a test is gone")?;
            let secrets =
                [PASS_TOKEN.as_str(), test.class.as_str(), test.name.rsplit('.').next().unwrap_or_default()]
                    .map(str::to_owned)
                    .into();
            pieces.push(Piece { lines: test.lines.clone(), body: test.body.clone(), secrets });
        }
    } else {
        let calls = (!pieces.is_empty()).then(|| unit.qualified("FairdiceCalls"));
        class = calls.or(unit.main_class.clone()).context("the driver has no `main`")?;
    }
    let mut broken: Vec<Option<String>> = vec![None; starts.len()];
    loop {
        let blanked = pieces.iter().zip(&broken).filter(|(_, error)| error.is_some());
        let blank = |(piece, _): (&Piece, _)| {
            (
                piece.body.clone(),
                format!(
                    "{{ throw null; {}}}",
                    "\n".repeat(text.get(piece.body.clone()).unwrap_or_default().matches('\n').count())
                )
                .into(),
            )
        };
        let harness = java_file(edited(text.as_bytes(), blanked.map(blank).collect()));
        let others = [&source.files[..], &source.supplied, &beside].concat();
        let whole = Source {
            supplied: [&source.supplied[..], &beside, std::slice::from_ref(&harness)].concat().into(),
            ..Java.gather(&harness, &others)
        };
        let compiled =
            toolchain.compile(&[whole.needed(), runner.as_slice()].concat(), &classpath, &QUIET)?;
        let mut is_mended = false;
        for error in compiled.errors().filter(|error| error.file == 0) {
            for (_, slot) in pieces
                .iter()
                .zip(&mut broken)
                .filter(|(piece, slot)| piece.lines.contains(&error.line) && slot.is_none())
            {
                (*slot, is_mended) = (Some(error.text.clone()), true);
            }
        }
        if is_mended {
            continue;
        }
        ensure!(
            compiled.errors().all(|error| error.file < whole.needed().len()),
            "the JUnit that is installed does not fit the suite"
        );
        let built = |(index, error): (usize, Option<String>)| {
            if let Some(error) = error.or_else(|| Some(compiled.errors().next()?.words(&whole))) {
                return Ok(Err(error));
            }
            let secrets: Vec<_> =
                pieces.get(index).iter().flat_map(|piece| &piece.secrets).map(String::as_str).collect();
            let mut executable = toolchain.executable(&compiled, &classpath, &class, &secrets)?;
            executable.extras.runtime_cpu += if runner.is_some() { SUITE_CPU } else { Duration::ZERO };
            Ok(Ok(executable))
        };
        return broken.into_iter().enumerate().map(built).collect();
    }
}

fn java_file(text: impl AsRef<[u8]>) -> File {
    File { path: "the author's.java".into(), bytes: text.as_ref().into() }
}

/// What lets code that names no package reach a student who has one.
fn header(source: &Source, harness: &Unit) -> String {
    let units: Vec<_> = source.own_files().map(Unit::of).collect();
    let is_named = |unit: &&Unit| unit.types.iter().any(|name| harness.words.contains(name));
    let packages: BTreeSet<_> = units
        .iter()
        .filter(is_named)
        .map(|unit| &unit.package)
        .filter(|package| !package.is_empty())
        .collect();
    let own =
        packages.first().filter(|_| harness.package.is_empty()).map(|package| format!("package {package}; "));
    own.into_iter().chain(packages.iter().map(|package| format!("import {package}.*; "))).collect()
}

/// A class that makes the call whose number is its secret.
fn caller(starts: &[Start]) -> (String, Vec<Piece>) {
    let (mut text, mut pieces) =
        (include_str!("runtime/Calls.java").trim_end().trim_end_matches('}').to_owned(), Vec::new());
    for (number, start) in starts.iter().enumerate() {
        let Start::Call(Call { setup, expression }) = start else { continue };
        text += &format!("static void call{number}() throws Throwable ");
        let (first, start) = (text.lines().count(), text.len());
        text += &format!("{{ {setup}\n; report(() -> {expression}\n); }}");
        pieces.push(Piece {
            lines: first..=text.lines().count(),
            body: start..text.len(),
            secrets: vec![format!("call{number}")],
        });
        text.push('\n');
    }
    (text + "}\n", pieces)
}
