//! What version control says of where a line came from, and of what a commit changed.
