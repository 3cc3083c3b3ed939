//! Describes a branch's work for a human reviewer.
