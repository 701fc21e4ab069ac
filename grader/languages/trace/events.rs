//! Reading the steps of a traced run from among its output.
//!
//! Each event stands between the bytes 1 and 2, and has the byte 3 between its fields.
//!
//! | Event | Further fields | Means |
//! |---|---|---|
//! | `begin` | The probe and the call | A step begins |
//! | `end` | The same, `true`, `false` or nothing, and then each variable's name and value | That step has ended |
//! | `unset` | A variable's name | The step under way reads it, though it has no value |
//! | `cut` | None | The program has taken `FAIRDICE_STEPS` steps, and is stopped |

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::probe::Probe;
use crate::support::text::{one_line, shorten, spelled};

const FIELD_SEPARATOR: u8 = 3;
const MAX_VALUE_LENGTH: usize = 100;
const MAX_NAME_LENGTH: usize = 60;
const MAX_VALUES: usize = 12;

static EVENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\x01((?:begin|end|unset|cut)[^\x01\x02]*)\x02").expect("a valid pattern")
});

/// How a step came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    Done,
    /// The step is a condition, which came out as this.
    Test(bool),
    /// An exception, a crash or an exit ended the step. Its values are the last that were known.
    Unfinished,
}

/// One run of a probe's statement.
#[derive(Clone, Debug)]
pub struct Step {
    pub probe: usize,
    /// How often the statement had begun by then, this time included.
    pub round: usize,
    /// How many steps had ended when this one began.
    pub steps_before: usize,
    pub completion: Completion,
    /// The value of each variable that has one, by its name.
    pub values: BTreeMap<String, String>,
    /// The names whose values differ from the last that were seen in the same call.
    pub changed: Vec<String>,
    /// The parts of the output that the step printed itself.
    pub printed: Vec<Range<usize>>,
    /// The variables that it read, though they had no value.
    pub unset_reads: Vec<String>,
    call: CallId,
}

/// Some runtimes count the calls in each file apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct CallId {
    file: usize,
    number: usize,
}

/// One run of a traced source.
#[derive(Default)]
pub struct Recording {
    /// What the program printed, without the events.
    pub output: Vec<u8>,
    /// They are in the order in which they ended, so a line follows the functions that it calls.
    pub steps: Vec<Step>,
    /// Whether the program was stopped for taking too many steps.
    pub is_cut: bool,
    /// How often each probe's statement began, by the probe's number.
    pub rounds: HashMap<usize, usize>,
    /// The probes whose statement began again before it had ended, as in a recursion.
    pub reentered: HashSet<usize>,
    /// The number of steps that had ended before a variable with no value was first read.
    pub steps_before_unset_read: Option<usize>,
}

struct Reader<'a> {
    probes: &'a [Probe],
    recording: Recording,
    /// The steps that have begun and not ended, the innermost last.
    open: Vec<Step>,
    /// The last value that was seen of each variable, in each call.
    known: HashMap<CallId, BTreeMap<String, String>>,
    /// The values of the last step that ended, in each call.
    latest: HashMap<CallId, BTreeMap<String, String>>,
}

impl Recording {
    pub fn read(stdout: &[u8], probes: &[Probe]) -> Self {
        let mut reader = Reader {
            probes,
            recording: Self::default(),
            open: Vec::new(),
            known: HashMap::new(),
            latest: HashMap::new(),
        };
        let mut copied = 0;
        for event in EVENT.captures_iter(stdout) {
            let span = event.get_match().range();
            reader.print(&stdout[copied..span.start]);
            copied = span.end;
            let fields = event[1].split(|&byte| byte == FIELD_SEPARATOR);
            let fields: Vec<_> = fields.map(spelled).collect();
            reader.take(&Vec::from_iter(fields.iter().map(AsRef::as_ref)));
        }
        reader.print(&stdout[copied..]);
        if !reader.recording.is_cut
            && let Some(step) = reader.open.pop()
        {
            reader.abandon(step);
        }
        reader.recording
    }

    /// Drops the steps from the first in which `other` went another way. The recording then counts as cut.
    pub fn keep_what_is_repeated_by(&mut self, other: &Self) {
        let is_repeated = |(step, again): &(&Step, &Step)| {
            step.probe == again.probe
                && step.completion == again.completion
                && step.values == again.values
                && self.printed_by(step) == other.printed_by(again)
        };
        let repeated = self
            .steps
            .iter()
            .zip(&other.steps)
            .take_while(is_repeated)
            .count();
        self.is_cut |= repeated < self.steps.len().max(other.steps.len());
        self.steps.truncate(repeated);
    }

    pub fn printed_by(&self, step: &Step) -> Vec<u8> {
        let pieces = step.printed.iter().map(|span| &self.output[span.clone()]);
        pieces.flatten().copied().collect()
    }
}

