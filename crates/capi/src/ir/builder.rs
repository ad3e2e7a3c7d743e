//! The builder of instructions. An operation on constants is folded instead, wherever LLVM's builder folds it.

use limpid_ir::{Access, Align, AttrKind, InstFlags, Linkage, Opcode, TailKind, UnnamedAddr};

use super::{AttributeData, Context, DataLayout, Kind, Md, Module, Op, Position, Type, Value, fold, intrinsics};

pub struct Builder {
    pub context: Context,
    pub block: Option<Value>,
    /// The instruction that new ones go before, if not at the end.
    next: Option<Value>,
    before_records: bool,
    pub location: Option<Md>,
    /// The `!fpmath` of each float operation.
    pub float_accuracy: Option<Md>,
}

impl Builder {
    pub fn new(context: Context) -> Builder {
        Builder { context, block: None, next: None, before_records: false, location: None, float_accuracy: None }
    }

    /// Before an instruction, the builder takes that one's location.
    pub fn position(&mut self, block: Option<Value>, next: Option<Value>, before_records: bool) {
        self.block = block;
        self.next = next;
        self.before_records = before_records;
        if let Some(next) = next {
            self.location = next.location();
        }
    }

    #[inline]
    pub fn insert(&self, inst: Value, name: &[u8]) -> Value {
        if let Some(block) = self.block {
            inst.insert_instruction(block, self.next.filter(|next| next.parent() == self.block), self.before_records);
        }
        inst.set_name(name);
        if self.location.is_some() {
            inst.set_location(self.location);
        }
        inst
    }

    #[inline]
    pub fn build(&self, op: Op, ty: Type, operands: &[Value], name: &[u8]) -> Value {
        self.insert(Value::instruction(op, ty, None, operands), name)
    }

    /// Inserts what may be a float operation.
    #[inline]
    pub fn insert_operation(&self, inst: Value, name: &[u8]) -> Value {
        if self.float_accuracy.is_some() && inst.is_float_operation() {
            inst.set_attachment(self.context.metadata_kind(b"fpmath"), self.float_accuracy);
        }
        self.insert(inst, name)
    }

    /// An instruction that has no result.
    pub fn effect(&self, op: Op, operands: &[Value]) -> Value {
        self.build(op, self.context.void(), operands, b"")
    }

    /// A pure operation, which is folded if its operands are constants.
    #[inline]
    pub fn operation(&self, op: Op, ty: Type, source_type: Option<Type>, operands: &[Value], name: &[u8]) -> Value {
        if operands.iter().all(|operand| operand.is_constant())
            && let Some(constant) = fold::constant(op, ty, source_type, operands)
        {
            return constant;
        }
        self.insert_operation(Value::instruction(op, ty, source_type, operands), name)
    }

    pub fn binary(&self, opcode: Opcode, flags: InstFlags, left: Value, right: Value, name: &[u8]) -> Value {
        self.operation(Op::new(opcode).with_flags(flags), left.ty(), None, &[left, right], name)
    }

