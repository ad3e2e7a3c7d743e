//! The tables that the build script compiles from `rules/*.rules`.

use limpid_dag::select::table::{Access, Action, Group, Rule, RuleSet, Span, Step};
use limpid_dag::{Op, Vt};

use crate::isa::{Features, op, reg};

include!(concat!(env!("OUT_DIR"), "/rules.rs"));
