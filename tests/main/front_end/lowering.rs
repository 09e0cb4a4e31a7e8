//! The IR and the tree that each construct gives.

use insta::assert_snapshot;
use syforth::sysy::{Lowering, Options};

use super::compile;

const BRANCHES: &str = "
int choose(int a, int b) { if (a && !b || a > 9) return 1; else return a || b; }
void loops(int n) {
  while (n) { if (n == 3) break; n = n - 1; }
  do { if (n) continue; } while (n < 0);
  for (int i = 0; i < n; i = i + 1) putint(i);
}
int main() {}";

const DATA: &str = "
const int N = 2, T[N][N] = {{1}, 3, 4};
float scale = 1 / 2.0;
float at(float rows[][N], int i) { return -rows[i][T[0][0]] * scale; }
int main() {
  float m[N][N] = {{1}, {0, scale}};
  int unset, whole = at(m, 1);
  putf(\"%d\\n\", !whole);
  return unset;
}";

fn ir(source: &str, lowering: Lowering) -> String {
    compile(source, &Options { lowering, ..Options::default() }).0.module.unwrap().to_string()
}

#[test]
fn branches_in_a_single_pass() {
    assert_snapshot!(ir(BRANCHES, Lowering::SinglePass));
}

#[test]
fn branches_from_a_tree() {
    assert_snapshot!(ir(BRANCHES, Lowering::Ast));
}

#[test]
fn straight_line_code_is_the_same_in_both() {
    assert_eq!(ir(DATA, Lowering::Ast), ir(DATA, Lowering::SinglePass));
    assert_snapshot!(ir(DATA, Lowering::SinglePass));
}

#[test]
fn trees() {
    let options = Options { lowering: Lowering::Ast, tree: true, ..Options::default() };
    assert_snapshot!([BRANCHES, DATA].map(|source| compile(source, &options).0.tree).join("\n"));
}

#[test]
fn only_the_single_pass_backpatches() {
    let counts = |lowering| {
        let statistics =
            compile(BRANCHES, &Options { lowering, statistics: true, ..Options::default() })
                .0
                .statistics;
        statistics.values().map(|it| (it.backpatches, it.deepest_stack)).collect::<Vec<_>>()
    };
    assert_eq!(counts(Lowering::SinglePass), [(7, 4), (7, 6), (0, 1)]);
    assert_eq!(counts(Lowering::Ast), [(0, 0); 3]);
}

#[test]
fn mirroring_reverses_every_order_that_c_leaves_open() {
    let source = "int main() {
        int v[2] = {getint(), getch()};
        v[getint()] = getch();
        putarray(getint() - getch(), v);
        return 0;
    }";
    let reads = |mirrored| {
        let module = compile(source, &Options { mirrored, ..Options::default() }).0.module.unwrap();
        let text = module.to_string();
        text.split("get").skip(1).map(|rest| rest[..1].to_owned()).collect::<String>()
    };
    assert_eq!(reads(None), "icicic");
    assert_eq!(reads(Some(syforth::source::Span { start: 0, end: u32::MAX })), "cicici");
}
