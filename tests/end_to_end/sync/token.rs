//! Where the token may go. `Lab::run` also checks each run's output, and each request, for it.

use super::lab::*;
use crate::stand_in::{Kind, StandIn, TOKEN};
use crate::support::*;

#[test]
fn the_token_is_in_no_file_and_in_no_student_s_environment() {
    let lab = Lab::new(Kind::Moodle, "");
    let right_without_a_token = "#include <stdio.h>\n#include <stdlib.h>\n\
        int main(void) { puts(getenv(\"GRADER_LMS_TOKEN\") ? \"0\" : \"5\"); }\n";
    lab.hand_in(1001, ON_TIME, right_without_a_token);
    lab.pull_and_grade();
    assert_eq!(lab.desk.totals(), ["1001=10"]);
    lab.run("class lab class --out out --marks-only --no-sandbox", 0);
    assert_eq!(lab.desk.totals(), ["1001=10"]);
    lab.push("--yes");
    for entry in walkdir::WalkDir::new(lab.desk.path(""))
        .into_iter()
        .flatten()
    {
        let bytes = std::fs::read(entry.path()).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&bytes).contains(TOKEN),
            "{entry:?}"
        );
    }
}

#[test]
fn a_missing_or_wrong_token_is_explained() {
    for kind in BOTH {
        let lab = Lab::new(kind, "");
        for (token, words) in [
            ("", "there is no token: set GRADER_LMS_TOKEN"),
            ("two words", "copy it again"),
            ("expired0", "does not accept the token"),
        ] {
            let mut command = lab.lms.grader(&lab.desk, &lab.line("pull URL --out class"));
            let output = command.env("GRADER_LMS_TOKEN", token).output().unwrap();
            assert_eq!(output.status.code(), Some(2));
            assert_has(printed(&output), words);
        }
        assert!(!lab.desk.path("class").exists());
    }
}

#[test]
fn the_token_goes_through_no_proxy_in_the_clear() {
    let lab = Lab::new(Kind::Canvas, "");
    let proxy = StandIn::start(Kind::Canvas);
    let mut command = lab.lms.grader(&lab.desk, &lab.line("pull URL --out class"));
    command
        .env("ALL_PROXY", proxy.site())
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    command.assert().success();
    assert_eq!(proxy.requests(), [""; 0]);
}

#[test]
fn the_token_does_not_follow_a_list_to_another_host() {
    let lab = Lab::new(Kind::Canvas, "");
    lab.lms.course().pages_lead_elsewhere = true;
    assert_has(
        lab.run("pull URL --out class", 2),
        "but the token goes only to",
    );
}

#[test]
fn a_canvas_token_that_hides_attempts_and_comments_is_refused() {
    let lab = Lab::graded(Kind::Canvas);
    lab.lms.course().drops_includes = true;
    for line in ["pull URL --out class", "push out URL --yes"] {
        assert_has(lab.run(line, 2), "Allow Include Parameters");
    }
    assert_eq!(lab.grades(), "- - - - -");
}
