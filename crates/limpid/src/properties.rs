//! LLVM's function properties, and an inliner that keeps them exact.
//!
//! ```
//! use limpid::properties::{Inliner, analyse};
//!
//! let ir = b"define i32 @one() { ret i32 1 }
//!            define i32 @main() { %x = call i32 @one()  ret i32 %x }";
//! assert_eq!(analyse(ir)?[1].get("DirectCallsToDefinedFunctions"), Some(1));
//!
//! let mut inliner = Inliner::new(ir)?;
//! for site in inliner.call_sites() {
//!     if inliner.callee_properties(site).is_some_and(|callee| callee.get("TotalInstructionCount") < Some(10)) {
//!         inliner.inline(site)?;
//!     }
//! }
//! assert_eq!(inliner.properties(), analyse(inliner.to_text().as_bytes())?);
//! assert_eq!(inliner.properties()[1].get("DirectCallsToDefinedFunctions"), Some(0));
//! # Ok::<(), limpid::Error>(())
//! ```

use limpid_ir::GlobalId;
use limpid_properties::{Property, Rows, Set, Thresholds};

use crate::driver::guarded;
use crate::{Error, ErrorKind};

/// One function's value of each property that `limpid props --list` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Properties {
    function: Box<[u8]>,
    values: Box<[u32]>,
}

impl Properties {
    fn of_rows(rows: &Rows) -> Vec<Properties> {
        rows.iter().map(|(function, values)| Properties { function: function.into(), values: values.into() }).collect()
    }

    /// The function's name, which is empty if it only has a number.
    pub fn function(&self) -> &[u8] {
        &self.function
    }

    /// The value of the property with this name, such as `BasicBlockCount`.
    pub fn get(&self, name: &str) -> Option<u32> {
        Property::find(name).map(|property| self.values[property.index()])
    }

    /// Every name and value. The first 49 are LLVM's, in its order.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, u32)> {
        Set::Extended.properties().map(|property| (property.name(), self.values[property.index()]))
    }
}

/// The properties of each function that a module defines. The module is bitcode or textual IR.
pub fn analyse(input: &[u8]) -> Result<Vec<Properties>, Error> {
    let rows = || limpid_properties::analyse(&limpid_reader::read(input)?, Set::Extended, &Thresholds::default(), 1);
    guarded(|| Ok(Properties::of_rows(&rows().map_err(Error::reading)?)))
}

/// A direct call of a function that has a body. It means something only to the [`Inliner`] that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite(limpid_properties::CallSite);

/// A module in which calls can be inlined. After each, the properties are corrected by what changed.
pub struct Inliner(limpid_properties::Inliner);

impl Inliner {
    /// Reads and verifies a module, given as bitcode or textual IR.
    pub fn new(input: &[u8]) -> Result<Inliner, Error> {
        let open = || limpid_properties::Inliner::new(limpid_reader::read(input)?, Thresholds::default());
        guarded(|| open().map(Inliner).map_err(Error::reading))
    }

    /// The calls that there are now, in the module's order.
    pub fn call_sites(&self) -> Vec<CallSite> {
        self.0.module().definitions().flat_map(|caller| self.0.call_sites(caller)).map(CallSite).collect()
    }

    /// Inlines one call. If that is not safe, nothing changes, and an [`ErrorKind::Unsupported`] says why.
    pub fn inline(&mut self, site: CallSite) -> Result<(), Error> {
        guarded(|| self.0.inline(site.0).map_err(|refusal| Error::new(ErrorKind::Unsupported, refusal)))
    }

    /// Does what `limpid inline --max-size` does, and returns how many calls it inlined.
    pub fn inline_small_callees(&mut self, max_size: usize) -> Result<usize, Error> {
        guarded(|| Ok(self.0.inline_small_callees(max_size)))
    }

    fn properties_of(&mut self, function: GlobalId) -> Option<Properties> {
        let values = self.0.properties(function)?.0.into();
        Some(Properties { function: self.0.module().name(function).into(), values })
    }

    /// The current properties of the function that makes a call, or made it.
    pub fn caller_properties(&mut self, site: CallSite) -> Option<Properties> {
        self.properties_of(site.0.caller)
    }

    /// The current properties of the function that is called.
    pub fn callee_properties(&mut self, site: CallSite) -> Option<Properties> {
        self.properties_of(site.0.callee)
    }

    /// The current properties of every function: what [`analyse`] would give for [`to_text`](Self::to_text).
    pub fn properties(&mut self) -> Vec<Properties> {
        Properties::of_rows(&self.0.rows(Set::Extended))
    }

    /// The module as it stands, as textual IR.
    pub fn to_text(&self) -> String {
        self.0.to_text()
    }
}
