//! Runs of the compiler whose products are kept in the cache, where they outlast an upgrade of the grader.
//!
//! The key of a run is taken from the run itself: the tools, the command line, and every file in the folder
//! that it starts in. So no change to the grader can change a product without changing its key. Only a run that
//! succeeds is kept, and what the grader makes of its messages is not part of the product.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::compiler::{Arguments, Compiler, MAX_QUOTED_BYTES};
use crate::languages::toolchain::OWN_LIMITS;
use crate::model::{Ending, Observation};
use crate::sandbox::Limits;
use crate::support::cache::{Checked, Key};
use crate::support::paths::{extension, write_file};
use crate::support::text::excerpt;

/// The compiler's arguments, and the files outside its folder that they name.
#[derive(Clone, Default)]
pub struct Command {
    pub args: Vec<OsString>,
    pub readable: Vec<PathBuf>,
}

impl Command {
    /// Names a file that lies outside the compiler's folder.
    pub fn add_file(&mut self, path: &Path) {
        self.args.add([path]);
        self.readable.push(path.to_owned());
    }
}

/// What a successful run of the compiler has made.
#[derive(Serialize, Deserialize)]
pub struct Product {
    pub messages: String,
    /// The output, if it is in the cache.
    pub file: Option<Checked>,
}

pub enum StepResult {
    Made(Product),
    Failed(Box<Observation>),
}

/// One run of the compiler.
pub struct Step<'s> {
    pub compiler: &'s Compiler<'s>,
    pub command: &'s Command,
    /// The folder that holds all its files.
    pub top: &'s Path,
    /// The path from `top` to the folder that it starts in.
    pub working: &'s str,
    /// The name of the file that it writes there, if it writes one.
    pub output: Option<&'s str>,
    pub limits: Limits,
}

impl Step<'_> {
    /// Takes the product from the cache, or runs the compiler and moves its output there.
    pub fn recall_or_run(&self) -> Result<StepResult> {
        let cache = self.compiler.cache;
        let key = self.key()?;
        if let Some(product) = cache.get::<Product>(&key)
            && product.file.iter().all(|file| cache.is_whole(file))
        {
            return Ok(StepResult::Made(product));
        }
        let mut result = self.run()?;
        if let StepResult::Made(product) = &mut result {
            if let Some(name) = self.output {
                let path = self.top.join(self.working).join(name);
                product.file = Some(cache.put_checked(&path, &extension(name))?);
            }
            cache.put(&key, product)?;
        }
        Ok(result)
    }

    /// Runs the compiler, and leaves its output in the folder.
    pub fn run(&self) -> Result<StepResult> {
        let Command { args, readable } = self.command;
        let readable = [readable, &[self.top.to_owned()][..]].concat();
        let folder = self.top.join(self.working);
        let run = self.compiler.run(&folder, args, &readable, self.limits)?;
        if run.ending != Ending::Exited(0) {
            return Ok(StepResult::Failed(Box::new(run)));
        }
        Ok(StepResult::Made(Product {
            messages: String::from_utf8_lossy(&run.stderr).into_owned(),
            file: None,
        }))
    }

    fn key(&self) -> Result<Key> {
        // The folder has a new name in each run, and is named only so that reports can call it something else.
        let real_top = self.top.canonicalize()?;
        let top_name = real_top.to_string_lossy();
        let mut command = self.command.clone();
        for argument in &mut command.args {
            if let Some(text) = argument.to_str() {
                *argument = text.replace(&*top_name, "").into();
            }
        }

        let mut key = key_of(self.compiler, &command)?
            .and(self.compiler.sandbox.identity())
            .and(format!("{:?} {:?}", self.limits, self.output))
            .and(self.working);
        for entry in WalkDir::new(self.top).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path().strip_prefix(self.top)?;
                key = key
                    .and(path.as_os_str().as_encoded_bytes())
                    .and(fs::read(entry.path())?);
            }
        }
        Ok(key)
    }
}

/// A key for what `command` makes, but for the files of its folder.
pub fn key_of(compiler: &Compiler<'_>, command: &Command) -> Result<Key> {
    let job = compiler.job(&command.args, OWN_LIMITS);
    let mut key = Key::of_tool(&compiler.identity)
        .and(&compiler.binary_tools)
        .and(format!("{:?}", job.env))
        .and_all(job.args.iter().map(|word| word.as_encoded_bytes()));
    for path in &command.readable {
        key = key.and(path.as_os_str().as_encoded_bytes());
        // A name in the cache stands for its contents already.
        if !compiler.cache.holds(path) {
            key = key.and(fs::read(path)?);
        }
    }
    Ok(key)
}

/// A file of ours that the compiler is given.
pub struct OwnFile<'f> {
    pub name: &'f str,
    pub bytes: &'f [u8],
}

impl<'f> OwnFile<'f> {
    pub fn new(name: &'f str, text: &'f str) -> Self {
        let bytes = text.as_bytes();
        Self { name, bytes }
    }
}

/// Has `command` make the file `output` of `files`, which must succeed. Returns its place in the cache.
pub fn make(
    compiler: &Compiler<'_>,
    files: &[OwnFile<'_>],
    mut command: Command,
    output: &str,
) -> Result<PathBuf> {
    let folder = compiler.sandbox.folder()?;
    for file in files {
        write_file(&folder.path().join(file.name), file.bytes)?;
    }
    command.args.add(["-o", output]);
    let step = Step {
        compiler,
        command: &command,
        top: folder.path(),
        working: "",
        output: Some(output),
        limits: OWN_LIMITS,
    };
    match step.recall_or_run()? {
        StepResult::Made(product) => {
            let file = product.file.context("the compiler made no file")?;
            Ok(compiler.cache.checked_path(&file))
        }
        StepResult::Failed(run) => bail!(
            "cannot build the grader's own files: {}",
            excerpt(&run.stderr, MAX_QUOTED_BYTES)
        ),
    }
}
