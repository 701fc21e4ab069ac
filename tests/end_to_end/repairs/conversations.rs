//! A failing conversation with an interactor leads to a line.

use super::{lab, told};

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_conversation_leads_to_a_repair_or_to_a_crash() {
    let desk = lab(
        "c",
        "interactor = 'judge.py'",
        "case = [{ stdin = '4' }, { stdin = '9' }]",
    );
    let judge = "import sys\nnumber = int(open(sys.argv[1]).read())\nprint(number, flush=True)\nsys.exit(42 if sys.stdin.readline().strip() == str(number * number) else 43)\n";
    desk.write("lab/judge.py", judge);
    let with = |statement| {
        format!(
            "#include <stdio.h>\nint main(void) {{\n    int n, *volatile lost = 0;\n    scanf(\"%d\", &n);\n    {statement}\n}}\n"
        )
    };
    assert_eq!(
        told(&desk, "a.c", &with(r#"printf("%d\n", n + n);"#)),
        r#"5 repair printf("%d\n", n * n);"#
    );
    assert_eq!(
        told(&desk, "a.c", &with("if (n == 4) *lost = 1;")),
        "5 sanitizer"
    );
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn a_conversation_is_searched_though_the_program_talks_on_after_it() {
    let desk = lab(
        "c",
        "interactor = 'judge.py'\nseconds = 0.3",
        "case = [{ stdin = '4' }, { stdin = '9' }]",
    );
    let judge = "import sys\nnumber = int(open(sys.argv[1]).read())\nprint(number, flush=True)\nif sys.stdin.readline().strip() != str(number * number):\n    sys.exit(43)\nprint(0, flush=True)\nsys.exit(42)\n";
    desk.write("lab/judge.py", judge);
    let source = "#include <stdio.h>\nint main(void) {\n    int n;\n    while (scanf(\"%d\", &n), n)\n        printf(\"%900d\\n\", n + n);\n}\n";
    assert_eq!(
        told(&desk, "a.c", source),
        r#"5 repair printf("%900d\n", n * n);"#
    );
}
