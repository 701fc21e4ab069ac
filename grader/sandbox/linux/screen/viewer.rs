//! The person in front of a run's screen, who closes the windows and sees what they showed.
//!
//! This speaks the few requests of the X protocol that it needs, with the least significant byte first.
//! Each read has a time limit, since a program can keep the server from answering anyone else.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::server::Server;
use crate::sandbox::linux::poll::wait;
use crate::support::picture::{OPAQUE, Picture};

const CREATE_WINDOW: u8 = 1;
const CHANGE_WINDOW_ATTRIBUTES: u8 = 2;
const MAP_WINDOW: u8 = 8;
const QUERY_TREE: u8 = 15;
const INTERN_ATOM: u8 = 16;
const GET_PROPERTY: u8 = 20;
const SEND_EVENT: u8 = 25;
const GET_IMAGE: u8 = 73;

/// The first byte of a message from the server says what it is. Any other value is an event.
const ERROR: u8 = 0;
const REPLY: u8 = 1;
const WINDOW_CREATED: u8 = 16;
const WINDOW_SHOWN: u8 = 19;
const WINDOW_CHANGED: u8 = 22;
const MESSAGE_BYTES: usize = 32;
const MAX_REPLY_BYTES: usize = 1 << 20;
const MAX_WINDOWS: usize = 256;
const ANSWER_TIME: Duration = Duration::from_secs(10);

/// One of the program's outermost windows, as it was last. It may since have gone.
#[derive(Clone, Copy, Default)]
struct Window {
    left: i16,
    top: i16,
    width: u16,
    height: u16,
    was_shown: bool,
}

pub struct Viewer {
    pub server: Server,
    connection: UnixStream,
    /// The program's outermost windows, by their ids.
    windows: BTreeMap<u32, Window>,
    root: u32,
    width: u16,
    height: u16,
    /// The protocol numbers the requests from 1, and wraps around.
    requests_sent: u16,
}

impl Viewer {
    /// Greets the server, and covers the screen with the backdrop.
    pub fn new(mut server: Server) -> Result<Self> {
        /// This asks for version 11.0, with no password.
        const GREETING: [u8; 12] = *b"l\0\x0b\0\0\0\0\0\0\0\0\0";
        let mut connection = server.connect()?;
        server.wait_until_accepted()?;
        connection.set_nonblocking(true)?;
        connection.write_all(&GREETING)?;
        let head = read_bytes(&mut server, &connection, 8)?;
        ensure!(head[0] == REPLY, "the server refused the connection");
        let setup = read_bytes(
            &mut server,
            &connection,
            4 * usize::from(short_at(&head, 6)?),
        )?;

        // The description of the screen follows the vendor's name and the formats of pixels.
        let first_free_id = word_at(&setup, 4)?;
        let vendor_bytes = usize::from(short_at(&setup, 16)?).next_multiple_of(4);
        let [_, format_count] = short_at(&setup, 20)?.to_le_bytes();
        let screen = 32 + vendor_bytes + 8 * usize::from(format_count);
        let mut viewer = Self {
            server,
            connection,
            windows: BTreeMap::new(),
            root: word_at(&setup, screen)?,
            width: short_at(&setup, screen + 20)?,
            height: short_at(&setup, screen + 22)?,
            requests_sent: 0,
        };
        viewer.lay_backdrop(first_free_id)?;
        Ok(viewer)
    }

    /// The backdrop has no background, so a window's last picture stays on the screen after the window has gone.
    fn lay_backdrop(&mut self, window: u32) -> Result<()> {
        const SETS_EVENTS: u32 = 1 << 11;
        const EVENTS_OF_CHILDREN: u32 = 1 << 19;
        let size = two_shorts(self.width, self.height);
        // Its place is the top left, it has no border, its class and visual are its parent's, and nothing else is set.
        self.send(CREATE_WINDOW, 0, &[window, self.root, 0, size, 0, 0, 0])?;
        self.send(MAP_WINDOW, 0, &[window])?;
        self.send(
            CHANGE_WINDOW_ATTRIBUTES,
            0,
            &[self.root, SETS_EVENTS, EVENTS_OF_CHILDREN],
        )?;
        // The reply shows that the backdrop is there before any window of the program's.
        self.ask(QUERY_TREE, 0, &[self.root])?;
        Ok(())
    }

