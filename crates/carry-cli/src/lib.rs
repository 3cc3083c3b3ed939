//! Hand an AI coding session over to a fresh one, in the same assistant or another.
