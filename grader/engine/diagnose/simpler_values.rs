//! Smaller values for a call or a command line, which no `input` key describes.
//!
//! The author's own cases stand in for a description. A list only loses items, so it stays sorted or distinct if it
//! was. A number stays within the range that the author has used in its place.

use super::call_form::{Form, Sequence, Value};
use super::relations;

/// A command line with fewer numbers may give each of them a meaning of its own.
const LEAST_ARGUMENTS_OF_A_LIST: usize = 3;
/// A long list is cut in at most about this many places at a time.
const MAX_CUTS: usize = 12;
/// Stretches of up to this many items are tried alone, since most mistakes show in so few.
const SHORT_STRETCH: usize = 2;

/// Lists calls that are smaller than `call`, the shortest first. `authored` has the calls of the author's cases.
pub fn calls(call: &str, authored: &[&str]) -> Vec<String> {
    let form = Form::of_call(call);
    let mut alike: Vec<_> = authored.iter().map(|call| Form::of_call(call)).collect();
    alike.retain(|other| other.frame == form.frame);
    let authored_sizes: Vec<_> = alike.iter().map(Form::sizes).collect();
    let mut smaller = form.smaller(&alike);
    smaller.retain(|call| {
        relations::are_kept(&call.sizes(), &authored_sizes) && call.keeps_sought_items(&alike)
    });
    let mut calls: Vec<_> = smaller.iter().map(Form::written).collect();
    calls.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
    calls.dedup();
    calls
}

/// Lists command lines that are smaller than `words`, the shortest first. `authored` has those of the author's cases.
pub fn arguments(words: &[String], authored: &[&[String]]) -> Vec<Vec<String>> {
    let mut smaller = with_fewer_words(words, authored);
    smaller.extend(with_a_smaller_number(words, authored));
    smaller.sort_by_key(Vec::len);
    smaller
}

/// Drops some of `words`, if they are a list of numbers whose length varies between the author's cases.
fn with_fewer_words(words: &[String], authored: &[&[String]]) -> Vec<Vec<String>> {
    let is_a_list = words.len() >= LEAST_ARGUMENTS_OF_A_LIST
        && words.iter().all(|word| word.parse::<f64>().is_ok())
        && authored.iter().any(|other| other.len() != words.len());
    if !is_a_list {
        return Vec::new();
    }
    let mut shorter = Vec::new();
    for kept in shorter_selections(words.len(), 1) {
        shorter.push(kept.iter().map(|&index| words[index].clone()).collect());
    }
    shorter
}

/// Moves one whole number of `words` nearer to zero, within what the author's command lines of that length have.
fn with_a_smaller_number(words: &[String], authored: &[&[String]]) -> Vec<Vec<String>> {
    let numbers_in = |words: &[String]| -> Vec<i64> {
        let numbers = words.iter().map(|word| word.parse().unwrap_or_default());
        numbers.collect()
    };
    let as_long = authored.iter().filter(|other| other.len() == words.len());
    let authored_numbers: Vec<_> = as_long.clone().map(|other| numbers_in(other)).collect();
    let mut smaller = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let Ok(number) = word.parse() else {
            continue;
        };
        let others = as_long
            .clone()
            .filter_map(|other| other[index].parse().ok());
        for nearer in nearer_to_zero(number, others) {
            let mut changed = words.to_vec();
            changed[index] = nearer.to_string();
            if relations::are_kept(&numbers_in(&changed), &authored_numbers) {
                smaller.push(changed);
            }
        }
    }
    smaller
}

impl Form {
    /// Whether the call keeps each rule of the form "this number is in that list" that all the `alike` calls keep.
    fn keeps_sought_items(&self, alike: &[Self]) -> bool {
        let places = 0..self.values.len();
        places.clone().all(|sought| {
            places.clone().all(|list| {
                let holds_it = |call: &Self| call.values[list].holds(&call.values[sought]);
                holds_it(self) || !alike.iter().all(holds_it)
            })
        })
    }

    /// Lists the calls in which one value is smaller. `alike` has the author's calls with the same frame.
    fn smaller(&self, alike: &[Self]) -> Vec<Self> {
        let mut smaller = Vec::new();
        for (place, value) in self.values.iter().enumerate() {
            match value {
                Value::Number(number) if !self.holds_a_length(place, alike) => {
                    let others = alike
                        .iter()
                        .filter_map(|other| other.values[place].number());
                    for nearer in nearer_to_zero(*number, others) {
                        let mut changed = self.clone();
                        changed.values[place] = Value::Number(nearer);
                        smaller.push(changed);
                    }
                }
                Value::Number(_) => {}
                Value::Sequence(sequence) => {
                    let Some(least) = self.least_length(place, sequence, alike) else {
                        continue;
                    };
                    for kept in shorter_selections(sequence.items.len(), least) {
                        smaller.push(self.keeping(place, &kept, alike));
                    }
                }
            }
        }
        smaller
    }

    /// Whether the number at `place` is always the length of one of the call's lists.
    fn holds_a_length(&self, place: usize, alike: &[Self]) -> bool {
        let mut lists = (0..self.values.len()).filter(|&list| list != place);
        lists.any(|list| self.has_same_size(place, list, alike))
    }

