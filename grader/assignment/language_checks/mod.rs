//! The checks on an assignment's languages: that each declared one can be used, and that they can do what is asked.

mod abilities;
mod declarations;

pub use self::abilities::{ensure_calls_are_possible, lacking_ability};
pub use self::declarations::check_declarations;

#[cfg(test)]
mod tests {
    use crate::assignment::parse::parse;
    use crate::languages::FileTypes;

    const PART: &str = "[[part]]\nid = 'main'\n[[part.group]]\nid = 'g'\npoints = 2\n";
    const PERL: &str = "[language.perl]\nextensions = ['pl']\nrun = 'perl {main}'\n";

    fn settings(languages: &str, group: &str) -> String {
        format!("format = 1\nname = 'a'\n{languages}{PART}{group}")
    }

    fn error(languages: &str, group: &str) -> String {
        let parsed = parse("assignment.toml", &settings(languages, group));
        parsed.unwrap_err().to_string()
    }

    #[test]
    fn a_bad_declaration_is_told_with_its_line() {
        for (right, wrong, wanted) in [
            ("perl]", "Java]", "line 3: `Java` is built in"),
            ("perl]", "'a b']", "line 3: a language's name is one word"),
            ("'pl'", "", "line 4: `extensions` needs at least one"),
            ("'pl'", "'a/b'", "line 4: `a/b` cannot be"),
            ("'pl'", "'pl', '.PL'", "line 4: the extension `pl` is"),
            ("{main}", "{file}", "line 5: unknown placeholder {file}"),
            ("{main}", "\"{main}", "line 5: this command has a quote"),
            ("{main}", "{program}", "line 5: `run` uses {program}"),
            ("{main}", "a.pl", "line 5: `run` must name"),
            (
                "run",
                "runs",
                "line 5: unknown key `runs`; did you mean `run`?",
            ),
            (PERL, "language = 'c'\n", "`language` goes in [build]"),
        ] {
            let message = error(&PERL.replace(right, wrong), "");
            assert!(message.contains(wanted), "{message}");
        }
    }

    #[test]
    fn what_a_language_of_the_part_cannot_check_is_refused() {
        for group in [
            "rules = { forbid = ['loops'] }",
            "driver = 'driver.pl'",
            "suite = 'tests'",
            "check = 'warnings'",
            "[[part.group.case]]\ncall = 'f(1)'\nreturns = '2'",
        ] {
            let message = error(PERL, group);
            assert!(message.contains("line 9: group `g`: the"), "{message}");
            assert!(message.contains("with perl; use "), "{message}");

            let with_python = format!("[build]\nlanguage = ['perl', 'python']\n{PERL}");
            let in_either = settings(&with_python, group);
            assert_eq!(parse("", &in_either).is_ok(), group.starts_with("rules"));
            let in_python = in_either.replace("id = 'main'", "id = 'main'\nfiles = ['a.py']");
            parse("", &in_python).unwrap();
        }
    }

    #[test]
    fn a_file_is_source_only_where_its_language_is_known() {
        let known = |languages: &str| {
            let config = parse("", &settings(languages, "")).unwrap();
            FileTypes::of(&config).unwrap().known
        };
        let in_c = known("");
        assert!(in_c.is_source("a.h") && in_c.is_source("a.py"));
        assert!(!in_c.is_source("a.go") && !in_c.is_source("a.pl"));
        assert!(known(PERL).is_source("a.pl"));
        assert!(known("[build]\nlanguage = 'go'\n").is_source("a.go"));
    }
}
