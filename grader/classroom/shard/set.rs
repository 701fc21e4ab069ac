//! Opening the shards of a merge, and checking that they are whole and make up exactly one class.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::contents::{Index, ShardAttempt, WholeClass};
use super::folder::ShardFolder;
use crate::classroom::setup::{Difference, Setup};
use crate::sandbox::ensure_not_interrupted;

const MAX_MISSING_NAMED: usize = 20;

pub struct Shard {
    pub folder: ShardFolder,
    pub index: Index,
}

/// An attempt, with the folder that has its pieces.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub folder: &'a ShardFolder,
    pub attempt: &'a ShardAttempt,
}

/// All the shards of one class, in the order of their numbers. There is at least one.
pub struct ShardSet(Vec<Shard>);

impl ShardSet {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut shards = Vec::new();
        for path in paths {
            let folder = ShardFolder::open(path)?;
            let index = folder.index()?;
            shards.push(Shard { folder, index });
        }
        shards.sort_by_key(|shard| shard.folder.share.number);
        let set = Self(shards);
        set.ensure_one_class()?;
        set.ensure_each_share_once()?;
        for shard in &set.0 {
            shard.ensure_whole()?;
        }
        Ok(set)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Gives the setup that the shards have in common, with the toolchains of them all.
    pub fn setup(&self) -> Setup {
        let mut setup = self.0[0].index.setup.clone();
        for shard in &self.0 {
            setup.join(&shard.index.setup);
        }
        setup
    }

    /// Lists each warning of the shards' machines once.
    pub fn warnings(&self) -> Vec<String> {
        let all = self.0.iter().flat_map(|shard| &shard.index.warnings);
        let mut warnings: Vec<_> = all.cloned().collect();
        warnings.sort();
        warnings.dedup();
        warnings
    }

    pub fn whole_class(&self) -> Result<WholeClass<'static>> {
        let Shard { folder, index } = &self.0[0];
        let name = index
            .whole_class
            .as_ref()
            .with_context(|| folder.damage())?;
        folder.get(name)
    }

    /// Finds each of the download's attempts, in the order of the roster.
    pub fn downloaded(&self, attempt_count: usize) -> Result<Vec<Located<'_>>> {
        let mut by_index = BTreeMap::new();
        for Shard { folder, index } in &self.0 {
            for (&place, attempt) in &index.downloaded {
                by_index.insert(place, Located { folder, attempt });
            }
        }
        ensure!(
            by_index.keys().copied().eq(0..attempt_count),
            "these shards do not hold the whole class between them; run them all again"
        );
        Ok(by_index.into_values().collect())
    }

    /// Finds the added work that the shards have graded, by the digest of its files.
    pub fn added(&self) -> HashMap<&str, Located<'_>> {
        let mut by_digest = HashMap::new();
        for Shard { folder, index } in &self.0 {
            for attempt in &index.added {
                if let Some(digest) = &attempt.files {
                    by_digest.insert(digest.as_str(), Located { folder, attempt });
                }
            }
        }
        by_digest
    }

    /// Compares each shard with the first, and with the first that has needed each of its toolchains.
    fn ensure_one_class(&self) -> Result<()> {
        let mut models: Vec<&Shard> = Vec::new();
        for shard in &self.0 {
            for model in &models {
                model.ensure_same_class(shard)?;
            }
            let setup = &shard.index.setup;
            let has_a_model = models
                .iter()
                .any(|model| model.index.setup.has_every_language_of(setup));
            if !has_a_model {
                models.push(shard);
            }
        }
        Ok(())
    }

    fn ensure_each_share_once(&self) -> Result<()> {
        let first = self.0.first().context("no shard was given")?;
        let total = first.folder.share.total;
        let mut path_by_number = HashMap::new();
        for Shard { folder, .. } in &self.0 {
            if let Some(other) = path_by_number.insert(folder.share.number, &folder.path) {
                bail!(
                    "shard {} is repeated, in {} and {}; give each shard once",
                    folder.share,
                    other.display(),
                    folder.path.display()
                );
            }
        }
        let missing = (1..=total).filter(|number| !path_by_number.contains_key(number));
        let missing: Vec<_> = missing.map(|number| format!("{number}/{total}")).collect();
        match &missing[..] {
            [] => Ok(()),
            [share] => bail!(
                "shard {share} is missing; give its folder too, or first run `grader class` with --shard {share}"
            ),
            _ => bail!(
                "shards {} are missing; give their folders too, or first run `grader class` with each as --shard",
                short_list(&missing)
            ),
        }
    }
}

fn short_list(items: &[String]) -> String {
    match items.split_at_checked(MAX_MISSING_NAMED) {
        Some((named, rest)) if !rest.is_empty() => {
            format!("{} and {} more", named.join(", "), rest.len())
        }
        _ => items.join(", "),
    }
}

impl Shard {
    fn ensure_same_class(&self, other: &Self) -> Result<()> {
        let both = format!(
            "{} and {}",
            self.folder.path.display(),
            other.folder.path.display()
        );
        let shares = [self, other].map(|shard| shard.folder.share);
        ensure!(
            shares[0].total == shares[1].total,
            "{both} hold shards {} and {}, which split the class in different ways; leave out or remove the \
             folders of the older run",
            shares[0],
            shares[1]
        );
        if let Some(difference) = self.index.setup.difference_from(&other.index.setup) {
            bail!("{both} {}; {}", difference.words(), cure_of(&difference));
        }
        // The options come before the download, since a gradebook can change how a download is read.
        // In reverse order, another gradebook is named before its column.
        for (flag, digest) in self.index.options.iter().rev() {
            ensure!(
                other.index.options.get(flag) == Some(digest),
                "{both} differ in {flag}; run one of them again, with the same options and files as the other"
            );
        }
        ensure!(
            self.index.download == other.index.download,
            "{both} are from different downloads; download the submissions once, and run every shard on that copy"
        );
        Ok(())
    }

    fn ensure_whole(&self) -> Result<()> {
        self.index
            .piece_names()
            .into_par_iter()
            .try_for_each(|name| {
                ensure_not_interrupted()?;
                self.folder.checked_bytes(name)?;
                Ok(())
            })
    }
}

fn cure_of(difference: &Difference) -> &'static str {
    match difference {
        Difference::Grader => "run every shard with one version",
        Difference::Assignment { .. } => "give only the shards of one assignment",
        Difference::File { .. } => {
            "run the shards of the older version again, and change nothing in the assignment's folder while they run"
        }
        Difference::Seed => "run every shard with the same --seed, or all with none",
        Difference::System { .. } | Difference::Toolchain { .. } => {
            "run one of them again on a machine like the other's (see `grader doctor`)"
        }
        Difference::Cases => {
            "make those programs print the same on every machine, and run the shards again"
        }
        Difference::Option { .. } => "run one of them again, with the same options as the other",
    }
}
