//! One instruction.

use limpid_ir::{Access, AtomicOrdering, Opcode, TailKind};

use super::Printer;
use crate::ir::{Kind, POISON_LANE, Position, TypeKind, Value};

/// What starts the second line of an `invoke`, and each clause of a landing pad.
const WRAP: &str = "\n          ";

impl Printer {
    pub fn instruction(&mut self, inst: Value) {
        let op = inst.op();
        self.put("  ");
        if inst.has_name() || !inst.ty().is_void() {
            self.list("", [Some(inst)], " = ", Self::operand);
        }
        if op.opcode == Opcode::Call {
            self.writer.word(TailKind::ALL[usize::from(op.detail)].spelling());
        }
        let start = self.writer.out.len();
        self.writer.opcode(op.opcode, op.flags, op.detail);
        if matches!(op.opcode, Opcode::Load | Opcode::Store) && inst.is_atomic() {
            self.writer.out.insert_str(start + op.opcode.spelling().len(), " atomic");
        }
        self.operands(inst);
        if matches!(op.opcode, Opcode::Load | Opcode::Store | Opcode::Fence | Opcode::AtomicCmpXchg | Opcode::AtomicRMW)
        {
            self.access(inst);
        }
        self.attachments(", ", inst);
    }

    fn operands(&mut self, inst: Value) {
        use Opcode::*;
        let first = inst.operand(0);
        match inst.opcode() {
            Call | Invoke | CallBr => self.call(inst),
            Unreachable | Fence => {}
            Ret if inst.operand_count() == 0 => self.put(" void"),
            Br => {
                self.typed_list(" ", inst.operands().take(inst.successor_operands().start).chain(inst.successors()), "")
            }
            Switch => {
                self.typed_list(" ", inst.operands().take(2), " [");
                for (index, block) in inst.operands().skip(2).enumerate() {
                    self.typed_list("\n    ", [inst.key(index), block], "");
                }
                self.put("\n  ]");
            }
            IndirectBr => {
                self.typed_list(" ", [first], ", ");
                self.typed_list("[", inst.successors(), "]");
            }
            PHI => {
                self.list(" ", [inst.ty()], " ", Self::ty);
                self.list("", inst.operands().enumerate(), "", |printer, (index, value)| {
                    printer.list("[ ", [value, inst.key(index)], " ]", Self::operand)
                });
            }
            LandingPad => {
                self.list(" ", [inst.ty()], "", Self::ty);
                if inst.op().flags.contains(limpid_ir::InstFlags::CLEANUP) {
                    put!(self, "{WRAP}cleanup");
                }
                for clause in inst.operands() {
                    let is_filter = clause.is_some_and(|clause| matches!(clause.ty().kind, TypeKind::Array(_)));
                    self.put(WRAP);
                    self.typed_list(if is_filter { "filter " } else { "catch " }, [clause], "");
                }
            }
            CatchSwitch | CatchPad | CleanupPad | CatchRet | CleanupRet => self.funclet(inst),
            Alloca => {
                self.list(" ", [inst.source_type()], "", Self::ty);
                if first != Some(inst.context().int(32).number(1)) {
                    self.typed_list(", ", [first], "");
                }
                put!(self, ", align {}", inst.op().access.align.bytes());
                self.address_space(", ", inst.ty());
            }
            Load | GetElementPtr => {
                self.list(" ", [if inst.is(Load) { inst.ty() } else { inst.source_type() }], "", Self::ty);
                self.typed_list(", ", inst.operands(), "");
            }
            ExtractValue | InsertValue => {
                self.typed_list(" ", inst.operands(), "");
                inst.indices().iter().for_each(|index| put!(self, ", {index}"));
            }
            ShuffleVector => {
                self.typed_list(" ", inst.operands(), ", ");
                self.mask(inst);
            }
            opcode if opcode.is_cast() || opcode == VAArg => {
                self.typed_list(" ", [first], if opcode == VAArg { ", " } else { " to " });
                self.ty(inst.ty());
            }
            opcode
                if (opcode.is_binary() || matches!(opcode, ICmp | FCmp))
                    && first.map(Value::ty) == inst.operand(1).map(Value::ty) =>
            {
                self.typed_list(" ", [first], ", ");
                self.operand(inst.operand(1));
            }
            _ => self.typed_list(" ", inst.operands(), ""),
        }
    }

