//! A user's command line with placeholders for paths. No shell ever sees it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The source of the case.
pub const SOURCE: &str = "{src}";
/// What the compiler writes, and the runner runs.
pub const OUTPUT: &str = "{out}";

/// A program and its arguments.
#[derive(Debug, Clone)]
pub struct Template {
    /// As the user wrote it.
    text: String,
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
    /// Splits `text` into words as a shell would, but that a Windows path keeps its backslashes.
    pub fn parse(text: &str) -> Result<Template, BadTemplate> {
        let words = shlex::split(&keep_backslashes(text)).filter(|words| !words.is_empty());
        let words = words.ok_or(BadTemplate::Malformed)?;
        words.iter().try_for_each(|word| check(word))?;
        Ok(Template { text: text.to_owned(), words })
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.contains(placeholder))
    }

    /// Whether the name of some file in it, folders aside, holds this text in either case.
    pub fn names_file(&self, lowercase: &str) -> bool {
        let mut names = self.words.iter().filter_map(|word| word.rsplit(['/', '\\']).next());
        names.any(|name| name.to_lowercase().contains(lowercase))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The `.s` of `{out}.s`.
    pub fn suffixes_of_output(&self) -> impl Iterator<Item = &str> {
        let suffixes = self.words.iter().filter_map(|word| Some(word.split_once(OUTPUT)?.1));
        suffixes.filter(|suffix| !suffix.is_empty())
    }

    /// The same command, to run in another folder: each word that names a file here, or a list
    /// of them as Java's class path does, gets its full path. The names in `local` stay.
    pub fn anchored(&self, local: &[&str]) -> Template {
        let anchor = |path: PathBuf| {
            let named = if path.ends_with("*") { path.parent().unwrap_or(&path) } else { &path };
            let is_here = named.exists() && !local.iter().any(|name| path.ends_with(name));
            if is_here { std::path::absolute(&path).unwrap_or(path) } else { path }
        };
        let mut words = self.words.clone();
        // A program with no folder in its name is looked up on PATH.
        let is_on_path = Path::new(&words[0]).components().count() == 1 && cfg!(unix);
        for word in &mut words[usize::from(is_on_path)..] {
            if let Ok(anchored) = env::join_paths(env::split_paths(word).map(anchor)) {
                *word = anchored.to_string_lossy().into_owned();
            }
        }
        Template { words, ..self.clone() }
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

/// Doubles each backslash that is part of a path, so that splitting leaves it. A backslash still
/// escapes a space, a quote or a mark.
fn keep_backslashes(text: &str) -> String {
    let (mut kept, mut quote) = (String::new(), None);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        kept.push(character);
        match (character, quote) {
            ('\'' | '"', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ('\\', None | Some('"')) => {
                let starts_name = |next: &char| {
                    next.is_alphanumeric()
                        || "._{-".contains(*next)
                        || cfg!(windows) && *next == '\\'
                };
                let escaped = characters.next_if(|next| !starts_name(next));
                kept.push(escaped.unwrap_or('\\'));
            }
            _ => {}
        }
    }
    kept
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
    fn a_windows_path_keeps_its_backslashes() {
        let text = r#"C:\课程\mycc.exe .\lib "D:\my files\x" 'e\f' a\ b "q\"r" {src}"#;
        let words =
            [r"C:\课程\mycc.exe", r".\lib", r"D:\my files\x", r"e\f", "a b", "q\"r", "{src}"];
        assert_eq!(Template::parse(text).unwrap().words, words);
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
