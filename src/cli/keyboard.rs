//! Standard input as Forth's `KEY` and `KEY?` need it, on Unix.

use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios};
use rustix::termios::{tcgetattr, tcsetattr};

use super::signals::{self, Cleanup};
use crate::forth::Keyboard;

/// A terminal or a pipe. A terminal is put back as it was, even if a signal ends the process.
#[derive(Default)]
pub struct StandardInput {
    passes_keys: bool,
    /// While a terminal passes single keys: how it was before, and what restores that on a signal.
    before: Option<(Termios, Cleanup)>,
}

impl Keyboard for StandardInput {
    fn wait(&mut self, time: Duration) -> bool {
        let (input, time) = (io::stdin(), Timespec::try_from(time).ok());
        match poll(&mut [PollFd::new(&input, PollFlags::IN)], time.as_ref()) {
            Ok(ready) => ready > 0,
            // After any failure but a signal, it is the read that says what is wrong.
            Err(error) => error != rustix::io::Errno::INTR,
        }
    }

    fn pass_keys(&mut self, singly: bool) {
        if std::mem::replace(&mut self.passes_keys, singly) == singly {
            return;
        }
        if let Some((before, _guard)) = self.before.take() {
            set(&before);
        }
        // This fails for a pipe or a file, which has nothing to change.
        if singly && let Ok(before) = tcgetattr(io::stdin()) {
            let (mut modes, restored) = (before.clone(), before.clone());
            self.before = Some((before, signals::before_ending(move || set(&restored))));
            // Ctrl-C still sends its signal. Enter gives 13, as in gforth.
            modes.local_modes.remove(LocalModes::ICANON | LocalModes::ECHO);
            modes.input_modes.remove(InputModes::ICRNL);
            modes.special_codes[SpecialCodeIndex::VMIN] = 1;
            modes.special_codes[SpecialCodeIndex::VTIME] = 0;
            set(&modes);
        }
    }
}

fn set(modes: &Termios) {
    // Only a terminal that is gone refuses.
    _ = tcsetattr(io::stdin(), OptionalActions::Now, modes);
}
