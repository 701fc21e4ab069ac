//! Turning a cell's IPython into Python, line for line.
//!
//! A magic that bears on what the notebook defines keeps its effect. Every other magic, and every shell command,
//! does nothing.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::cells::AS_WRITTEN;
use crate::support::text::pattern;

/// These cell magics only watch their cell, which is Python.
const WATCHING_MAGICS: [&str; 3] = ["time", "capture", "prun"];
/// `runtime/fairdice_ipython.py` carries out these line magics, and the cell magics below.
const KEPT_LINE_MAGICS: [&str; 4] = ["run", "cd", "env", "set_env"];
const KEPT_CELL_MAGICS: [&str; 2] = ["writefile", "file"];

static ASSIGNED_MAGIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<target>[\w.,\s\[\]()]+=)\s*(?<magic>[!%].*)$"));
static REQUEST_FOR_HELP: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\?|^[\w.*\[\]]+\?\??$"));

static PROMPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:>>> ?|In \[\d+\]: )"));
static FURTHER_PROMPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\.{3,}:?(?: |$)"));
/// Matches the first line of a cell that writes a file of Python.
static WRITING_OF_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*%%(?:write)?file\s.*\.py["']?\s*$"#));

/// If the cell writes a file of Python, returns its lines with the magic made inert and that file's code as it is.
pub fn lines_with_written_code(source: &str) -> Option<Vec<String>> {
    let lines = without_first_indent(source.lines().collect());
    let first = lines.iter().position(|line| !line.trim().is_empty())?;
    if !WRITING_OF_CODE.is_match(lines[first]) {
        return None;
    }
    let mut python: Vec<_> = lines.iter().map(|&line| line.to_owned()).collect();
    python[first] = inert(lines[first]);
    Some(python)
}

/// Returns one line of Python for each line of `source`.
pub fn python_lines(source: &str) -> Vec<String> {
    let mut lines: Vec<_> = source.lines().collect();
    // The body of a cell magic need not be Python, so what looks like a prompt there is text.
    if !source.trim_start().starts_with("%%") {
        lines = without_prompts(lines);
    }
    let lines = without_first_indent(lines);
    let blank_count = lines
        .iter()
        .take_while(|line| line.trim().is_empty())
        .count();
    let (blank, rest) = lines.split_at(blank_count);
    let mut python = vec![String::new(); blank.len()];
    match rest {
        [first, body @ ..] if first.starts_with("%%") => python.extend(of_cell_magic(first, body)),
        _ => python.extend(of_statements(rest)),
    }
    python
}

/// IPython takes off the prompts of code that was pasted from a console. Those in a docstring stay.
fn without_prompts(lines: Vec<&str>) -> Vec<&str> {
    let mut stripped = Vec::new();
    let mut scanner = Scanner::default();
    let mut follows_prompt = false;
    for line in lines {
        let mut prompt = None;
        if follows_prompt {
            prompt = FURTHER_PROMPT.find(line);
        }
        if prompt.is_none() && scanner.open_string.is_none() {
            prompt = PROMPT.find(line);
        }
        follows_prompt = prompt.is_some();
        let (_, code) = line.split_at(prompt.map_or(0, |prompt| prompt.end()));
        scanner.read(code);
        stripped.push(code);
    }
    stripped
}

/// IPython allows a whole cell to be indented as far as its first line is.
fn without_first_indent(lines: Vec<&str>) -> Vec<&str> {
    let first = lines.iter().copied().find(|line| !line.trim().is_empty());
    let indent = indent_of(first.unwrap_or_default());
    lines
        .into_iter()
        .map(|line| line.strip_prefix(indent).unwrap_or(line))
        .collect()
}

fn indent_of(line: &str) -> &str {
    let text = line.trim_start_matches([' ', '\t']);
    line.strip_suffix(text).unwrap_or_default()
}

/// Returns a line that does nothing, and keeps `line` for showing.
pub fn inert(line: &str) -> String {
    format!("{AS_WRITTEN}{line}")
}

fn of_cell_magic(first: &str, body: &[&str]) -> Vec<String> {
    let (name, arguments) = name_and_arguments(first);
    let mut python = vec![inert(first)];
    if WATCHING_MAGICS.contains(&name) {
        python.extend(of_statements(body));
        return python;
    }
    if KEPT_CELL_MAGICS.contains(&name) {
        let text = body.join("\n") + "\n";
        let [name, arguments, text] = [name, arguments, &text].map(string_literal);
        python[0] = format!(
            "get_ipython().run_cell_magic({name}, {arguments}, {text})  {}",
            inert(first)
        );
    }
    python.extend(body.iter().map(|line| inert(line)));
    python
}

fn of_statements(lines: &[&str]) -> Vec<String> {
    let mut python = Vec::new();
    let mut scanner = Scanner::default();
    while let Some(&line) = lines.get(python.len()) {
        if !scanner.is_between_statements() || !is_magic(line.trim()) {
            scanner.read(line);
            python.push(line.to_owned());
            continue;
        }
        let pieces = continued(&lines[python.len()..]);
        let whole: Vec<_> = pieces
            .iter()
            .map(|piece| piece.trim_end_matches('\\'))
            .collect();
        let statement = statement_for(whole.join(" ").trim());
        python.push(format!("{}{statement}  {}", indent_of(line), inert(line)));
        python.extend(pieces[1..].iter().map(|piece| inert(piece)));
    }
    python
}

/// Returns the first of `lines`, and those that backslashes join to it.
fn continued<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    match lines.iter().position(|line| !line.ends_with('\\')) {
        Some(last) => &lines[..=last],
        None => lines,
    }
}

