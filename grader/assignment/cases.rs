//! The cases that an author wrote down, in files or in `assignment.toml`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::parse;
use crate::model::{
    Assignment, Call, Case, CaseKeys, ExitStatus, Expected, Files, Group, Invocation, Part,
    Phrases, Start, Weight, Word, input_of,
};
use crate::support::paths::{extension, folder_of, stem};
use crate::support::text::{decode, nearest, normalised, thousands, without_bare_cr, without_crlf};

/// The file in a group's folder that lists its suite's tests, where no solution comes along to find them with.
pub const TEST_LIST: &str = "tests.json";
pub const MAX_CASES: usize = 10_000;
const MAX_FILES: usize = 1000;
/// These follow a case's name to make the folders of the files that it gives and that it expects.
const GIVEN: &str = ".files/";
const EXPECTED: &str = ".expected/";

pub struct WrittenCase {
    pub case: Case,
    /// Whether the author left the expected output for the reference to give.
    pub needs_answer: bool,
}

/// The pieces of one case, which may be spread over several files and the settings.
#[derive(Default)]
struct Pieces {
    keys: Option<CaseKeys>,
    stdin: Option<Vec<u8>>,
    stdout: Option<Vec<u8>>,
    given: Files,
    expected: Files,
}

/// Returns the folder of a group's cases, with a `/` at its end.
pub fn folder(part: &Part, group: &Group) -> String {
    format!("data/{}/{}/", part.id(), group.id())
}

/// Reads a group's cases: first those in files, in the order of their names, and then those in the settings.
pub fn read(
    assignment: &Assignment,
    part: &Part,
    group: &Group,
    start: &Start,
) -> Result<Vec<WrittenCase>> {
    let folder = folder(part, group);
    let mut named_pieces = pieces_in_files(assignment, &folder)?;
    ensure_no_mistyped_name(&named_pieces, &folder)?;
    add_inline_cases(&mut named_pieces, group)?;

    let mut cases = Vec::new();
    for (name, pieces) in named_pieces {
        let case = pieces.into_case(&name, start, group);
        cases.push(case.with_context(|| format!("case `{name}`"))?);
    }
    let has_dialogue = cases
        .iter()
        .any(|written| written.case.invocation.is_dialogue);
    ensure!(
        !has_dialogue || part.interactor.is_none(),
        "its part's `interactor` talks to the program, so its cases have no `dialogue`"
    );
    if group.has_tests() {
        ensure!(
            cases.is_empty(),
            "it runs the course's own tests, so the cases in {folder} would never run"
        );
        // This case stands for all the tests, until a solution has shown which there are.
        cases.push(without_output("tests", start.clone(), group));
    }
    ensure!(
        cases.len() <= MAX_CASES,
        "it has more than {} cases, the limit",
        thousands(MAX_CASES as u64)
    );
    Ok(cases)
}

/// Sorts the files in `folder` by the case that they belong to, and returns each case's name and pieces.
fn pieces_in_files(assignment: &Assignment, folder: &str) -> Result<Vec<(String, Pieces)>> {
    // The key is the name of the input file, so that the cases sort as their files do.
    let mut by_input: BTreeMap<String, Pieces> = BTreeMap::new();
    let input_name = |name: &str| format!("{name}.in");
    for (full_path, bytes) in &assignment.files {
        let Some(path) = full_path.strip_prefix(folder) else {
            continue;
        };
        if let Some((name, inner)) = path.split_once(GIVEN)
            && !name.contains('/')
        {
            let pieces = by_input.entry(input_name(name)).or_default();
            pieces.given.insert(inner.into(), bytes.clone());
        } else if let Some((name, inner)) = path.split_once(EXPECTED) {
            let pieces = by_input.entry(input_name(name)).or_default();
            pieces.expected.insert(inner.into(), bytes.clone());
        } else {
            let entry = by_input.entry(input_name(stem(path)));
            match extension(path).as_str() {
                "in" => entry.or_default().stdin = Some(as_typed_input(bytes)),
                "ans" => entry.or_default().stdout = Some(normalised(bytes)),
                "toml" => entry.or_default().keys = Some(parse::case(full_path, &decode(bytes))?),
                _ => {}
            }
        }
    }
    let named = by_input
        .into_iter()
        .map(|(input, pieces)| (stem(&input).to_owned(), pieces));
    Ok(named.collect())
}

