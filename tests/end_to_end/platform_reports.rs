//! The fingerprint in reports, Classroom 50's result, and when Gradescope shows hidden groups.

use crate::support::*;

fn fingerprint(desk: &Desk, assignment: &str) -> String {
    let report = desk.check(&format!("{assignment} main.c"));
    report["fingerprint"].as_str().unwrap().to_owned()
}

fn desk_with_work() -> Desk {
    let desk = Desk::with_echo();
    desk.write("main.c", echo(4));
    desk
}

#[test]
fn a_bundle_has_its_folders_fingerprint_until_a_visible_case_changes() {
    let desk = desk_with_work();
    let printed = desk.stdout("bundle lab --out lab.zip");
    let first = fingerprint(&desk, "lab");
    assert!(printed.contains(&first));
    assert_eq!(fingerprint(&desk, "lab.zip"), first);
    assert!(desk.stdout("check lab.zip main.c").contains(&first));

    let commented = format!("# A comment.\n{}", desk.read("lab/assignment.toml"));
    desk.write("lab/assignment.toml", commented)
        .write("lab/data/main/secret/new.in", "9\n")
        .write("lab/data/main/secret/new.ans", "9\n");
    assert_eq!(fingerprint(&desk, "lab"), first);

    desk.write("lab/data/main/one/new.in", "1 \n")
        .write("lab/data/main/one/new.ans", "1\n");
    let second = fingerprint(&desk, "lab");
    assert_ne!(second, first);
    desk.write("class/student-a/main.c", echo(4));
    desk.grader("class lab class --out out").assert().success();
    for page in ["results.json", "index.html", "feedback/student-a.html"] {
        assert!(
            desk.read(&format!("out/{page}")).contains(&second),
            "{page}"
        );
    }
}

#[test]
fn classroom_50_gets_its_runners_names_and_whole_scores() {
    let desk = desk_with_work();
    let mut command = desk.grader("check lab main.c --format classroom50");
    command.envs([("CLASSROOM", "cs101"), ("OWNER", "student-a")]);
    let result = report(&mut command);
    assert_eq!(result["schema"], "classroom50/result/v1");
    assert_eq!(result["classroom"], "cs101");
    assert_eq!(result["owner"], "student-a");
    assert_eq!(result["score"], 4);
    assert_eq!(result["max-score"], 10);
    let hidden = &result["tests"][1];
    assert_eq!(hidden["passed"], false);
    assert!(hidden["output"].as_str().unwrap().contains("are hidden"));
}

#[test]
fn gradescope_shows_a_hidden_groups_mark_after_publishing_only_if_asked() {
    let desk = desk_with_work();
    for (option, wanted) in [
        ("", "hidden"),
        ("--visibility after_published", "after_published"),
    ] {
        let line = format!("check lab main.c --format gradescope {option}");
        let results = report(&mut desk.grader(&line));
        assert_eq!(results["tests"][0]["visibility"], "visible");
        assert_eq!(results["tests"][1]["visibility"], wanted);
    }
}
