//! Arguments, the environment and commands.

use crate::support::{Folder, finish};

const ECHO: &str = "#!/usr/bin/env syforth
argc ? 0 arg type space  : t begin next-arg over while type '|' emit repeat 2drop ; t argc ?";

#[test]
fn a_script_gets_its_arguments() {
    let folder = Folder::new().file("echo.fs", ECHO);
    let ran = folder.syforth(&["run", "echo.fs", "--", "a b", "-x", ""]);
    assert_eq!(ran.success(), "4 echo.fs a b|-x||1 ");
}

#[test]
fn a_script_reads_its_environment() {
    let code = r#"s" COLOUR" getenv type s" NO SUCH" getenv . . s" a=b" getenv . ."#;
    let ran = finish(Folder::new().command().env("COLOUR", "red").args(["run", "-e", code]));
    assert_eq!(ran.success(), "red0 0 0 0 ");
}

#[test]
#[cfg(unix)]
fn a_commands_output_comes_in_order() {
    let code = r#": t 99 0 do 1 . loop ; t s" echo two; exit 3" system $? ."#;
    assert_eq!(super::output(code), "1 ".repeat(99) + "two\n768 ");
}
