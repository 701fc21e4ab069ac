//! Where a class run's files come from: the download, work added by hand, earlier classes and starter code.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::adjustments::find_student;
use super::publish::FEEDBACK_ZIP;
use super::{Attention, Gradebook, Intake, OWN_FOLDER, Submission, extension, feedback_path, is_adjustments};
use crate::formats::archive::{Entry, Tree};
use crate::formats::gradebook::name_key;
use crate::formats::roster::{self, Roster, Student};
use crate::languages;
use crate::model::{Assignment, File, STARTER_FOLDER};
use crate::support::paths::write_file;
use crate::support::text::{one_line, quote};

const MAX_ENTRIES: usize = 200_000;
const MAX_STARTER_BYTES: u64 = 1 << 20;
/// In the output folder, with a folder for each student.
const ADDED: &str = "added";

/// The download's files, without any output of ours that lies inside it.
pub fn download(path: &Path, out: &Path) -> Result<Tree> {
    let mut tree = Tree::open(path, MAX_ENTRIES)?;
    let lock = format!("/{OWN_FOLDER}/lock");
    let mut ours: Vec<_> =
        tree.entries.iter().filter_map(|entry| entry.path.strip_suffix(&lock)).map(PathBuf::from).collect();
    let is_work =
        |entry: &Entry| languages::of_path(&entry.path).is_some() || extension(&entry.path) == "zip";
    let within = |folder: &Path| {
        tree.entries.iter().filter(|entry| Path::new(&entry.path).starts_with(folder)).collect::<Vec<_>>()
    };
    let is_output = |folder: &Path, entry: &Entry| {
        [OWN_FOLDER, ADDED, FEEDBACK_ZIP]
            .iter()
            .any(|name| Path::new(&entry.path).starts_with(folder.join(name)))
    };
    ours.retain(|folder| {
        !within(folder).into_iter().any(|entry| is_work(entry) && !is_output(folder, entry))
    });
    if let (Ok(path), Ok(full)) = (path.canonicalize(), out.canonicalize())
        && let Ok(inside) = full.strip_prefix(path)
    {
        ensure!(inside != Path::new(""), "--out must not be the folder of the submissions itself");
        let is_unused =
            within(inside).iter().all(|entry| entry.is_empty_folder() || is_adjustments(&entry.path));
        ensure!(
            is_unused || ours.iter().any(|folder| folder == inside),
            "{} is among the submissions and holds what may be a student's work; choose another --out",
            out.display()
        );
        ours.push(inside.to_owned());
    }
    tree.entries.retain(|entry| !ours.iter().any(|folder| Path::new(&entry.path).starts_with(folder)));
    Ok(tree)
}

/// A file name for each student that is safe on any system, and differs from the others in any letter case.
pub fn page_names(students: &[Student<'_>]) -> Vec<String> {
    let mut alike: HashMap<String, usize> = HashMap::new();
    students.iter().for_each(|student| *alike.entry(student.id.to_lowercase()).or_default() += 1);
    let name = |student: &Student<'_>| {
        let safe: String = student
            .id
            .chars()
            .take(40)
            .map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' })
            .collect();
        let hash: String = blake3::hash(student.id.as_bytes()).to_hex().chars().take(8).collect();
        feedback_path(&if safe == student.id && alike[&student.id.to_lowercase()] == 1 {
            safe
        } else {
            format!("{safe}.{hash}")
        })
    };
    students.iter().map(name).collect()
}

/// Copies a file or a folder in as `student`'s work, in place of any that was added before.
pub fn add(out: &Path, student: &str, path: &Path) -> Result<()> {
    ensure!(
        !student.trim().is_empty() && !student.starts_with('.') && !student.contains(['/', '\\']),
        "--add: {} cannot be a student's id",
        quote(student)
    );
    ensure!(path.exists(), "--add: {} does not exist", path.display());
    let (folder, draft) = (out.join(ADDED).join(student.trim()), tempfile::tempdir_in(out.join(OWN_FOLDER))?);
    for entry in WalkDir::new(path) {
        let entry = entry?;
        let name = if entry.depth() == 0 {
            Path::new(entry.file_name())
        } else {
            entry.path().strip_prefix(path)?
        };
        if entry.file_type().is_file() {
            write_file(&draft.path().join(name), &fs::read(entry.path())?)?;
        }
    }
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(out.join(ADDED))?;
    fs::rename(draft.keep(), &folder)?;
    // It tells this folder from one of the instructor's own with the same name.
    write_file(&out.join(OWN_FOLDER).join(ADDED), b"")
}

