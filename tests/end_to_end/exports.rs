//! An export in any language is filled in on its own scale, or the instructor is told what to export.

use predicates::str::contains;

use crate::support::*;

const GRADE: &str = "class lab class --out out --marks-only";
const LATE: &str = "[late]\ndeadline = 2026-10-05T23:59:00\nzone = 'Europe/Berlin'\nper_day = 1";

/// A Moodle download of right work, in folders that begin with these names and numbers.
fn moodle(tables: &str, folders: &[&str]) -> Desk {
    let desk = Desk::with_sum(tables);
    for folder in folders {
        desk.write(
            &format!("class/{folder}_assignsubmission_file/main.c"),
            RIGHT,
        );
    }
    desk
}

/// Grades the class with `template` as its gradebook, and asserts how that is filled in.
///
/// `{7}` is an empty cell that must become 7, and `{comment}` is one that must get the grader's comment. Every other
/// byte must stay.
#[track_caller]
fn assert_filled(desk: &Desk, template: &str) {
    let cell = regex::Regex::new(r"\{([^}]*)\}").unwrap();
    let comment = regex::Regex::new(r"Graded: .*?\(End of the marking\.\)").unwrap();
    desk.write("book.csv", cell.replace_all(template, "").as_bytes());
    desk.grader(&format!("{GRADE} --gradebook book.csv"))
        .assert()
        .success();
    assert_eq!(
        comment.replace_all(&desk.read("out/gradebook.csv"), "comment"),
        cell.replace_all(template, "$1")
    );
}

