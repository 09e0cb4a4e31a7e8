//! What each dialect has, lacks and means.

use syforth::sysy::Dialect::{self, *};

use super::diagnose;
use crate::support::{Folder, finish};

const NAMED: [Dialect; 5] = [Sysy2022, Beihang2023, Beihang2024, Beihang2025, Beihang2026];

fn in_main(statements: &str) -> String {
    format!("int x, a[2];\nint main() {{\n  {statements}\n  return 0;\n}}\n")
}

/// `dialects` has a mark for each of [`NAMED`]: `y` if it has the feature, and `?` if it lacks
/// something else that the program uses.
#[track_caller]
fn assert_only_in(dialects: &str, name: &str, program: &str) {
    assert!(!diagnose(program, Full).contains("error"), "{program}");
    for (dialect, mark) in NAMED.into_iter().zip(dialects.chars()) {
        let text = diagnose(program, dialect);
        let errors: Vec<_> = text.lines().filter(|line| line.starts_with("error")).collect();
        let refusal = match dialect {
            Sysy2022 => format!("error: {name} is an extension, which `--strict` refuses"),
            _ => format!("error: {name} is not in the dialect `{}`", dialect.name()),
        };
        match mark {
            'y' => assert!(errors.is_empty(), "{dialect:?}\n{text}"),
            '?' => assert!(!errors.is_empty(), "{dialect:?}\n{program}"),
            _ => assert_eq!(errors, [refusal], "{dialect:?}\n{program}"),
        }
    }
}

#[test]
fn a_dialect_refuses_by_name_the_statements_that_it_lacks() {
    for (dialects, name, statements) in [
        ("y----", "`float`", "float f;"),
        ("y----", "an octal or hex number", "x = 0x10;"),
        ("--y-y", "`char`", "char c;"),
        ("--y-y", "a character constant", "'a';"),
        ("---yy", "`static`", "static int n = 1;"),
        ("???--", "a `static` constant", "static const int n = 1;"),
        ("yy---", "an array of arrays", "int m[2][2];"),
        ("y-???", "a third dimension", "int m[2][2][2];"),
        ("-----", "a list for a variable that is no array", "int n = {1};"),
        ("??-?y", "a string with no room for its final 0", "char s[2] = \"ab\";"),
        ("-----", "a constant that is computed when the program runs", "const int n = x;"),
        ("----y", "a cast", "x = (int) x;"),
        ("-----", "a compound assignment", "x += 1;"),
        ("-----", "counting with `++` or `--`", "x++;"),
        ("y----", "counting with `++` or `--`", "--x;"),
        ("-yyyy", "an array as a statement", "a;"),
        ("-----", "`<` as a value", "x = x < 1;"),
        ("-yyyy", "`!` as a value", "if (-(!x)) ;"),
        ("yy--y", "`while`", "while (x) ;"),
        ("-yyy-", "`for`", "for (x = 0; x; x = 0) ;"),
        ("?---?", "a declaration in `for`", "for (int i = 0; ; ) ;"),
        ("?--y?", "a comma in `for`", "for (x = 0, x = 1; ; ) ;"),
        ("?---?", "a clause of `for` that is no assignment", "for (x; ; ) ;"),
        ("-----", "`do`", "do ; while (x);"),
        ("----y", "`switch`", "switch (x) { case 1: default: { int n; } }"),
        ("????-", "a label that is not one literal", "switch (x) { case -1: }"),
        ("????-", "a `switch` that is not a list of arms", "switch (x) { case 1: int n; }"),
        ("????-", "a `switch` that is not a list of arms", "switch (x) case 1: ;"),
        ("????-", "a `switch` that is not a list of arms", "switch (x) { case 1: { case 2: } }"),
        ("y----", "`putint`", "putint(1);"),
        ("-yyyy", "`printf`", "printf(\"%d\\n\", 1);"),
        ("--y--", "`getchar`", "x = getchar();"),
        ("yyyy-", "`getint`", "x = getint();"),
        ("y--y?", "input inside an expression or a declaration", "int n = getint();"),
        ("y--y?", "input inside an expression or a declaration", "x = getint() + 1;"),
        ("??y-?", "`%c`", "printf(\"%c\", 1);"),
        ("-????", "`%5d`", "putf(\"%5d\", 1);"),
        ("??-?y", "the escape `\\r`", "'\\r';"),
        ("??y?-", "the escape `\\a`", "'\\a';"),
        ("??-?y", "an escape other than `\\n` in a format", "printf(\"\\t\");"),
        ("????-", "a string as an argument", "printf(\"%s\", \"a\");"),
        ("-yyyy", "a constant outside its type", "x = 3000000000;"),
        ("-yyyy", "a constant outside its type", "const int n = 65536 * 65536;"),
        ("-????", "a constant outside its type", "const int n = 1e20;"),
        ("yyyyy", "", "int none[0], main = 1;"),
    ] {
        assert_only_in(dialects, name, &in_main(statements));
    }
}

