//! Laying a program's files out in a folder, as its student has them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::engine::prepare::Supplies;
use crate::languages::{Language, Layout, SOURCE_FOLDERS, Source, is_companion};
use crate::model::names::{first_name, resubmission};
use crate::model::{File, Files, Part};
use crate::submission::kind::BUILD_FILES;
use crate::support::paths::{below, file_name, folder_of, followed, in_folder_of, joined, stem};
use crate::support::text::decode;

/// What a student has, beside the program's own source.
#[derive(Default)]
pub struct HandedIn<'a> {
    pub files: Vec<&'a File>,
    /// The name in the part's `files` that each required file was taken for, by the file's path.
    pub required: BTreeMap<String, String>,
}

/// Gives `source` its layout. `part` is `None` for a program of the author's that is no solution.
pub fn lay_out(
    mut source: Source,
    handed_in: &HandedIn<'_>,
    part: Option<&Part>,
    supplies: &Supplies,
) -> Source {
    let plan = Plan::new(&source, handed_in, part);
    let paths = plan.new_paths(supplies);
    let mut files = Files::new();
    for file in &handed_in.files {
        if supplies.replaces(&file.path) {
            continue;
        }
        let planned_path = paths.get(&file.path).cloned();
        if let Some(path) = planned_path.or_else(|| seen_from(plan.top, &file.path)) {
            files.insert(path, file.bytes.clone());
        }
    }
    add_unnumbered_data(&mut files, &source);
    source.layout = Layout {
        origin: plan.origin.to_owned(),
        working: plan.working,
        paths: paths.into(),
        handed_in: files.into(),
        supplied: supplies.all.clone(),
        left_out: Vec::new(),
    };
    source
}

/// How the folders of a submission map to those of the layout.
struct Plan<'a> {
    source: &'a Source,
    handed_in: &'a HandedIn<'a>,
    is_built_by_shell: bool,
    /// The submission's folder that becomes the top of the layout.
    top: &'a str,
    /// The submission's folder in which the program is started.
    origin: &'a str,
    /// The path of that same folder in the layout.
    working: String,
    /// The folders that the assignment asks for and that a platform has flattened, if any.
    lost_folders: &'a str,
}

impl<'a> Plan<'a> {
    fn new(source: &'a Source, handed_in: &'a HandedIn<'a>, part: Option<&Part>) -> Self {
        let entry = source.own_files().next().unwrap_or(source.main());
        let is_built_by_shell = part.is_some_and(Part::is_built_by_shell);
        let required_name = handed_in.required.get(&entry.path);
        let required_folder = required_name.map_or("", |name| folder_of(name));
        let mut lost_folders = "";
        let origin = match above(folder_of(&entry.path), required_folder) {
            None => {
                lost_folders = required_folder;
                folder_of(&entry.path)
            }
            Some(origin) if !required_folder.is_empty() => origin,
            Some(_) if is_built_by_shell && handed_in.required.is_empty() => {
                project_folder(entry, &handed_in.files)
            }
            Some(_) if starts_at_top(source, entry) => {
                top_of_project(source, entry, &handed_in.files)
            }
            Some(_) => source.language.working_folder(entry),
        };
        // The top is the innermost folder that holds both the sources and all that was handed in.
        let mut top = above_sources(origin);
        for file in &handed_in.files {
            while below(top, &file.path).is_none() {
                top = folder_of(top);
            }
        }
        let working = seen_from(top, origin).unwrap_or_default();
        Self {
            source,
            handed_in,
            is_built_by_shell,
            top,
            origin,
            working,
            lost_folders,
        }
    }

    /// The path in the layout of each source, required file and supplied file, by its old path.
    fn new_paths(&self, supplies: &Supplies) -> BTreeMap<String, String> {
        let mut paths = BTreeMap::new();
        for file in self.source.own_files() {
            paths.insert(file.path.clone(), self.source_path(file));
        }
        for (path, name) in &self.handed_in.required {
            let has_required_name = paths
                .get(path)
                .is_some_and(|new_path| file_name(new_path) == name);
            // A name without a folder lets the file stay put, unless a command looks for it.
            let may_stay = has_required_name && !name.contains('/') && !self.is_built_by_shell;
            if !may_stay {
                paths.insert(path.clone(), joined(&self.working, name));
            }
        }
        for (path, supplied_path) in supplies.places(self.source) {
            paths.insert(path.to_owned(), joined(&self.working, supplied_path));
        }
        paths
    }

    /// A source gets its usual name, unless a command may name it or another file would get it too.
    fn source_path(&self, file: &File) -> String {
        let as_handed_in = self.path_as_handed_in(file);
        let has_namesake = self
            .source
            .files
            .iter()
            .any(|other| is_namesake(other, file));
        if has_namesake || self.is_built_by_shell {
            return as_handed_in;
        }
        in_folder_of(&as_handed_in, &usual_name(self.source.language, file))
    }

