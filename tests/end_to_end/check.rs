//! `grader check`: what it takes, its policies, and each kind of report.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::*;

fn right_parts() -> [String; 2] {
    ["part1/accepted/convolution", "part2/accepted/selection"].map(example)
}

/// A fingerprint changes with every edit of its assignment, so snapshots leave it out.
fn without_fingerprint(report: &str) -> String {
    let fingerprint = regex::Regex::new(r#"(fingerprint"?: "?)[0-9a-f]{8}"#).unwrap();
    fingerprint.replace_all(report, "${1}[hash]").into_owned()
}

fn scores(report: &Value) -> Value {
    report["parts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|part| part["score"].clone())
        .collect()
}

#[test]
fn files_folders_and_zips_find_their_parts() {
    let (desk, [one, two]) = (Desk::new(), right_parts());
    desk.write("a/Part 1.CPP", &one)
        .write("a/-l'été \"q2\".cpp", &two)
        .write("a.zip", zip(&[("w/p1.cpp", &one), ("w/p2.cpp", &two)]));
    for paths in ["a", "a.zip", "'a/Part 1.CPP' a.zip"] {
        desk.grader(&format!("check dice {paths}"))
            .assert()
            .success()
            .stdout(contains("100/100"));
    }
    let alone = desk.check("dice 'a/Part 1.CPP'");
    assert_eq!(
        (scores(&alone), &alone["parts"][1]["verdict"]),
        (json!([50, 0]), &json!("missing"))
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn names_that_do_not_tell_are_matched_by_the_samples() {
    let (desk, [one, _]) = (Desk::new(), right_parts());
    desk.write("a/Source.cpp", example("part2/wrong_answer/not-reduced"))
        .write("b/Source.cpp", one);
    let report = desk.check("dice a b");
    assert_eq!(report["parts"][0]["files"], json!(["b/Source.cpp"]));
    assert_has(&report["parts"][1]["notes"], "matched by the samples");
}

#[test]
fn commands_and_executables_are_graded() {
    let desk = Desk::new();
    for (assignment, part, command) in [
        ("dice", "part2", "part2"),
        ("rolling-dice", "main", "rolling-dice"),
        ("tug-of-war", "main", "tug-of-war"),
    ] {
        desk.grader(&format!(
            "check {assignment} --seed 9 --part {part} -- '{REFERENCE}' {command}"
        ))
        .assert()
        .success();
    }
    desk.write("a.cpp", &right_parts()[0]);
    assert!(
        desk.process("g++", "-o part1 a.cpp")
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(desk.check("dice part1 --part part1")["score"], 50);
}

#[test]
fn an_executable_seeded_from_the_real_clock_keeps_its_marks() {
    let (desk, source) = (
        Desk::new(),
        repository("cases/rolling-dice/solutions/accepted/plain.c"),
    );
    assert!(
        desk.process("gcc", &format!("-o rolls '{}'", source.display()))
            .status()
            .unwrap()
            .success()
    );
    let report = desk.check("rolling-dice rolls");
    assert_eq!(report["score"], 100);
    assert_has(&report["parts"][0]["flags"], "could not be decided");
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn each_kind_of_text_report() {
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
    desk.write(
        "main.c",
        std::fs::read(repository(
            "cases/rolling-dice/solutions/wrong_answer/flat.c",
        ))
        .unwrap(),
    );
    insta::assert_snapshot!(
        "statistics",
        without_fingerprint(&desk.stdout("check rolling-dice main.c"))
    );
    insta::assert_snapshot!(
        "missing",
        without_fingerprint(
            &desk
                .write("part1.docx", "PK\x03\x04")
                .stdout("check dice part1.docx --part part1")
        )
    );
}

#[test]
fn each_machine_format_hides_a_hidden_group() {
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
    assert!(
        ["input", "hint"]
            .iter()
            .all(|key| failure(&again)[key] == failure(&report)[key])
    );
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
    assert!(
        has_colour(&["CLICOLOR_FORCE"])
            && !has_colour(&["CLICOLOR_FORCE", "NO_COLOR"])
            && !has_colour(&[])
    );
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn policies_change_the_mark() {
    for (solution, old, new, score) in [
        (
            "wrong_format/no-alignment",
            "zeroes = \"samples\"",
            "zeroes = \"never\"",
            json!(30),
        ),
        (
            "wrong_format/ordinal-11st",
            "zeroes = \"samples\"",
            "zeroes = \"anywhere\"",
            json!(0),
        ),
        (
            "accepted/exit-status",
            "status = \"note\"",
            "status = \"fail\"",
            json!(0),
        ),
        (
            "accepted/windows-line-ends",
            "\"visible\"",
            "\"exact\"",
            json!(0),
        ),
        (
            "wrong_format/spaces-around-slash",
            "\"visible\"",
            "\"tokens\"",
            json!(0),
        ),
        (
            "wrong_format/left-aligned",
            "\"visible\"",
            "\"tokens\"",
            json!(50),
        ),
    ] {
        let desk = Desk::new();
        desk.write("a.cpp", example(&format!("part1/{solution}")))
            .grader("init ours --from dice")
            .assert()
            .success();
        // The search for a line would take most of the time, and it changes no mark.
        desk.edit(
            "ours/assignment.toml",
            "[policy]",
            "[policy]\nhints = 'none'",
        );
        assert_eq!(
            desk.edit("ours/assignment.toml", old, new)
                .check("ours a.cpp --part part1")["score"],
            score,
            "{new}"
        );
    }
    let desk = Desk::with_echo();
    desk.write("lab/data/main/one/b.in", "2")
        .write("lab/data/main/one/b.ans", "2")
        .write("main.c", echo(4));
    assert_eq!(desk.check("lab main.c")["score"], 0);
    assert_eq!(
        desk.edit(
            "lab/assignment.toml",
            "[[part]]",
            "[policy]\nmarks = 'case'\n[[part]]"
        )
        .check("lab main.c")["score"],
        2
    );
}

#[test]
fn a_fault_of_ours_is_no_zero() {
    let desk = Desk::with_echo();
    let mut no_compiler = desk
        .write("main.c", echo(10))
        .grader("check lab main.c --format json");
    no_compiler
        .env("CC", "no-such-compiler")
        .assert()
        .code(2)
        .stderr(contains("apt install g++"));
    assert_eq!(report(&mut no_compiler)["score"], Value::Null);
    desk.grader("check lab main.c")
        .env("CC", "false")
        .assert()
        .code(2)
        .stderr(contains("cannot build a right program"));
    let bad_flag = desk
        .edit(
            "lab/assignment.toml",
            "[[part]]",
            "[build]\nc_flags = ['-fno-such-flag']\n[[part]]",
        )
        .check("lab main.c");
    assert_eq!(bad_flag["parts"][0]["verdict"], "grader_error");
}

#[test]
fn wrong_calls_name_their_cause() {
    let desk = Desk::new();
    desk.write("a.cpp", "").write("a.zip", "not a zip");
    for (line, cause) in [
        ("check dise a.cpp", "did you mean `dice`?"),
        ("check dice b.cpp", "cannot read b.cpp"),
        ("check dice a.zip", "it is not a zip"),
        ("check dice a.cpp --part 3", "it has part1, part2"),
        ("check dice -- true", "--part part1"),
        (
            "check dice a.cpp --part part1 --input 13",
            "the reference refuses this input",
        ),
    ] {
        desk.grader(line).assert().code(2).stderr(contains(cause));
    }
}

#[test]
fn cases_follow_the_seed_and_the_rulings() {
    let desk = Desk::new();
    let inputs = |seed: u64, part: &str| {
        desk.grader(&format!("cases dice --out {seed} --seed {seed}"))
            .assert()
            .success();
        let files = walkdir::WalkDir::new(desk.path(&format!("{seed}/{part}")))
            .sort_by_file_name()
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        files
            .filter(|path| path.extension().is_some_and(|end| end == "in"))
            .map(|path| (std::fs::read_to_string(&path).unwrap(), path))
            .collect::<Vec<_>>()
    };
    for (seed, (part, most)) in
        (1..=5).flat_map(|seed| [(seed, ("part1", 1e6)), (seed, ("part2", 1e4))])
    {
        let cases = inputs(seed, part);
        assert!(cases.len() >= 100);
        for (input, path) in cases {
            let valid = input
                .lines()
                .filter_map(|line| line.parse::<u8>().ok())
                .filter(|value| (1..=12).contains(value));
            let is_large =
                path.ends_with("three-digit-total.in") || path.parent().unwrap().ends_with("speed");
            assert!(
                valid.skip(1).map(f64::from).product::<f64>()
                    <= if is_large { f64::from(i32::MAX) } else { most },
                "{path:?}"
            );
        }
    }
    let texts = |seed| {
        inputs(seed, "part1")
            .into_iter()
            .map(|(input, _)| input)
            .collect::<Vec<_>>()
    };
    assert!(texts(1) == texts(1) && texts(1) != texts(2));
    insta::assert_snapshot!("list", desk.stdout("list") + &desk.stdout("list dice"));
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

#[test]
fn the_cache_keeps_to_its_limit_and_can_be_cleared() {
    let desk = Desk::with_echo();
    desk.write("main.c", echo(10))
        .write("cache/mine.txt", "kept");
    let is_empty = || {
        String::from_utf8(desk.grader_alone("cache").output().unwrap().stdout)
            .unwrap()
            .contains("holds 0.0 MiB")
    };
    desk.grader_alone("check lab main.c")
        .env("GRADER_CACHE_MIB", "0")
        .assert()
        .success();
    assert!(is_empty());
    desk.grader_alone("check lab main.c").assert().success();
    assert!(!is_empty());
    desk.grader_alone("cache clear").assert().success();
    assert!(is_empty() && desk.read("cache/mine.txt") == "kept");
}

#[test]
fn every_command_has_examples_and_completions() {
    let desk = Desk::new();
    let completions = desk.stdout("completions bash");
    for command in [
        "check",
        "class",
        "list",
        "cases",
        "init",
        "verify",
        "gradescope",
        "doctor",
        "cache",
        "completions",
    ] {
        assert_has(
            desk.stdout(&format!("{command} --help")),
            &format!("\n  grader {command}"),
        );
        assert_has(&completions, &format!("grader,{command})"));
    }
}
