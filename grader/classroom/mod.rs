//! Grading a whole class: from a download to the marks, the gradebook and the pages to hand back.

mod adjust;
mod attention;
mod grading;
pub mod overview;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::grading::{CachedGrader, GradedSubmission};
use self::overview::Overview;
use crate::engine::ProgramLoader;
use crate::engine::prepare::PreparedAssignment;
use crate::formats::adjustments;
use crate::formats::archive::{Entry, Tree};
use crate::formats::gradebook::Gradebook;
use crate::formats::output_folder::{OWN_FOLDER, OutputFolder, feedback_path, is_adjustments};
use crate::formats::results::{self, GRADES, Previous, RESULTS};
use crate::formats::roster::{self, Student};
use crate::formats::submission::{Intake, Submission};
use crate::languages;
use crate::model::{Attention, StudentResult};
use crate::support::cache::Cache;
use crate::support::paths::extension;

const MAX_ENTRIES: usize = 200_000;
const INDEX: &str = "index.html";
const ADJUSTMENTS: &str = "adjustments.csv";

pub struct Request<'a> {
    pub submissions: &'a Path,
    pub out: &'a Path,
    pub gradebook: Option<&'a Path>,
    pub column: Option<&'a str>,
    pub adjustments: Option<&'a Path>,
    pub executables: bool,
}

/// Makes the pages. Each student's is written as soon as they are graded, so that their files can be let go.
pub trait PageWriter: Sync {
    fn student(
        &self,
        file: &mut dyn io::Write,
        result: &StudentResult,
        submission: Option<&Submission>,
    ) -> Result<()>;

    fn index(&self, file: &mut dyn io::Write, overview: &Overview<'_>) -> Result<()>;
}

/// Hears how a run is going.
pub trait Progress: Sync {
    fn waiting_for(&self, folder: &Path);

    fn start(&self, students: usize);

    fn advance(&self);
}

/// For the closing summary.
pub struct Summary {
    pub students: usize,
    pub from_cache: usize,
    pub ungraded: usize,
    pub adjusted: usize,
    pub gradebook: Option<String>,
    pub marks: overview::Spread,
    pub attention: Vec<Attention>,
    /// `None` on a first run.
    pub changes: Option<Vec<String>>,
    pub written: Vec<String>,
}

pub fn run(
    prepared: &PreparedAssignment<'_>,
    loader: ProgramLoader<'_>,
    cache: &Cache,
    request: &Request<'_>,
    pages: &dyn PageWriter,
    progress: &dyn Progress,
) -> Result<Summary> {
    let (assignment, out) = (prepared.assignment, request.out);
    let tree = download(request.submissions, out)?;
    let gradebook =
        request.gradebook.map(|path| Gradebook::read(path, request.column, assignment)).transpose()?;
    let roster = roster::read(&tree, &assignment.config.part_ids(), gradebook.as_ref());
    ensure!(
        !roster.students.is_empty(),
        "{} holds no submissions: it needs a folder, a zip or a file for each student",
        request.submissions.display()
    );

    let outputs = OutputFolder::open(out, || progress.waiting_for(out))?;
    let students: Vec<_> = roster.students.iter().zip(page_names(&roster.students)).collect();
    let written: Vec<_> = [GRADES, RESULTS, INDEX]
        .into_iter()
        .chain(gradebook.as_ref().map(|book| book.file_name.as_str()))
        .collect();
    written
        .iter()
        .copied()
        .chain(students.iter().map(|(_, page)| page.as_str()))
        .try_for_each(|path| outputs.ensure_ours(path))?;

    let previous = Previous::read(out);
    let remembered = previous
        .as_ref()
        .map_or_else(|| outputs.remembered_adjustments(), |previous| previous.adjustments_file.clone());
    let named = request.adjustments.map(std::path::absolute).transpose()?.or(remembered);
    named.iter().try_for_each(|path| outputs.remember_adjustments(path))?;
    let table = named.clone().or(Some(out.join(ADJUSTMENTS)).filter(|path| path.exists()));
    let adjustments = match &table {
        Some(path) => adjustments::read(path, assignment, &roster.students)
            .context("cannot use the adjustments (--adjustments names another file)")?,
        None => HashMap::new(),
    };

    let intake = Intake {
        scratch: loader.sandbox.scratch(),
        types: &prepared.types,
        executables: request.executables,
    };
    let read = |student: &Student<'_>| student.submission(&tree, intake);
    let finish = |index: usize, graded: GradedSubmission| {
        let (student, page) = &students[index];
        let result = adjust::result(student, page, assignment.name(), &graded, adjustments.get(&student.id));
        outputs.stage(page, |file| pages.student(file, &result, graded.submission.as_ref()))?;
        Ok(result)
    };
    let class =
        CachedGrader::new(prepared, loader, cache).grade_all(&roster.students, read, finish, progress)?;

    let mut attention = roster.attention.clone();
    attention.extend(attention::of_unused_tables(outputs.adjustment_tables(), table.as_deref()));
    attention.extend(class.iter().flat_map(attention::of_student));
    if let Some(gradebook) = &gradebook {
        let filled = gradebook.filled(&roster, &class, &mut attention);
        outputs.stage(&gradebook.file_name, |file| Ok(file.write_all(&filled)?))?;
    }
    let outdated = outputs.outdated().into_iter().filter(|path| !written.contains(&path.as_str()));
    attention.extend(outdated.map(|path| {
        Attention::general(format!(
            "{path} is from an earlier run. Give --gradebook again before you upload it."
        ))
    }));
    attention.sort_by(|a, b| a.student.cmp(&b.student));

    outputs.stage(GRADES, |file| results::write_grades(file, assignment, &class))?;
    outputs.stage(RESULTS, |file| results::write_results(file, &class, &attention, named.as_deref()))?;
    outputs.stage(INDEX, |file| pages.index(file, &overview::of(&class, &attention)))?;
    crate::sandbox::ensure_not_interrupted()?;
    outputs.commit()?;
    Ok(Summary {
        students: class.len(),
        from_cache: class.iter().filter(|graded| graded.from_cache).count(),
        ungraded: class.iter().filter(|graded| graded.report.score.is_none()).count(),
        adjusted: adjustments.len(),
        gradebook: gradebook.as_ref().map(Gradebook::describe),
        marks: overview::Spread::of(&class),
        changes: previous.map(|previous| previous.changes(&class)),
        attention,
        written: written.into_iter().map(str::to_owned).collect(),
    })
}

/// The download's files, without any output of ours that lies inside it.
fn download(path: &Path, out: &Path) -> Result<Tree> {
    let mut tree = Tree::open(path, MAX_ENTRIES)?;
    let lock = format!("/{OWN_FOLDER}/lock");
    let mut ours: Vec<_> =
        tree.entries.iter().filter_map(|entry| entry.path.strip_suffix(&lock)).map(PathBuf::from).collect();
    let is_work =
        |entry: &Entry| languages::of_path(&entry.path).is_some() || extension(&entry.path) == "zip";
    let within = |folder: &Path| {
        tree.entries.iter().filter(|entry| Path::new(&entry.path).starts_with(folder)).collect::<Vec<_>>()
    };
    ours.retain(|folder| !within(folder).into_iter().any(is_work));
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
fn page_names(students: &[Student<'_>]) -> Vec<String> {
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
