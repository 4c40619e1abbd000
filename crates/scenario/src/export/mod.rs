//! A scenario as configuration and programs for a real broker.
