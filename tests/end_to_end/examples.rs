//! Every example solution: its verdict, its hint on the smallest input, and that no fast path changes either.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Desk, repository};

struct Example {
    /// Below `solutions/`.
    name: String,
    /// What follows `grader check`.
    arguments: String,
}

fn examples(assignment: &str) -> Vec<Example> {
    let root = repository(&format!("cases/{assignment}/solutions"));
    let files = walkdir::WalkDir::new(&root)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let example = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        let part = name
            .split('/')
            .next()
            .filter(|first| first.starts_with("part"))
            .unwrap_or("main");
        Example {
            arguments: format!("{assignment} '{}' --part {part}", path.display()),
            name,
        }
    };
    files.filter(|path| path.is_file()).map(example).collect()
}

/// With a copy of each built-in assignment that looks for no lines, which would take most of these tests' time.
fn desk_without_lines() -> Desk {
    let desk = Desk::new();
    for name in ["dice", "rolling-dice", "tug-of-war"] {
        desk.grader(&format!("init {name} --from {name}"))
            .assert()
            .success();
        desk.fix_seed(name);
        desk.edit(
            &format!("{name}/assignment.toml"),
            "[policy]",
            "[policy]\nhints = 'none'",
        );
    }
    desk
}

fn failures(report: &Value) -> impl Iterator<Item = &Value> {
    report["parts"][0]["groups"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|group| group.get("failure"))
}

/// An example with its report.
type Graded = (Example, Value);

// Grading these takes minutes, so the tests share the reports.
static DICE: LazyLock<Vec<Graded>> = LazyLock::new(|| grade_all("dice"));
static ROLLING_DICE: LazyLock<Vec<Graded>> = LazyLock::new(|| grade_all("rolling-dice"));
static TUG_OF_WAR: LazyLock<Vec<Graded>> = LazyLock::new(|| grade_all("tug-of-war"));

fn grade_all(assignment: &str) -> Vec<Graded> {
    let desk = desk_without_lines();
    let grade = |example: Example| {
        let report = desk.check(&format!("./{}", example.arguments));
        (example, report)
    };
    examples(assignment).into_par_iter().map(grade).collect()
}

/// Checks each example's verdict, and returns the marks and hints of all for a snapshot.
fn summary_of(all: &[Graded]) -> String {
    let summary = |(example, report): &Graded| {
        let filed_under = Path::new(&example.name)
            .parent()
            .unwrap()
            .file_name()
            .unwrap()
            .to_str()
            .unwrap();
        assert_eq!(
            report["parts"][0]["verdict"], filed_under,
            "{}",
            example.name
        );
        assert_eq!(
            report["score"] == report["max_score"],
            filed_under == "accepted",
            "{}",
            example.name
        );

        let told = |failure: &Value| {
            let input = failure["input"]
                .as_str()
                .unwrap()
                .trim_end()
                .replace('\n', " ");
            let hint = failure["hint"].as_str().unwrap();
            format!(
                "  [{input}] {}: {}\n",
                failure["mistake"].as_str().unwrap(),
                hint
            )
        };
        format!(
            "{}: {}\n{}",
            example.name,
            report["score"],
            failures(report)
                .map(told)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect::<String>()
        )
    };
    all.iter().map(summary).collect()
}

/// The inputs one step below `input`: without one invalid value, without one die, or with one face fewer.
fn one_step_down(input: &str) -> Vec<String> {
    let words: Vec<_> = input.lines().map(str::to_owned).collect();
    let valid = |word: &String| {
        word.parse::<u8>()
            .ok()
            .filter(|value| (1..=12).contains(value))
    };
    let count_at = words.iter().position(|word| valid(word).is_some()).unwrap();
    let mut steps = Vec::new();
    for (at, word) in words.iter().enumerate().filter(|(at, _)| *at != count_at) {
        let mut without = [&words[..at], &words[at + 1..]].concat();
        let Some(faces) = valid(word) else {
            steps.push(without);
            continue;
        };
        if faces > 1 {
            steps.push([&words[..at], &[(faces - 1).to_string()], &words[at + 1..]].concat());
        }
        if let Some(count @ 2..) =
            valid(&words[count_at]).filter(|_| valid(&words[at - 1]).is_some())
        {
            without[count_at] = (count - 1).to_string();
            steps.push(without);
        }
    }
    steps.iter().map(|words| words.join("\\n")).collect()
}

