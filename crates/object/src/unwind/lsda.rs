//! A function's exception table (its LSDA), in the layout that GCC's, LLVM's and Rust's personalities read:
//! a header, call sites, action chains, the types in reverse, and exception specifications.

use gimli::constants::{DW_EH_PE_omit, DW_EH_PE_uleb128};

use super::INDIRECT;
use crate::Exceptions;
use crate::image::{Image, SectionId, SymbolId};
use crate::leb128::{push_signed, push_unsigned, unsigned_size};

/// Buffers that are reused for every function.
#[derive(Default)]
pub(crate) struct LsdaWriter {
    call_sites: Vec<u8>,
    actions: Vec<u8>,
    /// For each pad, one more than its chain's offset in `actions`, or 0 if it only cleans up.
    first_actions: Vec<u32>,
}

impl LsdaWriter {
    /// Appends the table for `size` bytes of code to `section`, and returns its label. `type_pointers` has, for each
    /// type, the label of a pointer to it.
    pub fn add(
        &mut self,
        image: &mut Image,
        section: SectionId,
        exceptions: &Exceptions,
        size: u32,
        type_pointers: &[Option<SymbolId>],
    ) -> SymbolId {
        self.encode_actions(exceptions);
        self.encode_call_sites(exceptions, size);
        let start = image.sections[section].align(2, 0);
        let out = &mut image.sections[section].bytes;
        // Landing pads count from the function's start.
        out.push(DW_EH_PE_omit.0);
        let tables = 1 + unsigned_size(self.call_sites.len() as u64) + self.call_sites.len() + self.actions.len();
        let mut padding = 0;
        if type_pointers.is_empty() && exceptions.filters().is_empty() {
            out.push(DW_EH_PE_omit.0);
        } else {
            out.push(INDIRECT);
            // The distance to the end of the types includes their padding, which depends on the distance's own length.
            let distance = |padding| tables + padding + 4 * type_pointers.len();
            while !(2 + unsigned_size(distance(padding) as u64) + distance(padding)).is_multiple_of(4) {
                padding += 1;
            }
            push_unsigned(out, distance(padding) as u64);
        }
        out.push(DW_EH_PE_uleb128.0);
        push_unsigned(out, self.call_sites.len() as u64);
        out.extend_from_slice(&self.call_sites);
        out.extend_from_slice(&self.actions);
        out.resize(out.len() + padding, 0);
        for pointer in type_pointers.iter().rev() {
            match *pointer {
                Some(pointer) => image.append_distance(section, pointer),
                None => image.sections[section].bytes.extend_from_slice(&[0; 4]),
            }
        }
        image.sections[section].bytes.extend_from_slice(exceptions.filters());
        image.label(section, start)
    }

    fn encode_actions(&mut self, exceptions: &Exceptions) {
        self.actions.clear();
        self.first_actions.clear();
        let mut last_chain = (&[][..], false, 0);
        for pad in &exceptions.pads {
            let selectors = exceptions.selectors(pad);
            if selectors.is_empty() {
                self.first_actions.push(0);
                continue;
            }
            if (selectors, pad.cleanup) != (last_chain.0, last_chain.1) {
                last_chain = (selectors, pad.cleanup, self.actions.len() as u32 + 1);
                for &selector in selectors.iter().chain(pad.cleanup.then_some(&0)) {
                    push_signed(&mut self.actions, selector.into());
                    // The next action is one byte on.
                    self.actions.push(1);
                }
                self.actions.pop();
                self.actions.push(0);
            }
            self.first_actions.push(last_chain.2);
        }
    }

    /// A personality ends the program when it finds no entry for a call, so the gaps get entries without a pad.
    fn encode_call_sites(&mut self, exceptions: &Exceptions, size: u32) {
        self.call_sites.clear();
        let mut entry = |start: u32, end: u32, pad: u32, action: u32| {
            if start < end {
                for field in [start, end - start, pad, action] {
                    push_unsigned(&mut self.call_sites, field.into());
                }
            }
        };
        let mut covered = 0;
        for site in &exceptions.call_sites {
            let pad = site.pad as usize;
            entry(covered, site.start, 0, 0);
            entry(site.start, site.end, exceptions.pads[pad].offset, self.first_actions[pad]);
            covered = site.end;
        }
        entry(covered, size, 0, 0);
    }
}
