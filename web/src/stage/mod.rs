//! The picture of a run. Only [`paint`] needs a browser.

pub(crate) mod camera;
pub(crate) mod geometry;
mod grid;
pub(crate) mod layout;
pub(crate) mod motion;
pub(crate) mod paint;
pub(crate) mod particles;
pub(crate) mod screen;
pub(crate) mod seats;
mod wires;

#[cfg(test)]
mod tests;
