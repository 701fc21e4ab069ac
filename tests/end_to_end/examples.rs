//! Every example solution: its verdict, its hint on the smallest input, and that no fast path changes either.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Desk, GRADER, repository};

struct Example {
    /// Its path below `solutions/`.
    name: String,
    /// What follows `grader check`, with the assignment's name first.
    arguments: String,
}

impl Example {
    /// The name of the folder that holds it, which is the verdict that it must get.
    fn filed_under(&self) -> &str {
        let folder = Path::new(&self.name).parent().unwrap();
        folder.file_name().unwrap().to_str().unwrap()
    }

    /// Checks it against the desk's copy of its assignment.
    fn check(&self, desk: &Desk, options: &str) -> Value {
        desk.check(&format!("./{} {options}", self.arguments))
    }
}

fn paths_in(walk: WalkDir) -> Vec<PathBuf> {
    let entries = walk.sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).collect()
}

fn examples(assignment: &str) -> Vec<Example> {
    let root = repository(&format!("cases/{assignment}/solutions"));
    let mut examples = Vec::new();
    for path in paths_in(WalkDir::new(&root)) {
        if !path.is_file() {
            continue;
        }
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        let (top_folder, _) = name.split_once('/').unwrap();
        let part = if top_folder.starts_with("part") {
            top_folder
        } else {
            "main"
        };
        let arguments = format!("{assignment} '{}' --part {part}", path.display());
        examples.push(Example { name, arguments });
    }
    examples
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
    let desk = Desk::with_built_in(assignment);
    let grade = |example: Example| {
        let report = example.check(&desk, "");
        (example, report)
    };
    examples(assignment).into_par_iter().map(grade).collect()
}

/// Checks each example's verdict, and returns the marks and hints of all for a snapshot.
fn summary_of(all: &[Graded]) -> String {
    let mut summary = String::new();
    for (example, report) in all {
        let name = &example.name;
        let verdict = example.filed_under();
        assert_eq!(report["parts"][0]["verdict"], verdict, "{name}");
        let has_full_marks = report["score"] == report["max_score"];
        assert_eq!(has_full_marks, verdict == "accepted", "{name}");

        summary += &format!("{name}: {}\n", report["score"]);
        let distinct_failures: BTreeSet<_> = failures(report).map(line_about).collect();
        summary.extend(distinct_failures);
    }
    summary
}

fn line_about(failure: &Value) -> String {
    let [input, mistake, hint] = ["input", "mistake", "hint"].map(|key| text_of(failure, key));
    let input = input.trim_end().replace('\n', " ");
    format!("  [{input}] {mistake}: {hint}\n")
}

fn text_of<'a>(failure: &'a Value, key: &str) -> &'a str {
    failure[key].as_str().unwrap()
}

/// The number of dice or of faces that `word` gives, if the assignment accepts it.
fn valid_number(word: &str) -> Option<u8> {
    let number = word.parse().ok()?;
    (1..=12).contains(&number).then_some(number)
}

/// The inputs one step below `input`: without one invalid value, without one die, or with one face fewer.
fn one_step_down(input: &str) -> Vec<String> {
    let words: Vec<_> = input.lines().map(str::to_owned).collect();
    let is_valid = |word: &String| valid_number(word).is_some();
    let count_at = words.iter().position(is_valid).unwrap();
    let count = valid_number(&words[count_at]).unwrap();

    let mut steps = Vec::new();
    for at in (0..words.len()).filter(|&at| at != count_at) {
        let mut without_word = words.clone();
        without_word.remove(at);
        let Some(faces) = valid_number(&words[at]) else {
            steps.push(without_word);
            continue;
        };
        if faces > 1 {
            let mut with_fewer_faces = words.clone();
            with_fewer_faces[at] = (faces - 1).to_string();
            steps.push(with_fewer_faces);
        }
        // A die that follows an invalid value cannot go alone, since that value would be left for the next.
        if count > 1 && is_valid(&words[at - 1]) {
            without_word[count_at] = (count - 1).to_string();
            steps.push(without_word);
        }
    }
    steps.iter().map(|words| words.join("\\n")).collect()
}

/// The example's verdict on `input` alone, if it makes that `mistake` there.
fn verdict_for(desk: &Desk, example: &Example, input: &str, mistake: &str) -> Option<Value> {
    let report = example.check(desk, &format!("--input '{input}'"));
    let makes_it = failures(&report).next()?["mistake"] == mistake;
    makes_it.then(|| report["parts"][0]["verdict"].clone())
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
    for (assignment, all) in [
        ("dice", &DICE),
        ("rolling-dice", &ROLLING_DICE),
        ("tug-of-war", &TUG_OF_WAR),
    ] {
        let desk = Desk::with_built_in(assignment);
        all.par_iter().for_each(|(example, report)| {
            let plain = example.check(&desk, "--no-fast-paths");
            assert_eq!(plain, *report, "{}", example.name);
        });
    }
}

#[test]
#[ignore = "takes minutes"]
fn no_dice_failure_could_be_shown_on_a_smaller_input() {
    let desk = Desk::with_built_in("dice");
    DICE.par_iter().for_each(|(example, report)| {
        let name = &example.name;
        let shown: BTreeSet<_> = failures(report)
            .map(|failure| (text_of(failure, "input"), text_of(failure, "mistake")))
            .filter(|(_, mistake)| *mistake != "enumeration-too-slow")
            .collect();
        for (input, mistake) in shown {
            let verdict = verdict_for(&desk, example, input, mistake);
            assert!(
                verdict.is_some(),
                "{name}: {input:?} does not show {mistake}"
            );
            for smaller in one_step_down(input) {
                let verdict_on_smaller = verdict_for(&desk, example, &smaller, mistake);
                assert_ne!(
                    verdict_on_smaller, verdict,
                    "{name}: {input:?} shrinks to {smaller}"
                );
            }
        }
    });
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
        let in_verdict_folders = WalkDir::new(folder.join("solutions"))
            .min_depth(2)
            .max_depth(2);
        let solutions = paths_in(in_verdict_folders);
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
    let desk = Desk::with_built_in("dice");
    desk.edit("dice/assignment.toml", "\ngenerate", "\n# generate");
    let mut wrong_examples = examples("dice");
    wrong_examples.retain(|example| example.filed_under() != "accepted");
    wrong_examples.par_iter().for_each(|example| {
        let report = example.check(&desk, "");
        assert!(report["score"].as_f64().unwrap() < 50.0, "{}", example.name);
    });
}

#[test]
fn no_example_solution_is_in_the_binaries() {
    let binary = std::fs::read(GRADER).unwrap();
    let holds = |text: &str| {
        regex::bytes::Regex::new(&regex::escape(text))
            .unwrap()
            .is_match(&binary)
    };
    assert!(holds("# Probabilities of dice totals"));
    assert!(!holds("next[total + face] += ways[total]"));
    assert!(!holds("counts[die() + die()]++"));
}