    /// Where a source lies in the layout under its own name. One outside the top is brought in.
    fn path_as_handed_in(&self, file: &File) -> String {
        let path = match below(self.origin, &file.path) {
            Some(inside) => followed(&joined(&joined(&self.working, self.lost_folders), inside)),
            None => seen_from(self.top, &file.path).filter(|path| !path.is_empty()),
        };
        path.unwrap_or_else(|| joined(&self.working, file_name(&file.path)))
    }
}

/// The way from `top` to `path`. It is empty for a path that does not lie below `top`.
fn seen_from(top: &str, path: &str) -> Option<String> {
    followed(below(top, path).unwrap_or_default())
}

/// The folder from which the way to `folder` is `inner`, if `folder` ends in that.
fn above<'a>(folder: &'a str, inner: &str) -> Option<&'a str> {
    let start = folder.strip_suffix(inner)?;
    if inner.is_empty() || start.is_empty() {
        Some(start)
    } else {
        start.strip_suffix('/')
    }
}

/// The folder above `folder` if that is a usual one for sources, and otherwise `folder` itself.
fn above_sources(folder: &str) -> &str {
    let project = SOURCE_FOLDERS.iter().find_map(|inner| above(folder, inner));
    project.unwrap_or(folder)
}

/// Supplied code goes into the folder that the program starts in. So a program with such code beside its
/// entry must start there, whatever its language.
fn starts_at_top(source: &Source, entry: &File) -> bool {
    let is_beside_entry = |file: &File| folder_of(&file.path) == folder_of(&entry.path);
    source.language.starts_at_top()
        && source.language.is_entry(entry)
        && !source.supplied.iter().any(is_beside_entry)
}

/// The folder of the nearest project file above `entry`, or else the folder above the sources.
fn top_of_project<'a>(source: &Source, entry: &'a File, files: &[&'a File]) -> &'a str {
    let project_files = files
        .iter()
        .filter(|file| source.language.is_project_file(&file.path));
    let folders = project_files.map(|file| folder_of(&file.path));
    let nearest = folders
        .filter(|folder| below(folder, &entry.path).is_some())
        .max_by_key(|folder| folder.len());
    nearest.unwrap_or_else(|| above_sources(folder_of(&entry.path)))
}

/// Where a person would type `make`: beside the outermost build file above `entry`, or else above
/// the sources.
fn project_folder<'a>(entry: &'a File, files: &[&'a File]) -> &'a str {
    let mut build_folders = Vec::new();
    for file in files {
        let is_build_file = BUILD_FILES.contains(&file_name(&file.path).to_lowercase().as_str());
        let folder = folder_of(&file.path);
        if is_build_file && below(folder, &entry.path).is_some() {
            build_folders.push(folder);
        }
    }
    if let Some(outermost) = build_folders.into_iter().min_by_key(|folder| folder.len()) {
        return outermost;
    }
    // The entry may lie in a package, some folders below the usual folder of sources.
    let mut folder = folder_of(&entry.path);
    while !folder.is_empty() {
        if let Some(project) = above(folder, SOURCE_FOLDERS[0]) {
            return project;
        }
        folder = folder_of(folder);
    }
    above_sources(folder_of(&entry.path))
}

/// Whether two files of one folder differ in name only by a number that a platform added.
fn is_namesake(one: &File, other: &File) -> bool {
    one.path != other.path
        && folder_of(&one.path) == folder_of(&other.path)
        && first_name(&one.path) == first_name(&other.path)
}

/// The file's name without a number that a platform added, and with an extension that the
/// language's tools know.
fn usual_name(language: &Language, file: &File) -> String {
    let name = first_name(&file.path);
    if language.has_extension_of(&name) || is_companion(&name) {
        name
    } else {
        format!("{}.{}", stem(&name), language.extensions()[0])
    }
}

/// A data file that was handed in again has a number that the program knows nothing of. So the
/// latest such file is also put under its first name, if the source mentions that name.
fn add_unnumbered_data(files: &mut Files, source: &Source) {
    let mut numbered: Vec<_> = files
        .keys()
        .filter(|path| resubmission(path) > 0)
        .cloned()
        .collect();
    numbered.sort_by_key(|path| Reverse(resubmission(path)));
    let is_mentioned = |name: &str| {
        source
            .own_files()
            .any(|file| decode(&file.bytes).contains(name))
    };
    for path in numbered {
        let unnumbered = in_folder_of(&path, &first_name(&path));
        if !files.contains_key(&unnumbered) && is_mentioned(file_name(&unnumbered)) {
            files.insert(unnumbered, files[&path].clone());
        }
    }
}
