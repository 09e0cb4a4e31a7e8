//! Counts how often each pair of neighbouring instructions runs, to choose which to fuse.
//!
//! ```sh
//! cargo run --release --example pairs -- FOLDER...
//! ```
//!
//! A program is optimised as `run` would, and a copy of it counts the way out of each block.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs, io};

use syforth::Options;
use syforth::internal::{Code, Config, Console, STACK_BYTES, list_dispatches, run};
use syforth::ir::*;
use syforth::source::{self, Sources, Span};

/// The speed of a program that dispatches less often than this does not matter.
const LEAST_DISPATCHES: u64 = 100_000;
/// A pair is hot in a program if fusing it would save this share of the dispatches.
const HOT: f64 = 0.01;
const PAIRS_SHOWN: usize = 100;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Pair = [String; 2];

fn main() -> Outcome<()> {
    let mut shares = HashMap::<Pair, Vec<f64>>::new();
    let (mut programs, mut logarithms) = (0, 0.0);
    for entry in env::args().skip(1).flat_map(walkdir::WalkDir::new) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "sy")
            && let Some((dispatches @ LEAST_DISPATCHES.., pairs)) = profile(&path)?
        {
            (programs, logarithms) = (programs + 1, logarithms + (dispatches as f64).ln());
            for (pair, count) in pairs {
                shares.entry(pair).or_default().push(count as f64 / dispatches as f64);
            }
        }
    }
    let programs = f64::from(programs);
    let mean = (logarithms / programs).exp();
    println!("{programs} programs, with a geometric mean of {mean:.0} dispatches\n");
    println!("hot in   saves  pair");
    let row = |(pair, shares): (Pair, Vec<f64>)| {
        let hot = shares.iter().filter(|&&share| share >= HOT).count();
        (hot, 100.0 * shares.iter().sum::<f64>() / programs, pair)
    };
    let mut rows: Vec<_> = shares.into_iter().map(row).collect();
    rows.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    for (hot, saves, [first, second]) in rows.into_iter().take(PAIRS_SHOWN) {
        println!("{hot:>6}  {saves:>5.2}%  {first}  ;  {second}");
    }
    Ok(())
}

/// All the dispatches of a program, and those of each pair. None if it is refused or faults.
fn profile(path: &Path) -> Outcome<Option<(u64, HashMap<Pair, u64>)>> {
    let mut sources = Sources::default();
    let file = sources.add("program", source::decode(&fs::read(path)?))?;
    let options = Options { readable: true, ..Options::default() };
    let Ok(program) = syforth::compile(&mut sources, &file, &options) else { return Ok(None) };
    let module = program.into_module();
    let input = fs::read(path.with_extension("in")).unwrap_or_default();
    let Some(counts) = count_exits(module.clone(), &sources, &input) else { return Ok(None) };

    let (mut dispatches, mut pairs, mut counts) = (0, HashMap::new(), counts.as_chunks().0);
    for (func, function) in &module.functions {
        let exits: &[[u32; 2]] = counts.split_off(..function.blocks.len()).unwrap_or_default();
        let mut before: Option<String> = None;
        for dispatch in list_dispatches(&module, func) {
            let [yes, no] = exits[dispatch.block.as_u32() as usize].map(u64::from);
            let count = match (function.terminator(dispatch.block), dispatch.jumps_to) {
                (Terminator::Branch(_, first, _), Some(to)) => [no, yes][usize::from(to == first)],
                _ => yes + no,
            };
            dispatches += count;
            if let Some(first) = before.replace(dispatch.shape.clone())
                && dispatch.may_be_fused
            {
                *pairs.entry([first, dispatch.shape]).or_default() += count;
            }
        }
    }
    Ok(Some((dispatches, pairs)))
}

/// For each block of each function, how often it was left by its first arm and by its second.
fn count_exits(mut module: Module, sources: &Sources, mut input: &[u8]) -> Option<Vec<u32>> {
    let length = module.functions.values().map(|function| 2 * function.blocks.len() as u32).sum();
    let variable =
        Variable { dims: [length].into(), ..Variable::scalar(None, Type::Int, Span::NONE) };
    let counters = module.globals.push(GlobalData { variable, init: Vec::new() });
    let params = &[Type::IntPointer];
    let report =
        module.imports.push(ImportData { name: "report", params, variadic: false, result: None });
    let mut first = 0;
    for (func, function) in &mut module.functions {
        let base = function.add(Op::GlobalArray(Type::Int, counters), Span::NONE);
        for block in function.layout.clone() {
            count_exit(function, block, base, first + 2 * block.as_u32());
            if Some(func) == module.main
                && matches!(function.terminator(block), Terminator::Return(_))
            {
                let args = function.add_args(&[base]);
                append(
                    function,
                    block,
                    Op::Call { callee: Callee::Import(report), args, result: None },
                );
            }
        }
        first += 2 * function.blocks.len() as u32;
    }
    let (mut counts, mut output) = (Vec::new(), io::sink());
    let console = Console::new(&mut input, &mut output);
    let code = Code::new(Config { frame_bytes: STACK_BYTES, ..Config::default() });
    let run = run(&module, sources, console, code, |process, _| {
        counts = process.machine.array_argument(0).elements.to_vec();
        Ok(())
    });
    run.ending.ok().map(|_| counts)
}

/// Ends a block with `base[counter + arm] += 1`.
fn count_exit(function: &mut Function, block: Block, base: Value, counter: u32) {
    let [zero, one, mut index] =
        [0, 1, counter as i32].map(|int| function.add(Op::Const(Const::Int(int)), Span::NONE));
    if let Terminator::Branch(test, ..) = function.terminator(block) {
        let arm = append(function, block, Op::Compare(Relation::Eq, Type::Int, test, zero));
        index = append(function, block, Op::Binary(BinOp::Add, Type::Int, arm, index));
    }
    let element =
        append(function, block, Op::Element { ty: Type::IntPointer, base, index, stride: 1 });
    let count = append(function, block, Op::Load(Type::Int, Place::Element(element)));
    let count = append(function, block, Op::Binary(BinOp::Add, Type::Int, count, one));
    append(function, block, Op::Store(Place::Element(element), count));
}

fn append(function: &mut Function, block: Block, op: Op) -> Value {
    let value = function.add(op, Span::NONE);
    function.append(block, value);
    value
}
