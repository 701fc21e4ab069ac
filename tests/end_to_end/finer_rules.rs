//! The rules `for`, `while`, `keyword:` and `query:`, and the finer checks of memory.

use crate::support::*;

/// A desk whose first group runs the program, and whose other groups each have one of `keys`.
fn desk_with(language: &str, keys: &[&str]) -> Desk {
    let all_keys = [&["case = [{ stdout = 'hi' }]"], keys].concat();
    Desk::with_part(&format!("language = {language}"), &groups_of(&all_keys))
}

#[test]
fn loops_and_keywords_are_told_apart_from_names_and_strings() {
    let desk = desk_with(
        "['python', 'c']",
        &[
            "rules = { forbid = ['for'] }",
            "rules = { require = ['while'] }",
            "rules = { forbid = ['keyword:match', 'keyword:break'] }",
            "rules = { forbid = ['keyword:break'], in = 'greet' }",
        ],
    );
    let source = "def greet(): print('hi')\nmatch = 'break' # for\nwhile match: match = greet()\n";
    assert_hints(&desk.part("main.py", source), &["ok"; 5]);
    let source = "def greet(): print('hi')\nfor x in [1]:\n greet()\n break\n";
    let wanted = [
        "ok",
        "forbids a `for` loop",
        "requires a `while` loop",
        "`break`. In main.py, line 4",
        "ok",
    ];
    assert_hints(&desk.part("main.py", source), &wanted);
    let source = "#include <stdio.h>\n#define STOP break\nvoid greet(void) { do { puts(\"hi\"); break; } while (1); }\n\
        int main(void) { greet(); }";
    let wanted = ["ok", "ok", "ok", "line 2", "`break` in `greet`"];
    assert_hints(&desk.part("main.c", source), &wanted);
}

#[test]
fn a_query_is_a_rule_and_goes_into_the_bundle() {
    let desk = desk_with(
        "['python', 'c']",
        &[
            "rules = { forbid = ['query:rules/nested.scm'] }",
            "rules = { require = ['query:lambda.scm'] }",
        ],
    );
    let nested = "; a loop inside a loop\n((for_statement) @inner (#inside? @inner for_statement))";
    desk.write("lab/rules/nested.scm", nested);
    desk.write("lab/lambda.scm", "(lambda) ; It needs no capture.");
    assert_hints(
        &desk.part("main.py", "for x in 'a': (lambda: print('hi'))()"),
        &["ok"; 3],
    );
    let in_c = desk.part(
        "main.c",
        "#include <stdio.h>\nint main(void) { puts(\"hi\"); }",
    );
    assert_eq!(in_c["groups"][2]["verdict"], "pending");

    desk.grader("bundle lab --out lab.zip").assert().success();
    desk.write("main.py", "for x in 'a':\n for y in 'b': print('hi')");
    let wanted = [
        "ok",
        "forbids a loop inside a loop. In main.py, line 2",
        "the pattern in lambda.scm",
    ];
    assert_hints(&desk.check("lab.zip main.py")["parts"][0], &wanted);
}

