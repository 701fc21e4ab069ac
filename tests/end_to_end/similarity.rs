//! Which submissions are listed as alike.

use serde_json::Value;

use crate::support::*;

const STARTER: &str = "def read_all(lines):\n    rows = [line.strip().split(',') for line in lines if line and line[0] != '#']\n    return {row[0]: [float(cell) for cell in row[1:]] for row in rows if len(row) > 1}\n";
const FUNCTIONS: [&str; 2] = [
    "def spread(values):\n    low, high = values[0], values[0]\n    for value in values[1:]:\n        if value < low - 0:\n            low = value\n        elif not value <= high:\n            high = value\n    return abs(high - low) * 1.0\n",
    "def show(values):\n    while len(values) % 7 != 3:\n        values = values + [spread(values) // 2]\n    print('result >>', values[-1], sep=' :: ')\n",
];

/// Grades the class, and gives the two names of each pair that is listed as alike.
fn pairs(desk: &Desk, flags: &str) -> Vec<String> {
    desk.grader(&format!("class lab class --out out --marks-only {flags}"))
        .assert()
        .success();
    let results: Value = serde_json::from_str(&desk.read("out/results.json")).unwrap();
    let mut pairs = Vec::new();
    for pair in results["similar"].as_array().unwrap() {
        let [a, b] = ["a", "b"].map(|side| pair[side].as_str().unwrap());
        pairs.push(format!("{a} {b}"));
    }
    pairs
}

#[test]
fn a_disguised_copy_stands_out_and_given_code_does_not() {
    let desk = Desk::with_sum("[build]\nlanguage = 'python'");
    let disguised = format!("# Mine\n{}\n\n{}", FUNCTIONS[1], FUNCTIONS[0])
        .replace("values", "xs")
        .replace("low", "a")
        .replace("    ", "\t");
    let own = [
        "print(5)\n",
        "import sys\nprint(sum(map(int, sys.stdin.read().split())))\n",
        "a, b = input().split()\nprint(int(a) + int(b))\n",
    ];
    desk.write("class/original.py", FUNCTIONS.concat())
        .write("class/copy.py", &disguised);
    desk.write("class/given-a.py", format!("{STARTER}{}", own[0]))
        .write("class/given-b.py", format!("{STARTER}{}", own[1]))
        .write("class/plain.py", own[2]);
    assert_eq!(pairs(&desk, ""), ["copy original", "given-a given-b"]);
    let totals = desk.totals();
    desk.write("lab/starter/main.py", STARTER);
    assert_eq!(pairs(&desk, ""), ["copy original"]);
    assert_eq!(desk.totals(), totals);
    assert_has(desk.read("out/index.html"), "elif not value &lt;= high");
    assert!(!desk.read("out/feedback/copy.html").contains("original"));

    std::fs::remove_file(desk.path("class/original.py")).unwrap();
    desk.write("2025/x.py", FUNCTIONS.concat())
        .write("2025/y.py", own[0]);
    assert_eq!(
        pairs(&desk, "--forget original --compare-with 2025"),
        ["copy 2025/x"]
    );
}

#[test]
fn starter_code_at_the_works_own_path_does_not_count_unless_it_is_the_reference() {
    let group = groups_of(&["case = [{ stdout = '5' }]"]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['src/main.py']\n{group}"),
    );
    for (student, source) in [
        ("student-a", format!("{STARTER}print(5)\n")),
        ("student-b", format!("{STARTER}n = 2\nprint(n + 3)\n")),
        ("student-c", FUNCTIONS[0].into()),
        ("student-d", FUNCTIONS[1].into()),
        ("student-e", "print(len('hello'))\n".into()),
    ] {
        desk.write(&format!("class/{student}/src/main.py"), source);
    }
    desk.write("lab/src/main.py", STARTER);
    assert_eq!(pairs(&desk, ""), [""; 0]);
    desk.edit(
        "lab/assignment.toml",
        "files =",
        "reference = 'src/main.py'\nfiles =",
    );
    assert_eq!(pairs(&desk, ""), ["student-a student-b"]);
}

#[test]
fn code_that_most_of_the_class_has_does_not_count() {
    let desk = Desk::with_sum("[build]\nlanguage = 'python'");
    for student in 0..8 {
        desk.write(
            &format!("class/s{student}.py"),
            format!("{STARTER}{}print({student})\n", FUNCTIONS[0]),
        );
    }
    assert_eq!(pairs(&desk, ""), [""; 0]);
}
