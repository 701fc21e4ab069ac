//! Moodle's web service scripts and functions, after `webservice/` and `mod/assign/`.

use serde_json::{Value, json};

use super::course::{Assignment, COURSE, Course};
use super::http::{Hosts, Request, Response};
use super::moodle_json::{self, FOLDER, module_of};

/// Moodle gives as many participants as are asked for. Fewer make every test meet several pages.
const PAGE_SIZE: usize = 3;

pub fn answer(course: &mut Course, hosts: &Hosts, token: &str, request: &Request) -> Response {
    let Some(script) = request
        .path()
        .strip_prefix(&format!("{FOLDER}/webservice/"))
    else {
        return Response::new(404, "text/html", "<h1>Not Found</h1>");
    };
    let token_field = if script == "rest/server.php" {
        "wstoken"
    } else {
        "token"
    };
    if request.field(token_field) != Some(token) {
        return error(request, "invalidtoken", "Invalid token - token not found");
    }
    // Large sites keep their files in a storage service, and redirect to it.
    if let Some(place) = script.strip_prefix("pluginfile.php/") {
        return Response::redirect(&format!("{}/stored/{place}?signature=s", hosts.storage));
    }
    let result = match script {
        "upload.php" => upload(course, request),
        _ if request.field("moodlewsrestformat") == Some("json") => call(course, hosts, request),
        _ => return Response::new(200, "application/xml", "<RESPONSE/>"),
    };
    match result {
        Some(value) => Response::json(200, &value),
        None => error(
            request,
            "invalidparameter",
            "Invalid parameter value detected",
        ),
    }
}

/// Every error has the status 200. The scripts for files word one differently from the functions.
pub fn error(request: &Request, code: &str, message: &str) -> Response {
    let body = if request.path().ends_with("server.php") {
        json!({"exception": "moodle_exception", "errorcode": code, "message": message})
    } else {
        json!({"error": message, "errorcode": code, "stacktrace": null})
    };
    Response::json(200, &body)
}

fn upload(course: &mut Course, request: &Request) -> Option<Value> {
    let mut file = request.file.clone()?;
    let folder = request.field("filepath")?.trim_start_matches('/');
    file.name = format!("{folder}{}", file.name);
    let mut draft = request.number("itemid")? as usize;
    if draft == 0 {
        course.uploads.push(Vec::new());
        draft = course.uploads.len();
    }
    let area = course.uploads.get_mut(draft - 1)?;
    if area.iter().any(|other| other.name == file.name) {
        return Some(json!([{"errortype": "filenameexist", "error": "File name already exists"}]));
    }
    area.push(file);
    Some(json!([{"filearea": "draft", "itemid": draft}]))
}

/// Calls a web service function. Gives `None` if an argument is missing or wrong, even one that is not used here.
fn call(course: &mut Course, hosts: &Hosts, request: &Request) -> Option<Value> {
    let assignment = |name| course.assignments.get(&request.number(name)?);
    let user = request.number("userid");
    match request.field("wsfunction")? {
        "core_course_get_course_module" => course_module(course, request.number("cmid")?),
        "mod_assign_get_assignments" => {
            let all: Vec<_> = course
                .assignments
                .values()
                .map(moodle_json::assignment)
                .collect();
            let id = request.number("courseids[0]")?;
            Some(json!({"courses": [{"id": id, "assignments": all}], "warnings": []}))
        }
        "mod_assign_list_participants" => {
            assignment("assignid")?;
            request.number("groupid")?;
            request.field("filter")?;
            Some(participants(course, request.number("skip")? as usize))
        }
        "mod_assign_get_participant" => {
            let assignment = assignment("assignid")?;
            let due = assignment
                .read(user?)
                .override_due
                .unwrap_or(assignment.due);
            Some(json!({"id": user, "duedate": due.as_second()}))
        }
        "mod_assign_get_submission_status" => {
            Some(moodle_json::status(hosts, assignment("assignid")?, user?))
        }
        "mod_assign_get_grades" => Some(grades(course, assignment("assignmentids[0]")?)),
        "gradereport_user_get_grade_items" => {
            request.number("courseid")?;
            Some(grade_items(course, user?))
        }
        "mod_assign_save_grade" => save_grade(course, request),
        _ => None,
    }
}

fn course_module(course: &Course, module: u64) -> Option<Value> {
    let mut ids = course.assignments.keys();
    let id = ids.find(|&&id| module_of(id) == module)?;
    Some(json!({"warnings": [], "cm": {
        "id": module, "course": COURSE, "modname": "assign", "instance": id, "visible": 1,
        "advancedgrading": [{"area": "submissions", "method": null}],
    }}))
}

/// Lists one page of the students, which starts after the `skipped` ones.
fn participants(course: &Course, skipped: usize) -> Value {
    let ids = course.enrolled().into_iter().skip(skipped).take(PAGE_SIZE);
    ids.map(|id| moodle_json::participant(course, id)).collect()
}

/// Lists only the grades of the newest attempts. A list with none is a warning.
fn grades(course: &Course, assignment: &Assignment) -> Value {
    let mut grades = Vec::new();
    for &user in course.students.keys() {
        let record = assignment.read(user);
        if !record.is_reopened {
            grades.extend(moodle_json::grade(&record, user));
        }
    }
    if grades.is_empty() {
        let warning = json!({"warningcode": "3", "message": "No grades found"});
        return json!({"assignments": [], "warnings": [warning]});
    }
    json!({"assignments": [{"assignmentid": assignment.id, "grades": grades}], "warnings": []})
}

fn grade_items(course: &Course, user: u64) -> Value {
    let mut items = vec![json!({"itemtype": "course", "gradeislocked": null})];
    for assignment in course.assignments.values() {
        items.push(json!({
            "itemtype": "mod",
            "cmid": module_of(assignment.id),
            "gradeishidden": false,
            "gradeislocked": false,
            "gradeisoverridden": assignment.read(user).is_overridden_in_gradebook,
        }));
    }
    json!({"usergrades": [{"userid": user, "gradeitems": items}], "warnings": []})
}

/// Saves the whole grading form. A grade that Moodle does not take is dropped without an error.
fn save_grade(course: &mut Course, request: &Request) -> Option<Value> {
    for required in ["attemptnumber", "addattempt", "applytoall"] {
        request.field(required)?.parse::<i64>().ok()?;
    }
    let grade: f64 = request.field("grade")?.parse().ok()?;
    let state = request.field("workflowstate")?;
    let mut draft = None;
    if let Some(id) = request.number("plugindata[files_filemanager]") {
        draft = Some(course.uploads.get(id as usize - 1)?.clone());
    }
    let assignment = course
        .assignments
        .get_mut(&request.number("assignmentid")?)?;
    let is_within_range = grade <= assignment.points;
    let takes_files = assignment.takes_feedback_files;
    let reopens = assignment.reopens_when_graded;
    let record = assignment.record(request.number("userid")?);
    if !record.is_overridden_in_gradebook {
        record.workflow_state = state.to_owned();
        if is_within_range {
            record.grade = Some(grade);
            record.is_reopened |= reopens;
        }
    }
    let mut comment = record.comments.pop().unwrap_or_default();
    let text = request.field("plugindata[assignfeedbackcomments_editor][text]");
    comment.text = text.unwrap_or_default().to_owned();
    if takes_files && let Some(files) = draft {
        comment.files = files;
    }
    record.comments.push(comment);
    Some(Value::Null)
}
