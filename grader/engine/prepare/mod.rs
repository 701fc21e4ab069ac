//! An assignment made ready for one seed: every case with its expected output, made once.

mod assignment;
mod authored;
mod cases;
mod command_proof;
mod model_solution;
mod mutants;
mod narrow;
mod part;
mod plug_in;
mod prepared;
mod student_tests;
mod supplies;
mod test_list;
mod versions;

pub use self::plug_in::{BuiltIn, BuiltInPart, CaseMaker};
pub use self::prepared::{PreparedAssignment, PreparedGroup, PreparedPart, Reference};
pub use self::supplies::Supplies;
pub use self::versions::{Flaw, Versions};
