//! Canvas's routes, after its controllers, and the storage service that holds its files.

use serde_json::{Value, json};

use super::canvas_json::{self, PAGE_SIZE};
use super::course::{COURSE, Comment, Course};
use super::http::{Hosts, Request, Response};

/// The storage takes a file only with these fields, unchanged and in this order.
const UPLOAD_FIELDS: [&str; 3] = ["key", "policy", "file"];

pub fn answer(course: &mut Course, hosts: &Hosts, token: &str, request: &Request) -> Response {
    // The last step of an upload is authorised by the secret in its address.
    let needs_token = !request.path().ends_with("/create_success");
    if needs_token && request.header("authorization") != Some(&format!("Bearer {token}")) {
        let refusal = error(401, "Invalid access token.");
        return refusal.with("WWW-Authenticate", "Bearer realm=\"canvas-lms\"");
    }
    if let Some(place) = request.path().strip_prefix("/files/") {
        return Response::redirect(&format!("{}/stored/{place}?signature=s", hosts.storage));
    }
    let mut site = Site {
        course,
        hosts,
        request,
    };
    site.route()
        .unwrap_or_else(|| error(404, "The specified resource does not exist."))
}

pub fn answer_as_storage(course: &mut Course, hosts: &Hosts, request: &Request) -> Response {
    let answer = match request.path().strip_prefix("/stored/") {
        Some(place) => stored_file(course, place),
        None => store_upload(course, hosts, request),
    };
    answer.unwrap_or_else(|| Response::new(400, "application/xml", "<Error/>"))
}

/// `place` is `ASSIGNMENT/USER/attempt/INDEX/FILE`, or the same with `comment`. Moodle's files are here too.
fn stored_file(course: &Course, place: &str) -> Option<Response> {
    let steps: Vec<_> = place.split('/').collect();
    let [assignment, user, kind, index, file] = steps[..] else {
        return None;
    };
    let record = course
        .assignments
        .get(&assignment.parse().ok()?)?
        .read(user.parse().ok()?);
    let index: usize = index.parse().ok()?;
    let files = match kind {
        "attempt" => &record.attempts.get(index)?.files,
        _ => &record.comments.get(index)?.files,
    };
    Some(Response::file(files.get(file.parse::<usize>().ok()?)?))
}

fn store_upload(course: &mut Course, hosts: &Hosts, request: &Request) -> Option<Response> {
    let names = request.fields.iter().map(|(name, _)| name.as_str());
    if !names.eq(UPLOAD_FIELDS) {
        return None;
    }
    let mut file = request.file.clone()?;
    file.name = request.field("key")?.to_owned();
    course.uploads.push(vec![file]);
    let id = course.uploads.len();
    // Amazon's storage redirects to Canvas, and Canvas's own storage answers at once. Uploads get each in turn.
    let location = format!("{}/api/v1/files/{id}/create_success?uuid=u", hosts.site);
    if id % 2 == 1 {
        return Some(Response::redirect(&location));
    }
    Some(Response::json(201, &uploaded(hosts, id)).with("Location", &location))
}

fn uploaded(hosts: &Hosts, id: usize) -> Value {
    json!({"id": id, "url": format!("{}/files/{id}/download", hosts.site)})
}

fn error(status: u16, message: &str) -> Response {
    Response::json(status, &json!({"errors": [{"message": message}]}))
}

fn ok(value: Value) -> Option<Response> {
    Some(Response::json(200, &value))
}

struct Site<'a> {
    course: &'a mut Course,
    hosts: &'a Hosts,
    request: &'a Request,
}

