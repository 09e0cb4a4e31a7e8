//! Seeded properties of the lattices, the solver and the analyses.

use std::fmt::Debug;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use syforth::analysis::{Analysis, Available, Constants, Dominance, Flat, Lattice, Liveness};
use syforth::analysis::{Map, Must, Reaching, Rounds, Set, solve};
use syforth::internal::{Code, Config, Console, STACK_BYTES, generate};
use syforth::ir::{
    BinOp, Cfg, Const, Dominators, Function, Module, Op, Relation, Terminator, Type,
};
use syforth::source::{Sources, Span};
use syforth::{internal, sysy};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Two words, so that a set's last word is part empty.
fn set() -> impl Strategy<Value = Set> {
    vec(any::<bool>(), 70).prop_map(|bits| {
        let mut set = Set::with_capacity(bits.len());
        bits.into_iter().enumerate().for_each(|(at, bit)| set.set(at, bit));
        set
    })
}

fn flat() -> impl Strategy<Value = Flat<u8>> {
    prop_oneof![Just(Flat::Bottom), (0..3u8).prop_map(Flat::Just), Just(Flat::Top)]
}

fn map() -> impl Strategy<Value = Map<Flat<u8>>> {
    vec(flat(), 3).prop_map(|values| Map(values.into()))
}

fn joined<L: Lattice>(a: &L, b: &L) -> L {
    let mut both = a.clone();
    assert_eq!(both.join(b), both != *a, "`join` says whether it moved");
    both
}

fn obeys_the_laws<L: Lattice + Debug>(bottom: L, elements: &[L]) {
    for [a, b, c] in elements.array_windows() {
        assert_eq!(joined(a, a), *a);
        assert_eq!(joined(a, b), joined(b, a));
        assert_eq!(joined(&joined(a, b), c), joined(a, &joined(b, c)));
        assert_eq!(joined(&bottom, a), *a);
        assert!(a.is_at_most(&joined(a, b)));
        assert_eq!(a.is_at_most(b) && b.is_at_most(a), a == b);
    }
    let mut rising = bottom.clone();
    assert!(elements.iter().filter(|element| rising.join(element)).count() <= bottom.height());
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn sets_are_lattices(sets in vec(set(), 8)) {
        obeys_the_laws(Set::with_capacity(70), &sets);
        obeys_the_laws(Must::all(70), &sets.into_iter().map(Must).collect::<Vec<_>>());
    }

    #[test]
    fn flats_and_maps_are_lattices(flats in vec(flat(), 8), maps in vec(map(), 12)) {
        obeys_the_laws(Flat::Bottom, &flats);
        obeys_the_laws(Map::filled(3, Flat::Bottom), &maps);
    }

    #[test]
    fn products_are_lattices(pairs in vec((any::<bool>(), map()), 12)) {
        obeys_the_laws((false, Map::filled(3, Flat::Bottom)), &pairs);
    }
}

fn generated(seed: u64) -> (Sources, Module) {
    let options = generate::Options { extensions: seed.is_multiple_of(2), ..Default::default() };
    let mut sources = Sources::default();
    let file = sources.add("prog.sy", generate::program(seed, options)).unwrap();
    let module = sysy::compile(&mut sources, &file, &Default::default()).module.unwrap();
    (sources, module)
}

/// Runs a generic check on each of the five analyses of each function.
macro_rules! for_every_analysis {
    ($seed:expr, $check:ident) => {
        for function in generated($seed).1.functions.values() {
            let cfg = Cfg::new(function);
            $check(&Liveness::new(function), function, &cfg);
            $check(&Reaching::new(function), function, &cfg);
            $check(&Available::new(function), function, &cfg);
            $check(&Constants::new(function), function, &cfg);
            $check(&Dominance(&cfg), function, &cfg);
        }
    };
}

fn both_ways_agree<A: Analysis<Fact: Debug>>(analysis: &A, function: &Function, cfg: &Cfg) {
    let rounds: Vec<_> = Rounds::new(analysis, function, cfg).collect();
    assert_eq!(rounds.last(), Some(&solve(analysis, function, cfg)));
    assert!(rounds.len() <= Rounds::bound(analysis, cfg));
}

