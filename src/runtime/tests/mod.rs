//! Tests that need the runtime's internals, or that install a logger for their whole process.

mod diagnostics;
mod fusion;
mod plans;
mod stub_gpus;
mod transfers;
