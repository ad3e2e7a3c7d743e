//! Compilations that start from machine IR or stop at it: `-start-after`, `-stop-after` and `-run-pass`.

use limpid_ir::{Detail, GlobalId, print};
use limpid_machine::text::{self, GlobalNames};
use limpid_machine::{PassSelection, TextJob};
use limpid_target::Options;

use super::{Source, target};
use crate::Error;

pub struct MachineIr<'a> {
    source: &'a Source<'a>,
    selection: PassSelection,
    last_pass: &'static str,
    stops_early: bool,
    names: GlobalNames,
}

impl<'a> MachineIr<'a> {
    /// `None` for a compilation from IR to code.
    pub fn of(source: &'a Source, options: &Options) -> Result<Option<Self>, Error> {
        let file = source.machine_ir.as_ref();
        let stops_early = options.passes.stops_early();
        if file.is_none() && options.passes.start_after.is_none() && !stops_early {
            return Ok(None);
        }
        let table = target::passes(options.platform.arch);
        let selection = table.select(&options.passes, file).map_err(Error::option)?;
        let module = source.module();
        let names = GlobalNames::of(module);
        let is_defined =
            |name| names.find(name).is_some_and(|id| module[id].as_function().is_some() && module[id].is_emitted());
        let strays = file.iter().flat_map(|file| &file.functions).filter(|(name, _)| !is_defined(name));
        if let Some((line, name)) = strays.map(|(name, section)| (section.line, name)).min() {
            return Err(Error::invalid(format!("line {line}: the module's IR defines no function {name}")));
        }
        Ok(Some(MachineIr { source, selection, last_pass: table.last_of(selection), stops_early, names }))
    }

    /// `output` takes the function, if the compilation stops early.
    pub fn job<'j>(&'j self, function: GlobalId, output: &'j mut String) -> Result<TextJob<'j>, Error> {
        let name = self.names.name(function);
        let missing = || Error::invalid(format!("the file has no section `--- {name}`"));
        let input = self.source.machine_ir.as_ref().map(|file| file.functions.get(name).copied().ok_or_else(missing));
        let output = self.stops_early.then_some(output);
        Ok(TextJob { selection: self.selection, names: &self.names, input: input.transpose()?, output })
    }

    /// What comes before the functions in the output, if that is machine IR.
    pub fn preamble(&self) -> Result<Option<String>, Error> {
        let ir = || print::module(self.source.module(), &mut *self.source.decoder(Detail::ALL)).map_err(Error::reading);
        self.stops_early.then(|| Ok(text::header(self.last_pass) + &ir()?)).transpose()
    }
}