impl Reader<'_> {
    fn print(&mut self, bytes: &[u8]) {
        let start = self.recording.output.len();
        self.recording.output.extend(bytes);
        if let Some(step) = self.open.last_mut()
            && !bytes.is_empty()
        {
            step.printed.push(start..start + bytes.len());
        }
    }

    /// Takes in one event. The program's own output may look like one, so any that makes no sense is passed over.
    fn take(&mut self, fields: &[&str]) -> Option<()> {
        match *fields {
            ["begin", probe, call] => {
                let probe = probe.parse().ok()?;
                self.begin(probe, self.call_id(probe, call)?);
            }
            ["end", probe, call, outcome, ref values @ ..] => {
                let probe = probe.parse().ok()?;
                let call = self.call_id(probe, call)?;
                let is_it = |step: &Step| step.probe == probe && step.call == call;
                let step = self.open.remove(self.open.iter().rposition(is_it)?);
                self.end(step, outcome, values);
            }
            ["unset", name] => {
                let ended = self.recording.steps.len();
                self.recording.steps_before_unset_read.get_or_insert(ended);
                self.open.last_mut()?.unset_reads.push(shown_name(name));
            }
            ["cut"] => self.recording.is_cut = true,
            _ => {}
        }
        Some(())
    }

    fn call_id(&self, probe: usize, number: &str) -> Option<CallId> {
        Some(CallId {
            file: self.probes.get(probe)?.file,
            number: number.parse().ok()?,
        })
    }

    fn begin(&mut self, probe: usize, call: CallId) {
        // A call runs one statement at a time, so an earlier one that is still open has thrown an exception.
        if let Some(index) = self.open.iter().rposition(|step| step.call == call) {
            let thrown = self.open.remove(index);
            self.abandon(thrown);
        }
        if self.open.iter().any(|step| step.probe == probe) {
            self.recording.reentered.insert(probe);
        }
        let round = self.recording.rounds.entry(probe).or_default();
        *round += 1;
        self.open.push(Step {
            probe,
            round: *round,
            steps_before: self.recording.steps.len(),
            completion: Completion::Unfinished,
            values: BTreeMap::new(),
            changed: Vec::new(),
            printed: Vec::new(),
            unset_reads: Vec::new(),
            call,
        });
    }

    fn end(&mut self, mut step: Step, outcome: &str, names_and_values: &[&str]) {
        step.completion = outcome.parse().map_or(Completion::Done, Completion::Test);
        let known = self.known.entry(step.call).or_default();
        for pair in names_and_values.chunks_exact(2).take(MAX_VALUES) {
            let name = shown_name(pair[0]);
            let value = one_line(&shorten(pair[1], MAX_VALUE_LENGTH));
            if known.insert(name.clone(), value.clone()).as_ref() != Some(&value) {
                step.changed.push(name.clone());
            }
            step.values.insert(name, value);
        }
        self.latest.insert(step.call, step.values.clone());
        self.recording.steps.push(step);
    }

    fn abandon(&mut self, mut step: Step) {
        step.values = self.latest.get(&step.call).cloned().unwrap_or_default();
        self.recording.steps.push(step);
    }
}

fn shown_name(name: &str) -> String {
    one_line(&shorten(name, MAX_NAME_LENGTH))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::trace::StepKind;

    /// Reads a run in which `<`, `>` and `|` stand for the bytes that frame an event.
    fn read(text: &str) -> Recording {
        let probe = Probe {
            file: 0,
            line: 1,
            last_line: 1,
            kind: StepKind::Statement,
        };
        let stdout = text
            .replace('<', "\x01")
            .replace('>', "\x02")
            .replace('|', "\x03");
        Recording::read(stdout.as_bytes(), &[probe.clone(), probe])
    }

    #[test]
    fn a_line_follows_its_calls_and_each_call_has_its_own_values() {
        let run = read(
            "<begin|0|1><end|0|1||n|1>\
            <begin|1|1>a<begin|0|2>b<end|0|2|true|n|2>c<end|1|1||n|1|x|5>",
        );
        assert_eq!(run.output, b"abc");
        let [_, inner, outer] = &run.steps[..] else {
            panic!("{:?}", run.steps);
        };
        assert_eq!((inner.round, inner.completion), (2, Completion::Test(true)));
        assert_eq!(outer.changed, ["x"]);
        assert_eq!(run.printed_by(outer), b"ac");
    }

    #[test]
    fn a_line_that_does_not_end_has_the_values_from_before_it() {
        let run = read("<begin|0|1><end|0|1||n|1><begin|1|1>");
        assert_eq!(run.steps[1].completion, Completion::Unfinished);
        assert_eq!(run.steps[1].values["n"], "1");
        assert_eq!(read("<begin|0|1><cut>").steps.len(), 0);
    }

    #[test]
    fn events_that_make_no_sense_are_passed_over_and_values_stay_text() {
        let run = read("<begin|9|1><end|0|1|><unset><begin|0|1><end|0|1||s|\x1b[2J|odd>");
        assert_eq!(run.steps.len(), 1);
        assert_eq!(run.steps[0].values["s"], "\\x1b[2J");
    }
}
