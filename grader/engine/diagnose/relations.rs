//! The rules between the values of a call that all of an author's cases keep.
//!
//! An assignment may promise that an index is within its list, or that three sides make a triangle. Nothing tells the
//! grader so, and a reference often answers without checking. So a smaller call keeps every such rule that it can see.

/// Only this many values of a call are set against each other, since the rules grow as the cube of their number.
const MAX_VALUES: usize = 12;

/// Whether `sizes` keep each rule that all the `authored` ones keep. A size is a number, or the length of a list.
pub fn are_kept(sizes: &[i64], authored: &[Vec<i64>]) -> bool {
    let is_kept =
        |rule: &dyn Fn(&[i64]) -> bool| rule(sizes) || !authored.iter().all(|others| rule(others));
    let places = 0..sizes.len().min(MAX_VALUES);
    for one in places.clone() {
        for other in places.clone().filter(|&other| other != one) {
            let keeps_order = is_kept(&|sizes| sizes[one] <= sizes[other])
                && is_kept(&|sizes| sizes[one] < sizes[other]);
            let mut thirds = places.clone().filter(|third| ![one, other].contains(third));
            let keeps_sums = thirds.all(|third| {
                is_kept(&|sizes| sizes[one].saturating_add(sizes[other]) > sizes[third])
            });
            if !keeps_order || !keeps_sums {
                return false;
            }
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_sides_stay_a_triangle_if_they_are_one_in_every_authored_case() {
        let mut authored = vec![vec![3, 4, 5], vec![7, 10, 7], vec![9, 6, 6]];
        assert!(are_kept(&[2, 3, 2], &authored));
        assert!(!are_kept(&[1, 2, 1], &authored));
        authored.push(vec![1, 9, 2]);
        assert!(are_kept(&[1, 2, 1], &authored));
    }

    #[test]
    fn a_rank_stays_within_its_list() {
        let authored = [vec![4, 4], vec![5, 3]];
        assert!(are_kept(&[3, 3], &authored));
        assert!(!are_kept(&[1, 3], &authored));
    }
}
