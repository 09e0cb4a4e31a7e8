//! What `test`, `reduce` and `hunt` share: the options for a user's compiler, the folder and
//! threads that it is run with, and the parts of their reports.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use clap::ValueHint;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tempfile::TempDir;

use super::options::DialectOptions;
use super::{Failure, Outcome, signals};
use crate::llvm::DEFAULT_CLANG;
use crate::suite::attempt::Broken;
use crate::suite::case::{Case, Unreadable};
use crate::suite::compiler::Compiler;
use crate::suite::linker::{Linker, Target};
use crate::suite::reduce::oracle::Oracle;
use crate::suite::reference::Reference;
use crate::suite::template::Template;
use crate::suite::{process, tree};
use crate::sysy::Dialect;

// How a user's compiler is run.
#[derive(clap::Args)]
pub struct CompilerOptions {
    /// Test this compiler: `mycc {src} -o {out}`
    #[arg(long, value_name = "COMMAND", value_parser = Template::parse)]
    pub with: Option<Template>,
    /// The compiler makes assembly for this processor: link it, and run it under qemu
    #[arg(long, value_enum, requires = "with")]
    target: Option<Target>,
    /// Link this .c, .o or .a in place of syforth's library; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "with")]
    library: Vec<PathBuf>,
    /// Run what the compiler makes through this command, such as a simulator
    #[arg(long, value_name = "COMMAND", value_parser = Template::parse, requires = "with")]
    runner: Option<Template>,
    /// The clang that links LLVM IR
    #[arg(long, value_name = "PROGRAM", default_value = DEFAULT_CLANG, value_hint = ValueHint::CommandName)]
    pub cc: PathBuf,
    /// Keep the files of failed cases in this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub keep: Option<PathBuf>,
    /// The time limit for compiling a case, and for running it [default: 60; 10 for `hunt`]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// How many cases run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

/// The default of `--timeout`.
pub const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

/// Parses the value of `--timeout`.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

impl CompilerOptions {
    pub fn linker(&self, scratch: &Scratch) -> Outcome<Arc<Linker>> {
        let mut libraries = Vec::new();
        for path in &self.library {
            let found = std::fs::File::open(path).and_then(|_| std::path::absolute(path));
            libraries.push(found.map_err(|cause| Unreadable { path: path.clone(), cause })?);
        }
        Ok(Arc::new(Linker::new(self.cc.clone(), self.target, libraries, scratch.path().into())))
    }

    /// `command`, run as these options say.
    pub fn compiler(&self, command: &Template, linker: &Arc<Linker>) -> Compiler {
        Compiler::new(command.clone(), self.runner.clone(), Arc::clone(linker))
    }

    /// The compiler of `--with`, to be given programs in files of this name.
    pub fn oracle(
        &self,
        reference: Reference,
        file_name: &OsStr,
        usual_timeout: Duration,
        scratch: &Scratch,
    ) -> Outcome<Oracle> {
        Ok(Oracle {
            compiler: self.compiler(self.required()?, &self.linker(scratch)?),
            reference,
            file_name: file_name.into(),
            scratch: scratch.path().into(),
            time_limit: self.timeout.unwrap_or(usual_timeout),
            runs: Default::default(),
        })
    }

    /// The command of `--with`, for a command that cannot do without it.
    fn required(&self) -> Outcome<&Template> {
        self.with.as_ref().ok_or_else(|| {
            Failure::usage("name the compiler to test").help("add `--with './mycc {src} -o {out}'`")
        })
    }

    /// At most `most` threads.
    pub fn pool(&self, most: usize) -> Outcome<ThreadPool> {
        let jobs = self.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let mut builder = ThreadPoolBuilder::new().num_threads(jobs.min(most).max(1));
        // Only a failure of the user's compiler makes us build a tree.
        if self.with.is_some() {
            builder = builder.stack_size(tree::STACK_BYTES);
        }
        builder.build().map_err(Failure::error)
    }

