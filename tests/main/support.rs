//! Runs the `syforth` binary as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use tempfile::TempDir;

/// What a command printed, and how it ended.
#[derive(Debug, PartialEq, Eq)]
pub struct Ran {
    pub stdout: String,
    pub stderr: String,
    pub status: i32,
}

impl Ran {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The standard error of a command that must have ended with `status`.
    #[track_caller]
    pub fn failure(self, status: i32) -> String {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// Runs `syforth ARGS prog.sy` on the text of a SysY program.
pub fn sysy(args: &[&str], source: &str) -> Ran {
    Folder::new().file("prog.sy", source).syforth(&[args, &["prog.sy"]].concat())
}

/// Runs syforth in the project's root, with nothing on standard input.
pub fn syforth(args: &[&str]) -> Ran {
    finish(command(root()).args(args))
}

/// The binary under test. `SYFORTH_BINARY` names another by its full path, so that slow tests
/// can run a release build without being built that way themselves.
pub fn binary() -> &'static str {
    static NAMED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("SYFORTH_BINARY").ok());
    NAMED.as_deref().unwrap_or(env!("CARGO_BIN_EXE_syforth"))
}

/// A `PATH` on which `syforth` is the binary under test.
#[cfg(unix)]
pub fn path_with_syforth() -> String {
    let folder = Path::new(binary()).parent().unwrap();
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap_or_default())
}

/// The project's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A scratch folder to run commands in, so that their messages hold only short, fixed paths.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    /// Adds a file, and the folders on the way to it.
    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Folder {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn syforth(&self, args: &[&str]) -> Ran {
        self.syforth_with_input(args, "")
    }

    pub fn syforth_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        finish(self.command().args(args).write_stdin(input.as_ref()))
    }

    /// Runs a line of `sh`, in which `syforth` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let mut command = assert_cmd::Command::new("sh");
        finish(
            command
                .args(["-c", script])
                .env("PATH", path_with_syforth())
                .current_dir(self.0.path()),
        )
    }

    /// The binary, for a test that sets more than arguments and input. See [`finish`].
    pub fn command(&self) -> assert_cmd::Command {
        command(self.0.path())
    }
}

fn command(folder: &Path) -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(binary());
    command
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .env_remove("COLUMNS")
        .env_remove("SYFORTH_DIALECT")
        .timeout(Duration::from_secs(600));
    command
}

/// Runs a command to its end, which must not be a signal.
pub fn finish(command: &mut assert_cmd::Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    let status = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
    Ran { stdout, stderr, status }
}
