//! Which libraries a fork server imports ahead, once for all the programs that begin by importing them.

use crate::languages::python::imports::leading_imports;
use crate::model::File;
use crate::sandbox::{Executable, Forking};

/// `runtime/fairdice_serve.py` reads the libraries' names from this variable.
const VARIABLE: &str = "PRELOADED_BY_FAIRDICE";

/// Importing these leaves no state that a case could tell from its own import. Both `random` and NumPy's generator
/// are seeded anew after a fork.
#[rustfmt::skip]
const LIBRARIES: [&str; 22] = [
    "bisect", "collections", "copy", "csv", "dataclasses", "datetime", "decimal", "enum", "fractions", "functools",
    "heapq", "itertools", "json", "math", "numpy", "operator", "pandas", "random", "re", "statistics", "string",
    "typing",
];

/// Has the fork server of `executable`, if it has one, import the libraries that `first_run` begins with.
/// A later import might never be reached, or might depend on what the code before it has done.
pub fn libraries_of(first_run: &File, executable: &mut Executable) {
    if matches!(executable.forking, Forking::Never) {
        return;
    }
    let imported = leading_imports(first_run);
    let mut names = LIBRARIES.to_vec();
    names.retain(|&name| imported.contains(name));
    if !names.is_empty() {
        let variable = (VARIABLE.to_owned(), names.join(" ").into());
        executable.forking_env.push(variable);
    }
}
