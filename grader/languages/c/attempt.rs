//! One attempt to build a source, and the command lines that it takes.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::compiler::Arguments;
use super::failure::{FailedRun, Outcome};
use super::findings::Findings;
use super::flavour::Flavour;
use super::header_maker::Header;
use super::input::CompilerInput;
use super::linking::Linking;
use super::precompiling::Precompiling;
use super::products::{Command, Product, StepResult};
use super::runner::Runner;
use super::source::TOP_IN_REPORTS;
use super::workspace::{PRELUDE, PROGRAM, SUPPLIED, Workspace};
use super::{Dialect, clashes, diagnostics};
use crate::model::Ending;
use crate::support::paths::extension;

const NARROW_RAND_MAX: &str = "#include <stdlib.h>\n#undef RAND_MAX\n#define RAND_MAX 32767\n";
const FILL: &str = include_str!("runtime/fill.h");
/// What a file that is compiled by itself becomes.
const OBJECT: &str = ".fairdice-object.o";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// With precompiled headers and prelinked libraries, where they can be used.
    Fast,
    Plain,
}

/// Whether the source's helper files are compiled too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Helpers {
    Included,
    LeftOut,
}

#[derive(Clone, Copy)]
pub struct Attempt<'a, 't> {
    /// `input` has been laid out there.
    pub workspace: Workspace<'a, 't>,
    pub flavour: Flavour,
    pub runner: Option<&'a Runner>,
    pub input: &'a CompilerInput,
    pub pace: Pace,
    pub helpers: Helpers,
}

/// An attempt's last command while it is put together, with what has been done for it so far.
struct Draft {
    /// The flags of every file. Libraries are not among them.
    flags: Vec<String>,
    linking: Linking,
    command: Command,
    /// What the compiler said of the files that were compiled by themselves.
    messages: String,
    /// The objects with the code that precompiled headers have declared `extern`.
    instances: BTreeSet<PathBuf>,
}

impl Attempt<'_, '_> {
    pub fn run(&self) -> Result<Outcome> {
        let tools = self.workspace.tools;
        // Libraries must follow the files that need them, so they are kept apart from the other flags.
        let all_flags = tools.flags.of(self.flavour).into_iter();
        let (libraries, flags): (Vec<_>, Vec<_>) =
            all_flags.partition(|flag| flag.starts_with("-l"));
        let mut draft = Draft {
            linking: self.linking(&flags)?,
            flags,
            command: Command::default(),
            messages: String::new(),
            instances: BTreeSet::new(),
        };

        self.add_sources(&mut draft)?;
        let output = if self.flavour.library {
            draft.command.args.add(tools.compiler.check_only());
            None
        } else {
            self.add_supplied_objects(&mut draft.command)?;
            self.add_linking(&mut draft, &libraries);
            Some(PROGRAM)
        };
        match self.workspace.make(&draft.command, output)? {
            StepResult::Made(product)
                if draft.linking.is_static()
                    && clashes::has_clash(&product.messages, &draft.linking)? =>
            {
                let flavour = Flavour {
                    dynamic: true,
                    ..self.flavour
                };
                Self { flavour, ..*self }.run()
            }
            StepResult::Made(product) => Ok(Outcome::Built(self.findings(draft, product))),
            StepResult::Failed(run) => FailedRun {
                workspace: self.workspace,
                command: &draft.command,
                run: &run,
            }
            .outcome(),
        }
    }

    fn has_threads(&self) -> bool {
        self.runner.is_some_and(Runner::has_threads) || self.workspace.unit.has_threads()
    }

    fn linking(&self, flags: &[String]) -> Result<Linking> {
        let tools = self.workspace.tools;
        let linker = tools.linker(flags, self.flavour);
        let has_sanitizer = self.flavour.sanitized || tools.flags.has_sanitizer();
        // Before glibc 2.34, a static program with threads crashes.
        let may_be_static = !self.has_threads() && !has_sanitizer && !self.flavour.dynamic;
        if self.pace == Pace::Fast && may_be_static {
            linker.fast()
        } else {
            linker.plain()
        }
    }

