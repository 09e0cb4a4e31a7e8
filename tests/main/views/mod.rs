//! `trace`, `types`, `analyze`, `emit cfg` and `explain`.

mod analyze;
mod browser;
mod cfg;
mod docs;
mod explain;
mod playground;
mod shared;
mod trace;
mod types;
mod watch;

use serde_json::Value;

const LOOP: &str = "\
int main() {
  int i = 0, sum = 0, n = getint();
  while (i < n && sum < 100) {
    if (i == 7) break;
    sum = sum + i * 2;
    i = i + 1;
  }
  return sum;
}
";

const FORTH: &str = "\
: countdown ( n -- )
  begin dup while dup . 1- repeat drop ;
: early 5 0 do i 2 = if leave then loop ;
";

/// Text that HTML, SVG, DOT, LaTeX, JSON or a terminal would act on.
const HOSTILE: &str = r#"int main() { // </script><script>document.title = "taken"</script> <!--
  putf("</script><img src=x onerror=alert(1)> &amp; \\l \" $#_^~{}%d 你好", 1 < 2);
  return 0;
}
"#;

#[track_caller]
fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[track_caller]
fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn widest(text: &str) -> usize {
    text.lines().map(|line| line.chars().count()).max().unwrap_or(0)
}

/// A `main` with `depth` nested `if`s, each on its own line.
fn nested(depth: usize) -> String {
    format!(
        "int main() {{\nint x = getint();\n{}x = 1;\n{}return x;\n}}\n",
        "if (x) {\n".repeat(depth),
        "}\n".repeat(depth)
    )
}
