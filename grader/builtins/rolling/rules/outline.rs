//! The facts about a source that the rules need.

use crate::model::Place;

/// What kind of thing a variable or a parameter is, as far as it could hold counts or rolls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Array,
    Vector,
    /// A map, a list or the like.
    Container,
    /// A pointer that is never indexed, a template's parameter, or a type of the student's own.
    Unknown,
    /// A number, a text, a stream or a generator, none of which holds many values.
    Plain,
}

pub struct Variable {
    pub name: String,
    pub holder: Holder,
    /// The number of elements, or `None` if that is not a constant.
    pub size: Option<u64>,
}

/// A random value written into an element, in a loop, at an index that is not itself random.
pub struct Store {
    pub target: String,
    /// The value is added to the end of a container, not written at an index.
    pub appends: bool,
    /// How often the loop runs, if that is a constant.
    pub loop_bound: Option<u64>,
    /// The loop is not inside another, so it is the one that makes all the rolls.
    pub is_in_outermost_loop: bool,
    pub place: Place,
}

#[derive(Default)]
pub struct Outline {
    pub variables: Vec<Variable>,
    pub parameters: Vec<Holder>,
    pub stores: Vec<Store>,
    pub functions: usize,
    /// Some element is increased, as a count would be.
    pub counts_by_index: bool,
    /// Memory for an array is allocated at run time.
    pub allocates: bool,
    /// Elements are removed from some container.
    pub clears: bool,
    /// Macros or syntax errors hide part of the source.
    pub is_obscure: bool,
}
