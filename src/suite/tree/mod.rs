//! A SysY program as a tree that can be edited and written out again.
//!
//! The compiler's own tree holds values and symbols, and cannot change. This one is made from it.
//! It keeps the spelling of everything, and all its nodes have one type, so one edit serves many
//! constructs. Whether an edited tree is still a program is for the compiler to say.

mod node;
mod print;
mod read;

pub use node::{Id, Kind, Node, ids, is_float, literal_class};
pub use read::{STACK_BYTES, parse};

/// The tree of a program that uses no words file.
#[cfg(test)]
pub fn parsed(text: &str) -> Option<Node> {
    parse(text, &Default::default(), &Default::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tidy_program_is_written_as_it_was_read() {
        let text = r#"#include "sylib.h"
/* A comment
of two lines. */
const float K = -0x1.8p-3, L[2][1] = {{1e-2}, {}};
int odd(int, char[]);
void f(int a[][3], char c) {
  static char s[4] = "a\"b";
  for (int i = 0; ; i++, --a[0][i])
    if (c == '\'')
      continue;
    else if (!(c - -1)) {
      break;
    } else
      ;
  do {
    c *= (char)(c + 1) % - -2;
  } while (0);
  switch (c) {
    case 1:
    default:
    return;
  }
}
"#;
        assert_eq!(parsed(text).unwrap().to_string(), text);
    }

    #[test]
    fn an_edited_tree_gets_the_parentheses_that_it_needs() {
        let mut tree = parsed("int x = 1 - y * y;").unwrap();
        let sum = parsed("int s = a + b;").unwrap().children[0].children[0].children[1].clone();
        tree.replace_all(|node| node.is(Kind::Name, "y"), &sum);
        assert_eq!(tree.to_string(), "int x = 1 - (a + b) * (a + b);\n");
    }

    #[test]
    fn a_statement_of_a_words_file_is_read_like_a_loop() {
        let mut sources = crate::source::Sources::default();
        let times = sources.add("times.fs", include_str!("../../../words/extra/times.fs").into());
        let options = crate::sysy::Options { words: vec![times.unwrap()], ..Default::default() };
        let text = "int main() {\n  times (3)\n    putint(--1);\n}\n";
        assert_eq!(parse(text, &sources, &options).unwrap().to_string(), text);
    }

    #[test]
    fn what_is_no_program_gives_no_tree() {
        for text in ["int main() {", "int x = ;", "}", "int x = \"open;", "int f(int"] {
            assert!(parsed(text).is_none(), "{text}");
        }
    }
}
