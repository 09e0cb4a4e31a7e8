//! Vector loops: which loops become one, and that they do just what the plain loop does.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use syforth::source::Sources;
use syforth::{Dynamic, Options, RunOptions};

use crate::tiers::agreed;

/// A program whose function `f` has this body, and is called with these arguments.
fn program(body: &str, calls: &[String]) -> String {
    format!(
        "int a[160], b[160], m[24][24]; float x[160], y[160];
        int f(int p[], int q[], int r[][24], float u[], float v[], int n, int k) {{
          int own[160] = {{}}, i, s = k, t = 5; float z = 0.5;
          {body}
          putint(i); putch(32); putint(t); putfloat(z); putarray(160, own);
          return s;
        }}
        int main() {{
          int i = 0;
          while (i < 576) {{
            a[i % 160] = i * i * 7919 - 2147483647 * (i % 5 / 3) - (i == 575); b[i % 160] = i % 13 - 6;
            m[i / 24][i % 24] = i * 37 % 101 - 50; x[i % 160] = i * 0.37 - 170; y[i % 160] = i % 7 - 3;
            i = i + 1;
          }}
          {}
          putarray(160, a); putarray(160, b); putarray(576, m[0]); putfarray(160, x); putfarray(160, y);
          return 0;
        }}",
        calls.iter().map(|arguments| format!("putint(f({arguments}));")).collect::<String>()
    )
}

fn has_vector_loop(text: &str) -> bool {
    let mut sources = Sources::default();
    let file = sources.add("prog.sy", text.to_owned()).unwrap();
    let mut program = syforth::compile(&mut sources, &file, &Options::default()).unwrap();
    let options =
        RunOptions { dynamic: Dynamic::Always, lists_promotions: true, ..Default::default() };
    let promotions = program.run(&mut &b""[..], &mut Vec::new(), &options).promotions;
    promotions.iter().any(|it| it.code.vector_loops > 0 && it.name == "f")
}

/// Twice, so that `f` is not inlined for its constants alone.
fn check(body: &str, is_vector: bool) {
    let calls = [
        "a, b, m, x, y, 23, 3",
        "a, a, m, x, x, 21, 1",
        "m[1], m[0], m, y, x, 24, 23",
        "b, a, m, x, y, 170, 2",
    ];
    let padding = "int big[300]; big[k] = 0;";
    let text = program(&format!("{padding} {body}"), &calls.map(String::from));
    agreed(&text, b"", 1).unwrap();
    assert_eq!(has_vector_loop(&text), is_vector, "{body}");
}

#[test]
fn loops_over_rows_become_vector_loops() {
    for body in [
        "for (i = 0; i < n; i++) p[i] = p[i] + q[k] * r[k][i];",
        "for (i = 0; i < n; i++) s += p[i] * r[i][k];",
        "for (i = 0; i <= n; i++) r[1][k] += p[i] * q[i * k];",
        "for (i = n; i >= k; i--) if (p[i - k] + 3 > p[i]) p[i] = p[i - k] + 3;",
        "for (i = 0; i < n; i++) { if (p[i] < s) s = p[i]; if (t <= q[i]) t = q[i]; }",
        "for (i = 0; i < n; i++) if (r[0][1] < r[2][i] + r[i][3]) r[0][1] = r[2][i] + r[i][3];",
        "for (i = 0; i < n; i++) own[i] = p[i] / 7 + p[i] % 1000000007 + p[i] / 8 + p[i] % 4 + i;",
        "for (i = 0; i < n; i += 3) s += p[i] * i;",
        "for (i = 0; i != n; i++) { u[i] = -u[i] * z + q[i] / v[i + k]; own[i] = u[i] * 1e7; }",
        "i = 0; while (i < n) { if (i < k) { i = i + 1; continue; } p[i + k] = p[i]; i = i + 1; }",
    ] {
        check(body, true);
    }
}

#[test]
fn loops_whose_turns_depend_on_each_other_do_not() {
    for body in [
        "for (i = 0; i < n; i++) z += u[i];",
        "for (i = 0; i < n; i++) { s += p[i]; q[i] = s; }",
        "for (i = 0; i < n; i++) s = p[i] - s;",
        "for (i = 0; i < n; i++) { s += p[i]; t += s; }",
        "for (i = 0; i < n; i++) if (s < 100) s += q[i];",
        "for (i = 0; i < n; i++) if (p[i] < s) { s = p[i]; t = i; }",
        "for (i = 0; i < n; i++) if (r[0][1] < p[i]) { r[0][1] = p[i]; t = t + 1; }",
        "for (i = 0; i < n; i++) own[b[i] + 6] += 1;",
        "for (i = 0; i < n; i++) p[i] = 100 / q[i];",
        "for (i = 0; i < n; i++) if (q[i] == 6) break;",
    ] {
        check(body, false);
    }
}

#[test]
fn a_subscript_that_wraps_back_into_its_array_faults_on_the_way() {
    // The first turn and the last of the vector loop would both be inside.
    let body = "for (i = 0; i < n; i++) s += p[i * k];";
    let calls = ["a, b, m, x, y, 20, 1", "a, b, m, x, y, 9, 613566757"].map(String::from);
    let (_, ending) = agreed(&program(body, &calls), b"", 1).unwrap();
    assert!(ending.contains("613566757"), "{ending}");
}

