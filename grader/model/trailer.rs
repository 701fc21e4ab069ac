//! What our own code inside a program says of the run. It follows the program's output, behind a mark.
//!
//! | Record | Fields |
//! |---|---|
//! | `typed` | A prompt, and the line that was read |
//! | `thrown` | An exception's type and message |
//! | `kinds` | Its type and that type's bases |
//! | `frame` | A file and a line of its stack, innermost first |
//! | `value` | What a call gave, as a literal |
//! | `missing` | Why a call or a test could not reach a function |
//! | `finished` | None: a driver came to its own end |
//! | `passed`, `failed` | A test's token, or why it failed |

use serde::{Deserialize, Serialize};

const MARK: &[u8] = b"\0fairdice\x1e";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trailer(Vec<Vec<String>>);

impl Trailer {
    /// Cuts it off `stdout`.
    pub fn take(stdout: &mut Vec<u8>) -> Self {
        let Some(at) = stdout.windows(MARK.len()).rposition(|window| window == MARK) else {
            return Self::default();
        };
        // What a program prints as it exits may follow the closing mark.
        let end =
            stdout[at..].iter().position(|&byte| byte == 0x1d).map_or(stdout.len(), |length| at + length + 1);
        let cut: Vec<_> = stdout.drain(at..end).skip(MARK.len()).filter(|&byte| byte != 0x1d).collect();
        let records = String::from_utf8_lossy(&cut);
        Self(records.split('\x1e').map(|record| record.split('\x1f').map(str::to_owned).collect()).collect())
    }

    /// The two fields of each record of this kind.
    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = [&'a str; 2]> {
        let records = self.0.iter().filter(move |record| record[0] == kind);
        records.map(|record| [1, 2].map(|at| record.get(at).map_or("", String::as_str)))
    }

    pub fn get<'a>(&'a self, kind: &'a str) -> Option<&'a str> {
        self.all(kind).next().map(|[first, _]| first)
    }

    /// `output` as on a terminal, with each typed line after its prompt.
    pub fn transcript(&self, output: &str) -> String {
        self.echoed(output, true)
    }

    /// As `transcript`, with only the end of each typed line.
    pub fn with_line_breaks(&self, output: &str) -> String {
        self.echoed(output, false)
    }

    fn echoed(&self, mut output: &str, shows_lines: bool) -> String {
        let mut shown = String::new();
        for [prompt, line] in self.all("typed") {
            let Some((before, after)) = output.split_once(prompt) else { break };
            shown += &format!("{before}{prompt}{}\n", if shows_lines { line } else { "" });
            output = after;
        }
        shown + output
    }
}