#[test]
fn reachable_blocks_count_only_if_all_leaks_do() {
    let desk = desk_with(
        "'c'",
        &["check = 'memory'", "check = 'memory'\nleaks = 'all'"],
    );
    let program = |ending: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint *kept;\nint main(void) {{\nkept = malloc(4);\n\
             getchar(); puts(\"hi\"); {ending} }}"
        )
    };
    assert_hints(&desk.part("main.c", program("free(kept);")), &["ok"; 3]);
    let wanted = [
        "ok",
        "ok",
        "line 5, memory is allocated that is never released",
    ];
    assert_hints(&desk.part("main.c", program("")), &wanted);
    let unset = "kept = realloc(kept, 8); if (kept[1] == 10) puts(\"bye\"); free(kept);";
    assert_hints(
        &desk.part("main.c", program(unset)),
        &["ok", "`realloc`", "`realloc`"],
    );
}

#[test]
#[ignore = "is slow: it builds C++ with the sanitizers three times"]
fn memory_from_new_starts_unset() {
    let desk = desk_with("'c++'", &["check = 'memory'\nleaks = 'all'"]);
    for (body, wanted) in [
        (
            "int *p = new int(); Node *n = new Node(1); n->next = 0;",
            "ok",
        ),
        (
            "int *p = new int; Node *n = new Node(1); n->next = 0;",
            "memory from `new`",
        ),
        (
            "int *p = new int(); Node *n = new Node(1);",
            "`next` gets no value from a constructor",
        ),
    ] {
        let source = format!(
            "#include <iostream>\nstruct Node {{ int value; Node *next; Node(int v) : value(v) {{}} }};\n\
             int main() {{ std::ios::sync_with_stdio(false); {body}\n\
             if (*p != 10 && !n->next) std::cout << \"hi\";\ndelete p; delete n; }}"
        );
        // What the first group sees depends on the unset memory, so any hint will do for it.
        assert_hints(&desk.part("main.cpp", source), &["", wanted]);
    }
}

#[test]
#[ignore = "is slow: it builds C++ with the sanitizers twice"]
fn a_member_that_a_constructor_leaves_out_is_unset_unless_the_language_zeroes_it() {
    let desk = desk_with("'c++'", &["check = 'memory'"]);
    let source = "#include <iostream>
        struct Sum { int total; bool is_open; Sum() { is_open = true; } };
        struct Count { int seen; Count() {} };
        struct Both { Count count; };
        struct Plain { int *p, n; Plain() = default; };
        struct Copy { int *items; int size; Copy() : items(grow()) {} int *grow() { size = 0; return 0; } };
        struct Row { int first, width; Row() : first(width = 0) {} };
        Sum global;
        int main() {
            static Sum kept;
            Sum local;
            local.total = 0;
            int sum = global.total + kept.total + local.total + Both().count.seen + Plain().n;
            sum += Copy().size + Row().width;
            if (sum == 0 && local.is_open) std::cout << \"hi\";
        }";
    assert_hints(&desk.part("main.cpp", source), &["ok", "ok"]);
    let unset = desk.part("main.cpp", source.replace("local.total = 0;", ""));
    assert_hints(&unset, &["", "line 2, `total` gets no value"]);
}

#[test]
fn an_operator_of_two_keywords_has_both() {
    let groups = [
        "rules = { require = ['keyword:in', 'keyword:not'] }",
        "rules = { require = ['keyword:is'] }",
    ];
    let desk = Desk::with_part("language = 'python'", &groups_of(&groups));
    assert_hints(
        &desk.part("a.py", "print(1 not in [])\n"),
        &["ok", "requires"],
    );
    assert_hints(
        &desk.part("a.py", "print(1 is not None)\n"),
        &["requires", "ok"],
    );
}

#[test]
fn a_macro_meets_a_requirement_only_where_it_is_used() {
    let desk = desk_with(
        "'c'",
        &[
            "rules = { require = ['for'] }",
            "rules = { require = ['keyword:break'] }",
            "rules = { require = ['for'], in = 'greet' }",
        ],
    );
    let head = "#include <stdio.h>\n#define STOP break\n#define ONCE(x) for (;;) { x; STOP; }\n\
        #pragma message for\n#ifdef ONCE\n#endif\nvoid greet(void);\nint main(void) { greet(); }\n";
    let unused = format!("{head}void greet(void) {{ puts(\"hi\"); }}");
    let wanted = ["ok", "requires", "requires", "requires"];
    assert_hints(&desk.part("main.c", unused), &wanted);
    let used = format!("{head}void greet(void) {{ ONCE(puts(\"hi\")); }}");
    assert_hints(&desk.part("main.c", used), &["ok"; 4]);
}

#[test]
fn a_class_is_graded_with_a_query() {
    let desk = desk_with("'python'", &["rules = { forbid = ['query:lambda.scm'] }"]);
    desk.write("lab/lambda.scm", "(lambda)")
        .write("class/student-a/main.py", "print('hi')")
        .write("class/student-b/main.py", "(lambda: print('hi'))()");
    desk.grader("class lab class --out out").assert().success();
    assert_eq!(desk.totals(), ["student-a=2", "student-b=1"]);
}
