//! The facts about each node of one file, as its language's `outline.scm` captures them.

use std::ops::Range;

use tree_sitter::Node;

use super::facts::{
    Callee, Declaration, Definition, Facts, Receiver, Signature, Value, class_name, scope_of,
    without_type_arguments,
};
use crate::languages::manifest::{Outlining, Pattern};
use crate::languages::syntax::captures::Outline as Capture;
use crate::languages::syntax::{self, Match, Matches, ancestors, children};
use crate::model::Construct;

/// A longer chain of operators or subscripts is not followed to find its type.
const MAX_STEPS: usize = 20;

type Found<'t> = Match<'t, Capture>;

pub struct Captured<'t> {
    matches: Matches<'t, Capture>,
    source: &'t [u8],
    outlining: &'t Outlining,
    /// The bytes that the compiler never sees.
    switched_off: Vec<Range<usize>>,
}

impl<'t> Captured<'t> {
    pub fn new(matches: Matches<'t, Capture>, source: &'t [u8], outlining: &'t Outlining) -> Self {
        let mut switched_off = Vec::new();
        for found in matches.all() {
            if found.capture == Capture::SwitchedOff {
                let rest = found.part("rest");
                let end = rest.map_or(found.node.end_byte(), |rest| rest.start_byte());
                switched_off.push(found.node.start_byte()..end);
            }
        }
        Self {
            matches,
            source,
            outlining,
            switched_off,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.matches.is_complete
    }

    pub fn is_switched_off(&self, node: Node<'_>) -> bool {
        let mut regions = self.switched_off.iter();
        regions.any(|region| region.contains(&node.start_byte()))
    }

    pub fn is_macro_body(&self, node: Node<'_>) -> bool {
        self.matches.is(node, Capture::MacroBody)
    }

    pub fn facts(&self, node: Node<'t>) -> Facts {
        let mut facts = Facts::default();
        for found in self.matches.at(node) {
            match found.capture {
                Capture::MacroBody => facts.body_of_macro = found.text("name"),
                Capture::MacroUse => facts.used_name = Some(syntax::text(node, self.source).into()),
                _ => {}
            }
            facts.constructs.extend(self.construct(found));
            facts.declarations.extend(self.declaration(found));
            if facts.definition.is_none() {
                facts.definition = self.definition(found);
            }
            if facts.callee.is_none() {
                facts.callee = self.callee(found);
            }
        }
        facts
    }

    fn construct(&self, found: &Found<'t>) -> Option<Construct> {
        match found.capture {
            Capture::ForLoop => Some(Construct::For),
            Capture::WhileLoop => Some(Construct::While),
            Capture::Keyword => {
                let word = syntax::text(found.node, self.source);
                Some(Construct::Keyword(word.into_owned()))
            }
            Capture::Goto => Some(Construct::Goto),
            Capture::Array => Some(Construct::Array),
            // A name that is given a function is that function, and no variable.
            Capture::Global if self.matches.is(found.node, Capture::Function) => None,
            Capture::Global => Some(Construct::GlobalVariable),
            Capture::Import => Some(Construct::Import(self.imported_name(found)?)),
            Capture::Construction => {
                let class = without_type_arguments(&found.text("name")?);
                Some(Construct::Call(class))
            }
            _ => None,
        }
    }

    fn definition(&self, found: &Found<'t>) -> Option<Definition> {
        if found.capture != Capture::Function {
            return None;
        }
        let classes = match found.text("class") {
            Some(class) => vec![class],
            None => self.classes_around(found.node),
        };
        let mut signature = Signature {
            classes,
            ..Signature::default()
        };
        for parameter in found.part("parameters").map(children).unwrap_or_default() {
            if self.matches.is(parameter, Capture::RestParameter) {
                signature.is_variadic = true;
            } else if let Some(typed) = self.matches.find(parameter, Capture::Parameter) {
                signature
                    .parameters
                    .push(self.type_of(typed).unwrap_or_default());
                signature.required += 1;
            }
        }
        Some(Definition {
            name: found.text("name")?,
            signature,
        })
    }

    /// Returns the classes whose members a method at `node` belongs among, the innermost first.
    fn classes_around(&self, node: Node<'t>) -> Vec<String> {
        let mut classes = Vec::new();
        for above in ancestors(node) {
            let class = self.matches.find(above, Capture::Class);
            classes.extend(class.map(name_of_class));
            // Where members need a receiver, only the nearest class counts, and a function in between hides it.
            let is_scope = class.is_some() || self.matches.is(above, Capture::Function);
            if is_scope && !self.outlining.has_implicit_receiver {
                break;
            }
        }
        classes
    }

    fn declaration(&self, found: &Found<'t>) -> Option<Declaration> {
        match found.capture {
            Capture::Class => Some(Declaration::Class {
                name: name_of_class(found),
                bases: Vec::new(),
            }),
            Capture::Base => Some(Declaration::Class {
                name: class_name(&found.text("class")?).to_owned(),
                bases: vec![class_name(&found.text("name")?).to_owned()],
            }),
            Capture::Variable | Capture::Field => self.variable(found),
            Capture::GlobalName => Some(Declaration::Global(found.text("name")?)),
            Capture::Alias => Some(Declaration::Alias {
                name: found.text("name")?,
                full: self.imported_name(found).or_else(|| self.type_of(found))?,
            }),
            _ => None,
        }
    }

    fn variable(&self, found: &Found<'t>) -> Option<Declaration> {
        if self.matches.is(found.node, Capture::NotVariable) {
            return None;
        }
        let name = found.text("name")?;
        let is_in_class_body = !self.outlining.has_implicit_receiver
            && !self.classes_around(found.part("name")?).is_empty();
        let is_member = found.capture == Capture::Field || is_in_class_body;

        let mut type_name = self.type_of(found);
        if let Some(value) = found.part("value") {
            // `sorted = sorted` leaves the name a function's.
            let is_itself = !is_member && syntax::text(value, self.source) == name;
            if is_itself || self.matches.is(value, Capture::FunctionValue) {
                return None;
            }
            if let Value::OfType(evident) = self.value(value, MAX_STEPS) {
                type_name = Some(evident);
            }
        }
        Some(Declaration::Variable {
            name,
            type_name,
            is_member,
        })
    }

    fn callee(&self, found: &Found<'t>) -> Option<Callee> {
        let is_function = match found.capture {
            Capture::Call => true,
            Capture::Reference if !self.matches.is(found.node, Capture::NotReference) => false,
            _ => return None,
        };
        let function = found.part("function").unwrap_or(found.node);
        let written = found
            .text("written")
            .unwrap_or_else(|| syntax::text(function, self.source).into_owned());
        let written = if self.outlining.has_type_arguments {
            without_type_arguments(&written)
        } else {
            without_spaces(&written)
        };

        let mut arguments = None;
        if self.outlining.has_overloads
            && let Some(list) = found.part("arguments")
        {
            let values = children(list).into_iter();
            arguments = Some(values.map(|node| self.value(node, MAX_STEPS)).collect());
        }
        Some(Callee {
            receiver: self.receiver(function, &written),
            written,
            arguments,
            is_function,
        })
    }

    fn receiver(&self, function: Node<'t>, written: &str) -> Receiver {
        for found in self.matches.at(function) {
            match (found.capture, found.part("object")) {
                (Capture::OfLibrary, _) => return Receiver::Library,
                (Capture::Scoped, _) => {
                    return Receiver::Scope(scope_of(written).unwrap_or_default());
                }
                (Capture::Member | Capture::MemberThroughPointer, Some(object)) => {
                    return self.object_as_receiver(object, found.capture);
                }
                _ => {}
            }
        }
        Receiver::None
    }

    fn object_as_receiver(&self, object: Node<'t>, access: Capture) -> Receiver {
        if self.matches.is(object, Capture::OwnObject) {
            return Receiver::Own;
        }
        if self.matches.is(object, Capture::ParentObject) {
            return Receiver::Parent;
        }
        let value = self.value(object, MAX_STEPS);
        if access == Capture::MemberThroughPointer {
            Receiver::Object(Value::Inside(Box::new(value)))
        } else {
            Receiver::Object(value)
        }
    }

    /// Works out what is evident about an expression's type, looking at most `steps_left` levels into it.
    fn value(&self, node: Node<'t>, steps_left: usize) -> Value {
        for found in self.matches.at(node) {
            let inner = || match found.part("inner") {
                Some(inner) if steps_left > 0 => self.value(inner, steps_left - 1),
                _ => Value::Unknown,
            };
            return match found.capture {
                Capture::TypedValue => self.type_of(found).map_or(Value::Unknown, Value::OfType),
                Capture::VariableValue => Value::Variable(syntax::text(node, self.source).into()),
                Capture::FieldValue => Value::Member(found.text("name").unwrap_or_default()),
                Capture::ItemValue => Value::Inside(Box::new(inner())),
                Capture::SameValue => inner(),
                _ => continue,
            };
        }
        Value::Unknown
    }

    fn type_of(&self, found: &Found<'t>) -> Option<String> {
        let type_name = without_noise(&found.text("type")?, self.outlining.type_noise.as_ref());
        if type_name.is_empty() {
            None
        } else {
            Some(type_name)
        }
    }

    fn imported_name(&self, found: &Found<'t>) -> Option<String> {
        let written = found.text("full")?;
        Some(without_noise(
            &written,
            self.outlining.import_noise.as_ref(),
        ))
    }
}

/// A class with no name goes by its place in the file.
fn name_of_class(class: &Found<'_>) -> String {
    match class.text("name") {
        Some(name) => class_name(&name).to_owned(),
        None => class.node.start_byte().to_string(),
    }
}

fn without_noise(text: &str, noise: Option<&Pattern>) -> String {
    match noise {
        Some(noise) => without_spaces(&noise.replace_all(text, "")),
        None => without_spaces(text),
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
