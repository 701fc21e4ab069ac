use super::*;
use crate::classroom::identity::{Identity, User};
use crate::classroom::marks_list::{Mark, Row};
use crate::model::Marks;

/// Reads a row from `ID;NAME;OTHER`, where the other id is a login, an address, `user N` or `folder F`.
fn row(text: &str) -> Row {
    let fields: Vec<&str> = text.split(';').collect();
    let mut who = Identity {
        name: fields[1].to_owned(),
        ..Identity::default()
    };
    for other in &fields[2..] {
        match other.split_once(' ') {
            Some(("user", id)) => {
                who.user = Some(User {
                    platform: "Canvas".into(),
                    id: id.into(),
                })
            }
            Some((_, folder)) => who.folder = Some(folder.into()),
            None => who.ids.push((*other).to_owned()),
        }
    }
    Row {
        id: fields[0].to_owned(),
        who,
        mark: Mark::Totals(vec![Marks(1.0)]),
        ..Row::default()
    }
}

/// Makes the settings of a course whose assignments are `lab1`, `lab2` and so on.
fn settings(rules: &str, assignments: usize) -> Settings {
    let mut text = "format = 1\nname = 'cs'\n".to_owned();
    for number in 1..=assignments {
        text += &format!("[[assignment]]\nid = 'lab{number}'\nmarks = 'm'\n");
    }
    Settings::parse(&(text + rules)).unwrap()
}

fn lists(assignments: &[&[&str]]) -> Vec<MarksList> {
    let list = |rows: &&[&str]| MarksList {
        title: String::new(),
        column_titles: Vec::new(),
        max_score: Marks(1.0),
        lists_everyone: false,
        rows: rows.iter().map(|text| row(text)).collect(),
    };
    assignments.iter().map(list).collect()
}

/// Lists the flags that are about no one student.
fn general_flags(assignments: &[&[&str]]) -> Vec<String> {
    let settings = settings("", assignments.len());
    let mut attention = recognise(&settings, &lists(assignments)).unwrap().attention;
    attention.retain(|flag| flag.student.is_none());
    attention.into_iter().map(|flag| flag.text).collect()
}

/// Describes each person by their id and their row's id in each assignment. A `?` is work that may be theirs.
fn people(rules: &str, assignments: &[&[&str]]) -> Vec<String> {
    let settings = settings(rules, assignments.len());
    let lists = lists(assignments);
    let mut described = Vec::new();
    for person in recognise(&settings, &lists).unwrap().all {
        let mut text = format!("{} =", person.id);
        for (place, row) in person.rows.iter().enumerate() {
            text += " ";
            text += match row {
                Some(row) => &row.id,
                None if person.may_own_work_in.contains(&place) => "?",
                None => "-",
            };
        }
        described.push(text);
    }
    described
}

#[test]
fn moodles_numbers_count_for_nothing_and_an_address_tells_namesakes_apart() {
    let lab1 = ["1;Student A;a@x", "2;Student A;b@x", "3;Student C;c@x"];
    let lab2 = ["1;Student A;B@x", "2;C Student", "3;Student A;a@x"];
    assert_eq!(
        people("", &[&lab1, &lab2]),
        ["a@x = 1 3", "b@x = 2 1", "c@x = 3 2"]
    );
}

#[test]
fn namesakes_with_different_ids_stay_apart_although_no_assignment_has_both() {
    assert_eq!(
        people("", &[&["1;Student A;a@x"], &["1;Student A;b@x"]]),
        ["a@x = 1 ?", "b@x = ? 1"]
    );
}

#[test]
fn work_that_could_be_either_namesakes_is_nobodys_until_the_instructor_says() {
    let assignments: [&[&str]; 2] = [&["1;Student A", "2;Student A"], &["7;Student A"]];
    assert_eq!(
        people("", &assignments),
        ["lab1:1 = 1 ?", "lab1:2 = 2 ?", "lab2:7 = ? 7"]
    );
    let one_row = "[[student]]\nid = 'first'\nknown_as = { lab1 = 1 }\n";
    assert_eq!(
        people(one_row, &assignments)[1..],
        ["lab1:2 = 2 ?", "lab2:7 = ? 7"]
    );
    let both_rows = "[[student]]\nid = 'first'\nknown_as = { lab1 = 1, lab2 = 7 }\n";
    assert_eq!(
        people(both_rows, &assignments),
        ["first = 1 7", "lab1:2 = 2 -"]
    );
}

