//! The dialects of SysY, and what each of them lacks.
//!
//! There is one grammar and one checker, for the union of all dialects. Where they meet a
//! [`Feature`], they ask whether the dialect has it.

/// Which SysY is accepted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Dialect {
    /// SysY 2022 and every extension
    #[default]
    Full,
    /// SysY 2022 exactly
    Sysy2022,
    /// Beihang's course of 2021 to 2023
    Beihang2023,
    /// Beihang's course of 2024: `char`
    Beihang2024,
    /// Beihang's course of 2025: `static`
    Beihang2025,
    /// Beihang's course of 2026: strict types, casts, `switch` and a new library
    Beihang2026,
}

impl Dialect {
    /// The name that `--dialect` takes.
    pub fn name(self) -> &'static str {
        match self {
            Dialect::Full => "full",
            Dialect::Sysy2022 => "sysy2022",
            Dialect::Beihang2023 => "beihang2023",
            Dialect::Beihang2024 => "beihang2024",
            Dialect::Beihang2025 => "beihang2025",
            Dialect::Beihang2026 => "beihang2026",
        }
    }

    #[inline]
    pub fn is_beihang(self) -> bool {
        !matches!(self, Dialect::Full | Dialect::Sysy2022)
    }
}
