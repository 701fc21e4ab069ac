//! A Kattis package's scoring is kept exactly, or refused by name.

use crate::imports::{assert_refused, failing, imported, package, score};
use crate::support::*;

const LEGACY: (&str, &str) = ("problem.yaml", "type: scoring");
const NEWER: (&str, &str) = (
    "problem.yaml",
    "problem_format_version: 2025-09\ntype: scoring",
);
const CASES: [&str; 5] = [
    "sample/1",
    "secret/a/1",
    "secret/a/2",
    "secret/b/1",
    "secret/b/2",
];

/// `marks` has the score of a right program, and then that of one which fails each of `CASES` alone.
#[track_caller]
fn assert_marks(files: &[(&str, &str)], marks: [u32; 6]) {
    let desk = package(files, &CASES);
    desk.grader("import p --out lab").assert().success();
    let scores = [0, 1, 2, 3, 4, 5].map(|number| score(&desk, &failing(&[number])));
    assert_eq!(scores, marks, "{}", desk.read("lab/assignment.toml"));
}

/// The files of a package in the newer format, with these settings for `secret` and for its groups `a` and `b`.
fn newer<'a>(secret: &'a str, a: &'a str, b: &'a str) -> [(&'a str, &'a str); 4] {
    [
        NEWER,
        ("data/secret/test_group.yaml", secret),
        ("data/secret/a/test_group.yaml", a),
        ("data/secret/b/test_group.yaml", b),
    ]
}

/// The files of a legacy package whose samples do not count, with these settings for `secret` and for both its groups.
fn legacy<'a>(secret: &'a str, groups: &'a str) -> [(&'a str, &'a str); 5] {
    [
        LEGACY,
        (
            "data/testdata.yaml",
            "on_reject: continue\ngrader_flags: ignore_sample",
        ),
        ("data/secret/testdata.yaml", secret),
        ("data/secret/a/testdata.yaml", groups),
        ("data/secret/b/testdata.yaml", groups),
    ]
}

