//! What `-o` does to the file that it names.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::Folder;

/// A folder with `a.sy`, and what `emit ir` prints of it.
fn folder() -> (Folder, String) {
    let folder = Folder::new().file("a.sy", "int main() { return 0; }");
    let ir = folder.syforth(&["emit", "ir", "a.sy"]).success();
    (folder, ir)
}

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().permissions().mode() & 0o777
}

fn with_mode(folder: Folder, name: &str, mode: u32) -> Folder {
    let folder = folder.file(name, "old");
    fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
    folder
}

#[test]
fn an_open_stream_is_only_written_to() {
    for redirected in ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "link >>"] {
        let (folder, ir) = folder();
        let folder = folder.file("log", "old\n");
        symlink("/dev/stdout", folder.path("link")).unwrap();
        folder.shell(&format!("syforth emit ir a.sy -o {redirected} log")).success();
        assert_eq!(folder.read("log"), format!("old\n{ir}"), "{redirected}");
    }
    let (folder, ir) = folder();
    folder.shell("{ echo a; syforth emit ir a.sy -o /dev/stdout; echo b; } > log").success();
    assert_eq!(folder.read("log"), format!("a\n{ir}b\n"));
}

#[test]
fn a_replaced_file_keeps_its_permissions() {
    let (folder, ir) = folder();
    let folder = with_mode(folder, "private", 0o600);
    folder.syforth(&["emit", "ir", "a.sy", "-o", "private"]).success();
    assert_eq!((folder.read("private"), mode(&folder, "private")), (ir, 0o600));
}

#[test]
#[ignore = "needs clang"]
fn an_executable_may_be_run_by_whoever_could_read_the_file() {
    let folder = with_mode(folder().0, "prog", 0o640);
    folder.syforth(&["build", "a.sy", "-o", "prog"]).success();
    assert_eq!(mode(&folder, "prog"), 0o750);
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = with_mode(folder().0, "kept", 0o444);
    let message = folder.syforth(&["emit", "ir", "a.sy", "-o", "kept"]).failure(1);
    assert_eq!(message, "error: cannot write `kept`: it is read-only\n");
    assert_eq!(folder.read("kept"), "old");
}

#[test]
fn a_link_stays_a_link_even_if_it_dangles() {
    let (folder, ir) = folder();
    let folder = folder.file("sub/other", "");
    symlink("new", folder.path("sub/link")).unwrap();
    for _ in 0..2 {
        folder.syforth(&["emit", "ir", "a.sy", "-o", "sub/link"]).success();
        assert!(folder.path("sub/link").is_symlink());
        assert_eq!(folder.read("sub/new"), ir);
    }
    symlink("circle", folder.path("circle")).unwrap();
    folder.syforth(&["emit", "ir", "a.sy", "-o", "circle"]).failure(1);
    assert!(folder.path("circle").is_symlink());
}

#[test]
fn a_signal_in_the_middle_of_writing_leaves_the_old_file_and_no_draft() {
    let folder = Folder::new().file("a.sy", "old");
    // Passing the limit on a file's size is a signal that comes at just that moment.
    folder
        .shell("(ulimit -c 0; ulimit -f 1; exec syforth gen --seed 1 -o a.sy); test $? -ne 0")
        .success();
    assert_eq!(folder.read("a.sy"), "old");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = folder().0.file("one.sy", "int main() { putint(1); return 0; }");
    let folder = folder.file("yes.sy", "int main() { while (1) putint(1); }");
    for command in [
        "run one.sy >",
        "run yes.sy >",
        "run --checked one.sy >",
        "emit ir a.sy >",
        "emit ir a.sy -o",
        "completions bash >",
        "--help >",
    ] {
        let message = folder.shell(&format!("syforth {command} /dev/full")).failure(1);
        assert!(message.contains("No space left on device"), "{command}: {message}");
    }
}
