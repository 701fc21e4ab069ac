//! TCP on `localhost` between the processes of one command, such as Jupyter and its kernel.
//!
//! The command never has a socket with an address. Each socket that it asks for is one end of a pair, and the spawner
//! keeps the ports in a table. So the command reaches no listener but its own, and nothing else can reach those.

mod caller;
mod sockets;

use std::ffi::{c_int, c_long};
use std::net::Ipv4Addr;
use std::os::fd::BorrowedFd;

use libc::seccomp_notif;
use rustix::io::Errno;
use rustix::process::Pid;

use self::caller::{Caller, SocketId};
use self::sockets::Sockets;
use super::listener::Answer;

/// The flags that a call may add to a socket's type.
const TYPE_FLAGS: c_int = libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC;

/// What the spawner is to do with a call.
pub enum Outcome {
    Answered(Answer),
    /// The call is an `accept`, which is answered when a connection comes.
    Waiting,
    /// The call asks for an address outside the run.
    LeadsOutside,
}

pub struct Loopback {
    sockets: Sockets,
}

impl Loopback {
    pub fn new(run: Pid) -> Self {
        Self {
            sockets: Sockets::new(run),
        }
    }

    /// Stands in for a call that makes or uses one of these sockets. Returns `None` for any other call.
    pub fn stand_in(&mut self, listener: BorrowedFd<'_>, call: &seccomp_notif) -> Option<Outcome> {
        let caller = Caller { listener, call };
        let outcome = match c_long::from(call.data.nr) {
            libc::SYS_socket => self.open(&caller)?,
            libc::SYS_bind => self.bind(self.socket_of(&caller)?, &caller),
            libc::SYS_listen => self.listen(self.socket_of(&caller)?),
            libc::SYS_connect => self.connect(self.socket_of(&caller)?, &caller),
            libc::SYS_accept | libc::SYS_accept4 => self.accept(self.socket_of(&caller)?, &caller),
            libc::SYS_getsockname => tell(self.sockets.port(self.socket_of(&caller)?), &caller),
            libc::SYS_getpeername => tell(self.sockets.peer(self.socket_of(&caller)?), &caller),
            // The options that programs set are about a real network, so none of them matters here.
            libc::SYS_setsockopt => self.socket_of(&caller).map(|_| Ok(success()))?,
            _ => return None,
        };
        Some(outcome.unwrap_or_else(|errno| Outcome::Answered(errno.into())))
    }

    /// Finds the socket that a call names first, if it is one of these.
    fn socket_of(&self, caller: &Caller<'_>) -> Option<SocketId> {
        caller.socket().filter(|&id| self.sockets.has(id))
    }

    fn open(&mut self, caller: &Caller<'_>) -> Option<Result<Outcome, Errno>> {
        let [family, kind, ..] = caller.call.data.args.map(|argument| argument as c_int);
        match family {
            libc::AF_INET if kind & !TYPE_FLAGS == libc::SOCK_STREAM => {
                let descriptor = self.sockets.open(|end| caller.give(end, kind));
                Some(descriptor.map(|number| Outcome::Answered(Answer::Return(number))))
            }
            // With these errors a runtime falls back on IPv4, and does without the list of network cards.
            libc::AF_INET6 => Some(Err(Errno::AFNOSUPPORT)),
            libc::AF_NETLINK => Some(Err(Errno::OPNOTSUPP)),
            _ => None,
        }
    }

    fn bind(&mut self, socket: SocketId, caller: &Caller<'_>) -> Result<Outcome, Errno> {
        let address = caller.read_address()?;
        if !is_local(*address.ip()) {
            return Err(Errno::ADDRNOTAVAIL);
        }
        self.sockets.bind(socket, address.port())?;
        Ok(success())
    }

    fn listen(&mut self, socket: SocketId) -> Result<Outcome, Errno> {
        self.sockets.listen(socket)?;
        Ok(success())
    }

    fn connect(&mut self, socket: SocketId, caller: &Caller<'_>) -> Result<Outcome, Errno> {
        let address = caller.read_address()?;
        if !is_local(*address.ip()) {
            return Ok(Outcome::LeadsOutside);
        }
        let server = self.sockets.connect(socket, address.port())?;
        self.sockets.serve_waiting(server, caller.listener);
        Ok(success())
    }

    fn accept(&mut self, server: SocketId, caller: &Caller<'_>) -> Result<Outcome, Errno> {
        self.sockets.wait_for_connection(server, caller)?;
        self.sockets.serve_waiting(server, caller.listener);
        Ok(Outcome::Waiting)
    }
}

/// Gives the caller the address that has this `port`.
fn tell(port: Result<u16, Errno>, caller: &Caller<'_>) -> Result<Outcome, Errno> {
    caller.write_address(port?)?;
    Ok(success())
}

fn is_local(address: Ipv4Addr) -> bool {
    address.is_loopback() || address.is_unspecified()
}

fn success() -> Outcome {
    Outcome::Answered(Answer::Return(0))
}
