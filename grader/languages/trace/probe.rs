//! A place in a source at which a step is told of.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// A function is entered.
    Call,
    Statement,
    /// A `return`, a `break` or the like. Its values are those that it starts with.
    Jump,
    /// The condition of an `if` is worked out.
    Test,
    /// A loop works out its condition, or takes its next item.
    Loop,
}

#[derive(Clone, Debug)]
pub struct Probe {
    /// The index of the file in its source.
    pub file: usize,
    pub line: usize,
    /// This differs from `line` where the statement has several lines.
    pub last_line: usize,
    pub kind: StepKind,
}
