//! Every limit on input, in one place. Each is far above what real programs bring.

/// How deeply types, constants and metadata that is spelled in place may nest.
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
/// The most pieces, each a register or a stack slot, that the arguments of one call are passed in.
pub const MAX_ARGUMENT_PARTS: usize = 1 << 18;
/// The most operations on 64 bits that one multiplication or division is written out as.
pub const MAX_ARITHMETIC_STEPS: u64 = 1 << 18;
/// How many callers up `llvm.frameaddress` and `llvm.returnaddress` may look.
pub const MAX_FRAME_DEPTH: u64 = 1 << 12;
/// The largest stack frame, in bytes.
pub const MAX_FRAME_SIZE: u64 = (1 << 31) - (1 << 20);
/// The most instructions, blocks or constants in one function, and the most constants in a module.
pub const MAX_ENTITIES: u32 = (1 << 29) - 1;
/// The most bytes of code, initializers and alignment in one object file. Variables that start as zeros do not count.
pub const MAX_INITIALIZED_DATA: u64 = 1 << 30;
/// The largest input, in bytes. Offsets into it, and into the tables made from it, are 32 bits wide.
pub const MAX_INPUT: usize = 1 << 31;
/// The most operators in a constant expression, when the parts that it shares are written out.
pub const MAX_EXPRESSION_OPERATORS: u16 = u16::MAX - 1;

/// How much one piece of assembly may ask for.
pub mod assembly {
    /// Bytes of statements read, counting every repetition and macro expansion.
    pub const EXPANDED_BYTES: usize = 64 << 20;
    /// Macros and repetitions inside each other, and likewise parentheses.
    pub const NESTING: usize = 100;
    /// Bytes of code and data. The pieces of one function count together.
    pub const OUTPUT_BYTES: usize = 256 << 20;
    pub const ALIGN_LOG2: u8 = 24;
    /// More operands than GCC allows, and few enough for the results of one node of the DAG.
    pub const OPERANDS: usize = 60;
}
