//! The courses' folders, and their compilers' habits.

use super::*;

const ECHO: &str = "int main() { int n; n = getint(); printf(\"%d\\n\", n); return 0; }";

#[test]
fn pekings_cases_are_c_files() {
    let folder = Folder::new().file("a.c", "int main() { return 3; }").file("a.out", "3");
    let folder = folder.file("b.c", "int main() { return 4; }");
    let folder = folder.file("driver.c", "#include <stdio.h>\nint main() {}");
    assert_eq!(verdicts(&folder, &[]), ["passed", "skipped"]);
    assert_eq!(verdicts(&folder, &CORRECT), ["passed", "passed"]);
}

fn beihang() -> Folder {
    let folder = Folder::new().file("A/testcase1/testfile.txt", ECHO);
    let folder =
        folder.file("A/testcase1/in.txt", "5\r\n").file("A/testcase1/ans.txt", "5 \r\n\r\n");
    folder.file("testfile2.txt", ECHO).file("input2.txt", "6").file("output2.txt", "7")
}

#[test]
fn beihangs_cases_are_compared_by_their_output_alone() {
    let folder = beihang();
    assert_eq!(verdicts(&folder, &[]), ["passed", "wrong output"]);
    assert_eq!(verdicts(&folder, &["--bless", "--overwrite"]), ["passed", "blessed"]);
    assert_eq!(folder.read("output2.txt"), "6\n");
}

#[test]
fn a_compiler_may_read_and_write_fixed_names() {
    let folder = beihang().file("z.sy", ECHO).file("z.in", "8").file("z.out", "8\n0\n");
    let folder = folder.file("bin/cc", "cp testfile.txt mips.txt; : > error.txt; echo parsed");
    let folder = folder.file("Mars", "syforth run \"$1\"; echo");
    let options = ["--with", "sh bin/cc", "--runner", "sh Mars"];
    assert_eq!(verdicts(&folder, &options), ["passed", "wrong output", "passed"]);
    assert!(!folder.path("mips.txt").exists());
}

#[test]
fn mars_is_given_an_extension_and_its_last_newline_is_dropped() {
    let folder = case("int main() { putch(10); return 0; }", "\n0\n");
    let folder = folder.file("Mars", "case $1 in *.asm) syforth run \"$1\"; esac; echo");
    let options = ["--with", "cat", "--runner", "sh Mars", "--repeat", "2"];
    assert_eq!(verdicts(&folder, &options), ["passed"]);

    let folder = folder.file("marshall/emulator", "syforth run \"$1\"");
    assert_eq!(
        verdicts(&folder, &["--with", "cat", "--runner", "sh marshall/emulator"]),
        ["passed"]
    );
}

#[test]
fn the_error_task_compares_error_txt() {
    let source = "int main() {\n  x = 1;\n  return 0\n}";
    let folder = Folder::new().file("error/1/testfile.txt", source);
    let folder = folder.file("error/1/ans.txt", "2 c \r\n3 i\r\n");
    let folder = folder.file("right", "printf '2 c\\n3 i\\n' > error.txt");
    let folder = folder.file("wrong", "printf '2 c\\n' > error.txt");
    assert_eq!(verdicts(&folder, &["--with", "sh right"]), ["passed"]);
    assert_eq!(verdicts(&folder, &["--with", "sh wrong"]), ["wrong error"]);
    assert_eq!(verdicts(&folder, &["--dialect", "beihang2024"]), ["passed"]);
    assert_eq!(verdicts(&folder, &[]), ["skipped"]);

    let sound =
        Folder::new().file("a.sy", ECHO).file("a.in", "1").file("cc", "echo 1 c > error.txt");
    assert!(reason(&sound, &["--with", "sh cc"]).starts_with("error.txt holds:\n1 c"));
}

#[test]
fn an_answer_that_holds_tokens_is_not_taken_for_output() {
    let folder = Folder::new().file("testfile.txt", ECHO).file("ans.txt", "INTTK int\n");
    assert!(reason(&folder, &[]).contains("lexer or parser task"));
}

#[test]
fn the_output_may_have_an_extension() {
    let folder = case("int main() { return 3; }", "3\n").file("cc", "cp \"$1\" \"$2.exe\"");
    for (compiler, runner) in [
        ("cp {src} {out}.asm", "syforth run"),
        ("cp {src} {out}.asm", "syforth run {out}.asm"),
        ("sh cc {src} {out}", "syforth run {out}"),
    ] {
        assert_eq!(verdicts(&folder, &["--with", compiler, "--runner", runner]), ["passed"]);
    }
}
