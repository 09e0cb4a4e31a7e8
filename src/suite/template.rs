//! A user's command line with placeholders for paths. No shell ever sees it.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// The source of the case.
pub const SOURCE: &str = "{src}";
/// What the compiler writes, and the runner runs.
pub const OUTPUT: &str = "{out}";

/// A program and its arguments.
#[derive(Debug, Clone)]
pub struct Template {
    words: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTemplate {
    #[error("the command is empty, or has an unclosed quote")]
    Malformed,
    #[error("`{0}` is not a placeholder; those are {SOURCE} and {OUTPUT}")]
    UnknownPlaceholder(String),
    #[error("`{0}` needs a shell, and the command is run without one; {USE_A_SCRIPT}")]
    NeedsShell(String),
    #[error("a path pasted into `{0}` could be read as code; {USE_A_SCRIPT}")]
    PastesPath(String),
}

const USE_A_SCRIPT: &str = "put the steps in a script that takes the paths as arguments";

impl Template {
    /// Splits `text` into words as a shell would, with quotes and backslashes.
    pub fn parse(text: &str) -> Result<Template, BadTemplate> {
        let words = shlex::split(text).filter(|words| !words.is_empty());
        let words = words.ok_or(BadTemplate::Malformed)?;
        words.iter().try_for_each(|word| check(word))?;
        Ok(Template { words })
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.contains(placeholder))
    }

    pub fn command(&self, source: &Path, output: &Path) -> Command {
        let fill = |word: &String| {
            let mut filled = OsString::new();
            for piece in word.split_inclusive('}') {
                let path = |(placeholder, path)| Some((piece.strip_suffix(placeholder)?, path));
                let found = [(SOURCE, source), (OUTPUT, output)].into_iter().find_map(path);
                let (text, path) = found.unwrap_or((piece, Path::new("")));
                filled.push(text);
                filled.push(path);
            }
            filled
        };
        let mut command = Command::new(fill(&self.words[0]));
        command.args(self.words[1..].iter().map(fill));
        command
    }
}

fn check(word: &str) -> Result<(), BadTemplate> {
    let has_placeholder = word.contains(SOURCE) || word.contains(OUTPUT);
    let is_script = word.contains(|c: char| c.is_whitespace() || ";|&<>`".contains(c));
    let name = word.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    if ["|", "||", "&&", ";", "<"].contains(&word)
        || word.trim_start_matches(['1', '2']).starts_with('>')
    {
        Err(BadTemplate::NeedsShell(word.to_owned()))
    } else if has_placeholder && is_script {
        Err(BadTemplate::PastesPath(word.to_owned()))
    } else if !has_placeholder && name.is_some_and(|name| name.chars().all(char::is_alphabetic)) {
        Err(BadTemplate::UnknownPlaceholder(word.to_owned()))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_one_argument_and_is_not_read_again() {
        let template = Template::parse("'my cc' -S {src} --out={out}.s").unwrap();
        let command = template.command(Path::new("a {out}; $(b).sy"), Path::new("o"));
        assert_eq!(command.get_program(), "my cc");
        assert!(command.get_args().eq(["-S", "a {out}; $(b).sy", "--out=o.s"]));
    }

    #[test]
    fn what_only_a_shell_understands_is_refused() {
        let error = |text| Template::parse(text).unwrap_err();
        assert_eq!(error("cc {src} > {out}"), BadTemplate::NeedsShell(">".into()));
        assert_eq!(error("sh -c 'cc {src}'"), BadTemplate::PastesPath("cc {src}".into()));
        assert_eq!(error("cc {input}"), BadTemplate::UnknownPlaceholder("{input}".into()));
        assert_eq!(error("cc '{src}"), BadTemplate::Malformed);
        assert!(Template::parse(r#"sh -c 'cc "$1" > "$2"' sh {src} {out}"#).is_ok());
    }
}