    pub fn compare(&self, opcode: Opcode, predicate: u8, left: Value, right: Value, name: &[u8]) -> Value {
        let ty = self.context.int(1).shaped_like(left.ty());
        self.operation(Op::new(opcode).with_detail(predicate), ty, None, &[left, right], name)
    }

    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type, name: &[u8]) -> Value {
        if value.ty() == ty { value } else { self.operation(Op::new(opcode), ty, None, &[value], name) }
    }

    /// `narrow` or `widen`, as the widths need, or a bit cast if they are the same.
    pub fn resize(&self, narrow: Opcode, widen: Opcode, value: Value, ty: Type, name: &[u8]) -> Value {
        self.cast(fold::resize_opcode(narrow, widen, value.ty().scalar(), ty.scalar()), value, ty, name)
    }

    pub fn getelementptr(
        &self,
        source_type: Type,
        base: Value,
        indices: &[Value],
        flags: InstFlags,
        name: &[u8],
    ) -> Value {
        let operands: smallvec::SmallVec<[Value; 4]> = std::iter::once(base).chain(indices.iter().copied()).collect();
        let op = Op::new(Opcode::GetElementPtr).with_flags(flags);
        self.operation(op, fold::address_type(&operands), Some(source_type), &operands, name)
    }

    fn module(&self) -> Option<Module> {
        self.block?.module()
    }

    fn required_module(&self) -> Module {
        self.module().expect("the builder must be in a block of a module's function")
    }

    #[inline]
    pub fn with_layout<T>(&self, ask: impl FnOnce(&DataLayout) -> T) -> T {
        match self.module() {
            Some(module) => ask(&module.layout.borrow()),
            None => ask(&DataLayout::default()),
        }
    }

    /// A load or store of a `ty`, with its usual alignment.
    #[inline]
    pub fn plain_access(&self, opcode: Opcode, ty: Type) -> Op {
        Op::new(opcode).with_access(Access::plain(self.with_layout(|layout| layout.abi_align(ty))))
    }

    pub fn alloca(&self, ty: Type, count: Option<Value>, name: &[u8]) -> Value {
        let (align, space) = self.with_layout(|layout| (layout.preferred_align(ty), layout.alloca_space));
        let count = count.unwrap_or_else(|| self.context.int(32).number(1));
        let op = Op::new(Opcode::Alloca).with_access(Access::plain(align));
        self.insert(Value::instruction(op, self.context.pointer(space), Some(ty), &[count]), name)
    }

    fn call(&self, ty: Type, callee: Value, args: &[Value], name: &[u8]) -> Value {
        self.insert(Value::call(Opcode::Call, ty, callee, args, &[], &[]), name)
    }

    fn library_call(&self, symbol: &[u8], result: Type, arg: Value, name: &[u8]) -> Value {
        let ty = result.function(&[arg.ty()], false);
        let callee = self.required_module().find_or_add_function(ty, symbol);
        let call = self.call(ty, callee, &[arg], name);
        call.update_op(|op| {
            op.detail = TailKind::Tail as u8;
            op.calling_conv = callee.op().calling_conv;
        });
        call
    }

    /// As LLVM does, this declares `malloc` to take 32 bits.
    pub fn malloc(&self, ty: Type, count: Option<Value>, name: &[u8]) -> Value {
        let int = self.context.int(32);
        let mut size = self.cast(Opcode::Trunc, fold::size_of(ty), int, b"");
        if let Some(count) = count.map(|count| self.resize(Opcode::Trunc, Opcode::ZExt, count, int, b"")) {
            size = self.binary(Opcode::Mul, InstFlags::empty(), count, size, b"mallocsize");
        }
        let call = self.library_call(b"malloc", self.context.pointer(0), size, name);
        if let Some(malloc) = call.callee().filter(|callee| callee.kind() == Kind::Function) {
            malloc.add_attribute(Position::RESULT, self.context.attribute(AttributeData::Enum(AttrKind::NoAlias, 0)));
        }
        call
    }

    pub fn free(&self, pointer: Value) -> Value {
        self.library_call(b"free", self.context.void(), pointer, b"")
    }

    /// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`. `aligns` has one entry for each pointer.
    pub fn memory_intrinsic(&self, name: &[u8], args: [Value; 3], aligns: &[Option<Align>]) -> Value {
        let overloads: Vec<Type> = args[..aligns.len()].iter().chain(&args[2..]).map(|arg| arg.ty()).collect();
        let callee = intrinsics::lookup(name).expect("it is in the table").declare(self.required_module(), &overloads);
        let call = self.call(callee.source_type(), callee, &[&args[..], &[self.context.bool(false)]].concat(), b"");
        for (index, align) in aligns.iter().enumerate().filter_map(|(index, align)| Some((index, (*align)?))) {
            let attribute = self.context.attribute(AttributeData::Enum(AttrKind::Alignment, align.bytes()));
            call.add_attribute(Position::param(index), attribute);
        }
        call
    }

    pub fn global_string(&self, text: &[u8], name: &[u8]) -> Value {
        let string = self.context.string(text, true);
        let variable = self.required_module().add_global(Kind::Variable, string.ty(), 0, name);
        variable.set_initializer(Some(string));
        let mut global = variable.global_mut();
        global.set_linkage(Linkage::Private);
        global.is_constant = true;
        global.unnamed_addr = UnnamedAddr::Global;
        global.align = Some(Align::ONE);
        variable
    }
}