    fn mask(&mut self, shuffle: Value) {
        let mask = shuffle.mask();
        if matches!(mask.kind(), Kind::Zero | Kind::Poison) {
            return self.typed(Some(mask));
        }
        self.ty(mask.ty());
        self.list(" <", shuffle.indices().iter(), ">", |printer, &lane| {
            if lane == POISON_LANE { printer.put("i32 poison") } else { put!(printer, "i32 {lane}") }
        });
    }

    fn access(&mut self, inst: Value) {
        let access = inst.op().access;
        if inst.is_atomic() && access.sync_scope != Access::SYSTEM {
            self.list(" syncscope(", [&*inst.context().sync_scope_name(access.sync_scope)], ")", Self::string);
        }
        for ordering in [access.ordering, access.failure_ordering] {
            if ordering != AtomicOrdering::NotAtomic {
                self.word(ordering.spelling());
            }
        }
        if !inst.is(Opcode::Fence) {
            put!(self, ", align {}", access.align.bytes());
        }
    }

    fn funclet(&mut self, inst: Value) {
        let is_pad = matches!(inst.opcode(), Opcode::CatchPad | Opcode::CleanupPad);
        self.put(if is_pad || inst.is(Opcode::CatchSwitch) { " within " } else { " from " });
        self.operand(if is_pad { inst.callee() } else { inst.operand(0) });
        let unwinds = match inst.opcode() {
            Opcode::CatchRet => return self.typed_list(" to ", inst.successors(), ""),
            Opcode::CleanupRet => inst.operand_count() > 1,
            Opcode::CatchSwitch => {
                self.typed_list(" [", inst.handlers().map(|index| inst.operand(index)), "]");
                inst.handlers().start > 1
            }
            _ => return self.typed_list(" [", inst.operands().take(inst.arg_count()), "]"),
        };
        if unwinds { self.typed_list(" unwind ", [inst.operand(1)], "") } else { self.put(" unwind to caller") }
    }

    fn call(&mut self, call: Value) {
        let ty = call.source_type();
        self.calling_conv(call.op().calling_conv);
        self.attributes(call.attributes_at(Position::RESULT), false);
        match call.callee() {
            // Without a module, nothing says which address space is the program's.
            Some(callee) if !self.slots.has_module() && !call.is(Opcode::CallBr) => {
                put!(self, " addrspace({})", callee.ty().address_space().unwrap_or(0))
            }
            Some(callee) => self.address_space(" ", callee.ty()),
            None => {}
        }
        self.list(" ", [if ty.is_variadic() { ty } else { call.ty() }], " ", Self::ty);
        self.operand(call.callee());
        self.list("(", call.operands().take(call.arg_count()).enumerate(), "", |printer, (index, arg)| {
            if let Some(arg) = arg {
                printer.ty(arg.ty());
                printer.attributes(call.attributes_at(Position::param(index)), false);
                printer.put(" ");
            }
            printer.operand(arg);
        });
        let is_forwarding = call.op().detail == TailKind::MustTail as u8
            && call.function().is_some_and(|caller| caller.source_type().is_variadic());
        self.writer.ellipsis(is_forwarding, call.arg_count());
        self.put(")");
        self.attribute_group(call);
        let bundles = call.bundles();
        if !bundles.is_empty() {
            self.list(" [ ", bundles, " ]", |printer, (tag, operands)| {
                printer.string(&tag);
                printer.typed_list("(", operands.map(|index| call.operand(index)), ")");
            });
        }
        if !call.is(Opcode::Call) {
            self.put(WRAP);
            self.typed_list("to ", call.successors().take(1), "");
            let (open, close) = if call.is(Opcode::Invoke) { (" unwind ", "") } else { (" [", "]") };
            self.typed_list(open, call.successors().skip(1), close);
        }
    }
}
