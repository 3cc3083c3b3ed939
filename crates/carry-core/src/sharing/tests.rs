//! Property tests of what a pull does with any set of refs.
