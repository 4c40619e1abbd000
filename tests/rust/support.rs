use std::path::{Path, PathBuf};

use brimful_scenario::{Detail, Problems, Scenario};
use serde_json::Value;

pub(crate) fn data_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub(crate) fn read(scenario: &Value) -> Result<Scenario, Problems> {
    Scenario::read(scenario.to_string().as_bytes())
}

pub(crate) fn report(scenario: &Value) -> Value {
    serde_json::to_value(read(scenario).unwrap().run(Detail::Full).unwrap()).unwrap()
}
