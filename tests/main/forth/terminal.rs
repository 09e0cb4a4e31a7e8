//! Keys and Ctrl-C, while a program runs.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support::{Folder, binary, path_with_syforth};

/// A command whose input stays open.
struct Session {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Session {
    fn start(command: &mut Command) -> Session {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Session { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn send(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn interrupt(&self) {
        let kill = format!("kill -INT {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn an_interrupt_stops_the_running_word_and_not_the_prompt() {
    const WORDS: &str = r#": started ." started" cr stdout flush-file drop ;
        : spin 0 begin 1+ dup 300000 = if started then again ;
        variable calls
        : tree ?dup if 1- dup recurse recurse else 1 calls +! calls @ 99999 = if started then then ;
        : empty started begin again ;  : grow 99 tree ;  : keys started key ;
        : events started ekey ;  : asks started begin key? until ;  : line started pad 9 accept ;"#;
    let folder = Folder::new().file("t.fs", WORDS);
    for mode in ["-O0", "--dynamic=never", "--dynamic=auto", "--dynamic=always"] {
        let mut prompt =
            Session::start(Command::new(binary()).args(["repl", mode]).arg(folder.path("t.fs")));
        for word in ["spin", "empty", "grow", "keys", "events", "asks", "line"] {
            prompt.send(&format!("' {word} catch .\n"));
            assert_eq!(prompt.line(), "started");
            prompt.interrupt();
            assert_eq!(prompt.line(), "-28  ok", "{word}, {mode}");
        }
    }
}

#[test]
fn asking_for_a_key_does_not_wait() {
    let code = ": t key? . cr begin key? until key emit cr ; t";
    let mut program = Session::start(Command::new(binary()).args(["run", "-e", code]));
    assert_eq!(program.line(), "0");
    program.send("x");
    assert_eq!(program.line(), "x");
}

#[test]
#[ignore = "needs util-linux's `script` and GNU `env`"]
fn a_terminal_passes_single_keys_and_is_restored_on_every_way_out() {
    for (ending, key, shown) in [
        ("key . cr", "x", "120"),
        ("key . cr bye", "\r", "13"),
        ("ekey k-up = . cr 0 @", "\x1B[A", "-1"),
        ("key", "\x03", ""),
        ("key", "\x1C", ""),
    ] {
        let shell = format!(
            "trap : INT QUIT; ulimit -c 0; exec 2> /dev/null; stty -g
            syforth run -e 'key? . cr {ending}'; stty -g"
        );
        // A test that runs in the background starts with these two signals ignored.
        let mut script = Command::new("env");
        script
            .args(["--default-signal=INT,QUIT", "script", "-qc", &shell, "/dev/null"])
            .env("SHELL", "/bin/sh");
        let mut terminal = Session::start(script.env("PATH", path_with_syforth()));
        let modes = terminal.line();
        assert_eq!(terminal.line(), "0");
        terminal.send(key);
        if !shown.is_empty() {
            assert_eq!(terminal.line(), shown);
        }
        assert_eq!(terminal.line(), modes, "{ending}");
    }
}
