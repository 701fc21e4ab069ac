//! The `Toolchain` of C and C++, through which the engine asks for builds.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::attempt::Pace;
use super::findings::Findings;
use super::flavour::{DYNAMIC, Flavour, NARROW_RAND, UNZEROED, WITH_ALL_SOURCES};
use super::harness::Harness;
use super::input::CompilerInput;
use super::inspector::Sanitized;
use super::link::LinkMode;
use super::program::Recipe;
use super::runner::Runner;
use super::tools::Tools;
use super::warnings::WarningSearch;
use super::workspace::Workspace;
use super::{Dialect, precompiling, unset};
use crate::languages::source::Source;
use crate::languages::toolchain::{
    Build, BuildEnvironment, Inspector, OPTIMISED, Retry, Toolchain, Variant,
};
use crate::model::{BlamedLine, FailedCase, File, Start, Suite, Verdict};
use crate::sandbox::Executable;

/// The warnings that are asked for when the author names none.
const USUAL_WARNINGS: [&str; 2] = ["-Wall", "-Wextra"];

/// The warnings that often point at a mistake. None of them depends on how the standard headers were read.
const TELLING_WARNINGS: [&str; 10] = [
    "-Wformat",
    "-Wempty-body",
    "-Wmisleading-indentation",
    "-Wimplicit-fallthrough",
    "-Wreturn-type",
    "-Wunused-value",
    "-Waddress",
    "-Wtype-limits",
    "-Wtautological-compare",
    "-Wsequence-point",
];

pub struct CToolchain<'a> {
    tools: Tools<'a>,
}

impl<'a> CToolchain<'a> {
    pub fn find(dialect: Dialect, environment: BuildEnvironment<'a>) -> Result<Self> {
        let tools = Tools::find(dialect, environment)?;
        Ok(Self { tools })
    }

    fn recipe<'s>(&'s self, source: &'s Source, flavour: Flavour) -> Recipe<'s, 'a> {
        Recipe {
            tools: &self.tools,
            source,
            flavour,
            runner: None,
        }
    }

    fn harness_of<'s>(&'s self, source: &'s Source, flavour: Flavour) -> Harness<'s, 'a> {
        Harness {
            tools: &self.tools,
            flavour,
            unit: self.tools.unit(source),
        }
    }

    /// The kinder builds that may mend a failed case of this build.
    fn retries(&self, source: &Source, flavour: Flavour, findings: &Findings) -> Vec<Retry> {
        let mut retries = Vec::new();
        if self.tools.environment.fast_paths && cfg!(target_os = "linux") {
            retries.push(Retry {
                id: DYNAMIC,
                may_mend: |_, failed_case| failed_case.mistake.id == "crash",
                note: "Your program crashes when it is linked statically, and does better when it is not, \
                    so that build was marked. Its behaviour is probably undefined."
                    .into(),
            });
        }
        if findings.has_large_frame {
            retries.push(Retry {
                id: UNZEROED,
                may_mend: went_past_a_limit,
                note:
                    "Your program has a large local array that takes too long to fill with zeros, \
                    so it was built without that."
                        .into(),
            });
        }
        if self.tools.flags.may_optimise() {
            retries.push(Retry {
                id: OPTIMISED,
                may_mend: went_past_a_limit,
                note: "Your program goes past a limit when it is built plainly, \
                    so a build with -O2 was marked. That costs no marks."
                    .into(),
            });
        }
        if left_helpers_out(source, flavour, findings)
            && self.tools.compiler.dialect == Dialect::Cxx
        {
            retries.push(Retry {
                id: WITH_ALL_SOURCES,
                may_mend: |_, failed_case| failed_case.verdict == Verdict::WrongAnswer,
                note: "Your program does better with all the sources beside it, \
                    though it names nothing in them, so that build was marked."
                    .into(),
            });
        }
        if self.tools.visual_studio && self.tools.unit(source).mentions(&["rand"]) {
            retries.push(Retry {
                id: NARROW_RAND,
                may_mend: |_, failed_case| failed_case.verdict != Verdict::RuleBroken,
                note: "Your program does better with Visual Studio's 15-bit rand() with RAND_MAX 32767, \
                    so that build was marked."
                    .into(),
            });
        }
        retries
    }

    /// The text of `source` with which it compiles: bridged from Visual Studio if it has to be.
    fn input_that_compiles(&self, source: &Source) -> Result<CompilerInput> {
        let input = self.tools.first_input(source);
        if !self.tools.visual_studio {
            return Ok(input);
        }
        let only_checked = Flavour {
            library: true,
            ..Flavour::default()
        };
        let findings = self.recipe(source, only_checked).build()?.findings;
        if findings.bridged.is_empty() || input.is_bridged() {
            return Ok(input);
        }
        Ok(input.bridge(&self.tools.unit(source)))
    }
}

fn went_past_a_limit(_: &Start, failed_case: &FailedCase) -> bool {
    matches!(
        failed_case.verdict,
        Verdict::TimeLimit | Verdict::MemoryLimit
    )
}

