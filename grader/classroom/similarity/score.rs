//! Scores how alike two programs are, given what the rest of the class wrote.
//!
//! A program is described by its features: its single tokens, its pairs of tokens and its longer
//! runs of tokens. The more programs have a feature, the less it counts.

use rand::seq::IndexedRandom;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::languages::tokens::{self, Token};
use crate::model::File;
use crate::support::random::seeded;

/// A run has this many tokens.
pub const RUN: usize = 8;
/// Tokens of a program beyond this many are ignored.
const MAX_TOKENS: usize = 4000;

/// A feature is a hash whose lowest two bits are replaced by one of the three kinds below.
const KIND_BITS: u32 = 0b11;
/// A token or a pair without a literal is of this kind.
const PLAIN_KIND: u32 = 0;
/// A token or a pair with a literal is of this kind.
const LITERAL_KIND: u32 = 1;
const RUN_KIND: u32 = 2;

/// A smaller class is weighed as if it had this many programs.
const MIN_CLASS_SIZE: usize = 6;
/// This is added to the size of every pair, which keeps two tiny programs from scoring highly.
const SMALLEST_WEIGHT: f32 = 15.0;
/// The size of a pair is a weighted geometric mean of its programs' sizes, with these exponents.
/// It lies nearer the smaller program, so that padding a copy does not hide it.
const SMALLER_EXPONENT: f32 = 0.8;
const LARGER_EXPONENT: f32 = 0.2;

/// In a larger class, only programs that share `MIN_SHARED_RUNS` rare runs are compared.
const ALL_PAIRS_UP_TO: usize = 300;
const MIN_SHARED_RUNS: u32 = 12;
/// A run is rare if no more than this many programs have it.
const MAX_HOLDERS_OF_RARE_RUN: usize = 50;

/// The class's usual score is estimated from this many random pairs.
const SAMPLED_PAIRS: usize = 2000;
/// A pair stands out if it is this many median deviations above the class's median score.
const DEVIATIONS: f32 = 4.0;
const MIN_THRESHOLD: f32 = 0.4;
const MAX_THRESHOLD: f32 = 0.6;

pub fn hash_of(tokens: &[Token]) -> u64 {
    let mut hash = tokens.len() as u64;
    for token in tokens {
        hash = mixed(hash ^ token.hash);
    }
    hash
}

/// Scrambles `bits` with a shift, a multiplication by a large odd number, and another shift.
fn mixed(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits ^ (bits >> 29)
}

/// Returns the sorted features of a program. Each repetition of the same tokens is a feature of its
/// own, so it matters how often two programs have them.
pub fn features(files: &[File]) -> Vec<u32> {
    let mut features = Vec::new();
    let mut times_seen = FxHashMap::<u64, u64>::default();
    let mut tokens_left = MAX_TOKENS;
    for mut unit in files.iter().flat_map(tokens::by_function) {
        unit.truncate(tokens_left);
        tokens_left -= unit.len();
        for length in [1, 2, RUN] {
            for window in unit.windows(length) {
                let hash = hash_of(window);
                let times = times_seen.entry(hash).or_default();
                let hash_of_repetition = mixed(hash.wrapping_add(*times)) as u32;
                features.push((hash_of_repetition & !KIND_BITS) | kind_of(window));
                *times += 1;
            }
        }
    }
    features.sort_unstable();
    features.dedup();
    features.shrink_to_fit();
    features
}

fn kind_of(window: &[Token]) -> u32 {
    if window.len() == RUN {
        RUN_KIND
    } else if window.iter().any(|token| token.is_literal) {
        LITERAL_KIND
    } else {
        PLAIN_KIND
    }
}

/// Returns the weight of a feature that no more than two programs have.
fn full_weight(feature: u32) -> f32 {
    match feature & KIND_BITS {
        PLAIN_KIND => 1.0,
        LITERAL_KIND => 3.0,
        _ => 0.5,
    }
}

/// Two programs by their indices, and how alike they are.
#[derive(Clone, Copy)]
pub struct ScoredPair {
    pub a: usize,
    pub b: usize,
    pub score: f32,
}

struct WeightedFeature {
    feature: u32,
    weight: f32,
}

struct Program {
    /// These are the features that another program has too, in sorted order.
    shared: Vec<WeightedFeature>,
    /// This is the weight of all the program's features, shared or not.
    total_weight: f32,
}

/// How common each feature is in the class.
struct Popularity {
    /// This counts the programs that have each feature. A feature that only one has is left out.
    holders: FxHashMap<u32, usize>,
    /// There are this many programs besides any one pair.
    others: f32,
}

impl Popularity {
    fn of(programs: &[Vec<u32>]) -> Self {
        let mut all = programs.concat();
        all.par_sort_unstable();
        let holders = all
            .chunk_by(|a, b| a == b)
            .filter(|copies| copies.len() > 1)
            .map(|copies| (copies[0], copies.len()))
            .collect();
        let class_size = programs
            .iter()
            .filter(|features| !features.is_empty())
            .count();
        Self {
            holders,
            others: (class_size.max(MIN_CLASS_SIZE) - 2) as f32,
        }
    }

