//! Lessons, as data.
