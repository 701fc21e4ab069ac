//! Marks for conduct: for sound memory, for drawing no warning and for keeping a ban.
//!
//! A program that does nothing has perfect conduct, so these marks count only for a program that
//! passes something else.

use std::sync::LazyLock;

use super::prepare::PreparedGroup;
use crate::model::{Case, Check, Expected, FailedCase, Invocation, Mistake, Start, Verdict};

/// A group that is lost for how the other groups went reports its failure under this case name.
const OTHER_GROUPS: &str = "(the other groups)";

/// What it takes to pass a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// The program must do the right thing when it is run.
    Behaviour,
    /// The source must hold something.
    Construct,
    /// The program must do nothing wrong.
    Conduct,
    /// The case demands nothing for certain: even a program that never ends may pass it.
    Nothing,
}

impl Demand {
    pub fn of(prepared: &PreparedGroup<'_>, case: &Case) -> Self {
        let group = prepared.group;
        let rules = group.rules.as_ref();
        let forbids = rules.is_some_and(|rules| !rules.forbid.is_empty());
        let is_a_ban = prepared.is_a_ban || case.expected.is_only_a_ban();
        if is_a_ban || group.check == Some(Check::Memory) {
            Self::Conduct
        } else if group.timeout_is_note.contains(&case.name) {
            Self::Nothing
        } else if case.invocation.start != Start::Nothing {
            Self::Behaviour
        } else if forbids || group.check == Some(Check::Warnings) {
            Self::Conduct
        } else {
            Self::Construct
        }
    }

    /// Whether any of the group's cases makes this demand.
    pub fn is_made_by(self, group: &PreparedGroup<'_>) -> bool {
        group.cases.iter().any(|case| Self::of(group, case) == self)
    }
}

/// The demand that a program must meet before its conduct counts.
/// Returns `None` if these groups ask for nothing but conduct.
pub fn proof_of_work(groups: &[&PreparedGroup<'_>]) -> Option<Demand> {
    let is_made = |demand: &Demand| groups.iter().any(|group| demand.is_made_by(group));
    [Demand::Behaviour, Demand::Construct]
        .into_iter()
        .find(is_made)
}

/// The case that a group fails when it is lost for how the other groups went. Nothing runs for it.
pub fn other_groups<'a>() -> &'a Case {
    static CASE: LazyLock<Case> = LazyLock::new(|| case_without_a_run(OTHER_GROUPS));
    &CASE
}

/// A case that only gives a name to a group's failure.
pub fn case_without_a_run(name: &str) -> Case {
    Case {
        name: name.into(),
        invocation: Invocation {
            start: Start::Nothing,
            ..Invocation::default()
        },
        expected: Expected {
            ignores_stdout: true,
            ..Expected::default()
        },
        is_hidden: false,
        weight: None,
        hint: None,
    }
}

/// The failed case that takes back a group's marks for conduct from a program that passes nothing else.
pub fn lack_of_work<'a>() -> (&'a Case, FailedCase) {
    let hint = "These marks count once your program passes something else in this part.";
    let mistake = Mistake::new("passes-nothing-else", hint);
    let failed_case = FailedCase::new(Verdict::RuleBroken, mistake, Vec::new());
    (other_groups(), failed_case)
}

pub fn is_other_groups(case_name: &str) -> bool {
    case_name == OTHER_GROUPS
}