/// An answer alone is a case with no input, unless an input that has no answer has nearly the same name.
fn ensure_no_mistyped_name(named_pieces: &[(String, Pieces)], folder: &str) -> Result<()> {
    let mut lone_answers = Vec::new();
    let mut lone_inputs = Vec::new();
    for (name, pieces) in named_pieces {
        match (&pieces.keys, &pieces.stdin, &pieces.stdout) {
            (None, None, Some(_)) => lone_answers.push(name),
            (None, Some(_), None) => lone_inputs.push(name),
            _ => {}
        }
    }
    for answer in lone_answers {
        for input in &lone_inputs {
            let slips = strsim::damerau_levenshtein(&answer.to_lowercase(), &input.to_lowercase());
            ensure!(
                slips > answer.len() / 3,
                "{folder}{answer}.ans has no {answer}.in, and {input}.in has no answer; is a name mistyped?"
            );
        }
    }
    Ok(())
}

/// Adds the group's `[[part.group.case]]` tables. A table with the name of a case in files completes that case.
fn add_inline_cases(named_pieces: &mut Vec<(String, Pieces)>, group: &Group) -> Result<()> {
    for (index, keys) in group.cases.iter().enumerate() {
        let keys = keys.get_ref().clone();
        let name = match &keys.name {
            Some(name) => name.clone(),
            None => format!("case-{}", index + 1),
        };
        if let Some((_, pieces)) = named_pieces.iter_mut().find(|(known, _)| *known == name) {
            ensure!(pieces.keys.is_none(), "two cases are named `{name}`");
            pieces.keys = Some(keys);
        } else {
            let pieces = Pieces {
                keys: Some(keys),
                ..Pieces::default()
            };
            named_pieces.push((name, pieces));
        }
    }
    Ok(())
}

/// Gives a stored input the line ends of typed text. A text with no line feed at all uses carriage returns for them.
fn as_typed_input(bytes: &[u8]) -> Vec<u8> {
    let input = normalised(bytes);
    let is_text = str::from_utf8(&input).is_ok() && !input.contains(&0);
    if is_text && !input.contains(&b'\n') {
        without_bare_cr(input)
    } else {
        input
    }
}

/// Makes a case that has no input and expects no particular output.
pub fn without_output(name: &str, start: Start, group: &Group) -> WrittenCase {
    let case = Case {
        name: name.into(),
        invocation: Invocation {
            start,
            ..Invocation::default()
        },
        expected: Expected {
            ignores_stdout: true,
            ..Expected::default()
        },
        is_hidden: group.hidden,
        weight: None,
        hint: None,
    };
    WrittenCase {
        case,
        needs_answer: false,
    }
}

impl Pieces {
    fn into_case(mut self, name: &str, start: &Start, group: &Group) -> Result<WrittenCase> {
        let keeps_files =
            self.keys.is_some() || !self.given.is_empty() || !self.expected.is_empty();
        let keys = self.keys.unwrap_or_default();
        let mut stdin = file_or_key(self.stdin, keys.stdin, "`stdin` and a .in file")?;
        let dialogue: Vec<_> = keys
            .dialogue
            .into_iter()
            .flatten()
            .map(|step| step.0)
            .collect();
        if !dialogue.is_empty() {
            ensure!(
                stdin.is_none(),
                "it has both a `dialogue` and a .in file; keep one"
            );
            stdin = Some(input_of(&dialogue));
        }
        let stdout = file_or_key(self.stdout, keys.stdout, "`stdout` and a .ans file")?;
        for (path, text) in keys.files {
            self.given.insert(path, text.into());
        }
        for (path, text) in keys.writes {
            self.expected.insert(path, text.into());
        }
        ensure!(
            self.given.len() + self.expected.len() <= MAX_FILES,
            "it has more than {MAX_FILES} files, the limit"
        );
        ensure!(
            keys.call.is_none() || *start == Start::Main,
            "it has a `call`, and its group has a `driver`; keep one"
        );

        let start = match text_of(keys.call) {
            Some(expression) => Start::Call(Call {
                setup: text_of(keys.setup).unwrap_or_default(),
                expression: expression.trim().trim_end_matches(';').into(),
            }),
            None => start.clone(),
        };
        let invocation = Invocation {
            args: keys.args.into_iter().map(|word| word.0).collect(),
            stdin: stdin.unwrap_or_default(),
            files: self.given,
            keeps_files,
            is_dialogue: !dialogue.is_empty(),
            start,
        };
        let expected = Expected {
            ignores_stdout: stdout.is_none(),
            stdout: stdout.unwrap_or_default(),
            contains: list_of(keys.contains),
            matches: keys.matches,
            prompts: list_of(keys.prompts),
            stderr_contains: list_of(keys.stderr_contains),
            lacks: list_of(keys.lacks),
            dialogue,
            exit_status: match keys.exit_status {
                Some(ExitStatus::Exactly(status)) => Some(status.into()),
                Some(ExitStatus::Failure) | None => None,
            },
            must_fail: keys.exit_status == Some(ExitStatus::Failure),
            usual_status: 0,
            may_end_early: false,
            files: self.expected,
            returns: text_of(keys.returns),
            raises: text_of(keys.raises),
        };
        let needs_answer = !states_an_answer(&expected);
        let case = Case {
            name: name.into(),
            invocation,
            expected,
            is_hidden: group.hidden,
            weight: keys.weight.map(|weight| Weight(weight.0)),
            hint: text_of(keys.hint),
        };
        Ok(WrittenCase { case, needs_answer })
    }
}

