//! Turns the numbers in an instruction's record into operands.
//!
//! Most are relative to the number that the instruction's result would have. A value that is not defined yet gets a
//! stand-in, which is replaced when the body ends.

use super::super::fault::{OrMalformed, Result, ensure, malformed};
use super::super::fields::Fields;
use super::super::tables::Typed;
use super::Body;
use limpid_ir::metadata::{Node, NodeKind};
use limpid_ir::{Block, Constant, Function, Inst, Type, Value, limits};

/// Set in a stand-in, whose other bits index [`Body::forward`]. No real instruction has it.
const STAND_IN: u32 = limits::MAX_ENTITIES + 1;

pub const WRONG_TYPE: &str = "an operand has the wrong type";

impl Body<'_> {
    /// The value `distance` back, if it has been defined.
    #[inline(always)]
    pub fn known(&self, distance: u64) -> Option<Typed> {
        self.values.get(self.values.len().wrapping_sub(distance as usize)).copied()
    }

    #[inline(always)]
    pub fn absolute(&self, distance: u64) -> u32 {
        (self.values.len() as u32).wrapping_sub(distance as u32)
    }

    #[inline(never)]
    fn stand_in(&mut self, number: u32, ty: Option<Type>) -> Result<Value> {
        ensure(self.forward.len() < limits::MAX_ENTITIES as usize, "the body is larger than the limit")?;
        self.forward.push((number, ty));
        Ok(Inst(STAND_IN | (self.forward.len() as u32 - 1)).into())
    }

    /// The value with this number, which must be of type `ty`.
    #[inline(always)]
    pub fn numbered(&mut self, number: u32, ty: Type) -> Result<Value> {
        match self.values.get(number as usize) {
            Some(known) if known.ty == ty => Ok(known.value),
            Some(_) => malformed(WRONG_TYPE),
            None => self.stand_in(number, Some(ty)),
        }
    }

    /// The value with this number, whatever its type.
    pub fn numbered_any(&mut self, number: u32) -> Result<Value> {
        match self.values.get(number as usize) {
            Some(known) => Ok(known.value),
            None => self.stand_in(number, None),
        }
    }

    /// An operand whose type the record has settled.
    #[inline(always)]
    pub fn value(&mut self, fields: &mut Fields, ty: Type) -> Result<Value> {
        self.numbered(self.absolute(fields.next()?), ty)
    }

    /// An operand that is followed by its type if it has not been defined.
    #[inline(always)]
    pub fn typed(&mut self, fields: &mut Fields) -> Result<Typed> {
        let number = self.absolute(fields.next()?);
        match self.values.get(number as usize) {
            Some(&known) => Ok(known),
            None => {
                let ty = self.tables.ty(fields.next()?)?;
                Ok(Typed { value: self.stand_in(number, Some(ty))?, ty })
            }
        }
    }

    #[inline(always)]
    pub fn block(&self, number: u64) -> Result<Value> {
        // Nothing may branch to the entry block, but phis name it.
        ensure(number < self.place.block_count.into(), "no such block")?;
        Ok(Block(number as u32).into())
    }

    #[inline(always)]
    pub fn successor(&self, number: u64) -> Result<Value> {
        let exists = number.wrapping_sub(1) < u64::from(self.place.block_count).saturating_sub(1);
        ensure(exists, "a branch leads to the entry block or to no block")?;
        Ok(Block(number as u32).into())
    }

    /// The value that a node wraps, if it wraps one.
    #[inline]
    pub fn unwrap(&mut self, node: Node) -> Result<Option<Value>> {
        match node.as_local() {
            Some(number) => self.numbered_any(number).map(Some),
            None => Ok(node.as_value().map(Value::from)),
        }
    }

    /// The values of a `DIArgList`, which the store holds by their numbers as metadata.
    pub fn list_values(&mut self, list: Node, values: &mut Vec<Value>) -> Result<()> {
        for number in list.operands() {
            let node = self.module.metadata.node(self.place.metadata.get(number.as_int().unwrap_or(u64::MAX))?);
            values.push(self.unwrap(node)?.or_malformed("a list of values holds something else")?);
        }
        Ok(())
    }

    /// An operand of type `metadata`.
    #[inline(never)]
    pub fn metadata(&mut self, function: &mut Function, distance: u64) -> Result<Value> {
        let node = self.module.metadata.node(self.place.metadata.get(self.absolute(distance).into())?);
        let mut values = Vec::new();
        match node.kind() {
            NodeKind::Local => values.extend(self.unwrap(node)?),
            NodeKind::ArgList => self.list_values(node, &mut values)?,
            _ => return Ok(function.constants.push(Type::METADATA, Constant::Metadata(node.id())).into()),
        }
        let wrap = |&value| function.constants.push(Type::METADATA, Constant::LocalMetadata(value));
        let wrappers: Vec<_> = values.iter().map(wrap).collect();
        self.forward_wrappers.extend(&wrappers);
        Ok(Value::from(match node.kind() {
            NodeKind::Local => wrappers[0],
            _ => function.constants.push(Type::METADATA, Constant::Aggregate(&wrappers)),
        }))
    }

    #[inline(never)]
    pub fn resolve_forward(&self, function: &mut Function) -> Result<()> {
        for &(number, ty) in &self.forward {
            let defined = self.values.get(number as usize).or_malformed("an operand is never defined")?;
            ensure(ty.is_none_or(|ty| ty == defined.ty), WRONG_TYPE)?;
        }
        let resolve = |value: &mut Value| {
            if let Some(Inst(index @ STAND_IN..)) = value.as_inst() {
                *value = self.values[self.forward[(index - STAND_IN) as usize].0 as usize].value;
            }
        };
        function.operand_pool.iter_mut().for_each(resolve);
        function.debug.values.iter_mut().for_each(resolve);
        for &wrapper in &self.forward_wrappers {
            if let Constant::LocalMetadata(mut value) = function.constants.get(wrapper) {
                resolve(&mut value);
                function.constants.replace(wrapper, Type::METADATA, Constant::LocalMetadata(value));
            }
        }
        Ok(())
    }
}
