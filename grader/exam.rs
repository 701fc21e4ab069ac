//! An assignment made ready for one seed: every case with its expected output, made once.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::assignment::Assignment;
use crate::assignment::config::{Group, Part};
use crate::cache::Key;
use crate::host::Host;
use crate::subject::{self, Subject};
use crate::submission::{extension, stem};
use crate::text::{decode, nearest};

/// How often a generator may repeat itself before its group is taken to have no more inputs.
const MAX_REPEATS: usize = 200;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: String,
    pub expected: String,
}

pub struct Exam<'a> {
    pub host: &'a Host,
    pub assignment: &'a Assignment,
    pub seed: u64,
    pub papers: Vec<Paper<'a>>,
    /// The chance of a false alarm that each statistical case may spend.
    pub risk: f64,
}

/// One part's cases.
pub struct Paper<'a> {
    pub part: &'a Part,
    pub subject: Box<dyn Subject + 'a>,
    pub sections: Vec<Section<'a>>,
    /// False for a part that is prepared only to tell the files apart.
    pub graded: bool,
}

/// One group's cases.
pub struct Section<'a> {
    pub group: &'a Group,
    pub cases: Vec<Case>,
}

impl<'a> Exam<'a> {
    pub fn prepare(host: &'a Host, assignment: &'a Assignment, seed: Option<u64>) -> Result<Self> {
        check_data_files(assignment)?;
        let seed = seed.unwrap_or(assignment.config.seed);
        let paper = |part: &'a Part| -> Result<_> {
            let subject =
                subject::for_part(host, assignment, part).with_context(|| format!("part `{}`", part.id()))?;
            let section = |group: &'a Group| {
                let cases = cases(assignment, &*subject, part, group, seed);
                Ok(Section {
                    group,
                    cases: cases.with_context(|| format!("part `{}`, group `{}`", part.id(), group.id()))?,
                })
            };
            let sections = part.groups.iter().map(section).collect::<Result<_>>()?;
            Ok(Paper { part, subject, sections, graded: true })
        };
        let papers: Vec<Paper<'a>> = assignment.config.parts.iter().map(paper).collect::<Result<_>>()?;
        let statistical = papers.iter().flat_map(|paper| {
            paper
                .sections
                .iter()
                .filter(|section| paper.subject.is_statistical(section.group))
                .map(|section| section.cases.len())
        });
        let risk = crate::stats::share(crate::stats::BUDGET, statistical.sum());
        Ok(Self { host, assignment, seed, papers, risk })
    }

    /// Grades one part alone; with `group`, one of its groups; with `input`, that input in place of the cases.
    pub fn narrow(&mut self, part: &Part, group: Option<&str>, input: Option<&str>) -> Result<()> {
        for paper in &mut self.papers {
            paper.graded = paper.part.id() == part.id();
            if !paper.graded || group.is_none() && input.is_none() {
                continue;
            }
            let wanted = group.unwrap_or(part.groups[0].id());
            paper.sections.retain(|section| section.group.id() == wanted);
            let Some(section) = paper.sections.first_mut() else {
                let ids: Vec<_> = part.groups.iter().map(Group::id).collect();
                bail!("part `{}` has no group `{wanted}`; it has {}", part.id(), ids.join(", "));
            };
            if let Some(input) = input.map(typed_input) {
                let expected = paper
                    .subject
                    .answer(section.group, &input)
                    .context("the reference refuses this input")?;
                section.cases = vec![Case { name: "typed".into(), input, expected }];
            }
        }
        Ok(())
    }

    /// All that a mark depends on, but for the submission and the compiler.
    pub fn key(&self) -> Key {
        let files = self.assignment.files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]);
        let cases = self.papers.iter().flat_map(|paper| &paper.sections).flat_map(|section| &section.cases);
        let options = &self.host.options;
        Key::new("result").and_all(files).and_all(cases.flat_map(|case| [&case.input, &case.expected])).and(
            format!(
                "{} {:?} {:?} {}",
                self.seed, self.host.runner.protections, options.allow_read, options.no_fast_paths
            ),
        )
    }
}

/// A generator that gives the same numbers on every machine, and other numbers for each purpose.
pub fn seeded(seed: u64, purpose: &str) -> ChaCha8Rng {
    ChaCha8Rng::from_seed(*blake3::hash(format!("{seed}/{purpose}").as_bytes()).as_bytes())
}

fn cases(
    assignment: &Assignment,
    subject: &dyn Subject,
    part: &Part,
    group: &Group,
    seed: u64,
) -> Result<Vec<Case>> {
    let folder = format!("data/{}/{}/", part.id(), group.id());
    let files = |wanted: &'static str| {
        let in_folder = assignment.files.iter().filter(|(path, _)| path.starts_with(&folder));
        in_folder
            .filter(move |(path, _)| extension(path) == wanted)
            .map(|(path, bytes)| (stem(path), decode(bytes).replace("\r\n", "\n")))
    };
    let answers: std::collections::HashMap<_, _> = files("ans").collect();
    let mut inputs: Vec<(String, String)> =
        files("in").map(|(name, text)| (name.to_owned(), typed_input(&text))).collect();
    if let Some(stray) = answers.keys().filter(|&name| inputs.iter().all(|(known, _)| known != name)).min() {
        bail!("{folder}{stray}.ans has no {stray}.in");
    }
    if let Some(unknown) =
        group.timeout_is_note.iter().find(|&name| inputs.iter().all(|(known, _)| known != name))
    {
        bail!("`timeout_is_note` names `{unknown}`, but there is no {folder}{unknown}.in");
    }

    let mut seen: HashSet<_> = inputs.iter().map(|(_, input)| input.clone()).collect();
    let mut generator = seeded(seed, &folder);
    let (mut made, mut repeats) = (0, 0);
    while made < group.generate && repeats < MAX_REPEATS {
        let input = match group.input.as_ref().or(part.input.as_ref()).filter(|_| group.generator.is_none()) {
            Some(shape) => shape.generate(&mut generator),
            None => subject.generate(group, &mut generator)?,
        };
        if seen.insert(input.clone()) {
            made += 1;
            inputs.push((format!("generated-{made:03}"), input));
        } else {
            repeats += 1;
        }
    }
    if inputs.is_empty() && group.estimate.is_some() {
        inputs.push(("no-input".into(), String::new()));
    }
    ensure!(!inputs.is_empty(), "it has no cases: add {folder}NAME.in, or set `generate`");

    let case = |(name, input): (String, String)| {
        let expected = match answers.get(name.as_str()) {
            Some(answer) => answer.clone(),
            None => subject.answer(group, &input).with_context(|| format!("case `{name}`"))?,
        };
        Ok(Case { name, input, expected })
    };
    // Collected in two steps, so that the error is always the first case's.
    inputs.into_par_iter().map(case).collect::<Vec<_>>().into_iter().collect()
}

/// As at a keyboard, the last line ends too.
fn typed_input(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }
}

/// A misplaced case would otherwise be left out without a word.
fn check_data_files(assignment: &Assignment) -> Result<()> {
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
