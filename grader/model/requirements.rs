//! The order that the groups' `requires` put a part's groups in.

use super::group::Group;
use super::part::Part;

impl Part {
    /// Returns the groups in an order in which each comes after all that it requires. The error is
    /// a cycle: each of its groups requires the next, and the last requires the first.
    pub fn groups_in_required_order(&self) -> Result<Vec<&Group>, Vec<&Group>> {
        let mut ordered = Vec::new();
        let mut unplaced: Vec<_> = self.groups.iter().collect();
        while !unplaced.is_empty() {
            let is_ready = |group: &&Group| first_required(group, &unplaced).is_none();
            let Some(index) = unplaced.iter().position(is_ready) else {
                return Err(cycle_among(&unplaced));
            };
            ordered.push(unplaced.remove(index));
        }
        Ok(ordered)
    }
}

/// Finds the first of `candidates` that `group` requires.
fn first_required<'p>(group: &Group, candidates: &[&'p Group]) -> Option<&'p Group> {
    let with_id = |id: &String| candidates.iter().find(|other| other.id() == id);
    group.requires.iter().find_map(with_id).copied()
}

/// Finds a cycle among `groups`, each of which requires one of them.
fn cycle_among<'p>(groups: &[&'p Group]) -> Vec<&'p Group> {
    let mut path = vec![groups[0]];
    while let Some(next) = first_required(path[path.len() - 1], groups) {
        if let Some(start) = path.iter().position(|group| group.id() == next.id()) {
            return path.split_off(start);
        }
        path.push(next);
    }
    path
}
