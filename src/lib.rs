//! A compiler and verifier for concurrent programs.

pub use scoopc_ir as ir;
