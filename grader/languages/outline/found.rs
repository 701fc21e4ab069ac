//! An outline: the constructs that a source has, and how sure each of them is.

use super::facts::Certainty;
use crate::model::{Construct, Place};

/// One instance of a construct.
pub struct Found {
    pub construct: Construct,
    pub place: Place,
    /// How sure it is that the source has it.
    pub certainty: Certainty,
    /// How sure it is that this breaks a ban on it. A call of the student's own `sort` breaks none.
    pub offence: Option<Certainty>,
    /// Whether it stands in a macro's definition. It then meets a requirement only where that macro is used.
    pub is_in_macro: bool,
    /// The number of the innermost function that it is in.
    pub(super) function: Option<usize>,
}

impl Found {
    /// Returns an instance that the source surely has, and that stands in no macro's definition.
    pub(super) fn certain(construct: Construct, place: Place, function: Option<usize>) -> Self {
        Self {
            construct,
            place,
            certainty: Certainty::Certain,
            offence: Some(Certainty::Certain),
            is_in_macro: false,
            function,
        }
    }
}

#[derive(Default)]
pub struct Outline {
    pub found: Vec<Found>,
    /// Why some of the source could not be read, as a clause.
    pub obscurity: Option<String>,
    /// Those of the rules' constructs that the source surely lacks, however little of it could be read.
    pub ruled_out: Vec<Construct>,
    /// The function that the outline was to be limited to is not defined.
    pub lacks_function: bool,
}

impl Outline {
    /// Says why `construct` could be in the source although it was not found, if it could.
    pub fn doubt_about(&self, construct: &Construct) -> Option<&String> {
        let is_ruled_out = self.ruled_out.contains(construct);
        self.obscurity.as_ref().filter(|_| !is_ruled_out)
    }

    /// Keeps what is in a function that is reached, and is no surer of it than of reaching that function.
    pub(super) fn limit_to(&mut self, reached: &[Option<Certainty>]) {
        self.found.retain_mut(|found| {
            let Some(reach) = found.function.and_then(|number| reached[number]) else {
                return false;
            };
            found.certainty = found.certainty.min(reach);
            found.offence = found.offence.min(Some(reach));
            true
        });
    }
}
