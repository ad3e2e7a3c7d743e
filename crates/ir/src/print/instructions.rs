//! One instruction.

use super::words;
use super::writer::{Printer, Writer};
use crate::{
    Access, AtomicOrdering, CallingConv, FloatPredicate, Inst, InstData, InstFlags, IntPredicate, Opcode, RmwOp, Scope,
    TailKind, Type, TypeKind, Value,
};

impl Writer {
    /// An opcode with its flags and its predicate or operation.
    pub fn opcode(&mut self, opcode: Opcode, flags: InstFlags, detail: u8) {
        self.put(opcode.spelling());
        self.flags_and_detail(opcode, flags, detail.into());
    }

    fn flags_and_detail(&mut self, opcode: Opcode, mut flags: InstFlags, detail: usize) {
        if flags.contains(InstFlags::INBOUNDS) {
            flags.remove(InstFlags::NUSW);
        }
        for &(flag, word) in words::FLAGS {
            if flags.contains(flag) {
                flags.remove(flag);
                put!(self, " {}", word.escape_ascii());
            }
        }
        match opcode {
            Opcode::ICmp => put!(self, " {}", IntPredicate::ALL[detail].spelling()),
            Opcode::FCmp => put!(self, " {}", FloatPredicate::ALL[detail].spelling()),
            Opcode::AtomicRMW => put!(self, " {}", RmwOp::ALL[detail].spelling()),
            _ => {}
        }
    }

    /// Goes on in a new line of a module, or in the same line of a piece.
    fn wrap(&mut self, indent: usize) {
        if self.is_module { put!(self, "\n{:indent$}", "") } else { self.put(" ") }
    }
}

