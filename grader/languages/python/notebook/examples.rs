//! Rewriting a cell as a test, in the two ways that Otter does.

use crate::languages::python::tree::parse_strictly;
use crate::languages::syntax::{self, children};

/// Writes each statement of `code` after doctest's prompts. Returns `None` if the code is not Python.
pub fn as_examples(code: &str) -> Option<String> {
    let tree = parse_strictly(code)?;
    let mut examples = String::new();
    for statement in children(tree.root_node()) {
        let text = syntax::text(statement, code.as_bytes());
        examples += &format!(">>> {}\n", text.trim_end().replace('\n', "\n... "));
    }
    Some(examples)
}

/// Returns the definition that `code` starts with, if it starts with that of a function.
pub fn first_function(code: &str) -> Option<String> {
    let tree = parse_strictly(code)?;
    let first = *children(tree.root_node()).first()?;
    if first.kind() != "function_definition" {
        return None;
    }
    Some(syntax::text(first, code.as_bytes()).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_statement_gets_one_first_prompt() {
        let code = "# A comment.\nx = [\n1]\n\nif x:\n    y = 1\nelse:\n    y = 2\ny\n";
        let wanted =
            ">>> x = [\n... 1]\n>>> if x:\n...     y = 1\n... else:\n...     y = 2\n>>> y\n";
        assert_eq!(as_examples(code).unwrap(), wanted);
        assert_eq!(as_examples("x = ("), None);
    }
}
