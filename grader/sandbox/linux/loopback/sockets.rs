//! The table of one command's sockets: which has which port, and who waits for whom.
//!
//! The spawner keeps the far end of each new socket. When the socket connects, that end goes to the process that
//! accepts the connection. When it listens, one byte from that end tells `poll` of each connection that waits.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::c_int;
use std::fs;
use std::ops::RangeInclusive;
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;

use libc::seccomp_notif;
use rustix::fs::{OFlags, fcntl_getfl};
use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags, recv, send};
use rustix::process::Pid;

use super::caller::{Caller, SocketId};
use crate::sandbox::linux::listener::{Answer, is_waiting, respond};
use crate::sandbox::linux::usage;

/// The spawner has up to two descriptors open for each socket, and usually may have only 1,024.
const MAX_SOCKETS: usize = 256;
/// A socket that asks for no port gets one of these, as it would from Linux.
const FREE_PORTS: RangeInclusive<u16> = 32768..=60999;
const NO_PORT: u16 = 0;

struct Socket {
    port: u16,
    /// The port at the other end, once the socket is connected.
    peer: Option<u16>,
    /// The spawner holds both ends until the socket is connected.
    ends: Option<Ends>,
    /// A socket has this from the time that it listens.
    queue: Option<Queue>,
}

struct Ends {
    /// This is the end that the command has too.
    near: UnixStream,
    far: UnixStream,
}

#[derive(Default)]
struct Queue {
    /// The far ends of the sockets that have connected, with those sockets' ports.
    connections: VecDeque<(UnixStream, u16)>,
    accepts: VecDeque<seccomp_notif>,
}

pub struct Sockets {
    run: Pid,
    table: HashMap<SocketId, Socket>,
    /// Ports are given out in turn, because a tool may ask for one, close it, and leave it for another process.
    ports_given: usize,
}

impl Sockets {
    pub fn new(run: Pid) -> Self {
        Self {
            run,
            table: HashMap::new(),
            ports_given: 0,
        }
    }

    pub fn has(&self, id: SocketId) -> bool {
        self.table.contains_key(&id)
    }

    pub fn port(&self, id: SocketId) -> Result<u16, Errno> {
        Ok(self.table.get(&id).ok_or(Errno::BADF)?.port)
    }

    pub fn peer(&self, id: SocketId) -> Result<u16, Errno> {
        let socket = self.table.get(&id).ok_or(Errno::BADF)?;
        socket.peer.ok_or(Errno::NOTCONN)
    }

    /// Makes a socket, and returns the descriptor that it has once `give` has handed it to the command.
    pub fn open(
        &mut self,
        give: impl FnOnce(&UnixStream) -> Result<c_int, Errno>,
    ) -> Result<c_int, Errno> {
        if self.count() >= MAX_SOCKETS {
            self.forget_closed();
        }
        if self.count() >= MAX_SOCKETS {
            return Err(Errno::MFILE);
        }
        let (near, far) = UnixStream::pair().map_err(|_| Errno::MFILE)?;
        let id = SocketId::of_end(&near)?;
        let descriptor = give(&near)?;
        let socket = Socket {
            port: NO_PORT,
            peer: None,
            ends: Some(Ends { near, far }),
            queue: None,
        };
        self.table.insert(id, socket);
        Ok(descriptor)
    }

    /// Gives the socket `port`, or a free port if that is 0. A socket that has a port keeps it.
    pub fn bind(&mut self, id: SocketId, port: u16) -> Result<u16, Errno> {
        let own_port = self.port(id)?;
        // A call that a signal has interrupted is made again, so doing the same twice is no error.
        if own_port != NO_PORT {
            let is_the_same = port == NO_PORT || port == own_port;
            return is_the_same.then_some(own_port).ok_or(Errno::INVAL);
        }
        let port = match port {
            NO_PORT => self.next_free_port(),
            wanted if self.holder_of(wanted).is_some() => return Err(Errno::ADDRINUSE),
            wanted => wanted,
        };
        self.get(id)?.port = port;
        Ok(port)
    }

    pub fn listen(&mut self, id: SocketId) -> Result<(), Errno> {
        self.bind(id, NO_PORT)?;
        let socket = self.get(id)?;
        if socket.peer.is_some() {
            return Err(Errno::INVAL);
        }
        socket.queue.get_or_insert_default();
        Ok(())
    }

