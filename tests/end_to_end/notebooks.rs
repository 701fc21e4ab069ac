//! Notebooks: as programs, under Otter's and nbgrader's tests, and imported from those tools.

use serde_json::{Value, json};

use crate::support::*;

const PYTHON: &str = "language = 'python'";

fn code(source: &str) -> Value {
    json!({ "cell_type": "code", "source": source, "metadata": {}, "outputs": [] })
}

fn raw(source: &str) -> Value {
    json!({ "cell_type": "raw", "source": source, "metadata": {} })
}

fn with_nbgrader(mut cell: Value, metadata: Value) -> Value {
    cell["metadata"]["nbgrader"] = metadata;
    cell
}

/// The cell as it is saved after a run whose result was `text`.
fn showing(mut cell: Value, text: &str) -> Value {
    cell["outputs"] = json!([{ "output_type": "execute_result", "data": { "text/plain": text } }]);
    cell
}

fn notebook(cells: &[Value]) -> String {
    json!({ "cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2 }).to_string()
}

fn of_code(sources: &[&str]) -> String {
    let cells: Vec<_> = sources.iter().map(|source| code(source)).collect();
    notebook(&cells)
}

fn scores(part: &Value) -> Vec<Option<f64>> {
    let groups = part["groups"].as_array().unwrap();
    groups.iter().map(|group| group["score"].as_f64()).collect()
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn calls_suites_and_rules_reach_past_magics_and_cells_that_fail() {
    let groups = groups_of(&[
        "case = [{ call = 'double(2)', returns = '4' }]",
        "suite = 'test_lab.py'",
        "rules = { forbid = ['loop'] }",
        "case = [{ call = 'half(2)', returns = '1' }]",
        "case = [{ call = 'third(3)', returns = '1' }]",
        "case = [{ call = 'third(3)', raises = 'KeyError' }]",
    ]);
    let desk = Desk::with_part(PYTHON, &format!("files = ['lab.ipynb']\n{groups}"));
    let suite = unittest_of(&[("double", "lab.double(3) == 6")]);
    desk.write("lab/test_lab.py", format!("import lab\n{suite}"));
    let work = of_code(&[
        "%matplotlib inline\n!touch x\nprint(input())",
        "print('unfinished'",
        "%%time\ndef double(x):\n    return 2 * x",
        "def half(x):\n    return x / 0",
        "pass\n{}[1]\ndef third(x):\n    return x / 3",
    ]);
    let part = desk.part("lab.ipynb", work);
    assert_hints(
        &part,
        &[
            "ok",
            "ok",
            "ok",
            "lab.ipynb, cell 4, line 2",
            "cell 5, line 2",
            "it is never made",
        ],
    );
    let location = &part["groups"][3]["failure"]["location"];
    assert_eq!(location["cell"], 4);
    assert_eq!(location["line"], 2);
    assert_has(&part["notes"], "cell 2, line 1");
}

#[test]
fn a_notebook_is_a_whole_program_and_may_be_the_reference() {
    let groups = groups_of(&["case = [{ stdin = '2' }]"]);
    let desk = Desk::with_part(PYTHON, &format!("reference = 'model.ipynb'\n{groups}"));
    desk.write("lab/model.ipynb", of_code(&["print(int(input()) + 1)"]));
    let with_a_failing_cell = of_code(&["n = int(input())", "1 / 0", "print(1 + n)"]);
    assert_eq!(desk.part("a.ipynb", with_a_failing_cell)["score"], 1);
    assert_eq!(desk.part("a.ipynb", of_code(&["print(4)"]))["score"], 0);

    let damaged = desk.part("a.ipynb", r#"{"cells": [{"cell_"#);
    assert_eq!(damaged["verdict"], "missing");
    assert_has(
        &damaged["notes"],
        "it is a damaged notebook (it is cut short)",
    );
}

#[test]
fn an_imported_nbgrader_notebook_is_marked_by_the_authors_cells() {
    let answer = |source| {
        with_nbgrader(
            code(source),
            json!({ "grade_id": "answer", "solution": true }),
        )
    };
    let test = |id: &str, source| {
        with_nbgrader(
            code(source),
            json!({ "grade_id": id, "grade": true, "points": 2 }),
        )
    };
    let essay = json!({ "grade_id": "essay", "grade": true, "solution": true, "points": 3 });
    let desk = Desk::new();
    desk.write(
        "source/lab.ipynb",
        notebook(&[
            answer("def f(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION"),
            test("one", "two = 2\nassert f(two) == 4\n### BEGIN HIDDEN TESTS\nassert f(31) == 961\n### END HIDDEN TESTS"),
            test("two", "(f(two) == 4) + (f(3) == 9)"),
            with_nbgrader(code("'an essay'"), essay),
        ]),
    );
    desk.grader("import source/lab.ipynb --out lab")
        .assert()
        .success();
    desk.grader("verify lab").assert().success();
    for path in ["lab/starter/lab.ipynb", "lab/tests/two.ipynb"] {
        let text = desk.read(path);
        assert!(!text.contains("961") && !text.contains("x * x"), "{text}");
    }

    let right = notebook(&[answer("def f(x):\n    return x ** 2")]);
    assert_eq!(
        scores(&desk.part("lab.ipynb", right)),
        [Some(0.0), Some(2.0), Some(2.0), None]
    );
    let wrong = notebook(&[
        answer("def f(x):\n    return x + 2"),
        test("one", "pass"),
        test("two", "2"),
    ]);
    assert_eq!(
        scores(&desk.part("lab.ipynb", wrong)),
        [Some(0.0), Some(0.0), Some(1.0), None]
    );
}

#[test]
fn an_imported_otter_question_is_tested_where_it_is_checked() {
    let desk = Desk::new();
    desk.write(
        "source/lab.ipynb",
        notebook(&[
            raw("# BEGIN QUESTION\nname: q1\npoints: 4"),
            raw("# BEGIN SOLUTION"),
            code("x = 6 * 7 # SOLUTION"),
            raw("# END SOLUTION"),
            raw("# BEGIN TESTS"),
            showing(code("x % 2"), "0"),
            showing(code("\"\"\" # BEGIN TEST CONFIG\npoints: 3\nhidden: true\n\"\"\" # END TEST CONFIG\nx"), "42"),
            raw("# END TESTS"),
            raw("# END QUESTION"),
            code("x = None"),
        ]),
    );
    desk.grader("import source --out lab").assert().success();
    desk.grader("verify lab").assert().success();
    assert!(!desk.read("lab/starter/lab.ipynb").contains("6 * 7"));

    let marks_for = |answer: &str| {
        let start = "import otter\ngrader = otter.Notebook()";
        let work = of_code(&[start, answer, "grader.check('q1')", "x = 42"]);
        scores(&desk.part("lab.ipynb", work))
    };
    assert_eq!(marks_for("x = 42"), [Some(1.0), Some(3.0)]);
    assert_eq!(marks_for("x = 2"), [Some(1.0), Some(0.0)]);
    assert_eq!(marks_for("x = ("), [Some(0.0), Some(0.0)]);
}

#[test]
fn an_older_otter_test_sees_the_variables_as_they_are_at_its_check() {
    let desk = Desk::with_part(PYTHON, &groups_of(&["suite = 'tests'"]));
    let test = "test = {'name': 'q1', 'points': 1, 'suites': [{'cases': [{'code': '>>> x\\n42', 'hidden': False}]}]}";
    desk.write("lab/tests/q1.py", test);
    let start = "import otter\ngrader = otter.Notebook()";
    for (cells, score) in [
        (["", "x = 42\ngrader.check('q1')\nx = 0"], 1),
        (["", "x = 0\ngrader.check('q1')\nx = 42"], 0),
        (["n = 0\nwhile n < 1:\n    n *= 2", "x = 42"], 1),
    ] {
        let part = desk.part("lab.ipynb", of_code(&[start, cells[0], cells[1]]));
        assert_eq!(part["score"], score, "{part:#}");
    }
}

#[test]
fn two_otter_notebooks_both_get_a_file_that_they_share() {
    let desk = Desk::new();
    let source = notebook(&[
        raw("# ASSIGNMENT CONFIG\nautograder_files: [secret.txt]"),
        raw("# BEGIN QUESTION\nname: q1\npoints: 1"),
        raw("# BEGIN SOLUTION"),
        code("x = 42 # SOLUTION"),
        raw("# END SOLUTION"),
        raw("# BEGIN TESTS"),
        showing(
            code("# HIDDEN\nx == int(open('secret.txt').read())"),
            "True",
        ),
        raw("# END TESTS"),
        raw("# END QUESTION"),
    ]);
    desk.write("source/secret.txt", "42");
    for name in ["first", "second"] {
        desk.write(&format!("source/{name}.ipynb"), &source);
        desk.write(&format!("work/{name}.ipynb"), of_code(&["x = 42"]));
    }
    desk.grader("import source --out lab").assert().success();
    assert_eq!(desk.check("lab work")["score"], 2.0);
}

#[test]
fn code_that_a_cell_writes_to_a_file_is_held_to_the_rules_and_placed_by_its_cell() {
    let groups = groups_of(&[
        "case = [{ call = 'half(8)', returns = '4' }]",
        "case = [{ call = 'half(None)', returns = '0' }]",
        "rules = { forbid = ['while'] }",
        "rules = { require = ['while'] }",
    ]);
    let written = "%%writefile h.py\ndef half(x):\n    while x > 0:\n        return x // 2";
    let work = of_code(&[written, "from h import half"]);
    let part = Desk::with_part(PYTHON, &groups).part("lab.ipynb", work);
    assert_hints(&part, &["ok", "cell 1, line 3", "cell 1, line 3", "ok"]);
}

#[test]
fn prompts_the_last_result_and_endless_asking_do_no_harm() {
    let groups = groups_of(&["case = [{ call = 'half(8)', returns = '4' }]"]);
    let work = of_code(&[
        "while True:\n    try: n = int(input()); break\n    except: print('again')",
        "1 + 1",
        "None",
        "two = _",
        ">>> def half(x):\n...     return x // two",
    ]);
    let part = Desk::with_part(PYTHON, &groups).part("lab.ipynb", work);
    assert_hints(&part, &["ok"]);
}