fn is_magic(line: &str) -> bool {
    line.starts_with(['%', '!']) || REQUEST_FOR_HELP.is_match(line) || ASSIGNED_MAGIC.is_match(line)
}

fn statement_for(line: &str) -> String {
    let Some(assignment) = ASSIGNED_MAGIC.captures(line) else {
        return code_for(line).unwrap_or_else(|| "pass".to_owned());
    };
    let magic = &assignment["magic"];
    // A shell command gives the list of the lines that it printed.
    let nothing = if magic.starts_with('!') { "[]" } else { "None" };
    let value = code_for(magic).unwrap_or_else(|| nothing.to_owned());
    format!("{} {value}", &assignment["target"])
}

/// Returns the code that does what a line magic does, if its effect is kept.
fn code_for(magic: &str) -> Option<String> {
    if !magic.starts_with('%') {
        return None;
    }
    let (name, arguments) = name_and_arguments(magic);
    if name == "time" && !arguments.is_empty() {
        return Some(arguments.to_owned());
    }
    if !KEPT_LINE_MAGICS.contains(&name) {
        return None;
    }
    let [name, arguments] = [name, arguments].map(string_literal);
    Some(format!("get_ipython().run_line_magic({name}, {arguments})"))
}

fn name_and_arguments(magic: &str) -> (&str, &str) {
    let magic = magic.trim_start_matches('%').trim();
    match magic.split_once(char::is_whitespace) {
        Some((name, arguments)) => (name, arguments.trim()),
        None => (magic, ""),
    }
}

/// Python reads a string of JSON as the same text.
fn string_literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Follows brackets and strings from line to line, since a `%` inside either starts no magic.
#[derive(Default)]
struct Scanner {
    open_brackets: usize,
    /// The quotation marks that will end the string which is open.
    open_string: Option<&'static [u8]>,
    is_continued: bool,
}

impl Scanner {
    const QUOTES: [&[u8]; 4] = [b"\"\"\"", b"'''", b"\"", b"'"];

    fn is_between_statements(&self) -> bool {
        self.open_brackets == 0 && self.open_string.is_none() && !self.is_continued
    }

