//! Moving a run's bytes: the input goes to the program, the output goes on to the grader, and the errors are kept.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};

use anyhow::Result;

use super::protocol::{Reply, send};
use crate::sandbox::job::Job;
use crate::sandbox::stderr::keep_errors;

const READ_BYTES: usize = 32 << 10;
/// This many reads empty any pipe, and bound the time spent on a writer that got away.
const MAX_READS_IN_A_ROW: usize = 512;

/// The spawner's ends of one run's pipes, and what has passed through them.
pub struct Traffic<'a, W> {
    job: &'a Job,
    stdin: Option<PipeWriter>,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    replies: &'a mut W,
    /// How many bytes of the input have been written.
    pub fed: usize,
    pub output_bytes: u64,
    /// What is kept of the standard error.
    pub errors: Vec<u8>,
}

impl<'a, W: Write> Traffic<'a, W> {
    pub fn new(
        job: &'a Job,
        stdin: Option<PipeWriter>,
        stdout: PipeReader,
        stderr: PipeReader,
        replies: &'a mut W,
    ) -> Self {
        Self {
            job,
            stdin,
            stdout: Some(stdout),
            stderr: Some(stderr),
            replies,
            fed: 0,
            output_bytes: 0,
            errors: Vec::new(),
        }
    }

    /// Lists the spawner's ends of the input, the output and the errors. Each is `None` once it has closed.
    pub fn pipes(&self) -> [Option<BorrowedFd<'_>>; 3] {
        [
            self.stdin.as_ref().map(AsFd::as_fd),
            self.stdout.as_ref().map(AsFd::as_fd),
            self.stderr.as_ref().map(AsFd::as_fd),
        ]
    }

    /// Writes as much input as the pipe takes, and closes the pipe after the last byte.
    pub fn feed(&mut self) -> io::Result<()> {
        if let Some(pipe) = &mut self.stdin {
            self.fed += unless_blocked(pipe.write(&self.job.stdin[self.fed..]))?.unwrap_or(0);
        }
        if self.fed == self.job.stdin.len() {
            self.stdin = None;
        }
        Ok(())
    }

    /// Reads the output pipes until they are empty or the output is over its limit.
    pub fn drain_all(&mut self) -> Result<()> {
        for _ in 0..MAX_READS_IN_A_ROW {
            if self.output_bytes > self.job.limits.output_bytes || !self.drain()? {
                break;
            }
        }
        Ok(())
    }

    /// Reads once from each output pipe, and says whether there was anything.
    pub fn drain(&mut self) -> Result<bool> {
        let mut buffer = [0; READ_BYTES];
        let was_open = self.stdout.is_some();
        let output = read_some(&mut self.stdout, &mut buffer)?;
        if was_open && self.stdout.is_none() && self.job.stdin_from.is_some() {
            send(self.replies, &Reply::Closed)?;
            self.replies.flush()?;
        }
        if output > 0 {
            self.output_bytes += output as u64;
            send(self.replies, &Reply::Output(output as u32))?;
            self.replies.write_all(&buffer[..output])?;
            if self.job.stdin_from.is_some() {
                self.replies.flush()?;
            }
        }
        let errors = read_some(&mut self.stderr, &mut buffer)?;
        keep_errors(&mut self.errors, &buffer[..errors], self.job.role);
        Ok(output + errors > 0)
    }
}

/// Turns the error of a read or write that would have blocked into `None`.
fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        other => other.map(Some),
    }
}

/// Reads what is waiting in `pipe` and returns its length. The pipe is closed at its end.
fn read_some(pipe: &mut Option<PipeReader>, buffer: &mut [u8]) -> io::Result<usize> {
    let Some(open) = pipe else { return Ok(0) };
    let read = unless_blocked(open.read(buffer))?;
    if read == Some(0) {
        *pipe = None;
    }
    Ok(read.unwrap_or(0))
}
