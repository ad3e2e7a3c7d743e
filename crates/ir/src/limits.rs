//! Every limit on input, in one place. Each is far above what real programs bring.

/// How deeply types, constants and metadata may nest.
pub const MAX_NESTING: u32 = 256;
/// The widest integer, in bits. It is LLVM's limit too.
pub const MAX_INT_BITS: u32 = 1 << 23;
/// The most digits in a decimal literal. Converting one takes quadratic time; hexadecimal ones have no limit.
pub const MAX_DECIMAL_DIGITS: usize = 20_000;
/// The most elements in a vector.
pub const MAX_VECTOR_LEN: u32 = 1 << 16;
/// The largest type in memory, in bytes.
pub const MAX_TYPE_SIZE: u64 = 1 << 61;
/// The largest array or structure that is used as a value, rather than through a pointer, in bytes.
pub const MAX_VALUE_SIZE: u64 = 1 << 24;
/// The largest stack frame, in bytes.
pub const MAX_FRAME_SIZE: u64 = (1 << 31) - (1 << 20);
/// The most instructions, blocks or constants in one function, and the most constants in a module.
pub const MAX_ENTITIES: u32 = (1 << 29) - 1;
/// The most bytes of initializers and alignment in one object file. Variables that start as zeros do not count.
pub const MAX_INITIALIZED_DATA: u64 = 1 << 30;
