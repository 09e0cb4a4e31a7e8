//! The page of `explain`: its data, styles and scripts in one document.

use askama::Template;

macro_rules! views {
    ($($name:literal)*) => {
        &[$(include_str!(concat!("../../../web/views/", $name))),*]
    };
}

const STYLES: &[&str] = views!("graph.css" "page.css");

/// Each module stands after those that it imports.
const MODULES: &[&str] = views!(
    "dom.js" "state.js" "panels.js" "tokens.js" "source.js" "compile.js" "graph.js" "analysis.js"
    "listings.js" "types.js" "run.js" "frame.js" "explain.js"
);

#[derive(Template)]
#[template(path = "explain.html")]
struct Html<'a> {
    file: &'a str,
    style: String,
    data: String,
    script: String,
}

/// The page of the source file with this name.
pub fn document(file: &str, json: &str) -> String {
    // With no `<` in it, nothing in the JSON can end its script element.
    let data = json.replace('<', "\\u003c");
    // Building syforth needs no bundler: without their imports, the modules make one module.
    let script = MODULES.iter().map(|module| after_imports(module)).collect();
    Html { file, style: STYLES.concat(), data, script }.to_string()
}

fn after_imports(module: &str) -> &str {
    module.rsplit_once(".js\";").map_or(module, |(_, rest)| rest)
}
