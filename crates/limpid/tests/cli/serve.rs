//! Whom `limpid explain --serve` answers, and what it lets a page ask for.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::*;

struct Server {
    process: Child,
    host: String,
    root: String,
}

impl Server {
    fn start(folder: &Folder) -> Server {
        let mut command = folder.limpid("explain --serve in.ll");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, root) = address.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Server { process, host: host.to_owned(), root: format!("/{root}") }
    }

    /// The status and the body.
    fn send(&self, start: &str, headers: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "{start} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.send(&format!("GET {}{path}", self.root), &format!("Host: {}\r\n", self.host))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn only_its_own_page_is_answered() {
    let folder = Folder::new();
    let server = Server::start(&folder);
    let Server { host, root, .. } = &server;
    let port = host.strip_prefix("127.0.0.1:").unwrap();
    for (headers, status) in [
        (format!("Host: localhost:{port}\r\n"), 200),
        (format!("Host: {host}\r\nOrigin: http://{host}\r\n"), 200),
        (format!("Host: {host}\r\nOrigin: http://other.example\r\n"), 403),
        (format!("Host: {host}\r\nOrigin: null\r\n"), 403),
        (format!("Host: other.example:{port}\r\n"), 403),
        (String::new(), 403),
    ] {
        assert_eq!(server.send(&format!("GET {root}overview?flags="), &headers).0, status, "{headers}");
    }
    let own = format!("Host: {host}\r\n");
    assert_eq!(server.send(&format!("POST {root}"), &own).0, 405);
    for path in ["/", "/overview?flags=", "/in.ll", &format!("{root}in.ll"), &format!("{root}../in.ll")] {
        assert_eq!(server.send(&format!("GET {path}"), &own).0, 404, "{path}");
    }
}

#[test]
fn a_page_gives_only_flags_that_shape_the_code() {
    let folder = Folder::new();
    folder.write("more", "-O0");
    let server = Server::start(&folder);
    for flags in
        ["-o+out", "-trace-json=out", "-dump-dir=out", "-I+.", "@more", "in.ll", "--profile=more", "-stop-after=greedy"]
    {
        assert_eq!(server.get(&format!("overview?flags={flags}")).0, 422, "{flags}");
    }
    assert_eq!(folder.names(), ["in.ll", "more"]);
    assert!(server.get("overview?flags=-O0+-mcpu+skylake").1.starts_with(r#"{"run":2,"#));
    assert!(server.get("function?run=2&name=main").1.contains("%status = add i32 %count, 40"));
    assert_eq!(server.get("function?run=2&name=mian").0, 422);
    assert_eq!(server.get("function?run=9&name=main").0, 410);
}

#[test]
fn what_cannot_be_served_is_refused() {
    let folder = Folder::new();
    fails_saying(&mut folder.limpid("explain --serve -"), "a file that it can read again");
    fails_saying(&mut folder.limpid("explain --serve gone.ll"), "gone.ll");
    fails_saying(&mut folder.limpid("explain --serve in.ll -o out.html"), "for a page in a file");
}
