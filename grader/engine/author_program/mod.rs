//! An assignment's own programs: its reference, checker, interactor and generators.
//! They run in the sandbox too.

mod preparing;
mod running;
mod source;

pub use self::preparing::{AuthorPrograms, Solving, authors_variant, key_of_files};
pub use self::running::AuthorProgram;
