//! A class with its students' pages, as they stand after everything that has been saved.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::class::Class;
use super::output_folder::OutputFolder;
use super::publish::PageWriter;
use super::record::Record;
use crate::model::Assignment;

const MAX_ROUNDS: usize = 5;

pub struct Published {
    pub class: Class,
    /// These are the feedback pages, in the order of the class's results.
    pub pages: Vec<Vec<u8>>,
}

impl Published {
    /// Brings the folder's outputs up to date with the adjustments and the markers' files, and
    /// reads the pages. `waiting` is called if another run holds the folder's lock.
    pub fn read<P: PageWriter>(
        folder: &Path,
        writer: impl Fn(&Assignment) -> Result<P>,
        waiting: impl Fn(),
    ) -> Result<Self> {
        // A folder with no class in it must be refused before the lock is made there.
        Record::read(folder)?;
        // Publishing gives up the lock, so the pages are read in a further round, under a new one.
        for _ in 0..MAX_ROUNDS {
            let outputs = OutputFolder::open(folder, &waiting)?;
            let mut class = Class::read(folder)?;
            let mut results = class.results.iter();
            let has_all_pages = results.all(|result| folder.join(&result.feedback).exists());
            if class.is_stale() || !has_all_pages {
                class.publish_again(outputs, &writer(&class.assignment)?)?;
                continue;
            }
            let mut pages = Vec::new();
            for result in &class.results {
                let page = outputs.read(&result.feedback);
                pages.push(page.with_context(|| format!("cannot read {}", result.feedback))?);
            }
            return Ok(Self { class, pages });
        }
        bail!(
            "the marks in {} keep changing; try again when nobody is marking",
            folder.display()
        )
    }
}
