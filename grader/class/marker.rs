//! Grading each student of a roster, from the cache where nothing has changed.

use std::collections::HashMap;

use anyhow::Result;
use indicatif::{HumanDuration, ProgressBar, ProgressState, ProgressStyle};
use rayon::prelude::*;

use super::Graded;
use super::adjustments::{self, Adjustment};
use super::outputs::Outputs;
use super::pages::Pages;
use super::roster::Student;
use crate::build::{self, Includes, Source};
use crate::cache::Key;
use crate::exam::Exam;
use crate::files::file_name;
use crate::grade;
use crate::report::Report;
use crate::submission::tree::Tree;
use crate::submission::{Intake, Submission};

pub struct Marker<'a> {
    pub exam: &'a Exam<'a>,
    pub tree: &'a Tree,
    pub intake: Intake<'a>,
    pub adjustments: &'a HashMap<String, Vec<Adjustment>>,
    pub pages: &'a Pages,
    pub outputs: &'a Outputs,
}

struct Loaded {
    submission: Submission,
    sources: Vec<Source>,
    key: Key,
}

/// After the first look at a student.
enum Progress {
    Done(Box<Graded>),
    /// With the leading includes of each of their programs.
    ToGrade(Vec<Includes>),
}

impl Marker<'_> {
    /// Submissions are read twice and held only while they are worked on, so memory does not grow with the class.
    pub fn grade_all(&self, students: &[(&Student<'_>, String)]) -> Result<Vec<Graded>> {
        let (exam, key) = (self.exam, self.exam.key());
        let first_look = |(student, page): &(&Student<'_>, String)| -> Result<Progress> {
            crate::os::ensure_not_interrupted()?;
            let submission = match self.read(student) {
                Ok(submission) => submission,
                Err(error) => {
                    return Ok(Progress::Done(
                        self.finish(student, page, grade::ungraded(exam, &error), None, false)?.into(),
                    ));
                }
            };
            let loaded = self.identify(submission, &key)?;
            Ok(match exam.host.cache.get(&loaded.key) {
                Some(report) => {
                    Progress::Done(self.finish(student, page, report, Some(&loaded), true)?.into())
                }
                None => Progress::ToGrade(
                    loaded
                        .sources
                        .iter()
                        .map(|source| build::leading_includes(source, &exam.assignment.config))
                        .collect(),
                ),
            })
        };
        let looked: Vec<_> = students.par_iter().map(first_look).collect::<Result<_>>()?;
        let to_grade: Vec<_> = looked
            .iter()
            .filter_map(|progress| if let Progress::ToGrade(lists) = progress { Some(lists) } else { None })
            .collect();
        exam.host.tools.expect(to_grade.iter().copied().flatten().cloned());

        let style =
            ProgressStyle::with_template("Grading {bar:36} {pos}/{len}{left}")?.with_key("left", time_left);
        let bar = ProgressBar::new(to_grade.len() as u64)
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear);
        bar.tick();
        let complete = |(progress, (student, page)): (Progress, &(&Student<'_>, String))| -> Result<Graded> {
            if let Progress::Done(graded) = progress {
                return Ok(*graded);
            }
            let loaded = self.identify(self.read(student)?, &key)?;
            let report = grade::grade(exam, &loaded.submission);
            crate::os::ensure_not_interrupted()?;
            if report.score.is_some() {
                exam.host.cache.put(&loaded.key, &report)?;
            }
            bar.inc(1);
            self.finish(student, page, report, Some(&loaded), false)
        };
        looked.into_par_iter().zip(students).with_max_len(1).map(complete).collect()
    }

    fn read(&self, student: &Student<'_>) -> Result<Submission> {
        let mut submission = Submission::default();
        for (path, entry) in &student.files {
            submission.add(self.intake, self.tree, entry, path)?;
        }
        Ok(submission)
    }

    /// A missing compiler stops the class here, before any earlier result is replaced.
    fn identify(&self, submission: Submission, exam_key: &Key) -> Result<Loaded> {
        let sources = grade::sources(&self.exam.assignment.config, &submission);
        let mut key = submission.identify(exam_key.clone());
        for source in &sources {
            key = key.and(&build::compiler(self.exam.host, source.language)?.identity);
        }
        Ok(Loaded { submission, sources, key })
    }

    fn finish(
        &self,
        student: &Student<'_>,
        page: &str,
        mut report: Report,
        loaded: Option<&Loaded>,
        from_cache: bool,
    ) -> Result<Graded> {
        report.add_commands(self.exam.assignment.name(), |part| {
            part.files.iter().map(|path| file_name(path).to_owned()).collect()
        });
        let (graded_score, adjustments) =
            (report.score, self.adjustments.get(&student.id).cloned().unwrap_or_default());
        adjustments::apply(&adjustments, &mut report);
        let sources = loaded.map_or(&[][..], |loaded| &loaded.sources);
        let fingerprint = |part: &crate::report::PartReport| {
            sources
                .iter()
                .find(|source| part.files.first() == Some(&source.main().path) && part.was_run())
                .map(Source::fingerprint)
        };
        let graded = Graded {
            student: student.id.clone(),
            name: student.name.clone(),
            late: student.late,
            feedback: page.to_owned(),
            graded_score,
            adjustments,
            fingerprints: report.parts.iter().map(fingerprint).collect(),
            from_cache,
            report,
        };
        let submission = loaded.map(|loaded| &loaded.submission);
        self.outputs.stage(page, |file| self.pages.student(file, &graded, submission))?;
        Ok(graded)
    }
}

fn time_left(state: &ProgressState, text: &mut dyn std::fmt::Write) {
    if state.pos() > 0 {
        let _ = write!(text, ", about {} left", HumanDuration(state.eta()));
    }
}
