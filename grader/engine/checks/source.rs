//! Checks on the source alone: a group's rules, and the compiler's warnings.

use std::collections::HashSet;
use std::sync::Arc;

use crate::engine::checks::Checker;
use crate::engine::execute::{CaseRun, needs_source};
use crate::languages::{Source, outline};
use crate::model::{
    Case, Check, CheckResult, Clue, Construct, Evidence, Fault, Group, Mistake, Rules, Start, Verdict,
};
use crate::support::text::count;

const MAX_WARNINGS_SHOWN: usize = 5;

pub struct SourceChecker<'a> {
    /// For the cases that run the program.
    pub of_runs: Arc<dyn Checker + 'a>,
}

impl Checker for SourceChecker<'_> {
    fn check(&self, run: &CaseRun<'_>, group: &Group, case: &Case) -> CheckResult {
        if case.invocation.start != Start::Nothing {
            return self.of_runs.check(run, group, case);
        }
        let source = run.runner.source.ok_or_else(needs_source)?;
        if let Some(rules) = &group.rules {
            keeps_rules(run, rules, source)?;
        }
        if group.check != Some(Check::Warnings) {
            return Ok(());
        }
        let mut warnings =
            run.runner.builds.toolchains.of(source.language)?.warnings(source, group.warnings.as_deref())?;
        let mut seen = HashSet::new();
        warnings.retain(|clue| run.runner.files.contains(&clue.place.file) && seen.insert(clue.sentence()));
        let Some(first) = warnings.first() else { return Ok(()) };
        let mistake = Mistake::new(
            "compiler-warnings",
            format!("Your program draws {}.", count(warnings.len(), "warning")),
        )
        .at(Some(first.clone()));
        let others = warnings
            .iter()
            .take(MAX_WARNINGS_SHOWN)
            .skip(1)
            .map(|clue| format!("In {}, {}", clue.place, clue.what));
        Err(Fault::new(Verdict::RuleBroken, mistake, Vec::new()).with_details(others.collect()).into())
    }

    fn transcript(&self, input: &str, output: &str) -> Option<String> {
        self.of_runs.transcript(input, output)
    }
}

fn keeps_rules(run: &CaseRun<'_>, rules: &Rules, source: &Source) -> CheckResult {
    let outline = outline::of(source, &run.runner.files, rules.within.as_deref());
    let place = rules.within.as_ref().map(|name| format!(" in `{name}`")).unwrap_or_default();
    let broken = |mistake| Err(Fault::new(Verdict::RuleBroken, mistake, Vec::new()).into());
    let undecided = |rule: &Construct| {
        run.flags
            .borrow_mut()
            .push(format!("The rule on {} could not be decided, so it cost no marks.", rule.words()));
    };
    for rule in &rules.forbid {
        if let Some(found) =
            outline.found.iter().find(|found| found.is_certain && rule.covers(&found.construct))
        {
            let clue =
                Clue { place: found.place.clone(), evidence: Evidence::Rule, what: "it is used".into() };
            return broken(
                Mistake::new(
                    "forbidden-construct",
                    format!("The assignment forbids {}{place}.", rule.words()),
                )
                .at(Some(clue)),
            );
        }
    }
    for rule in
        rules.require.iter().filter(|rule| !outline.found.iter().any(|found| rule.covers(&found.construct)))
    {
        if !outline.is_obscure {
            return broken(Mistake::new(
                "required-construct",
                format!("The assignment requires {}{place}, and your source has none.", rule.words()),
            ));
        }
        undecided(rule);
    }
    Ok(())
}
