//! Finds the request, the edit and the reply behind a line, a file or a commit.
