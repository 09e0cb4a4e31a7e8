//! The options that several commands share. Each is a group to `#[command(flatten)]`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use super::failure::{Failure, Outcome};
use super::input;
use crate::diagnostic::closest;
use crate::ir::{Func, Module};
use crate::program::Checking;
use crate::suite::case;
use crate::sysy::{Dialect, Lowering};
use crate::threaded::Dynamic;

// `--lowering`, `--words` and `--dialect`: how SysY is compiled.
#[derive(Debug, Default, Clone, Args)]
pub struct CompileOptions {
    /// How SysY becomes IR
    #[arg(long, value_enum, default_value_t)]
    pub lowering: Lowering,
    #[command(flatten)]
    pub dialect: DialectOptions,
}

// `--words` and `--dialect`: which SysY is accepted.
#[derive(Debug, Default, Clone, Args)]
pub struct DialectOptions {
    /// Load more control words first; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub words: Vec<PathBuf>,
    /// Accept only what this course or standard has
    #[arg(long = "dialect", value_name = "NAME", env = "SYFORTH_DIALECT")]
    #[arg(value_enum, default_value_t)]
    named: Dialect,
    /// Accept SysY 2022 exactly, whatever dialect is named
    #[arg(long)]
    strict: bool,
}

impl DialectOptions {
    pub fn dialect(&self) -> Dialect {
        if self.strict { Dialect::Sysy2022 } else { self.named }
    }
}

// `-O0` and `-O1`. `DEFAULT` is whether a command optimises when it is given neither.
#[derive(Debug, Clone, Copy, Args)]
pub struct OptimizeOption<const DEFAULT: bool> {
    /// Optimise (1) or not (0)
    #[arg(
        short = 'O',
        value_name = "LEVEL",
        value_parser = clap::value_parser!(u8).range(0..=1),
        default_value = if DEFAULT { "1" } else { "0" },
        overrides_with = "level",
    )]
    level: u8,
}

impl<const DEFAULT: bool> OptimizeOption<DEFAULT> {
    pub fn is_on(self) -> bool {
        self.level > 0
    }
}

// `--dynamic`.
#[derive(Debug, Clone, Copy, Args)]
pub struct DynamicOption {
    /// Which threaded code becomes machine code; -O0 implies never
    #[arg(long, value_name = "WHEN", value_enum, default_value_t, overrides_with = "dynamic")]
    dynamic: Dynamic,
}

impl DynamicOption {
    pub fn get(self) -> Dynamic {
        self.dynamic
    }

    /// The option as another syforth takes it.
    pub fn argument(self) -> String {
        let value = self.dynamic.to_possible_value().expect("the option takes no hidden value");
        format!("--dynamic={}", value.get_name())
    }
}

// `--checked` and `--overflow`.
#[derive(Debug, Clone, Copy, Args)]
pub struct CheckedOptions {
    /// Stop at any undefined behaviour
    #[arg(long)]
    checked: bool,
    /// As --checked, and stop too where an int would wrap
    #[arg(long)]
    pub overflow: bool,
}

impl CheckedOptions {
    pub fn is_on(self) -> bool {
        self.checked || self.overflow
    }

    pub fn checking(self) -> Checking {
        match (self.overflow, self.checked) {
            (true, _) => Checking::Overflow,
            (false, true) => Checking::Undefined,
            (false, false) => Checking::Usual,
        }
    }
}

// `--format`.
#[derive(Debug, Clone, Copy, Args)]
pub struct FormatOption {
    /// Text for people, or one JSON document
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl FormatOption {
    pub fn is_json(self) -> bool {
        self.format == Format::Json
    }
}

// `--function`.
#[derive(Debug, Clone, Args)]
pub struct FunctionOption {
    /// Show only this function
    #[arg(long = "function", value_name = "NAME")]
    pub name: Option<String>,
}

impl FunctionOption {
    /// The function that was named, if one was.
    pub fn find(&self, module: &Module) -> Outcome<Option<Func>> {
        let Some(name) = &self.name else { return Ok(None) };
        let names = module.functions.values().map(|function| &module.names[function.name]);
        module.function_named(name).map(Some).ok_or_else(|| self.unknown(names))
    }

    /// The failure for a name that is none of `names`.
    pub fn unknown<'a>(&self, names: impl Iterator<Item = &'a str>) -> Failure {
        let name = self.name.as_deref().unwrap_or_default();
        let failure = Failure::usage(format!("the program has no function `{name}`"));
        match closest(name, names) {
            Some(meant) => failure.help(format!("did you mean `{meant}`?")),
            None => failure,
        }
    }

    /// The function that was named, or else all of them.
    pub fn select(&self, module: &Module) -> Outcome<Vec<Func>> {
        Ok(self.find(module)?.map_or_else(|| module.functions.keys().collect(), |func| vec![func]))
    }
}

// `--language`.
#[derive(Debug, Clone, Copy, Args)]
pub struct LanguageOption {
    /// The source's language [default: forth for .fs .fth .fr .4th .f or a #! line, else sysy]
    #[arg(long, value_enum)]
    language: Option<Language>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Language {
    Sysy,
    Forth,
}

impl LanguageOption {
    /// Goes by what was asked for, or else by the file's name and its first line.
    pub fn is_forth(self, path: &Path) -> bool {
        match self.language {
            Some(language) => language == Language::Forth,
            None => case::is_forth(path) || input::is_script(path),
        }
    }
}
