//! One group's cases: the fixed ones from `data/`, then the generated ones.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::plug_in::CaseMaker;
use crate::model::values::bytes;
use crate::model::{
    Assignment, Case, Expected, Files, Group, Invocation, MAX_CASE_BYTES, Part, StatedLimits,
};
use crate::support::paths::{extension, stem};
use crate::support::random::seeded;
use crate::support::text::{nearest, normalised, thousands};

/// How often a generator may repeat itself before its group is taken to have no more inputs.
const MAX_REPEATS: usize = 200;

pub fn of_group(
    all_files: &Files,
    maker: &dyn CaseMaker,
    part: &Part,
    group: &Group,
    seed: u64,
) -> Result<Vec<Case>> {
    let folder = format!("data/{}/{}/", part.id(), group.id());
    let files = |wanted: &'static str| {
        let in_folder = all_files.iter().filter(|(path, _)| path.starts_with(&folder));
        in_folder
            .filter(move |(path, _)| extension(path) == wanted)
            .map(|(path, bytes)| (stem(path), normalised(bytes)))
    };
    let answers: HashMap<_, _> = files("ans").collect();
    let mut inputs: Vec<(String, Vec<u8>)> =
        files("in").map(|(name, text)| (name.to_owned(), text)).collect();
    if let Some(stray) = answers.keys().filter(|&name| inputs.iter().all(|(known, _)| known != name)).min() {
        bail!("{folder}{stray}.ans has no {stray}.in");
    }
    if let Some(unknown) =
        group.timeout_is_note.iter().find(|&name| inputs.iter().all(|(known, _)| known != name))
    {
        bail!("`timeout_is_note` names `{unknown}`, but there is no {folder}{unknown}.in");
    }

    let mut seen: HashSet<_> = inputs.iter().map(|(_, input)| blake3::hash(input)).collect();
    let mut generator = seeded(seed, &folder);
    let (mut made, mut repeats) = (0, 0);
    let held = AtomicU64::new(0);
    let hold = |bytes: &[u8]| {
        let total = held.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        ensure!(
            total <= MAX_CASE_BYTES,
            "its cases take more than {} MiB, the limit; lower `generate`",
            MAX_CASE_BYTES >> 20
        );
        Ok(())
    };
    while made < group.generate && repeats < MAX_REPEATS {
        let input = match group.input.as_ref().or(part.input.as_ref()).filter(|_| group.generator.is_none()) {
            Some(shape) => shape.generate(&mut generator).into_bytes(),
            None => maker.generate(group, &mut generator)?,
        };
        hold(&input)?;
        if seen.insert(blake3::hash(&input)) {
            made += 1;
            inputs.push((format!("generated-{made:03}"), input));
        } else {
            repeats += 1;
        }
    }
    if inputs.is_empty() && group.estimate.is_some() {
        inputs.push(("no-input".into(), Vec::new()));
    }
    ensure!(!inputs.is_empty(), "it has no cases: add {folder}NAME.in, or set `generate`");

    let case = |(name, input): (String, Vec<u8>)| {
        hold(&[])?;
        let invocation = Invocation::of_input(input);
        let expected = match answers.get(name.as_str()) {
            Some(answer) => Expected::of_output(answer.clone()),
            None => maker.answer(group, &invocation).with_context(|| format!("case `{name}`"))?,
        };
        hold(&expected.stdout)?;
        Ok(Case { name, invocation, expected })
    };
    // Collected in two steps, so that the error is always the first case's.
    inputs.into_par_iter().map(case).collect::<Vec<_>>().into_iter().collect()
}

/// A misplaced case would otherwise be left out without a word.
pub fn check_data_files(assignment: &Assignment) -> Result<()> {
    let parts = &assignment.config.parts;
    let folders: Vec<_> = parts
        .iter()
        .flat_map(|part| part.groups.iter().map(|group| format!("data/{}/{}", part.id(), group.id())))
        .collect();
    for path in assignment.files.keys().filter(|path| path.starts_with("data/")) {
        let (folder, _) = path.rsplit_once('/').unwrap_or_default();
        match extension(path).as_str() {
            "in" | "ans" if !folders.iter().any(|known| known == folder) => bail!(
                "{path} is in no group's folder; did you mean {}/?",
                nearest(folder, folders.iter().map(String::as_str)).unwrap_or_default()
            ),
            "out" | "txt" => bail!("{path} is not a case: inputs end in .in, and expected outputs in .ans"),
            _ => {}
        }
    }
    Ok(())
}

/// A right program would be stopped for printing too much.
pub fn ensure_printable(case: &Case, limits: &StatedLimits) -> Result<()> {
    let size = case.expected.stdout.len() as u64;
    ensure!(
        size <= bytes(limits.output_mib.0),
        "the expected output of `{}` takes {} bytes, more than `output_mib = {}` lets a program print",
        case.name,
        thousands(size),
        limits.output_mib.0
    );
    Ok(())
}
