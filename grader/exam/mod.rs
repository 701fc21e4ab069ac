//! An assignment made ready for one seed: every case with its expected output, made once.

mod cases;

use anyhow::{Context, Result, bail};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::assignment::Assignment;
use crate::assignment::config::{Group, Part};
use crate::cache::Key;
use crate::host::Host;
use crate::subject::{self, Subject};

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
        cases::check_data_files(assignment)?;
        let seed = seed.unwrap_or(assignment.config.seed);
        let paper = |part: &'a Part| -> Result<_> {
            let subject =
                subject::for_part(host, assignment, part).with_context(|| format!("part `{}`", part.id()))?;
            let section = |group: &'a Group| {
                let cases = cases::of_group(assignment, &*subject, part, group, seed);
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
            if let Some(input) = input.map(cases::typed_input) {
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
