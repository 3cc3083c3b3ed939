//! Compares many bytes at once.
//!
//! Code has a backslash or a quote every dozen bytes, so a search that stops at each spends its time on starting again.

use wide::u8x16;

/// A bit for each place in `window` that holds `byte`, the lowest for the first. `N` is a multiple of 16, up to 64.
#[inline(always)]
pub(super) fn places_of<const N: usize>(byte: u8, window: &[u8; N]) -> u64 {
    let parts =
        window.as_chunks().0.iter().map(|part| u8x16::from_array(*part).simd_eq(u8x16::splat(byte)).to_bitmask());
    parts.enumerate().fold(0, |places, (number, part)| places | u64::from(part) << (16 * number))
}
