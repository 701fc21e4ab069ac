//! What came of a call, or of a driver.

use crate::engine::checks::compare;

use crate::model::{
    Case, Comparison, Ending, Fault, Literal, Mistake, Observation, Policy, Reason, Start, Verdict,
};
use crate::support::text::{one_line, shorten};

/// Enough for the rounding of a few operations.
const TOLERANCE: f64 = 1e-9;

pub fn mismatch(
    policy: &Policy,
    case: &Case,
    observed: &Observation,
    braces_make_sets: bool,
) -> Option<Fault> {
    let (trailer, expected) = (&observed.trailer, &case.expected);
    let fault = |mistake| Some(Fault::new(Verdict::WrongAnswer, mistake, Vec::new()));
    let ended_early = |what: &str| {
        fault(Mistake::new(
            "ends-the-program",
            format!("Your code ended the program before {what}. A function must return to its caller."),
        ))
    };
    let shown = |text: &str| one_line(&shorten(text, 120));
    match &case.invocation.start {
        Start::Driver(_)
            if trailer.get("finished").is_none()
                && observed.ending == Ending::Exited(0)
                && !expected.may_end_early =>
        {
            ended_early("the assignment's driver was done")
        }
        Start::Call(_) if let Some(wanted) = &expected.raises => {
            let last = |name: &str| name.rsplit(['.', ':', '$']).next().unwrap_or(name).to_owned();
            let kinds = trailer.get("kinds").or(trailer.get("thrown")).unwrap_or_default();
            let instead = trailer
                .get("thrown")
                .map_or("raises nothing".into(), |kind| format!("raises {}", shown(kind)));
            let is_right = kinds.split(' ').any(|kind| last(kind) == last(wanted));
            fault(Mistake::new(
                "exception-expected",
                format!("This call should raise {wanted}, and it {instead}."),
            ))
            .filter(|_| !is_right)
        }
        Start::Call(_) => {
            let Some(actual) = trailer.get("value") else { return ended_early("the call returned") };
            let wanted = expected.returns.as_ref()?.trim();
            let tolerance =
                if policy.comparison == Comparison::Numbers { compare::tolerance(policy) } else { TOLERANCE };
            let [right, own] = [Literal::parse(wanted, braces_make_sets), Literal::parse(actual, true)];
            if right.admits(&own, tolerance) {
                return None;
            }
            let is_nothing = actual.is_empty() || own == Literal::Nothing;
            let said = format!(
                "The call returns {}, and should return {}.",
                if actual.is_empty() { "nothing".into() } else { shown(actual) },
                shown(wanted)
            );
            let printed = String::from_utf8_lossy(&observed.stdout);
            let mistake = if is_nothing && printed.trim() == wanted.trim_matches(['"', '\'']) {
                Mistake::new(
                    "printed-not-returned",
                    format!("{said} It prints the value, which is not the same as returning it."),
                )
            } else {
                Mistake::new("wrong-value", said).because(Reason::Symptom)
            };
            fault(mistake)
                .map(|fault| Fault { compared: Some([wanted.to_owned(), shorten(actual, 1 << 16)]), ..fault })
        }
        _ => None,
    }
}