    /// Weighs a program's features, leaving out those of the starter code. A feature has its full
    /// weight if only one pair has it, and none if everyone does.
    fn weigh(&self, features: &[u32], starter: &[u32]) -> Program {
        let mut shared = Vec::new();
        let mut total_weight = 0.0;
        for &feature in features {
            if starter.binary_search(&feature).is_ok() {
                continue;
            }
            let holders = self.holders.get(&feature).copied().unwrap_or(1);
            let share_of_others = holders.saturating_sub(2) as f32 / self.others;
            let weight = full_weight(feature) * (1.0 - share_of_others);
            total_weight += weight;
            if holders > 1 && weight > 0.0 {
                shared.push(WeightedFeature { feature, weight });
            }
        }
        shared.shrink_to_fit();
        Program {
            shared,
            total_weight,
        }
    }
}

/// All the programs that were written for one part, ready to be compared.
pub struct Field {
    programs: Vec<Program>,
}

impl Field {
    /// Takes the features of each program, and the sorted features of the starter code.
    pub fn new(programs: Vec<Vec<u32>>, starter: &[u32]) -> Self {
        let popularity = Popularity::of(&programs);
        let programs = programs
            .into_par_iter()
            .map(|features| popularity.weigh(&features, starter))
            .collect();
        Self { programs }
    }

    /// Returns the weight that two programs have in common, as a share of their size.
    fn score(&self, a: usize, b: usize) -> f32 {
        let left = &self.programs[a];
        let right = &self.programs[b];
        let smaller = left.total_weight.min(right.total_weight);
        let larger = left.total_weight.max(right.total_weight);
        let size = smaller.powf(SMALLER_EXPONENT) * larger.powf(LARGER_EXPONENT);
        common_weight(&left.shared, &right.shared) / (size + SMALLEST_WEIGHT)
    }

    /// Returns the score above which a pair stands out from this class.
    pub fn threshold(&self) -> f32 {
        let present: Vec<usize> = (0..self.programs.len())
            .filter(|&index| self.programs[index].total_weight > 0.0)
            .collect();
        let mut generator = seeded(0, "similarity");
        let mut scores = Vec::new();
        for _ in 0..SAMPLED_PAIRS {
            if let Some([a, b]) = present.choose_multiple_array(&mut generator) {
                scores.push(self.score(a, b));
            }
        }
        let usual = median(&mut scores);
        let mut deviations: Vec<f32> = scores.iter().map(|score| (score - usual).abs()).collect();
        (usual + DEVIATIONS * median(&mut deviations)).clamp(MIN_THRESHOLD, MAX_THRESHOLD)
    }

    /// Returns the pairs that score above `threshold`. The first `class_size` programs are this
    /// class's, and each pair has at least one of them.
    pub fn pairs(&self, class_size: usize, threshold: f32) -> Vec<ScoredPair> {
        let rare_runs = if self.programs.len() > ALL_PAIRS_UP_TO {
            Some(self.rare_runs())
        } else {
            None
        };
        let pairs_with = |a: usize| {
            let candidates = self.candidates(a, rare_runs.as_ref());
            candidates.into_iter().map(move |b| ScoredPair {
                a,
                b,
                score: self.score(a, b),
            })
        };
        (0..class_size)
            .into_par_iter()
            .flat_map_iter(pairs_with)
            .filter(|pair| pair.score > threshold)
            .collect()
    }

    /// Returns the indices of the programs that have each rare run.
    fn rare_runs(&self) -> FxHashMap<u32, Vec<u32>> {
        let mut occurrences = Vec::new();
        for (index, program) in self.programs.iter().enumerate() {
            for shared in &program.shared {
                if shared.feature & KIND_BITS == RUN_KIND {
                    occurrences.push((shared.feature, index as u32));
                }
            }
        }
        occurrences.par_sort_unstable();
        let mut rare_runs = FxHashMap::default();
        for of_one_run in occurrences.chunk_by(|(a, _), (b, _)| a == b) {
            if of_one_run.len() <= MAX_HOLDERS_OF_RARE_RUN {
                let (run, _) = of_one_run[0];
                let holders = of_one_run.iter().map(|&(_, holder)| holder).collect();
                rare_runs.insert(run, holders);
            }
        }
        rare_runs
    }

    /// Returns the programs after `a` that are worth comparing with it. Without `rare_runs`, all are.
    fn candidates(&self, a: usize, rare_runs: Option<&FxHashMap<u32, Vec<u32>>>) -> Vec<usize> {
        let later = a + 1..self.programs.len();
        let Some(rare_runs) = rare_runs else {
            return later.collect();
        };
        let mut shared_runs = vec![0; self.programs.len()];
        for shared in &self.programs[a].shared {
            for &holder in rare_runs.get(&shared.feature).into_iter().flatten() {
                shared_runs[holder as usize] += 1;
            }
        }
        later
            .filter(|&b| shared_runs[b] >= MIN_SHARED_RUNS)
            .collect()
    }
}

/// Adds up the weights of the features that are in both sorted lists.
fn common_weight(left: &[WeightedFeature], right: &[WeightedFeature]) -> f32 {
    let mut common = 0.0;
    let mut left_index = 0;
    let mut right_index = 0;
    while let (Some(a), Some(b)) = (left.get(left_index), right.get(right_index)) {
        if a.feature == b.feature {
            common += a.weight;
        }
        if a.feature <= b.feature {
            left_index += 1;
        }
        if b.feature <= a.feature {
            right_index += 1;
        }
    }
    common
}

/// Sorts `values` and returns the middle one, or zero if there are none.
fn median(values: &mut [f32]) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}
