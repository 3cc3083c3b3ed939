//! `carry why`
