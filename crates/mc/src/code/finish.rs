//! The last step for a [`CodeBuffer`]: writing branches, padding and references, now that nothing moves.

use std::fmt;

use limpid_object::FunctionCode;

use super::buffer::{CodeBuffer, FragmentKind, Label, Site};

/// Why code could not be completed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeError {
    UnboundLabel,
    OutOfReach,
    TooLarge,
}

impl fmt::Display for CodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            CodeError::UnboundLabel => "a label is used but never defined",
            CodeError::OutOfReach => "a label is too far from an instruction that refers to it",
            CodeError::TooLarge => "the function has more than 2 GiB of code",
        })
    }
}

impl std::error::Error for CodeError {}

impl From<CodeError> for limpid_target::Error {
    fn from(error: CodeError) -> Self {
        match error {
            CodeError::UnboundLabel => Self::internal(error.to_string()),
            CodeError::OutOfReach | CodeError::TooLarge => Self::limit(error.to_string()),
        }
    }
}

impl CodeBuffer {
    /// Completes the code, and exchanges it for `out`, whose memory the next function uses.
    pub fn finish(&mut self, out: &mut FunctionCode) -> Result<(), CodeError> {
        if i32::try_from(self.len).is_err() {
            return Err(CodeError::TooLarge);
        }
        self.write_fragments()?;
        self.write_fixups()?;
        self.resolve_sites()?;
        self.code.bytes.clear();
        self.code.bytes.extend_from_slice(&self.bytes[..self.len]);
        std::mem::swap(&mut self.code, out);
        Ok(())
    }

    #[inline]
    fn place(&self, label: Label) -> Result<i64, CodeError> {
        self.label_offset(label).map(i64::from).ok_or(CodeError::UnboundLabel)
    }

    fn write_fragments(&mut self) -> Result<(), CodeError> {
        for fragment in &self.fragments {
            let range = fragment.offset as usize..(fragment.offset + fragment.size) as usize;
            match fragment.kind {
                FragmentKind::Branch { kind, code, label } => {
                    let distance = self.place(label)? - i64::from(fragment.offset);
                    if !(kind.write)(code, distance, &mut self.bytes[range]) {
                        return Err(CodeError::OutOfReach);
                    }
                }
                FragmentKind::Align { padding, .. } => padding.fill(&mut self.bytes[range]),
            }
        }
        Ok(())
    }

    fn write_fixups(&mut self) -> Result<(), CodeError> {
        for fixup in &self.fixups {
            let origin = match fixup.origin {
                Some(label) => self.place(label)?,
                None => fixup.offset.into(),
            };
            let value = (self.place(fixup.label)? - origin).wrapping_add(fixup.addend);
            if !(fixup.field.write)(&mut self.bytes[fixup.offset as usize..], value) {
                return Err(CodeError::OutOfReach);
            }
        }
        Ok(())
    }

    fn resolve_sites(&mut self) -> Result<(), CodeError> {
        for &(site, label) in &self.label_sites {
            let offset = self.place(label)?;
            let addend = match site {
                Site::Reloc(index) => &mut self.code.relocs[index].addend,
                Site::DataReloc(index) => &mut self.code.data_relocs[index].addend,
                Site::SectionReloc(section, index) => &mut self.code.sections[section].relocs[index].addend,
                Site::Symbol(index) => &mut self.code.symbols[index].value.as_mut().expect("it is defined").1,
            };
            *addend = addend.wrapping_add(offset);
        }
        Ok(())
    }
}