    /// Presses the close button of each window that has one. Even a hidden window can keep a program from ending.
    pub fn close_windows(&mut self) -> Result<()> {
        /// A client message whose data is in words.
        const CLIENT_MESSAGE: u32 = 33 | (32 << 8);
        let protocols = self.atom("WM_PROTOCOLS")?;
        let delete = self.atom("WM_DELETE_WINDOW")?;
        let tree = self.ask(QUERY_TREE, 0, &[self.root])?;
        for window in words_after_head(&tree).take(MAX_WINDOWS) {
            let understood = self.ask(GET_PROPERTY, 0, &[window, protocols, 0, 0, 16])?;
            if words_after_head(&understood).any(|atom| atom == delete) {
                let event = [CLIENT_MESSAGE, window, protocols, delete, 0, 0, 0, 0];
                self.send(SEND_EVENT, 0, &[&[window, 0], &event[..]].concat())?;
            }
        }
        Ok(())
    }

    /// Returns as a PNG what is on the screen of the largest window, or `None` if none was shown.
    pub fn picture(&mut self) -> Result<Option<Vec<u8>>> {
        const WHOLE_PIXELS: u8 = 2;
        const ROWS_AT_ONCE: u16 = 64;
        // The events about the windows come before this reply.
        self.ask(QUERY_TREE, 0, &[self.root])?;
        let shown = self.windows.values().filter(|window| window.was_shown);
        let area = |window: &&Window| u32::from(window.width) * u32::from(window.height);
        let Some(&window) = shown.max_by_key(area) else {
            return Ok(None);
        };
        let columns = on_screen(window.left, window.width, self.width);
        let rows = on_screen(window.top, window.height, self.height);
        if columns.is_empty() || rows.is_empty() {
            return Ok(None);
        }
        let mut pixels = Vec::with_capacity(columns.len() * rows.len());
        for top in rows.clone().step_by(ROWS_AT_ONCE.into()) {
            let size = two_shorts(
                columns.end - columns.start,
                ROWS_AT_ONCE.min(rows.end - top),
            );
            let request = [self.root, two_shorts(columns.start, top), size, u32::MAX];
            let band = self.ask(GET_IMAGE, WHOLE_PIXELS, &request)?;
            for word in words_after_head(&band) {
                let [_, red, green, blue] = word.to_be_bytes();
                pixels.push([red, green, blue, OPAQUE]);
            }
        }
        let picture = Picture {
            width: columns.len(),
            height: rows.len(),
            pixels,
        };
        Ok(Some(picture.to_png()?))
    }

    /// Records what a `message` from the server says of a window's place, or of its being shown.
    fn note_event(&mut self, message: &[u8]) -> Result<()> {
        let id = word_at(message, 8)?;
        if message[0] == WINDOW_CREATED && self.windows.len() < MAX_WINDOWS {
            self.windows.insert(id, Window::default());
        }
        let Some(window) = self.windows.get_mut(&id) else {
            return Ok(());
        };
        let place_offset = match message[0] {
            WINDOW_CREATED => 12,
            WINDOW_CHANGED => 16,
            WINDOW_SHOWN => {
                window.was_shown = true;
                return Ok(());
            }
            _ => return Ok(()),
        };
        window.left = short_at(message, place_offset)?.cast_signed();
        window.top = short_at(message, place_offset + 2)?.cast_signed();
        window.width = short_at(message, place_offset + 4)?;
        window.height = short_at(message, place_offset + 6)?;
        Ok(())
    }

