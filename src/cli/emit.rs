//! `syforth emit`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ValueEnum, ValueHint};

use super::options::{CompileOptions, FunctionOption, LanguageOption, OptimizeOption};
use super::output::OutputOption;
use super::program::{SysyFile, refuse};
use super::{Failure, Outcome, forth, input};
use crate::inspect::graph::{self, Budget, Graph};
use crate::ir::{Func, Module, Printer};
use crate::optimize::{Target, optimize};
use crate::source::Sources;
use crate::threaded::NewCode;
use crate::{llvm, sysy, threaded};

#[derive(clap::Args)]
pub struct Args {
    form: Form,
    /// A SysY program, or a Forth one, which is run
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    optimize: OptimizeOption<false>,
    /// With `ir`: optimise, and show the IR after each pass that changes it
    #[arg(long)]
    passes: bool,
    /// With `threaded`: the code as a run starts it, or as it becomes once it is hot
    #[arg(long, value_enum)]
    tier: Option<Tier>,
    /// With `cfg`: the kind of picture [default: svg for `-o NAME.svg`, else dot]
    #[arg(long, value_enum)]
    format: Option<Picture>,
    #[command(flatten)]
    function: FunctionOption,
    #[command(flatten)]
    language: LanguageOption,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    /// Basic blocks
    Ir,
    /// Threaded code, under its source lines
    Threaded,
    /// LLVM IR, for LLVM 14 and later
    Llvm,
    /// The syntax tree of the AST lowering
    Ast,
    /// The control-flow graph, as DOT or SVG
    Cfg,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Picture {
    /// For Graphviz
    Dot,
    /// Laid out by syforth
    Svg,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Tier {
    /// Plain threaded code, with counters
    First,
    /// Optimised threaded code, as with `--dynamic never`
    Optimized,
    /// Machine code
    Machine,
}

/// A compiled program, and the part of it to show.
struct Subject {
    sources: Sources,
    module: Module,
    functions: Vec<Func>,
    /// Whether that part is a whole SysY program, with its globals.
    whole: bool,
}

pub fn main(args: Args) -> Outcome {
    if args.passes && args.form != Form::Ir {
        return Err(Failure::usage("`--passes` goes only with `emit ir`"));
    }
    if args.format.is_some() && args.form != Form::Cfg {
        return Err(Failure::usage("`--format` goes only with `emit cfg`"));
    }
    if args.tier.is_some() && args.form != Form::Threaded {
        return Err(Failure::usage("`--tier` goes only with `emit threaded`"));
    }
    match args.form {
        Form::Ir => ir(&args),
        Form::Threaded => threaded_code(&args),
        Form::Llvm => llvm_ir(&args),
        Form::Ast => tree(&args),
        Form::Cfg => cfg(&args),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn ir(args: &Args) -> Outcome<()> {
    let Subject { sources, mut module, functions, whole } = subject(args)?;
    let text = |module: &Module| {
        if whole {
            return module.to_string();
        }
        let print = |&func: &Func| Printer::new(module, &module.functions[func]).to_string();
        functions.iter().map(print).collect::<Vec<_>>().join("\n")
    };
    if args.passes {
        return args.output.write(&sources, |out| pass_by_pass(out, &mut module, text));
    }
    args.output.write(&sources, |out| out.write_all(text(&module).as_bytes()))
}

/// Optimises `module`, and writes its `text` after each pass that changes that.
fn pass_by_pass(
    out: &mut dyn Write,
    module: &mut Module,
    text: impl Fn(&Module) -> String,
) -> io::Result<()> {
    let mut before = text(module);
    let mut written = write!(out, "; as lowered\n{before}");
    let mut watch = |pass: &str, module: &Module| {
        if written.is_ok()
            && let after = text(module)
            && after != before
        {
            written = write!(out, "\n; after {pass}\n{after}");
            before = after;
        }
    };
    optimize(module, Target::Threaded, Some(&mut watch));
    written
}

fn threaded_code(args: &Args) -> Outcome<()> {
    let Subject { sources, module, functions, .. } = subject(args)?;
    let each = |list: fn(&Module, Func, &Sources) -> String| {
        functions.iter().map(|&func| list(&module, func, &sources)).collect()
    };
    let listings: Vec<String> = match args.tier {
        None | Some(Tier::Optimized) => each(threaded::disassemble),
        Some(Tier::First) => each(threaded::disassemble_first),
        Some(Tier::Machine) => machine_code(&module, &functions)?,
    };
    args.output.write(&sources, |out| out.write_all(listings.join("\n").as_bytes()))
}

fn machine_code(module: &Module, functions: &[Func]) -> Outcome<Vec<String>> {
    let codes = threaded::machine_code(module, functions).map_err(Failure::error)?;
    let list = |(&func, code): (&Func, Option<NewCode>)| {
        let name = &module.names[module.functions[func].name];
        match code {
            Some(code) => format!("{name}: {code}\n{}", code.listing),
            None => format!("{name}: stays as it starts\n"),
        }
    };
    Ok(functions.iter().zip(codes).map(list).collect())
}

fn llvm_ir(args: &Args) -> Outcome<()> {
    if args.language.is_forth(&args.file) {
        return Err(Failure::usage("Forth has no LLVM IR").help("try `emit ir`"));
    }
    let Subject { sources, module, functions, whole } = subject(args)?;
    let text = if whole {
        llvm::text(&module, &sources)
    } else {
        llvm::function_text(&module, &sources, functions[0])
    };
    let text = text.map_err(Failure::error)?;
    args.output.write(&sources, |out| out.write_all(text.as_bytes()))
}

fn tree(args: &Args) -> Outcome<()> {
    if args.language.is_forth(&args.file) {
        return Err(Failure::usage("Forth has no syntax tree").help("try `emit ir`"));
    }
    if args.function.name.is_some() {
        return Err(Failure::usage("`emit ast` shows the whole tree, and takes no `--function`"));
    }
    let mut source = SysyFile::read(&args.file, &args.compile)?;
    source.options.front_end.lowering = sysy::Lowering::Ast;
    source.options.front_end.tree = true;
    let compilation = source.observe();
    if compilation.module.is_none() {
        return Err(refuse(&compilation.diagnostics, &source.sources));
    }
    args.output.write(&source.sources, |out| out.write_all(compilation.tree.as_bytes()))
}

fn cfg(args: &Args) -> Outcome<()> {
    let Subject { sources, module, functions, .. } = subject(args)?;
    let graphs = functions.iter().map(|&func| Graph::of_ir(&module, &module.functions[func]));
    let extension = args.output.path().and_then(|path| path.extension());
    let is_svg_file = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    if args.format.map_or(!is_svg_file, |format| format == Picture::Dot) {
        return args.output.write(&sources, |out| graph::write_dot(out, graphs));
    }
    let svg = graph::svg(&graphs.collect::<Vec<_>>(), true, &mut Budget::default())?;
    args.output.write(&sources, |out| writeln!(out, "{svg}"))
}

/// Compiles the file, and optimises it if that is not to be watched.
fn subject(args: &Args) -> Outcome<Subject> {
    let optimizes = args.tier.is_some() || (args.optimize.is_on() && !args.passes);
    let mut subject = if args.language.is_forth(&args.file) {
        let mut sources = Sources::default();
        let file = input::read(&mut sources, &args.file)?;
        let (module, functions) = forth::compile(&mut sources, &file, optimizes)?;
        Subject { sources, module, functions, whole: false }
    } else {
        let mut source = SysyFile::read(&args.file, &args.compile)?;
        let module = source.compile()?.into_module();
        let functions = module.functions.keys().collect();
        Subject { sources: source.sources, module, functions, whole: true }
    };
    // A run starts from the IR as it was lowered, and optimises only then.
    if optimizes && !matches!(args.tier, Some(Tier::First | Tier::Machine)) {
        optimize(&mut subject.module, Target::Threaded, None);
    }
    if let Some(func) = args.function.find(&subject.module)? {
        (subject.functions, subject.whole) = (vec![func], false);
    }
    Ok(subject)
}
