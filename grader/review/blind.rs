//! Blind marking: what could give a student away is taken out here, before anything is sent to the browser.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::mask::Mask;
use super::words::spellings;
use crate::classroom::Class;
use crate::classroom::record::Work;
use crate::classroom::team::session::Session;
use crate::languages::tokens::Kind;
use crate::model::{Failure, File, StudentResult};
use crate::render::pages::Pages;
use crate::support::paths::{extension, file_name};
use crate::support::text::decode;

/// The work of this many other students is read, to learn which words and file names are the assignment's.
const OTHERS_READ: usize = 6;

/// A file's lines, each in coloured pieces.
pub type Code = Vec<Vec<(Kind, String)>>;

/// Whether the marker sees who the students are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    Shown,
    Hidden,
}

impl Names {
    pub fn in_session(session: &Session<Pages>) -> Self {
        if session.journal.is_blind() {
            Self::Hidden
        } else {
            Self::Shown
        }
    }
}

/// Hides every student's name in what markers and the grader write. While names are shown, it
/// changes nothing.
pub struct Veil<'a> {
    class: &'a Class,
    pub is_on: bool,
    /// The mask is made on first use, since that reads the name of everyone in the class.
    mask: OnceCell<Mask>,
}

impl<'a> Veil<'a> {
    pub fn of(session: &'a Session<Pages>) -> Self {
        Self::new(&session.class, Names::in_session(session))
    }

    pub fn new(class: &'a Class, names: Names) -> Self {
        Self {
            class,
            is_on: names == Names::Hidden,
            mask: OnceCell::new(),
        }
    }

    pub fn text(&self, text: &str) -> String {
        if !self.is_on || text.is_empty() {
            return text.to_owned();
        }
        let everyone = || (0..self.class.results.len()).flat_map(|place| names(self.class, place));
        self.mask
            .get_or_init(|| Mask::of_class(everyone()))
            .prose(text)
    }
}

/// Returns every name and id that the student at index `place` is known by.
fn names(class: &Class, place: usize) -> impl Iterator<Item = &str> {
    let student = &class.record.students[place].student;
    let main_names = [&student.id, &student.name, &class.results[place].shown_name];
    main_names
        .into_iter()
        .chain(&student.aliases)
        .chain(class.listed_ids(place))
        .map(String::as_str)
}

/// What is common in the class, and so gives nobody away.
#[derive(Default)]
pub struct Common {
    words: HashSet<String>,
    file_names: HashSet<String>,
}

impl Common {
    /// Learns what is common from the work of a few students other than the one at index `place`.
    pub fn beside(class: &Class, place: usize) -> Self {
        let students = &class.record.students;
        let others = students
            .iter()
            .filter(|other| other.work != students[place].work);
        let others = others
            .step_by((students.len() / OTHERS_READ).max(1))
            .take(OTHERS_READ);
        let works: Vec<Work> = others
            .filter_map(|other| Work::read(&class.folder, &other.work).ok())
            .collect();
        Self {
            words: common_in(&works, |file| spellings(&decode(&file.bytes)).collect()),
            file_names: common_in(&works, |file| vec![file_name(&file.path).to_owned()]),
        }
    }
}

/// Returns the items that at least half of `works` have, and at least two of them.
fn common_in(works: &[Work], items_of: impl Fn(&File) -> Vec<String>) -> HashSet<String> {
    let mut holders = HashMap::<String, usize>::new();
    for work in works {
        let items: HashSet<String> = work.files.iter().flat_map(&items_of).collect();
        for item in items {
            *holders.entry(item).or_default() += 1;
        }
    }
    holders.retain(|_, count| *count > 1 && 2 * *count >= works.len());
    holders.into_keys().collect()
}

/// Returns the name that the file at `index` is shown under. It keeps its name only if that is
/// common in the class, and none of the student's other files has it.
fn alias_of(files: &[File], index: usize, common: &Common) -> String {
    let name = file_name(&files[index].path);
    let namesakes = files.iter().filter(|file| file_name(&file.path) == name);
    if namesakes.count() == 1 && common.file_names.contains(name) {
        name.to_owned()
    } else {
        format!("file{}.{}", index + 1, extension(name))
    }
}

/// Hides one student in their own work, and in all that is said about it.
pub struct Disguise {
    mask: Mask,
    /// This hides the whole name of everyone in the class, since a comment in the code may name a partner.
    classmates: Mask,
    /// Each file's path comes with the name that it goes by.
    aliases: Vec<(String, String)>,
}

