//! Reading the queries that an assignment's rules name, and checking those and its keywords against its languages.

use anyhow::{Result, anyhow};

use super::problem::{Problem, error_on_line};
use crate::languages::outline::is_keyword;
use crate::languages::syntax::QueryProblem;
use crate::languages::{FileTypes, Language};
use crate::model::{Config, Construct, Files, SETTINGS_FILE};
use crate::support::text::{decode, one_line};

/// The time to compile a query grows quickly with its length.
const MAX_QUERY_BYTES: usize = 16 << 10;

/// Gives each group's rules the text of their queries, and fails on a rule that could never find anything.
pub fn complete(config: &mut Config, files: &Files) -> Result<()> {
    let languages = FileTypes::of(config)?.languages;
    let settings = decode(files.get(SETTINGS_FILE).map_or(&[], Vec::as_slice));
    for group in config.parts.iter_mut().flat_map(|part| &mut part.groups) {
        let Some(rules) = &mut group.rules else {
            continue;
        };
        let in_group =
            |cause: String| Problem::in_group(&group.id, &cause).located(SETTINGS_FILE, &settings);
        for construct in rules.forbid.iter().chain(&rules.require) {
            match construct {
                Construct::Keyword(word) if is_unknown_keyword(word, &languages) => {
                    let names: Vec<_> = languages.iter().map(|known| known.name()).collect();
                    return Err(in_group(format!(
                        "`{}` is not a keyword of {}; for a function, use `call:NAME`",
                        one_line(word),
                        names.join(" or ")
                    )));
                }
                Construct::Query(path) => {
                    let text = query_text(path, files).map_err(in_group)?;
                    ensure_compiles(path, &text, &languages)?;
                    rules.queries.insert(path.clone(), text);
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// In a language with no grammar, nothing is known of its keywords.
fn is_unknown_keyword(word: &str, languages: &[&Language]) -> bool {
    languages.iter().all(|language| {
        let syntax = language.syntax();
        syntax.is_some_and(|syntax| !is_keyword(syntax, word))
    })
}

fn query_text(path: &str, files: &Files) -> Result<String, String> {
    let name = one_line(path);
    match files.get(path) {
        None => Err(format!(
            "the query {name} is not a file in the assignment's folder"
        )),
        Some(bytes) if bytes.len() > MAX_QUERY_BYTES => Err(format!(
            "the query {name} is longer than {} KiB",
            MAX_QUERY_BYTES >> 10
        )),
        Some(bytes) => Ok(decode(bytes).into_owned()),
    }
}

/// Fails unless the query compiles for one of `languages`. The error is that of the language in which it gets furthest.
fn ensure_compiles(path: &str, text: &str, languages: &[&Language]) -> Result<()> {
    let mut furthest: Option<(&str, QueryProblem)> = None;
    for language in languages {
        let Some(syntax) = language.syntax() else {
            continue;
        };
        let Err(problem) = syntax.authors_query(text) else {
            return Ok(());
        };
        if furthest
            .as_ref()
            .is_none_or(|(_, earlier)| problem.line > earlier.line)
        {
            furthest = Some((language.name(), problem));
        }
    }
    let Some((language, QueryProblem { line, cause })) = furthest else {
        return Err(anyhow!(
            "{path}: a query needs a grammar, and none of the assignment's languages has one"
        ));
    };
    // The error of a query that ends too early lies just past its last line.
    let line = line.min(text.lines().count()).max(1);
    let cause = format!(
        "this query does not compile for {language}: {}",
        one_line(&cause)
    );
    Err(error_on_line(path, text, line, &cause))
}

#[cfg(test)]
mod tests {
    use crate::assignment::of_files;
    use crate::model::Files;

    /// Returns the error of an assignment with one rule and the file `q.scm`, or `ok`.
    fn outcome(language: &str, rule: &str, query: &str) -> String {
        let settings = format!(
            "format = 1\nname = 'a'\n[build]\nlanguage = '{language}'\n[[part]]\nid = 'main'\n\
             [[part.group]]\nid = 'g'\npoints = 1\nrules = {{ forbid = ['{rule}'] }}"
        );
        let files = Files::from([
            ("assignment.toml".into(), settings.into()),
            ("q.scm".into(), query.into()),
        ]);
        of_files(files).map_or_else(|error| error.to_string(), |_| "ok".into())
    }

    #[test]
    fn a_bad_query_is_refused_with_its_line() {
        for (query, wanted) in [
            ("(lambda)", "ok"),
            (
                "; a lambda\n(lamda) @x",
                "q.scm, line 2: this query does not compile for Python: the grammar has no node `lamda`",
            ),
            (
                "(lambda)\n(call\n",
                "line 2: this query does not compile for Python: this is not the syntax",
            ),
            (
                "\n\n((call) @x (#same? @x))",
                "line 3: this query does not compile for Python: `#same?` is no predicate",
            ),
            ("; nothing", "it has no pattern"),
        ] {
            let found = outcome("python", "query:q.scm", query);
            assert!(found.contains(wanted), "{query}: {found}");
        }
        assert!(outcome("python", "query:../q.scm", "").contains("line 8: group `g`: the query"));
    }

    #[test]
    fn a_keyword_must_be_one_of_the_language() {
        for (language, words) in [
            ("c++", "auto int bool true nullptr this using"),
            ("java", "var boolean void null this super switch"),
            ("python", "lambda None True print match in"),
            ("javascript", "var null this typeof"),
        ] {
            for word in words.split(' ') {
                assert_eq!(outcome(language, &format!("keyword:{word}"), ""), "ok");
            }
            assert!(outcome(language, "keyword:atuo", "").contains("is not a keyword"));
        }
    }
}
