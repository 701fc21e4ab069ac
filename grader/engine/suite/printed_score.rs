//! The score that a course's own script prints, as a share of the most that it can give.

use anyhow::{Result, bail, ensure};
use regex::{Match, Regex};

use crate::support::text::quote;

/// Reads the last match of `pattern` in `output`. Its first group is the score. That is out of the second group if
/// there is one, out of 100 if a `%` follows it, and otherwise `out_of` so much.
pub fn share(pattern: &Regex, output: &str, out_of: f64) -> Result<Option<f64>> {
    let Some(groups) = pattern.captures_iter(output).last() else {
        return Ok(None);
    };
    let Some(score_text) = groups.get(1) else {
        return Ok(None);
    };
    let (_, after_score) = output.split_at(score_text.end());
    let most = match groups.get(2) {
        Some(most_text) => number(most_text),
        None if after_score.trim_start_matches(' ').starts_with('%') => Some(100.0),
        None => Some(out_of),
    };
    let words = quote(groups[0].trim());
    let (Some(score), Some(most)) = (number(score_text), most) else {
        bail!("`score` finds no number in {words}");
    };
    ensure!(
        (0.0..=most).contains(&score) && most > 0.0,
        "the command prints {words}, which is not a score from 0 to {most}"
    );
    Ok(Some(score / most))
}

/// A pattern such as `[\d.]+` also takes the full stop that ends a sentence.
fn number(text: Match<'_>) -> Option<f64> {
    text.as_str().trim().trim_end_matches('.').parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share_of_20(pattern: &str, output: &str) -> Result<Option<f64>> {
        share(&Regex::new(pattern).unwrap(), output, 20.0)
    }

    #[test]
    fn the_last_score_counts_out_of_what_the_output_says() {
        for (pattern, output, wanted) in [
            (r"Score: ([\d.]+)", "Score: 20\nScore: 5.", Some(0.25)),
            (r"Score: ([\d.]+)", "Score: 5.00%", Some(0.05)),
            (r"(\d+) of (\d+)", "6 of 8 pass", Some(0.75)),
            (r"Score: (\d+)", "Traceback", None),
        ] {
            assert_eq!(share_of_20(pattern, output).unwrap(), wanted, "{output}");
        }
    }

    #[test]
    fn a_score_that_makes_no_sense_is_no_mark() {
        for output in [
            "Score: 21",
            "Score: -1",
            "Score: NaN",
            "Score: A",
            "Score: 0/0",
        ] {
            let result = share_of_20(r"Score: ([^/]+)(?:/(\d+))?", output);
            assert!(result.is_err(), "{output}");
        }
    }
}
