//! The captures that a language's queries may use. Each enum belongs to one file of `queries/`.
//!
//! A variant is written in snake case, so `GlobalName` is `@global_name`. A capture that starts with `_` is a part of
//! its pattern: `@_name` is the part `name`. `(#set! name "{_a}.{_b}")` makes a part's text out of other parts.

use strum::EnumString;

/// The captures of `entry.scm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Entry {
    /// A statement that does something when its file is run, so that a program can start in that file.
    Action,
}

/// The captures of `tokens.scm`, which colour a source and compare it with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Token {
    /// A name that its writer chose.
    Name,
    /// A number, a string or the like. It is one token, whatever is inside it.
    Literal,
    /// A literal that stands as a comment does.
    Documentation,
    /// A function, whose tokens are compared apart from the rest.
    Function,
    /// An import or a package line, which says nothing of who wrote the program.
    Import,
}

/// The captures of `outline.scm`, which the rules read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Outline {
    ForLoop,
    /// A `while` loop, or a `do` loop.
    WhileLoop,
    /// A word that a teacher would call a keyword, though the grammar reads it as a name.
    Keyword,
    Goto,
    Array,
    /// The definition of a variable that the whole program can change.
    Global,
    /// An import of the module or the thing called `full`.
    Import,
    /// A call of the constructor of the class `name`.
    Construction,
    /// Code that is never compiled, up to the start of `rest` if there is one.
    SwitchedOff,
    /// The text that the macro `name` stands for.
    MacroBody,
    /// A name that may be a macro's, where that macro would be expanded.
    MacroUse,

    /// The definition of the function `name`. It may have a list of `parameters`, and name its `class`.
    Function,
    /// A parameter of some `type`, in a language with overloads.
    Parameter,
    /// A parameter that takes any number of arguments.
    RestParameter,
    /// A class, with its `name` if it has one.
    Class,
    /// Says that the `class` inherits from the one called `name`.
    Base,
    /// The declaration of the variable `name`. It may have a `type`, or a first `value`.
    Variable,
    /// As `Variable`, for a field of an object.
    Field,
    /// Overrules `Variable` on the same node.
    NotVariable,
    /// Says that a function uses the program's own variable `name`.
    GlobalName,
    /// Gives the short `name` to the thing called `full`, or to a `type`.
    Alias,

    /// A call of `function` with `arguments`. Its name is `written`, or else the text of `function`.
    Call,
    /// A name that may be a function which is handed on. It has the parts of a `Call`.
    Reference,
    /// Overrules `Reference` on the same node.
    NotReference,
    /// A function's name that is reached through an `object`.
    Member,
    /// As `Member`, where the `object` is a pointer.
    MemberThroughPointer,
    /// A function's name that starts with a class or a namespace.
    Scoped,
    /// A function's name that starts with the standard library's namespace.
    OfLibrary,
    /// The word for a method's own object.
    OwnObject,
    /// The word for a method's own object as one of its base class.
    ParentObject,

    /// An expression that evidently has some `type`.
    TypedValue,
    /// An expression that is a variable's name.
    VariableValue,
    /// An expression that is the field `name` of some object.
    FieldValue,
    /// An expression that is an item of the `inner` one.
    ItemValue,
    /// An expression that has the type of the `inner` one.
    SameValue,
    /// An expression that makes a function. A name that is given one is no variable.
    FunctionValue,
}

/// The captures of `trace.scm`, which say what a step is and which variables it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Trace {
    /// A function with a `body`. A call of it is a step, which shows the parameters.
    Function,
    /// A statement that must stay the first of its function.
    Prologue,
    /// A list of statements. It is a `Scope` too.
    Block,
    /// The variables that are declared in this node are not known after it.
    Scope,
    /// Nothing in this node is traced.
    Skipped,

    /// A statement that is one step.
    Statement,
    /// A statement that declares variables. It is a step only if it is a `Statement` too.
    Declaration,
    /// A statement that leaves for another place, so that its step shows the values that it starts with.
    Jump,
    /// The condition of an `if`.
    Test,
    /// The condition of a loop.
    LoopTest,
    /// A loop over some items, with a `body`. Taking an item is a step.
    Each,

    /// A variable's name, where it is declared. Its `value` takes the place of the manifest's form.
    Variable,
    /// As `Variable`, for one that may be looked at only after a `Name` of it, up to the end of that block.
    LateVariable,
    /// A `Variable` that starts with no value, so that each use of it gets the manifest's `read`.
    Unset,
    /// A declaration that holds in all of its scope, even above itself.
    Hoisted,
    /// An expression such as `point.x`, which is shown like a `LateVariable`.
    Member,
    /// A name that may be a variable's.
    Name,
    /// Overrules `Name` and `Member` on the same node.
    NotName,
    /// An expression whose value is not taken here, such as the left side of an assignment.
    NotRead,
    /// An expression that gets the manifest's `read`, unless it is `NotRead`. It is an item of an array.
    Item,
    /// An expression that stands between the texts `before` and `after`.
    Wrapped,
    /// A variable's name, for which the text `after` follows its declaration.
    Registered,
}

