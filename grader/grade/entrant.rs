//! A program that may be graded: a source that is yet to be built, or one that is ready to run.

use anyhow::Result;

use crate::build::{self, Findings, Source, Variant};
use crate::exam::{Exam, Paper};
use crate::judge::Contestant;
use crate::program::Program;

#[derive(Clone)]
pub enum Entrant {
    Source(Source),
    Ready(String, Program),
}

impl Entrant {
    pub fn path(&self) -> &str {
        match self {
            Self::Source(source) => &source.main().path,
            Self::Ready(path, _) => path,
        }
    }

    pub fn files(&self, findings: &Findings) -> Vec<String> {
        let Self::Source(source) = self else { return vec![self.path().to_owned()] };
        let used = source
            .helpers
            .first()
            .filter(|_| !findings.linked_helpers)
            .map_or(source.files.len(), |&first| first);
        source.files[..used].iter().map(|file| file.path.clone()).collect()
    }

    /// Builds it if need be. There is no contestant if it does not compile.
    pub fn enter<'a>(
        &'a self,
        exam: &'a Exam<'a>,
        paper: &'a Paper<'a>,
        variant: Variant,
    ) -> Result<(Option<Contestant<'a>>, Findings)> {
        Ok(match self {
            Self::Ready(_, program) => {
                (Some(Contestant::new(exam, paper, program.clone(), None)), Findings::default())
            }
            Self::Source(source) => {
                let built = build::build(exam.host, &exam.assignment.config, source, variant)?;
                (
                    built.program.map(|program| Contestant::new(exam, paper, program, Some(source))),
                    built.findings,
                )
            }
        })
    }
}

impl Variant {
    pub fn for_paper(paper: &Paper<'_>) -> Self {
        Self { fake_clock: paper.subject.is_random(), ..Self::default() }
    }
}