/// Tries each block on the facts of other blocks and rounds, and on their joins.
fn is_monotone<A: Analysis>(analysis: &A, function: &Function, cfg: &Cfg) {
    let mut facts = vec![analysis.bottom(), analysis.boundary(function)];
    for round in Rounds::new(analysis, function, cfg) {
        facts.extend(cfg.order().iter().map(|&block| round.at_start(block).clone()));
    }
    for (place, &block) in cfg.order().iter().enumerate() {
        for pick in [0, 1, 7 * place + 2, 13 * place + 3] {
            let mut low = facts[pick % facts.len()].clone();
            let mut high = joined(&low, &facts[(31 * pick + place) % facts.len()]);
            let exits = |fact| analysis.exit(function, block, fact).successors();
            assert!(exits(&low).all(|to| exits(&high).any(|also| also == to)));
            analysis.transfer(function, block, &mut low);
            analysis.transfer(function, block, &mut high);
            assert!(low.is_at_most(&high));
        }
    }
}

/// Makes a function fault wherever the analysis is wrong. `claim` may falsify what it says.
fn assert_constants(function: &mut Function, claim: impl Fn(Const) -> Const) {
    let original = function.clone();
    let (cfg, constants) = (Cfg::new(&original), Constants::new(&original));
    let solution = solve(&constants, &original, &cfg);
    for &block in cfg.order() {
        let (reached, mut held) = solution.at_start(block).clone();
        if !reached {
            function.blocks[block].terminator = Terminator::Unreachable;
            continue;
        }
        let known = constants.evaluate(&original, block, &mut held);
        let mut insts = Vec::new();
        for &inst in original.insts(block) {
            insts.push(inst);
            if let Flat::Just(number) = known.get(inst) {
                let claimed = function.add(Op::Const(claim(number)), Span::NONE);
                let holds =
                    function.add(Op::Compare(Relation::Eq, number.ty(), inst, claimed), Span::NONE);
                insts.extend([
                    holds,
                    function.add(Op::Binary(BinOp::Div, Type::Int, holds, holds), Span::NONE),
                ]);
            }
        }
        function.set_insts(block, &insts);
    }
}

fn runs_with_claims(seed: u64, claim: fn(Const) -> Const) -> bool {
    let (sources, mut module) = generated(seed);
    module.functions.values_mut().for_each(|function| assert_constants(function, claim));
    let (mut input, mut output) = (std::io::empty(), std::io::sink());
    let console = Console::new(&mut input, &mut output);
    let code = Code::new(Config { frame_bytes: STACK_BYTES, ..Config::default() });
    internal::run(&module, &sources, console, code, |_, _| Ok(())).ending.is_ok()
}

#[test]
fn a_wrong_constant_would_be_noticed() {
    assert!((0..8).any(|seed| !runs_with_claims(seed, |number| Const::zero(number.ty()))));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_worklist_reaches_the_fixed_point_of_plain_rounds(seed: u64) {
        for_every_analysis!(seed, both_ways_agree);
    }

    #[test]
    fn transfer_functions_are_monotone(seed: u64) {
        for_every_analysis!(seed, is_monotone);
    }

    #[test]
    fn computed_constants_agree_with_real_runs(seed: u64) {
        assert!(runs_with_claims(seed, |number| number));
    }

    #[test]
    fn dominance_agrees_with_the_dominator_tree(seed: u64) {
        for function in generated(seed).1.functions.values() {
            let cfg = Cfg::new(function);
            let (sets, tree) = (solve(&Dominance(&cfg), function, &cfg), Dominators::new(&cfg));
            for (&above, &below) in cfg.order().iter().flat_map(|a| cfg.order().iter().map(move |b| (a, b))) {
                assert_eq!(sets.at_end(below).0[cfg.rank(above)], tree.dominates(above, below));
            }
        }
    }
}
