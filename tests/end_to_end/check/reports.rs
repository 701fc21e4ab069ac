//! Each kind of report that `grader check` prints.

use crate::support::*;

/// A fingerprint changes with every edit of its assignment, so snapshots leave it out.
fn without_fingerprint(report: &str) -> String {
    let fingerprint = regex::Regex::new(r#"(fingerprint"?: "?)[0-9a-f]{8}"#).unwrap();
    fingerprint.replace_all(report, "${1}[hash]").into_owned()
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn each_kind_of_text_report_is_as_its_snapshot() {
    let desk = Desk::new();
    for (name, solution) in [
        ("accepted", "part1/accepted/convolution"),
        ("zero_for_format", "part1/wrong_format/no-alignment"),
        ("wrong_answer", "part1/wrong_answer/missing-total"),
        ("validation", "part2/wrong_answer/fraction-accepted"),
        ("crash", "part1/runtime_error/division-by-zero"),
        ("too_slow", "part2/time_limit/enumeration"),
        ("flood", "part2/output_limit/one-refused"),
        ("compile_error", "part1/compile_error/missing-semicolon"),
    ] {
        let part = solution.split('/').next().unwrap();
        let text = desk
            .write(&format!("{part}.cpp"), example(solution))
            .stdout(&format!("check dice {part}.cpp --part {part}"));
        assert!(
            text.lines()
                .all(|line| line.chars().count() <= 80 || line.contains("grader check")),
            "{text}"
        );
        insta::assert_snapshot!(name, without_fingerprint(&text));
    }
    let flat = repository("cases/rolling-dice/solutions/wrong_answer/flat.c");
    desk.write("main.c", std::fs::read(flat).unwrap());
    let text = desk.stdout("check rolling-dice main.c");
    insta::assert_snapshot!("statistics", without_fingerprint(&text));

    desk.write("part1.docx", "PK\x03\x04");
    let text = desk.stdout("check dice part1.docx --part part1");
    insta::assert_snapshot!("missing", without_fingerprint(&text));
}

#[test]
fn each_format_hides_a_hidden_group() {
    let desk = Desk::with_echo();
    desk.write("main.c", echo(0));
    for format in ["text", "json", "junit", "gradescope"] {
        let report = desk.stdout(&format!("check lab main.c --format {format}"));
        assert!(!report.contains("987654"), "{report}");
        insta::assert_snapshot!(format!("format_{format}"), without_fingerprint(&report));
    }
    assert_has(desk.stdout("check lab main.c --show-hidden"), "987654");
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn the_printed_command_reproduces_the_failure() {
    let desk = Desk::new();
    let report = desk
        .write("it's 2.cpp", example("part2/wrong_answer/only-one-retry"))
        .check("dice \"it's 2.cpp\" --part part2");
    let command = failure(&report)["reproduce"].as_str().unwrap();
    let again = desk.check(command.strip_prefix("grader check").unwrap());
    assert_eq!(failure(&again)["case"], "typed");
    for key in ["input", "hint"] {
        assert_eq!(failure(&again)[key], failure(&report)[key]);
    }
}

#[test]
fn colour_follows_the_environment() {
    let desk = Desk::with_echo();
    let has_colour = |variables: &[&str]| {
        desk.write("main.c", echo(0))
            .grader("check lab main.c")
            .envs(variables.iter().map(|name| (name, "1")))
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!has_colour(&[]));
}

#[test]
fn a_students_text_cannot_command_a_terminal_or_an_actions_log() {
    let desk = Desk::with_echo();
    desk.write("main.c", "#include <stdio.h>\nint main(void) { fwrite(\"::error::x ```\\n\\033[2J\\0\\377 ##[group]\\n\", 1, 31, stdout); }");
    let run = |format: &str| {
        let mut command = desk.grader(&format!("check lab main.c --format {format}"));
        let output = command
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_STEP_SUMMARY", desk.path("summary.md"))
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let text = run("text");
    assert!(text.starts_with("::stop-commands::"));
    assert_has(text, r"\x1b[2J\x00\xff");
    for report in ["json", "junit", "gradescope"].map(run) {
        assert!(
            report.contains("group]") && !report.contains("##["),
            "{report}"
        );
    }
    assert_has(desk.read("summary.md"), "## lab: 0/10");
    assert_has(desk.read("summary.md"), "\n````text\n");
}
