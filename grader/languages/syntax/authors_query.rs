//! A tree-sitter query that an author wrote for a rule. Unlike ours, it may name its captures freely.

use tree_sitter::{
    CaptureQuantifier, Language, Node, Query, QueryError, QueryErrorKind, StreamingIterator,
};

use super::predicates::Additions;
use super::query::{MAX_MATCHES, limited_cursor};

/// This is added to a pattern that captures nothing, so that its matches have a place.
const WHOLE_MATCH: &str = "\n@match\n";

pub struct AuthorsQuery {
    compiled: Query,
    /// By the index of the pattern.
    additions: Vec<Additions>,
}

/// Why a query does not compile.
#[derive(Clone, Debug)]
pub struct QueryProblem {
    /// The line of the query, counted from 1.
    pub line: usize,
    pub cause: String,
}

impl AuthorsQuery {
    pub fn new(grammar: &Language, text: &str) -> Result<Self, QueryProblem> {
        let as_written = Query::new(grammar, text)?;
        if as_written.pattern_count() == 0 {
            return Err(QueryProblem {
                line: 1,
                cause: "it has no pattern".into(),
            });
        }
        for pattern in 0..as_written.pattern_count() {
            check_predicates(&as_written, pattern, grammar).map_err(|error| {
                let before = text
                    .bytes()
                    .take(as_written.start_byte_for_pattern(pattern));
                QueryProblem {
                    line: before.filter(|&byte| byte == b'\n').count() + 1,
                    cause: error.to_string(),
                }
            })?;
        }
        let with_captures = with_a_capture_in_each_pattern(&as_written, text);
        let compiled = if with_captures == text {
            as_written
        } else {
            Query::new(grammar, &with_captures)?
        };
        let mut additions = Vec::new();
        for pattern in 0..compiled.pattern_count() {
            // The predicates were read without an error above.
            let predicates = compiled.general_predicates(pattern);
            additions.push(Additions::read(predicates, grammar).unwrap_or_default());
        }
        Ok(Self {
            compiled,
            additions,
        })
    }

    /// Returns a node for each match, and whether those are all of them.
    /// The node is the first capture whose name does not start with `_`, or else the first capture.
    pub fn find<'t>(&self, root: Node<'t>, source: &[u8]) -> (Vec<Node<'t>>, bool) {
        let names = self.compiled.capture_names();
        let mut cursor = limited_cursor();
        let text_of = |node: Node<'_>| source.get(node.byte_range()).into_iter();
        let mut matches = cursor.matches(&self.compiled, root, text_of);
        let mut nodes = Vec::new();
        let mut count = 0;
        while count < MAX_MATCHES
            && let Some(found) = matches.next()
        {
            count += 1;
            if self.additions[found.pattern_index].admit(found.captures) {
                let mut captures = found.captures.iter();
                let named =
                    captures.find(|capture| !names[capture.index as usize].starts_with('_'));
                nodes.extend(named.or(found.captures.first()).map(|capture| capture.node));
            }
        }
        drop(matches);
        let is_complete = count < MAX_MATCHES && !cursor.did_exceed_match_limit();
        (nodes, is_complete)
    }
}

/// Fails on a predicate that would be ignored, since the pattern would then match more than its author means.
fn check_predicates(query: &Query, pattern: usize, grammar: &Language) -> anyhow::Result<()> {
    anyhow::ensure!(
        query.property_predicates(pattern).is_empty(),
        "`#is?` and `#is-not?` cannot be used in a rule"
    );
    Additions::read(query.general_predicates(pattern), grammar)?;
    Ok(())
}

fn with_a_capture_in_each_pattern(query: &Query, text: &str) -> String {
    let mut completed = text.to_owned();
    // The last pattern comes first, so that the others keep their offsets.
    for pattern in (0..query.pattern_count()).rev() {
        let mut quantifiers = query.capture_quantifiers(pattern).iter();
        let end = query.end_byte_for_pattern(pattern);
        if quantifiers.all(|&quantifier| quantifier == CaptureQuantifier::Zero)
            && text.is_char_boundary(end)
        {
            completed.insert_str(end, WHOLE_MATCH);
        }
    }
    completed
}

impl From<QueryError> for QueryProblem {
    fn from(error: QueryError) -> Self {
        let name = error.message.trim_matches('"');
        let cause = match error.kind {
            QueryErrorKind::NodeType => format!("the grammar has no node `{name}`"),
            QueryErrorKind::Field => format!("the grammar has no field `{name}`"),
            QueryErrorKind::Capture => format!("nothing is captured as `@{name}`"),
            QueryErrorKind::Structure => "no program can have this structure".into(),
            QueryErrorKind::Syntax => "this is not the syntax of a query".into(),
            QueryErrorKind::Predicate | QueryErrorKind::Language => error.message.clone(),
        };
        Self {
            line: error.row + 1,
            cause,
        }
    }
}
