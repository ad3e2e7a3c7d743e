//! The events of machine IR passes.