impl Disguise {
    /// Makes the disguise of the student at index `place`. `code` holds the coloured lines of each
    /// of `files`.
    pub fn new(
        class: &Class,
        place: usize,
        files: &[File],
        code: &[Code],
        common: &Common,
    ) -> Self {
        let mut mask = Mask::of_student(names(class, place));
        let pieces = code.iter().flatten().flatten();
        let of_code = pieces.filter(|(kind, _)| *kind == Kind::Plain);
        // A word that the code uses is ordinary, but only in lower case: a capital still marks a
        // name.
        let of_code = of_code
            .flat_map(|(_, text)| spellings(text))
            .filter(|word| word.starts_with(char::is_lowercase));
        mask.ordinary = of_code.chain(common.words.iter().cloned()).collect();
        let aliases = (0..files.len())
            .map(|index| (files[index].path.clone(), alias_of(files, index, common)))
            .collect();
        let results = class.results.iter();
        let classmates = results.map(|result| result.shown_name.as_str());
        Self {
            mask,
            classmates: Mask::of_whole_names(classmates),
            aliases,
        }
    }

    /// Hides the student's names and the names of their files in a text for people to read.
    pub fn prose(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (path, alias) in &self.aliases {
            text = text.replace(path, alias).replace(file_name(path), alias);
        }
        self.mask.prose(&text)
    }

    pub fn path(&self, path: &str) -> String {
        let known = self.aliases.iter().find(|(real_path, _)| real_path == path);
        known.map_or_else(|| self.prose(path), |(_, alias)| alias.clone())
    }

    pub fn hide_in_code(&self, code: &mut Code) {
        // In a file that no grammar has read, any line may be a comment.
        let is_unread = code.iter().flatten().all(|(kind, _)| *kind == Kind::Plain);
        for line in code {
            let mut texts = line.iter().map(|(_, text)| text.trim_start());
            let is_directive = texts
                .find(|text| !text.is_empty())
                .is_some_and(|text| text.starts_with('#'));
            for (kind, text) in line {
                *text = if is_unread || *kind == Kind::Comment {
                    self.comment(text)
                } else if is_directive {
                    self.directive(text)
                } else if *kind == Kind::Literal && text.parse::<f64>().is_err() {
                    self.mask.prose(text)
                } else {
                    self.mask.code(text)
                };
            }
        }
    }

    fn comment(&self, text: &str) -> String {
        self.classmates.prose(&self.prose(&self.mask.comment(text)))
    }

    /// Hides names in a line for C's preprocessor. Such a line comes as one piece, which includes
    /// any string or comment at its end.
    fn directive(&self, text: &str) -> String {
        let end_of_code = ["\"", "//", "/*"]
            .iter()
            .filter_map(|start| text.find(start))
            .min();
        let (code, rest) = text.split_at(end_of_code.unwrap_or(text.len()));
        self.mask.code(code) + &self.prose(rest)
    }

    pub fn hide_in_result(&self, result: &mut StudentResult, veil: &Veil<'_>) {
        for placed in &mut result.comments {
            placed.comment.text = veil.text(&self.prose(&placed.comment.text));
            placed.place.file = self.path(&placed.place.file);
        }
        for adjustment in &mut result.adjustments {
            adjustment.reason = veil.text(&self.prose(&adjustment.reason));
        }
        let mut texts: Vec<&mut String> = result.flags.iter_mut().collect();
        for part in &mut result.report.parts {
            texts.extend(&mut part.notes);
            texts.extend(&mut part.flags);
            texts.extend(&mut part.problem);
            for group in &mut part.groups {
                if let Some(failure) = &mut group.failure {
                    self.hide_in_failure(failure);
                }
            }
        }
        for text in texts {
            *text = self.prose(text);
        }
    }

    fn hide_in_failure(&self, failure: &mut Failure) {
        let mut texts = vec![&mut failure.hint, &mut failure.actual, &mut failure.stderr];
        texts.extend(&mut failure.details);
        texts.extend(&mut failure.fix);
        for text in texts {
            *text = self.prose(text);
        }
        // The review does not show the steps, whose lines and values could hold a name.
        failure.trace.clear();
        failure.trace_note = None;
        if let Some(location) = &mut failure.location {
            location.file = self.path(&location.file);
            // The quoted lines could hold a name, and the page shows the disguised code beside them
            // anyway.
            location.context.clear();
        }
        for line in &mut failure.diff {
            // The marked characters may be in the middle of a name.
            let whole = [line.before.as_str(), &line.marked, &line.after].concat();
            let hidden = self.prose(&whole);
            if hidden != whole {
                line.before = hidden;
                line.marked.clear();
                line.after.clear();
            }
        }
    }
}
