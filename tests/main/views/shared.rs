//! Every view of every shared program.

use std::path::Path;

use rayon::prelude::*;
use syforth::internal::discover;

use super::json;
use super::trace::assert_balanced;
use crate::support::{root, syforth};

const VIEWS: [&str; 14] = [
    "check",
    "trace --fields",
    "types",
    "types --format latex",
    "types --format json",
    "analyze liveness --steps",
    "analyze reaching",
    "analyze available",
    "analyze constants",
    "analyze use-def",
    "analyze dominators",
    "emit cfg",
    "emit cfg --format svg",
    "explain",
];

#[test]
#[ignore = "needs ../shared"]
fn every_view_ends_on_every_program() {
    let cases = discover(&[root().join("../shared/sysy")]).unwrap().cases;
    assert!(cases.len() > 380);
    cases.par_iter().for_each(|case| try_views(&case.source));
}

fn try_views(path: &Path) {
    let name = path.to_str().unwrap();
    let trace = syforth(&["trace", "--format", "json", name]);
    let is_refused = name.contains("/reject/") || path.with_extension("err").exists();
    if !is_refused {
        assert_balanced(&json(&trace.success()), name);
    }
    for view in VIEWS {
        let ran = syforth(&view.split(' ').chain([name]).collect::<Vec<_>>());
        let is_too_large = ran.stderr.contains("too large") && ran.stderr.contains("help:");
        assert_eq!(
            ran.status,
            i32::from(is_refused || is_too_large),
            "{view} {name}: {}",
            ran.stderr
        );
    }
}
