//! Core.h.

mod attributes;
mod blocks;
mod buffers;
mod builder;
mod calls;
mod classes;
mod constants;
mod contexts;
mod enums;
mod functions;
mod globals;
mod instructions;
mod metadata;
mod modules;
mod pass_managers;
mod types;
mod values;

pub use buffers::*;
pub use contexts::*;
pub use enums::*;
