//! Reads entries, has them compiled, and runs them.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::rc::Rc;

use crate::lexer::{Token, tokens};
use crate::parser::{Entry, Globals, parse};
use crate::{Backend, Callee, Error, host_functions};

struct Session<B: Backend> {
    /// Each function's latest code. To replace it frees the old.
    code: HashMap<String, B::Code>,
    /// What compiled code reads and writes by address, and so must never move.
    variables: HashMap<String, Rc<Cell<f64>>>,
    slots: HashMap<String, Rc<Cell<*const ()>>>,
    globals: Globals,
    entries: usize,
    backend: B,
}

/// Runs the entries on stdin. One goes on past the end of a line while a bracket is open.
pub fn run(backend: impl Backend) -> io::Result<()> {
    let (code, variables, slots, globals) = Default::default();
    let mut session = Session { code, variables, slots, globals, entries: 0, backend };
    let host = host_functions().map(|(name, params, _)| (name.to_owned(), (Callee::Host(name), params)));
    session.globals.functions.extend(host);
    let mut source = String::new();
    loop {
        if io::stdin().is_terminal() {
            print!("{}", if source.is_empty() { "> " } else { ". " });
            io::stdout().flush()?;
        }
        let is_last = io::stdin().read_line(&mut source)? == 0;
        let tokens = tokens(&source);
        let count = |signs: [&str; 2]| tokens.iter().filter(|token| signs.contains(&token.text)).count();
        if !is_last && count(["(", "{"]) > count([")", "}"]) {
            continue;
        }
        if tokens.len() > 1
            && let Err(error) = session.enter(&tokens)
        {
            report(&source, &error);
        }
        if is_last {
            return Ok(());
        }
        source.clear();
    }
}

fn report(source: &str, error: &Error) {
    let start = source[..error.offset].rfind('\n').map_or(0, |newline| newline + 1);
    let (line, column) = (source[start..].lines().next().unwrap_or(""), source[start..error.offset].chars().count());
    println!("error: {}\n  {line}\n  {:column$}^", error.message, "");
}

fn address_of<T>(cell: &Cell<T>) -> u64 {
    cell.as_ptr().expose_provenance() as u64
}

impl<B: Backend> Session<B> {
    fn enter(&mut self, tokens: &[Token<'_>]) -> Result<(), Error> {
        self.entries += 1;
        let free_slot = Rc::new(Cell::new(std::ptr::null()));
        let (entry, function) = parse(tokens, &self.globals, address_of(&free_slot), self.entries)?;
        let compiled = self.backend.compile(&function);
        let (code, address) =
            compiled.map_err(|cause| Error { offset: tokens[0].offset, message: cause.to_string() })?;
        // SAFETY: only a definition has parameters, and `code` outlives the call.
        let evaluate = || unsafe { std::mem::transmute::<*const (), extern "C" fn() -> f64>(address)() };
        match entry {
            Entry::Show => println!("= {}", evaluate()),
            Entry::Let(name) => {
                let variable = self.variables.entry(name.to_owned()).or_default();
                variable.set(evaluate());
                self.globals.variables.insert(name.to_owned(), address_of(variable));
            }
            Entry::Define(name) => {
                let slot = self.slots.entry(name.to_owned()).or_insert(free_slot);
                slot.set(address);
                self.globals.functions.insert(name.to_owned(), (Callee::Slot(address_of(slot)), function.params));
                self.code.insert(name.to_owned(), code);
            }
        }
        Ok(())
    }
}
