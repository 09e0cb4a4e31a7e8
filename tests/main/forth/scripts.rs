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
fn a_file_in_place_of_a_command_is_run() {
    let folder = Folder::new().file("echo", ECHO).file("p.sy", "int main() { return 7; }");
    assert_eq!(folder.syforth(&["echo", "--help", "--", "-e"]).success(), "4 echo --help|--|-e|1 ");
    assert_eq!(folder.syforth(&["p.sy"]).status, 7);
    assert!(folder.syforth(&["p.sy", "-O0"]).failure(2).contains("syforth run FILE OPTIONS"));
    assert!(folder.syforth(&["gone.fs"]).failure(1).contains("cannot read `gone.fs`"));
    #[cfg(unix)]
    assert_eq!(folder.shell("chmod +x echo; ./echo a").success(), "2 ./echo a|1 ");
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
