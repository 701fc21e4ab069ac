//! What one Java file declares.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use tree_sitter::Node;

use crate::languages::java::tree::{self, has_modifier};
use crate::languages::syntax::{self, ancestors, children, descendants, field_text};
use crate::model::File;
use crate::model::names::first_name;
use crate::support::paths::{stem, write_file};
use crate::support::text::decode;

#[derive(Default)]
pub struct Unit {
    /// The file's text, in UTF-8 whatever it was written in.
    pub text: String,
    pub package: String,
    /// The offset at which the package's declaration ends, or 0 if there is none.
    pub package_end: usize,
    /// The names of the classes and other types that are inside no other.
    pub types: Vec<String>,
    /// What javac insists that the file be called.
    pub file_name: String,
    /// The first class with a `main`, by the name that the virtual machine knows it by.
    pub main_class: Option<String>,
    /// The names in the file that may be of classes.
    pub words: BTreeSet<String>,
}

impl Unit {
    pub fn of(file: &File) -> Self {
        let text = decode(&file.bytes).into_owned();
        let source = text.as_bytes();
        let mut unit = Self::default();
        let mut public_type = None;
        let tree = tree::parse(source);
        for node in tree.iter().flat_map(|tree| descendants(tree.root_node()).0) {
            match node.kind() {
                "package_declaration" => unit.read_package(node, source),
                "method_declaration" => unit.read_method(node, source),
                "identifier" | "type_identifier" => {
                    unit.words.insert(syntax::text(node, source).into());
                }
                _ if is_type(node) && !ancestors(node).any(is_type) => {
                    let name = field_text(node, "name", source);
                    if public_type.is_none() && has_modifier(node, "public") {
                        public_type = Some(name.clone());
                    }
                    unit.types.push(name);
                }
                _ => {}
            }
        }
        // Since Java 25, methods may stand outside any class. They belong to one that is named for the file.
        let is_compact = unit.main_class.as_deref() == Some("");
        // Where the syntax is broken, the file's own name serves, so that the error is the compiler's, about that.
        let class = match public_type.or(unit.types.first().cloned()) {
            Some(name) if !name.is_empty() && !is_compact => name,
            _ => class_named_for(&file.path),
        };
        unit.file_name = format!("{class}.java");
        if is_compact {
            unit.main_class = Some(class);
        }
        Self { text, ..unit }
    }

    fn read_package(&mut self, declaration: Node<'_>, source: &[u8]) {
        self.package_end = declaration.end_byte();
        if let Some(&name) = children(declaration).last() {
            self.package = syntax::text(name, source).into();
        }
    }

    /// Keeps the method's class as `main_class`, if the method is the first `main`.
    fn read_method(&mut self, method: Node<'_>, source: &[u8]) {
        let is_main = field_text(method, "name", source) == "main"
            && field_text(method, "type", source) == "void";
        if !is_main || self.main_class.is_some() {
            return;
        }
        let owners = ancestors(method).filter(|above| is_type(*above));
        let mut names: Vec<_> = owners
            .map(|owner| field_text(owner, "name", source))
            .collect();
        names.reverse();
        self.main_class = Some(self.qualified(&names.join("$")));
    }

    /// `name` after the file's package.
    pub fn qualified(&self, name: &str) -> String {
        if self.package.is_empty() {
            name.to_owned()
        } else {
            format!("{}.{name}", self.package)
        }
    }

    /// The full names of `types`.
    pub fn classes(&self) -> impl Iterator<Item = String> {
        self.types.iter().map(|name| self.qualified(name))
    }
}

/// The name of the file at `path`, without what no class's name may hold.
fn class_named_for(path: &str) -> String {
    let mut name = stem(&first_name(path)).to_owned();
    name.retain(|letter| letter.is_alphanumeric() || letter == '_');
    name
}

fn is_type(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration"
    )
}

/// Writes each file under the name that javac insists on, and returns the paths.
pub fn write_sources(folder: &Path, files: &[File]) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let unit = Unit::of(file);
        let path = format!("s{index}/{}", unit.file_name);
        write_file(&folder.join(&path), unit.text.as_bytes())?;
        paths.push(path);
    }
    Ok(paths)
}
