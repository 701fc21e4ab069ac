//! Which shard grades which student.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::classroom::roster::HandedIn;

const MAX_SHARDS: u64 = 10_000;

/// One of the `total` shares of a class. Its `number` counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub number: u64,
    pub total: u64,
}

impl Share {
    pub fn is_valid(self) -> bool {
        (1..=self.total).contains(&self.number) && self.total <= MAX_SHARDS
    }

    /// Lists the indices of this share's attempts. A student has all their attempts in one share, and
    /// keeps that share whoever else joins or leaves the class.
    pub(super) fn of_attempts(self, attempts: &[HandedIn<'_>]) -> Vec<usize> {
        let mut key_by_student: HashMap<&str, &str> = HashMap::new();
        let mut first_student_by_item: HashMap<&str, &str> = HashMap::new();
        for attempt in attempts {
            let id = attempt.student.id.as_str();
            // Teammates go together. A pull names their team, and a download gives them the same item.
            let first_teammate = match attempt.items.first() {
                Some(item) => *first_student_by_item.entry(item).or_insert(id),
                None => id,
            };
            let key = attempt.student.team().unwrap_or(first_teammate);
            key_by_student.entry(id).or_insert(key);
        }
        let is_ours =
            |&index: &usize| self.holds(key_by_student[attempts[index].student.id.as_str()]);
        (0..attempts.len()).filter(is_ours).collect()
    }

    fn holds(self, key: &str) -> bool {
        let hash = blake3::hash(key.as_bytes());
        let first_bytes = std::array::from_fn(|index| hash.as_bytes()[index]);
        u64::from_be_bytes(first_bytes) % self.total + 1 == self.number
    }
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const USAGE: &str = "write it as in 2/8, for the second of eight shards";
        let (number, total) = text.split_once('/').ok_or(USAGE)?;
        let share = Self {
            number: number.trim().parse().map_err(|_| USAGE)?,
            total: total.trim().parse().map_err(|_| USAGE)?,
        };
        if !share.is_valid() {
            return Err(format!(
                "K counts from 1 to N, and N is at most {MAX_SHARDS}"
            ));
        }
        Ok(share)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::formats::student::Student;

    const TOTAL: u64 = 4;

    fn attempt(id: &str, item: &str) -> HandedIn<'static> {
        HandedIn {
            student: Student {
                id: id.into(),
                ..Student::default()
            },
            upload: 0,
            items: vec![item.into()],
            is_added: false,
        }
    }

    /// Gives the number of each attempt's share, and checks that it has exactly one.
    fn numbers(attempts: &[HandedIn<'_>]) -> Vec<u64> {
        let mut numbers = vec![None; attempts.len()];
        for number in 1..=TOTAL {
            for index in (Share {
                number,
                total: TOTAL,
            })
            .of_attempts(attempts)
            {
                assert_eq!(numbers[index].replace(number), None);
            }
        }
        numbers.into_iter().map(Option::unwrap).collect()
    }

    #[test]
    fn shares_are_even_and_do_not_depend_on_the_rest_of_the_class() {
        let ids = (0..1000).map(|number| format!("student-{number}"));
        let class: Vec<_> = ids.map(|id| attempt(&id, &id)).collect();
        let all = numbers(&class);
        for number in 1..=TOTAL {
            let size = all.iter().filter(|&&found| found == number).count();
            assert!((200..300).contains(&size), "{size}");
        }
        assert_eq!(numbers(&class[333..]), all[333..]);
    }

    #[test]
    fn a_team_and_all_the_attempts_of_its_members_are_in_one_share() {
        let mut class: Vec<_> = ('a'..='z')
            .map(|id| attempt(&id.to_string(), "submission_1"))
            .collect();
        class.push(attempt("z", "submission_2"));
        let all = numbers(&class);
        assert!(all.iter().all(|&number| number == all[0]));
    }

    #[test]
    fn a_share_is_k_of_n_with_k_from_one() {
        assert_eq!(
            "02/8".parse(),
            Ok(Share {
                number: 2,
                total: 8
            })
        );
        for wrong in ["0/4", "5/4", "1/0", "1", "/4", "-1/4", "1/2/3", "1/10001"] {
            assert!(wrong.parse::<Share>().is_err(), "{wrong}");
        }
    }
}
