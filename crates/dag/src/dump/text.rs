//! Spells a node as LLVM does: `t7: i32 = add nsw t2, Constant:i32<1>`. Nothing depends on a host address.

use std::fmt::Write;

use limpid_ir::{GlobalId, Scope};

use super::order::is_inline;
use crate::{Dag, Extension, Lowering, MemBase, MemFlags, NodeId, Op, Ordering, Val, Vt, sign_extend};

pub fn op_name(lowering: &dyn Lowering, op: Op) -> &'static str {
    Op::NAMES.get(op.index()).copied().unwrap_or_else(|| lowering.op_name(op))
}

pub struct Speller<'a> {
    pub dag: &'a Dag,
    pub scope: Scope<'a>,
    pub lowering: &'a dyn Lowering,
}

fn joined(items: impl Iterator<Item = impl ToString>, separator: &str) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl Speller<'_> {
    pub fn line(&self, id: NodeId) -> String {
        let node = &self.dag[id];
        let mut line = String::with_capacity(96);
        let _ = write!(line, "t{}", id.0);
        for (index, ty) in self.dag.types(id).iter().enumerate() {
            let _ = write!(line, "{}{ty}", if index == 0 { ": " } else { "," });
        }
        line.extend([if self.dag.types(id).is_empty() { ":  = " } else { " = " }, op_name(self.lowering, node.op)]);
        node.flags.iter_names().for_each(|(name, _)| line.extend([" ", &name.to_lowercase()]));
        line += &self.details(id);
        let mut operands: Vec<String> = self.dag.operands(id).iter().map(|&operand| self.operand(operand)).collect();
        self.add_payload_operands(id, &mut operands);
        for (index, operand) in operands.iter().enumerate() {
            line.extend([if index == 0 { " " } else { ", " }, operand]);
        }
        line
    }

    fn operand(&self, value: Val) -> String {
        match is_inline(self.dag, value.node()) {
            true => format!(
                "{}:{}{}",
                op_name(self.lowering, self.dag.op(value)),
                self.dag.vt(value),
                self.details(value.node())
            ),
            false => format!("{value:?}"),
        }
    }

    /// Adds the parts of a node's payload that LLVM has as operands.
    fn add_payload_operands(&self, id: NodeId, operands: &mut Vec<String>) {
        let node = &self.dag[id];
        match node.op {
            Op::COPY_FROM_REG => operands.push(format!("Register:{} %{}", node.vt, node.aux)),
            Op::COPY_TO_REG => {
                operands.insert(1, format!("Register:{} %{}", self.dag.vt(self.dag.operand(id, 1)), node.aux))
            }
            Op::SETCC | Op::SETCCCARRY => operands.push(format!("{}:ch", node.cond().name())),
            Op::ASSERT_ZEXT | Op::ASSERT_SEXT | Op::SIGN_EXTEND_INREG | Op::FP_TO_SINT_SAT | Op::FP_TO_UINT_SAT => {
                operands.push(format!("ValueType:ch:{}", node.inner_type()));
            }
            Op::EXTRACT_SUBVECTOR | Op::INSERT_SUBVECTOR | Op::EXTRACT_ELEMENT | Op::REG_PART => {
                operands.push(format!("Constant:i64<{}>", node.data));
            }
            Op::BR | Op::BRCOND => operands.push(format!("BasicBlock:ch<%bb.{}>", node.aux)),
            Op::BR_JT => operands.push(format!("JumpTable:i64<{}>", node.aux)),
            Op::LIFETIME_START | Op::LIFETIME_END => operands.push(format!("FrameIndex:i64<{}>", node.aux)),
            _ => {}
        }
    }

    fn global(&self, global: u32) -> String {
        match self.scope.module.name(GlobalId(global)) {
            [] => format!("@{global}"),
            name => format!("@{}", name.escape_ascii()),
        }
    }

    /// What stands in angle brackets after the name.
    fn details(&self, id: NodeId) -> String {
        let node = &self.dag[id];
        let hexadecimal =
            || format!("0x{}", joined(self.dag.limbs(id).iter().rev().map(|limb| format!("{limb:016x}")), ""));
        let inside = match node.op {
            _ if node.has_memory() => self.access(id),
            Op::CONSTANT | Op::TARGET_CONSTANT => sign_extend(node.data, node.vt.bits().clamp(1, 64)).to_string(),
            Op::CONSTANT_FP if node.vt == Vt::F32 => format!("{:e}", f32::from_bits(node.data as u32)),
            Op::CONSTANT_FP if node.vt == Vt::F64 => format!("{:e}", f64::from_bits(node.data)),
            Op::CONSTANT_FP | Op::WIDE_CONSTANT => hexadecimal(),
            Op::FRAME_INDEX => node.aux.to_string(),
            Op::GLOBAL_ADDRESS => return format!("<ptr {}> {}", self.global(node.aux), node.data as i64),
            Op::GLOBAL_GOT_ADDRESS | Op::GLOBAL_LARGE_ADDRESS => format!("ptr {}", self.global(node.aux)),
            Op::GLOBAL_TLS_ADDRESS => format!("ptr {}, {:?}", self.global(node.aux), node.tls_model()),
            Op::BLOCK_ADDRESS => format!("{}, %bb.{}", self.global(node.aux), node.data),
            Op::EXTERNAL_SYMBOL => return format!("'{}'", self.dag.symbol_name(id)),
            Op::CONSTANT_POOL => format!("{} bytes", node.data >> 32),
            Op::VECTOR_SHUFFLE => joined(
                self.dag.shuffle_mask(id).iter().map(|&lane| if lane < 0 { "u".into() } else { lane.to_string() }),
                ",",
            ),
            Op::COPY_FROM_REG | Op::SETCC | Op::SETCCCARRY | Op::ASSERT_ZEXT | Op::ASSERT_SEXT => return String::new(),
            Op::SIGN_EXTEND_INREG | Op::FP_TO_SINT_SAT | Op::FP_TO_UINT_SAT | Op::REG_PART => return String::new(),
            Op::EXTRACT_SUBVECTOR | Op::INSERT_SUBVECTOR | Op::EXTRACT_ELEMENT => return String::new(),
            _ if node.data == 0 => return String::new(),
            _ => node.data.to_string(),
        };
        format!("<{inside}>")
    }

    /// `(volatile load (s8) from @g + 4), zext from i8`.
    fn access(&self, id: NodeId) -> String {
        let node = &self.dag[id];
        let mem = self.dag.mem(id);
        let is_store = node.result_count() == 1;
        let mut text = String::from("(");
        for (flag, word) in [(MemFlags::VOLATILE, "volatile "), (MemFlags::INVARIANT, "invariant ")] {
            text += if mem.flags.contains(flag) { word } else { "" };
        }
        text += if is_store { "store" } else { "load" };
        if mem.ordering != Ordering::NotAtomic {
            text +=
                ["", " unordered", " monotonic", " acquire", " release", " acq_rel", " seq_cst"][mem.ordering as usize];
        }
        text += &format!(" (s{})", mem.vt.bits());
        let base = match mem.base {
            MemBase::Unknown | MemBase::Pointer(_) => None,
            MemBase::Slot(slot) => Some(format!("%stack.{slot}")),
            MemBase::Global(global) => Some(self.global(global)),
            MemBase::ConstantPool => Some("constant-pool".into()),
            MemBase::Outgoing => Some("stack".into()),
        };
        if let Some(base) = base {
            text += &format!(" {} {base}", if is_store { "into" } else { "from" });
            if mem.offset != 0 && mem.flags.contains(MemFlags::EXACT_OFFSET) {
                text += &format!(" + {}", mem.offset);
            }
        }
        if mem.align != mem.vt.bytes() {
            text += &format!(", align {}", mem.align);
        }
        text += ")";
        match (node.op, node.extension()) {
            (Op::STORE, _) if self.dag.vt(self.dag.operand(id, 1)) != mem.vt => format!("{text}, trunc to {}", mem.vt),
            (Op::LOAD, extension) if extension != Extension::None => {
                format!("{text}, {} from {}", ["", "anyext", "sext", "zext"][extension as usize], mem.vt)
            }
            _ => text,
        }
    }
}
