//! The opcodes of the DAG, with each generic node's operands, results and payload.
//!
//! Conventions:
//! - A node with side effects takes a chain as operand 0 and gives one as its last result.
//! - Unless stated, operands have the result's type, and an operation on vectors works lane by lane.
//! - A *boolean* is a scalar integer of any width that holds exactly 0 or 1. A vector of booleans is `vNi1`, or once
//!   types are legal any integer vector whose lanes are 0 or all ones.
//! - `data` and `aux` are the node's payload fields.

/// An opcode: generic below [`Op::FIRST_TARGET`], then the target's own nodes, then machine instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Op(pub u16);

macro_rules! generic_ops {
    ($($(#[$doc:meta])* $name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($name),* }
        impl Op {
            $($(#[$doc])* pub const $name: Op = Op(Number::$name as u16);)*
            /// The name of each generic opcode in dumps.
            pub const NAMES: &'static [&'static str] = &[$($text),*];
            /// The name of each generic opcode's constant.
            pub const IDENTIFIERS: &'static [&'static str] = &[$(stringify!($name)),*];
        }
    };
}

generic_ops! {
    /// A removed node.
    DELETED "<<Deleted Node!>>"
    /// The chain at the start of the block.
    ENTRY_TOKEN "EntryToken"
    /// Any value; also stands for poison.
    UNDEF "undef"
    /// A scalar integer of at most 64 bits, zero-extended in `data`. Vector constants are `BUILD_VECTOR`s.
    CONSTANT "Constant"
    /// A scalar integer of more than 64 bits: see `Dag::limbs`.
    WIDE_CONSTANT "WideConstant"
    /// A scalar float: see `Dag::float_bits`. Up to 64 bits, they are `data`.
    CONSTANT_FP "ConstantFP"
    /// An immediate in `data` that is part of an instruction: never legalized, never put in a register.
    TARGET_CONSTANT "TargetConstant"
    /// The address of stack slot `aux`.
    FRAME_INDEX "FrameIndex"
    /// The address of global `aux` plus `data`, which code can name directly. Also any direct callee.
    GLOBAL_ADDRESS "GlobalAddress"
    /// The address of global `aux`, read from the global offset table.
    GLOBAL_GOT_ADDRESS "GlobalGOTAddress"
    /// The address of global `aux`, which may be anywhere; `data` is 1 if it must be position-independent.
    GLOBAL_LARGE_ADDRESS "GlobalLargeAddress"
    /// This thread's address of global `aux`; `data` is the model: see `Node::tls_model`.
    GLOBAL_TLS_ADDRESS "GlobalTLSAddress"
    /// The address of a library function or variable: see `Dag::symbol_name`.
    EXTERNAL_SYMBOL "ExternalSymbol"
    /// The address of read-only bytes: see `Dag::pool_entry`.
    CONSTANT_POOL "ConstantPool"
    /// The address of IR block `data` of the function that is global `aux`.
    BLOCK_ADDRESS "BlockAddress"
    /// The stack pointer, as the base of a call's outgoing arguments. `data` tells the calls of a block apart, so that
    /// no address is shared across something that moves the stack.
    STACK_POINTER "StackPointer"
    /// The value of virtual register `aux`, defined in another block or by a phi. It needs no chain.
    COPY_FROM_REG "CopyFromReg"

    /// `(chains…) -> ch`: after all of them.
    TOKEN_FACTOR "TokenFactor"
    /// `(ch, value) -> ch`: defines virtual register `aux`. The value's type is legal.
    COPY_TO_REG "CopyToReg"
    /// `(value) -> part`: register number `data` of those that carry an illegal type between blocks.
    REG_PART "reg_part"
    /// `(parts…) -> value`: the inverse of `REG_PART`.
    FROM_REG_PARTS "from_reg_parts"
    /// `(x)`: `x`, known to be zero-extended from `Node::inner_type`.
    ASSERT_ZEXT "AssertZext"
    /// `(x)`: `x`, known to be sign-extended from `Node::inner_type`.
    ASSERT_SEXT "AssertSext"
    /// `(x)`: `x`, but one fixed value if it is undefined.
    FREEZE "freeze"

    ADD "add" SUB "sub" MUL "mul" SDIV "sdiv" UDIV "udiv" SREM "srem" UREM "urem"
    /// The high half of the double-width product.
    MULHS "mulhs" MULHU "mulhu"
    AND "and" OR "or" XOR "xor"
    /// `(x, amount)`: a scalar's amount has `Dag::shift_type`, a vector's has the vector's type. An amount of the
    /// width or more gives an undefined value.
    SHL "shl" SRA "sra" SRL "srl"
    /// `(x, amount)`: typed as shifts are; the amount counts modulo the width.
    ROTL "rotl" ROTR "rotr"
    SMIN "smin" SMAX "smax" UMIN "umin" UMAX "umax"
    SADDSAT "saddsat" UADDSAT "uaddsat" SSUBSAT "ssubsat" USUBSAT "usubsat"
    /// `(x, amount)`, both of the result's type.
    SSHLSAT "sshlsat" USHLSAT "ushlsat"
    /// `(a + b) >> 1` and `(a + b + 1) >> 1`, without overflow.
    AVGFLOORS "avgfloors" AVGFLOORU "avgflooru" AVGCEILS "avgceils" AVGCEILU "avgceilu"
    /// The absolute difference.
    ABDS "abds" ABDU "abdu"
    /// `(a, b)`: -1, 0 or 1, in a type that may differ from the operands'.
    SCMP "scmp" UCMP "ucmp"
    /// `(high, low, amount)`, all of the result's type; the amount counts modulo the width.
    FSHL "fshl" FSHR "fshr"
    /// `(a, b) -> (low, high)`.
    SMUL_LOHI "smul_lohi" UMUL_LOHI "umul_lohi"
    /// `(a, b) -> (quotient, remainder)`.
    SDIVREM "sdivrem" UDIVREM "udivrem"
    /// `(a, b) -> (result, boolean overflow)`.
    SADDO "saddo" UADDO "uaddo" SSUBO "ssubo" USUBO "usubo" SMULO "smulo" UMULO "umulo"
    /// `(a, b, boolean carry) -> (result, boolean carry or signed overflow)`.
    UADDO_CARRY "uaddo_carry" USUBO_CARRY "usubo_carry" SADDO_CARRY "saddo_carry" SSUBO_CARRY "ssubo_carry"
    /// `(low, high, amount) -> (low, high)`: a shift of twice the width.
    SHL_PARTS "shl_parts" SRA_PARTS "sra_parts" SRL_PARTS "srl_parts"
    /// `(a, b)`: fixed point, with the scale in `data`.
    SMULFIX "smulfix" UMULFIX "umulfix" SMULFIXSAT "smulfixsat" UMULFIXSAT "umulfixsat"
    SDIVFIX "sdivfix" UDIVFIX "udivfix" SDIVFIXSAT "sdivfixsat" UDIVFIXSAT "udivfixsat"
    ABS "abs" BSWAP "bswap" BITREVERSE "bitreverse" CTPOP "ctpop" PARITY "parity"
    CTLZ "ctlz" CTTZ "cttz" CTLZ_ZERO_UNDEF "ctlz_zero_undef" CTTZ_ZERO_UNDEF "cttz_zero_undef"

    /// `(a, b) -> boolean`, by `Node::cond`.
    SETCC "setcc"
    /// `(a, b, boolean borrow) -> boolean`: compares the high parts of two wide integers by `Node::cond` (less, or
    /// greater or equal), given the borrow from subtracting the low parts.
    SETCCCARRY "setcccarry"
    /// `(scalar boolean, if true, if false)`.
    SELECT "select"
    /// `(vector of booleans, if true, if false)`.
    VSELECT "vselect"

    SIGN_EXTEND "sign_extend" ZERO_EXTEND "zero_extend" ANY_EXTEND "any_extend" TRUNCATE "truncate"
    /// `(x)`: the low `Node::inner_type` (a scalar type) of each element, sign-extended in place.
    SIGN_EXTEND_INREG "sign_extend_inreg"
    /// `(vector)`: its low lanes, extended to the result's fewer and wider lanes.
    SIGN_EXTEND_VECTOR_INREG "sign_extend_vector_inreg" ZERO_EXTEND_VECTOR_INREG "zero_extend_vector_inreg"
    ANY_EXTEND_VECTOR_INREG "any_extend_vector_inreg"
    /// `(vector)`: converts between 32- and 64-bit lanes. Of the side with more lanes, only the low ones count.
    FP_EXTEND_LOW "fp_extend_low" FP_ROUND_LOW "fp_round_low"
    SINT_TO_FP_LOW "sint_to_fp_low" FP_TO_SINT_LOW "fp_to_sint_low"
    /// `(vector) -> i32`: the sign bit of each lane, lowest first, zero-extended.
    SIGN_BITS "sign_bits"
    /// `(x)`: the same bits as another type of the same size.
    BITCAST "bitcast"
    /// `(low, high)`: an integer of twice the width.
    BUILD_PAIR "build_pair"
    /// `(integer)`: its low (`data` = 0) or high (1) half.
    EXTRACT_ELEMENT "extract_element"
    SINT_TO_FP "sint_to_fp" UINT_TO_FP "uint_to_fp" FP_TO_SINT "fp_to_sint" FP_TO_UINT "fp_to_uint"
    /// `(x)`: saturates to `Node::inner_type`, a scalar type no wider than the result's element. NaN gives 0.
    FP_TO_SINT_SAT "fp_to_sint_sat" FP_TO_UINT_SAT "fp_to_uint_sat"
    FP_EXTEND "fp_extend" FP_ROUND "fp_round"
    /// Between a float and the bits of a `half` or `bfloat` in the low 16 bits of an integer.
    FP16_TO_FP "fp16_to_fp" FP_TO_FP16 "fp_to_fp16" BF16_TO_FP "bf16_to_fp" FP_TO_BF16 "fp_to_bf16"

    FADD "fadd" FSUB "fsub" FMUL "fmul" FDIV "fdiv" FREM "frem"
    /// `(a, b, c)`: `a * b + c`, rounded once.
    FMA "fma"
    FNEG "fneg" FABS "fabs" FSQRT "fsqrt" FCANONICALIZE "fcanonicalize"
    /// `(magnitude, sign)`, both of the result's type.
    FCOPYSIGN "fcopysign"
    FMINNUM "fminnum" FMAXNUM "fmaxnum" FMINIMUM "fminimum" FMAXIMUM "fmaximum"
    FMINIMUMNUM "fminimumnum" FMAXIMUMNUM "fmaximumnum"
    FCEIL "fceil" FFLOOR "ffloor" FTRUNC "ftrunc" FRINT "frint" FNEARBYINT "fnearbyint"
    FROUND "fround" FROUNDEVEN "froundeven"
    /// `(float) -> integer`; these also stand for `llround` and `llrint`.
    LROUND "lround" LRINT "lrint"
    FSIN "fsin" FCOS "fcos" FTAN "ftan" FASIN "fasin" FACOS "facos" FATAN "fatan" FATAN2 "fatan2"
    FSINH "fsinh" FCOSH "fcosh" FTANH "ftanh" FPOW "fpow"
    FEXP "fexp" FEXP2 "fexp2" FEXP10 "fexp10" FLOG "flog" FLOG2 "flog2" FLOG10 "flog10"
    /// `(x, scalar i32)`.
    FPOWI "fpowi"
    /// `(x, integer exponent of the same shape)`.
    FLDEXP "fldexp"
    /// `(x) -> (fraction, integer exponent)`.
    FFREXP "ffrexp"
    /// `(x) -> (sine, cosine)`.
    FSINCOS "fsincos"
    /// `(x) -> (fractional part, integral part)`.
    FMODF "fmodf"
    /// `(x) -> boolean`: whether `x` is in one of the classes in `data`, with `llvm.is.fpclass`'s bits.
    IS_FPCLASS "is_fpclass"

    /// `(one scalar a lane)`. Integer operands may all be wider than the element, and are truncated.
    BUILD_VECTOR "BUILD_VECTOR"
    /// `(scalar)` in lane 0, truncated if wider; other lanes are undefined.
    SCALAR_TO_VECTOR "scalar_to_vector"
    /// `(vector, i64 index)`. An integer result may be wider than the element; the extra bits are undefined.
    EXTRACT_VECTOR_ELT "extract_vector_elt"
    /// `(vector, scalar, i64 index)`; the scalar is truncated if wider.
    INSERT_VECTOR_ELT "insert_vector_elt"
    /// `(vector)`: the lanes from `data` on.
    EXTRACT_SUBVECTOR "extract_subvector"
    /// `(vector, subvector)`: replaces the lanes from `data` on.
    INSERT_SUBVECTOR "insert_subvector"
    /// `(vectors of one type…)`.
    CONCAT_VECTORS "concat_vectors"
    /// `(a, b)`, both of the result's type, by `Dag::shuffle_mask`.
    VECTOR_SHUFFLE "vector_shuffle"
    /// `(vector, mask, passthrough)`: the selected lanes, packed low.
    VECTOR_COMPRESS "vector_compress"
    /// `(vector) -> scalar`, in any order. An integer result may be wider than the element.
    VECREDUCE_ADD "vecreduce_add" VECREDUCE_MUL "vecreduce_mul" VECREDUCE_AND "vecreduce_and"
    VECREDUCE_OR "vecreduce_or" VECREDUCE_XOR "vecreduce_xor" VECREDUCE_SMAX "vecreduce_smax"
    VECREDUCE_SMIN "vecreduce_smin" VECREDUCE_UMAX "vecreduce_umax" VECREDUCE_UMIN "vecreduce_umin"
    VECREDUCE_FADD "vecreduce_fadd" VECREDUCE_FMUL "vecreduce_fmul" VECREDUCE_FMAX "vecreduce_fmax"
    VECREDUCE_FMIN "vecreduce_fmin" VECREDUCE_FMAXIMUM "vecreduce_fmaximum" VECREDUCE_FMINIMUM "vecreduce_fminimum"
    /// `(start, vector) -> scalar`, in lane order.
    VECREDUCE_SEQ_FADD "vecreduce_seq_fadd" VECREDUCE_SEQ_FMUL "vecreduce_seq_fmul"

    /// `(ch, address) -> (value, ch)`: reads the memory reference's type and widens it by `Node::extension`.
    LOAD "load"
    /// `(ch, value, address) -> ch`: truncates if the memory reference's type is narrower.
    STORE "store"
    /// `(ch, address, mask, passthrough) -> (value, ch)`.
    MLOAD "masked_load"
    /// `(ch, value, address, mask) -> ch`.
    MSTORE "masked_store"
    /// `(ch, vector of addresses, mask, passthrough) -> (value, ch)`.
    MGATHER "masked_gather"
    /// `(ch, value, vector of addresses, mask) -> ch`.
    MSCATTER "masked_scatter"
    /// As `MLOAD` and `MSTORE`, but the selected lanes are consecutive in memory.
    EXPAND_LOAD "expand_load" COMPRESS_STORE "compress_store"
    /// `(ch, address) -> (integer, ch)`. As in every atomic node, the width in memory is the reference's.
    ATOMIC_LOAD "AtomicLoad"
    /// `(ch, integer, address) -> ch`.
    ATOMIC_STORE "AtomicStore"
    /// `(ch, address, expected, new) -> (old, boolean success, ch)`.
    ATOMIC_CMP_SWAP "AtomicCmpSwapWithSuccess"
    /// `(ch, address, integer) -> (old, ch)`. Built only where `Lowering::has_atomic` allows.
    ATOMIC_SWAP "AtomicSwap" ATOMIC_LOAD_ADD "AtomicLoadAdd" ATOMIC_LOAD_SUB "AtomicLoadSub"
    ATOMIC_LOAD_AND "AtomicLoadAnd" ATOMIC_LOAD_OR "AtomicLoadOr" ATOMIC_LOAD_XOR "AtomicLoadXor"
    ATOMIC_LOAD_NAND "AtomicLoadNand" ATOMIC_LOAD_MIN "AtomicLoadMin" ATOMIC_LOAD_MAX "AtomicLoadMax"
    ATOMIC_LOAD_UMIN "AtomicLoadUMin" ATOMIC_LOAD_UMAX "AtomicLoadUMax"
    /// `(ch) -> ch`, by `Node::ordering`.
    ATOMIC_FENCE "AtomicFence"
    /// `(ch) -> ch`: a barrier for the compiler alone.
    MEMBARRIER "MemBarrier"
    /// `(ch, address) -> ch`; `data` has the locality in bits 0-1, "write" in bit 2 and "data cache" in bit 3.
    PREFETCH "Prefetch"

    /// `(ch) -> ch`: jumps to machine block `aux`.
    BR "br"
    /// `(ch, boolean) -> ch`: jumps to machine block `aux` if it holds. A `BR` always follows.
    BRCOND "brcond"
    /// `(ch, i64 index) -> ch`: jumps through the function's jump table `aux`.
    BR_JT "br_jt"
    /// `(ch, address) -> ch`.
    BRIND "brind"
    /// `(ch, values…) -> ch`: opens a call that has `data` bytes of stack arguments, and which its `CALL` closes.
    /// Calls without any have no such node. The values only have to be computed first.
    CALLSEQ_START "callseq_start"
    /// `(ch, callee, register arguments…) -> (register results…, ch)`, with a `Dag::site`. All types are legal.
    CALL "call"
    /// `(ch, callee, register arguments…) -> ch`: leaves the function by a jump.
    TAIL_CALL "tail_call"
    /// `(ch, register results…) -> ch`, with a `Dag::site`.
    RETURN "return"
    /// `(ch, inputs…) -> (outputs…, ch)`; `aux` indexes `Dag::asm`. All types are legal.
    INLINEASM "inlineasm"
    /// `(ch) -> ch`.
    TRAP "trap" DEBUGTRAP "debugtrap"
    /// `(ch) -> ch`: traps with the code in `data`.
    UBSANTRAP "ubsantrap"
    /// `(ch, i64 size) -> (address, ch)`: the size is a multiple of 16; `data` is the alignment.
    DYNAMIC_STACKALLOC "dynamic_stackalloc"
    /// `(ch) -> (address, ch)`.
    STACKSAVE "stacksave"
    /// `(ch, address) -> ch`.
    STACKRESTORE "stackrestore"
    /// `(ch) -> ch`: stack slot `aux` starts or stops holding anything.
    LIFETIME_START "lifetime.start" LIFETIME_END "lifetime.end"
    /// `() -> address`, of the frame `data` levels up.
    FRAMEADDR "FRAMEADDR" RETURNADDR "RETURNADDR"
    /// `() -> address`.
    ADDROFRETURNADDR "ADDROFRETURNADDR" THREAD_POINTER "thread_pointer"
    /// `(ch) -> (value, ch)`: reads physical register `aux`.
    READ_REGISTER "read_register"
    /// `(ch, value) -> ch`: writes physical register `aux`.
    WRITE_REGISTER "write_register"
    /// `(ch) -> (i64, ch)`.
    READCYCLECOUNTER "ReadCycleCounter"
    /// `(ch) -> (i32, ch)`: the rounding mode, as `FLT_ROUNDS` has it.
    GET_ROUNDING "get_rounding"
    /// `(ch, i32) -> ch`.
    SET_ROUNDING "set_rounding"
    /// `(ch, x) -> (x, ch)`: `x`, opaque to folding and computed by this point of the chain.
    PIN "pin"
    /// `(ch, buffer) -> (i32, ch)`.
    EH_SJLJ_SETJMP "EH_SJLJ_SETJMP"
    /// `(ch, buffer) -> ch`.
    EH_SJLJ_LONGJMP "EH_SJLJ_LONGJMP"
}

impl Op {
    pub const GENERIC_COUNT: usize = Op::NAMES.len();
    pub const FIRST_TARGET: u16 = 256;
    pub const FIRST_MACHINE: u16 = 1024;

    /// The target's node number `index`.
    pub const fn target(index: u16) -> Op {
        Op(Op::FIRST_TARGET + index)
    }

    /// A selected instruction. Only the last dump of a block has such nodes.
    pub const fn machine(opcode: u16) -> Op {
        Op(Op::FIRST_MACHINE + opcode)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn is_generic(self) -> bool {
        self.0 < Op::FIRST_TARGET
    }

    pub const fn is_target(self) -> bool {
        self.0 >= Op::FIRST_TARGET && self.0 < Op::FIRST_MACHINE
    }

    pub const fn is_machine(self) -> bool {
        self.0 >= Op::FIRST_MACHINE
    }

    /// Whether nodes of this opcode never have operands. Such nodes are never removed.
    #[inline]
    pub const fn is_leaf(self) -> bool {
        self.0 <= Op::COPY_FROM_REG.0
    }

    /// Whether it only ties the graph together or to other blocks, so that nothing combines or legalizes it.
    #[inline]
    pub const fn is_structural(self) -> bool {
        matches!(self, Op::DELETED | Op::ENTRY_TOKEN | Op::COPY_FROM_REG | Op::TOKEN_FACTOR | Op::COPY_TO_REG)
    }

    /// Whether the first two operands can be swapped.
    #[inline]
    pub const fn is_commutative(self) -> bool {
        matches!(
            self,
            Op::ADD
                | Op::MUL
                | Op::MULHS
                | Op::MULHU
                | Op::AND
                | Op::OR
                | Op::XOR
                | Op::SMIN
                | Op::SMAX
                | Op::UMIN
                | Op::UMAX
                | Op::SADDSAT
                | Op::UADDSAT
                | Op::AVGFLOORS
                | Op::AVGFLOORU
                | Op::AVGCEILS
                | Op::AVGCEILU
                | Op::ABDS
                | Op::ABDU
                | Op::SMUL_LOHI
                | Op::UMUL_LOHI
                | Op::SADDO
                | Op::UADDO
                | Op::SMULO
                | Op::UMULO
                | Op::FADD
                | Op::FMUL
        )
    }
}

const _: () = assert!(Op::GENERIC_COUNT <= Op::FIRST_TARGET as usize);

impl std::fmt::Debug for Op {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match Op::NAMES.get(self.index()) {
            Some(name) => f.write_str(name),
            None => write!(f, "op{}", self.0),
        }
    }
}
