//! What reaches the disk, and what must not.

use crate::support::Folder;

/// Changes each file that is there, makes two more, and checks that it sees its own changes.
const DESTRUCTIVE: &str = r#"s" victim" delete-file throw
s" moved" s" elsewhere" rename-file throw
s" changed" r/w open-file throw constant f  s" new" f write-file throw  3. f resize-file throw
s" made.fs" w/o create-file throw constant g  s" 7 constant seven" g write-line throw
include made.fs  seven 7 - throw
s" changed" slurp-file s" new" compare throw
s" victim" file-status nip 0= throw
s" touch touched" system
1 block 1024 65 fill update flush
: shown ;
"#;

fn victims() -> Folder {
    let folder = Folder::new().file("victim", "kept").file("moved", "kept").file("changed", "kept");
    folder.file("t.fs", DESTRUCTIVE)
}

fn listing(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn looking_at_a_program_changes_no_file() {
    let folder = victims().file("p.sy", "int main() { return 0; }");
    let before = listing(&folder);
    for command in
        ["check t.fs", "emit ir t.fs", "emit threaded t.fs", "trace t.fs", "explain t.fs -o -"]
    {
        let ran = folder.syforth(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(ran.stderr.matches("was discarded").count(), 1, "{command}: {}", ran.stderr);
        ran.success();
        assert_eq!(listing(&folder), before, "{command}");
        assert_eq!(folder.read("changed"), "kept", "{command}");
    }
}

#[test]
#[cfg(unix)]
fn running_it_does() {
    let folder = victims();
    assert_eq!(folder.syforth(&["run", "t.fs"]).stderr, "");
    assert_eq!(
        listing(&folder),
        ["blocks.fb", "changed", "elsewhere", "made.fs", "t.fs", "touched"]
    );
    assert_eq!(folder.read("changed"), "new");
}

#[test]
fn an_updated_block_is_saved_however_the_program_ends() {
    for ending in ["bye", "", "quit", "0 @", ": open"] {
        let folder = Folder::new();
        folder.syforth(&["run", "-e", &format!("1 block 1024 65 fill update {ending}")]);
        assert_eq!(folder.read("blocks.fb")[1024..], "A".repeat(1024), "{ending}");
    }
    let folder = Folder::new();
    folder.syforth_with_input(&["repl"], "0 block 1024 66 fill update").success();
    assert_eq!(folder.read("blocks.fb"), "B".repeat(1024));
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_that_fails_spoils_the_status() {
    for code in
        ["1 . cr bye", ": t 999 0 do i . loop ; t bye", "use /dev/full 1 block drop update bye"]
    {
        let ran = Folder::new().shell(&format!("syforth run -e '{code}' > /dev/full"));
        assert!(ran.status != 0 && !ran.stderr.is_empty(), "{code}");
    }
}

#[test]
#[cfg(unix)]
fn many_writes_are_there_for_whatever_comes_next() {
    let start = r#"s" o" r/w create-file throw constant f
        : many 500 0 do s" 1+ " f write-file throw loop ; many"#;
    for (next, expected) in [
        ("f file-size throw d. f file-position throw d.", "1500 1500 "),
        (r#"0 include o . s" o" slurp-file nip ."#, "500 1500 "),
        ("sh wc -c < o | tr -d ' \\n'", "1500"),
        (
            "3. f reposition-file throw pad 3 f read-file throw . many f file-size throw d.",
            "3 1506 ",
        ),
        ("f close-file .", "0 "),
        ("bye", ""),
        ("0 @", ""),
    ] {
        let folder = Folder::new().file("t.fs", format!("{start}\n{next}"));
        assert_eq!(folder.shell("syforth t.fs; true").stdout, expected, "{next}");
        assert!(folder.read("o").starts_with(&"1+ ".repeat(500)), "{next}");
    }
}

#[test]
fn output_can_go_to_a_file() {
    let code = r#"s" o" w/o create-file throw constant f  'a' f emit-file throw
        1 ' . f outfile-execute  f to outfile-id 2 . stdout to outfile-id 3 ."#;
    let folder = Folder::new();
    assert_eq!(folder.syforth(&["run", "-e", code]).success(), "3 ");
    assert_eq!(folder.read("o"), "a1 2 ");
}

#[test]
fn a_file_can_read_its_own_next_line_and_extend_the_search_path() {
    let main = "pad 80 source-id read-line 2drop pad swap type\nno code\nfpath+ lib include a.fs";
    let folder = Folder::new().file("t.fs", main).file("lib/a.fs", "sourcefilename type");
    assert_eq!(folder.syforth(&["run", "t.fs"]).success().replace('\\', "/"), "no codelib/a.fs");
}