struct Generator(TestRng);

impl Generator {
    fn pick<'a>(&mut self, choices: &'a str) -> &'a str {
        let choices: Vec<&str> = choices.split('|').collect();
        choices[self.0.next_u32() as usize % choices.len()]
    }

    fn element(&mut self, arrays: &str) -> String {
        let index =
            self.pick("i|i|i|i|i|i + 1|i + 3|i + 4|i + k|k|2 * i|i * k|n - i|40 - i|j|j + i");
        self.pick(arrays).replace('#', index)
    }

    fn target(&mut self, arrays: &str) -> String {
        format!("{}[{}]", self.pick(arrays), self.pick("i|i|i|i + 1|i + 3|i + 4|i + k|k|n - i"))
    }

    fn int(&mut self, depth: u32) -> String {
        let form = if depth == 0 {
            self.pick("e|e|e|i|k|3|j")
        } else {
            self.pick("e|(# + #)|(# - #)|(# * #)|(# / 3)|(# % 10)|(# / 4)|(# % 2)|(# % 65537)|(# < #)|(# == #)|-(#)|(int) f")
        };
        self.fill(form, depth)
    }

    fn float(&mut self, depth: u32) -> String {
        match self.pick(if depth == 0 { "g|g|z|1.5" } else { "g|+|-|*|/|int" }) {
            "g" => self.element("u[#]|v[#]|x[#]"),
            "int" => format!("(float) {}", self.int(depth - 1)),
            leaf @ ("z" | "1.5") => leaf.to_owned(),
            op => format!("({} {op} {})", self.float(depth - 1), self.float(depth - 1)),
        }
    }

    fn fill(&mut self, form: &str, depth: u32) -> String {
        match form {
            "e" => self.element("p[#]|q[#]|a[#]|own[#]|r[1][#]|r[#][1]"),
            "(int) f" => format!("(int) {}", self.float(depth - 1)),
            _ => form
                .chars()
                .map(|c| if c == '#' { self.int(depth - 1) } else { c.into() })
                .collect(),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.pick(if depth == 0 {
            "=|=|+=|float|sum|max"
        } else {
            "=|+=|float|sum|stored max|if|if float|else"
        }) {
            "float" => format!("{} = {};", self.target("u|v"), self.float(2)),
            "sum" => format!("s {} {};", self.pick("+=|-="), self.int(2)),
            "max" => {
                format!("{{ int w = {}; if (w {} t) t = w; }}", self.int(1), self.pick("<|>="))
            }
            "stored max" => {
                let (element, int) = (self.pick("p[k]|own[2]|r[k][1]"), self.int(1));
                format!(
                    "{{ int w = {int}; if (w {} {element}) {element} = w; }}",
                    self.pick("<|>=")
                )
            }
            "if" => {
                format!("if ({} && {}) {}", self.int(1), self.int(1), self.statement(depth - 1))
            }
            "if float" => {
                format!("if ({} < {}) {}", self.float(1), self.float(0), self.statement(depth - 1))
            }
            "else" => format!(
                "if ({}) {} else {}",
                self.int(1),
                self.statement(0),
                self.statement(depth - 1)
            ),
            op => format!("{} {op} {};", self.target("p|q|a|own|r[1]"), self.int(2)),
        }
    }

    fn program(&mut self) -> String {
        let header = self.pick("i = 0; i < n; i++|i = k; i <= n; i++|i = n; i > 0; i--|i = 1; i < n; i += 2|i = n - 1; i != -1; i--|i = 0; i < n && j < 30; i++");
        let statements: String = self.pick("1|11|111").chars().map(|_| self.statement(2)).collect();
        let step = self.pick("1|k|2");
        let call = |_| {
            let arrays =
                self.pick("a, b, m, x, y|a, a, m, x, x|m[0], m[1], m, y, x|m[2], a, m, x, y");
            format!("{arrays}, {}, {}", self.pick("8|9|17|19|23"), self.pick("0|1|1|2|3|5"))
        };
        let calls: Vec<String> = (0..4).map(call).collect();
        program(&format!("int j = 2; for ({header}) {{ {statements} j += {step}; }}"), &calls)
    }
}

fn generated_loops_agree(seeds: std::ops::Range<u64>) {
    let (count, mut vector_loops) = (seeds.end - seeds.start, 0);
    for seed in seeds {
        let bytes = [seed.to_le_bytes(); 4];
        let text =
            Generator(TestRng::from_seed(RngAlgorithm::ChaCha, bytes.as_flattened())).program();
        agreed(&text, b"", seed).unwrap();
        vector_loops += u64::from(has_vector_loop(&text));
    }
    assert!(vector_loops >= count / 4, "only {vector_loops} of {count} had a vector loop");
}

#[test]
fn some_generated_loops_agree() {
    generated_loops_agree(0..30);
}

#[test]
#[ignore = "takes a minute in a debug build"]
fn many_generated_loops_agree() {
    let count = std::env::var("SYFORTH_SEEDS").map_or(60, |count| count.parse().unwrap());
    generated_loops_agree(30..30 + count);
}
