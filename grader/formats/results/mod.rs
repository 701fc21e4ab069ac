//! A class's results. This file writes `results.json`.

mod grades;
mod previous;

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::model::{Attention, FORMAT, SimilarPair, StudentResult};

pub use self::grades::{GRADES, write_grades};
pub use self::previous::Previous;

pub const RESULTS: &str = "results.json";

/// The contents of `results.json`. Its fields are a contract: see `docs/json.md`.
#[derive(Serialize)]
pub struct Results<'a> {
    pub adjustments_file: Option<&'a Path>,
    pub attention: &'a [Attention],
    /// These files are from an earlier run, and this run did not renew them.
    pub outdated: &'a [String],
    pub submissions: &'a [StudentResult],
    #[serde(serialize_with = "without_passages")]
    pub similar: &'a [SimilarPair],
}

impl Results<'_> {
    pub fn write(&self, file: &mut dyn Write) -> Result<()> {
        #[derive(Serialize)]
        struct Versioned<'a> {
            format: u32,
            #[serde(flatten)]
            results: &'a Results<'a>,
        }
        let versioned = Versioned {
            format: FORMAT,
            results: self,
        };
        serde_json::to_writer_pretty(&mut *file, &versioned)?;
        Ok(writeln!(file)?)
    }
}

fn without_passages<S: serde::Serializer>(
    pairs: &[SimilarPair],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(pairs.iter().map(|pair| SimilarPair {
        passages: Vec::new(),
        ..pair.clone()
    }))
}
