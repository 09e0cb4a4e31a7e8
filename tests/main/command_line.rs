//! The rules that every command follows.

use crate::support::syforth;

#[test]
fn completions_name_the_commands_and_their_options() {
    let script = syforth(&["completions", "bash"]).success();
    assert!(script.contains("emit") && script.contains("--lowering"));
}
