//! From compiled classes to the command that runs them.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::batch::JavaBatch;
use super::compiled::Compiled;
use super::compiler::Compiler;
use super::jdk::{QUICK_START, readable};
use super::junit::Junit;
use super::stateless;
use super::unit::Unit;
use crate::languages::{Source, Variant, preamble};
use crate::sandbox::Executable;
use crate::support::paths::write_file;

/// Where a class's resources are looked for, from the working folder.
const RESOURCES: [&str; 4] = ["src/test/resources", ".", "src", "src/main/resources"];

/// Classes that have compiled, and what they need to run.
pub struct Program<'a, 'c> {
    pub compiler: &'a Compiler<'c>,
    /// The student's source, in whose folder the program runs.
    pub source: &'a Source,
    pub compiled: &'a Compiled,
    pub classpath: &'a [PathBuf],
}

/// The executable that starts the student's own `main`, or why there is none.
pub fn build_main(
    compiler: &Compiler<'_>,
    source: &Source,
    variant: Variant,
) -> Result<Result<Executable, String>> {
    let mut classpath = compiler.classpath(source)?;
    // Under a suite, JUnit is there for the student's classes too.
    if variant.as_library {
        let junit = Junit::of(source.needed().iter());
        if junit.is_used() {
            classpath.extend(junit.jars(&classpath).unwrap_or_default());
        }
    }
    let compiled = compiler.compile(source.needed(), &classpath, &[], variant)?;
    if let Some(error) = compiled.errors().next() {
        return Ok(Err(error.words(source)));
    }
    let class = match Unit::of(source.main()).main_class {
        Some(class) => class,
        None if variant.as_library => String::new(),
        None => {
            return Ok(Err(
                "the program has no `public static void main(String[] args)`.".into(),
            ));
        }
    };

    let program = Program {
        compiler,
        source,
        compiled: &compiled,
        classpath: &classpath,
    };
    if variant.is_trial || variant.as_library {
        return Ok(Ok(program.launched(&class, &[])?));
    }
    let mut executable = program.plain(&class)?;
    if compiler.environment.fast_paths && stateless::holds_for(&compiled.classes) {
        executable.batch = Some(Arc::new(program.batch(&class)?));
    }
    Ok(Ok(executable))
}

impl Program<'_, '_> {
    /// `class` started by `runtime/FairdiceLauncher.java`, which gives it `secrets`. No class is on disk.
    pub fn launched(&self, class: &str, secrets: &[String]) -> Result<Executable> {
        let mut executable = self.with_classes_in_preamble(class, secrets)?;
        executable.args.push("FairdiceLauncher".into());
        Ok(executable)
    }

    fn batch(&self, class: &str) -> Result<JavaBatch> {
        let mut executable = self.with_classes_in_preamble(class, &[])?;
        executable
            .args
            .extend([QUICK_START.into(), "FairdiceBatch".into()]);
        Ok(JavaBatch(executable))
    }

    /// `java Main`, with the classes in a folder of their own, as `javac -d` leaves them.
    fn plain(&self, class: &str) -> Result<Executable> {
        let folder = self.compiler.environment.sandbox.folder()?;
        for (name, bytes) in &self.compiled.classes {
            let path = format!("{}.class", name.replace('.', "/"));
            write_file(&folder.path().join(path), bytes)?;
        }
        let classpath = [&[folder.path().to_owned()], self.classpath].concat();
        let mut executable = self.machine(&classpath)?;
        executable.args.push(class.into());
        executable._folder = Some(Arc::new(folder));
        Ok(executable)
    }

    /// The virtual machine, with a preamble that names `class` and holds `secrets` and every class file.
    fn with_classes_in_preamble(&self, class: &str, secrets: &[String]) -> Result<Executable> {
        let secrets = secrets.join("\n");
        let mut items = vec![class.as_bytes(), secrets.as_bytes()];
        for (name, bytes) in &self.compiled.classes {
            items.push(name.as_bytes());
            items.push(bytes);
        }
        let mut executable = self.machine(self.classpath)?;
        executable.extras.has_trailer = true;
        executable.preamble = preamble(items);
        Ok(executable)
    }

    /// The virtual machine in the program's folder, with no class to run yet.
    fn machine(&self, classpath: &[PathBuf]) -> Result<Executable> {
        let memory_mib = self.compiler.environment.limits.memory_mib.0 as u64;
        let searched = [classpath, &RESOURCES.map(PathBuf::from)].concat();
        let mut executable = self.compiler.jdk.machine(memory_mib);
        executable
            .args
            .extend(["-cp".into(), std::env::join_paths(searched)?]);
        executable.readable.extend(readable(classpath));
        executable.extras.folder = self.source.folder();
        Ok(executable)
    }
}
