//! The passes over one function that are about neither loops nor vectors.

pub mod adce;
pub mod simplifycfg;
pub mod sroa;
