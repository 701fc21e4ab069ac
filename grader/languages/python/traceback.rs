//! Reading what Python prints when an exception ends a program.

use std::sync::LazyLock;

use regex::Regex;

use crate::languages::exception::Thrown;
use crate::support::text::pattern;

const HEADING: &str = "Traceback (most recent call last):\n";

/// A frame's file, its line and its function.
static FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^  File "(.*)", line (\d+)(?:, in (.*))?$"#));

/// The exception that `stderr` ends with, if nothing caught it.
pub fn uncaught(stderr: &str) -> Option<Thrown> {
    let (_, traceback) = stderr.rsplit_once(HEADING)?;
    let frames: Vec<_> = FRAME.captures_iter(traceback).collect();
    // An exception that a function caught and printed does not reach up to the program's top level.
    let outermost = frames.first()?.get(3)?;
    if outermost.as_str() != "<module>" {
        return None;
    }
    let after_frames = traceback.get(frames.last()?.get(0)?.end()..)?;
    let headline = headline_in(after_frames)?;
    let places = frames
        .iter()
        .rev()
        .filter_map(|frame| Some((frame[1].to_owned(), frame[2].parse().ok()?)));
    Some(Thrown::of_headline(&headline, places.collect()))
}

/// The exception's type and message. A message that starts on a later line is brought up to the type.
fn headline_in(after_frames: &str) -> Option<String> {
    let is_quoted_code = |line: &&str| line.is_empty() || line.starts_with(' ');
    let mut lines = after_frames.lines().skip_while(is_quoted_code);
    let first_line = lines.next()?;
    if !first_line.trim_end().ends_with(':') {
        return Some(first_line.to_owned());
    }
    let worded_lines = lines.filter(|line| line.contains(char::is_alphanumeric));
    let words: Vec<_> = worded_lines.flat_map(str::split_whitespace).collect();
    Some(format!("{first_line}{}", words.join(" ")))
}

/// What the program itself wrote. The report tells of the exception in its own words.
pub fn without_uncaught(stderr: &str) -> &str {
    match stderr.split_once(HEADING) {
        Some((before, _)) if uncaught(stderr).is_some() => before,
        _ => stderr,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_may_start_below_its_type() {
        let frame = "  File \"main.py\", line 3, in <module>\n    lint()\n";
        let stderr = format!("{HEADING}{frame}LintError: \n*****\nLine 2:\n  no  while\n");
        assert_eq!(
            uncaught(&stderr).unwrap().message.trim(),
            "Line 2: no while"
        );
    }
}
