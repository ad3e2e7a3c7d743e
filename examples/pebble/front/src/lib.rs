//! Pebble, a small language: everything but its code generator. `../README.md` describes the language.

mod lexer;
mod parser;
mod repl;

pub use repl::run;

/// Every value is an `f64`, and zero is false.
pub enum Expr {
    Number(f64),
    Get(Place),
    /// Its value is the new one.
    Set(Place, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Its value is zero.
    While(Box<Expr>, Box<Expr>),
    /// Its value is the last one's, or zero.
    Block(Vec<Expr>),
    Call(Callee, Vec<Expr>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    Greater,
    Equal,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// By number, with the parameters first.
    Local(usize),
    /// The address of an `f64` that the REPL owns.
    Global(u64),
}

#[derive(Clone, Copy)]
pub enum Callee {
    /// The name of one of [`host_functions`].
    Host(&'static str),
    /// The address of a pointer to the function's latest code. So a new definition reaches the old callers too.
    Slot(u64),
}

/// A definition, or an expression as a function without parameters. Its names are resolved and its calls checked.
pub struct Function {
    /// No two in a session have the same.
    pub symbol: String,
    pub params: usize,
    /// How many local variables it has, with its parameters.
    pub locals: usize,
    pub body: Expr,
}

/// A code generator.
///
/// # Safety
///
/// The address must be that of code with C's convention that does what the function says, until `Code` is dropped.
pub unsafe trait Backend {
    type Code;

    fn compile(&mut self, function: &Function) -> Result<(Self::Code, *const ()), Box<dyn std::error::Error>>;
}

/// The functions of this program that Pebble can call: each one's name, number of parameters and address.
pub fn host_functions() -> [(&'static str, usize, *const ()); 2] {
    extern "C" fn print(value: f64) -> f64 {
        println!("{value}");
        value
    }
    extern "C" fn power(base: f64, exponent: f64) -> f64 {
        base.powf(exponent)
    }
    [("print", 1, print as *const ()), ("power", 2, power as *const ())]
}

/// A mistake in an entry, at a byte offset.
struct Error {
    offset: usize,
    message: String,
}