/// Returns the bytes that a file or a key gives. `both` names the two for the error that there are both.
fn file_or_key(file: Option<Vec<u8>>, key: Option<String>, both: &str) -> Result<Option<Vec<u8>>> {
    let Some(text) = key else {
        return Ok(file);
    };
    ensure!(file.is_none(), "it has both {both}; keep one");
    Ok(Some(without_crlf(text.as_bytes())))
}

fn text_of(word: Option<Word>) -> Option<String> {
    word.map(|word| word.0)
}

fn list_of(phrases: Option<Phrases>) -> Vec<String> {
    phrases.map(|phrases| phrases.0).unwrap_or_default()
}

fn states_an_answer(expected: &Expected) -> bool {
    expected.asks_for_an_answer() || !expected.lacks.is_empty() || expected.must_fail
}

/// Fails if a file in `data/` looks like a case that no group reads, which would otherwise be left out silently.
pub fn check_data_files(assignment: &Assignment) -> Result<()> {
    let mut group_folders = Vec::new();
    for part in &assignment.config.parts {
        group_folders.extend(part.groups.iter().map(|group| folder(part, group)));
    }
    for path in assignment.files.keys() {
        if !path.starts_with("data/") {
            continue;
        }
        let case_path = match (case_that_holds(path), extension(path).as_str()) {
            (Some(case_path), _) => case_path,
            (None, "in" | "ans") => path,
            (None, "txt") if !assignment.is_among_cases(path) => continue,
            (None, "out" | "txt") => bail!(
                "{path} is not a case: inputs end in .in, expected outputs in .ans, and files for the program go in NAME.files/"
            ),
            (None, _) => continue,
        };
        let case_folder = format!("{}/", folder_of(case_path));
        if !group_folders.contains(&case_folder) {
            let meant = nearest(&case_folder, group_folders.iter().map(String::as_str));
            bail!(
                "{path} is in no group's folder; did you mean {}?",
                meant.unwrap_or_default()
            );
        }
    }
    Ok(())
}

/// Returns the path of the case, if `path` is in a case's folder of given or expected files.
fn case_that_holds(path: &str) -> Option<&str> {
    let splits = [GIVEN, EXPECTED].map(|suffix| path.split_once(suffix));
    let case_paths = splits.into_iter().flatten().map(|(case_path, _)| case_path);
    case_paths.min_by_key(|case_path| case_path.len())
}

/// Writes a case as the files that `read` takes. Each key is what follows the case's name, such as `.in`.
pub fn files_of(case: &Case) -> Files {
    let mut files = Files::new();
    // A dialogue's keys hold its input.
    if !case.invocation.is_dialogue {
        files.insert(".in".into(), case.invocation.stdin.clone());
    }
    if !case.expected.ignores_stdout {
        files.insert(".ans".into(), case.expected.stdout.clone());
    }
    let keys = CaseKeys::of(case).text();
    if !keys.is_empty() {
        files.insert(".toml".into(), keys.into());
    }
    for (path, bytes) in &case.invocation.files {
        files.insert(format!("{GIVEN}{path}"), bytes.clone());
    }
    for (path, bytes) in &case.expected.files {
        files.insert(format!("{EXPECTED}{path}"), bytes.clone());
    }
    files
}
