//! A unit's line table: its files, and one sequence of rows for each function.

use gimli::constants::*;
use limpid_ir::Md;
use limpid_ir::metadata::{Field, Metadata, Node};
use rustc_hash::FxHashMap;

use super::{Output, push_c_string};
use crate::PlacedFunction;
use crate::image::SymbolId;
use crate::leb128::{push_signed, push_unsigned};

/// The code from `offset` on belongs to this place in the source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub offset: u32,
    pub line: u32,
    /// A `DIFile`.
    pub file: Md,
    pub column: u16,
    pub is_statement: bool,
    pub ends_prologue: bool,
}

const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
const OPCODE_BASE: u64 = 13;
/// How many arguments each standard opcode has.
const ARGUMENT_COUNTS: [u8; OPCODE_BASE as usize - 1] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];

/// A directory's number, and a name.
type Path<'m> = (u32, &'m [u8]);

pub(super) struct LineTable<'m> {
    /// The unit's own comes first.
    directories: Vec<&'m [u8]>,
    directory_numbers: FxHashMap<&'m [u8], u32>,
    /// The unit's own comes first.
    files: Vec<Path<'m>>,
    /// The number of the first file: 0 since DWARF 5, and 1 before.
    first_number: u32,
    /// By whole path, which metadata may split in several ways.
    path_numbers: FxHashMap<Vec<u8>, u32>,
    file_numbers: FxHashMap<Md, u32>,
    program: Vec<u8>,
    /// Where in `program` each function's address goes.
    addresses: Vec<(usize, SymbolId)>,
}

/// An empty name would end a DWARF 4 table.
fn name_of<'m>(file: Option<Node<'m>>) -> &'m [u8] {
    file.map(|file| file.string(Field::Filename)).filter(|name| name.first() > Some(&0)).unwrap_or(b"<stdin>")
}

fn joined(directory: &[u8], name: &[u8]) -> Vec<u8> {
    if name.starts_with(b"/") { name.to_vec() } else { [directory, b"/", name].concat() }
}

impl<'m> LineTable<'m> {
    pub fn new(version: u16, file: Option<Node<'m>>) -> Self {
        let first_number = u32::from(version < 5);
        let directory = file.map_or(&[][..], |file| file.string(Field::Directory));
        let path = (0, name_of(file));
        LineTable {
            directories: vec![directory],
            directory_numbers: [(directory, 0)].into_iter().collect(),
            files: vec![path],
            first_number,
            path_numbers: [(joined(directory, path.1), first_number)].into_iter().collect(),
            file_numbers: FxHashMap::default(),
            program: Vec::new(),
            addresses: Vec::new(),
        }
    }

    /// The number of a `DIFile`, which is added on first use.
    #[inline]
    pub fn file(&mut self, file: Node<'m>) -> u32 {
        self.file_numbers.get(&file.id()).copied().unwrap_or_else(|| self.add_file(file))
    }

    fn add_file(&mut self, file: Node<'m>) -> u32 {
        let directory = match file.string(Field::Directory) {
            [] | [0, ..] => 0,
            name => *self.directory_numbers.entry(name).or_insert_with(|| {
                self.directories.push(name);
                self.directories.len() as u32 - 1
            }),
        };
        let name = name_of(Some(file));
        let number =
            *self.path_numbers.entry(joined(self.directories[directory as usize], name)).or_insert_with(|| {
                self.files.push((directory, name));
                self.first_number + self.files.len() as u32 - 1
            });
        self.file_numbers.insert(file.id(), number);
        number
    }

    /// The rows are in order of offset.
    pub fn add_function(&mut self, metadata: &'m Metadata, placed: PlacedFunction, rows: &[Row]) {
        self.program.extend([0, 9, DW_LNE_set_address.0]);
        self.addresses.push((self.program.len(), placed.start));
        self.program.extend([0; 8]);
        let mut offset = 0;
        let mut line = 1;
        let mut column = 0;
        let mut is_statement = true;
        let mut file = None;
        let mut file_number = 1;
        for row in rows {
            if file.replace(row.file) != Some(row.file) {
                let number = self.file(metadata.node(row.file));
                if std::mem::replace(&mut file_number, number) != number {
                    self.instruction(DW_LNS_set_file, number.into());
                }
            }
            if std::mem::replace(&mut column, row.column) != row.column {
                self.instruction(DW_LNS_set_column, column.into());
            }
            if std::mem::replace(&mut is_statement, row.is_statement) != row.is_statement {
                self.program.push(DW_LNS_negate_stmt.0);
            }
            if row.ends_prologue {
                self.program.push(DW_LNS_set_prologue_end.0);
            }
            self.add_row((row.offset - offset).into(), i64::from(row.line) - i64::from(line));
            offset = row.offset;
            line = row.line;
        }
        self.instruction(DW_LNS_advance_pc, placed.size.saturating_sub(offset).into());
        self.program.extend([0, 1, DW_LNE_end_sequence.0]);
    }

    #[inline]
    fn instruction(&mut self, opcode: DwLns, argument: u64) {
        self.program.push(opcode.0);
        push_unsigned(&mut self.program, argument);
    }

    /// Advances the address and the line, with one special opcode where that is enough.
    #[inline]
    fn add_row(&mut self, mut bytes: u64, mut lines: i64) {
        if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines) {
            self.program.push(DW_LNS_advance_line.0);
            push_signed(&mut self.program, std::mem::take(&mut lines));
        }
        let special = OPCODE_BASE + (lines - LINE_BASE) as u64;
        if special + LINE_RANGE * bytes > 255 {
            self.instruction(DW_LNS_advance_pc, std::mem::take(&mut bytes));
        }
        self.program.push((special + LINE_RANGE * bytes) as u8);
    }

    pub fn write(&self, version: u16, out: &mut Output) {
        let table = out.begin_length();
        out.bytes.extend(version.to_le_bytes());
        if version >= 5 {
            // The sizes of an address and of a segment selector.
            out.bytes.extend([8, 0]);
        }
        let header = out.begin_length();
        // The shortest instruction, the operations in one, and whether a row is a statement at first.
        out.bytes.extend([1, 1, 1, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8]);
        out.bytes.extend(ARGUMENT_COUNTS);
        self.write_paths(version, &mut out.bytes);
        out.end_length(header);
        let mut written = 0;
        for &(at, function) in &self.addresses {
            out.bytes.extend_from_slice(&self.program[written..at]);
            out.address(function, 0);
            written = at + 8;
        }
        out.bytes.extend_from_slice(&self.program[written..]);
        out.end_length(table);
    }

    fn write_paths(&self, version: u16, out: &mut Vec<u8>) {
        let push_file = |out: &mut Vec<u8>, &(directory, name): &Path| {
            push_c_string(out, name);
            push_unsigned(out, directory.into());
        };
        if version >= 5 {
            let path = [DW_LNCT_path.0 as u8, DW_FORM_string.0 as u8];
            out.extend([1].into_iter().chain(path));
            push_unsigned(out, self.directories.len() as u64);
            self.directories.iter().for_each(|directory| push_c_string(out, directory));
            out.extend([2].into_iter().chain(path).chain([DW_LNCT_directory_index.0 as u8, DW_FORM_udata.0 as u8]));
            push_unsigned(out, self.files.len() as u64);
            self.files.iter().for_each(|file| push_file(out, file));
        } else {
            self.directories[1..].iter().for_each(|directory| push_c_string(out, directory));
            out.push(0);
            for file in &self.files {
                push_file(out, file);
                // Its time and its size are not known.
                out.extend([0, 0]);
            }
            out.push(0);
        }
    }
}