    /// The options that decide a verdict, as they would be typed again.
    pub fn words(&self) -> Vec<String> {
        let shown = |path: &Path| path.display().to_string();
        let mut options = vec![
            ("--with", self.with.as_ref().map(|command| command.text().to_owned())),
            ("--target", self.target.map(|target| target.name().to_owned())),
            ("--runner", self.runner.as_ref().map(|command| command.text().to_owned())),
            ("--timeout", self.timeout.map(|limit| limit.as_secs_f64().to_string())),
        ];
        options.extend(self.library.iter().map(|path| ("--library", Some(shown(path)))));
        if self.cc != Path::new(DEFAULT_CLANG) {
            options.push(("--cc", Some(shown(&self.cc))));
        }
        let given = options.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?]));
        given.flatten().collect()
    }
}

/// The command that tests one case with these options, for a shell.
pub fn repeat_command(case: &Case, options: &[String]) -> String {
    let case = case.argument().display().to_string();
    let words = ["syforth", "test", &case].into_iter().chain(options.iter().map(String::as_str));
    // `--name=value` needs no quotes, though shlex would add them.
    let quote = |word: &str| {
        if word.chars().all(|c| c.is_alphanumeric() || "-_=./".contains(c)) {
            word.to_owned()
        } else {
            shlex::try_quote(word).unwrap_or_default().into_owned()
        }
    };
    words.map(quote).collect::<Vec<_>>().join(" ")
}

/// The lines that explain a verdict, as they stand under it.
pub fn indented(details: &str) -> String {
    details.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
}

/// A bar that counts cases on a terminal, and is cleared when it is dropped.
pub fn progress_bar(cases: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {wide_msg}");
    let bar = ProgressBar::new(cases).with_style(style.expect("it is well formed"));
    bar.with_finish(ProgressFinish::AndClear)
}

/// A temporary folder. If a signal ends the process, the programs that we started are ended
/// first, and then the folder is removed.
pub struct Scratch {
    folder: TempDir,
    _guards: [signals::Cleanup; 2],
}

impl Scratch {
    pub fn new() -> Outcome<Scratch> {
        let made = signals::temporary(|| tempfile::Builder::new().prefix("syforth-test").tempdir());
        let (folder, removal) = made
            .map_err(|error| Failure::error(format!("cannot make a temporary folder: {error}")))?;
        Ok(Scratch { folder, _guards: [removal, signals::before_ending(process::end_all)] })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// From now on Ctrl-C ends the programs that we started, and leaves us to say what we have.
pub fn wind_up_on_interrupt() -> Outcome<()> {
    let flag = Arc::new(AtomicBool::new(false));
    signals::interrupt_sets(Arc::clone(&flag)).map_err(Failure::error)?;
    let watch = move || {
        while !flag.load(Ordering::Relaxed) {
            thread::sleep(Duration::from_millis(20));
        }
        process::end_all();
    };
    thread::Builder::new().spawn(watch).map(drop).map_err(Failure::error)
}

impl From<Broken> for Failure {
    fn from(broken: Broken) -> Failure {
        // What a signal cut short is no error to report.
        signals::give_way();
        match &broken {
            Broken::Command(..) => Failure::error(&broken)
                .help("name a program on PATH, or give its path, such as `./mycc`"),
            Broken::Tool { help, .. } => Failure::error(&broken).help(help),
            Broken::Scratch(_) | Broken::Interrupted => Failure::error(broken),
        }
    }
}

impl DialectOptions {
    /// These options, as they would be typed again.
    pub fn words_to_repeat(&self) -> Vec<String> {
        let mut words: Vec<_> =
            self.words.iter().map(|path| format!("--words={}", path.display())).collect();
        if self.dialect() != Dialect::Full {
            words.push(format!("--dialect={}", self.dialect().name()));
        }
        words
    }
}