impl Printer<'_> {
    pub fn instruction(&mut self, scope: Scope<'_>, inst: Inst) {
        let data = &scope.function[inst];
        if data.opcode == Opcode::Argument {
            return self.typed_value(inst.into());
        }
        if data.ty != Type::VOID {
            self.value(inst.into());
            self.put(" = ");
        }
        if data.opcode == Opcode::Call {
            self.word(data.tail_kind().spelling());
        }
        self.put(data.opcode.spelling());
        if matches!(data.opcode, Opcode::Load | Opcode::Store) && data.is_atomic() {
            self.put(" atomic");
        }
        self.flags_and_detail(data.opcode, data.flags, data.detail.into());
        match data.opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(scope, inst),
            Opcode::Fence => self.access(data),
            Opcode::Unreachable => {}
            _ => {
                self.put(" ");
                self.operands(data, scope.function.operands(inst));
            }
        }
    }

    fn list(&mut self, open: &str, values: &[Value], close: &str) {
        self.put(open);
        self.typed_values(values.iter().copied());
        self.put(close);
    }

    fn operands(&mut self, data: &InstData, operands: &[Value]) {
        use Opcode::*;
        match (data.opcode, operands) {
            (Ret, []) => self.put("void"),
            (opcode, &[left, right]) if opcode.is_binary() || matches!(opcode, ICmp | FCmp) => {
                self.typed_value(left);
                self.put(", ");
                self.value(right);
            }
            (opcode, _) if opcode.is_cast() || opcode == VAArg => {
                self.list("", operands, if opcode == VAArg { ", " } else { " to " });
                self.ty(data.ty);
            }
            (Load | GetElementPtr, _) => {
                self.ty(if data.opcode == Load { data.ty } else { data.source_type });
                self.list(", ", operands, "");
            }
            (Alloca, &[count]) => self.alloca(data, count),
            (PHI, _) => {
                self.ty(data.ty);
                for (index, pair) in operands.chunks_exact(2).enumerate() {
                    self.put(if index == 0 { " [ " } else { ", [ " });
                    self.value(pair[0]);
                    self.put(", ");
                    self.value(pair[1]);
                    self.put(" ]");
                }
            }
            (Switch, _) => {
                self.list("", &operands[..2], " [");
                for case in operands[2..].chunks_exact(2) {
                    self.wrap(4);
                    self.list("", case, "");
                }
                self.wrap(2);
                self.put("]");
            }
            (IndirectBr, [address, targets @ ..]) => {
                self.typed_value(*address);
                self.list(", [", targets, "]");
            }
            (LandingPad, _) => self.landingpad(data, operands),
            (CatchRet | CleanupRet | CatchSwitch | CatchPad | CleanupPad, [pad, rest @ ..]) => {
                self.funclet(data, *pad, rest)
            }
            _ => self.list("", operands, ""),
        }
        if matches!(data.opcode, Load | Store | AtomicCmpXchg | AtomicRMW) {
            self.access(data);
        }
    }

    fn alloca(&mut self, data: &InstData, count: Value) {
        self.ty(data.source_type);
        let is_one = count.as_const().is_some_and(|count| self.constants.as_int(count) == Some(1));
        if !is_one || self.type_of(count) != Type::I32 {
            self.list(", ", &[count], "");
        }
        put!(self, ", align {}", data.align().bytes());
        self.address_space(", ", data.ty);
    }

    /// `addrspace(N)` after `before`, unless the pointer type is in space 0.
    pub fn address_space(&mut self, before: &str, pointer: Type) {
        if let Some(space @ 1..) = self.constants.module.types.address_space(pointer) {
            put!(self, "{before}addrspace({space})");
        }
    }

    fn access(&mut self, data: &InstData) {
        let (access, module) = (data.access(), self.constants.module);
        if data.is_atomic() && access.sync_scope != Access::SYSTEM {
            self.put(" syncscope(");
            self.string(module.sync_scopes.get(usize::from(access.sync_scope)).map_or(&[], |name| name));
            self.put(")");
        }
        for ordering in [access.ordering, access.failure_ordering] {
            if ordering != AtomicOrdering::NotAtomic {
                put!(self, " {}", ordering.spelling());
            }
        }
        if data.opcode != Opcode::Fence {
            put!(self, ", align {}", access.align.bytes());
        }
    }

    fn landingpad(&mut self, data: &InstData, clauses: &[Value]) {
        self.ty(data.ty);
        if data.flags.contains(InstFlags::CLEANUP) {
            self.wrap(10);
            self.put("cleanup");
        }
        for &clause in clauses {
            let is_filter = matches!(self.constants.module.types.kind(self.type_of(clause)), TypeKind::Array { .. });
            self.wrap(10);
            self.list(if is_filter { "filter " } else { "catch " }, &[clause], "");
        }
    }

    fn funclet(&mut self, data: &InstData, pad: Value, rest: &[Value]) {
        self.put(if matches!(data.opcode, Opcode::CatchRet | Opcode::CleanupRet) { "from " } else { "within " });
        self.value(pad);
        let unwind = match data.opcode {
            Opcode::CatchRet => return self.list(" to ", rest, ""),
            Opcode::CleanupRet => rest,
            Opcode::CatchSwitch => {
                let has_unwind = data.flags.contains(InstFlags::HAS_UNWIND_BLOCK);
                let (handlers, unwind) = rest.split_at(rest.len() - usize::from(has_unwind));
                self.list(" [", handlers, "]");
                unwind
            }
            _ => return self.list(" [", rest, "]"),
        };
        self.list(if unwind.is_empty() { " unwind to caller" } else { " unwind " }, unwind, "");
    }

    fn call(&mut self, scope: Scope<'_>, inst: Inst) {
        let (call, data) = (scope.call(inst), &scope.function[inst]);
        if data.calling_conv != CallingConv::C {
            put!(self, " {}", data.calling_conv);
        }
        self.attributes(call.site_attrs().result(), false);
        self.address_space(" ", scope.ty(call.callee));
        self.put(" ");
        self.ty(if call.signature().variadic { data.source_type } else { data.ty });
        self.put(" ");
        self.value(call.callee);
        self.put("(");
        for (index, &arg) in call.args().iter().enumerate() {
            self.separate(index);
            self.ty(scope.ty(arg));
            self.attributes(call.site_attrs().param(index), false);
            self.put(" ");
            self.value(arg);
        }
        let is_musttail = data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail;
        self.ellipsis(is_musttail && scope.signature().variadic, call.args().len());
        self.put(")");
        self.attribute_group(call.site_attrs().function_id());
        self.bundles(scope, inst);
        if let [normal, others @ ..] = &scope.function.operands(inst)[1 + call.args().len()..] {
            self.wrap(10);
            self.list("to ", &[*normal], "");
            if data.opcode == Opcode::Invoke { self.list(" unwind ", others, "") } else { self.list(" [", others, "]") }
        }
    }

    fn bundles(&mut self, scope: Scope<'_>, call: Inst) {
        let (function, bundles) = (scope.function, scope.function.bundles_of(call));
        for (index, bundle) in bundles.iter().enumerate() {
            self.put(if index == 0 { " [ " } else { ", " });
            self.string(&function.text[bundle.tag.range()]);
            self.list("(", &function.operand_pool[bundle.operands.range()], ")");
        }
        self.put(if bundles.is_empty() { "" } else { " ]" });
    }
}