#[test]
fn a_dialect_refuses_by_name_the_definitions_that_it_lacks() {
    let (f, main) = ("int f() { return 1; }", "int main() { return f(); }");
    let g = "int g() { return f(); }";
    assert_only_in("y----", "a global after a function", &format!("{f} int x; {main}"));
    assert_only_in("y----", "a function after `main`", &format!("{f} {main} {g}"));
    assert_only_in("-----", "a call before the definition", &format!("{g} {f} {main}"));
    assert_only_in("???--", "a `static` function", &format!("static {f} {main}"));
    assert_only_in("---yy", "`static`", &format!("static int x; {f} {main}"));
}

/// What the statements print, which must be the same on every path.
#[track_caller]
fn prints(dialect: &str, statements: &str, input: &str) -> String {
    let folder = Folder::new().file("prog.sy", in_main(statements));
    let [first, rest @ ..] = ["-O0", "-O1", "--lowering=ast", "--checked"].map(|option| {
        folder
            .syforth_with_input(&["run", option, "--dialect", dialect, "prog.sy"], input)
            .success()
    });
    assert!(rest.iter().all(|printed| *printed == first), "{first}\n{rest:?}");
    first
}

#[test]
fn chars_wrap_after_every_operator_only_in_2026() {
    let statements = r#"char c = 'd', two = (char) 2; const char K = 'd' * 'd' / (char) 2;
        printf("%d %d %d %d", (int) (c * c / two), (int) K, (int) -c, (int) ((two - c) % 'd'));
        if (c + c + c < c) printf("!");"#;
    assert_eq!(prints("beihang2026", statements, ""), "8 8 156 58!");
    assert_eq!(prints("full", statements, ""), "5000 136 -100 -98");
}

const STRINGS_2026: &str = r#"char s[4] = "abcdef", line[8] = "-";
    put_char(s[3]);
    get_string(line, 0); put_string(line);
    put_int(get_int()); put_char(get_char());
    get_string(line, 1); printf("[%s]", line);
    get_string(line, 3); printf("[%s]", line);
    get_string(line, 8); printf("[%s]", line);
    get_string(line, 8); printf("[%s]", line);
    get_string(line, 8); printf("[%s]\n", line);
    put_int((int) get_char());"#;
const INPUT_2026: &str = "12 34\n abc\nd";
const PRINTED_2026: &str = "d-12 [][ab][c\n][d][]\n255";

#[test]
fn the_library_of_2026_reads_lines_as_fgets_does() {
    assert_eq!(prints("beihang2026", STRINGS_2026, INPUT_2026), PRINTED_2026);
    let text = diagnose(&in_main("put_int(1);"), Full);
    assert!(text.contains("give `--dialect beihang2026`"), "{text}");
}

#[test]
#[ignore = "needs clang"]
fn an_executable_has_that_library_and_keeps_to_its_arrays() {
    let folder = Folder::new().file("lines.sy", in_main(STRINGS_2026));
    let folder = folder.file("overrun.sy", in_main("char s[2]; get_string(s, 9);"));
    let run = |options: &[&str]| {
        folder
            .syforth(&[&["build", "--dialect=beihang2026", "-o", "prog"], options].concat())
            .success();
        finish(assert_cmd::Command::new(folder.path("prog")).write_stdin(INPUT_2026))
    };
    assert_eq!(run(&["lines.sy"]).success(), PRINTED_2026);
    assert_eq!(run(&["--unchecked", "lines.sy"]).success(), PRINTED_2026);
    assert!(run(&["overrun.sy"]).failure(70).starts_with("fault: element 2 is outside"));
}

#[test]
fn getint_discards_its_line_from_2024() {
    let statements = r#"x = getint(); x = getint(); printf("%d", x);"#;
    for (dialect, printed) in
        [("full", "2"), ("beihang2023", "2"), ("beihang2024", "3"), ("beihang2025", "3")]
    {
        assert_eq!(prints(dialect, statements, "1 2\n3"), printed, "{dialect}");
    }
}

#[test]
fn at_beihang_a_percent_sign_that_starts_no_conversion_is_text() {
    assert_eq!(prints("beihang2024", r#"printf("%f %%d%% %c%", 1, 65);"#, ""), "%f %1%% A%");
}

#[test]
fn the_environment_names_a_dialect_and_an_option_wins() {
    let folder = Folder::new().file("prog.sy", in_main("float f; printf(\"\");"));
    let check = |options: &[&str]| {
        finish(
            folder
                .command()
                .env("SYFORTH_DIALECT", "beihang2025")
                .args(["check", "prog.sy"])
                .args(options),
        )
    };
    assert!(check(&[]).failure(1).contains("`beihang2025`"));
    assert!(check(&["--strict"]).failure(1).contains("`--strict`"));
    check(&["--dialect=full"]).success();
}
