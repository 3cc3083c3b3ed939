//! Answers why a line, a file or a commit is as it is.
