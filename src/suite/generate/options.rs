//! What a generated program may use: its dialect's features, less those that are left out.

use std::fmt::{self, Display, Formatter};

use clap::ValueEnum;

use super::random::Random;
use crate::sysy::Dialect;

/// The default is plain SysY 2022.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub dialect: Dialect,
    /// Also `for`, `do`, and comparisons and logic as values.
    pub extensions: bool,
    pub without: Features,
    /// Let `+`, `-` and `*` overflow, which C defines only under `-fwrapv`.
    pub wrapping: bool,
    /// Read numbers and characters.
    pub input: bool,
    /// Write about a hundred lines, and not several hundred.
    pub small: bool,
    /// Write about this many lines, and call each function once: much to compile, little to run.
    pub lines: Option<usize>,
    /// Let a few subscripts leave their arrays, and a few divisors be zero. Most such programs
    /// fault, and none is fit for another compiler.
    pub faults: bool,
    /// Add innermost counted loops over long rows, whose array parameters may overlap.
    /// Their ints wrap, and they need all of SysY 2022.
    pub rows: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            dialect: Dialect::Sysy2022,
            extensions: false,
            without: Features::default(),
            wrapping: false,
            input: false,
            small: false,
            lines: None,
            faults: false,
            rows: false,
        }
    }
}

/// What `--without` can leave out. The comments on the values are their help.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Feature {
    Float,
    Arrays,
    /// Arrays of more than one dimension
    Matrices,
    Globals,
    /// Functions other than `main`; floats go with them
    Calls,
    Recursion,
    Loops,
    /// `break` and `continue`
    Jumps,
    /// `&&` and `||`
    Logic,
    /// A local with the name of an outer variable
    Shadowing,
    /// Hexadecimal and octal integers
    Hex,
    /// Initialisers that leave out items or inner braces
    Partial,
    /// Printing; the exit status is then the only result
    Output,
    /// Comparisons and logic as values, and in parentheses
    Booleans,
    For,
    Do,
    Char,
    Static,
    Casts,
    Switch,
    /// `+=` and its kin
    Compound,
    /// `++` and `--`
    Increments,
}

/// A set of features.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Features(u32);

impl Features {
    pub fn contains(self, feature: Feature) -> bool {
        self.0 & 1 << feature as u32 != 0
    }

    pub fn with(self, feature: Feature) -> Features {
        Features(self.0 | 1 << feature as u32)
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Features {
        features.into_iter().fold(Features::default(), Features::with)
    }
}

impl Options {
    /// The dialect to compile the programs in.
    pub fn accepted_by(self) -> Dialect {
        if self.extensions { Dialect::Full } else { self.dialect }
    }

    /// In these years `for` is the only loop.
    pub fn lacks_while(self) -> bool {
        matches!(self.dialect, Dialect::Beihang2023 | Dialect::Beihang2024 | Dialect::Beihang2025)
    }

    fn dialect_has(self, feature: Feature) -> bool {
        use Dialect::*;
        match feature {
            _ if self.dialect == Full => true,
            Feature::Float | Feature::Hex => self.dialect == Sysy2022,
            Feature::Matrices => matches!(self.dialect, Sysy2022 | Beihang2023),
            Feature::Partial => self.dialect != Beihang2023,
            Feature::For => self.lacks_while(),
            Feature::Char => matches!(self.dialect, Beihang2024 | Beihang2026),
            Feature::Static => matches!(self.dialect, Beihang2025 | Beihang2026),
            Feature::Casts | Feature::Switch => self.dialect == Beihang2026,
            Feature::Booleans | Feature::Do | Feature::Compound | Feature::Increments => false,
            _ => true,
        }
    }

    /// The options for one program among many. Most are small and lack a few features more, so
    /// that a bug which most programs meet does not hide the others.
    pub fn varied(mut self, seed: u64) -> Options {
        let mut random = Random::new(!seed);
        self.small = random.chance(75);
        for &feature in Feature::value_variants() {
            let is_needed = matches!(feature, Feature::Output | Feature::For | Feature::Calls);
            if self.small && !is_needed && self.has(feature) && random.chance(25) {
                self.without = self.without.with(feature);
            }
        }
        self
    }

    /// Whether a program may use a feature.
    pub fn has(self, feature: Feature) -> bool {
        let is_extension = matches!(feature, Feature::For | Feature::Do | Feature::Booleans);
        let has_its_basis = match feature {
            // Two helper functions keep floats small and turn them into ints.
            Feature::Float => self.has(Feature::Calls),
            // Only a cast leads from an int to a char of 2026, or back.
            Feature::Char if self.dialect == Dialect::Beihang2026 => self.has(Feature::Casts),
            Feature::Loops if self.lacks_while() => self.has(Feature::For),
            // Beihang's programs all end with status 0, so they must print.
            Feature::Output if self.dialect.is_beihang() => return true,
            _ => true,
        };
        let is_offered = self.dialect_has(feature) || self.extensions && is_extension;
        is_offered && has_its_basis && !self.without.contains(feature)
    }
}

/// The options as `syforth gen` takes them, each after a space.
impl Display for Options {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.dialect != Dialect::Sysy2022 {
            write!(out, " --dialect {}", self.dialect.name())?;
        }
        let flags = [
            ("extensions", self.extensions),
            ("wrapping", self.wrapping),
            ("input", self.input),
            ("small", self.small),
            ("faults", self.faults),
            ("rows", self.rows),
        ];
        for (flag, _) in flags.into_iter().filter(|&(_, is_set)| is_set) {
            write!(out, " --{flag}")?;
        }
        if let Some(lines) = self.lines {
            write!(out, " --lines {lines}")?;
        }
        let features = Feature::value_variants().iter();
        let left_out: Vec<_> = features.filter(|&&f| self.without.contains(f)).map(name).collect();
        if !left_out.is_empty() {
            write!(out, " --without {}", left_out.join(","))?;
        }
        Ok(())
    }
}

fn name(value: &Feature) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}
