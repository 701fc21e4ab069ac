//! The built-in assignments, on programs that are unusual in one way.

use serde_json::Value;

use crate::support::*;

const ROLLING: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <time.h>
void show(int counts[]) { for (int t = 2; t <= 12; t++) printf("%2d %6d\n", t, counts[t]); }
int main(void) {
    char again = 'y';
    srand(time(0));
    do {
        int n, counts[13] = {0};
        printf("Rolls: \n");
        scanf("%d", &n);
        for (int i = 0; i < n; i++) { int t = rand() % 6 + rand() % 6 + 2; counts[t]++; }
        show(counts);
    } while (0);
}
"#;

fn rolling(edits: &[(&str, &str)]) -> Value {
    let desk = Desk::with_built_in("rolling-dice");
    desk.write("main.c", ROLLING);
    for (old, new) in edits {
        desk.edit("main.c", old, new);
    }
    desk.check("./rolling-dice main.c")
}

#[test]
fn a_blank_after_an_include_hides_no_rule() {
    let edits = [
        ("<stdio.h>", "<stdio.h> "),
        ("<time.h>", "<time.h>\n#define UNUSED \nint counts[13];"),
        ("int counts[])", "void)"),
        (", counts[13] = {0}", ""),
        ("show(counts)", "show()"),
    ];
    assert_eq!(rolling(&edits)["score"], 90);
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn the_first_table_of_a_program_that_asks_again_is_judged() {
    for ending in [
        r#"printf("Again (y/n)? "); scanf(" %c", &again); } while (again == 'y');"#,
        "} while (1);",
    ] {
        let report = rolling(&[("} while (0);", ending), ("int n,", "static int n; int")]);
        assert_eq!(report["score"], 100, "{report:#}");
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_wrong_number_of_fair_rolls_costs_the_count_alone() {
    for (edit, mistake) in [
        (("i < n", "i < 36000"), "number-of-rolls-ignored"),
        (("i < n", "i < 100000"), "number-of-rolls-ignored"),
        (("i < n", "i < 2 * n"), "too-many-rolls"),
        (("i < n", "i < n + n / 10 + 2"), "counts-do-not-add-up"),
    ] {
        let report = rolling(&[edit]);
        assert_eq!(
            (&report["score"], &failure(&report)["mistake"]),
            (&80.into(), &mistake.into()),
            "{edit:?}"
        );
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn the_table_is_found_and_shown_after_a_log_of_rolls() {
    let log = (
        "counts[t]++;",
        r#"counts[t]++; printf("%d %d\n", i + 1, t);"#,
    );
    assert_eq!(rolling(&[log])["score"], 100);
    let report = rolling(&[log, ("i < n", "i < n + n / 100")]);
    assert_eq!(report["score"], 80);
    assert_has(&failure(&report)["actual"], "earlier lines]");
    assert_has(&failure(&report)["actual"], "\\n12   ");
}

#[test]
fn the_row_that_is_out_of_line_is_named() {
    let report = rolling(&[(r#""%2d %6d\n""#, r#"t == 2 ? "%2d %9d\n" : "%2d %6d\n""#)]);
    assert_has(&failure(&report)["hint"], "the count for 2 is out of line");
}

#[test]
#[ignore = "is slow: it compiles much C++"]
fn a_slip_in_padding_costs_alignment_alone() {
    let source = example("part2/accepted/selection");
    let desk = Desk::with_built_in("dice");
    for rule in [
        "most > 100 ? 3 : most > 10 ? 2 : 1",
        "most > 100 ? 3 : most > 9 ? 2 : 1",
    ] {
        let report = desk
            .write("part2.cpp", source.replace("to_string(most).size()", rule))
            .check("./dice part2.cpp --part part2");
        let groups = report["parts"][0]["groups"].as_array().unwrap().iter();
        let failed: Vec<_> = groups
            .filter(|group| group["verdict"] != "accepted")
            .map(|group| &group["id"])
            .collect();
        assert_eq!(failed, ["alignment"]);
    }
}
