//! The x86-64 target.
//!
//! Internal to limpid: this interface changes without notice.
