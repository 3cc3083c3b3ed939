//! Finds the commit that a line came from, and what a commit changed.
