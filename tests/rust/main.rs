//! Tests that run whole scenarios. They share one binary, which keeps the build short.

mod conformance;
mod support;