#[test]
fn an_id_that_two_people_share_joins_nobody() {
    let lab1 = ["1;Student A;user 1;none", "2;Student B;user 2;none"];
    let lab2 = ["9;Student C;none"];
    assert_eq!(
        people("", &[&lab1, &lab2]),
        ["1 = 1 ?", "2 = 2 ?", "none = ? 9"]
    );
}

#[test]
fn a_folder_is_matched_with_any_id_and_folders_that_differ_in_case_are_not() {
    let lab1 = ["1;Student A;user 1;sa", "2;Student B;user 2;sb"];
    let lab2 = ["SA;;folder SA", "2;;folder 2", "x;;folder x", "X;;folder X"];
    let lab3 = ["X;;folder X", "x;;folder x"];
    assert_eq!(
        people("", &[&lab1, &lab2, &lab3]),
        ["1 = 1 SA -", "2 = 2 2 -", "X = - X X", "x = - x x"]
    );
}

#[test]
fn a_teams_work_goes_to_each_member_who_claims_it() {
    let rules = "[[student]]\nid = 'Student A'\nknown_as = { lab2 = 30 }\n\
                 [[student]]\nid = 'b@x'\nknown_as = { lab2 = 30 }\n";
    let lab1 = ["1;Student A;a@x", "2;Student B;b@x"];
    assert_eq!(
        people(rules, &[&lab1, &["30;Team 1"]]),
        ["a@x = 1 30", "b@x = 2 30"]
    );
}

#[test]
fn work_without_a_name_is_no_reason_for_a_zero() {
    assert_eq!(
        people("", &[&["1;Student A;user 1"], &["x9Y2k;"]]),
        ["1 = 1 ?", "lab2:x9Y2k = ? x9Y2k"]
    );
}

#[test]
fn totals_wait_while_nobody_is_matched_between_two_assignments() {
    let lab1 = ["1;Student A;a@x", "2;Student B;b@x"];
    let lab2 = ["1;;folder 1", "2;;folder 2"];
    assert_eq!(
        people("", &[&lab1, &lab2]),
        ["1 = ? 1", "2 = ? 2", "a@x = 1 ?", "b@x = 2 ?"]
    );
    let one_claim = "[[student]]\nid = 'a@x'\nknown_as = { lab2 = 1 }\n";
    assert_eq!(
        people(one_claim, &[&lab1, &lab2]),
        ["2 = ? 2", "a@x = 1 1", "b@x = 2 ?"]
    );
    assert_eq!(
        people("", &[&["1;Student A;user 1"], &["2;Student B;user 2"]]),
        ["1 = 1 -", "2 = - 2"]
    );
}

#[test]
fn a_folder_that_fits_two_people_holds_only_their_totals() {
    let lab1 = ["1;A;user 1", "2;B;user 2;1", "3;C;user 3", "4;D;user 4"];
    let lab2 = ["1;;folder 1", "3;;folder 3"];
    let mut rows = people("", &[&lab1, &lab2]);
    for row in &mut rows {
        *row = row.split_once(" = ").unwrap().1.to_owned();
    }
    rows.sort();
    assert_eq!(rows, ["1 ?", "2 ?", "3 3", "4 -", "? 1"]);
}

#[test]
fn an_assignment_whose_students_match_nobody_is_named() {
    let usual: &[&str] = &["1;Student A;user 1", "2;Student B;user 2"];
    let other_accounts: &[&str] = &["8;Student C;user 8", "9;Student D;user 9"];
    let folders: &[&str] = &["x;;folder x", "y;;folder y"];
    for strangers in [other_accounts, folders] {
        let flags = general_flags(&[usual, strangers, usual]);
        assert_eq!(flags.len(), 1, "{flags:?}");
        assert!(flags[0].starts_with("Nobody in lab2 matches"), "{flags:?}");
        assert!(flags[0].contains("2 separate students"), "{flags:?}");
    }

    let one_newcomer: &[&str] = &["1;Student A;user 1", "9;Student D;user 9"];
    assert!(general_flags(&[usual, one_newcomer]).is_empty());
    assert!(general_flags(&[usual, &[]]).is_empty());
    assert!(general_flags(&[usual]).is_empty());
}