/// The name and number that each folder in the zip of feedback begins with.
fn feedback_folders(desk: &Desk) -> Vec<String> {
    desk.names_in_zip("out/feedback.zip")
        .iter()
        .map(|name| name.split("_assign").next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_worksheet_is_read_by_its_positions_and_contents() {
    let desk = moodle(
        LATE,
        &["Student A_2001", "Student B_2002", "Student C_2003"],
    );
    for template in [
        "\u{feff}ID,\"Vollständiger Name\",Matrikelnummer,E-Mail-Adresse,Status,Bewertung,Bestwertung,\"Bewertung kann geändert werden\",\"Zuletzt geändert (Abgabe)\",\"Zuletzt geändert (Bewertung)\",\"Feedback als Kommentar\"\n\
         Teilnehmer/in2001,\"Student A\",71,a@example.edu,\"Zur Bewertung abgegeben - 21 Stunden zu spät -  - \",{\"22,5\"},\"25,00\",Ja,\"Dienstag, 6. Oktober 2026, 21:05\",-,{comment}\n\
         Teilnehmer/in2002,\"Student B\",72,b@example.edu,\"Zur Bewertung abgegeben - Verlängertes Abgabeende bis: Mittwoch, 7. Oktober 2026, 12:00\",{25},\"25,00\",Ja,\"Dienstag, 6. Oktober 2026, 21:05\",-,{comment}\n\
         Teilnehmer/in2003,\"Student C\",73,c@example.edu,\"Zur Bewertung abgegeben\",\"3,00\",\"25,00\",Nein,\"Montag, 5. Oktober 2026, 21:05\",-,\n",
        // This worksheet has overrides, markers, a workflow and online text.
        "Identifiant;Nom complet;Statut;Ouverture;Date de remise;Date limite;Évaluateur;Note;Note maximale;État;Modifiable;Remis;Texte en ligne;Noté;Feedback\n\
         Participant2001;Student A;Remis;-;lundi 5 octobre 2026, 23:59;-;Student B;{18};20,00;Non évalué;Oui;mardi 6 octobre 2026, 21:05;;-;{comment}\n\
         Participant2002;Student B;Remis;-;mercredi 7 octobre 2026, 23:59;-;;{20};20,00;Publié;Oui;mardi 6 octobre 2026, 21:05;12;-;{comment}\n\
         Participant2004;Student D;Rien;-;lundi 5 octobre 2026, 23:59;-;Student B;;20,00;Non évalué;Oui;-;;-;\n",
        "ID,氏名,ステータス,評点,最大評点,評定は変更可能です。,最終更新日時 (提出),最終更新日時 (評定)\n\
         参加者2001,Student A,提出済み,{90},100.00,Yes,2026年 10月 6日(火曜日) 21:05,-\n",
        "식별자,이름,상태,성적,최대 성적,변경 가능,제출,채점\n\
         참가자2001,Student A,\"제출 완료 - 수요일, 7 10월 2026, 11:59 오후 까지 연장되었습니다.\",{100},100.00,예,\"화요일, 6 10월 2026, 9:05 오후\",-\n",
    ] {
        assert_filled(&desk, template);
    }
}

#[test]
fn teams_blind_marking_and_scales_are_known_in_any_language() {
    assert_filled(
        &moodle("", &["Rojo_7"]),
        "Identificador,Nombre,Estado,Grupo,Corrector,Calificación,Máxima,Cambiable,Entrega,Calificado\n\
         Participante7,Student A,Enviado,Azul,,,10,Sí,-,-\n\
         Participante8,Student B,Enviado,Rojo,,{10},10,Sí,-,-\n\
         Participante9,Student C,Enviado,Rojo,,{10},10,Sí,-,-\n",
    );
    let desk = moodle("", &["Участник_7"]);
    let header = "Идентификатор,Статус,Оценка,Шкала,Изменяема,Ответ,Оценено\n";
    assert_filled(
        &desk,
        &format!("{header}Участник7,Отправлено,{{5}},5,Да,-,-\nУчастник8,Нет,,5,Да,-,-\n"),
    );
    assert_filled(
        &desk,
        &format!("{header}Участник7,Отправлено,2,\"1\n2\",Да,-,-\n"),
    );
    assert_has(desk.attention(), "graded on a scale");
}

#[test]
fn a_translated_worksheet_whose_columns_were_moved_is_refused() {
    let desk = moodle("", &["Student A_1", "Student B_2"]);
    desk.write(
        "book.csv",
        "ID,Name,Status,Bestwertung,Bewertung,Änderbar,Abgabe,Bewertet\n\
         Teilnehmer/in1,Student A,Abgegeben,10,3,Ja,-,-\nTeilnehmer/in2,Student B,Abgegeben,10,4,Ja,-,-\n",
    );
    desk.grader(&format!("{GRADE} --gradebook book.csv"))
        .assert()
        .code(2)
        .stderr(contains("in their own order"));
}

#[test]
fn moodles_grades_export_is_refused_with_what_to_export() {
    let desk = moodle("", &["Student A_2001"]);
    for book in [
        "First name,Last name,Username,Assignment: Lab (Real),Last downloaded from this course\nStudent,A,a,-,1791200000\n",
        "Vorname;Nachname;E-Mail-Adresse;Aufgabe: Lab (Punkte);Zuletzt geladen\nStudent;A;a@example.edu;-;1791200000\n",
    ] {
        let refusal = desk
            .write("book.csv", book)
            .grader(&format!("{GRADE} --gradebook book.csv"))
            .assert()
            .code(2);
        refusal
            .stderr(contains("Moodle's Grades page"))
            .stderr(contains("Download grading worksheet"));
    }
}

#[test]
fn a_brightspace_export_without_names_is_told_what_it_lacks() {
    let desk = Desk::with_sum("");
    desk.write(
        "class/3001-40001 - Student A - Oct 5, 2026 122 PM/main.c",
        RIGHT,
    );
    assert_filled(
        &desk,
        "OrgDefinedId,Lab Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n#3001,,#\n",
    );
    assert_has(desk.attention(), "with Last Name and First Name");
}

#[test]
fn extra_credit_is_capped_only_where_the_platform_would_skip_it() {
    let desk = moodle("", &["Student A_7"]);
    desk.write("out/adjustments.csv", "student,bonus\n7,0.5\n");
    assert_filled(
        &desk,
        "Identifier,Full name,Grade,Maximum grade\nParticipant 7,Student A,{100},100\n",
    );
    assert_has(desk.attention(), "7: The mark is 105 of 100");
    assert_eq!(desk.totals(), ["7=10.5"]);
    assert_filled(
        &desk,
        "Student,ID,Section,Lab (1)\nPoints Possible,,,100\nStudent A,1,s,{105}\n",
    );
}

#[test]
fn a_cell_with_no_maximum_stays() {
    let desk = moodle("", &["Student A_7", "Student B_8"]);
    for book in [
        "Identifier,Full name,Grade,Maximum grade\nParticipant 7,Student A,,\nParticipant 8,Student B,{20},20\n",
        "Identifier,Full name,Grade\nParticipant 7,Student A,\n",
        "Student,ID,Section,Lab (1)\nPoints Possible,,,\nStudent A,1,s,\n",
        "Student,ID,Section,Lab (1)\nStudent A,1,s,\n",
        "Last Name,First Name,Username,Lab |2\nA,Student,a,\n",
        "OrgDefinedId,Last Name,First Name,Lab Points Grade\n#1,A,Student,\n",
    ] {
        assert_filled(&desk, book);
        assert_has(desk.attention(), "no maximum");
    }
}

#[test]
fn a_spreadsheets_numbers_and_total_rows_are_read() {
    let desk = moodle("", &["Student A_7"]);
    for book in [
        "Identifier,Full name,Grade,Maximum grade\nParticipant 7,Student A,{12.5},1.250E+01\nTotal,,0,\n",
        "Last Name,First Name,Username,Lab [Total Pts: 1.250E+01 Score] |2\nA,Student,a,{12.5}\n",
    ] {
        assert_filled(&desk, book);
        assert!(!desk.attention().contains("has no submission"));
    }
}

#[test]
fn a_teams_feedback_is_never_under_a_number_that_is_another_students() {
    let desk = moodle("", &["Red Pandas_7", "Team Blue_30", "Green Frogs_9"]);
    assert_filled(
        &desk,
        "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 7,Student A,Team Blue,{10},10\n\
         Participant 8,Student B,Red Pandas,{10},10\nParticipant 9,Student C,Green Frogs,{10},10\n",
    );
    assert_eq!(feedback_folders(&desk), ["Team Blue_30", "Green Frogs_9"]);
    assert_has(desk.attention(), "7: This feedback is left out");

    std::fs::remove_dir_all(desk.path("out")).unwrap();
    desk.grader(GRADE).assert().success();
    assert_eq!(feedback_folders(&desk), [""; 0]);
    assert_has(desk.attention(), "Give the grading worksheet");

    let individuals = moodle("", &["Student A_7", "Student B_8"]);
    individuals.grader(GRADE).assert().success();
    assert_eq!(
        feedback_folders(&individuals),
        ["Student A_7", "Student B_8"]
    );
}
