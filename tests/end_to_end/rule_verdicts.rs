//! Rules follow a call to the function that it really leads to, or wait for a person.

use crate::support::*;

const KEPT: &str = "accepted";
const BROKEN: &str = "rule_broken";
const PENDING: &str = "pending";

/// Each row is a file's name, its source, and the verdict under each of `rules`.
fn assert_verdicts<const N: usize>(rules: [&str; N], rows: &[(&str, &str, [&str; N])]) {
    let mut wrong = Vec::new();
    let keys = rules.map(|rule| format!("rules = {{ {rule} }}"));
    let mut group_keys = vec!["case = [{ stdout = '' }]"];
    group_keys.extend(keys.iter().map(String::as_str));
    let groups = groups_of(&group_keys);
    let desk = Desk::with_part("language = ['c', 'c++', 'python', 'java']", &groups);
    for (name, source, wanted) in rows {
        let whole = match *name {
            "main.py" => source.to_string(),
            "Main.java" => format!(
                "import java.util.*;\nclass Main {{ {source}\npublic static void main(String[] a) {{}} }}"
            ),
            _ => format!("{source}\nint main(void) {{ return 0; }}"),
        };
        let part = desk.part(name, whole);
        let verdicts: Vec<_> = (1..=N)
            .map(|index| part["groups"][index]["verdict"].clone())
            .collect();
        if verdicts != wanted {
            wrong.push(format!(
                "{source}\ngets {verdicts:?}, not {wanted:?}. {}",
                part["notes"]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

const RECURSION: [&str; 2] = ["require = ['recursion']", "forbid = ['recursion']"];
/// A recursive source gets these verdicts under the rules of `RECURSION`.
const RECURSIVE: [&str; 2] = [KEPT, BROKEN];
const NOT_RECURSIVE: [&str; 2] = [BROKEN, KEPT];

#[test]
fn recursion_is_told_from_a_call_to_a_namesake_in_python() {
    let rows = [
        (
            "class S:\n def __init__(self): self.items = []\n def append(self, x): self.items.append(x)",
            NOT_RECURSIVE,
        ),
        (
            "class S:\n def __init__(self, items): self.items = items\n def pop(self): self.items.pop()",
            [PENDING; 2],
        ),
        ("class S:\n def sum(self): return sum([1])", NOT_RECURSIVE),
        (
            "import math\ndef sqrt(x): return math.sqrt(x)",
            NOT_RECURSIVE,
        ),
        (
            "class A:\n def f(self): pass\nclass B(A):\n def f(self): super().f()",
            NOT_RECURSIVE,
        ),
        (
            "class N:\n def size(self): return 1\nclass L:\n def __init__(s): s.head = N()\n def size(s): return s.head.size()",
            NOT_RECURSIVE,
        ),
        ("double = lambda n: 2 * n", NOT_RECURSIVE),
        ("f = lambda n: n and f(n - 1)", RECURSIVE),
        (
            "class N:\n def insert(self, v):\n  if self.left: self.left.insert(v)\n  else: self.left = N()",
            RECURSIVE,
        ),
        (
            "def depth(t): return 1 + max(map(depth, t), default=0)",
            RECURSIVE,
        ),
        (
            "def f(n):\n def go(k): return go(k)\ndef g(n):\n def go(k): return k",
            RECURSIVE,
        ),
    ];
    assert_verdicts(
        RECURSION,
        &rows.map(|(source, wanted)| ("main.py", source, wanted)),
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn recursion_is_told_from_a_call_to_a_namesake_in_c_and_cxx() {
    let rows = [
        (
            "int f(int a, int b) { return a + b; } int f(int a) { return f(a, 0); }",
            NOT_RECURSIVE,
        ),
        (
            "int f(double a) { return 1; } int f(int a) { return f((double)a); }",
            NOT_RECURSIVE,
        ),
        (
            "int f(double a) { return 1; } int f(int n) { return n ? f(n - 1) : 0; }",
            RECURSIVE,
        ),
        (
            "double g(); int f(double a) { return 1; } inline int f(int a) { return f(g()); }",
            [PENDING; 2],
        ),
        (
            "#include <vector>\nstruct S { std::vector<int> v; int size() { return v.size(); } };",
            NOT_RECURSIVE,
        ),
        (
            "#include <algorithm>\nint max(int a, int b) { return std::max(a, b); }",
            NOT_RECURSIVE,
        ),
        (
            "struct N { N *next; int size(int n = 0); };\nint N::size(int n) { return next ? next->size() : n; }",
            RECURSIVE,
        ),
        (
            "#include <memory>\nstruct N { std::unique_ptr<N> next; int size() { return next->size(); } };",
            RECURSIVE,
        ),
    ];
    assert_verdicts(
        RECURSION,
        &rows.map(|(source, wanted)| ("main.cpp", source, wanted)),
    );
    let through_a_field = "struct S { int (*f)(void); }; int f(struct S *s) { return s->f(); }";
    assert_verdicts(RECURSION, &[("main.c", through_a_field, NOT_RECURSIVE)]);
}

#[test]
#[ignore = "needs a JDK"]
fn recursion_is_told_from_a_call_to_a_namesake_in_java() {
    let rows = [
        (
            "int f(String s) { return 0; } int f(int n) { return f(\"\" + n); }",
            NOT_RECURSIVE,
        ),
        (
            "List<Integer> items; void add(int n) { items.add(n); } int max(int a, int b) { return Math.max(a, b); }",
            NOT_RECURSIVE,
        ),
        (
            "public String toString() { return super.toString(); } void println(int n) { System.out.println(n); }",
            NOT_RECURSIVE,
        ),
        (
            "Main next; int size() { return next == null ? 1 : 1 + this.next.size(); }",
            RECURSIVE,
        ),
        (
            "int f(int n) { return f(n, 1); } int f(int n, int k) { return n == 0 ? k : f(n - 1, k); }",
            RECURSIVE,
        ),
    ];
    assert_verdicts(
        RECURSION,
        &rows.map(|(source, wanted)| ("Main.java", source, wanted)),
    );
}

#[test]
fn a_function_that_is_handed_on_is_called() {
    assert_verdicts(
        ["forbid = ['call:sorted', 'call:sum', 'call:abs']"],
        &[
            ("main.py", "rows = list(map(sorted, []))", [BROKEN]),
            (
                "main.py",
                "def f(rows, order=sorted): return order(rows)",
                [BROKEN],
            ),
            ("main.py", "sorted = sorted", [BROKEN]),
            (
                "main.py",
                "def f(rows):\n from builtins import sorted as s\n return s(rows)",
                [BROKEN],
            ),
            (
                "main.py",
                "import builtins\nf = getattr(builtins, 'sorted')",
                [BROKEN],
            ),
            (
                "main.py",
                "class A:\n def sum(self): return sum([])",
                [BROKEN],
            ),
            (
                "main.py",
                "def f(abs, sorted=True):\n sum = 0\n return dict(sum=sum, a=abs, s=sorted)",
                [KEPT],
            ),
            (
                "main.py",
                "def sum(x): return 0\nlist(map(sum, []))",
                [KEPT],
            ),
            (
                "main.c",
                "#include <stdlib.h>\nint (*const f)(int) = abs;",
                [BROKEN],
            ),
            (
                "main.c",
                "int g(int n) { return n; } int f(int abs) { int sum = abs; return g(sum); }",
                [KEPT],
            ),
            (
                "main.cpp",
                "#include <cstdlib>\nint f(int n) { int (*g)(int) = &std::abs; return g(n); }",
                [BROKEN],
            ),
        ],
    );
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_method_that_is_handed_on_is_called() {
    let source = "java.util.function.IntUnaryOperator f = Math::abs;";
    assert_verdicts(
        ["forbid = ['call:sorted', 'call:sum', 'call:abs']"],
        &[("Main.java", source, [BROKEN])],
    );
}

#[test]
fn a_rule_for_a_function_needs_that_function() {
    assert_verdicts(
        ["in = 'total', forbid = ['loop']"],
        &[
            ("main.py", "def other(): pass", [BROKEN]),
            ("main.c", "int total(void);", [BROKEN]),
            (
                "main.py",
                "def add(x):\n for n in x: pass\ndef total(rows): return map(add, rows)",
                [BROKEN],
            ),
            (
                "main.cpp",
                "struct A { int total(); };\nint A::total() { return 0; }",
                [KEPT],
            ),
        ],
    );
}

#[test]
#[ignore = "needs a JDK"]
fn a_rule_for_a_java_method_needs_that_method() {
    assert_verdicts(
        ["in = 'total', forbid = ['loop']"],
        &[("Main.java", "int total;", [BROKEN])],
    );
}

#[test]
fn source_that_cannot_be_read_leaves_a_rule_to_a_person() {
    let deep = format!(
        "int f(int n) {{ {} while (n) n--; {} return n; }}",
        "{".repeat(220),
        "}".repeat(220)
    );
    let unparsed = "#define BEGIN {\nint f(void) BEGIN return 0; } /* Wait a while. */";
    let without_the_word = unparsed.replace("while", "little");
    let with_a_loop = format!("{unparsed}\nvoid g(void) {{ for (;;) {{}} }}");
    assert_verdicts(
        ["require = ['loop']", "forbid = ['loop']"],
        &[
            ("main.c", &deep, [PENDING; 2]),
            ("main.c", unparsed, [PENDING; 2]),
            ("main.c", &without_the_word, [BROKEN, KEPT]),
            ("main.c", &with_a_loop, [KEPT, BROKEN]),
        ],
    );
}

#[test]
fn cxx_that_looks_like_something_else_is_read_as_what_it_is() {
    assert_verdicts(
        [
            "forbid = ['recursion']",
            "forbid = ['array']",
            "forbid = ['call:abs']",
        ],
        &[
            (
                "main.cpp",
                "int **f(int n) { return new int*[n]; }",
                [KEPT, BROKEN, KEPT],
            ),
            (
                "main.cpp",
                "int f(int n) { if (!n--) return 0; int rest(f(n)); return rest; }",
                [BROKEN, KEPT, KEPT],
            ),
            (
                "main.cpp",
                "#include <cstdlib>\nint f(int n) { int size(std::abs(n)); return size; }",
                [KEPT, KEPT, BROKEN],
            ),
            (
                "main.cpp",
                "void g() { static int (*f)(int) = [](int n) { return n ? f(n - 1) : 0; }; }",
                [BROKEN, KEPT, KEPT],
            ),
            (
                "main.cpp",
                "int g() { auto abs = [](int n) { return n; }; return abs(1); }",
                [KEPT; 3],
            ),
        ],
    );
}
