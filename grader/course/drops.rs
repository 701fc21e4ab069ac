//! Choosing which assignments to drop and where to spend slip days, so that a student's total is highest.
//!
//! The two choices are made together: a slip day is wasted on an assignment that is dropped anyway.

/// A gain below this is an artefact of rounding, and is not worth a slip day.
const LEAST_GAIN: f64 = 1e-9;

/// The assignments of one category that have a mark.
pub struct Pool<'a> {
    pub weight: f64,
    pub drop_lowest: usize,
    /// Each assignment has its percentage with no slip day, then with one, and so on.
    pub percentages: Vec<&'a [f64]>,
}

/// What is done with one assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Counts { slip_days: usize },
    Dropped,
}

/// Some choices, and the sum that they lead to.
#[derive(Clone)]
struct Plan<T> {
    sum: f64,
    choices: Vec<T>,
}

/// Says whether a plan with this `sum` is better than the `best` so far. An equal one is not.
fn beats<T>(sum: f64, best: Option<&Plan<T>>) -> bool {
    best.is_none_or(|best| sum > best.sum + LEAST_GAIN)
}

/// Keeps a plan in `slot` that is `earlier` with one more choice, if that is better than the plan there.
fn offer<T: Copy>(slot: &mut Option<Plan<T>>, earlier: &Plan<T>, choice: T, gain: f64) {
    let sum = earlier.sum + gain;
    if beats(sum, slot.as_ref()) {
        let mut choices = earlier.choices.clone();
        choices.push(choice);
        *slot = Some(Plan { sum, choices });
    }
}

fn empty_plan<T>() -> Option<Plan<T>> {
    Some(Plan {
        sum: 0.0,
        choices: Vec::new(),
    })
}

