//! What the two halves of the page share. The first screen and the tools are separate wasm modules, so that
//! the first stays small; they talk through [`bridge`].

pub mod bridge;
pub mod browser;
pub mod focus;
pub mod language;
pub mod slider;
pub mod units;
pub mod widgets;
