//! Reading JUnit XML, as the various test frameworks write it.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use roxmltree::{Document, Node, ParsingOptions};

use super::reported::{ReportedResult, ReportedTest};
use crate::support::text::pattern;

const MAX_XML_NODES: u32 = 1_000_000;

pub fn read(xml: &str) -> Result<Vec<ReportedTest>> {
    // Several programs may have printed a report each, and a document has only one root.
    let wrapped = format!("<all>{}</all>", without_forbidden_xml(xml));
    let options = ParsingOptions {
        nodes_limit: MAX_XML_NODES,
        ..ParsingOptions::default()
    };
    let document =
        Document::parse_with_options(&wrapped, options).context("it is not well-formed XML")?;
    let cases = document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"));
    Ok(cases.filter_map(of_test_case).collect())
}

/// Removes inner declarations, and the control characters that tools copy from a test's output into their reports.
fn without_forbidden_xml(xml: &str) -> String {
    static FORBIDDEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"<\?xml[^>]*\?>|&#(?:x0*1?[0-9a-fA-F]|0*[12]?\d|3[01]);"));
    let mut cleaned = FORBIDDEN.replace_all(xml, " ").into_owned();
    cleaned.retain(|character| !character.is_control() || "\t\n\r".contains(character));
    cleaned
}

/// Reads a `testcase` element. Returns `None` for a test that its author has turned off.
fn of_test_case(case: Node<'_, '_>) -> Option<ReportedTest> {
    let test_name = case.attribute("name").unwrap_or_default();
    let name = match case.attribute("classname") {
        // Node gives every test this class, so only the suites around a test tell it from its namesakes.
        Some("test") => name_in_suites(case, test_name),
        Some(class) if !class.is_empty() && class != test_name => format!("{class}.{test_name}"),
        _ => test_name.to_owned(),
    };
    let status = case.attribute("status");
    let result = if let Some(failure) = child(case, &["failure", "error"]) {
        ReportedResult::Failed(message_of(case, failure).unwrap_or_default().to_owned())
    } else if status == Some("disabled") || case.attribute("result") == Some("suppressed") {
        return None;
    } else if child(case, &["skipped"]).is_some() || status == Some("notrun") {
        ReportedResult::Skipped
    } else {
        ReportedResult::Passed
    };
    Some(ReportedTest { name, result })
}

/// Returns a test's name after those of the `testsuite` elements that hold it.
fn name_in_suites(case: Node<'_, '_>, test_name: &str) -> String {
    let suites = case
        .ancestors()
        .filter(|node| node.has_tag_name("testsuite"));
    let mut steps: Vec<_> = suites.filter_map(|suite| suite.attribute("name")).collect();
    steps.reverse();
    steps.push(test_name);
    steps.join(" > ")
}

fn message_of<'a>(case: Node<'a, '_>, failure: Node<'a, '_>) -> Option<&'a str> {
    // ctest has only one word for a message, and puts what the test printed beside it.
    if let Some(message) = failure.attribute("message")
        && message.trim().contains(' ')
    {
        return Some(message);
    }
    text_of(failure).or_else(|| text_of(child(case, &["system-out"])?))
}

fn child<'a, 'xml>(parent: Node<'a, 'xml>, tags: &[&str]) -> Option<Node<'a, 'xml>> {
    parent
        .children()
        .find(|node| tags.contains(&node.tag_name().name()))
}

fn text_of<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.text().map(str::trim).filter(|text| !text.is_empty())
}
