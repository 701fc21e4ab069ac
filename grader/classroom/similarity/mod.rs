//! Which submissions are more alike than the class explains. It is evidence for a person, and changes no mark.

mod passages;
mod score;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use self::score::{Field, ScoredPair};
use crate::classroom::record::{Graded, Work};
use crate::model::{File, SimilarPair, StudentResult};
use crate::support::cache::{Cache, Key};

const MAX_PAIRS: usize = 10_000;
const PAIRS_WITH_PASSAGES: usize = 40;

/// The programs to compare. They are numbered with this class's students first, followed by the
/// work of earlier classes.
pub struct Comparison<'a> {
    pub folder: &'a Path,
    pub class: &'a [Graded],
    /// This is other classes' work, each with a label.
    pub earlier: &'a [(String, Vec<File>)],
    pub starter: &'a [File],
    /// Pairs above this score are listed. Without it, the threshold follows from the class's own
    /// scores.
    pub above: Option<f32>,
}

/// Two programs that are alike in the part with this index.
struct Match {
    pair: ScoredPair,
    part: usize,
}

impl Comparison<'_> {
    /// Returns the similar pairs, with the highest score first.
    pub fn pairs(&self, cache: Option<&Cache>) -> Result<Vec<SimilarPair>> {
        match cache {
            Some(cache) => cache.get_or_make(&self.cache_key(), || self.compare()),
            None => self.compare(),
        }
    }

    fn cache_key(&self) -> Key {
        let mut key = Key::new("similarity").and(format!("{:?}", self.above));
        for graded in self.class {
            graded.student.id.hash(&mut key);
            graded.work.hash(&mut key);
            graded.student.team().hash(&mut key);
            graded.report.parts.len().hash(&mut key);
            for part in &graded.report.parts {
                part.id.hash(&mut key);
                part.files.hash(&mut key);
            }
        }
        self.earlier.hash(&mut key);
        self.starter.hash(&mut key);
        key
    }

    /// Returns the student's id, or the label of work from an earlier class.
    fn label(&self, program: usize) -> String {
        if let Some(graded) = self.class.get(program) {
            return graded.student.id.clone();
        }
        let (label, _) = &self.earlier[program - self.class.len()];
        label.clone()
    }

    /// Returns the files of one program: a student's files for `part`, or all that someone in an
    /// earlier class handed in.
    fn files(&self, program: usize, part: usize) -> Result<Vec<File>> {
        let Some(graded) = self.class.get(program) else {
            let (_, files) = &self.earlier[program - self.class.len()];
            return Ok(files.clone());
        };
        let mut files = Work::read(self.folder, &graded.work)?.files;
        let graded_paths = &graded.report.parts[part].files;
        // A student's only file is the one that was graded, whatever the report calls it.
        let is_only_file = files.len() == 1 && !graded_paths.is_empty();
        if !is_only_file {
            files.retain(|file| graded_paths.contains(&file.path));
        }
        Ok(files)
    }

    fn compare(&self) -> Result<Vec<SimilarPair>> {
        let starter_features = self.starter_features();
        let mut matches = Vec::new();
        for part in 0..self.class[0].report.parts.len() {
            for pair in self.pairs_in_part(part, &starter_features)? {
                matches.push(Match { pair, part });
            }
        }
        matches.sort_by(|a, b| b.pair.score.total_cmp(&a.pair.score));
        // Two students are listed once, for the part in which they are most alike.
        let mut listed = HashSet::new();
        matches.retain(|found| listed.insert((found.pair.a, found.pair.b)));
        matches.truncate(MAX_PAIRS);
        matches
            .par_iter()
            .enumerate()
            .map(|(rank, found)| self.describe(found, rank))
            .collect()
    }

    /// Returns the sorted features of the starter code, taken both file by file and as one program.
    fn starter_features(&self) -> Vec<u32> {
        let mut features = score::features(self.starter);
        for file in self.starter {
            features.extend(score::features(std::slice::from_ref(file)));
        }
        features.sort_unstable();
        features
    }

    fn pairs_in_part(&self, part: usize, starter_features: &[u32]) -> Result<Vec<ScoredPair>> {
        let program_count = self.class.len() + self.earlier.len();
        let programs = (0..program_count)
            .into_par_iter()
            .map(|program| Ok(score::features(&self.files(program, part)?)))
            .collect::<Result<_>>()?;
        let field = Field::new(programs, starter_features);
        let threshold = self.above.unwrap_or_else(|| field.threshold());
        let mut pairs = field.pairs(self.class.len(), threshold);
        pairs.retain(|pair| !self.are_teammates(pair));
        Ok(pairs)
    }

    /// Says whether both programs are the work that one team handed in together.
    fn are_teammates(&self, pair: &ScoredPair) -> bool {
        let team_of = |program: usize| self.class.get(program)?.student.team();
        team_of(pair.a).is_some() && team_of(pair.a) == team_of(pair.b)
    }

    /// Describes a match for the report. Only the best-ranked matches get their passages.
    fn describe(&self, found: &Match, rank: usize) -> Result<SimilarPair> {
        let ScoredPair { a, b, score } = found.pair;
        let passages = if rank < PAIRS_WITH_PASSAGES {
            let files_of_a = self.files(a, found.part)?;
            let files_of_b = self.files(b, found.part)?;
            passages::shared(&files_of_a, &files_of_b, self.starter)
        } else {
            Vec::new()
        };
        Ok(SimilarPair {
            a: self.label(a),
            b: self.label(b),
            score: (f64::from(score) * 1000.0).round() / 1000.0,
            part: self.class[0].report.parts[found.part].id.clone(),
            passages,
        })
    }
}

/// Returns the sets of three or more students that `pairs` link together, with the largest first.
pub fn clusters(pairs: &[SimilarPair]) -> Vec<BTreeSet<&str>> {
    let mut clusters: Vec<BTreeSet<&str>> = Vec::new();
    for pair in pairs {
        let mut linked: Vec<_> = clusters
            .extract_if(.., |cluster| {
                cluster.contains(&*pair.a) || cluster.contains(&*pair.b)
            })
            .collect();
        let mut joined = linked.pop().unwrap_or_default();
        joined.extend(linked.into_iter().flatten());
        joined.insert(&pair.a);
        joined.insert(&pair.b);
        clusters.push(joined);
    }
    clusters.retain(|cluster| cluster.len() > 2);
    clusters.sort_by_key(|cluster| Reverse(cluster.len()));
    clusters
}

/// Returns the sets of students whose programs for the part at index `part` have the same fingerprint.
/// A student is given by their index in `results`.
pub fn identical_programs(results: &[StudentResult], part: usize) -> Vec<Vec<usize>> {
    let mut by_fingerprint = BTreeMap::<&String, Vec<usize>>::new();
    for (student, result) in results.iter().enumerate() {
        if let Some(fingerprint) = &result.fingerprints[part] {
            by_fingerprint.entry(fingerprint).or_default().push(student);
        }
    }
    let sets = by_fingerprint.into_values();
    sets.filter(|students| students.len() > 1).collect()
}