#[test]
#[ignore = "takes minutes"]
fn dice() {
    insta::assert_snapshot!(summary_of(&DICE));
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn undefined_behaviour_in_a_dice_example_is_named_with_its_line() {
    let (desk, examples) = (Desk::new(), examples("dice"));
    for (file, finding) in [
        (
            "division-by-zero.cpp",
            r"line 18, (where )?a division by zero",
        ),
        (
            "vector-too-short.cpp",
            r"line 18, (where )?an index or a value is out of bounds",
        ),
        ("zero-accepted.cpp", r"line 38, (where )?a division by zero"),
        (
            "signed-overflow.cpp",
            r"line 35, (where )?a signed integer overflows",
        ),
    ] {
        let example = examples.iter().find(|example| example.name.ends_with(file));
        let report = desk.check(&example.unwrap().arguments);
        let finding = regex::Regex::new(finding).unwrap();
        assert!(finding.is_match(&report.to_string()), "{report:#}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_built_in_example_is_graded_alike_without_the_fast_paths() {
    let desk = desk_without_lines();
    for all in [&*DICE, &*ROLLING_DICE, &*TUG_OF_WAR] {
        all.par_iter().for_each(|(example, report)| {
            let plain = desk.check(&format!("./{} --no-fast-paths", example.arguments));
            assert_eq!(plain, *report, "{}", example.name);
        });
    }
}

#[test]
#[ignore = "takes minutes"]
fn no_dice_failure_could_be_shown_on_a_smaller_input() {
    let desk = desk_without_lines();
    let cannot_shrink = |(example, report): &Graded| {
        let shrunk =
            failures(report).filter(|failure| failure["mistake"] != "enumeration-too-slow");
        let found: BTreeSet<_> = shrunk
            .map(|failure| {
                (
                    failure["input"].as_str().unwrap(),
                    failure["mistake"].as_str().unwrap(),
                )
            })
            .collect();
        for (input, mistake) in found {
            let fails_so = |input: &str| {
                let report = desk.check(&format!("./{} --input '{input}'", example.arguments));
                failures(&report)
                    .next()
                    .filter(|failure| failure["mistake"] == mistake)
                    .map(|_| report["parts"][0]["verdict"].clone())
            };
            let verdict = fails_so(input);
            assert!(
                verdict.is_some(),
                "{}: {input:?} does not show {mistake}",
                example.name
            );
            for smaller in one_step_down(input) {
                assert_ne!(
                    fails_so(&smaller),
                    verdict,
                    "{}: {input:?} shrinks to {smaller}",
                    example.name
                );
            }
        }
    };
    DICE.par_iter().for_each(cannot_shrink);
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn rolling_dice() {
    insta::assert_snapshot!(summary_of(&ROLLING_DICE));
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn tug_of_war() {
    insta::assert_snapshot!(summary_of(&TUG_OF_WAR));
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn weather_and_the_starter_are_graded_alike_without_the_fast_paths() {
    let desk = Desk::new();
    for folder in ["cases/weather", "grader/builtins/starters/c-or-c++"].map(repository) {
        let entries = walkdir::WalkDir::new(folder.join("solutions"))
            .min_depth(2)
            .max_depth(2);
        let solutions: Vec<_> = entries
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .collect();
        assert!(!solutions.is_empty());
        for solution in solutions {
            let line = format!("'{}' '{}'", folder.display(), solution.display());
            let report = desk.check(&line);
            assert!(report["score"].is_number(), "{report:#}");
            assert_eq!(
                desk.check(&format!("{line} --no-fast-paths")),
                report,
                "{line}"
            );
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn the_fixed_cases_alone_catch_every_wrong_dice_example_so_no_seed_can_pass_one() {
    let desk = Desk::new();
    desk.grader("init fixed --from dice").assert().success();
    let settings = desk.read("fixed/assignment.toml");
    desk.write(
        "fixed/assignment.toml",
        settings
            .replace("\ngenerate", "\n# generate")
            .replace("[policy]", "[policy]\nhints = 'none'"),
    );
    examples("dice")
        .par_iter()
        .filter(|example| !example.name.contains("accepted/"))
        .for_each(|example| {
            let report = desk.check(&example.arguments.replacen("dice", "fixed", 1));
            assert!(report["score"].as_f64().unwrap() < 50.0, "{}", example.name);
        });
}

#[test]
fn no_example_solution_is_in_the_binaries() {
    let binary = std::fs::read(crate::support::GRADER).unwrap();
    let holds = |text: &str| {
        regex::bytes::Regex::new(&regex::escape(text))
            .unwrap()
            .is_match(&binary)
    };
    assert!(holds("# Probabilities of dice totals"));
    assert!(!holds("next[total + face] += ways[total]") && !holds("counts[die() + die()]++"));
}
