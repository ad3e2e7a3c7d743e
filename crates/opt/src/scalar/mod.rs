//! The passes over one function that are about neither loops nor vectors.

pub mod adce;
pub mod correlated;
pub mod library_calls;
pub mod simplifycfg;
pub mod sroa;
pub mod tail_calls;
