//! Where a class run's files come from: the download, earlier classes and starter code.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::output_folder::{ADDED, FEEDBACK_ZIP, OWN_FOLDER, is_adjustments};
use super::roster;
use crate::assignment::author_code;
use crate::formats::archive::{Entry, Tree};
use crate::formats::lms::pulled;
use crate::languages;
use crate::model::{Assignment, File, Part, STARTER_FOLDER};
use crate::submission::{Intake, Submission};
use crate::support::paths::{bare, extension, read_if_present};

pub const MAX_ENTRIES: usize = 200_000;
const MAX_STARTER_BYTES: usize = 1 << 20;

/// Opens the download, without any output folder of ours that lies inside it.
pub fn download(path: &Path, out: &Path) -> Result<Tree> {
    let mut tree = Tree::open(path, MAX_ENTRIES)?;
    let mut output_folders = output_folders_in(&tree);
    if let Some(inside) = path_within(path, out) {
        ensure!(
            inside != Path::new(""),
            "--out must not be the folder of the submissions itself"
        );
        let is_unused = entries_in(&tree, &inside)
            .all(|entry| entry.is_empty_folder() || is_adjustments(&entry.path));
        ensure!(
            is_unused || output_folders.contains(&inside),
            "{} is among the submissions and holds what may be a student's work; choose another --out",
            out.display()
        );
        output_folders.push(inside);
    }
    tree.entries
        .retain(|entry| !output_folders.iter().any(|folder| is_in(entry, folder)));
    // A pull that did not finish must stop the run, or students would lose their marks.
    pulled::manifest_of(&tree).with_context(|| format!("cannot grade {}", path.display()))?;
    Ok(tree)
}

/// Gives the path of `inner` relative to `outer`, if both exist and the one is within the other.
pub fn path_within(outer: &Path, inner: &Path) -> Option<PathBuf> {
    let outer = outer.canonicalize().ok()?;
    let inner = inner.canonicalize().ok()?;
    inner.strip_prefix(outer).ok().map(Path::to_owned)
}

/// Finds the folders that an earlier run wrote to. A folder that also holds source is not counted,
/// since leaving it out could drop a student's work.
fn output_folders_in(tree: &Tree) -> Vec<PathBuf> {
    let lock_file = format!("/{OWN_FOLDER}/lock");
    let with_a_lock = tree
        .entries
        .iter()
        .filter_map(|entry| entry.path.strip_suffix(&lock_file));
    with_a_lock
        .map(PathBuf::from)
        .filter(|folder| !holds_work(tree, folder))
        .collect()
}

/// Says whether an output folder holds source or a zip that the grader did not put there.
fn holds_work(tree: &Tree, folder: &Path) -> bool {
    let ours = [OWN_FOLDER, ADDED, FEEDBACK_ZIP].map(|name| folder.join(name));
    entries_in(tree, folder).any(|entry| {
        let is_work = languages::of_path(&entry.path).is_some() || extension(&entry.path) == "zip";
        is_work && !ours.iter().any(|path| is_in(entry, path))
    })
}

fn entries_in<'a>(tree: &'a Tree, folder: &'a Path) -> impl Iterator<Item = &'a Entry> {
    tree.entries
        .iter()
        .filter(move |entry| is_in(entry, folder))
}

fn is_in(entry: &Entry, folder: &Path) -> bool {
    Path::new(&entry.path).starts_with(folder)
}

/// Reads each student's sources in other classes' downloads, labelled `DOWNLOAD/STUDENT`.
pub fn earlier(
    paths: &[PathBuf],
    part_ids: &[&str],
    intake: Intake<'_>,
) -> Result<Vec<(String, Vec<File>)>> {
    let mut all = Vec::new();
    for path in paths {
        let tree = Tree::open(path, MAX_ENTRIES)?;
        let full_path = std::path::absolute(path)?;
        let name = full_path.file_name().unwrap_or_default().to_string_lossy();
        let students = roster::read(&tree, part_ids, &intake.types.known, None).students;
        ensure!(
            !students.is_empty(),
            "--compare-with: {} holds no submissions",
            path.display()
        );
        for student in students {
            let submission = roster::submission(&student, &tree, intake)?;
            all.push((format!("{name}/{}", student.id), submission.sources));
        }
    }
    Ok(all)
}

/// Reads what students were given: the assignment's supplied files, its starter code, and `paths`.
pub fn starter(
    assignment: &Assignment,
    paths: &[PathBuf],
    intake: Intake<'_>,
) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for part in &assignment.config.parts {
        if let Some(folder) = &part.supplied {
            files.extend(assignment.files_in(folder.get_ref()));
        }
        files.extend(author_code::loose_supplies(assignment, part));
    }
    let mut starter_paths = Vec::new();
    if let Some(folder) = &assignment.folder {
        if folder.join(STARTER_FOLDER).is_dir() {
            starter_paths.push(folder.join(STARTER_FOLDER));
        } else {
            files.extend(copies_of_work(assignment, folder)?);
        }
    }
    starter_paths.extend_from_slice(paths);
    files.extend(Submission::of_paths(intake, &starter_paths, None)?.sources);
    files.retain(|file| file.bytes.len() <= MAX_STARTER_BYTES);
    Ok(files)
}

/// Reads the author's files at the paths that students hand in, as a course's own repository has its starter code.
fn copies_of_work(assignment: &Assignment, folder: &Path) -> Result<Vec<File>> {
    let config = &assignment.config;
    // Copying from the reference must still stand out.
    let is_reference = |bytes: &Vec<u8>| {
        let mut programs = config.programs();
        programs.any(|words| assignment.files.get(bare(&words.0[0])) == Some(bytes))
    };
    let mut copies = Vec::new();
    for name in config.parts.iter().flat_map(Part::student_files) {
        let path = folder.join(name);
        if path.is_file()
            && let Some(bytes) = read_if_present(&path)?
            && !is_reference(&bytes)
        {
            let path = name.clone();
            copies.push(File { path, bytes });
        }
    }
    Ok(copies)
}
