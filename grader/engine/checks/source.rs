//! Checks on the source alone: a group's rules, and the compiler's warnings.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::checker::Checker;
use crate::engine::execute::{CaseRun, needs_source};
use crate::languages::Source;
use crate::languages::outline::{self, Certainty, Found, Outline};
use crate::model::{
    BlamedLine, Case, Check, CheckResult, Construct, Evidence, FailedCase, Group, Mistake, Rules,
    Start, Verdict,
};
use crate::support::text::{count, unmarked};

const MAX_WARNINGS_SHOWN: usize = 5;

pub struct SourceChecker<'a> {
    /// The check for the group's other cases, which run the program.
    pub of_runs: Arc<dyn Checker + 'a>,
}

impl Checker for SourceChecker<'_> {
    fn check(&self, run: &CaseRun<'_>, group: &Group, case: &Case) -> CheckResult {
        if case.invocation.start != Start::Nothing {
            return self.of_runs.check(run, group, case);
        }
        let source = run.runner.source.ok_or_else(needs_source)?;
        if group.check == Some(Check::Warnings) {
            draws_no_warning(run, group, source)?;
            silences_no_warning(run, source)?;
        }
        match &group.rules {
            Some(rules) => keeps_rules(run, rules, source),
            None => Ok(()),
        }
    }

    fn transcript(&self, input: &str, output: &str) -> Option<String> {
        self.of_runs.transcript(input, output)
    }
}

fn broken(mistake: Mistake) -> CheckResult {
    Err(FailedCase::new(Verdict::RuleBroken, mistake, Vec::new()).into())
}

fn draws_no_warning(run: &CaseRun<'_>, group: &Group, source: &Source) -> CheckResult {
    let toolchain = run.runner.builds.toolchains.of(source.language)?;
    let mut warnings = toolchain.warnings(source, group.warnings.as_deref())?;
    warnings.retain(|warning| run.runner.files.contains(&warning.place.file));
    // A header's warnings come once for each file that includes it.
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert(warning.sentence()));
    let Some(first) = warnings.first() else {
        return Ok(());
    };
    let hint = format!("Your program draws {}.", count(warnings.len(), "warning"));
    let mistake = Mistake::new("compiler-warnings", hint).at(Some(first.clone()));
    let others = warnings
        .iter()
        .take(MAX_WARNINGS_SHOWN)
        .skip(1)
        .map(|blamed_line| format!("In {}, {}", blamed_line.place, blamed_line.what));
    Err(FailedCase::new(Verdict::RuleBroken, mistake, Vec::new())
        .with_details(others.collect())
        .into())
}

fn silences_no_warning(run: &CaseRun<'_>, source: &Source) -> CheckResult {
    for file in source.own_files() {
        if !run.runner.files.contains(&file.path) {
            continue;
        }
        let text = unmarked(&file.bytes);
        let Some(line) = source.language.line_that_silences_warnings(&text) else {
            continue;
        };
        let blamed_line = file.place(line).map(|place| BlamedLine {
            place,
            evidence: Evidence::Rule,
            what: "warnings are switched off".into(),
        });
        let hint = "Your program hides warnings from the compiler. Take that out, and mend what it warns of.";
        return broken(Mistake::new("silenced-warnings", hint).at(blamed_line));
    }
    Ok(())
}

