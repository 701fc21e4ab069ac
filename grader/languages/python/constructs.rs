//! What the nodes of a Python tree mean to the rules.

use tree_sitter::Node;

use crate::languages::python::Python;
use crate::languages::syntax::{self, Syntax, ancestors, field, field_text};
use crate::model::Construct;

impl Syntax for Python {
    fn parse(&self, source: &[u8]) -> Option<tree_sitter::Tree> {
        syntax::parse(tree_sitter_python::LANGUAGE.into(), source)
    }

    fn constructs(&self, node: Node<'_>, source: &[u8]) -> Vec<Construct> {
        match node.kind() {
            "for_statement" | "while_statement" | "for_in_clause" => vec![Construct::Loop],
            "function_definition" => vec![Construct::Function(field_text(node, "name", source))],
            "call" => {
                let name = field_text(node, "function", source);
                let is_import =
                    ["__import__", "importlib.import_module", "import_module"].contains(&name.as_str());
                let module =
                    field(node, "arguments").and_then(|list| list.named_child(0)).filter(|_| is_import);
                let module = module
                    .map(|module| Construct::Import(syntax::text(module, source).replace(['"', '\''], "")));
                [Construct::Call(unaliased(&name, node, source))].into_iter().chain(module).collect()
            }
            "import_statement" | "import_from_statement" => {
                imports(node, source).into_iter().map(|(name, _)| Construct::Import(name)).collect()
            }
            "list" | "list_comprehension" => vec![Construct::Array],
            "global_statement" => vec![Construct::GlobalVariable],
            "assignment" if field(node, "right").is_some_and(|value| value.kind() == "lambda") => {
                vec![Construct::Function(field_text(node, "left", source))]
            }
            "assignment" if ancestors(node).nth(1).is_some_and(|above| above.kind() == "module") => {
                let name = field_text(node, "left", source);
                let is_constant = name == name.to_uppercase() || name.starts_with("__");
                Vec::from_iter(
                    (!is_constant && !name.contains(['.', '['])).then_some(Construct::GlobalVariable),
                )
            }
            _ => Vec::new(),
        }
    }
}

/// The full name of each thing that a statement imports, and the name that it is given.
fn imports(statement: Node<'_>, source: &[u8]) -> Vec<(String, String)> {
    let module = field_text(statement, "module_name", source);
    let import = |name: Node<'_>| {
        let own = syntax::text(field(name, "name").unwrap_or(name), source).into_owned();
        let given =
            field(name, "alias").map_or(own.clone(), |alias| syntax::text(alias, source).into_owned());
        (if module.is_empty() { own } else { format!("{module}.{own}") }, given)
    };
    let mut all: Vec<_> =
        statement.children_by_field_name("name", &mut statement.walk()).map(import).collect();
    all.extend(all.is_empty().then(|| (module.clone(), String::new())));
    all
}

/// `np.sort` is `numpy.sort` after `import numpy as np` at the top, and so is `sort` after `from numpy import sort`.
fn unaliased(name: &str, call: Node<'_>, source: &[u8]) -> String {
    const LEADING_STATEMENTS: usize = 50;
    let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
    let top = ancestors(call).last().unwrap_or(call);
    let statements: Vec<_> = top.named_children(&mut top.walk()).take(LEADING_STATEMENTS).collect();
    let mut all = statements
        .into_iter()
        .filter(|statement| statement.kind().starts_with("import"))
        .flat_map(|statement| imports(statement, source));
    all.find(|(_, given)| given == first).map_or(name.to_owned(), |(full, _)| full + rest)
}