/// The captures of `edits.scm`, which say where probes go and what may be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Edit {
    Function,
    FunctionName,
    /// A list of statements.
    Block,
    /// The statements of one case of a `Switch`.
    Case,
    /// Any statement, and also a `Declaration`.
    Statement,
    /// A statement that is only an expression.
    PlainStatement,
    /// A statement that declares local variables.
    Declaration,
    /// A statement that only documents its function.
    Documentation,
    /// A `break` or a `continue`.
    Jump,
    Return,
    Loop,
    /// A `Loop` that becomes a `Branch` when `if` takes the place of its keyword.
    WhileLoop,
    /// An `if` statement.
    Branch,
    /// What a `Branch` does otherwise.
    Alternative,
    /// An `Alternative` that holds the word `else` too.
    ElseClause,
    /// An `Alternative` that is a whole `else if`.
    ElseIfClause,
    Switch,
    /// The statement or the block that another statement or a function holds.
    Body,
    /// What a loop, a branch or a conditional expression tests.
    Condition,
    /// Parentheses around a `Condition`, which are not part of it.
    Brackets,
    /// What a loop walks over, in a language with indented blocks.
    Walked,

    /// An operator between two children.
    Operation,
    /// An `Operation` that treats a whole number in another way than a real one.
    Arithmetic,
    /// An `Operation` that gives its left side a new value.
    Assignment,
    /// A `++` or a `--`.
    Step,
    /// An operator with one child, which may not have been meant.
    Unary,
    /// Parentheses that may not have been meant.
    Grouping,
    Call,
    Arguments,
    /// `Arguments` that are places to store in, and not values.
    Places,
    /// The `Arguments` of the call that ends the program.
    ExitArguments,
    /// An expression that picks an item.
    Index,
    /// An expression that says where a range starts or ends.
    Bound,
    /// An expression that is returned, or that a declaration gives its variable.
    GivenValue,
    /// A `GivenValue` that cannot stand in a conditional expression.
    Aggregate,
    /// An expression that one more or one less makes no sense of.
    NotNumber,
    Number,
    Character,
    /// A string that the program may print.
    Text,
    /// A word that may be one of the manifest's `confusions`.
    Word,
    /// As `Word`, for a type.
    TypeName,

    /// A name that may be a variable's.
    Name,
    /// Overrules `Name` on the same node, unless that is `Declared`.
    NotVariable,
    /// Any use of a name, which keeps a statement from being a constant.
    Mention,
    /// A `Name` where it is declared. It is known from there to the end of its block.
    Declared,
    /// A `Name` in a list of parameters, in a language whose variables need no declaration.
    Parameter,
    /// A `Name` that is given a value, in such a language.
    Assigned,
    /// A `Name` that is indexed or has members, so that it cannot stand for a number.
    Compound,
    /// A `Name` of which an item is taken.
    Indexed,
    /// A variable that an expression sets, steps or adds an item to.
    Changed,
    /// Gives a variable, its first child, a first value, which is its last child.
    Setting,
    /// An item of an array that is given a value.
    FilledItem,
    /// A `Name` that may have been meant as a field.
    MayBeField,
    /// A declaration of fields.
    FieldDeclaration,

    /// A node that `(#rewrite! KIND "FORM"...)` lists edits for. A form may hold parts, such as `{_value}`.
    Rewritten,
    /// As `Rewritten`, for edits that only mend a wrong program, and so make no mutants of a right one.
    Mended,
    /// In an edited source, the part `text` goes before this node, so that the compiler's checks of the flow pass.
    InsertBefore,
    /// As `InsertBefore`, after the node.
    InsertAfter,
    /// A function in which the compiler refuses a statement that cannot be reached, or a missing `return`.
    FlowChecked,
    /// A variable with no first value, which the compiler refuses to read before it is set.
    Unset,
}
