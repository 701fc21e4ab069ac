//! Bringing a marks folder up to date with a plan. `grader class` and `grader merge` both do this, and
//! differ only in their examiner. Everything that can be checked is checked before the examiner is asked.

use std::path::Path;

use anyhow::Result;

use super::attempts::examiner::Examiner;
use super::attempts::grade::Attempts;
use super::attempts::remembered::Remembered;
use super::attempts::store;
use super::choices::Choices;
use super::class::Class;
use super::grading::Progress;
use super::marks_folder::MarksFolder;
use super::plan::Plan;
use super::publish::PageWriter;
use super::record::{self, Record, Work};
use super::similarity::Comparison;
use super::summary::{Summary, Tally};
use super::team::merged::Merged;
use super::{added, page_names};
use crate::formats::gradebook::Gradebook;
use crate::model::{Assignment, SimilarPair};
use crate::support::cache::Cache;

pub struct Update<'a> {
    pub out: &'a Path,
    pub assignment: &'a Assignment,
    /// This is the assignment's path, or its name if it is built in.
    pub assignment_place: &'a str,
    pub examiner: &'a dyn Examiner,
    /// With a cache, a class that has not changed is not searched for similar work again.
    pub cache: Option<&'a Cache>,
    pub pages: &'a dyn PageWriter,
    pub progress: &'a dyn Progress,
}

/// The record that a run has made, before the search for similar work.
struct NewRecord {
    record: Record,
    tally: Tally,
}

impl Update<'_> {
    /// Has the plan's attempts graded, stores the class's record, and writes every output.
    pub fn run(&self, plan: Plan<'_>) -> Result<Summary> {
        let choices = &plan.choices;
        let gradebook = choices.parse_gradebook(self.assignment)?;
        let gradebook_summary = gradebook.as_ref().map(Gradebook::describe);
        let mut folder = MarksFolder::open(self.out, plan.owner.clone(), choices, self.progress)?;
        let NewRecord { record, tally } = self.new_record(&plan, &folder, gradebook)?;
        // A large class's last record takes much memory, and only its totals are needed from here on.
        let previous = folder.earlier_run.keep_only_results();

        // The class comes before the comparison, because it chooses the attempts that are compared.
        let mut class = folder.class_of(record)?;
        class.record.similar = self.similar_pairs(&class, choices)?;
        folder.stage_record(&class.record)?;
        let written = class.publish(folder.outputs, self.pages)?;
        Work::remove_unused(self.out, &class.record);
        store::remove_unused(self.out, &class.record);
        Ok(Summary::of(
            class,
            previous,
            tally,
            gradebook_summary,
            written,
        ))
    }

    /// Joins the plan with what the folder remembers, and has every attempt graded that could count.
    fn new_record(
        &self,
        plan: &Plan<'_>,
        folder: &MarksFolder<'_>,
        gradebook: Option<Gradebook>,
    ) -> Result<NewRecord> {
        let assignment = self.assignment;
        let choices = &plan.choices;
        let earlier_run = &folder.earlier_run;

        let mut roster = plan.roster.clone();
        let mut remembered = Remembered::new(self.out, earlier_run.record(), choices.forget())?;
        let from_earlier_downloads = remembered.join(&mut roster)?;
        let added_work = folder.add_work(&choices.added, &roster, gradebook.as_ref())?;
        added::merge(&mut roster, &added_work, gradebook.as_ref())?;

        let page_names = page_names::of(roster.students.iter().map(|student| student.id.as_str()));
        folder.ensure_outputs_are_ours(&page_names, gradebook.as_ref())?;
        let departed = earlier_run.departed(&roster.students);
        let table_file = folder.table_file();
        let table = table_file.read_checked(assignment, &roster.students, &departed)?;
        remembered.note_given_times(&Merged::read(self.out, &table, assignment)?);
        let earlier_gradebooks = if choices.forgets_everyone {
            Vec::new()
        } else {
            earlier_run.earlier_gradebooks(assignment, gradebook.as_ref())
        };

        let attempts = Attempts {
            folder: self.out,
            assignment,
            roster: &roster,
            route: &plan.route,
            remembered: &remembered,
            times: folder.times(assignment, &roster, gradebook)?,
            examiner: self.examiner,
        };
        let graded = attempts.grade(&page_names, earlier_run.record())?;

        let mut attention = roster.attention;
        attention.extend(graded.attention);
        attention.extend(folder.flags(choices, assignment, &departed));
        let gradebook_file = choices.gradebook.clone();
        let enrolment = plan.enrolment.as_ref().or(remembered.enrolment);
        let record = Record {
            format: record::FORMAT,
            similar: Vec::new(),
            settings: plan.settings.clone(),
            lms: roster.lms.map(|lms| lms.name().to_owned()),
            earlier_works: earlier_run.earlier_works(&graded.students),
            departed,
            students: graded.students,
            attention,
            gradebook: gradebook_file.or_else(|| earlier_run.gradebook(assignment)),
            earlier_gradebooks,
            adjustments_file: folder.named_table.clone(),
            reveals_hidden: choices.reveals_hidden,
            enrolment: enrolment.cloned(),
            setup: graded.setup,
            assignment_place: Some(self.assignment_place.to_owned()),
        };
        let tally = Tally {
            from_cache: graded.from_cache,
            from_earlier_downloads,
        };
        Ok(NewRecord { record, tally })
    }

    fn similar_pairs(&self, class: &Class, choices: &Choices) -> Result<Vec<SimilarPair>> {
        let comparison = Comparison {
            folder: self.out,
            class: &class.record.students,
            earlier: &choices.earlier_classes,
            starter: &choices.starter,
            above: choices.similar_above,
        };
        comparison.pairs(self.cache)
    }
}
