//! Describes a whole branch's work for a human reviewer, as the body of a pull request.
