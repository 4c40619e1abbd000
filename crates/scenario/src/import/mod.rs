//! Scenarios made from definitions, commands and client code.
