//! What `grader pull` and `grader push` print.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::terminal::{heading, paragraph};
use crate::formats::lms::pulled::Person;
use crate::model::{Marks, shell_word};
use crate::support::text::{count, one_line};
use crate::sync::pull::Summary;
use crate::sync::push::{Entry, Hold, Outcome, Plan, Step};
use crate::sync::{Platform, Update};

pub fn pulled(summary: &Summary) -> String {
    let manifest = &summary.manifest;
    let mut title = format!("{} in {}", one_line(&manifest.title), manifest.platform);
    if let Some(due) = manifest.due {
        title += &format!(", due {}", due.strftime("%Y-%m-%d %H:%M UTC"));
    }
    let (left, enrolled): (Vec<&Person>, Vec<&Person>) = manifest
        .students
        .iter()
        .partition(|person| person.withdrawn);
    let with_work = enrolled.iter().filter(|person| !person.attempts.is_empty());
    let with_extension = enrolled.iter().filter(|person| person.deadline.is_some());
    let teams: HashSet<_> = enrolled
        .iter()
        .filter_map(|person| person.team.as_ref())
        .collect();

    let mut text = heading(&title);
    text += &format!(
        "  {}: {} with work, {} with an extension",
        count(enrolled.len(), "student"),
        with_work.count(),
        with_extension.count()
    );
    if !teams.is_empty() {
        text += &format!("; {}", count(teams.len(), "team"));
    }
    if !left.is_empty() {
        text += &format!("; {} more left the course", left.len());
    }
    text += &format!(
        "\n  {} downloaded\n",
        count(summary.downloaded, "new attempt")
    );

    let mut flags = Vec::new();
    for person in &enrolled {
        for flag in &person.flags {
            flags.push(format!("{}: {flag}", who(&person.id, &person.name)));
        }
    }
    text += &section("Needs attention", &flags);
    let failures = summary.failures.iter();
    let failures: Vec<_> = failures
        .map(|failed| format!("{}: {}", failed.folder, failed.why))
        .collect();
    text + &section("Failed", &failures)
}

/// Says what a push would change, and whether students would see it.
pub fn plan(plan: &Plan<'_>, platform: &dyn Platform) -> String {
    let name = platform.name();
    let mut changes = Vec::new();
    let mut holds = Vec::new();
    let mut unchanged = 0;
    for entry in &plan.entries {
        let student = who(entry.student, entry.name);
        match entry.step {
            Step::Keep(_) => unchanged += 1,
            Step::Send(update) => {
                changes.push(format!("{student}: {}", change(&update, entry, name)))
            }
            Step::Hold(hold) => holds.push(format!("{student}: {}", why_held(hold, entry, name))),
        }
    }
    let title = one_line(platform.title());
    let mut text = heading(&format!("{title} in {name}, out of {}", plan.maximum()));
    if unchanged > 0 {
        text += &format!("  {} already up to date\n", count(unchanged, "student"));
    }
    if plan.without_a_mark > 0 {
        let students = count(plan.without_a_mark, "student");
        text += &format!("  {students} without a mark, for whom nothing is sent\n");
    }
    text += &section("To send", &changes);
    text += &section("Held back", &holds);
    if let Some(sentence) = plan.why_no_pages() {
        text += &paragraph("", sentence);
    }
    if plan.always_deducts() && !changes.is_empty() {
        text += &format!("{name} takes its own penalty off the grades of late work.\n");
    }
    text + &visibility(plan)
}