/// A rule that is plainly broken decides the case. Failing that, one that cannot be decided leaves it to a person.
fn keeps_rules(run: &CaseRun<'_>, rules: &Rules, source: &Source) -> CheckResult {
    let mut outline = outline::of(source, &run.runner.files, rules);
    let toolchain = run.runner.builds.toolchains.of(source.language)?;
    if let Some(place) = toolchain.unparsed_code(source)? {
        outline.obscurity = Some(format!("the code from {place} could not be parsed"));
        outline.ruled_out.clear();
    }
    let mut scope = String::new();
    if let Some(name) = &rules.within {
        if outline.lacks_function {
            return missing_function(name, &outline);
        }
        scope = format!(" in `{name}`");
    }

    let subject = |rule: &Construct| format!("{}{scope}", rules.words_for(rule));
    let forbidden = rules
        .forbid
        .iter()
        .map(|rule| (rule, judge_forbidden(rule, &outline, &subject(rule))));
    let required = rules
        .require
        .iter()
        .map(|rule| (rule, judge_required(rule, &outline, &subject(rule))));
    let mut first_undecided = None;
    for (rule, ruling) in forbidden.chain(required) {
        match unfit_query(rule, rules, source).unwrap_or(ruling) {
            Ruling::Kept => {}
            Ruling::Broken(mistake) => return broken(*mistake),
            Ruling::Undecided(why) => {
                let flag = format!(
                    "the rule on {} cannot be decided, since {why}",
                    subject(rule)
                );
                first_undecided.get_or_insert(flag);
            }
        }
    }
    match first_undecided {
        Some(flag) => Err(FailedCase::undecided(flag).into()),
        None => Ok(()),
    }
}

/// A query that is written for another of the assignment's languages says nothing about this source.
fn unfit_query(rule: &Construct, rules: &Rules, source: &Source) -> Option<Ruling> {
    let Construct::Query(path) = rule else {
        return None;
    };
    let syntax = source.language.syntax()?;
    let problem = syntax.authors_query(rules.queries.get(path)?).err()?;
    Some(Ruling::Undecided(format!(
        "line {} of {path} does not compile for {}: {}",
        problem.line,
        source.language.name(),
        problem.cause
    )))
}

fn missing_function(name: &str, outline: &Outline) -> CheckResult {
    if let Some(why) = &outline.obscurity {
        let flag = format!("the function `{name}` was not found, and {why}");
        return Err(FailedCase::undecided(flag).into());
    }
    let hint =
        format!("The assignment requires a function named `{name}`, and your source has none.");
    broken(Mistake::new("required-construct", hint))
}

/// What a source's outline shows about one rule.
enum Ruling {
    Kept,
    Broken(Box<Mistake>),
    /// The text says why, as a clause.
    Undecided(String),
}

impl Ruling {
    fn depends_on_call(found: &Found) -> Self {
        Self::Undecided(format!("it depends on what is called in {}", found.place))
    }
}

/// Rules on a forbidden construct. `subject` is that construct in words, with the function that the rule is about.
fn judge_forbidden(rule: &Construct, outline: &Outline, subject: &str) -> Ruling {
    let offences = outline
        .found
        .iter()
        .filter(|found| found.offence.is_some() && rule.covers(&found.construct));
    let Some(surest) = offences.min_by_key(|found| (Reverse(found.offence), found.place.line))
    else {
        return match outline.doubt_about(rule) {
            Some(why) => Ruling::Undecided(why.clone()),
            None => Ruling::Kept,
        };
    };
    if surest.offence != Some(Certainty::Certain) {
        return Ruling::depends_on_call(surest);
    }
    let blamed_line = BlamedLine {
        place: surest.place.clone(),
        evidence: Evidence::Rule,
        what: "it is used".into(),
    };
    let hint = format!("The assignment forbids {subject}.");
    let mistake = Mistake::new("forbidden-construct", hint).at(Some(blamed_line));
    Ruling::Broken(Box::new(mistake))
}

fn judge_required(rule: &Construct, outline: &Outline, subject: &str) -> Ruling {
    let instances = outline
        .found
        .iter()
        .filter(|found| !found.is_in_macro && rule.covers(&found.construct));
    if let Some(surest) = instances.max_by_key(|found| found.certainty) {
        if surest.certainty >= Certainty::Likely {
            return Ruling::Kept;
        }
        return Ruling::depends_on_call(surest);
    }
    if let Some(why) = outline.doubt_about(rule) {
        return Ruling::Undecided(why.clone());
    }
    let hint = format!("The assignment requires {subject}, and your source has none.");
    Ruling::Broken(Box::new(Mistake::new("required-construct", hint)))
}
