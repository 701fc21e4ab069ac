//! What a report says of one test, whatever its format.

#[derive(Debug, PartialEq, Eq)]
pub struct ReportedTest {
    pub name: String,
    pub result: ReportedResult,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ReportedResult {
    Passed,
    Failed(String),
    Skipped,
    /// The test's author expects it to fail.
    Pending,
}
