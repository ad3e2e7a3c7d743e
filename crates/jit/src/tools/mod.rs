//! Tells debuggers and profilers about code, on request.

mod gdb;
mod perf;

use limpid_object::image::{Image, SectionId};

use crate::Error;

/// Who is told.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tools {
    /// gdb and lldb, through their JIT interface.
    pub debugger: bool,
    /// perf, through `/tmp/perf-PID.map`.
    pub perf_map: bool,
}

/// The address of each section that is loaded.
type SectionAddresses<'a> = &'a dyn Fn(SectionId) -> Option<usize>;

/// What they will be told of an object, once it is linked.
#[derive(Default)]
pub(crate) struct Description {
    symbol_file: Option<Vec<u8>>,
    perf_lines: Option<(std::fs::File, String)>,
}

/// The debugger forgets the object when this is dropped.
pub(crate) type Announcement = Option<gdb::Registration>;

impl Tools {
    /// Afterwards the image is good for nothing else.
    pub(crate) fn describe(self, image: &mut Image, addresses: SectionAddresses) -> Result<Description, Error> {
        let perf_lines = if self.perf_map { Some((perf::open_map()?, perf::lines(image, addresses))) } else { None };
        Ok(Description { perf_lines, symbol_file: self.debugger.then(|| gdb::symbol_file(image, addresses)) })
    }
}

impl Description {
    pub fn announce(self) -> Announcement {
        if let Some((mut file, lines)) = self.perf_lines {
            // The code is good even if the disk is full.
            let _ = std::io::Write::write_all(&mut file, lines.as_bytes());
        }
        self.symbol_file.map(gdb::Registration::new)
    }
}
