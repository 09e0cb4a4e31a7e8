//! The derivations that the checker records.

use syforth::source::Sources;
use syforth::sysy::derivation::{Derivations, Judgment};
use syforth::sysy::{Lowering, Options};

use super::compile;

/// A line for each judgment, conclusions first, which must be the same under both lowerings.
fn outline(source: &str) -> String {
    let [single_pass, ast] = [Lowering::SinglePass, Lowering::Ast].map(|lowering| {
        let (compilation, sources) =
            compile(source, &Options { lowering, derivations: true, ..Options::default() });
        let derivations = &compilation.derivations;
        derivations
            .roots
            .iter()
            .map(|&root| lines(derivations, root, &sources, 0))
            .collect::<String>()
    });
    assert_eq!(single_pass, ast);
    single_pass
}

fn lines(all: &Derivations, judgment: Judgment, sources: &Sources, depth: usize) -> String {
    let it = &all.judgments[judgment];
    let context: Vec<_> =
        all.context(it.context).map(|it| all.assumptions[it].name.as_str()).collect();
    let subject = sources.text(it.subject).lines().next().unwrap_or("");
    let mut line =
        format!("{}{:?}: {} ⊢ {subject}", "  ".repeat(depth), it.rule, context.join(" "));
    line.extend(it.ty.iter().map(|ty| format!(" : {ty}")));
    line.extend(it.condition.iter().map(|condition| format!("   if {condition}")));
    line.extend(
        it.extends
            .map(|new| &all.assumptions[new])
            .map(|new| format!("   adds {} : {}", new.name, new.ty)),
    );
    line.extend(it.failure.iter().map(|failure| format!("   FAILS: {}", failure.reason)));
    let premises = it.premises.iter().map(|&premise| lines(all, premise, sources, depth + 1));
    line + "\n" + &premises.collect::<String>()
}

#[test]
fn a_well_typed_program() {
    insta::assert_snapshot!(outline(
        "const int n = 2;
        int main() {
          float v[n] = {1}, y;
          while (n && !y) {
            if (v[0] < n) break; else putint(n * y);
          }
          y = -n % 2;
          return y;
        }"
    ));
}

#[test]
fn an_ill_typed_program_shows_the_path_to_each_failure() {
    insta::assert_snapshot!(outline(
        "int main() {
          int m[1][2];
          if (m[0]) m[0][0] = 1 + z;
          return later(m);
        }
        int later(int r[][3]) { return 0; }"
    ));
}
