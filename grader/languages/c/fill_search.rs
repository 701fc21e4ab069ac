//! Finding the unset memory that a run depends on, by filling it with other values.

use crate::languages::rerun_time;
use crate::model::{Ending, Observation};

/// What `runtime/fill.c` says when the program compares the bytes that unset memory was filled with.
const COMPARED_FILL: &str = "fairdice: compared the fill";
/// Bytes that make a large positive number in every type, and a negative one.
const FILLS: [u8; 2] = [0x7e, 0xfe];
/// Threads and limits can change a run by chance, so a change must come and go with the fill this many more times.
const REPEATS: usize = 3;

/// The runs of one case.
pub struct FillSearch<'a> {
    /// How many spots the program has.
    pub spots: usize,
    /// The run in which all unset memory held zeros.
    pub zeroed: &'a Observation,
    /// Runs the case with this byte in this many of the first spots.
    pub run_filled: &'a dyn Fn(u8, usize) -> Option<Observation>,
}

impl FillSearch<'_> {
    /// The index of the spot whose value changes what the program does, or else of one whose value it compares.
    pub fn blamed_spot(&self) -> Option<usize> {
        if self.spots == 0 {
            return None;
        }
        let mut is_each_fill_compared = true;
        for byte in FILLS {
            let filled = (self.run_filled)(byte, self.spots);
            let has_changed = filled.as_ref().is_some_and(|run| self.differs(run));
            if has_changed && self.change_follows(byte) {
                return Some(self.first_spot(byte, |run| self.differs(run)));
            }
            is_each_fill_compared &= filled.as_ref().is_some_and(compares_fill);
        }
        // A program's own data could equal one fill by chance, but would not follow it to the other.
        is_each_fill_compared.then(|| self.first_spot(FILLS[0], compares_fill))
    }

    fn differs(&self, run: &Observation) -> bool {
        if matches!(run.ending, Ending::CpuLimit | Ending::WallLimit) {
            // A program that only just ended in time with zeros may not do so again.
            return run.cpu >= rerun_time(self.zeroed.cpu);
        }
        run.ending != self.zeroed.ending || run.stdout != self.zeroed.stdout
    }

    /// Whether the program does the same again each time it has zeros, and something else each time it has `byte`.
    fn change_follows(&self, byte: u8) -> bool {
        (0..REPEATS).all(|_| {
            (self.run_filled)(0, 0).is_some_and(|run| !self.differs(&run))
                && (self.run_filled)(byte, self.spots).is_some_and(|run| self.differs(&run))
        })
    }

    /// Finds by halving the first spot in which `byte` leads to a run that shows the mistake.
    fn first_spot(&self, byte: u8, shows_mistake: impl Fn(&Observation) -> bool) -> usize {
        let mut suspects = 0..self.spots;
        while suspects.len() > 1 {
            let middle = suspects.start.midpoint(suspects.end);
            if (self.run_filled)(byte, middle).is_some_and(|run| shows_mistake(&run)) {
                suspects.end = middle;
            } else {
                suspects.start = middle;
            }
        }
        suspects.start
    }
}

fn compares_fill(observed: &Observation) -> bool {
    String::from_utf8_lossy(&observed.stderr).contains(COMPARED_FILL)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::time::Duration;

    use super::*;

    fn ended(ending: Ending, millis: u64) -> Observation {
        Observation {
            ending,
            cpu: Duration::from_millis(millis),
            ..Observation::default()
        }
    }

    /// The spot that is blamed, out of 8, where `run` is given how many of them are filled.
    fn blamed(zeroed: &Observation, run: impl Fn(usize) -> Observation) -> Option<usize> {
        let search = FillSearch {
            spots: 8,
            zeroed,
            run_filled: &|_, filled| Some(run(filled)),
        };
        search.blamed_spot()
    }

    #[test]
    fn running_out_of_time_counts_only_if_the_run_is_much_slower() {
        for (zeroed_millis, wanted) in [(5, Some(5)), (1900, None)] {
            let zeroed = ended(Ending::Exited(0), zeroed_millis);
            let run = |filled| match filled {
                0..=5 => zeroed.clone(),
                _ => ended(Ending::CpuLimit, 2010),
            };
            assert_eq!(blamed(&zeroed, run), wanted, "{zeroed_millis} ms");
        }
    }

    #[test]
    fn a_change_that_comes_by_chance_blames_nothing() {
        let zeroed = ended(Ending::Exited(0), 5);
        for period in 3..8 {
            let runs = Cell::new(0);
            let run = |_| match runs.replace(runs.get() + 1) % period {
                0 => ended(Ending::MemoryLimit, 5),
                _ => zeroed.clone(),
            };
            assert_eq!(blamed(&zeroed, run), None, "one run in {period}");
        }
    }
}
