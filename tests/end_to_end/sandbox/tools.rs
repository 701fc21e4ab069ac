//! What a test command may do among its own processes, and that none of it reaches outside.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::support::*;

/// Runs `script` as a group's command, with a deadline of its own, and expects it to end well.
fn assert_passes(script: &str) {
    let groups = groups_of(&["command = 'python3 tool.py'"]);
    let desk = Desk::with_part("language = 'python'", &groups);
    let deadline = "import signal\nsignal.alarm(60)\n";
    desk.write("lab/tool.py", format!("{deadline}{script}"));
    assert_hints(&desk.part("main.py", "x = 1"), &["ok"]);
}

#[test]
fn a_commands_processes_can_talk_on_localhost() {
    assert_passes(
        "import asyncio, http.server, socket, threading, urllib.request
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.path.encode())
server = http.server.HTTPServer(('127.0.0.1', 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
for n in range(300):
    with urllib.request.urlopen(f'http://localhost:{server.server_port}/{n}') as reply:
        assert reply.read() == b'/%d' % n

listener = socket.create_server(('127.0.0.1', 8000))
client = socket.socket()
threading.Timer(0.1, client.connect, [('127.0.0.1', 8000)]).start()
accepted, address = listener.accept()
assert address == client.getsockname() and accepted.getsockname() == ('127.0.0.1', 8000)
listener.close()
assert socket.socket().connect_ex(('127.0.0.1', 8000)) == 111

async def echo_once():
    async def echo(reader, writer):
        writer.write(await reader.readline())
    await asyncio.start_server(echo, '127.0.0.1', 8000)
    reader, writer = await asyncio.open_connection('127.0.0.1', 8000)
    writer.write(b'hi\\n')
    return await reader.readline()
assert asyncio.run(echo_once()) == b'hi\\n'",
    );
}

#[test]
fn a_commands_localhost_is_not_the_machines() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    assert_passes(&format!(
        "import socket
assert socket.socket().connect_ex(('127.0.0.1', {port})) == 111
with socket.create_server(('127.0.0.1', {port})):
    socket.create_connection(('127.0.0.1', {port}))"
    ));
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_command_can_stop_a_group_of_its_own_and_drive_a_terminal() {
    assert_passes(
        "import os, pty, subprocess
child = subprocess.Popen('echo started; sleep 20 | cat', shell=True, start_new_session=True, stdout=subprocess.PIPE)
child.stdout.readline()
assert os.getpgid(child.pid) == child.pid
os.killpg(child.pid, signal.SIGKILL)
assert child.wait() == -signal.SIGKILL

process, terminal = pty.fork()
if process == 0:
    os._exit(7 if os.isatty(0) else 1)
assert os.WEXITSTATUS(os.waitpid(process, 0)[1]) == 7",
    );
}

#[test]
fn a_failed_command_is_told_what_was_refused() {
    let groups = groups_of(&["command = 'ln -s main.py other.py'"]);
    let desk = Desk::with_part("language = 'python'", &groups);
    let part = desk.part("main.py", "x = 1");
    assert_hints(&part, &["The sandbox refused it `symlink`"]);
}