    /// Connects a socket to the one that listens on `port`, and returns that one.
    pub fn connect(&mut self, id: SocketId, port: u16) -> Result<SocketId, Errno> {
        let server_id = self.holder_of(port).ok_or(Errno::CONNREFUSED)?;
        if self.get(server_id)?.queue.is_none() {
            return Err(Errno::CONNREFUSED);
        }
        let clients_port = self.bind(id, NO_PORT)?;
        let client = self.get(id)?;
        if client.peer == Some(port) {
            return Ok(server_id);
        }
        let can_connect = client.queue.is_none();
        let clients_ends = client.ends.take_if(|_| can_connect).ok_or(Errno::ISCONN)?;
        client.peer = Some(port);

        let (ends, queue) = self.listening(server_id)?;
        queue
            .connections
            .push_back((clients_ends.far, clients_port));
        send(&ends.far, &[0], SendFlags::DONTWAIT | SendFlags::NOSIGNAL)?;
        Ok(server_id)
    }

    /// Puts an `accept` in the server's queue, unless it would have to wait and the socket is not to block.
    pub fn wait_for_connection(&mut self, id: SocketId, caller: &Caller<'_>) -> Result<(), Errno> {
        let (ends, queue) = self.listening(id)?;
        let may_block = !fcntl_getfl(&ends.near)?.contains(OFlags::NONBLOCK);
        if queue.connections.is_empty() && !may_block {
            return Err(Errno::AGAIN);
        }
        queue.accepts.push_back(*caller.call);
        Ok(())
    }

    /// Answers each `accept` of the server for which there is a connection.
    pub fn serve_waiting(&mut self, id: SocketId, listener: BorrowedFd<'_>) {
        while let Ok((_, queue)) = self.listening(id) {
            // A signal may have ended a call since it began to wait.
            queue.accepts.retain(|call| is_waiting(listener, call.id));
            if queue.connections.is_empty() {
                return;
            }
            let Some(call) = &queue.accepts.pop_front() else {
                return;
            };
            let accepted = self.accept(id, &Caller { listener, call });
            let answer = accepted.map_or_else(Answer::from, Answer::Return);
            respond(listener, call.id, answer);
        }
    }

    /// Gives the caller the server's first connection, and returns its descriptor.
    fn accept(&mut self, id: SocketId, caller: &Caller<'_>) -> Result<c_int, Errno> {
        let port = self.port(id)?;
        let (ends, queue) = self.listening(id)?;
        let (connection, clients_port) = queue.connections.front().ok_or(Errno::AGAIN)?;
        let connection_id = SocketId::of_end(connection)?;
        let accepted = Socket {
            port,
            peer: Some(*clients_port),
            ends: None,
            queue: None,
        };
        caller.write_address(*clients_port)?;
        let descriptor = caller.give(connection, caller.accept_flags())?;
        queue.connections.pop_front();
        // The command can have read the byte itself, which only misleads its own `poll`.
        let _ = recv(&ends.near, &mut [0], RecvFlags::DONTWAIT);
        self.table.insert(connection_id, accepted);
        Ok(descriptor)
    }

    fn get(&mut self, id: SocketId) -> Result<&mut Socket, Errno> {
        self.table.get_mut(&id).ok_or(Errno::BADF)
    }

    fn listening(&mut self, id: SocketId) -> Result<(&Ends, &mut Queue), Errno> {
        let socket = self.get(id)?;
        let parts = socket.ends.as_ref().zip(socket.queue.as_mut());
        parts.ok_or(Errno::INVAL)
    }

    /// Counts the sockets, and the connections that nobody has accepted.
    fn count(&self) -> usize {
        let queues = self.table.values().flat_map(|socket| &socket.queue);
        self.table.len() + queues.map(|queue| queue.connections.len()).sum::<usize>()
    }

    /// Finds the open socket that is bound to `port` and is not one end of a connection.
    fn holder_of(&mut self, port: u16) -> Option<SocketId> {
        let holds_it = |socket: &Socket| socket.port == port && socket.peer.is_none();
        let (&id, _) = self.table.iter().find(|(_, socket)| holds_it(socket))?;
        self.forget_closed();
        self.has(id).then_some(id)
    }

    fn next_free_port(&mut self) -> u16 {
        // There are far fewer sockets than ports, so this ends soon.
        loop {
            let port = FREE_PORTS.start() + (self.ports_given % FREE_PORTS.len()) as u16;
            self.ports_given += 1;
            if self.table.values().all(|socket| socket.port != port) {
                return port;
            }
        }
    }

    /// Drops the sockets that no process of the run has open. The spawner does not hear of a `close`.
    fn forget_closed(&mut self) {
        // One look can miss a socket that is passing from a process to its new child.
        let mut open = open_files(self.run);
        open.extend(open_files(self.run));
        self.table.retain(|id, _| open.contains(id));
    }
}

fn open_files(run: Pid) -> HashSet<SocketId> {
    let mut open = HashSet::new();
    for process in usage::members_of(run) {
        let folder = format!("/proc/{process}/fd");
        for descriptor in usage::numbered_entries(&folder) {
            if let Ok(file) = fs::metadata(format!("{folder}/{descriptor}")) {
                open.insert(SocketId::of(&file));
            }
        }
    }
    open
}
