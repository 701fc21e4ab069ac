//! The folder in which one source is laid out and the compiler is run.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::compiler::language_name;
use super::input::CompilerInput;
use super::products::{Command, Step, StepResult};
use super::source::{Unit, has_computed_include, included_names};
use super::tools::Tools;
use crate::languages::{Source, is_companion};
use crate::model::{Files, Observation};
use crate::sandbox::Limits;
use crate::support::paths::{file_name, write_file};

// What we put in the working folder has names that no student's file has.
/// The header that goes before each file.
pub const PRELUDE: &str = ".fairdice-prelude.h";
/// The folder in which `#include <name.h>` finds the author's headers.
pub const SUPPLIED: &str = ".fairdice-supplied";
pub const PROGRAM: &str = "program.exe";
pub const MAX_PROGRAM_MIB: u64 = 128;

#[derive(Clone, Copy)]
pub struct Workspace<'a, 't> {
    pub tools: &'a Tools<'t>,
    pub unit: Unit<'a>,
    /// An empty folder, in which the program's folder is laid out.
    pub top: &'a Path,
}

/// What a compiler may read of the program's folder beside its sources: headers, and whatever else is included.
pub fn files_around(source: &Source) -> Files {
    let included: Vec<_> = source.files.iter().flat_map(included_names).collect();
    // An include by way of a macro could name any file.
    let may_include_any = source.files.iter().any(has_computed_include);
    let mut files = Files::new();
    for (path, bytes) in source.folder().files() {
        let has_its_name = |name: &String| file_name(name) == file_name(&path);
        if may_include_any || is_companion(&path) || included.iter().any(has_its_name) {
            files.insert(path, bytes.to_vec());
        }
    }
    files
}

impl Workspace<'_, '_> {
    /// The folder that the compiler runs in.
    pub fn working(&self) -> PathBuf {
        self.top.join(&self.unit.layout.working)
    }

    /// Where a successful build leaves the program.
    pub fn output(&self) -> PathBuf {
        self.working().join(PROGRAM)
    }

    /// Writes the source's files with the text of `input`, and all that they may include.
    pub fn lay_out(&self, input: &CompilerInput) -> Result<()> {
        fs::create_dir_all(self.working())?;
        for (path, bytes) in files_around(&self.unit) {
            write_file(&self.top.join(path), &bytes)?;
        }
        for (file, text) in self.unit.files.iter().zip(&input.files) {
            write_file(&self.top.join(self.unit.laid_path(file)), text)?;
        }
        let supplied_folder = self.working().join(SUPPLIED);
        for file in self.unit.supplied.iter() {
            if is_companion(&file.path) {
                write_file(&supplied_folder.join(file_name(&file.path)), &file.bytes)?;
            }
        }
        Ok(())
    }

    /// Removes the files that are compiled beside file `index` and that nothing includes. Then an author's
    /// file is compiled only once for all students whose headers are the same.
    pub fn keep_only_source(&self, index: usize) -> Result<()> {
        let unit = self.unit;
        let included: Vec<_> = unit.files.iter().flat_map(included_names).collect();
        for other in unit.compiled_indices() {
            let path = unit.laid_path(&unit.files[other]);
            let has_its_name =
                |name: &String| file_name(name).eq_ignore_ascii_case(file_name(&path));
            if other != index && !included.iter().any(has_its_name) {
                fs::remove_file(self.top.join(&path))?;
            }
        }
        Ok(())
    }

    /// The arguments that name file `index` with its language, since the compiler may not know its extension.
    pub fn file_arguments(&self, index: usize) -> [OsString; 5] {
        let language = language_name(self.unit.dialect);
        let path = self.unit.typed_path(&self.unit.files[index]);
        ["-x", language, &path, "-x", "none"].map(OsString::from)
    }

    /// Runs the compiler under the assignment's limits. It may read this folder and `readable`.
    pub fn run_compiler(&self, args: &[OsString], readable: &[PathBuf]) -> Result<Observation> {
        let mut readable = readable.to_vec();
        readable.push(self.top.to_owned());
        let compiler = &self.tools.compiler;
        compiler.run(&self.working(), args, &readable, self.limits())
    }

    /// Has `command` make the file `output`. The file is taken from the cache or put there, while that has room.
    pub fn make(&self, command: &Command, output: Option<&str>) -> Result<StepResult> {
        let step = Step {
            compiler: &self.tools.compiler,
            command,
            top: self.top,
            working: &self.unit.layout.working,
            output,
            limits: self.limits(),
        };
        if self.tools.environment.cache.has_room() {
            step.recall_or_run()
        } else {
            step.run()
        }
    }

    fn limits(&self) -> Limits {
        Limits {
            file_bytes: MAX_PROGRAM_MIB << 20,
            ..self.tools.environment.compile_limits()
        }
    }
}
