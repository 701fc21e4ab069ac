//! Reading the arguments of a waiting call on a socket, and giving its results to the process that made it.

use std::ffi::{c_int, c_long};
use std::fs::{self, File, Metadata};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::os::unix::net::UnixStream;

use libc::{sa_family_t, seccomp_notif, socklen_t};
use rustix::fs::fstat;
use rustix::io::{Errno, ioctl_fionbio};

use crate::sandbox::linux::listener::{Place, add_file, is_waiting};

/// The size of an IPv4 address as calls pass it: the family, the port, the host, and eight zeros.
const ADDRESS_BYTES: usize = 16;
const FAMILY: [u8; 2] = (libc::AF_INET as sa_family_t).to_ne_bytes();

/// The device and inode of a socket, which are the same in every process that has it open.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SocketId(u64, u64);

impl SocketId {
    pub fn of(file: &Metadata) -> Self {
        Self(file.dev(), file.ino())
    }

    pub fn of_end(end: &UnixStream) -> Result<Self, Errno> {
        let file = fstat(end)?;
        Ok(Self(file.st_dev, file.st_ino))
    }
}

pub struct Caller<'a> {
    pub listener: BorrowedFd<'a>,
    pub call: &'a seccomp_notif,
}

impl Caller<'_> {
    /// Identifies the file that is open as the call's first argument.
    pub fn socket(&self) -> Option<SocketId> {
        let descriptor = self.call.data.args[0] as c_int;
        let file = fs::metadata(format!("/proc/{}/fd/{descriptor}", self.call.pid));
        Some(SocketId::of(&file.ok()?))
    }

    /// Returns the flags that an `accept` wants its new socket to have.
    pub fn accept_flags(&self) -> c_int {
        if c_long::from(self.call.data.nr) == libc::SYS_accept4 {
            self.call.data.args[3] as c_int
        } else {
            0
        }
    }

    /// Gives the caller `socket` with the `SOCK_` flags that it asked for, and returns its descriptor.
    pub fn give(&self, socket: &UnixStream, flags: c_int) -> Result<c_int, Errno> {
        ioctl_fionbio(socket, flags & libc::SOCK_NONBLOCK != 0)?;
        let place = if flags & libc::SOCK_CLOEXEC != 0 {
            Place::UntilExec
        } else {
            Place::Any
        };
        add_file(self.listener, self.call.id, socket.as_fd(), place).map_err(|_| Errno::MFILE)
    }

    /// Reads the address that the call's second argument points to.
    pub fn read_address(&self) -> Result<SocketAddrV4, Errno> {
        let mut address = [0; ADDRESS_BYTES];
        let read = self
            .memory()?
            .read_exact_at(&mut address, self.call.data.args[1]);
        read.map_err(|_| Errno::FAULT)?;
        if address[..2] != FAMILY {
            return Err(Errno::AFNOSUPPORT);
        }
        let port = u16::from_be_bytes([address[2], address[3]]);
        let host = Ipv4Addr::new(address[4], address[5], address[6], address[7]);
        Ok(SocketAddrV4::new(host, port))
    }

    /// Writes the address of `port` where the call's second argument points, and its length where the third does.
    pub fn write_address(&self, port: u16) -> Result<(), Errno> {
        let [_, address_at, length_at, ..] = self.call.data.args;
        if address_at == 0 {
            return Ok(());
        }
        let host = Ipv4Addr::LOCALHOST.octets();
        let mut address = [&FAMILY[..], &port.to_be_bytes(), &host].concat();
        address.resize(ADDRESS_BYTES, 0);

        let memory = self.memory()?;
        let fault = |_| Errno::FAULT;
        let mut room = [0; size_of::<socklen_t>()];
        memory.read_exact_at(&mut room, length_at).map_err(fault)?;
        address.truncate(socklen_t::from_ne_bytes(room) as usize);
        memory.write_all_at(&address, address_at).map_err(fault)?;
        let length = (ADDRESS_BYTES as socklen_t).to_ne_bytes();
        memory.write_all_at(&length, length_at).map_err(fault)
    }

    fn memory(&self) -> Result<File, Errno> {
        let path = format!("/proc/{}/mem", self.call.pid);
        let memory = File::options().read(true).write(true).open(path);
        // If the caller had ended before the file was opened, its id could be another process's by now.
        if !is_waiting(self.listener, self.call.id) {
            return Err(Errno::INTR);
        }
        memory.map_err(|_| Errno::FAULT)
    }
}
