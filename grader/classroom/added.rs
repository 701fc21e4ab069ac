//! Work that came some other way than in the download, such as by email.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::output_folder::{ADDED, OWN_FOLDER};
use super::roster::{HandedIn, Roster, enrolled_on};
use super::sources::MAX_ENTRIES;
use crate::formats::archive::Tree;
use crate::formats::gradebook::{Gradebook, name_key};
use crate::formats::student::{Student, matching_student};
use crate::model::Attention;
use crate::support::paths::write_file;
use crate::support::text::{one_line, quote};

/// The work that one `--add` names.
#[derive(Serialize, Deserialize)]
pub struct AddedWork {
    /// This is an id or a name, as the instructor typed it.
    student: String,
    files: Vec<AddedFile>,
}

#[derive(Serialize, Deserialize)]
struct AddedFile {
    /// The path within the student's folder need not be valid UTF-8.
    path: OsString,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

/// The student whom some added work belongs to.
struct Submitter {
    id: String,
    /// The name is the gradebook's, and is empty for a student who is not in one.
    name: String,
}

/// Finds the student whom `given`, an id or a name, means. Someone unknown gets it as their id.
fn identify(given: &str, roster: &Roster<'_>, gradebook: Option<&Gradebook>) -> Result<Submitter> {
    let mut enrolled = enrolled_on(roster.lms, gradebook);
    enrolled.retain(|id, name| id == given || name_key(name) == name_key(given));
    if enrolled.len() > 1 {
        bail!(
            "{} could be several students of the gradebook; give their id",
            quote(given)
        );
    }
    let mut submitter = match enrolled.into_iter().next() {
        Some((id, name)) => Submitter {
            id,
            name: one_line(&name),
        },
        None => Submitter {
            id: given.to_owned(),
            name: String::new(),
        },
    };
    if let Some(id_in_download) = matching_student(&submitter.id, &roster.students)? {
        submitter.id = id_in_download;
    }
    Ok(submitter)
}

impl AddedWork {
    /// Reads the file at `source`, or all the files below it.
    pub fn read(student: &str, source: &Path) -> Result<Self> {
        ensure!(source.exists(), "{} does not exist", source.display());
        let mut files = Vec::new();
        for entry in WalkDir::new(source).sort_by_file_name() {
            let entry = entry?;
            if !entry.file_type().is_file() {
                continue;
            }
            let path = if entry.depth() == 0 {
                Path::new(entry.file_name())
            } else {
                entry.path().strip_prefix(source)?
            };
            let bytes = fs::read(entry.path())
                .with_context(|| format!("cannot read {}", entry.path().display()))?;
            files.push(AddedFile {
                path: path.into(),
                bytes,
            });
        }
        Ok(Self {
            student: student.trim().to_owned(),
            files,
        })
    }

    /// Copies the work into the marks folder `out`, in place of any that was added for its student before.
    pub fn add_to(
        &self,
        out: &Path,
        roster: &Roster<'_>,
        gradebook: Option<&Gradebook>,
    ) -> Result<()> {
        let Submitter { id, .. } = identify(&self.student, roster, gradebook).context("--add")?;
        let can_name_a_folder =
            !id.trim().is_empty() && !id.starts_with('.') && !id.contains(['/', '\\']);
        ensure!(
            can_name_a_folder,
            "--add: {} cannot be a student's id",
            quote(&id)
        );
        fs::create_dir_all(out.join(OWN_FOLDER))?;
        let draft = tempfile::tempdir_in(out.join(OWN_FOLDER))?;
        self.write_into(draft.path())?;

        let folder = out.join(ADDED).join(id.trim());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(out.join(ADDED))?;
        fs::rename(draft.keep(), &folder)?;
        // This empty file tells our folder from one that the instructor made with the same name.
        write_file(&out.join(OWN_FOLDER).join(ADDED), b"")
    }

    fn write_into(&self, folder: &Path) -> Result<()> {
        for file in &self.files {
            // The paths may have come from a shard, so they are checked like any stored path.
            let path = Path::new(&file.path);
            let mut steps = path.components();
            let stays_inside = steps.all(|step| matches!(step, Component::Normal(_)));
            ensure!(
                stays_inside,
                "--add: {} leads out of its folder",
                path.display()
            );
            write_file(&folder.join(path), &file.bytes)?;
        }
        Ok(())
    }
}

/// Opens all the work that has been added to `out`.
pub fn read(out: &Path) -> Result<Tree> {
    let is_ours = out.join(OWN_FOLDER).join(ADDED).exists() && out.join(ADDED).is_dir();
    if is_ours {
        Tree::open(&out.join(ADDED), MAX_ENTRIES)
    } else {
        Ok(Tree::default())
    }
}

/// Puts the added work into the roster, in place of the same student's work in the download.
pub fn merge<'a>(
    roster: &mut Roster<'a>,
    added: &'a Tree,
    gradebook: Option<&Gradebook>,
) -> Result<()> {
    let mut files_by_folder = BTreeMap::<_, Vec<_>>::new();
    for entry in &added.entries {
        if let Some((folder, path)) = entry.path.split_once('/') {
            files_by_folder
                .entry(folder)
                .or_default()
                .push((path.to_owned(), entry));
        }
    }
    for (folder, files) in files_by_folder {
        let shown_folder = format!("{ADDED}/{}", one_line(folder));
        let Submitter { id, name } = identify(folder, roster, gradebook)
            .with_context(|| format!("rename the folder {shown_folder}"))?;
        let student = Student {
            id,
            name,
            files,
            ..Student::default()
        };
        if !roster.students.iter().any(|known| known.id == student.id) {
            roster.students.push(student.clone());
        }
        if roster
            .attempts
            .iter()
            .any(|one| one.student.id == student.id)
        {
            let text = format!(
                "The work in {shown_folder} was graded, and not that in the download. Remove that folder to undo this."
            );
            roster.attention.push(Attention::about(&student.id, text));
        }
        roster.attempts.push(HandedIn {
            student,
            upload: 0,
            items: Vec::new(),
            is_added: true,
        });
    }
    roster.students.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(())
}
