//! Grading a whole class: from a download to the marks, the gradebook and the pages to hand back.

mod adjustments;
mod attention;
mod gradebook;
mod lms;
mod marker;
mod outputs;
mod overview;
mod pages;
mod roster;
mod sheet;
mod tables;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use self::adjustments::Adjustment;
use self::attention::Attention;
use self::gradebook::Gradebook;
use self::marker::Marker;
use self::outputs::Outputs;
use self::pages::Pages;
use self::roster::Student;
use self::tables::{GRADES, Previous, RESULTS};
use crate::exam::Exam;
use crate::report::{Marks, Report};
use crate::submission::Intake;
use crate::submission::tree::Tree;

const MAX_ENTRIES: usize = 200_000;
const INDEX: &str = "index.html";
const ADJUSTMENTS: &str = "adjustments.csv";

#[derive(Debug, clap::Args)]
pub struct Request {
    /// A folder or a zip: a folder, zip or file for each student, or a download from Canvas, Moodle,
    /// Blackboard, Brightspace or Gradescope
    submissions: PathBuf,
    /// The folder for grades.csv, results.json, index.html and feedback/
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Your Canvas, Moodle, Blackboard or Brightspace export, to be copied with the marks filled in
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column for these marks, by title or id
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    column: Option<String>,
    /// A CSV of student, mark or penalty, and reason; later runs remember it [default: DIR/adjustments.csv]
    #[arg(long, value_name = "FILE")]
    adjustments: Option<PathBuf>,
    /// Grade executables where a student has no source
    #[arg(long)]
    executables: bool,
}

/// One student's entry in `results.json`.
#[derive(Serialize)]
pub struct Graded {
    student: String,
    name: String,
    late: bool,
    /// The page's path in the output folder.
    feedback: String,
    /// The total before adjustments.
    graded_score: Option<Marks>,
    adjustments: Vec<Adjustment>,
    #[serde(flatten)]
    report: Report,
    /// For each part.
    #[serde(skip)]
    fingerprints: Vec<Option<String>>,
    #[serde(skip)]
    from_cache: bool,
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

pub fn run(exam: &Exam<'_>, request: &Request) -> Result<Summary> {
    let (assignment, out) = (exam.assignment, request.out.as_path());
    let tree = download(&request.submissions, out)?;
    let roster = roster::read(&tree, &assignment.config.part_ids());
    ensure!(
        !roster.students.is_empty(),
        "{} holds no submissions: it needs a folder, a zip or a file for each student",
        request.submissions.display()
    );
    let gradebook = request
        .gradebook
        .as_ref()
        .map(|path| Gradebook::read(path, request.column.as_deref(), assignment))
        .transpose()?;

    let outputs = Outputs::open(out)?;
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
    let remembered = previous.as_ref().and_then(|previous| previous.adjustments_file.clone());
    let named = request.adjustments.as_ref().map(std::path::absolute).transpose()?.or(remembered);
    let adjustments = match named.clone().or(Some(out.join(ADJUSTMENTS)).filter(|path| path.exists())) {
        Some(path) => adjustments::read(&path, assignment, &roster.students)
            .context("cannot use the adjustments (--adjustments names another file)")?,
        None => HashMap::new(),
    };

    let (pages, extensions) = (Pages::new(assignment.title())?, assignment.config.build.extensions());
    let intake = Intake {
        scratch: exam.host.runner.scratch(),
        extensions: &extensions,
        executables: request.executables,
    };
    let class =
        Marker { exam, tree: &tree, intake, adjustments: &adjustments, pages: &pages, outputs: &outputs }
            .grade_all(&students)?;

    let mut attention = roster.attention.clone();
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

    outputs.stage(GRADES, |file| tables::write_grades(file, assignment, &class))?;
    outputs.stage(RESULTS, |file| tables::write_results(file, &class, &attention, named.as_deref()))?;
    outputs.stage(INDEX, |file| pages.index(file, &overview::of(&class, &attention)))?;
    crate::os::ensure_not_interrupted()?;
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

/// The download's files, without our own output if that lies inside it.
fn download(path: &Path, out: &Path) -> Result<Tree> {
    let mut tree = Tree::open(path, MAX_ENTRIES)?;
    if let (Ok(path), Ok(out)) = (path.canonicalize(), out.canonicalize())
        && let Ok(inside) = out.strip_prefix(path)
    {
        ensure!(inside != Path::new(""), "--out must not be the folder of the submissions itself");
        tree.entries.retain(|entry| !Path::new(&entry.path).starts_with(inside));
    }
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
        outputs::feedback_path(&if safe == student.id && alike[&student.id.to_lowercase()] == 1 {
            safe
        } else {
            format!("{safe}.{hash}")
        })
    };
    students.iter().map(name).collect()
}
