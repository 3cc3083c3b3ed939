//! The record's logic, on a repository that exists only in memory.

mod branches;
mod fake;
mod rules;
mod secrets;
