//! Holes in an assignment's cases: wrong edits of the reference that still earn full marks.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;

use super::probing_inputs::{self, Probe};
use crate::engine::execute::{CaseRun, Purpose};
use crate::engine::prepare::{PreparedAssignment, PreparedGroup, PreparedPart, Reference};
use crate::engine::program::{Program, ProgramLoader};
use crate::engine::trials::{Edited, Trials};
use crate::languages::edits::Edit;
use crate::model::{Case, CaseError, CheckResult, Proof, Start};
use crate::support::text::{count, shorten};

/// The budget for trying one part's edits. Divided by `Editing::run_cost`, it gives half the number of edits.
const EDITS_WORK: usize = 6000;
const MAX_EDITS: usize = 1500;
/// The budget for the inputs that each surviving edit is tried on, in the same units.
const SEARCH_WORK: usize = 1200;
const MAX_INPUTS: usize = 300;
const MAX_LISTED: usize = 30;
const MAX_LINE_CHARS: usize = 100;
const MAX_INPUT_CHARS: usize = 200;

/// What came of one edit of the reference.
enum Fate {
    /// One of the assignment's cases fails it.
    Caught,
    /// It passes the assignment's cases, and fails this new one.
    Hole(Box<Case>),
    /// No input was found on which it differs from the reference.
    Alike,
}

/// Adds what it finds to `proof`, and returns the cases that would close the holes, each with its part's id.
pub fn find<'a>(
    assignment: &'a PreparedAssignment<'a>,
    loader: ProgramLoader<'a>,
    proof: &mut Proof,
) -> Result<Vec<(&'a str, Case)>> {
    proof.heading("Edits of the reference");
    let mut cases = Vec::new();
    for part in &assignment.parts {
        let id = part.part.id();
        let runner = match &part.reference {
            Reference::Authored(program) if !part.maker.is_random() => {
                loader.load(program, part, None)?.0
            }
            _ => None,
        };
        let Some(trials) = runner.and_then(|runner| Trials::new(loader, part, &runner)) else {
            proof.warn(&format!("{id} was not searched: that needs a reference that is a source file, is not random, and does not draw"));
            continue;
        };
        let search = Search::run(loader, part, &trials);
        for case in search.tell(id, &trials, proof) {
            cases.push((id, case));
        }
    }
    Ok(cases)
}

/// The result of trying edits of one part's reference.
struct Search {
    /// Each edit that compiled, in the order of the source.
    fates: Vec<(Edit, Fate)>,
    /// How many edits there are in all, if the budget did not allow for trying them all.
    cut_from: Option<usize>,
    had_probes: bool,
}

impl Search {
    fn run<'a>(loader: ProgramLoader<'a>, part: &'a PreparedPart<'a>, trials: &Trials<'_>) -> Self {
        let run_cost = trials.editing.run_cost;
        let mut edits: Vec<_> = trials.files.iter().flat_map(|file| file.edits()).collect();
        let most_edits = MAX_EDITS.min(EDITS_WORK / run_cost * 2);
        let cut_from = if edits.len() > most_edits {
            Some(edits.len())
        } else {
            None
        };
        edits.sort_by_key(|edit| Reverse(edit.kind));
        edits.truncate(most_edits);
        let shared = trials.share(&edits);
        let runner = shared.runner(trials);
        edits.retain(|edit| !shared.dropped.contains(edit));
        edits.sort_by_key(|edit| (edit.file, edit.line));

        let probes = probing_inputs::generate(part, trials, MAX_INPUTS.min(SEARCH_WORK / run_cost));
        let judge = Judge::new(loader, part, trials, probes);
        let fates = edits.into_par_iter().filter_map(|edit| {
            let fate_of = |edited: Edited<'_>| judge.fate_of(&edit, &edited);
            let fate = trials.with_edit(&shared, runner.as_ref(), &edit, fate_of)?;
            Some((edit, fate))
        });
        Self {
            fates: fates.collect(),
            cut_from,
            had_probes: !judge.probes.is_empty(),
        }
    }

    /// Adds the result to `proof`, and returns the cases that would close the holes. `id` is the part's.
    fn tell(&self, id: &str, trials: &Trials<'_>, proof: &mut Proof) -> Vec<Case> {
        let mut new_cases: Vec<Case> = Vec::new();
        let mut alike = Vec::new();
        let mut caught = 0;
        let mut holes = 0;
        for (edit, fate) in &self.fates {
            match fate {
                Fate::Caught => caught += 1,
                Fate::Alike => alike.push(ShownEdit::of(edit, trials)),
                Fate::Hole(case) => {
                    holes += 1;
                    if new_cases
                        .iter()
                        .all(|known| known.invocation != case.invocation)
                    {
                        tell_hole(id, &ShownEdit::of(edit, trials), case, proof);
                        new_cases.push(Case::clone(case));
                    }
                }
            }
        }

        let tried = count(self.fates.len(), "edit");
        let mut summary = format!("{id}: the cases catch {caught} of {tried}");
        if let Some(possible) = self.cut_from {
            summary += &format!(", the likeliest of {possible}");
        }
        if holes == 0 {
            proof.pass(&summary);
        } else {
            let more = count(new_cases.len(), "case");
            proof.detail(&format!(
                "{summary}. {more} more would catch another {holes}."
            ));
        }
        if !alike.is_empty() {
            self.tell_alike(id, &alike, proof);
        }
        new_cases
    }

    fn tell_alike(&self, id: &str, alike: &[ShownEdit], proof: &mut Proof) {
        let edits = count(alike.len(), "edit");
        let why = if self.had_probes {
            ", so they may do no harm"
        } else {
            "; with an `input` description the grader would look for one"
        };
        proof.warn(&format!(
            "{id}: no input was found that tells {edits} from the reference{why}"
        ));
        for edit in alike.iter().take(MAX_LISTED) {
            proof.detail(&format!("{}:\n{}", edit.place, edit.change));
        }
        if alike.len() > MAX_LISTED {
            proof.detail(&format!("and {} more", alike.len() - MAX_LISTED));
        }
    }
}

