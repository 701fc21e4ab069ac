//! Giving each part its program: by the names of the files first, and then by the samples.

use anyhow::Result;

use super::choice::Choice;
use super::entries::{MAX_PROGRAMS, USUAL_NAME, executables, has_name, sources};
use super::file_names::{is_named, supplies_for};
use super::for_part::with_supplies;
use super::required::{self, LoneSource};
use super::student_tests::{self, StudentTests};
use super::{left_over, picked_up, rivals};
use crate::engine::prepare::{PreparedAssignment, PreparedPart, Supplies};
use crate::engine::program::{Program, ProgramLoader};
use crate::languages::Source;
use crate::model::Ignored;
use crate::model::names::{named_part, resubmission};
use crate::submission::Submission;
use crate::support::paths::{extension, file_name, folder_of};
use crate::support::text::{letters, one_line};

/// A program in a part's folder fits the part this much better. That outweighs an output which
/// only looks like the expected one, but not a sample that is passed.
const FIT_OF_FOLDER: f64 = 0.9;

pub struct Matched {
    /// There is one choice for each part, in the order of the parts.
    pub choices: Vec<Choice>,
    /// The tests that the student wrote for each part.
    pub tests: Vec<StudentTests>,
    /// The files that may not be graded. The caller takes out those that were.
    pub ignored: Vec<Ignored>,
}

/// Finds each part's program and the student's tests for it, and lists the files that are left over.
pub fn assign(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    submission: &Submission,
) -> Result<Matched> {
    let sources = sources(assignment, submission);
    let mut ignored = left_over::files(assignment, submission, &sources);
    let executables = executables(submission, &sources);
    let mut programs: Vec<_> = sources.into_iter().map(Program::Source).collect();
    programs.extend(executables.into_iter().take(MAX_PROGRAMS));

    let matching = Matching {
        assignment,
        loader,
        submission,
        ids: assignment.assignment.config.part_ids(),
        programs,
    };
    let mut found = matching.by_names()?;
    matching.fill_by_samples(&mut found)?;

    // Why a part has no program can be told only once the ignored files are known.
    let file_notes = matching.account_for_files(&found, &mut ignored);
    let mut choices = Vec::new();
    for ((choice, notes), id) in found.into_iter().zip(file_notes).zip(&matching.ids) {
        let mut choice = choice.unwrap_or_else(|| {
            let note = left_over::missing_note(&assignment.types, id, &mut ignored);
            Choice::new(Err(note))
        });
        choice.notes.extend(notes);
        if let Ok(Program::Source(source)) = &choice.program {
            choice.notes.extend(picked_up::note(source));
        }
        choices.push(choice);
    }
    let mut tests = Vec::new();
    for (part, choice) in assignment.parts.iter().zip(&choices) {
        tests.push(matching.student_tests(part, choice));
    }
    Ok(Matched {
        choices,
        tests,
        ignored,
    })
}

fn lone_source_of(submission: &Submission) -> LoneSource {
    if submission.is_renamed {
        LoneSource::MayHaveAnyName
    } else {
        LoneSource::NeedsItsName
    }
}

/// The tests in an example solution. In a part that takes only tests, a single file may have any name.
pub fn tests_of_example(part: &PreparedPart<'_>, submission: &Submission) -> StudentTests {
    let mut tests = student_tests::find(part, submission, LoneSource::MayHaveAnyName);
    for found in &mut tests.found {
        found.is_authors = true;
    }
    tests
}

/// An example solution's program, or why it has none. A single file may have any name.
pub fn of_example(
    assignment: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    part: &PreparedPart<'_>,
    submission: &Submission,
) -> Result<Result<Program, String>> {
    let types = &assignment.types;
    if !part.part.files.is_empty() {
        return Ok(required::program(
            types,
            part,
            submission,
            LoneSource::MayHaveAnyName,
        ));
    }
    let mut programs = Vec::new();
    for source in sources(assignment, submission) {
        programs.push(with_supplies(part, &Program::Source(source), submission));
    }
    match rivals::choose(loader, part, &programs)? {
        Some(choice) => Ok(choice.program),
        None => Ok(Err(format!(
            "it is not a .{} source",
            types.extensions.join(" or .")
        ))),
    }
}

