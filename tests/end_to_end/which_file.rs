//! Of the files that a student hands in, the one that they meant is graded.

use predicates::str::contains;

use crate::support::*;

#[test]
fn the_parts_own_name_wins_and_a_number_supersedes_only_its_own_stem() {
    let main = "#include <stdio.h>\nint sum(void);\nint main(void) { printf(\"%d\\n\", sum()); }";
    let [four, five] = [4, 5].map(|sum| format!("int sum(void) {{ return {sum}; }}"));
    let cxx = "#include <iostream>\nint main() { std::cout << 5; }";
    for (files, verdict, graded) in [
        (
            &[("main.c", "int main(void) { oops }"), ("test.c", RIGHT)][..],
            "compile_error",
            &["main.c"][..],
        ),
        (
            &[("main.c", "int mian(void) {}"), ("test.c", RIGHT)],
            "compile_error",
            &["main.c"],
        ),
        (
            &[("main.c", RIGHT), ("test-1.c", WRONG)],
            "accepted",
            &["main.c"],
        ),
        (
            &[("main.c", WRONG), ("old/main.c", RIGHT)],
            "wrong_answer",
            &["main.c"],
        ),
        (
            &[("main.c", RIGHT), ("main-1.c", WRONG)],
            "wrong_answer",
            &["main-1.c"],
        ),
        (
            &[("main.c", main), ("util.c", &four), ("util-1.c", &five)],
            "accepted",
            &["main.c", "util-1.c"],
        ),
        (
            &[
                ("main.c", main),
                ("step-1.c", &five),
                ("step-2.c", "void other(void) {}"),
            ],
            "accepted",
            &["main.c", "step-1.c", "step-2.c"],
        ),
        (&[("main.C", cxx)], "accepted", &["main.C"]),
        (&[("main.c++", cxx)], "accepted", &["main.c++"]),
        (&[("main.cp", cxx)], "accepted", &["main.cp"]),
        (&[("MAIN.CPP", cxx)], "accepted", &["MAIN.CPP"]),
    ] {
        let desk = Desk::with_sum("");
        for (name, source) in files {
            desk.write(&format!("own/{name}"), source);
        }
        let part = &desk.check("lab own")["parts"][0];
        let graded: Vec<_> = graded.iter().map(|name| format!("own/{name}")).collect();
        assert_eq!(part["verdict"], verdict, "{files:?}");
        assert_eq!(part["files"], serde_json::json!(graded), "{files:?}");
    }
}

#[test]
fn files_of_one_name_go_to_their_folders_parts() {
    let desk = Desk::with_sum("[[part]]\nid = 'extra'\n[[part.group]]\nid = 'g'\npoints = 1");
    desk.write("lab/data/extra/g/a.in", "2 3\n")
        .write("lab/data/extra/g/a.ans", "6\n");
    assert_eq!(
        desk.write("own/main/main.c", RIGHT)
            .write("own/extra/main.c", WRONG)
            .check("lab own")["score"],
        11
    );
}

#[test]
fn a_stray_header_is_listed_and_a_students_folder_is_no_place_for_the_marks() {
    let desk = Desk::with_sum("");
    desk.write("all/class/student-a/main.c", RIGHT)
        .write("all/class/student-b/main.c", WRONG)
        .write("all/class/util.h", "");
    for download in ["all", "all/class"] {
        desk.grader(&format!("class lab {download} --out out --marks-only"))
            .assert()
            .success();
        assert_eq!(desk.totals(), ["student-a=10", "student-b=0"]);
        assert_has(desk.attention(), "util.h belongs to no student");
    }
    desk.grader("class lab all/class --out all/class/student-b")
        .assert()
        .code(2)
        .stderr(contains("choose another --out"));
}

#[test]
fn a_copy_that_is_kept_on_the_side_is_never_the_one_graded() {
    let groups = groups_of(&["case = [{ call = 'two()', returns = '2' }]"]);
    let returning = |number: u32| format!("int two(void) {{ return {number}; }}");
    for files in ["", "files = ['list.c']"] {
        for copy in [
            "old/list.c",
            "lab3-starter/list.c",
            "src/list - Copy.c",
            ".history/list_2026.c",
        ] {
            let desk = Desk::with_part("language = 'c'", &format!("{files}\n{groups}"));
            for (in_work, in_copy, score) in [(2, 0, 1), (0, 2, 0)] {
                desk.write("work/src/list.c", returning(in_work))
                    .write(&format!("work/{copy}"), returning(in_copy));
                assert_eq!(desk.check("lab work")["score"], score, "{files} {copy}");
            }
        }
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_copy_of_a_class_gives_way_to_the_class() {
    let desk = Desk::with_sum("[build]\nlanguage = 'java'");
    desk.write(
        "work/Main.java",
        "class Main { public static void main(String[] a) { System.out.println(Calc.N); } }",
    );
    desk.write("work/Calc.java", "class Calc { static int N = 5; }");
    desk.write("work/Calc - Copy.java", "class Calc { static int N = 0; }");
    assert_eq!(desk.check("lab work")["score"], 10);
}
