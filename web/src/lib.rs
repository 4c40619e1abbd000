//! The first screen of the page: the stage, its controls and its explanations.

pub mod crash;
mod deck;
mod run;
mod stage;
mod state;
mod ui;
mod words;

use brimful_kit::browser::document;
use wasm_bindgen::prelude::*;

/// Replaces the splash with the page. `load_tools` fetches the other half when it is first needed.
#[wasm_bindgen]
pub fn start(load_tools: js_sys::Function) {
    ui::tools::set_loader(load_tools);
    if let Some(root) = document().get_element_by_id("app") {
        yew::Renderer::<ui::App>::with_root(root).render();
        deck::start_frames();
    }
}