/// Says how a push ended, for the students for whom the plan had something to send.
pub fn sent(plan: &Plan<'_>, outcomes: &HashMap<&str, Outcome>, platform: &str) -> String {
    let mut confirmed = 0;
    let mut holds = Vec::new();
    let mut failures = Vec::new();
    for entry in &plan.entries {
        let student = who(entry.student, entry.name);
        match outcomes.get(entry.student) {
            Some(Outcome::Confirmed) => confirmed += 1,
            Some(Outcome::Held(hold)) => {
                holds.push(format!("{student}: {}", why_held(*hold, entry, platform)));
            }
            Some(Outcome::Failed(why)) => failures.push(format!("{student}: {why}")),
            None => {}
        }
    }
    let mut text = section("Held back at the last moment", &holds);
    text += &section("Failed", &failures);
    let students = count(confirmed, "student");
    text + &format!("Sent and read back from {platform}: {students}\n")
}

fn change(update: &Update<'_>, entry: &Entry<'_>, platform: &str) -> String {
    let mut text = if update.changes_grade {
        format!("{} -> {}", Marks::shown(entry.before), update.grade)
    } else {
        format!("{} stays", update.grade)
    };
    if update.page.is_some() {
        text += ", with a new feedback page";
    }
    if entry.is_capped {
        text += &format!("; the mark is higher, but {platform} takes none above the maximum");
    }
    if update.waives_deduction {
        text += &format!("; the late status becomes None, so that {platform} takes nothing off");
    }
    if entry.platform_deducts {
        text += &format!("; {platform} will take its own late penalty off this");
    }
    text
}

fn why_held(hold: Hold, entry: &Entry<'_>, platform: &str) -> String {
    let overwrite = format!("add --overwrite {}", shell_word(entry.student));
    match hold {
        Hold::NotInCourse => {
            format!("No one student of this assignment in {platform} has this id.")
        }
        Hold::Incomplete => "The mark is not complete; the class report says why.".to_owned(),
        Hold::Excused => format!("They are excused in {platform}."),
        Hold::Resubmitted => {
            "They have handed in again. Pull and grade the class once more.".to_owned()
        }
        Hold::ChangedByHand {
            theirs: Some(theirs),
            ours,
        } => format!(
            "Someone entered {theirs} in {platform}. To replace it with {ours}, {overwrite}."
        ),
        Hold::ChangedByHand { theirs: None, ours } => {
            format!("Someone removed the grade in {platform}. To send {ours}, {overwrite}.")
        }
        Hold::UnreadableFeedback => format!(
            "{platform} does not show their feedback until it is released, so sending would erase any \
             comment or file in it. To send all the same, {overwrite}."
        ),
        Hold::ChargedTwice => format!(
            "The mark has a late penalty, and {platform} would take off its own too. Turn off \"Grade \
             penalties\" there, or remove the penalty from [late]."
        ),
        Hold::TeamDiffers => format!(
            "{platform} would give this grade to the whole team, and it is not right for each member. \
             Tick \"Assign Grades to Each Student Individually\" in the assignment's settings."
        ),
        Hold::Obstacle(sentence) => sentence.to_owned(),
    }
}

/// Says when the students will see what is to be sent.
fn visibility(plan: &Plan<'_>) -> String {
    let mut students_by_condition: BTreeMap<Option<&str>, usize> = BTreeMap::new();
    for entry in &plan.entries {
        if matches!(entry.step, Step::Send(_)) {
            *students_by_condition.entry(entry.hidden_until).or_default() += 1;
        }
    }
    let mut text = String::new();
    for (condition, &number) in &students_by_condition {
        let students = if students_by_condition.len() == 1 {
            "Students".to_owned()
        } else {
            count(number, "student")
        };
        let sentence = match condition {
            None => format!("{students} will see this at once."),
            Some(event) => format!("{students} will not see this until {event}."),
        };
        text += &paragraph("", &sentence);
    }
    text
}

fn who(id: &str, name: &str) -> String {
    format!("{id} {name}").trim_end().to_owned()
}

/// Writes a heading and its items, or nothing if there are no items.
fn section(title: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut text = heading(&format!("{title}: {}", items.len()));
    for item in items {
        let wrapped = paragraph("    ", &one_line(item));
        text += &format!("  - {}", wrapped.trim_start());
    }
    text
}