/// Gives the choice for each assignment of each pool. Of equal totals, that with the fewest slip days wins.
pub fn choose(pools: &[Pool<'_>], slip_days: usize) -> Vec<Vec<Choice>> {
    let useful_days = pools.iter().map(Pool::useful_days).sum();
    let slip_days = slip_days.min(useful_days);
    let plans_by_pool: Vec<_> = pools.iter().map(|pool| pool.plans(slip_days)).collect();

    // The entry at index N is the best way to share out exactly N days among the pools so far.
    let mut shares: Vec<Option<Plan<usize>>> = vec![None; slip_days + 1];
    shares[0] = empty_plan();
    for (pool, plans) in pools.iter().zip(&plans_by_pool) {
        let counted = pool.percentages.len() - pool.drops();
        let worth = pool.weight / counted.max(1) as f64;
        let mut next = vec![None; slip_days + 1];
        for (spent, share) in shares.iter().enumerate() {
            for (days, plan) in plans.iter().enumerate().take(slip_days - spent + 1) {
                if let (Some(share), Some(plan)) = (share, plan) {
                    offer(&mut next[spent + days], share, days, worth * plan.sum);
                }
            }
        }
        shares = next;
    }

    let mut best: Option<Plan<usize>> = None;
    for share in shares.into_iter().flatten() {
        if beats(share.sum, best.as_ref()) {
            best = Some(share);
        }
    }
    let days_by_pool = best.map(|best| best.choices).unwrap_or_default();
    let mut choices = Vec::new();
    for (mut plans, days) in plans_by_pool.into_iter().zip(days_by_pool) {
        let plan = plans.swap_remove(days);
        choices.push(plan.map(|plan| plan.choices).unwrap_or_default());
    }
    choices
}

impl Pool<'_> {
    /// At least one assignment always counts.
    fn drops(&self) -> usize {
        self.drop_lowest
            .min(self.percentages.len().saturating_sub(1))
    }

    fn useful_days(&self) -> usize {
        self.percentages
            .iter()
            .map(|by_days| by_days.len() - 1)
            .sum()
    }

    /// Gives the best plan that spends exactly N days, for each N up to `slip_days`.
    fn plans(&self, slip_days: usize) -> Vec<Option<Plan<Choice>>> {
        // Most work is on time. The lowest of that is dropped first, so only late work needs a search.
        let indices = 0..self.percentages.len();
        let (late, mut on_time): (Vec<usize>, Vec<usize>) =
            indices.partition(|&index| self.percentages[index].len() > 1);
        on_time.sort_by(|&a, &b| self.percentages[a][0].total_cmp(&self.percentages[b][0]));

        let mut plans = Vec::new();
        for by_drops in self.plans_of_late_work(&late, slip_days) {
            let mut best: Option<Plan<Choice>> = None;
            for (late_drops, late_plan) in by_drops.into_iter().enumerate() {
                let Some(late_plan) = late_plan else { continue };
                let Some(counted) = on_time.get(self.drops() - late_drops..) else {
                    continue;
                };
                let mut plan = Plan {
                    sum: late_plan.sum,
                    choices: vec![Choice::Dropped; self.percentages.len()],
                };
                for (&index, choice) in late.iter().zip(late_plan.choices) {
                    plan.choices[index] = choice;
                }
                for &index in counted {
                    plan.sum += self.percentages[index][0];
                    plan.choices[index] = Choice::Counts { slip_days: 0 };
                }
                if beats(plan.sum, best.as_ref()) {
                    best = Some(plan);
                }
            }
            plans.push(best);
        }
        plans
    }

    /// Gives the best plan for the `late` assignments, by the days that it spends and then by its drops.
    fn plans_of_late_work(
        &self,
        late: &[usize],
        slip_days: usize,
    ) -> Vec<Vec<Option<Plan<Choice>>>> {
        let most_drops = self.drops().min(late.len());
        let no_plans = vec![vec![None; most_drops + 1]; slip_days + 1];
        let mut plans = no_plans.clone();
        plans[0][0] = empty_plan();
        for &index in late {
            let mut next = no_plans.clone();
            for (spent, by_drops) in plans.iter().enumerate() {
                for (drops, plan) in by_drops.iter().enumerate() {
                    let Some(plan) = plan else { continue };
                    if drops < most_drops {
                        offer(&mut next[spent][drops + 1], plan, Choice::Dropped, 0.0);
                    }
                    let affordable = self.percentages[index].iter().take(slip_days - spent + 1);
                    for (days, &percentage) in affordable.enumerate() {
                        let choice = Choice::Counts { slip_days: days };
                        offer(&mut next[spent + days][drops], plan, choice, percentage);
                    }
                }
            }
            plans = next;
        }
        plans
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// Gives the highest total by trying every way to spend the days. `spent` has the days chosen so far.
    fn best_by_trying(pools: &[Pool<'_>], days_left: usize, spent: &mut Vec<usize>) -> f64 {
        let mut all = pools.iter().flat_map(|pool| &pool.percentages);
        if let Some(by_days) = all.nth(spent.len()) {
            let mut best = 0.0_f64;
            for days in 0..by_days.len().min(days_left + 1) {
                spent.push(days);
                best = best.max(best_by_trying(pools, days_left - days, spent));
                spent.pop();
            }
            return best;
        }
        let mut days = spent.iter();
        let mut total = 0.0;
        for pool in pools {
            let percentages = pool.percentages.iter();
            let mut marks: Vec<f64> = percentages
                .map(|by_days| by_days[*days.next().unwrap()])
                .collect();
            marks.sort_by(f64::total_cmp);
            let counted = &marks[pool.drops()..];
            total += pool.weight * counted.iter().sum::<f64>() / counted.len().max(1) as f64;
        }
        total
    }

    proptest! {
        #![proptest_config(crate::seeded_proptest())]
        #[test]
        fn no_other_choice_gives_more_or_as_much_with_fewer_days(
            categories in vec((0..4_u8, 0..3_usize, vec(vec(0..4_u8, 1..4), 0..4)), 1..4),
            slip_days in 0..5_usize,
        ) {
            // Each further day adds a gain to the percentage.
            let rising = |gains: &Vec<u8>| -> Vec<f64> {
                (1..=gains.len()).map(|end| f64::from(gains[..end].iter().sum::<u8>())).collect()
            };
            let marks: Vec<Vec<Vec<f64>>> =
                categories.iter().map(|(_, _, gains)| gains.iter().map(rising).collect()).collect();
            let mut pools = Vec::new();
            for (&(weight, drop_lowest, _), marks) in categories.iter().zip(&marks) {
                let percentages = marks.iter().map(Vec::as_slice).collect();
                pools.push(Pool { weight: weight.into(), drop_lowest, percentages });
            }

            let mut total = 0.0;
            let mut spent = 0;
            for (pool, choices) in pools.iter().zip(choose(&pools, slip_days)) {
                let mut counted = Vec::new();
                for (by_days, choice) in pool.percentages.iter().zip(choices) {
                    if let Choice::Counts { slip_days } = choice {
                        counted.push(by_days[slip_days]);
                        spent += slip_days;
                    }
                }
                prop_assert_eq!(counted.len(), pool.percentages.len() - pool.drops());
                total += pool.weight * counted.iter().sum::<f64>() / counted.len().max(1) as f64;
            }
            prop_assert!(spent <= slip_days);
            prop_assert!((total - best_by_trying(&pools, slip_days, &mut Vec::new())).abs() < 1e-6);
            if spent > 0 {
                prop_assert!(best_by_trying(&pools, spent - 1, &mut Vec::new()) < total - 1e-6);
            }
        }
    }
}
