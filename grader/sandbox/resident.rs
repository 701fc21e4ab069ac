//! A tool that stays running in the sandbox, and answers each line of input with one line.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, PoisonError, RwLock};
use std::thread::JoinHandle;

use anyhow::{Context, Result};

use super::conversation::Talk;

/// The tool's limits hold for its whole life, so it may be gone at any question.
pub struct Resident {
    /// The tool's input, which ends when this is dropped.
    questions: Option<Sender<Vec<u8>>>,
    answers: Receiver<Vec<u8>>,
    thread: Option<JoinHandle<()>>,
    /// The sandbox's lock for runs that must have the machine to themselves. An idle tool does not hold it.
    turn: Arc<RwLock<()>>,
}

impl Resident {
    /// `run` runs the tool to its end. It is called in a thread of its own.
    pub(super) fn start(
        turn: Arc<RwLock<()>>,
        run: impl FnOnce(Talk<'_>) + Send + 'static,
    ) -> Result<Self> {
        let (questions, hears) = channel();
        let (to_asker, answers) = channel();
        let thread = std::thread::Builder::new().spawn(move || {
            let says = &mut |bytes: &[u8]| {
                // Nobody listens once the tool is being stopped.
                let _ = to_asker.send(bytes.to_vec());
            };
            run(Talk { hears, says });
        })?;
        Ok(Self {
            questions: Some(questions),
            answers,
            thread: Some(thread),
            turn,
        })
    }

    /// Sends `question` as one line, and returns the answer without its line break.
    pub fn ask(&mut self, question: &str) -> Result<String> {
        const GONE: &str = "the tool has ended";
        let _turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        let questions = self.questions.as_ref().context(GONE)?;
        let line = format!("{question}\n");
        questions.send(line.into_bytes()).context(GONE)?;
        let mut answer = Vec::new();
        while !answer.ends_with(b"\n") {
            answer.extend(self.answers.recv().context(GONE)?);
        }
        Ok(String::from_utf8_lossy(&answer).trim_end().to_owned())
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.questions = None;
        if let Some(thread) = self.thread.take() {
            // A tool that has failed has already failed its question.
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_may_come_in_pieces_and_a_tool_that_has_ended_is_an_error() {
        let answer_once = |talk: Talk<'_>| {
            let question = talk.hears.recv().unwrap();
            (talk.says)(b"about ");
            (talk.says)(&question);
        };
        let mut resident = Resident::start(Arc::default(), answer_once).unwrap();
        assert_eq!(resident.ask("this").unwrap(), "about this");
        assert!(resident.ask("that").is_err());
    }
}
