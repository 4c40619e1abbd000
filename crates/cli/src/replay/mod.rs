//! Replays a scenario on a real broker.
