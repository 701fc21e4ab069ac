//! The commands that show what there is: `list`, `cases`, `doctor` and `cache`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::arguments::Subject;
use super::{say, with_exam};
use crate::assignment::BUILT_IN;
use crate::build::{self, Language};
use crate::cache::{self, Cache};
use crate::exam::Exam;
use crate::files::write_file;
use crate::guards::guards;
use crate::host::{Host, Options};
use crate::report::Marks;
use crate::terminal::{BAD, GOOD, STRONG, paint, paragraph};
use crate::text::{count, one_line};

pub fn list(assignment: Option<PathBuf>) -> Result<()> {
    let with_groups = assignment.is_some();
    let mut text = String::new();
    for assignment in assignment.map_or_else(|| BUILT_IN.map(PathBuf::from).into(), |one| vec![one]) {
        text += &with_exam(&Subject { assignment, seed: None }, &Options::default(), |exam| {
            Ok(describe(exam, with_groups))
        })?;
    }
    say(&(text + if with_groups { "" } else { "\n`grader list NAME` shows an assignment's groups.\n" }))
}

fn describe(exam: &Exam<'_>, with_groups: bool) -> String {
    let assignment = exam.assignment;
    let mut text = format!("{}  {}\n", paint(STRONG, assignment.name()), one_line(assignment.title()));
    for paper in &exam.papers {
        let (part, cases) = (paper.part, paper.sections.iter().map(|section| section.cases.len()).sum());
        let (groups, cases) = (count(part.groups.len(), "group"), count(cases, "case"));
        text += &format!(
            "  {}  {} points, {groups}, {cases}, {} s a case\n",
            part.id(),
            Marks(part.points()),
            assignment.seconds(part).0
        );
        let width = part.groups.iter().map(|group| group.id().len()).max().unwrap_or(0);
        for section in paper.sections.iter().filter(|_| with_groups) {
            let (group, cases) = (section.group, count(section.cases.len(), "case"));
            let hidden = if group.hidden { " (hidden)" } else { "" };
            text += &format!(
                "    {:width$} {:>5} {cases:>9}  {}{hidden}\n",
                group.id(),
                Marks(part.points_of(group)).to_string(),
                one_line(group.title())
            );
        }
    }
    text
}

pub fn write_cases(exam: &Exam<'_>, out: &Path) -> Result<()> {
    let mut written = 0;
    for paper in &exam.papers {
        for section in &paper.sections {
            let folder = out.join(paper.part.id()).join(section.group.id());
            for case in &section.cases {
                write_file(&folder.join(format!("{}.in", case.name)), case.input.as_bytes())?;
                write_file(&folder.join(format!("{}.ans", case.name)), case.expected.as_bytes())?;
                written += 1;
            }
        }
    }
    if let Some(handout) = exam.assignment.files.get("handout.md") {
        write_file(&out.join("handout.md"), handout)?;
    }
    say(&format!("Wrote {} for seed {} to {}\n", count(written, "case"), exam.seed, out.display()))
}

pub fn doctor(options: &Options) -> Result<()> {
    let host = Host::start(options)?;
    let line = |holds: bool, text: &str| {
        format!("  {} {text}\n", if holds { paint(GOOD, "ok     ") } else { paint(BAD, "missing") })
    };
    let more = |text: &str| paragraph(&" ".repeat(10), text);

    let mut text = paint(STRONG, "Compilers") + "\n";
    for (name, language) in [("C++", Language::Cxx), ("C", Language::C)] {
        text += &match build::compiler(&host, language) {
            Ok(compiler) => {
                let linking = build::way_of_linking(&host, &compiler);
                line(true, &format!("{name}: {}", one_line(&compiler.version)))
                    + &more(&format!("{}, linking {linking}", compiler.path().display()))
            }
            Err(error) => line(false, name) + &more(&format!("{error:#}")),
        };
    }
    text += &(paint(STRONG, "Sandbox: programs and the compiler are kept from") + "\n");
    for guard in guards(host.runner.protections) {
        text += &line(guard.holds, &format!("{} ({})", guard.what, guard.means));
        text += &if guard.holds { String::new() } else { more(guard.remedy) };
    }
    say(&text)
}

pub fn cache(clear: bool) -> Result<()> {
    let folder = cache::default_folder().context("this system has no cache folder; set GRADER_CACHE_DIR")?;
    let limit = cache::limit_bytes()?;
    let cache = Cache::open(&folder, limit)?;
    let size = format!("{:.1} MiB", cache.bytes() as f64 / f64::from(1 << 20));
    if clear {
        cache.clear()?;
        return say(&format!("Removed {size} from {}\n", folder.display()));
    }
    say(&format!("{} holds {size}; the limit is {} MiB\n", folder.display(), limit >> 20))
}
