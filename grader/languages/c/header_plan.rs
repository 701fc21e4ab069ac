//! Which headers are worth precompiling for a class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::includes::Includes;
use super::instances::Instance;

/// Making a header costs this many times as much as parsing its text.
const MAKING_FACTOR: u32 = 3;
/// Roughly how many milliseconds a source saves by one shared instance.
const INSTANCE_SAVING: u32 = 60;
/// Roughly how many milliseconds it takes to compile all the members of one instance.
const INSTANCE_COST: u32 = 450;
/// Bounds the search in a large class.
const COMMONEST_SETS: usize = 48;

/// What a source could take from a precompiled header, or what such a header holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contents {
    pub includes: Includes,
    pub instances: BTreeSet<Instance>,
}

impl Contents {
    pub fn without_instances(includes: Includes) -> Self {
        Self {
            includes,
            instances: BTreeSet::new(),
        }
    }

    /// What a header with these contents saves one build of `source`. That is nothing if the source may not use it.
    pub fn saving_for(&self, source: &Self) -> u32 {
        if !self.includes.is_within(source.includes) {
            return 0;
        }
        let shared = self.instances.intersection(&source.instances).count();
        self.includes.saving() + INSTANCE_SAVING * shared as u32
    }

    fn making_cost(&self) -> u32 {
        MAKING_FACTOR * self.includes.cost() + INSTANCE_COST * self.instances.len() as u32
    }
}

/// The sources that could take the same from a header.
struct Demand<'a> {
    contents: &'a Contents,
    sources: u32,
}

/// The headers to precompile, given how many `sources` could take each contents: again and again, the one that
/// repays its making best.
pub fn worth_precompiling(sources: &BTreeMap<Contents, u32>) -> Vec<Contents> {
    let mut demands = Vec::new();
    for (contents, &sources) in sources {
        demands.push(Demand { contents, sources });
    }
    let mut candidates = Vec::new();
    for includes in candidate_sets(&demands) {
        let instances = instances_worth_sharing(includes, &demands);
        candidates.push(Contents {
            includes,
            instances,
        });
    }

    let mut plan = Vec::new();
    while let Some(best) = candidates
        .iter()
        .max_by_key(|one| gain(one, &plan, &demands))
        && gain(best, &plan, &demands) > 0
    {
        plan.push(best.clone());
    }
    without_superseded(plan, &demands)
}

/// Leaves out each header whose sources have nearly all been taken over by larger headers that were chosen later.
fn without_superseded(mut plan: Vec<Contents>, demands: &[Demand<'_>]) -> Vec<Contents> {
    for header in plan.clone() {
        let mut others = plan.clone();
        others.retain(|other| *other != header);
        if gain(&header, &others, demands) == 0 {
            plan = others;
        }
    }
    plan
}

/// Each single header, and what each two of the commonest sets share.
fn candidate_sets(demands: &[Demand<'_>]) -> BTreeSet<Includes> {
    let mut counts = BTreeMap::new();
    for demand in demands {
        *counts.entry(demand.contents.includes).or_insert(0) += demand.sources;
    }
    let mut commonest: Vec<Includes> = counts.keys().copied().collect();
    commonest.sort_by_key(|set| Reverse(counts[set]));
    commonest.truncate(COMMONEST_SETS);

    let mut candidates: BTreeSet<_> = Includes::singles().collect();
    for first in &commonest {
        for &second in &commonest {
            candidates.insert(first.intersection(second));
        }
    }
    candidates
}

/// The instances that repay their making in a header that has `includes`.
fn instances_worth_sharing(includes: Includes, demands: &[Demand<'_>]) -> BTreeSet<Instance> {
    let mut users = BTreeMap::new();
    for demand in demands {
        if includes.is_within(demand.contents.includes) {
            for instance in &demand.contents.instances {
                *users.entry(instance).or_insert(0) += demand.sources;
            }
        }
    }
    users.retain(|instance, sources| {
        *sources * INSTANCE_SAVING > INSTANCE_COST && instance.is_declared_by(includes)
    });
    users.into_keys().cloned().collect()
}

/// The time that precompiling `candidate` would save beyond the headers of `plan`, less the time to make it.
fn gain(candidate: &Contents, plan: &[Contents], demands: &[Demand<'_>]) -> u32 {
    let mut saved = 0;
    for demand in demands {
        let saving = candidate.saving_for(demand.contents);
        if saving > 0 {
            let planned = plan.iter().map(|header| header.saving_for(demand.contents));
            saved += demand.sources * saving.saturating_sub(planned.max().unwrap_or(0));
        }
    }
    saved.saturating_sub(candidate.making_cost())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::c::instances::named_in;

    fn contents(headers: &str, code: &str) -> Contents {
        Contents {
            includes: Includes::named(headers),
            instances: named_in(code.as_bytes()),
        }
    }

    fn plan<const KINDS: usize>(sources: [(Contents, u32); KINDS]) -> Vec<Contents> {
        worth_precompiling(&sources.into())
    }

    #[test]
    fn only_what_repays_its_making_is_precompiled() {
        let streams = contents("iostream", "");
        assert_eq!(plan([(streams.clone(), 2)]), []);
        assert_eq!(plan([(contents("stdio.h stdlib.h", ""), 500)]), []);
        let all_different = [
            "map", "vector", "cmath", "set", "list", "array", "deque", "stack", "queue",
        ]
        .map(|name| (contents(&format!("{name} iostream"), ""), 1));
        assert_eq!(plan(all_different), [contents("iostream", "")]);
        let random = contents("iostream random", "");
        assert_eq!(
            plan([(streams.clone(), 60), (random.clone(), 20)]),
            [streams, random]
        );
    }

    #[test]
    fn a_header_that_larger_ones_have_superseded_is_not_made() {
        let random = contents("iostream random", "");
        let valarray = contents("iostream valarray iomanip", "");
        assert_eq!(
            plan([(random.clone(), 30), (valarray.clone(), 40)]),
            [random, valarray]
        );
    }

    #[test]
    fn an_instance_is_shared_only_if_many_name_it_and_the_header_declares_it() {
        let headers = "iostream vector";
        let common = contents(headers, "vector<int> a; set<int> b;");
        let rare = contents(headers, "vector<int> a; vector<char> b;");
        assert_eq!(
            plan([(common, 20), (rare, 3)]),
            [contents(headers, "vector<int> a;")]
        );
    }
}
