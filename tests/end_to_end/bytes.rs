//! A program gets its input as stored, and an assignment's programs get its declared files and no others.

use predicates::str::contains;

use crate::support::*;

const COPY: &str =
    "#include <stdio.h>\nint main(void) { int c; while ((c = getchar()) != EOF) putchar(c); }";
const COUNT: &str = "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != EOF) n++; printf(\"%d\\n\", n); }";

#[test]
fn input_is_as_stored_but_for_its_encoding_mark_and_line_ends() {
    let desk = Desk::with_echo();
    desk.write("lab/data/main/secret/a.ans", "7")
        .write("count.c", COUNT);
    let inputs = [
        (b"abc".to_vec(), 3),
        (b"\xff\0\xe9\r".into(), 4),
        ("\u{feff}a\r\nb".into(), 3),
        (utf16("é\r\n"), 3),
        (Vec::new(), 0),
    ];
    for (index, (input, length)) in inputs.iter().enumerate() {
        desk.write(&format!("lab/data/main/one/{index}.in"), input)
            .write(
                &format!("lab/data/main/one/{index}.ans"),
                length.to_string(),
            );
    }
    assert_eq!(
        desk.write("lab/data/main/one/a.ans", "2")
            .check("lab count.c")["score"],
        10
    );
    desk.grader("cases lab --out cases").assert().success();
    assert_eq!(
        std::fs::read(desk.path("cases/main/one/1.in")).unwrap(),
        inputs[1].0
    );
}

#[test]
fn bytes_pass_through_the_reference_the_snapshot_and_the_printed_command() {
    let desk = Desk::with_echo();
    desk.edit(
        "lab/assignment.toml",
        "id = 'main'",
        "id = 'main'\nreference = 'copy.c'",
    )
    .write("lab/copy.c", COPY);
    desk.write("lab/data/main/one/b.in", b"caf\xe9").write(
        "wrong.c",
        COPY.replace("putchar(c)", "putchar(c - (c > 127))"),
    );
    assert_eq!(desk.check("lab lab/copy.c")["score"], 10);
    let report = desk.check("lab wrong.c");
    assert_eq!(
        [&failure(&report)["expected"], &failure(&report)["actual"]],
        [r"caf\xe9", r"caf\xe8"]
    );
    assert_has(&failure(&report)["reproduce"], "--group one");

    desk.grader("verify lab --accept").assert().success();
    for changed in [&b"caf\xe8"[..], b"caf\xe9\n"] {
        desk.write("lab/data/main/one/b.in", changed)
            .grader("verify lab")
            .assert()
            .code(1);
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn one_list_decides_what_is_read_what_is_cached_and_what_is_zipped() {
    let desk = Desk::with_echo();
    desk.edit(
        "lab/assignment.toml",
        "id = 'main'",
        "id = 'main'\nchecker = 'sh tools/check.sh'",
    )
    .write(
        "lab/tools/check.sh",
        "cd $(dirname $0); cat ../private*/* && exit 1; exit $(cat status ../tables/none)",
    )
    .write("lab/tools/status", "42")
    .write("lab/tables/none", "")
    .write("lab/private-class/student-a.c", echo(0))
    .write("lab/private-class/student-b.c", echo(0))
    .write("lab/export.csv", "");
    let grade = || {
        desk.grader_alone("class lab lab/private-class --out out")
            .assert()
            .success()
    };
    grade();
    desk.write("lab/private-class/student-b.c", echo(4));
    grade()
        .stdout(contains("(1 from the cache)"))
        .stdout(contains("No mark changed"));
    desk.write("lab/tools/status", "43");
    grade().stdout(contains("student-a: 10 -> 0"));

    // The first bytes of an x86-64 program stand in for the grader, which would take seconds to compress.
    desk.write("grader", elf_header());
    desk.grader("gradescope lab --out a.zip --grader grader")
        .assert()
        .success();
    let names = desk.names_in_zip("a.zip");
    let beside_the_cases: Vec<_> = names
        .iter()
        .filter_map(|name| name.strip_prefix("assignment/"))
        .filter(|name| !name.starts_with("data/"))
        .collect();
    assert_eq!(
        beside_the_cases,
        [
            "assignment.toml",
            "tables/none",
            "tools/check.sh",
            "tools/status"
        ]
    );
}