    /// The precompiled header to put before file `index`, if this attempt may use one.
    fn header_for(&self, index: usize, draft: &Draft) -> Option<Header> {
        if self.pace == Pace::Plain || self.flavour.settled {
            return None;
        }
        let precompiling = Precompiling {
            tools: self.workspace.tools,
            unit: self.workspace.unit,
            input: self.input,
            flavour: self.flavour,
            runner: self.runner,
            flags: &draft.flags,
            linking: &draft.linking,
        };
        precompiling.header_for(index)
    }

    /// A command with all that comes before the names of the files.
    fn start_of_command(&self, draft: &Draft, header: Option<&Header>) -> Result<Command> {
        let mut command = Command::default();
        command.args.add(&draft.flags);
        // clang compiles in another way for a static program, and a command that does not link must agree.
        if draft.linking.is_static() {
            command.args.add(["-static"]);
        }
        if let Some(header) = header {
            header.add_to(&mut command);
        }
        self.add_options(&mut command)?;
        self.add_prelude(&mut command)?;
        Ok(command)
    }

    /// Adds the flags that depend on the workspace, and those that only shape the compiler's messages.
    fn add_options(&self, command: &mut Command) -> Result<()> {
        let Workspace { tools, unit, top } = self.workspace;
        if !unit.supplied.is_empty() {
            command.args.add(["-isystem", SUPPLIED]);
        }
        if self.flavour.sanitized {
            let top = top.canonicalize()?;
            let renaming = format!("-fdebug-prefix-map={}={TOP_IN_REPORTS}", top.display());
            // With this, each comparison of numbers calls `runtime/fill.c`. Clang traces only along with counters.
            let tracing = if tools.compiler.is_clang() {
                "-fsanitize-coverage=inline-8bit-counters,trace-cmp,no-prune"
            } else {
                "-fsanitize-coverage=trace-cmp"
            };
            command.args.add([renaming.as_str(), tracing]);
        }
        if self.flavour.trial {
            // A trial needs the line of every error, and only so much of what the compiler says is kept.
            let terse = if tools.compiler.is_clang() {
                ["-fno-caret-diagnostics", "-ferror-limit=0"]
            } else {
                ["-fno-diagnostics-show-caret", "-fmax-errors=0"]
            };
            command.args.add(terse);
        }
        Ok(())
    }

    fn add_prelude(&self, command: &mut Command) -> Result<()> {
        let mut prelude = self.input.prelude.clone().unwrap_or_default();
        if self.flavour.narrow_rand {
            prelude += NARROW_RAND_MAX;
        }
        if self.flavour.sanitized {
            prelude += FILL;
        }
        if !prelude.is_empty() {
            fs::write(self.workspace.working().join(PRELUDE), prelude)?;
            command.args.add(["-include", PRELUDE]);
        }
        Ok(())
    }

    /// Starts the command, and adds each file or its object.
    fn add_sources(&self, draft: &mut Draft) -> Result<()> {
        let indices = match self.helpers {
            Helpers::Included => self.workspace.unit.compiled_indices(),
            Helpers::LeftOut => vec![0],
        };
        // A header goes before every file of a command, and would hide an include that another file lacks.
        let is_one_file = indices.len() == 1;
        let mut header = None;
        if is_one_file {
            header = self.header_for(0, draft);
        }
        draft.command = self.start_of_command(draft, header.as_ref())?;
        draft.instances.extend(header.and_then(Header::into_object));

        let may_compile_apart = !is_one_file && self.pace == Pace::Fast && !self.flavour.library;
        for index in indices {
            if self.is_c_under_cxx_tests(index) {
                if let Some(object) = self.compile_as_c(index, &draft.flags)? {
                    draft.command.args.add([object]);
                    continue;
                }
            } else if may_compile_apart && let Some(object) = self.compile_apart(index, draft)? {
                draft.command.add_file(&object);
                continue;
            }
            // A file that did not compile by itself is named here too, so that the whole build tells of its error.
            draft.command.args.add(self.workspace.file_arguments(index));
        }
        Ok(())
    }

