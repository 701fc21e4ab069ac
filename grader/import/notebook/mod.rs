//! The instructor's notebooks of an nbgrader or an Otter assignment. Each notebook becomes a part.

mod nbgrader;
mod otter;
mod part;
mod source;

use anyhow::{Context, Result, bail, ensure};

use self::part::NewPart;
use self::source::SourceNotebook;
use super::draft::Draft;
use super::settings::{SUPPLIED, value};
use crate::model::cells::is_notebook;
use crate::support::paths::{below, folder_of, joined};
use crate::support::text::one_line;

/// This is how long nbgrader waits for one cell.
const USUAL_SECONDS: f64 = 30.0;
/// Notebooks tend to load large libraries.
const MEMORY_MIB: u32 = 2048;
const REQUIREMENTS: &str = "requirements.txt";

/// Converts the original if it has notebooks, and returns its kind in words.
pub fn convert(draft: &mut Draft) -> Result<Option<&'static str>> {
    let notebooks = read_all(draft)?;
    if notebooks.is_empty() {
        return Ok(None);
    }
    let is_otter = notebooks.iter().any(otter::has_questions);
    let is_source = if is_otter {
        otter::has_questions
    } else {
        nbgrader::has_grades
    };
    let sources: Vec<_> = notebooks
        .iter()
        .filter(|notebook| is_source(notebook))
        .collect();
    if sources.is_empty() {
        return none_is_a_source(draft);
    }
    let folder = folder_of(&sources[0].path);
    if let Some(stray) = sources
        .iter()
        .find(|other| folder_of(&other.path) != folder)
    {
        bail!(
            "{} and {} are in different folders; import the one folder, or the one notebook, that has the solutions",
            one_line(&sources[0].path),
            one_line(&stray.path)
        );
    }

    let mut parts = Vec::new();
    for notebook in &sources {
        draft.original.remove(&notebook.path);
        let mut part = NewPart::new(notebook, &parts, sources.len());
        let converted = if is_otter {
            otter::convert(draft, notebook, &mut part)
        } else {
            nbgrader::convert(draft, notebook, &mut part)
        };
        converted.with_context(|| one_line(&notebook.path))?;
        ensure!(
            part.has_points(),
            "{} has nothing that is worth points",
            one_line(&notebook.path)
        );
        parts.push(part);
    }
    draft.carry_first(&[joined(folder, REQUIREMENTS)], REQUIREMENTS);
    if !is_otter {
        supply_all_in(draft, folder);
    }
    write_settings(draft, &parts);
    Ok(Some(if is_otter {
        "an Otter assignment"
    } else {
        "an nbgrader assignment"
    }))
}

fn read_all(draft: &Draft) -> Result<Vec<SourceNotebook>> {
    let mut notebooks = Vec::new();
    for (path, bytes) in &draft.original {
        if is_notebook(path) {
            notebooks.push(SourceNotebook::read(path, bytes).with_context(|| one_line(path))?);
        }
    }
    Ok(notebooks)
}

/// Other kinds of original may have a notebook among their files, but a notebook that is alone was meant as a source.
fn none_is_a_source(draft: &Draft) -> Result<Option<&'static str>> {
    let has_inputs = draft
        .original
        .keys()
        .any(|path| path.ends_with(".in") || path.contains("input"));
    ensure!(
        has_inputs,
        "no notebook has nbgrader's graded cells, or Otter's `# BEGIN QUESTION` cells. \
         A folder of Otter's test files needs no import: name it in a group's `suite`"
    );
    Ok(None)
}

/// nbgrader gives each student every other file of the assignment's folder.
fn supply_all_in(draft: &mut Draft, folder: &str) {
    let paths: Vec<_> = draft.original.keys().cloned().collect();
    for path in paths {
        if let Some(inside) = below(folder, &path)
            && !is_notebook(&path)
        {
            draft.carry(&path, &joined(SUPPLIED, inside));
        }
    }
}

fn write_settings(draft: &mut Draft, parts: &[NewPart]) {
    let seconds = draft.chosen_seconds.unwrap_or(USUAL_SECONDS);
    draft.settings += &format!(
        "\n[build]\nlanguage = \"python\"\n\n[limits]\nseconds = {}\nmemory_mib = {MEMORY_MIB}\n",
        value(seconds)
    );
    for part in parts {
        draft.settings += &part.heading();
        if draft.has_supplied_files() {
            draft.settings += &format!("supplied = {}\n", value(SUPPLIED));
        }
        draft.settings += &part.groups;
    }
}
