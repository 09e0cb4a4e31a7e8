//! Linking: what works with a course's library works with ours, here and under qemu.

use super::*;

/// Adds `sylib.h` and `sylib.c`, in a folder that `test` does not search.
fn with_header(folder: Folder) -> Folder {
    folder.syforth(&["sylib", "-o", ".lib"]).success();
    folder
}

/// Clang as a SysY compiler.
fn clang(flags: &str) -> String {
    format!(
        "clang -w -x c -fno-builtin -ffp-contract=off -include .lib/sylib.h {flags} {{src}} -o {{out}}"
    )
}

#[test]
fn sylib_replaces_no_other_library() {
    let folder = with_header(with_header(Folder::new())).file("course/sylib.h", "theirs");
    assert!(folder.read(".lib/sylib.c").contains("int getint(void)"));
    assert!(folder.syforth(&["sylib", "-o", "course"]).failure(1).contains("holds something else"));
    assert!(!folder.path("course/sylib.c").exists());
}

#[test]
fn a_missing_tool_is_named_with_its_package() {
    let folder = case("int main() { return 0; }", "0\n");
    let args = ["test", ".", "--with", "/bin/cat", "--target", "aarch64"];
    let said = finish(folder.command().env("PATH", "").args(args)).failure(1);
    assert!(said.contains("apt install gcc-aarch64-linux-gnu libc6-dev-arm64-cross"), "{said}");
}

#[test]
#[ignore = "needs clang"]
fn a_program_may_have_the_names_of_libc() {
    let names = "read write exit abort signal raise time strlen strchr memset memcpy putchar \
                 getchar getc puts scanf isspace strtof putstr get_int";
    let functions: String =
        names.split(' ').map(|name| format!("int {name}() {{ return 9; }}\n")).collect();
    let main = "int main() { starttime(); putint(getint() + read()); putch(getch());
                putf(\"%d\\n\", exit()); putfloat(getfloat()); stoptime(); return 3; }";
    let folder = case(&(functions + main), "17 9\n0x1.8p+0\n3\n").file("a.in", "8 1.5");
    assert_eq!(verdicts(&with_header(folder), &["--with", &clang("-S -emit-llvm")]), ["passed"]);
}

#[test]
#[ignore = "needs clang"]
fn other_compilers_ir_has_libc_and_its_constructors() {
    let ir = r#"
        @text = global [3 x i8] c"no\00"
        @llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }]
          [{ i32, void ()*, i8* } { i32 65535, void ()* @first, i8* null }]
        declare i32 @getint()
        declare i32 @getchar()
        declare void @putch(i32)
        declare void @putstr(i8*)
        declare void @starttime()
        declare void @stoptime()
        define void @first() {
          store i8 103, i8* getelementptr ([3 x i8], [3 x i8]* @text, i32 0, i32 0)
          ret void
        }
        define i32 @main() {
          call void @starttime()
          %number = call i32 @getint()
          %byte = call i32 @getchar()
          call void @putch(i32 %byte)
          call void @putstr(i8* getelementptr ([3 x i8], [3 x i8]* @text, i32 0, i32 0))
          call void @stoptime()
          ret i32 %number
        }"#;
    // Where the source calls `getchar`, `getint` is Beihang's, which discards its line.
    for (reader, transcript) in [("getch", "xgo\n5\n"), ("getchar", "ygo\n5\n")] {
        let source = format!(
            "int main() {{ int n = getint(); putch({reader}()); printf(\"go\"); return n; }}"
        );
        let folder = case(&source, transcript).file("a.in", "5x\ny").file("a.ll", ir);
        for compiler in ["cp a.ll {out}", "syforth emit llvm {src}"] {
            assert_eq!(verdicts(&folder, &["--with", compiler]), ["passed"], "{reader} {compiler}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn linked_ir_has_a_large_stack_and_shows_its_output_so_far() {
    let deep = "int f(int n) { if (n == 0) return 0; return f(n - 1) + 1; }
                int main() { putint(f(2000000)); return 0; }";
    let options = ["--with", "syforth emit llvm {src}", "--timeout", "3"];
    assert_eq!(verdicts(&case(deep, "2000000\n0\n"), &options), ["passed"]);
    let endless = case("int main() { putint(42); while (1); }", "0\n");
    assert!(reason(&endless, &options).contains("\"42\""));
}

#[test]
#[ignore = "needs clang"]
fn a_library_of_the_users_takes_the_place_of_ours() {
    let library = "#include <stdio.h>\nvoid putint(int n) { printf(\"<%d>\", n); }";
    let folder = case("int main() { putint(1); return 0; }", "<1>\n0\n").file("mine.c", library);
    let options = ["--with", "syforth emit llvm {src}", "--library", "mine.c"];
    assert_eq!(verdicts(&folder, &options), ["passed"]);
}

#[test]
#[ignore = "needs clang, lld, qemu-user and gcc-riscv64-linux-gnu"]
fn clangs_assembly_runs_for_every_target() {
    let source = "float f[4];
        int main() {
          int a[300] = {-7}; starttime(); int n = getarray(a); int m = getfarray(f); stoptime();
          putarray(n, a); putfarray(m, f); putf(\"%04d|%c|%d\", a[0] / a[1], getch(), a[0] % a[1]);
          return 200;
        }";
    let folder =
        Folder::new().file("a.sy", source).file("a.in", "2 -45 6\n4 0.1 -0x1.8p-3 0 25e-1!");
    let folder = with_header(folder);
    for (target, triple) in [
        ("riscv64", "riscv64-linux-gnu"),
        ("riscv32", "riscv32-linux-gnu"),
        ("aarch64", "aarch64-linux-gnu"),
        ("arm", "arm-linux-gnueabihf"),
        // As when `llc` compiles functions that are not marked `nounwind`.
        ("arm", "arm-linux-gnueabihf -funwind-tables"),
    ] {
        let compiler = clang(&format!("-S --target={triple}")) + ".s";
        let cases = judge(&folder, &["--with", &compiler, "--target", target]);
        assert_eq!(cases[0]["verdict"], "passed", "{target}: {}", cases[0]["reason"]);
        assert_eq!(cases[0]["timer_times"].as_array().unwrap().len(), 1, "{target}");
    }
    let bad = reason(&folder, &["--with", "echo no such instruction", "--target", "riscv64"]);
    assert!(bad.starts_with("the compiler's assembly cannot be linked\n{out}"), "{bad}");
}