    fn read(&mut self, line: &str) {
        self.is_continued = false;
        let mut rest = line.as_bytes();
        while !rest.is_empty() {
            let length = self.read_token(rest);
            rest = rest.get(length..).unwrap_or_default();
        }
        let is_in_short_string = self.open_string.is_some_and(|quote| quote.len() == 1);
        if is_in_short_string && !self.is_continued {
            self.open_string = None;
        }
    }

    /// Reads what `rest` starts with, and returns its length.
    fn read_token(&mut self, rest: &[u8]) -> usize {
        if rest[0] == b'\\' {
            self.is_continued = rest.len() == 1;
            return 2;
        }
        if let Some(quote) = self.open_string {
            if !rest.starts_with(quote) {
                return 1;
            }
            self.open_string = None;
            return quote.len();
        }
        if let Some(quote) = Self::QUOTES
            .into_iter()
            .find(|quote| rest.starts_with(quote))
        {
            self.open_string = Some(quote);
            return quote.len();
        }
        match rest[0] {
            b'#' => return rest.len(),
            b'(' | b'[' | b'{' => self.open_brackets += 1,
            b')' | b']' | b'}' => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::cells::as_written;

    /// The code of each line, without the comment that keeps what was written.
    fn code(source: &str) -> String {
        let lines = python_lines(source);
        let written: Vec<_> = lines.iter().map(|line| as_written(line)).collect();
        assert_eq!(written.join("\n"), source);
        let codes = lines
            .iter()
            .map(|line| line.split(AS_WRITTEN).next().unwrap().trim_end());
        codes.collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn magics_become_python_on_the_same_lines() {
        assert_eq!(code("%matplotlib inline\nlen?\nx = 1"), "pass\npass\nx = 1");
        assert_eq!(
            code("if x:\n    !pip install \\\n  a\ny"),
            "if x:\n    pass\n\ny"
        );
        assert_eq!(
            code("%time x = f()\ny = %time g()\nz = !ls"),
            "x = f()\ny = g()\nz = []"
        );
        assert_eq!(code("\n%%time\nx = 1"), "\n\nx = 1");
        assert_eq!(code("%%bash\nrm a"), "\n");
        assert_eq!(
            code("%%writefile a.py\nx = \"1\""),
            "get_ipython().run_cell_magic(\"writefile\", \"a.py\", \"x = \\\"1\\\"\\n\")\n"
        );
    }

    #[test]
    fn python_that_looks_like_a_magic_stays() {
        let sources = [
            "x = (7\n% 2\n!= 0)",
            "x = 7 \\\n% 2",
            "s = '''it's\n%d\n!\nwhy?\n'''",
            "x %= 2  # (why?\ny = x != 1",
            "s = 'a = %d' % 2",
        ];
        for source in sources {
            assert_eq!(code(source), source);
        }
        assert_eq!(code("s = '('  # (\n%pwd"), "s = '('  # (\npass");
    }

    #[test]
    fn pasted_prompts_are_taken_off_but_not_in_a_docstring() {
        for pasted in [">>> if x:\n...     y", "In [3]: if x:\n   ...:     y"] {
            assert_eq!(python_lines(pasted), ["if x:", "    y"]);
        }
        let with_example = "def f():\n    '''\n    >>> f(\n    ... )\n    '''\n    ...";
        assert_eq!(code(with_example), with_example);
    }

    #[test]
    fn only_a_written_file_of_python_is_code() {
        let lines = lines_with_written_code("\n%%writefile -a b.py\nx = 1").unwrap();
        assert_eq!(lines, ["", "#¦ %%writefile -a b.py", "x = 1"]);
        assert!(lines_with_written_code("%%writefile b.txt\nx = 1").is_none());
    }

    #[test]
    fn an_indented_cell_is_moved_left() {
        assert_eq!(python_lines("  if x:\n      y"), ["if x:", "    y"]);
    }
}