/// Whether the program was made without its helper files. A library's harness is always built with them.
fn left_helpers_out(source: &Source, flavour: Flavour, findings: &Findings) -> bool {
    !source.helpers.is_empty() && !findings.linked_helpers && !flavour.library
}

impl Toolchain for CToolchain<'_> {
    fn identity(&self) -> &str {
        &self.tools.compiler.identity
    }

    fn describe(&self) -> [String; 2] {
        let linking = match self.tools.linker(&[], Flavour::default()).mode() {
            LinkMode::Prelinked => "statically, with prelinked libraries",
            LinkMode::Static => "statically",
            LinkMode::Dynamic => "dynamically",
        };
        let compiler = &self.tools.compiler;
        [
            compiler.version.clone(),
            format!("{}, linking {linking}", compiler.path().display()),
        ]
    }

    fn announce(&self, source: &Source) {
        precompiling::announce(&self.tools, source);
    }

    fn build(&self, source: &Source, variant: Variant) -> Result<Build> {
        let flavour = Flavour::of(variant);
        let program = self.recipe(source, flavour).build_kindly()?;
        let findings = program.findings.clone();
        let kindness_note = program.kindness_note;
        let used_files = if left_helpers_out(source, flavour, &findings) {
            source.needed()
        } else {
            &source.files
        };
        let paths = used_files.iter().map(|file| file.path.clone()).collect();

        let mut build = Build::new(program.into_result(), paths);
        build.retries = self.retries(source, flavour, &findings);
        build.error_lines = findings.error_lines;
        // Without optimising, a compiler does not see a variable that is set on some paths only.
        build.is_suspect = findings.may_read_unset
            || !variant.is_trial && unset::is_set_in_a_branch(source, self.tools.compiler.dialect);
        if let Some(note) = kindness_note {
            build.notes.push(note.to_owned());
        }
        if !findings.bridged.is_empty() {
            build.notes.push(format!(
                "Bridged from Visual Studio, so that it builds here as it does there, at no cost in marks: {}.",
                findings.bridged.join(", ")
            ));
        }
        if let Some(place) = findings.missing_return {
            let message = format!(
                "A function can end without a `return` ({place}). \
                 What it then gives is luck, and may differ on another machine."
            );
            build.notes.push(message.clone());
            build.notes_on_failure.push(message);
        }
        Ok(build)
    }

    fn harness(
        &self,
        source: &Source,
        starts: &[Start],
        variant: Variant,
    ) -> Result<Vec<Result<Executable, String>>> {
        self.harness_of(source, Flavour::of(variant)).build(starts)
    }

    fn inspectors(
        &self,
        source: &Source,
        starts: &[Start],
        variant: Variant,
    ) -> Result<Vec<Option<Arc<dyn Inspector>>>> {
        if self.tools.compiler.is_zig {
            return Ok(vec![None; starts.len()]);
        }
        let dialect = self.tools.compiler.dialect;
        let flavour = Flavour {
            sanitized: true,
            ..Flavour::of(variant)
        };
        let (marked, mut spots) = unset::marked(source, dialect);
        let mut builds = self.harness_of(&marked, flavour).build(starts)?;
        // Macros can hide what a declaration is, and then the marked source may not compile.
        if builds.iter().all(Result::is_err) {
            builds = self.harness_of(source, flavour).build(starts)?;
            spots.clear();
        }
        let inspector_of = |executable| -> Arc<dyn Inspector> {
            Arc::new(Sanitized {
                executable,
                source: source.clone(),
                dialect,
                spots: spots.clone(),
            })
        };
        let executables = builds.into_iter().map(Result::ok);
        Ok(executables.map(|built| built.map(inspector_of)).collect())
    }

    fn telling_warnings(&self, _: &Source) -> &'static [&'static str] {
        &TELLING_WARNINGS
    }

    fn warnings(&self, source: &Source, flags: Option<&[String]>) -> Result<Vec<BlamedLine>> {
        let input = self.input_that_compiles(source)?;
        let folder = self.tools.environment.sandbox.folder()?;
        let workspace = Workspace {
            tools: &self.tools,
            unit: self.tools.unit(source),
            top: folder.path(),
        };
        let usual = USUAL_WARNINGS.map(str::to_owned);
        let wanted = flags.unwrap_or(&usual);
        // An author may ask for any warning, and marks may hang on it, so only known ones are found by a fast path.
        let is_known = |flag: &String| TELLING_WARNINGS.contains(&flag.as_str());
        let pace = if self.tools.environment.fast_paths && wanted.iter().all(is_known) {
            Pace::Fast
        } else {
            Pace::Plain
        };
        let search = WarningSearch {
            workspace,
            input: &input,
            wanted,
            pace,
        };
        search.run()
    }

    fn ensure_framework(&self, suite: &Suite, supplied: &[File]) -> Result<()> {
        Runner::prepare(&self.tools, suite, supplied)
    }

    fn lend_to(&self, command: &mut Executable) -> Option<&Path> {
        self.tools.compiler.lend_to(command);
        self.tools.compiler.path().parent()
    }
}
