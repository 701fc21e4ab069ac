//! Objects and structs are compared with the reference's by their fields.

use super::desk_with;
use crate::support::*;

/// The replacements that make a student's source of the reference, and the hints that it must get.
type Student<'a> = (&'a [(&'a str, &'a str)], &'a [&'a str]);

/// Asserts each student's hints on `calls`, whose expected values come from `reference`.
#[track_caller]
fn assert_against_reference(
    language: &str,
    file: &str,
    reference: &str,
    calls: &[&str],
    students: &[Student<'_>],
) {
    let rows: Vec<_> = calls.iter().map(|&call| (call, "", "")).collect();
    let desk = desk_with(language, &format!("reference = '{file}'"), &rows);
    desk.write(&format!("lab/{file}"), reference);
    for (replacements, hints) in students {
        let mut source = reference.to_owned();
        for (old, new) in *replacements {
            assert!(source.contains(old), "the reference has no {old:?}");
            source = source.replace(old, new);
        }
        assert_hints(&desk.part(file, source), hints);
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn python_objects_are_compared_by_their_fields() {
    let reference = "class Node:\n    def __init__(self, n, rest): self.n, self.rest = n, rest\n\
        \x20   def __repr__(self): return f'Node {self.n}'\n\
        def chain(n): return Node(n, chain(n - 1)) if n else None\n\
        def ring():\n    first = Node(1, None)\n    first.rest = Node(2, first)\n    return first\n";
    let students: [Student<'_>; 4] = [
        (
            &[("= n, rest", "= n, rest; self.cache = print")],
            &["ok", "ok"],
        ),
        (&[(".rest", ".following")], &["ok", "ok"]),
        (
            &[("if n else", "if n > 1 else"), ("2, first", "2, None")],
            &["should return", "rest=None"],
        ),
        (
            &[("Node(n, c", "Node(0, c"), ("Node(2,", "Node(3,")],
            &["n=0", "n=3"],
        ),
    ];
    assert_against_reference(
        "python",
        "main.py",
        reference,
        &["chain(199)", "ring()"],
        &students,
    );
}

#[test]
fn c_structs_are_compared_by_their_fields() {
    let reference = "#include <stdlib.h>\ntypedef struct node Node;\nstruct node { int n; Node *rest; };\n\
        struct card { char name[8]; int grid[2][2]; unsigned bit : 1; struct node inner; };\n\
        Node *make(int n, Node *rest) { Node *node = calloc(1, sizeof *node); node->n = n; node->rest = rest; return node; }\n\
        Node *chain(int n) { return n ? make(n, chain(n - 1)) : 0; }\n\
        Node *ring(void) { Node *first = make(1, 0); first->rest = make(2, first); return first; }\n\
        struct card deal(void) { return (struct card){\"ace\", {{1, 2}, {3, 4}}, 1}; }\n";
    let students: [Student<'_>; 2] = [
        (
            &[
                ("struct node", "struct link"),
                ("{ int n;", "{ int n; void *spare;"),
            ],
            &["ok", "ok", "ok"],
        ),
        (
            &[
                ("return n ?", "return n > 1 ?"),
                ("2, first", "2, 0"),
                ("3, 4", "3, 5"),
            ],
            &[
                "should return",
                ".rest = NULL",
                ".name = \"ace\", .grid = [[1, 2], [3, 5]], .bit = 1",
            ],
        ),
    ];
    assert_against_reference(
        "c",
        "main.c",
        reference,
        &["chain(199)", "ring()", "deal()"],
        &students,
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn cxx_objects_are_compared_by_their_fields_or_their_print() {
    let reference = "#include <iostream>\n#include <memory>\n#include <vector>\nusing namespace std;\n\
        template <class T> struct Node { T n; Node *rest; Node(T n, Node *rest) : n(n), rest(rest) {} };\n\
        struct Named { string name; static int count; };\n\
        struct Tree : Named { vector<unique_ptr<Tree>> children; int pair[2] = {1, 2}; int size() const; };\n\
        class Secret { int n = 7; friend ostream &operator<<(ostream &out, const Secret &s) { return out << s.n << '!'; } };\n\
        Node<int> *ring() { auto first = new Node<int>(1, 0); first->rest = new Node<int>(2, first); return first; }\n\
        Tree grow() { Tree top; top.children.emplace_back(new Tree); top.children[0]->name = \"leaf\"; return top; }\n";
    let students: [Student<'_>; 2] = [
        (
            &[
                ("T n;", "T n; bool seen = false;"),
                ("int n = 7", "long n = 7"),
            ],
            &["ok", "ok", "ok"],
        ),
        (
            &[("2, first", "2, 0"), ("leaf", "twig"), ("n = 7", "n = 8")],
            &[
                "rest=nullptr",
                "Tree(name=\"twig\", children=[], pair=[1, 2])",
                "returns 8!",
            ],
        ),
    ];
    assert_against_reference(
        "c++",
        "main.cpp",
        reference,
        &["ring()", "grow()", "Secret()"],
        &students,
    );
}

#[test]
#[ignore = "needs a JDK"]
fn java_objects_are_compared_by_their_fields() {
    let reference = "class Lab { private int n; Lab rest; Lab(int n, Lab rest) { this.n = n; this.rest = rest; }\n\
        static Lab chain(int n) { return n > 0 ? new Lab(n, chain(n - 1)) : null; }\n\
        static Lab ring() { Lab first = new Lab(1, null); first.rest = new Lab(2, first); return first; } }";
    let students: [Student<'_>; 2] = [
        (
            &[("private int n;", "long n; Runnable spare = () -> {};")],
            &["ok", "ok"],
        ),
        (
            &[("n > 0", "n > 1"), ("2, first", "2, null")],
            &["should return", "rest=null"],
        ),
    ];
    assert_against_reference(
        "java",
        "Lab.java",
        reference,
        &["Lab.chain(199)", "Lab.ring()"],
        &students,
    );
}