impl Site<'_> {
    fn route(&mut self) -> Option<Response> {
        let request = self.request;
        let steps: Vec<_> = request
            .path()
            .strip_prefix("/api/v1/")?
            .split('/')
            .collect();
        match steps[..] {
            ["courses", course, ref rest @ ..] if course.parse() == Ok(COURSE) => {
                self.in_course(rest)
            }
            ["files", id, "create_success"] => ok(uploaded(self.hosts, id.parse().ok()?)),
            ["group_categories", id] => ok(json!({"id": id.parse::<u64>().ok()?, "name": "Teams"})),
            ["group_categories", id, "groups"] => {
                let teams = self.course.assignments.get(&id.parse().ok()?)?.teams.keys();
                Some(self.page(teams.map(|id| json!({"id": id, "name": "Team"})).collect()))
            }
            ["groups", id, "users"] => {
                let id = id.parse().ok()?;
                let mut assignments = self.course.assignments.values();
                let members = assignments.find_map(|assignment| assignment.teams.get(&id))?;
                Some(self.users(members))
            }
            _ => None,
        }
    }

    fn in_course(&mut self, steps: &[&str]) -> Option<Response> {
        match *steps {
            [] => ok(json!({"id": COURSE, "name": "Programming"})),
            ["users" | "search_users"] => Some(self.users(&self.course.enrolled())),
            ["late_policy"] => ok(json!({"late_policy": {
                "late_submission_deduction": self.course.late_deduction?,
                "late_submission_deduction_enabled": true,
            }})),
            ["assignments", id, ref rest @ ..] => self.in_assignment(id.parse().ok()?, rest),
            _ => None,
        }
    }

    fn in_assignment(&mut self, id: u64, steps: &[&str]) -> Option<Response> {
        let assignment = self.course.assignments.get(&id)?;
        let mut includes = self.request.all("include[]");
        if self.course.drops_includes {
            includes.clear();
        }
        match (self.request.method.as_str(), steps) {
            ("GET", []) => ok(canvas_json::assignment(assignment)),
            // The list has students who are inactive too.
            ("GET", ["submissions"]) => {
                let users = self.course.students.keys();
                let submissions = users.map(|&user| self.submission(id, user, &includes));
                Some(self.page(submissions.collect()))
            }
            ("GET", ["submissions", user]) => {
                ok(self.submission(id, self.student(user)?, &includes))
            }
            ("PUT", ["submissions", user]) => self.update(id, self.student(user)?),
            ("POST", ["submissions", _, "comments", "files"]) => ok(json!({
                "upload_url": format!("{}/upload", self.hosts.storage),
                "upload_params": {"key": self.request.field("name")?, "policy": "signed"},
            })),
            _ => None,
        }
    }

    fn student(&self, text: &str) -> Option<u64> {
        text.parse()
            .ok()
            .filter(|id| self.course.students.contains_key(id))
    }

    fn submission(&self, id: u64, user: u64, includes: &[&str]) -> Value {
        let assignment = &self.course.assignments[&id];
        canvas_json::submission(self.course, self.hosts, assignment, user, includes)
    }

    fn users(&self, ids: &[u64]) -> Response {
        let users = ids.iter().map(|&id| canvas_json::user(self.course, id));
        self.page(users.collect())
    }

    /// A grade and a late status go to the whole team, but a comment goes only to the one student.
    fn update(&mut self, id: u64, user: u64) -> Option<Response> {
        let request = self.request;
        let mut files = Vec::new();
        for upload in request.all("comment[file_ids][]") {
            let index = upload.parse::<usize>().ok()? - 1;
            files.extend(self.course.uploads.get(index)?.clone());
        }
        let assignment = self.course.assignment(id);
        let graded = if assignment.grades_individually {
            vec![user]
        } else {
            assignment.with_teammates(user)
        };
        for member in graded {
            let record = assignment.record(member);
            if let Some(grade) = request.field("submission[posted_grade]")
                && (member == user || !record.is_excused)
            {
                record.grade = Some(grade.parse().ok()?);
                record.is_automatic = false;
                record.is_excused = false;
            }
            if let Some(status) = request.field("submission[late_policy_status]") {
                record.late_status = Some(status.to_owned());
            }
        }
        let text = request.field("comment[text_comment]");
        if text.is_some() || !files.is_empty() {
            let text = text.unwrap_or("See attached files.").to_owned();
            assignment
                .record(user)
                .comments
                .push(Comment { text, files });
        }
        ok(self.submission(id, user, &["submission_comments"]))
    }

    /// Answers with one page of a list. The next page's address is opaque, and holds a comma.
    fn page(&self, items: Vec<Value>) -> Response {
        let request = self.request;
        let bookmark = request
            .field("page")
            .and_then(|page| page.strip_prefix("bookmark,"));
        let start: usize = bookmark.map_or(0, |number| number.parse().unwrap());
        let end = items.len().min(start + PAGE_SIZE);
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(request.fields.iter().filter(|(name, _)| name != "page"));
        let host = if self.course.pages_lead_elsewhere {
            &self.hosts.storage
        } else {
            &self.hosts.site
        };
        let address = format!("{host}{}?{}&page=bookmark", request.path(), query.finish());
        let mut links = format!("<{address},{start}>; rel=\"current\"");
        if end < items.len() {
            links += &format!(",<{address},{end}>; rel=\"next\"");
        }
        links += &format!(",<{address},0>; rel=\"first\"");
        Response::json(200, &items[start..end].into()).with("link", &links)
    }
}