    /// Compiles file `index` by itself, with a header of its own. Gives its object in the cache if that succeeds.
    fn compile_apart(&self, index: usize, draft: &mut Draft) -> Result<Option<PathBuf>> {
        let environment = self.workspace.tools.environment;
        if !environment.cache.has_room() {
            return Ok(None);
        }
        let folder = environment.sandbox.folder()?;
        let workspace = Workspace {
            top: folder.path(),
            ..self.workspace
        };
        workspace.lay_out(self.input)?;
        workspace.keep_only_source(index)?;

        let header = self.header_for(index, draft);
        let apart = Attempt { workspace, ..*self };
        let mut command = apart.start_of_command(draft, header.as_ref())?;
        command.args.add(workspace.file_arguments(index));
        command.args.add(["-c", "-o", OBJECT]);
        let StepResult::Made(Product {
            messages,
            file: Some(object),
        }) = workspace.make(&command, Some(OBJECT))?
        else {
            return Ok(None);
        };
        draft.messages += &messages;
        draft.instances.extend(header.and_then(Header::into_object));
        Ok(Some(environment.cache.checked_path(&object)))
    }

    /// Whether file `index` is in C, and the tests that it is built with are in C++.
    fn is_c_under_cxx_tests(&self, index: usize) -> bool {
        let unit = self.workspace.unit;
        unit.dialect == Dialect::Cxx
            && unit.language.name() == Dialect::C.name()
            && extension(&unit.files[index].path) == "c"
    }

    /// Compiles file `index` alone, and gives the name of its object if that succeeds.
    fn compile_as_c(&self, index: usize, flags: &[String]) -> Result<Option<String>> {
        let unit = self.workspace.unit;
        let path = unit.typed_path(&unit.files[index]);
        let object = format!(".fairdice-{index}.o");
        let mut args = Vec::new();
        args.add(flags.iter().filter(|flag| !flag.starts_with("-std")));
        args.add(["-isystem", SUPPLIED, "-w"]);
        args.add(["-c", "-x", "c", &path, "-o", &object]);
        if self.workspace.run_compiler(&args, &[])?.ending != Ending::Exited(0) {
            return Ok(None);
        }
        Ok(Some(object))
    }

    /// Adds the objects and archives that the author supplies.
    fn add_supplied_objects(&self, command: &mut Command) -> Result<()> {
        let supplied = self.workspace.unit.supplied.iter();
        let objects = supplied.filter(|file| matches!(&*extension(&file.path), "a" | "o"));
        for (number, file) in objects.enumerate() {
            let name = format!("{SUPPLIED}{number}.{}", extension(&file.path));
            fs::write(self.workspace.working().join(&name), &file.bytes)?;
            command.args.add([name]);
        }
        Ok(())
    }

    fn add_linking(&self, draft: &mut Draft, libraries: &[String]) {
        let command = &mut draft.command;
        for object in &draft.instances {
            command.add_file(object);
        }
        command.args.add(draft.linking.args());
        command.readable.extend_from_slice(&draft.linking.objects);
        if draft.linking.is_static() {
            command
                .args
                .add(clashes::tracing_flags(&self.workspace.unit));
        }
        if let Some(runner) = self.runner {
            match self.pace {
                Pace::Fast => command.add_file(&self.workspace.tools.merged(&runner.object)),
                Pace::Plain => command.add_file(&runner.object),
            }
            command.args.add(runner.libraries);
        }
        command.args.add(libraries);
        command.args.add(["-lm", "-o", PROGRAM]);
        if self.runner.is_some() || self.has_threads() {
            command.args.add(["-lpthread"]);
        }
    }

    /// What the messages of a successful build tell about the program.
    fn findings(&self, draft: Draft, product: Product) -> Findings {
        let messages = draft.messages + &product.messages;
        Findings {
            program: product.file,
            bridged: self.input.bridged.iter().cloned().collect(),
            missing_return: diagnostics::missing_return(&messages, &self.workspace.unit),
            has_large_frame: messages.contains("[-Wframe-larger-than")
                || messages.contains("[-Wvla"),
            may_read_unset: messages.contains("uninitialized]"),
            linked_helpers: self.helpers == Helpers::Included,
            serves: draft.linking.serves,
            ..Findings::default()
        }
    }
}
