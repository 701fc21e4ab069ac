//! The program of a part that names the files to hand in.

use std::cmp::Reverse;

use crate::engine::prepare::PreparedPart;
use crate::engine::program::{Program, needs_no_main};
use crate::formats::submission::Submission;
use crate::languages;
use crate::languages::FileTypes;
use crate::model::File;
use crate::model::names::{first_name, resubmission};
use crate::support::paths::{extension, file_name, in_folder_of, stem};
use crate::support::text::{nearest, one_line};

/// A number that a platform added does not count against it.
pub fn is_named(path: &str, name: &str) -> bool {
    let unnumbered = format!("{}.{}", stem(&first_name(path)), path.rsplit('.').next().unwrap_or_default());
    [file_name(path), &unnumbered].contains(&file_name(name))
}

/// Or which file is missing. With `is_renamed`, a student's only source may have any name.
pub fn program(
    types: &FileTypes,
    part: &PreparedPart<'_>,
    submission: &Submission,
    is_renamed: bool,
) -> Result<Program, String> {
    let (names, mut sources) = (&part.part.files, submission.sources.clone());
    sources.retain(|file| !part.supplies.replaces(&file.path));
    let mut found = Vec::new();
    for name in names {
        let named = sources.iter().filter(|file| is_named(&file.path, name));
        let in_its_folder = |file: &File| file.path.split('/').any(|step| step == part.part.id());
        let best = named.min_by_key(|file| {
            (!in_its_folder(file), file.path.matches('/').count(), Reverse(resubmission(&file.path)))
        });
        match (best, &sources[..]) {
            (Some(file), _) => found.push(file.clone()),
            (None, [only]) if is_renamed && extension(&only.path) == extension(name) && found.is_empty() => {
                found.push(File { path: in_folder_of(&only.path, file_name(name)), ..only.clone() });
                sources.clone_from(&found);
            }
            // It is no source, so it only has to be there.
            _ if languages::of_path(name).is_none()
                && !languages::is_companion(name)
                && submission.other_names.iter().any(|path| is_named(path, name)) => {}
            _ => return Err(missing(name, names, submission)),
        }
    }
    let built = || found.iter().filter_map(|file| Some((types.language_of(file)?, file)));
    let header = found.first().map(|file| (types.languages[0], file));
    let (language, entry) = built()
        .find(|(language, file)| language.is_entry(file))
        .or(built().next())
        .or(header)
        .ok_or("`files` names no source file.")?;
    // Nothing else that was handed in, such as the student's own tests, is built with the functions or held to the rules.
    if needs_no_main(&part.batches) {
        let needed: Vec<_> =
            found.iter().flat_map(|file| language.gather(file, &sources).needed().to_vec()).collect();
        sources.retain(|file| {
            needed.iter().any(|own| {
                own.path == file.path
                    || languages::is_companion(&own.path) && stem(&own.path) == stem(&file.path)
            })
        });
    }
    Ok(Program::Source(part.supplies.program(language, entry, &sources)))
}

fn missing(name: &str, required: &[String], submission: &Submission) -> String {
    let paths = submission.sources.iter().map(|file| &file.path).chain(&submission.other_names);
    let others: Vec<_> = paths
        .filter(|path| !required.iter().any(|name| is_named(path, name)))
        .map(|path| file_name(path))
        .collect();
    let Some(near) = nearest(name, others.iter().copied()) else {
        return format!("This part needs a file named {name}, and there is none.");
    };
    let how = match near {
        _ if near == name => "but it could not be read as a source file",
        _ if near.eq_ignore_ascii_case(name) => "which differs in capital and small letters",
        _ if near.to_lowercase().starts_with(&format!("{}.", name.to_lowercase())) => {
            "which has a second extension, perhaps one that your system hides"
        }
        _ if stem(near).eq_ignore_ascii_case(stem(name)) => "which has another extension",
        _ => "which is another name",
    };
    format!("This part needs a file named {name}. You handed in {}, {how}.", one_line(near))
}