/// One submission that is being matched to the parts.
struct Matching<'m> {
    assignment: &'m PreparedAssignment<'m>,
    loader: ProgramLoader<'m>,
    submission: &'m Submission,
    /// The ids of the parts. A part is named below by its index in these.
    ids: Vec<&'m str>,
    programs: Vec<Program>,
}

/// A program that names no part, tried on a part that has no program.
struct Pairing {
    fit: f64,
    part_index: usize,
    program: Program,
}

impl Matching<'_> {
    /// For each part, the choice that the names of the files lead to, if they lead to one.
    fn by_names(&self) -> Result<Vec<Option<Choice>>> {
        let mut choices = Vec::new();
        for (index, part) in self.assignment.parts.iter().enumerate() {
            if !part.part.takes_a_program() {
                choices.push(Some(Choice::new(Err("This part takes only tests.".into()))));
                continue;
            }
            if !part.part.files.is_empty() {
                choices.push(Some(self.by_required_files(part)));
                continue;
            }
            let mut named = Vec::new();
            for program in &self.programs {
                if self.part_named_by(program) == Some(index) {
                    named.push(with_supplies(part, program, self.submission));
                }
            }
            choices.push(rivals::choose(self.loader, part, &named)?);
        }
        Ok(choices)
    }

    /// The choice for a part that names its files. An executable that the user chose comes first.
    fn by_required_files(&self, part: &PreparedPart<'_>) -> Choice {
        let submission = self.submission;
        let lone_source = lone_source_of(submission);
        let program = match submission.executables.iter().find(|ready| ready.chosen) {
            Some(chosen) => Ok(Program::ready(&chosen.path, &chosen.executable)),
            None => required::program(&self.assignment.types, part, submission, lone_source),
        };
        let mut choice = Choice::new(program);
        for note in required::notes_on_copies(part, submission) {
            choice.tell_both(note);
        }
        choice
    }

    /// The tests that the student wrote for `part`, with their own code if a bundle tries the tests on that.
    fn student_tests(&self, part: &PreparedPart<'_>, choice: &Choice) -> StudentTests {
        let lone_source = lone_source_of(self.submission);
        let mut tests = student_tests::find(part, self.submission, lone_source);
        let withheld = &part.part.withheld;
        if withheld.iter().any(|group| group.is_tried_at_home) {
            tests.students_program = self.code_to_test(part, choice);
        }
        tests
    }

    /// The student's own code for their tests to run on. A part that takes only tests has chosen none.
    fn code_to_test(&self, part: &PreparedPart<'_>, choice: &Choice) -> Option<Source> {
        let program = if part.part.takes_a_program() {
            choice.program.clone().ok()?
        } else if part.part.files.is_empty() {
            with_supplies(part, self.programs.first()?, self.submission)
        } else {
            let types = &self.assignment.types;
            required::program(types, part, self.submission, LoneSource::NeedsItsName).ok()?
        };
        program.source().cloned()
    }

    fn part_named_by(&self, program: &Program) -> Option<usize> {
        if self.ids.len() == 1 {
            return Some(0);
        }
        if self.programs.len() == 1
            && let Some(stated_part) = &self.submission.for_part
        {
            return self.ids.iter().position(|id| id == stated_part);
        }
        let path = program.path();
        let name = file_name(path);
        let namesakes = self
            .programs
            .iter()
            .filter(|other| file_name(other.path()) == name);
        // A name that any program may have says less than the name of its folder.
        if has_name(path, USUAL_NAME) || namesakes.count() > 1 {
            let folder = letters(file_name(folder_of(path)));
            if let Some(index) = self.ids.iter().position(|id| letters(id) == folder) {
                return Some(index);
            }
        }
        named_part(name, &self.ids)
    }

    /// Gives the programs that name no part to the parts that have none, the best fit first.
    fn fill_by_samples(&self, choices: &mut [Option<Choice>]) -> Result<()> {
        let mut pairings = self.pairings(choices)?;
        let attempt = |pairing: &Pairing| resubmission(pairing.program.path());
        pairings.sort_by(|a, b| b.fit.total_cmp(&a.fit).then(attempt(b).cmp(&attempt(a))));
        let mut placed_paths = Vec::new();
        for Pairing {
            part_index,
            program,
            ..
        } in pairings
        {
            let path = program.path().to_owned();
            if choices[part_index].is_some() || placed_paths.contains(&path) {
                continue;
            }
            let name = one_line(file_name(&path));
            let mut choice = Choice::new(Ok(program));
            choice.notes.push(format!(
                "{name} names no part, so it was matched by the samples."
            ));
            choices[part_index] = Some(choice);
            placed_paths.push(path);
        }
        Ok(())
    }

    /// Tries each program that names no part on each part that has no choice yet.
    fn pairings(&self, choices: &[Option<Choice>]) -> Result<Vec<Pairing>> {
        let unnamed: Vec<_> = self
            .programs
            .iter()
            .filter(|program| self.part_named_by(program).is_none())
            .collect();
        let mut pairings = Vec::new();
        for (part_index, part) in self.assignment.parts.iter().enumerate() {
            if choices[part_index].is_some() {
                continue;
            }
            for &program in &unnamed {
                let is_in_parts_folder = named_part(program.path(), &self.ids) == Some(part_index);
                let program = with_supplies(part, program, self.submission);
                let mut fit = rivals::fit(self.loader, part, &program)?;
                if is_in_parts_folder {
                    fit += FIT_OF_FOLDER;
                }
                pairings.push(Pairing {
                    fit,
                    part_index,
                    program,
                });
            }
        }
        Ok(pairings)
    }

    /// Takes out of `ignored` the files that the choices use, and those that a note now explains.
    /// Returns those notes for each part.
    fn account_for_files(
        &self,
        choices: &[Option<Choice>],
        ignored: &mut Vec<Ignored>,
    ) -> Vec<Vec<String>> {
        let mut notes_by_part = Vec::new();
        let mut lacks_a_program = false;
        for (choice, part) in choices.iter().zip(&self.assignment.parts) {
            let mut notes = Vec::new();
            let supplies = supplies_for(part, self.submission);
            for copy in ignored.extract_if(.., |ignored| supplies.replaces(&ignored.file)) {
                if self.is_unchanged(&copy, &supplies) {
                    continue;
                }
                let name = one_line(file_name(&copy.file));
                notes.push(format!(
                    "The assignment's own {name} was used in place of yours."
                ));
            }
            let has_program = choice.as_ref().is_some_and(|choice| choice.program.is_ok());
            if has_program || !part.part.takes_a_program() {
                ignored.retain(|ignored| !self.is_required_by(part, ignored));
                notes.extend(left_over::notes_on_kept_out(part, self.submission));
            } else {
                // The part does need these files, although it lacks another.
                ignored.retain(|ignored| !(ignored.is_spare && self.is_required_by(part, ignored)));
                lacks_a_program |= part.is_graded;
            }
            notes_by_part.push(notes);
        }
        if !lacks_a_program {
            // A data file is in the program's folder, and so is used. A web page stays listed,
            // since it may be a message that was typed into the learning platform.
            let is_data = |path: &str| self.submission.data.iter().any(|file| file.path == path);
            ignored.retain(|ignored| !is_data(&ignored.file) || extension(&ignored.file) == "html");
        }
        notes_by_part
    }

    /// Whether the file was taken for one of the part's `files`, under its own name or another.
    fn is_required_by(&self, part: &PreparedPart<'_>, ignored: &Ignored) -> bool {
        let names = &part.part.files;
        let was_renamed = self.submission.is_renamed && ignored.is_spare && !names.is_empty();
        was_renamed
            || part
                .part
                .student_files()
                .any(|name| is_named(&ignored.file, name))
    }

    /// Whether the student's `copy` of a supplied file is just as they were given it.
    fn is_unchanged(&self, copy: &Ignored, supplies: &Supplies) -> bool {
        let mut files = self.submission.files();
        let Some(file) = files.find(|file| file.path == copy.file) else {
            return false;
        };
        supplies.all.values().any(|bytes| *bytes == file.bytes)
    }
}