    /// Returns the number that the server has for `name`.
    fn atom(&mut self, name: &str) -> Result<u32> {
        let mut padded = name.as_bytes().to_vec();
        padded.resize(name.len().next_multiple_of(4), 0);
        let mut request = vec![name.len() as u32];
        request.extend(words_of(&padded));
        word_at(&self.ask(INTERN_ATOM, 0, &request)?, 8)
    }

    fn send(&mut self, opcode: u8, detail: u8, words: &[u32]) -> Result<()> {
        let mut request = vec![opcode, detail];
        request.extend((words.len() as u16 + 1).to_le_bytes());
        request.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self.requests_sent = self.requests_sent.wrapping_add(1);
        Ok(self.connection.write_all(&request)?)
    }

    /// Sends a request and returns its whole reply. Events are noted, and what is left of earlier requests is passed over.
    fn ask(&mut self, opcode: u8, detail: u8, words: &[u32]) -> Result<Vec<u8>> {
        const MAX_PASSED_OVER: usize = 100_000;
        self.send(opcode, detail, words)?;
        for _ in 0..MAX_PASSED_OVER {
            let mut message = read_bytes(&mut self.server, &self.connection, MESSAGE_BYTES)?;
            self.note_event(&message)?;
            let is_for_this_request = short_at(&message, 2)? == self.requests_sent;
            if message[0] == REPLY {
                let more_bytes = 4 * word_at(&message, 4)? as usize;
                ensure!(
                    more_bytes <= MAX_REPLY_BYTES,
                    "the server's reply is too long"
                );
                message.extend(read_bytes(&mut self.server, &self.connection, more_bytes)?);
                if is_for_this_request {
                    return Ok(message);
                }
            }
            ensure!(
                message[0] != ERROR || !is_for_this_request,
                "the server refused a request"
            );
        }
        bail!("the server does not reply")
    }
}

/// Returns the part of a window's `length` pixels from `start` that lies on a screen of `screen_length` pixels.
fn on_screen(start: i16, length: u16, screen_length: u16) -> std::ops::Range<u16> {
    let clamped = |position: i32| position.clamp(0, screen_length.into()) as u16;
    clamped(start.into())..clamped(i32::from(start) + i32::from(length))
}

/// Reads `count` bytes. The server may need its own calls answered before it can send them.
fn read_bytes(server: &mut Server, mut connection: &UnixStream, count: usize) -> Result<Vec<u8>> {
    let deadline = Instant::now() + ANSWER_TIME;
    let mut bytes = vec![0; count];
    let mut filled = 0;
    while filled < count {
        let time_left = deadline.checked_duration_since(Instant::now());
        let time_left = time_left.context("the server does not answer")?;
        let [on_connection, on_calls] =
            wait([Some(connection.as_fd()), server.calls()], None, time_left)?;
        server.serve(on_calls);
        if on_connection.is_empty() {
            continue;
        }
        let read = connection.read(&mut bytes[filled..])?;
        ensure!(read > 0, "the server has ended");
        filled += read;
    }
    Ok(bytes)
}

fn two_shorts(first: u16, second: u16) -> u32 {
    u32::from(first) | (u32::from(second) << 16)
}

fn short_at(bytes: &[u8], offset: usize) -> Result<u16> {
    let field = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    Ok(u16::from_le_bytes(
        *field.context("the server's message is too short")?,
    ))
}

fn word_at(bytes: &[u8], offset: usize) -> Result<u32> {
    Ok(two_shorts(
        short_at(bytes, offset)?,
        short_at(bytes, offset + 2)?,
    ))
}

fn words_of(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let (words, _) = bytes.as_chunks();
    words.iter().map(|&word| u32::from_le_bytes(word))
}

/// Returns the list that follows the fixed part of a reply.
fn words_after_head(reply: &[u8]) -> impl Iterator<Item = u32> {
    words_of(&reply[MESSAGE_BYTES..])
}
