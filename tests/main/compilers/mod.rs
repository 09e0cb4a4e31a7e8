//! Testing a user's compiler: `test --with`, `reduce`, `hunt` and `sylib`.
//!
//! The compilers here are shell scripts.

mod courses;
mod evidence;
mod hunt;
mod library;
mod reduce;
mod times;

use serde_json::Value;

use crate::support::{Folder, Ran, finish, path_with_syforth};

/// A compiler that is right: it leaves the source to `syforth run`.
const CORRECT: [&str; 4] = ["--with", "cp {src} {out}", "--runner", "syforth run"];

/// Runs syforth where scripts can find it too.
fn run(folder: &Folder, args: &[&str]) -> Ran {
    finish(folder.command().env("PATH", path_with_syforth()).args(args))
}

/// The cases of `syforth test .`, as JSON.
fn judge(folder: &Folder, options: &[&str]) -> Vec<Value> {
    let ran = run(folder, &[&["test", ".", "--format", "json"], options].concat());
    let document: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    document["cases"].as_array().unwrap().clone()
}

fn verdicts(folder: &Folder, options: &[&str]) -> Vec<String> {
    judge(folder, options).iter().map(|case| case["verdict"].as_str().unwrap().to_owned()).collect()
}

/// The explanation of a folder's first case.
fn reason(folder: &Folder, options: &[&str]) -> String {
    judge(folder, options)[0]["reason"].as_str().unwrap().to_owned()
}

fn case(source: &str, transcript: &str) -> Folder {
    Folder::new().file("a.sy", source).file("a.out", transcript)
}

/// A folder with `planted.sh`, and the options that test it with these bugs.
struct Planted {
    folder: Folder,
    options: Vec<String>,
}

impl Planted {
    fn new(bugs: &str) -> Planted {
        let folder = Folder::new().file("planted.sh", include_str!("planted.sh"));
        let mut options = vec!["--with".into(), format!("sh planted.sh {bugs} {{src}} {{out}}")];
        if !bugs.starts_with("ir-") {
            options.extend(["--runner".into(), "syforth run -O0".into()]);
        }
        Planted { folder, options }
    }

    fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Planted {
        Planted { folder: self.folder.file(name, contents), ..self }
    }

    fn run(&self, args: &[&str]) -> Ran {
        let options: Vec<&str> = self.options.iter().map(String::as_str).collect();
        run(&self.folder, &[args, &options].concat())
    }

    /// How often the compiler has run since this was last asked.
    fn take_runs(&self) -> usize {
        let runs = self.folder.read("runs").len();
        std::fs::remove_file(self.folder.path("runs")).unwrap();
        runs
    }
}