    /// Whether the value at `list` is a list in every call, and as long as the size of the value at `place`.
    fn has_same_size(&self, place: usize, list: usize, alike: &[Self]) -> bool {
        let mut calls = std::iter::once(self).chain(alike);
        calls.all(|call| {
            let length = call.values[list].length().map(|length| length as i64);
            length == Some(call.values[place].size())
        })
    }

    /// The fewest items that the `sequence` at `place` may have, or `None` if its length seems to be fixed.
    fn least_length(&self, place: usize, sequence: &Sequence, alike: &[Self]) -> Option<usize> {
        let lengths: Vec<_> = alike
            .iter()
            .filter_map(|other| other.values[place].length())
            .collect();
        let varies = lengths.iter().any(|&length| length != sequence.items.len());
        if !varies && !sequence.is_open_ended {
            return None;
        }
        Some(if lengths.contains(&0) { 0 } else { 1 })
    }

    /// Keeps only some items of the list at `place`. Its length, and any list that runs beside it, follow suit.
    fn keeping(&self, place: usize, kept: &[usize], alike: &[Self]) -> Self {
        let mut changed = self.clone();
        for (other_place, value) in changed.values.iter_mut().enumerate() {
            if !self.has_same_size(other_place, place, alike) {
                continue;
            }
            match value {
                Value::Number(number) => *number = kept.len() as i64,
                Value::Sequence(sequence) => {
                    let items = kept.iter().map(|&index| sequence.items[index].clone());
                    sequence.items = items.collect();
                }
            }
        }
        changed
    }
}

/// Lists ways to keep fewer of `length` items and at least `least`, each as the indices that are kept.
fn shorter_selections(length: usize, least: usize) -> Vec<Vec<usize>> {
    let stride = length.div_ceil(MAX_CUTS).max(1);
    let mut selections: Vec<Vec<usize>> = vec![
        (0..least).collect(),
        (0..length / 2).collect(),
        (length / 2..length).collect(),
    ];
    for start in (0..length).step_by(stride) {
        for short in 1..=SHORT_STRETCH {
            selections.push((start..length.min(start + short)).collect());
        }
        let dropped = start..start + stride;
        selections.push((0..length).filter(|at| !dropped.contains(at)).collect());
    }
    selections.retain(|kept| (least..length).contains(&kept.len()));
    selections
}

/// Steps from `number` towards the one of `others` that is nearest to zero on its side: all of the way, then half of
/// the way, and so on.
fn nearer_to_zero(number: i64, others: impl Iterator<Item = i64>) -> Vec<i64> {
    let on_its_side = others.filter(|other| other.signum() * number.signum() >= 0);
    let target = on_its_side
        .chain([number])
        .min_by_key(|other| other.unsigned_abs());
    let mut step = number.saturating_sub(target.unwrap_or(number));
    let mut nearer = Vec::new();
    while step != 0 {
        nearer.push(number - step);
        step /= 2;
    }
    nearer
}

#[cfg(test)]
mod tests {
    use super::*;

    fn smallest(call: &str, others: &[&str]) -> Option<String> {
        calls(call, &[others, &[call]].concat()).into_iter().next()
    }

    #[test]
    fn a_list_keeps_an_item_unless_the_author_has_an_empty_one() {
        assert_eq!(smallest("top([3, 1, 4])", &[]).unwrap(), "top([1])");
        assert_eq!(smallest("top([3, 1])", &["top([])"]).unwrap(), "top([])");
        assert_eq!(smallest("top((3, 1, 4, 7))", &[]).unwrap(), "top((1,))");
    }

    #[test]
    fn a_length_and_a_parallel_list_follow_their_list() {
        let other = "sum((int[]){7}, 1)";
        let shrunk = smallest("sum((int[]){3, 1, 4}, 3)", &[other]);
        assert_eq!(shrunk.unwrap(), "sum((int[]){1}, 1)");
        let shrunk = smallest("dot([1, 2], [8, 9])", &[]);
        assert_eq!(shrunk.unwrap(), "dot([1], [8])");
    }

    #[test]
    fn what_may_be_fixed_or_an_index_is_left_alone() {
        assert_eq!(
            smallest("far((1, 2), {3, 4})", &["far((0, 0), {1, 1})"]),
            None
        );
        assert_eq!(smallest("day('2020-01-31')", &["day('1999-12-01')"]), None);
        assert_eq!(smallest("item([5, 6, 7], 2)", &[]), None);
    }

    #[test]
    fn a_list_keeps_the_item_that_is_sought_and_is_long_enough_for_a_rank() {
        let shrunk = smallest("find([15, 16, 17], 16)", &[]);
        assert_eq!(shrunk.unwrap(), "find([16], 16)");
        let shrunk = smallest("kth([7, 2, 8, 6, 4], 3)", &["kth([5, 3, 9, 1], 4)"]);
        assert_eq!(shrunk.unwrap().matches(',').count(), 3);
    }

    #[test]
    fn a_number_stays_within_the_range_of_the_authored_cases() {
        assert_eq!(
            calls("f(9)", &["f(5)", "f(9)", "f(-1)"]),
            ["f(5)", "f(7)", "f(8)"]
        );
        let [large, small] = [["x", "9"], ["y", "8"]].map(|words| words.map(String::from));
        assert_eq!(arguments(&large, &[&large, &small]), [["x", "8"]]);
    }
}
