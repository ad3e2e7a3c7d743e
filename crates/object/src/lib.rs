//! ELF objects, unwind tables and assembly text.
//!
//! Internal to limpid: this interface changes without notice.