type CaseOfGroup<'a> = (&'a PreparedGroup<'a>, &'a Case);

/// Decides the fate of each edit of one part's reference.
struct Judge<'t, 'a> {
    loader: ProgramLoader<'a>,
    part: &'a PreparedPart<'a>,
    trials: &'t Trials<'t>,
    /// The cases that full marks need, and that the reference passes within the limits of a trial.
    quick_cases: Vec<CaseOfGroup<'a>>,
    /// On these a trial would stop the reference too, so it says nothing of an edit.
    long_cases: Vec<CaseOfGroup<'a>>,
    probes: Vec<Probe<'a>>,
}

impl<'t, 'a> Judge<'t, 'a> {
    fn new(
        loader: ProgramLoader<'a>,
        part: &'a PreparedPart<'a>,
        trials: &'t Trials<'t>,
        mut probes: Vec<Probe<'a>>,
    ) -> Self {
        let mut quick_cases = cases_for_full_marks(part);
        let mut long_cases = Vec::new();
        trials.without_edit(|unedited| {
            let is_long = |group, case: &Case| fails_trial(&unedited, trials, group, case);
            long_cases.extend(quick_cases.extract_if(.., |(group, case)| is_long(*group, case)));
            probes.retain(|probe| !is_long(probe.group, &probe.case));
        });
        Self {
            loader,
            part,
            trials,
            quick_cases,
            long_cases,
            probes,
        }
    }

    /// Runs an edited reference on the assignment's cases, and on the probes if it passes those.
    fn fate_of(&self, edit: &Edit, edited: &Edited<'_>) -> Fate {
        let fails = |group, case: &Case| fails_trial(edited, self.trials, group, case);
        let mut quick_cases = self.quick_cases.iter();
        if quick_cases.any(|(group, case)| fails(group, case)) {
            return Fate::Caught;
        }
        let mut probes = self.probes.iter();
        let Some(probe) = probes.find(|probe| fails(probe.group, &probe.case)) else {
            return Fate::Alike;
        };
        if self.fails_a_long_case(edit) {
            return Fate::Caught;
        }
        let smallest = probing_inputs::shrink(self.part, probe, |case| fails(probe.group, case));
        Fate::Hole(Box::new(smallest))
    }

    /// This takes a build of its own and runs with the whole time limit, so it is asked last.
    fn fails_a_long_case(&self, edit: &Edit) -> bool {
        if self.long_cases.is_empty() {
            return false;
        }
        let program = Program::Source(self.trials.source_after(edit));
        let Ok((Some(runner), _)) = self.loader.load(&program, self.part, None) else {
            return true;
        };
        self.long_cases.iter().any(|(group, case)| {
            is_failure(group.check(&CaseRun::new(&runner, Purpose::Marks), case))
        })
    }
}

fn cases_for_full_marks<'a>(part: &'a PreparedPart<'a>) -> Vec<CaseOfGroup<'a>> {
    let mut cases = Vec::new();
    for group in &part.groups {
        if group.group.check.is_some() || group.group.extra_credit {
            continue;
        }
        let is_run = |case: &&Case| case.invocation.start != Start::Nothing;
        cases.extend(group.cases.iter().filter(is_run).map(|case| (group, case)));
    }
    cases
}

fn fails_trial(
    edited: &Edited<'_>,
    trials: &Trials<'_>,
    group: &PreparedGroup<'_>,
    case: &Case,
) -> bool {
    is_failure(edited.check(group, case, trials.editing.many_steps))
}

fn is_failure(result: CheckResult) -> bool {
    matches!(result, Err(CaseError::Student(_)))
}

/// An edit as the author is shown it.
struct ShownEdit {
    place: String,
    /// Two lines: the source before the edit, and after it.
    change: String,
}

impl ShownEdit {
    fn of(edit: &Edit, trials: &Trials<'_>) -> Self {
        let place = trials
            .source
            .place(edit.file, edit.line)
            .unwrap_or_default();
        let edited_lines = trials.file(edit).lines_after(edit);
        let words: Vec<_> = edited_lines.split_whitespace().collect();
        let after = shorten(&words.join(" "), MAX_LINE_CHARS);
        Self {
            place: place.to_string(),
            change: format!("    was  {}\n    edit {after}", place.text),
        }
    }
}

fn tell_hole(id: &str, edit: &ShownEdit, case: &Case, proof: &mut Proof) {
    let ShownEdit { place, change } = edit;
    proof.fail(&format!("{id}: an edit of {place} still earns full marks"));
    let input = case.invocation.input();
    let lines: Vec<_> = input.lines().collect();
    let shown = shorten(&lines.join(" ↵ "), MAX_INPUT_CHARS);
    proof.detail(&format!(
        "{change}\n    input that tells them apart: {shown}"
    ));
}
