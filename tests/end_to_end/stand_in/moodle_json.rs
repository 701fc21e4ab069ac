//! The things that Moodle's web services return, as `mod/assign/externallib.php` declares them.

use serde_json::{Value, json};

use super::course::{Assignment, COURSE, Course, File, Record, TEACHER};
use super::http::Hosts;

/// The stand-in is installed in this folder of its site.
pub const FOLDER: &str = "/moodle";
const MODULE_OFFSET: u64 = 500;

/// Gives the id in the address of an assignment's page, which differs from the assignment's own.
pub fn module_of(assignment: u64) -> u64 {
    assignment + MODULE_OFFSET
}

pub fn assignment(assignment: &Assignment) -> Value {
    let enabled = |subtype: &str, plugin: &str| json!({"plugin": plugin, "subtype": subtype, "name": "enabled", "value": "1"});
    let mut configs = vec![
        enabled("assignsubmission", "file"),
        enabled("assignfeedback", "comments"),
    ];
    if assignment.takes_feedback_files {
        configs.push(enabled("assignfeedback", "file"));
    }
    json!({
        "id": assignment.id,
        "cmid": module_of(assignment.id),
        "course": COURSE,
        "name": assignment.title,
        "duedate": assignment.due.as_second(),
        "grade": assignment.points as i64,
        "gradepenalty": u8::from(assignment.has_grade_penalty),
        "teamsubmission": u8::from(!assignment.teams.is_empty()),
        "blindmarking": 0,
        "revealidentities": 0,
        "markingworkflow": u8::from(assignment.withholds_grades),
        "configs": configs,
    })
}

/// A teacher is not shown other users' logins.
pub fn participant(course: &Course, id: u64) -> Value {
    let student = &course.students[&id];
    let email = format!("{}@example.edu", student.login);
    json!({"id": id, "fullname": student.name, "email": email, "idnumber": ""})
}

/// Writes the grade of a student's last attempt that was handed in, if the form was ever saved.
pub fn grade(record: &Record, user: u64) -> Option<Value> {
    if record.grade.is_none() && record.comments.is_empty() {
        return None;
    }
    Some(json!({
        "userid": user,
        "attemptnumber": record.attempts.len().saturating_sub(1),
        "grader": TEACHER,
        "grade": format!("{:.5}", record.grade.unwrap_or(-1.0)),
    }))
}

/// Gives the state in the marking workflow if there is one, and otherwise whether there is a grade.
fn grading_status<'a>(assignment: &Assignment, record: &'a Record) -> &'a str {
    if assignment.withholds_grades {
        match record.workflow_state.as_str() {
            "" => "notmarked",
            state => state,
        }
    } else if record.grade.is_some() {
        "graded"
    } else {
        "notgraded"
    }
}

/// Writes the answer of `mod_assign_get_submission_status`.
pub fn status(hosts: &Hosts, assignment: &Assignment, user: u64) -> Value {
    let record = assignment.read(user);
    let state = grading_status(assignment, &record);
    let mut json = json!({
        "lastattempt": {
            "extensionduedate": record.extension.map(|time| time.as_second()),
            "gradingstatus": state,
        },
        "warnings": [],
    });
    let mut submissions = submissions(hosts, assignment, user);
    if let Some(newest) = submissions.pop() {
        let key = if assignment.teams.is_empty() {
            "submission"
        } else {
            "teamsubmission"
        };
        json["lastattempt"][key] = newest;
    }
    // The earlier attempts come newest first, and the list is left out if it is empty.
    if !submissions.is_empty() {
        let previous = submissions.into_iter().rev();
        json["previousattempts"] = previous.map(|one| json!({"submission": one})).collect();
    }
    if let Some(grade) = grade(&record, user) {
        let plugins = feedback_plugins(hosts, assignment, user);
        if record.is_reopened {
            json["previousattempts"][0]["grade"] = grade;
            json["previousattempts"][0]["feedbackplugins"] = plugins;
        } else if !assignment.withholds_grades || state == "released" {
            json["feedback"] = json!({"grade": grade, "plugins": plugins});
        }
    }
    json
}

fn submissions(hosts: &Hosts, assignment: &Assignment, user: u64) -> Vec<Value> {
    let record = assignment.read(user);
    let submission = |number: usize, status: &str, time: i64, files: &[File]| {
        let place = format!("{}/{user}/attempt/{number}", assignment.id);
        json!({
            "attemptnumber": number,
            "timemodified": time,
            "status": status,
            "groupid": assignment.team_of(user).unwrap_or(0),
            "plugins": [
                file_plugin(hosts, &place, files),
                {"type": "comments", "name": "Submission comments"},
            ],
        })
    };
    let mut all = Vec::new();
    for (number, attempt) in record.attempts.iter().enumerate() {
        let status = if attempt.is_draft {
            "draft"
        } else {
            "submitted"
        };
        all.push(submission(
            number,
            status,
            attempt.time.as_second(),
            &attempt.files,
        ));
    }
    if record.is_reopened {
        let a_year_later = assignment.due.as_second() + 365 * 86_400;
        all.push(submission(all.len(), "reopened", a_year_later, &[]));
    }
    all
}

fn feedback_plugins(hosts: &Hosts, assignment: &Assignment, user: u64) -> Value {
    let comment = assignment.read(user).comments.pop().unwrap_or_default();
    let field = json!({"name": "comments", "text": comment.text, "format": 1});
    let mut plugins = vec![json!({"type": "comments", "editorfields": [field]})];
    if assignment.takes_feedback_files {
        let place = format!("{}/{user}/comment/0", assignment.id);
        plugins.push(file_plugin(hosts, &place, &comment.files));
    }
    plugins.into()
}

fn file_plugin(hosts: &Hosts, place: &str, files: &[File]) -> Value {
    let mut listed = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let (folder, name) = file.name.rsplit_once('/').unwrap_or(("", &file.name));
        listed.push(json!({
            "filename": name,
            "filepath": format!("/{folder}/").replace("//", "/"),
            "filesize": file.bytes.len(),
            "fileurl": format!("{}{FOLDER}/webservice/pluginfile.php/{place}/{index}", hosts.site),
        }));
    }
    json!({"type": "file", "fileareas": [{"area": "files", "files": listed}]})
}
