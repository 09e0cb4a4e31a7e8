//! A signal ends a command, and loses nothing.

use std::fs;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Once};
use std::thread::sleep;
use std::time::Duration;

use crate::support::{Folder, path_with_syforth};

const HANGUP: i32 = 1;
const INTERRUPT: i32 = 2;
const TERMINATE: i32 = 15;

const PRINT_THEN_LOOP: &str = "int main() { putint(1); putch(10); while (1) {} return 0; }";
const COUNT_THEN_LOOP: &str =
    "int main() { int i = 0; while (i < 1000) { putint(i); putch(32); i = i + 1; } while (1) {} }";
const FORTH_COUNT_THEN_LOOP: &str = ": go 1000 0 do i . loop begin again ; go";

fn counted() -> String {
    (0..1000).map(|number| format!("{number} ")).collect()
}

/// A command that is killed if the test fails first.
struct Running(Child);

impl Running {
    /// `script` must end by replacing the shell.
    fn start(folder: &Folder, script: &str) -> Running {
        // A signal that `nohup` or `&` made us ignore would be ignored by the command too. One
        // that we catch, here only to end by it, is back to its default there.
        static CAUGHT: Once = Once::new();
        CAUGHT.call_once(|| {
            for signal in [HANGUP, INTERRUPT] {
                signal_hook::flag::register_conditional_default(signal, Arc::new(true.into()))
                    .unwrap();
            }
        });
        let mut command = Command::new("sh");
        command.args(["-c", script]).env("PATH", path_with_syforth()).current_dir(folder.path(""));
        Running(command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn send(&self, signal: i32) {
        let script = format!("kill -{signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    fn read(&mut self, length: usize) {
        self.0.stdout.as_mut().unwrap().read_exact(&mut vec![0; length]).unwrap();
    }

    #[track_caller]
    fn end_by(&mut self, signal: i32) {
        self.send(signal);
        wait_until(|| self.0.try_wait().unwrap().is_some());
        assert_eq!(self.0.wait().unwrap().signal(), Some(signal));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        sleep(Duration::from_millis(10));
    }
    panic!("it did not happen in a minute");
}

/// Nothing shows when a program has printed into its buffer, so it gets longer and longer.
#[track_caller]
fn prints_all(folder: &Folder, command: &str, signal: i32, expected: &str) {
    for milliseconds in [100, 400, 1600, 6400] {
        let mut running = Running::start(folder, &format!("exec {command}"));
        sleep(Duration::from_millis(milliseconds));
        running.end_by(signal);
        let mut printed = String::new();
        running.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        assert!(expected.starts_with(&printed), "{printed}");
        if printed == expected {
            return;
        }
    }
    panic!("`{command}` lost output on signal {signal}");
}

#[test]
fn what_forth_has_written_to_a_file_is_flushed() {
    let code = r#"s" o" w/o create-file throw to outfile-id
        : go 1000 0 do i . loop  stdout to outfile-id ." done" begin again ; go"#;
    let folder = Folder::new().file("t.fs", code);
    let mut running = Running::start(&folder, "exec syforth t.fs");
    running.read(4);
    running.end_by(TERMINATE);
    assert_eq!(folder.read("o"), counted());
}

#[test]
fn the_output_so_far_is_flushed() {
    let folder = Folder::new().file("short.sy", PRINT_THEN_LOOP).file("long.sy", COUNT_THEN_LOOP);
    let folder = folder.file("long.fs", FORTH_COUNT_THEN_LOOP);
    prints_all(&folder, "syforth run short.sy", TERMINATE, "1\n");
    for signal in [HANGUP, INTERRUPT, TERMINATE] {
        prints_all(&folder, "syforth run long.sy", signal, &counted());
        prints_all(&folder, "syforth run long.fs", signal, &counted());
    }
    for command in ["run --checked long.sy", "run --dynamic always long.sy", "repl long.fs"] {
        prints_all(&folder, &format!("syforth {command}"), TERMINATE, &counted());
    }
}

#[test]
#[ignore = "needs clang"]
fn an_executable_flushes_too() {
    let folder = Folder::new().file("long.sy", COUNT_THEN_LOOP);
    folder.syforth(&["build", "long.sy", "-o", "long"]).success();
    for signal in [HANGUP, INTERRUPT, TERMINATE] {
        prints_all(&folder, "./long", signal, &counted());
    }
}

#[test]
fn an_ignored_signal_stays_ignored_and_a_full_pipe_does_not_hold_up_the_end() {
    let folder = Folder::new().file("yes.sy", "int main() { while (1) putint(1000000); }");
    let mut running = Running::start(&folder, "trap '' HUP; exec syforth run yes.sy");
    running.read(10_000);
    running.send(HANGUP);
    running.read(1_000_000);
    running.end_by(TERMINATE);
}

#[test]
fn an_interrupted_build_leaves_nothing_behind() {
    let folder = Folder::new().file("a.sy", PRINT_THEN_LOOP).file("tmp/kept", "");
    // This clang says that it has started, and then lasts as long as its folder.
    let clang = "#!/bin/sh\n: > started\nwhile test -e \"$3\"; do sleep 0.1; done";
    let folder = folder.file("clang", clang);
    let script = "chmod +x clang; TMPDIR=$PWD/tmp exec syforth build a.sy --cc ./clang";
    let mut running = Running::start(&folder, script);
    wait_until(|| folder.path("started").exists());
    running.end_by(TERMINATE);
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 1);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4);
}

/// A compiler that refuses what has a `<=`, and hangs on its `nth` program.
fn hanging_compiler(nth: u32) -> Folder {
    let compiler = format!(
        "echo >> runs
         if [ $(wc -l < runs) -ge {nth} ]; then sleep 600 & echo $! > pid; mv pid child; wait; fi
         ! grep -q '<=' \"$1\""
    );
    let source = "int unused;\nint main() {\n  putint(5);\n  if (1 <= 2) return 3;\n  return 4;\n}";
    Folder::new().file("cc", compiler).file("a.sy", source).file("tmp/kept", "")
}

fn start_on_compiler(folder: &Folder, command: &str) -> Running {
    let with = "--with 'sh cc {src} {out}' -j 1 --timeout 600";
    let running =
        Running::start(folder, &format!("TMPDIR=$PWD/tmp exec syforth {command} {with} 2>log"));
    wait_until(|| folder.path("child").exists());
    running
}

#[track_caller]
fn leaves_nothing(folder: &Folder) {
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 1);
    let state = format!("/proc/{}/stat", folder.read("child").trim());
    wait_until(|| !fs::read_to_string(&state).is_ok_and(|state| state.contains(") S")));
}

#[test]
fn a_compiler_under_test_is_stopped_and_its_files_are_removed() {
    for command in ["test a.sy", "reduce a.sy", "hunt --dir bugs"] {
        for signal in [HANGUP, INTERRUPT, TERMINATE] {
            let folder = hanging_compiler(1);
            let mut running = start_on_compiler(&folder, command);
            if signal == INTERRUPT && command.starts_with("hunt") {
                running.send(signal);
                assert!(running.0.wait().unwrap().success());
            } else {
                running.end_by(signal);
            }
            leaves_nothing(&folder);
        }
    }
}

#[test]
fn an_interrupted_reduction_gives_the_best_so_far() {
    let folder = hanging_compiler(7);
    let mut running = start_on_compiler(&folder, "reduce a.sy");
    running.send(INTERRUPT);
    let mut best = String::new();
    running.0.stdout.take().unwrap().read_to_string(&mut best).unwrap();
    assert!(running.0.wait().unwrap().success());
    assert!(best.contains("<=") && !best.contains("unused"), "{best}");
    leaves_nothing(&folder);
}
