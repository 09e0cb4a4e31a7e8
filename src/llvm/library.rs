//! The SysY library as C source, for executables.

const SOURCE: &str = include_str!("sylib.c");
const HEADER: &str = include_str!("sylib.h");

/// `freestanding.c`, which `sylib.c` includes where there is no C library.
pub const FREESTANDING: &str = include_str!("freestanding.c");

/// `sylib.c` and `sylib.h`, each with its name. In Beihang's form, from 2024, `getint` discards the
/// rest of its line, and the header declares that course's functions too.
pub fn files(is_beihang: bool) -> [(&'static str, String); 2] {
    let switch = if is_beihang { "#define SYLIB_BEIHANG\n\n" } else { "" };
    [("sylib.c", format!("{switch}{SOURCE}")), ("sylib.h", format!("{switch}{HEADER}"))]
}