pub fn added(out: &Path) -> Result<Tree> {
    let is_ours = out.join(OWN_FOLDER).join(ADDED).exists() && out.join(ADDED).is_dir();
    if is_ours { Tree::open(&out.join(ADDED), MAX_ENTRIES) } else { Ok(Tree::default()) }
}

/// Work that was added by hand stands in for the same student's in the download.
pub fn merge<'a>(roster: &mut Roster<'a>, added: &'a Tree, gradebook: Option<&Gradebook>) {
    let mut by_student = BTreeMap::<_, Vec<_>>::new();
    for (entry, (student, path)) in
        added.entries.iter().filter_map(|entry| Some((entry, entry.path.split_once('/')?)))
    {
        by_student.entry(student).or_default().push((path.to_owned(), entry));
    }
    let is_same_platform = |book: &&Gradebook| roster.lms.is_some_and(|lms| lms.name() == book.lms.name());
    let enrolled = gradebook.filter(is_same_platform).map(Gradebook::enrolled).unwrap_or_default();
    for (given, files) in by_student {
        let rows: Vec<_> =
            enrolled.iter().filter(|(id, name)| *id == given || name_key(name) == name_key(given)).collect();
        let (id, name) = if let [(id, name)] = rows[..] { (id.as_str(), name.as_str()) } else { (given, "") };
        let known = find_student(id, &roster.students).ok();
        match roster.students.iter_mut().find(|student| Some(&student.id) == known.as_ref()) {
            Some(student) => {
                (student.files, student.submitted, student.late) = (files, None, false);
                let text = format!(
                    "The work in {ADDED}/{} was graded, and not that in the download. Remove that folder to undo this.",
                    one_line(given)
                );
                roster.attention.push(Attention::about(&student.id, text));
            }
            None => roster.students.push(Student {
                id: id.to_owned(),
                name: one_line(name),
                files,
                ..Student::default()
            }),
        }
    }
    roster.students.sort_by(|a, b| a.id.cmp(&b.id));
}

/// Each student's sources in other classes' downloads, labelled `DOWNLOAD/STUDENT`.
pub fn earlier(paths: &[PathBuf], part_ids: &[&str], intake: Intake<'_>) -> Result<Vec<(String, Vec<File>)>> {
    let mut all = Vec::new();
    for path in paths {
        let (tree, name) = (
            Tree::open(path, MAX_ENTRIES)?,
            std::path::absolute(path)?.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        );
        let students = roster::read(&tree, part_ids, None).students;
        ensure!(!students.is_empty(), "--compare-with: {} holds no submissions", path.display());
        for student in students {
            all.push((format!("{name}/{}", student.id), student.submission(&tree, intake)?.sources));
        }
    }
    Ok(all)
}

/// What students were given: the assignment's `starter` and supplied folders, and `paths`.
pub fn starter(assignment: &Assignment, paths: &[PathBuf], intake: Intake<'_>) -> Result<Vec<File>> {
    let supplied = assignment
        .config
        .parts
        .iter()
        .filter_map(|part| part.supplied.as_ref())
        .flat_map(|folder| assignment.files_in(folder.get_ref()));
    let own =
        assignment.folder.iter().map(|folder| folder.join(STARTER_FOLDER)).filter(|folder| folder.is_dir());
    let named =
        Submission::of_paths(intake, &Vec::from_iter(own.chain(paths.iter().cloned())), None)?.sources;
    Ok(supplied.chain(named).filter(|file| file.bytes.len() as u64 <= MAX_STARTER_BYTES).collect())
}
