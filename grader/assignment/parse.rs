//! Parsing `assignment.toml`, and the TOML file of a single case.

use std::path::Path;

use anyhow::{Result, bail};
use toml::Spanned;

use super::author_code::OWN_FOLDER;
use super::problem::Problem;
use super::{declared, validate};
use crate::model::{CaseKeys, Config, Part};

const FORMAT: i64 = 1;

/// Parses and checks the `text` of the settings. `file` is their name in an error.
pub fn parse(file: &str, text: &str) -> Result<Config> {
    read(text).map_err(|problem| problem.located(file, text))
}

/// Parses and checks the `text` of a case's `.toml` file.
pub fn case(file: &str, text: &str) -> Result<CaseKeys> {
    let keys: CaseKeys =
        toml::from_str(text).map_err(|error| Problem::from(error).located(file, text))?;
    if let Some(cause) = keys.problem() {
        bail!("{file}: {cause}");
    }
    Ok(keys)
}

/// Fails unless every path that the settings in `file` name is inside their folder.
pub fn ensure_paths_exist(file: &Path, text: &str, config: &Config) -> Result<()> {
    let supplied = config.parts.iter().flat_map(|part| &part.supplied);
    let supplied_spans: Vec<_> = supplied.map(Spanned::span).collect();
    let checks = config.groups().flat_map(|group| &group.check50);
    let check50_spans: Vec<_> = checks.map(Spanned::span).collect();
    for path in config.paths() {
        let name = path.get_ref();
        // Only the supplied files and check50's checks may be in the assignment's folder itself.
        if name == OWN_FOLDER && supplied_spans.contains(&path.span()) {
            continue;
        }
        let is_own_folder = name.trim_matches(['.', '/']).is_empty();
        let is_allowed =
            declared::is_inside(name) && (!is_own_folder || check50_spans.contains(&path.span()));
        if !is_allowed || !file.with_file_name(name).exists() {
            let cause = format!("{path} is not inside the assignment's folder");
            let problem = Problem::at(path.span(), cause);
            return Err(problem.located(&file.display().to_string(), text));
        }
    }
    Ok(())
}

fn read(text: &str) -> Result<Config, Problem> {
    // The format comes first, since a newer file would otherwise be blamed for its unknown keys.
    let table: toml::Table = text.parse()?;
    let Some(format) = table.get("format").and_then(toml::Value::as_integer) else {
        let cause = format!("its first line must be `format = {FORMAT}`");
        return Err(Problem::of_whole_file(cause));
    };
    if format != FORMAT {
        let cause = format!("it has format {format}, and this grader reads format {FORMAT}");
        return Err(Problem::of_whole_file(cause));
    }
    let mut config: Config = toml::from_str(text)?;
    for part in &mut config.parts {
        normalise(part);
    }
    validate::check(&config)?;
    Ok(config)
}

/// Brings the keys that an author may write in several ways into one form.
fn normalise(part: &mut Part) {
    // A student's tests are graded apart from their program, so they are none of its files.
    let test_names: Vec<_> = part.student_test_names().cloned().collect();
    part.files.retain(|name| !test_names.contains(name));
    part.optional_files
        .retain(|name| !test_names.contains(name));

    if let Some(folder) = &mut part.supplied
        && folder.get_ref() == "./"
    {
        *folder.get_mut() = OWN_FOLDER.into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALLEST: &str = "format = 1\nname = \"a\"\n[[part]]\nid = \"main\"\n[[part.group]]\nid = \"g\"\npoints = 2\n";

    fn error(text: &str) -> String {
        parse("assignment.toml", text).unwrap_err().to_string()
    }

    #[test]
    fn a_slip_gets_its_line_and_the_nearest_word() {
        let key = error(&format!("{SMALLEST}hiden = true\n"));
        assert!(
            key.starts_with("assignment.toml, line 8: unknown key `hiden`; did you mean `hidden`?"),
            "{key}"
        );
        let value = error(&format!("{SMALLEST}[policy]\ncomparison = \"token\"\n"));
        assert!(
            value.contains("line 9: unknown value `token`; did you mean `tokens`?"),
            "{value}"
        );
    }

    #[test]
    fn values_and_their_combinations_are_checked() {
        for (addition, wanted) in [
            (
                "[limits]\nseconds = -1",
                "line 9: -1 is not a number from 0.01 to 600",
            ),
            ("[limits]\nseconds = nan", "line 9: NaN is not a number"),
            (
                "timeout = 3",
                "line 8: unknown key `timeout`; `seconds` goes in [limits], or in a [[part]].",
            ),
            ("[limits]\ntime_limit = 3", "did you mean `seconds`?"),
            ("fields = 1", "unknown key `fields`"),
            ("[build]\nzzz = 1", "unknown key `zzz`, expected one of"),
            ("requires = ['g']", "a cycle: `g` requires `g`"),
            (
                "requires = ['h']\n[[part.group]]\nid = 'h'\npoints = 1\nrequires = ['i']\n[[part.group]]\nid = 'i'\npoints = 1\nrequires = ['h']",
                "line 10: group `h`: `requires` makes a cycle: `h` requires `i`, which requires `h`",
            ),
            (
                "requires = ['x']",
                "names `x`, and this part has no such group",
            ),
            ("tolerance = 0.1", "a tolerance needs"),
            ("faulty = 'bugs'", "`faulty` needs `student_tests`"),
            (
                "student_tests = 't.py'",
                "needs the part to have a `reference`",
            ),
            (
                "student_tests = 't.py'\nfaulty = 3",
                "line 9: `faulty` is a folder",
            ),
            ("case = [{ exit_status = 'fail' }]", "or \"failure\""),
            (
                "case = [{ dialogue = [{ rejected = true }] }]",
                "the step that has the `send`",
            ),
            (
                "[build]\nextensions = ['rb']",
                "line 9: .rb files are not in a language that",
            ),
            (
                "[build]\nc_flags = '-O0'",
                "line 9: `c_flags` must be a list",
            ),
            (
                "input = [{ real = [1e17, 1e18] }]",
                "line 8: a `real` with 2 decimals must lie within",
            ),
            (
                "input = [{ real = [0.001, 0.004] }]",
                "no number with 2 decimals",
            ),
            (
                "generate = 9000\ninput = [{ count = [900, 1000], of = { count = [900, 1000], of = { int = [0, 9] } } }]",
                "about 15,525 MiB",
            ),
            (
                "generate = 3",
                "line 6: group `g`: `generate` needs an `input`",
            ),
            (
                "[[part.group]]\nid = \"G\"\npoints = 1",
                "line 9: group `G`: another group has this id",
            ),
            (
                "[[part.group]]\nid = \"../x\"\npoints = 1",
                "line 9: \"../x\" cannot be an id",
            ),
        ] {
            let message = error(&format!("{SMALLEST}{addition}\n"));
            assert!(message.contains(wanted), "{message}");
        }
    }

    #[test]
    fn a_newer_format_is_named_before_its_keys() {
        assert!(error("format = 2\nnovelty = 1").contains("it has format 2"));
    }

    #[test]
    fn groups_share_the_points_of_their_part() {
        let text = SMALLEST.replace("\"main\"", "\"main\"\npoints = 30")
            + "[[part.group]]\nid = \"h\"\npoints = 1";
        let part = &parse("", &text).unwrap().parts[0];
        assert_eq!(part.points_of(&part.groups[0]), 20.0);
    }
}
