//! The steps of a failing program, and the questions that are made from such steps.

use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

const SETTINGS: &str = "format = 1\nname = 'lab'\n[build]\nlanguage = ['c', 'c++', 'python', 'java', 'javascript']\n\
    [[part]]\nid = 'main'\n[[part.group]]\nid = 'shown'\npoints = 5\n[[part.group.case]]\nstdin = '3'\nstdout = '6'\n\
    [[part.group]]\nid = 'secret'\npoints = 5\nhidden = true\n[[part.group.case]]\nstdin = '77'\nstdout = '3003'\n";

// Each program should add the numbers up to `n`, and adds their squares in line 4.
const PYTHON: &str = "n = int(input()); big = -7 ** 120;\ntotal = 0\nfor i in range(1, n + 1):\n    total += i * i  # <b>\nprint(total)\n";
const C: &str = "#include <stdio.h>\nint main() { int n, total = 0; scanf(\"%d\", &n);\n\
    for (int i = 1; i <= n; i++)\ntotal += i * i;\nprintf(\"%d\\n\", total); }\n";
const JAVA: &str = "public class Main { public static void main(String[] args) {\n\
    int n = new java.util.Scanner(System.in).nextInt(), total = 0;\n\
    for (int i = 1; i <= n; i++)\ntotal += i * i;\nSystem.out.println(total); } }\n";
const JAVASCRIPT: &str = "const n = Number(require('fs').readFileSync(0, 'utf8'))\nlet total = 0, zero = -0\n\
    for (let i = 1; i <= n; i++)\ntotal += i * i\nconsole.log(total)\n";

fn lab() -> Desk {
    let desk = Desk::new();
    desk.write("lab/assignment.toml", SETTINGS);
    desk
}

/// Asserts that only the visible failure has a trace, and that it shows each total. Returns the last step's values.
fn assert_traces_the_total(name: &str, source: &str) -> Value {
    let part = lab().part(name, source);
    let steps = part["groups"][0]["failure"]["trace"]
        .as_array()
        .expect(name);
    let of_line = steps.iter().filter(|step| step["line"] == 4);
    let totals: Vec<_> = of_line.map(|step| &step["values"]["total"]).collect();
    assert_eq!(totals, ["1", "5", "14"], "{name}");
    assert_eq!(part["groups"][1]["failure"]["trace"], Value::Null);
    steps[steps.len() - 1]["values"].clone()
}

#[test]
fn a_visible_failure_has_the_values_after_each_line() {
    let values = assert_traces_the_total("main.py", PYTHON);
    assert_eq!(values["big"], "-2580862109…5945672001 (102 digits)");
    assert_traces_the_total("main.c", C);
}

#[test]
#[ignore = "needs a JDK and Node.js"]
fn the_other_languages_have_the_same_steps() {
    let values = assert_traces_the_total("main.js", JAVASCRIPT);
    assert_eq!(values["zero"], "-0");
    assert_traces_the_total("main.cpp", C);
    assert_traces_the_total("Main.java", JAVA);
}

#[test]
fn a_call_in_c_has_steps_with_true_values() {
    let desk = Desk::new();
    desk.write(
        "lab/assignment.toml",
        "format = 1\nname = 'lab'\n[build]\nlanguage = 'c'\n[[part]]\nid = 'main'\n\
        [[part.group]]\nid = 'shown'\npoints = 5\n[[part.group.case]]\ncall = 'f(4)'\nreturns = '8'\n",
    );
    let source = "int f(int n) {\nchar counts[4] = {0, 2, 0, 1}, word[5] = \"ab\\0c\";\nint a[2];\n\
        a[1] = n;\nint luck = a[0];\nreturn n * n;\n}\n";
    let part = desk.part("main.c", source);
    let steps = part["groups"][0]["failure"]["trace"].as_array().unwrap();
    let values = &steps.last().unwrap()["values"];
    assert_eq!(values["counts"], "[0, 2, 0, 1]");
    assert_eq!(values["word"], "\"ab\"");
    assert_eq!(values["a"], "[?, 4]");
}

#[test]
fn a_program_that_behaves_differently_with_probes_has_no_trace() {
    let part = lab().part(
        "main.py",
        "size = len(open(__file__).read())\nprint(size)\n",
    );
    assert_eq!(part["groups"][0]["verdict"], "wrong_answer");
    assert_eq!(part["groups"][0]["failure"]["trace"], Value::Null);
}

#[test]
fn questions_have_their_answers_only_in_the_key_and_change_no_mark() {
    let desk = lab();
    desk.write("class/student-a/main.py", PYTHON);
    desk.write("class/student-b/main.py", "oops(");
    desk.grader("class lab class --out out --marks-only")
        .assert()
        .success();
    let results = desk.read("out/results.json");
    assert!(!results.contains("\"trace\""));

    let asked = desk.grader("ask out --out oral.html").assert().success();
    asked.stdout(contains(
        "student-b: none, because the program does not compile",
    ));
    let sheets = desk.read("oral.html");
    assert_eq!(sheets.matches("class=\"question\"").count(), 3);
    assert_has(&sheets, "# &lt;b&gt;");
    assert!(!sheets.contains("class=\"answer\"") && !sheets.contains("\n77"));
    let key = desk.read("oral-key.html");
    // The question is about the total after either the second step of the loop or its last.
    let answer = if key.contains("line 4 runs for the second time") {
        5
    } else {
        14
    };
    assert_has(&key, &format!("class=\"answer\">{answer}<"));
    assert_eq!(desk.read("out/results.json"), results);

    let over_the_report = desk.grader("ask out --out out/index.html").assert();
    over_the_report.code(2).stderr(contains("is not replaced"));
}
