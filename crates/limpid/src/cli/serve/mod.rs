//! `limpid explain --serve`: the explorer's page, and the answers to its questions, for this machine alone.
//!
//! A request must come to the loopback address by its own name, from no other page, and know the secret in the path,
//! which keeps out the machine's other users. No part of a request names a file, and none changes anything.

mod module;
mod runs;

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::process::ExitCode;

use limpid_explorer::diff::{Comparison, side_by_side};
use limpid_explorer::live_page;
use serde_json::{Value, json};
use tiny_http::{Header, Method, Request, Response};

pub use module::{Module, read_profile};
pub use runs::{Subject, Watched};

use super::{print, say};
use crate::Error;
use runs::{Run, Runs};

type Query = HashMap<String, String>;

/// An HTTP status, and why.
struct Refusal(u16, String);

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal(422, error.to_string())
    }
}

struct Server {
    runs: Runs,
    page: String,
    /// What `Host` may say.
    hosts: [String; 2],
    /// What every path starts with.
    root: String,
}

/// Serves until the process is ended. Port 0 is any that is free.
pub fn run(watched: impl Watched, flags: &str, port: u16) -> Result<ExitCode, Error> {
    let cannot_listen = |error| Error::io(format_args!("listen on port {port}"), &error);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot_listen)?;
    let port = listener.local_addr().map_err(cannot_listen)?.port();
    // Connections inherit this. Without it, a body would wait for the browser to acknowledge its headers.
    listener.try_clone().and_then(|it| TcpStream::from(OwnedFd::from(it)).set_nodelay(true)).map_err(cannot_listen)?;
    let http =
        tiny_http::Server::from_listener(listener, None).map_err(|it| cannot_listen(std::io::Error::other(it)))?;
    let server = &Server {
        page: live_page(&watched.name(), flags),
        runs: Runs::new(watched),
        hosts: ["127.0.0.1", "localhost"].map(|name| format!("{name}:{port}")),
        root: format!("/{}/", secret()?),
    };
    let first = server.runs.current(flags)?;
    first.ask(|subject| Ok(subject.warnings()))?.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    drop(first);
    print(&format!("http://{}{}\n", server.hosts[0], server.root))?;
    say(format_args!("open that address in a browser; Ctrl-C stops the server"));
    std::thread::scope(|scope| {
        for request in http.incoming_requests() {
            scope.spawn(move || {
                let response = server.response(&request);
                // The page may have been closed since it asked.
                let _ = request.respond(response);
            });
        }
    });
    Err(cannot_listen(std::io::Error::other("the socket was closed")))
}

fn secret() -> Result<String, Error> {
    let mut bytes = [0; 16];
    let read = std::fs::File::open("/dev/urandom").and_then(|mut file| file.read_exact(&mut bytes));
    read.map_err(|error| Error::io("read /dev/urandom", &error))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Server {
    fn response(&self, request: &Request) -> Response<Cursor<Vec<u8>>> {
        let (status, kind, body) = match self.admit(request).and_then(|(path, query)| self.answer(path, &query)) {
            Ok((kind, body)) => (200, kind, body),
            Err(Refusal(status, why)) => (status, "text/plain", why),
        };
        let headers = [
            ("Content-Type", &*format!("{kind}; charset=utf-8")),
            ("Cache-Control", "no-store"),
            ("Content-Security-Policy", "frame-ancestors 'none'"),
            ("Cross-Origin-Resource-Policy", "same-origin"),
            ("Referrer-Policy", "no-referrer"),
            ("X-Content-Type-Options", "nosniff"),
        ];
        let headers = headers.map(|(name, value)| Header::from_bytes(name, value).expect("they are ASCII"));
        let response = Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
        headers.into_iter().fold(response, Response::with_header)
    }

    /// The path below the root, and the query.
    fn admit<'r>(&self, request: &'r Request) -> Result<(&'r str, Query), Refusal> {
        let values = |name| request.headers().iter().filter(move |it| it.field.equiv(name)).map(|it| it.value.as_str());
        let is_own = match Vec::from_iter(values("Host"))[..] {
            [host] if self.hosts.iter().any(|own| own == host) => {
                values("Origin").all(|origin| origin.strip_prefix("http://") == Some(host))
            }
            _ => false,
        };
        if !is_own {
            return Err(Refusal(403, "This server answers only its own page.".to_owned()));
        }
        if *request.method() != Method::Get {
            return Err(Refusal(405, "This server answers only GET.".to_owned()));
        }
        let unknown = || Refusal(404, "Open the address that `limpid explain --serve` printed.".to_owned());
        let target = request.url().strip_prefix(&self.root).ok_or_else(unknown)?;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Ok((path, form_urlencoded::parse(query.as_bytes()).into_owned().collect()))
    }

    /// A content type, and the content.
    fn answer(&self, path: &str, query: &Query) -> Result<(&'static str, String), Refusal> {
        let word = |name: &str| query.get(name).cloned().ok_or_else(|| Refusal(400, format!("{name} is missing")));
        let run = |name: &str| {
            let run = word(name)?.parse().ok().and_then(|number| self.runs.find(number));
            run.ok_or_else(|| Refusal(410, "The server no longer holds that result. Reload the page.".to_owned()))
        };
        let json = match path {
            "" => return Ok(("text/html", self.page.clone())),
            "version" => json!(self.runs.version()).to_string(),
            "overview" => {
                let run = self.runs.current(&word("flags")?)?;
                let overview = run.ask(|subject| Ok(subject.overview()))?;
                format!(r#"{{"run":{},"version":{},"overview":{overview}}}"#, run.number, json!(run.version))
            }
            "function" => run("run")?.ask_of(word("name")?, |subject, index| subject.function(index))?,
            "history" => run("run")?.ask_of(word("name")?, |subject, index| subject.history(index))?,
            "comparison" => {
                let [before, after] = [run("before")?, run("after")?];
                Comparison::new(before.whole()?, after.whole()?).for_page(false)
            }
            "listings" => listings([&*run("before")?, &*run("after")?], &word("name")?)?.to_string(),
            _ => return Err(Refusal(404, "There is no such page.".to_owned())),
        };
        Ok(("application/json", json))
    }
}

/// The listings of one function that differ between two runs, of which one may lack it.
fn listings(runs: [&Run; 2], name: &str) -> Result<Value, Error> {
    let [before, after] = runs.map(|run| {
        let name = name.to_owned();
        let found = run.index_of(&name);
        run.ask(move |subject| Ok(subject.compared(found.as_slice()).listings.remove(&name).unwrap_or_default()))
    });
    let [before, after] = [before?, after?];
    let titles = if after.is_empty() { &before } else { &after }.iter().map(|(title, _)| title);
    let pairs = titles.filter_map(|title| {
        let [old, new] = [&before, &after].map(|all| all.iter().find(|it| it.0 == *title).map_or(&[][..], |it| &it.1));
        (old != new).then(|| json!({"title": title, "rows": side_by_side(old, new)}))
    });
    Ok(Value::from_iter(pairs))
}
