//! Signatures, calls and returns.

use super::Builder;
use super::memory::Pointer;
use crate::program::{Flags, Initial, Op, Passing, Var};
use crate::value::Type;

/// What a pointer argument must point at.
const POINTEE_SIZE: usize = 16;

const ATTRIBUTES: [&str; 10] = [
    "",
    "",
    "",
    "nounwind ",
    "noinline ",
    "noinline ",
    "optsize ",
    "minsize optsize ",
    "\"frame-pointer\"=\"all\" ",
    "noinline \"frame-pointer\"=\"non-leaf\" ",
];

impl Builder<'_> {
    fn extension(&mut self, ty: Type) -> Option<bool> {
        (ty.is_int() && !ty.is_vector() && ty.bits() < 32 && self.chance(60)).then(|| self.chance(50))
    }

    pub(super) fn signature(&mut self, is_main: bool) {
        self.function.linkage = if self.chance(if is_main { 30 } else { 80 }) { "internal " } else { "" };
        self.function.convention = if self.chance(20) { "fastcc " } else { "" };
        // One tier then calls the other.
        self.function.attributes =
            if !is_main && self.chance(3) { "noinline optnone " } else { self.pick(&ATTRIBUTES) };
        for _ in 0..self.rng.usize(1..=self.style.parameter_count) {
            let ty = if self.chance(20) { Type::POINTER } else { self.any_type() };
            let var = self.variable(ty, Initial::Argument);
            let passing = match self.extension(ty) {
                _ if ty == Type::POINTER => self.pointer_parameter(var),
                Some(is_signed) => Passing::Extended(if is_signed { "signext" } else { "zeroext" }),
                None => Passing::Plain,
            };
            if ty != Type::POINTER {
                self.offer(var);
            }
            self.function.parameters.push((var, passing));
        }
    }

    fn pointer_parameter(&mut self, var: Var) -> Passing {
        if self.chance(50) {
            self.pointers.push(Pointer { var, room: POINTEE_SIZE, align: 1, is_writable: true });
            return Passing::Plain;
        }
        let size = self.pick(&[1, 3, 8, 12, 16, 24, 33, 64, 130, 300, 600]);
        let align = self.pick(&[1, 4, 8, 8, 8, 16, 32]);
        self.pointers.push(Pointer { var, room: size, align, is_writable: true });
        let last = self.size(Type::I64, size - 1);
        let last = self.offset(var, last, 1);
        let byte = self.load_from(Type::I8, last);
        self.offer(byte);
        Passing::ByValue { size, align }
    }

    fn arguments(&mut self, callee: usize) -> Vec<Var> {
        let function = &self.callees[callee];
        let argument = |&(var, passing): &(Var, Passing)| match (function.ty(var), passing) {
            (_, Passing::ByValue { size, align }) => {
                Some(self.address(size, false)).filter(|pointer| pointer.align >= align).unwrap_or(self.pointers[1]).var
            }
            (Type::POINTER, _) => self.address(POINTEE_SIZE, true).var,
            (ty, _) => self.operand(ty, 15),
        };
        function.parameters.iter().map(argument).collect()
    }

    pub(super) fn call_with(&mut self, callee: usize, arguments: &[Var], flags: Flags) -> Vec<Var> {
        let function = &self.callees[callee];
        let results: Vec<Var> = function.results.iter().map(|&var| self.temporary(function.ty(var))).collect();
        self.emit(Op::Call(callee), &results, arguments, flags, 1);
        results.into_iter().map(|var| self.offer(var)).collect()
    }

    pub(super) fn call(&mut self, callee: usize) {
        let arguments = self.arguments(callee);
        let flags = if self.chance(15) { Flags::TAIL } else { Flags::empty() };
        self.call_with(callee, &arguments, flags);
    }

    /// Stores what is unread, and returns: what a last call gives, if there is one.
    pub(super) fn finish(&mut self, last_callee: Option<usize>) {
        if let Some(callee) = last_callee {
            let arguments = self.arguments(callee);
            self.observe_unread();
            self.function.results = self.call_with(callee, &arguments, Flags::TAIL);
            self.function.result_extension = if self.chance(80) { self.callees[callee].result_extension } else { "" };
            return;
        }
        for _ in 0..self.pick(&[0, 1, 1, 1, 1, 1, 2, 2, 3, 5]) {
            let result = self.unread.pop().unwrap_or_else(|| {
                let ty = self.any_type();
                self.value(ty)
            });
            self.function.results.push(result);
        }
        self.observe_unread();
        if let [only] = self.function.results[..]
            && let Some(is_signed) = self.extension(self.ty(only))
        {
            self.function.result_extension = if is_signed { "signext " } else { "zeroext " };
        }
    }
}
