//! `carry handoff --for pr`
