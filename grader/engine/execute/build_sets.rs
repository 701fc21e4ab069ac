//! The ways in which a part's cases start a program, in the sets that are built together.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use crate::model::Start;
use crate::support::sync::lock;

/// Every clone shares the same sets, so the reference and each student can be started in the same ways.
#[derive(Clone)]
pub struct BuildSets {
    /// The first start of each set that the part's own cases make.
    of_cases: Arc<[Start]>,
    positions: Arc<Mutex<HashMap<Start, Position>>>,
}

/// Where a start is among a part's `BuildSets`.
#[derive(Clone)]
pub struct Position {
    /// This number is different for each set.
    pub set: usize,
    pub starts: Arc<[Start]>,
    /// The start's index in `starts`.
    pub index: usize,
}

impl BuildSets {
    /// Each of `sets` must hold at least one start.
    pub fn new(sets: Vec<Vec<Start>>) -> Self {
        let build_sets = Self {
            of_cases: sets.iter().map(|set| set[0].clone()).collect(),
            positions: Arc::default(),
        };
        for set in sets {
            build_sets.add(set);
        }
        build_sets
    }

    /// Makes one more set, of those of `starts` that are in none yet.
    pub fn add(&self, mut starts: Vec<Start>) {
        let mut positions = lock(&self.positions);
        starts.retain(|start| !positions.contains_key(start));
        let set = positions.len();
        let starts: Arc<[Start]> = starts.into();
        for (index, start) in starts.iter().enumerate() {
            let starts = starts.clone();
            let position = Position { set, starts, index };
            positions.entry(start.clone()).or_insert(position);
        }
    }

    /// Whether some cases run the code without its `main`.
    pub fn need_no_main(&self) -> bool {
        self.of_cases.iter().any(|start| *start != Start::Main)
    }

    /// Whether one of the sets is for `start`. Only calls share a set, so this is not for calls.
    pub fn has_set_for(&self, start: &Start) -> bool {
        self.of_cases.contains(start)
    }

    pub(super) fn position(&self, start: &Start) -> Result<Position> {
        let position = lock(&self.positions).get(&start.as_built()).cloned();
        position.context("no case starts a program in this way")
    }
}
