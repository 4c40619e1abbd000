//! The Import and Export dialogs.

mod export;
mod import;

use brimful_kit::{
    bridge::{Request, Tool},
    language::t,
    widgets::Dialog,
};
use brimful_scenario::texts;
use serde_json::Value;
use yew::{Html, component, html};

use crate::Page;

texts! {
    IMPORT = "Import your set-up", "导入你的配置";
    EXPORT = "Export for a real broker", "导出到真实的 broker";
}

#[component]
pub(crate) fn Transfer(page: &Page) -> Html {
    let (title, content) = match page.context.tool {
        Some(Tool::Import) => (IMPORT, html!(<import::Import ..page.clone() />)),
        Some(Tool::Export) => (EXPORT, html!(<export::Export ..page.clone() />)),
        None => return Html::default(),
    };
    html!(<Dialog title={t(title)} closed={page.ask.reform(|()| Request::ShowTool(None))}>{content}</Dialog>)
}

pub(crate) fn work(job: &Value, _: &dyn Fn(Value)) -> Value {
    if job["subject"].is_string() { import::work(job) } else { export::work(job) }
}
