//! Effective settings, and findings.
