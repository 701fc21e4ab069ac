//! Compilers that stay running, since a start of javac costs several times as much as a small compilation.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::compiled::{Compiled, classes_below, messages_in};
use super::unit::write_sources;
use crate::model::File;
use crate::sandbox::Resident;
use crate::support::sync::lock;

/// The folder that the classes are written to.
const OUTPUT: &str = "out";

/// One run of `runtime/FairdiceResident.java`.
pub struct WarmCompiler {
    /// This field is first, so that the tool has ended before its folder is removed.
    pub resident: Resident,
    pub folder: TempDir,
    /// The sandbox lets the tool read only this classpath.
    pub classpath: Vec<PathBuf>,
}

/// The compilers that no thread is using.
#[derive(Default)]
pub struct IdleCompilers(Mutex<Vec<WarmCompiler>>);

impl IdleCompilers {
    /// Takes one that can read `classpath`. If there is none, another is ended, so that they stay few.
    pub fn take(&self, classpath: &[PathBuf]) -> Option<WarmCompiler> {
        let mut idle = lock(&self.0);
        let fitting = idle.iter().position(|warm| warm.can_read(classpath));
        if let Some(index) = fitting {
            return Some(idle.swap_remove(index));
        }
        let unfitting = idle.pop();
        drop(idle);
        drop(unfitting);
        None
    }

    pub fn put_back(&self, warm: WarmCompiler) {
        lock(&self.0).push(warm);
    }
}

impl WarmCompiler {
    fn can_read(&self, classpath: &[PathBuf]) -> bool {
        classpath.iter().all(|path| self.classpath.contains(path))
    }

    /// Compiles `files`, and leaves nothing of them behind. After an error, this compiler must not be used again.
    pub fn compile(&mut self, files: &[File], mut arguments: Vec<String>) -> Result<Compiled> {
        let folder = self.folder.path();
        fs::create_dir(folder.join(OUTPUT))?;
        arguments.extend(["-d".into(), OUTPUT.into()]);
        arguments.extend(write_sources(folder, files)?);
        ensure!(
            !arguments
                .iter()
                .any(|word| word.contains(['\t', '\n', '\r'])),
            "an argument does not fit in one line"
        );

        let status = self.resident.ask(&arguments.join("\t"))?;
        let said = fs::read(folder.join("messages"))?;
        let mut compiled = Compiled {
            messages: messages_in(&String::from_utf8_lossy(&said)),
            ..Compiled::default()
        };
        if status == "0" {
            compiled.classes = classes_below(&folder.join(OUTPUT))?;
        } else {
            let has_errors = compiled.errors().next().is_some();
            ensure!(status == "1" && has_errors, "javac failed");
        }

        fs::remove_dir_all(folder.join(OUTPUT))?;
        for index in 0..files.len() {
            fs::remove_dir_all(folder.join(format!("s{index}")))?;
        }
        Ok(compiled)
    }
}