#[test]
fn a_pass_fail_problem_needs_its_samples_too() {
    assert_marks(&[], [100, 0, 0, 0, 0, 0]);
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn each_aggregation_of_the_newer_format_is_kept() {
    assert_marks(&[NEWER], [100, 100, 75, 75, 75, 75]);
    assert_marks(
        &newer("", "max_score: 40", "max_score: 60\nscore_aggregation: sum"),
        [100, 100, 60, 60, 70, 70],
    );
    assert_marks(
        &newer("score_aggregation: min", "max_score: 100", "max_score: 100"),
        [100, 100, 0, 0, 0, 0],
    );
    assert_marks(
        &newer("score_aggregation: pass-fail\nmax_score: 7", "", ""),
        [7, 7, 0, 0, 0, 0],
    );
}

#[test]
fn require_pass_is_kept_through_the_groups_between() {
    let b = "max_score: 60\nscore_aggregation: sum\nrequire_pass: secret/a";
    assert_marks(
        &newer("", "max_score: 40\nrequire_pass: [sample]", b),
        [100, 0, 0, 0, 70, 70],
    );
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn on_reject_is_kept_for_cases_and_for_groups() {
    let whole = "accept_score: 50\ngrader_flags: min\non_reject: break";
    assert_marks(
        &legacy("grader_flags: accept_if_any_accepted", whole),
        [100, 100, 50, 50, 50, 50],
    );
    assert_marks(
        &legacy("on_reject: break\ngrader_flags: always_accept", whole),
        [100, 100, 0, 0, 50, 50],
    );
    let up_to_a_failure = "accept_score: 10\non_reject: break";
    assert_marks(
        &legacy("grader_flags: always_accept", up_to_a_failure),
        [40, 40, 20, 30, 20, 30],
    );
    // By default judging stops at a rejection, and samples earn points as other cases do.
    assert_marks(&[LEGACY], [5, 0, 1, 2, 3, 4]);
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn legacy_averages_and_minimums_are_kept() {
    assert_marks(
        &legacy("grader_flags: avg always_accept", "accept_score: 100"),
        [100, 100, 75, 75, 75, 75],
    );
    assert_marks(
        &legacy("grader_flags: min", "accept_score: 100"),
        [100, 100, 0, 0, 0, 0],
    );
}

#[test]
fn scoring_that_cannot_be_kept_is_refused_by_name() {
    let refused =
        |files: &[(&str, &str)], cause| assert_refused(&package(files, &CASES), "p", cause);
    refused(&legacy("grader_flags: max", ""), "`grader_flags: max`");
    refused(
        &legacy("grader_flags: min", "grader_flags: sum"),
        "`grader_flags: min`",
    );
    refused(
        &legacy("grader_flags: avg\non_reject: break", ""),
        "`on_reject: break`",
    );
    refused(&legacy("grader_flags: median", ""), "`median`");
    refused(&legacy("grading: custom", ""), "`grading: custom`");
    refused(&legacy("reject_score: 1", ""), "`reject_score: 1`");
    refused(&legacy("accept_score: many", ""), "`accept_score: many`");
    refused(&legacy("range: 0 3", ""), "`range: 0 3`");
    refused(&legacy("accept_score: 0", ""), "no submission can earn");
    let partial = "max_score: 100\nscore_aggregation: sum";
    refused(
        &newer("score_aggregation: min", partial, partial),
        "`score_aggregation: min`",
    );
    refused(
        &newer("", "max_score: 100", "max_score: 100"),
        "above the `max_score`",
    );
    refused(
        &newer("", "max_score: 10", ""),
        "data/secret/b is unbounded",
    );
    refused(
        &newer("", "max_score: 10\nrequire_pass: secret/b", "max_score: 10"),
        "no earlier group",
    );
    refused(
        &newer("static_validation_score: 5", "", ""),
        "`static_validation_score`",
    );
    refused(
        &newer("on_reject: break", "max_score: 1", "max_score: 1"),
        "different versions",
    );
    refused(
        &[("problem.yaml", "type: scoring\ngrading: {objective: min}")],
        "`objective: min`",
    );
    refused(
        &[("problem.yaml", "type: scoring\nvalidation: custom score")],
        "score.txt",
    );
    refused(&[("problem.yaml", "type: multi-pass")], "multi-pass");
    refused(
        &[("problem.yaml", "languages: [haskell]")],
        "`languages: haskell`",
    );
    refused(
        &[
            NEWER,
            (
                "output_validator/v.py",
                "open(folder + 'score_multiplier.txt', 'w')",
            ),
        ],
        "partial credit",
    );
    refused(
        &[(
            "data/secret/a/testdata.yaml",
            "output_validator_flags: case_sensitive",
        )],
        "validator flags",
    );
    refused(&[("data/secret/3.in", "")], "3.in has no .ans");
}

#[test]
fn a_package_of_only_samples_is_marked_by_them() {
    for problem in [("problem.yaml", ""), NEWER] {
        let desk = package(&[problem], &["sample/1", "sample/2"]);
        imported(&desk, "p");
        assert_eq!(
            [score(&desk, &failing(&[])), score(&desk, &failing(&[2]))],
            [100, 0]
        );
    }
}

#[test]
fn cases_shared_by_links_are_kept_and_a_broken_link_is_refused() {
    let link = |desk: &Desk, target: &str, path: &str| {
        std::os::unix::fs::symlink(target, desk.path(&format!("p/data/secret/{path}"))).unwrap();
    };
    let desk = package(&[NEWER], &["sample/1", "secret/a/1", "secret/b/1"]);
    link(&desk, "../b", "a/harder");
    link(&desk, "../../sample/1.in", "b/2.in");
    link(&desk, "../../sample/1.ans", "b/2.ans");
    imported(&desk, "p");
    // Two of the five secret cases are the sample: one by a link, and one by a link to the folder of that link.
    assert_eq!(score(&desk, &failing(&[1])), 60);

    let desk = package(&[], &CASES);
    link(&desk, "nowhere.in", "3.in");
    assert_refused(&desk, "p", "data/secret/3.in is needed for judging");
}

#[test]
fn a_folder_of_packages_is_not_taken_for_pairs() {
    assert_refused(&package(&[], &CASES), ".", "import each package by itself");
}
