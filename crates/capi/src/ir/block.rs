//! Blocks in their functions, and instructions in their blocks.

use limpid_ir::Opcode;

use super::{Context, Kind, Op, Shape, TypeKind, Value, fold};

impl Context {
    /// A block that is in no function yet.
    pub fn block(self, name: &[u8]) -> Value {
        let block = Value::new(Kind::Block, self.ty(TypeKind::Label, &[]), Op::none(), None);
        block.set_name(name);
        block
    }
}

impl Value {
    pub fn terminator(self) -> Option<Value> {
        self.children.last().filter(|last| last.opcode().is_terminator())
    }

    pub fn block_address(self) -> Value {
        let ty = self.parent().map_or_else(|| self.context().pointer(0), Value::ty);
        Shape::new(Kind::BlockAddress, ty, &[self]).intern()
    }

    /// Puts a block into `function`, before `next` or at the end. It leaves the place where it was.
    pub fn insert_block(self, function: Value, next: Option<Value>) {
        if next == Some(self) {
            return;
        }
        if self.parent() == Some(function) {
            function.children.remove(self);
        } else {
            self.remove_block();
            self.parent.set(Some(function));
            self.children.iter().chain([self]).for_each(Value::register_name);
        }
        function.children.insert(self, next);
        self.touch();
    }

    pub fn remove_block(self) {
        if let Some(function) = self.parent() {
            self.children.iter().chain([self]).for_each(Value::unregister_name);
            function.children.remove(self);
            self.parent.set(None);
            self.touch();
        }
    }

    pub fn delete_block(self) {
        self.remove_block();
        for inst in self.children.iter() {
            self.children.remove(inst);
            inst.release();
        }
        if let Some(address) = self.users().find(|user| user.kind() == Kind::BlockAddress) {
            // As in LLVM, the address of a block that is gone is still not null.
            let one = self.context().int(32).number(1);
            address.replace_all_uses_with(fold::expression(Op::new(Opcode::IntToPtr), address.ty(), None, &[one]));
        }
        self.release();
    }

    /// Puts an instruction that is in no block into `block`, before `next` or at the end. It comes after the debug
    /// records there, unless `before_records`.
    #[inline]
    pub fn insert_instruction(self, block: Value, next: Option<Value>, before_records: bool) {
        self.parent.set(Some(block));
        block.children.insert(self, next);
        self.register_name();
        let holder = next.unwrap_or(block);
        if holder.has_records() && (!before_records || (next.is_none() && self.opcode().is_terminator())) {
            holder.move_records_to(self);
        }
        self.context().touch_body();
    }

    /// Takes an instruction out of its block. Its debug records stay there.
    pub fn remove_instruction(self) {
        if let Some(block) = self.parent() {
            if self.has_records() {
                self.move_records_to(self.next().unwrap_or(block));
            }
            self.unregister_name();
            block.children.remove(self);
            self.parent.set(None);
            self.touch();
        }
    }

    pub fn delete_instruction(self) {
        self.remove_instruction();
        self.release();
    }
}
