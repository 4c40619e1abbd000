use serde_json::Value;
use yew::{Html, component};

use crate::Page;

#[component]
pub(crate) fn Edit(_page: &Page) -> Html {
    Html::default()
}

pub(crate) fn work(_job: &Value, _progress: &dyn Fn(Value)) -> Value {
    Value::Null
}
