//! One language's grammar together with its queries.

use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use tree_sitter::Tree;

use super::authors_query::{AuthorsQuery, QueryProblem};
use super::captures;
use super::nodes::parse;
use super::query::Query;
use crate::languages::embedded;
use crate::support::sync::Memo;

/// A query file that starts with this and a folder's name has that folder's patterns too.
const INHERITS: &str = "; inherits: ";

type Parse = fn(&[u8]) -> Option<Tree>;

#[derive(Clone)]
pub struct Grammar {
    language: tree_sitter::Language,
    /// It takes the place of plain parsing, in a language whose sources must be prepared for the grammar.
    parse: Option<Parse>,
}

impl Grammar {
    pub fn new(language: impl Into<tree_sitter::Language>) -> Self {
        Self {
            language: language.into(),
            parse: None,
        }
    }

    pub fn parsed_by(self, parse: Parse) -> Self {
        Self {
            parse: Some(parse),
            ..self
        }
    }
}

/// Each query is compiled at its first use, since that is slow for a large grammar.
pub struct Syntax {
    grammar: Grammar,
    folder: String,
    entry: OnceLock<Query<captures::Entry>>,
    tokens: OnceLock<Query<captures::Token>>,
    outline: OnceLock<Query<captures::Outline>>,
    edits: OnceLock<Query<captures::Edit>>,
    trace: OnceLock<Query<captures::Trace>>,
    /// By their text.
    authors_queries: Memo<String, Result<Arc<AuthorsQuery>, QueryProblem>>,
}

impl Syntax {
    /// `folder` is the language's own, which holds its `queries/`.
    pub fn new(grammar: Grammar, folder: &str) -> Self {
        Self {
            grammar,
            folder: folder.to_owned(),
            entry: OnceLock::new(),
            tokens: OnceLock::new(),
            outline: OnceLock::new(),
            edits: OnceLock::new(),
            trace: OnceLock::new(),
            authors_queries: Memo::default(),
        }
    }

    pub fn parse(&self, source: &[u8]) -> Option<Tree> {
        match self.grammar.parse {
            Some(parse_in_its_way) => parse_in_its_way(source),
            None => parse(self.grammar.language.clone(), source),
        }
    }

    pub fn entry(&self) -> &Query<captures::Entry> {
        self.entry.get_or_init(|| self.compile("entry"))
    }

    pub fn tokens(&self) -> &Query<captures::Token> {
        self.tokens.get_or_init(|| self.compile("tokens"))
    }

    pub fn outline(&self) -> &Query<captures::Outline> {
        self.outline.get_or_init(|| self.compile("outline"))
    }

    pub fn edits(&self) -> &Query<captures::Edit> {
        self.edits.get_or_init(|| self.compile("edits"))
    }

    pub fn trace(&self) -> &Query<captures::Trace> {
        self.trace.get_or_init(|| self.compile("trace"))
    }

    pub fn authors_query(&self, text: &str) -> Result<Arc<AuthorsQuery>, QueryProblem> {
        let compile = || AuthorsQuery::new(&self.grammar.language, text).map(Arc::new);
        self.authors_queries.get(text.to_owned(), compile)
    }

    /// Whether the grammar has a token that is spelled `word`, and that has no other name.
    pub fn has_token(&self, word: &str) -> bool {
        self.grammar.language.id_for_node_kind(word, false) != 0
    }

    /// The queries are part of our source and a test compiles them all, so a bad one is a bug.
    fn compile<C: Copy + FromStr>(&self, name: &str) -> Query<C> {
        let text = query_text(&self.folder, name);
        Query::new(&self.grammar.language, &text)
            .unwrap_or_else(|error| panic!("{}/queries/{name}.scm: {error:#}", self.folder))
    }
}

/// Returns a query file followed by the one that it inherits. A file that does not exist is empty.
fn query_text(folder: &str, name: &str) -> String {
    let text = embedded::text(&format!("{folder}/queries/{name}.scm")).unwrap_or_default();
    let first_line = text.lines().next().unwrap_or_default();
    match first_line.strip_prefix(INHERITS) {
        Some(other_folder) => format!("{text}\n{}", query_text(other_folder.trim(), name)),
        None => text,
    }
}
