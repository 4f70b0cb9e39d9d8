//! The binary in a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::os::fd::OwnedFd;
use std::process::{Child, Command};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::pty::{OpenptFlags, grantpt, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::support::{BINARY, Sandbox, eventually};

const ROWS: NonZeroU16 = NonZeroU16::new(30).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(100).unwrap();

/// A running nntop, and what its terminal shows. Dropping it kills the program.
pub struct Screen {
    master: File,
    child: Child,
    parser: vt100::Parser,
    /// Whether it tells where its cursor is when asked, as real terminals do.
    pub answers: bool,
    /// The last bytes that came, which may be that question.
    recent: [u8; 4],
}

impl Screen {
    /// Runs nntop with the arguments in `line`.
    pub fn open(sandbox: &Sandbox, line: &str) -> Self {
        Self::open_with(sandbox, line, &[])
    }

    /// With these variables in its environment.
    pub fn open_with(sandbox: &Sandbox, line: &str, variables: &[(&str, &str)]) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = openpt(flags).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let size =
            Winsize { ws_row: ROWS.get(), ws_col: COLUMNS.get(), ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&master, size).unwrap();
        let slave: OwnedFd = ioctl_tiocgptpeer(&master, flags).unwrap();
        let stream = || slave.try_clone().unwrap();
        // setsid makes this the program's controlling terminal, so that closing it is a hang-up.
        let mut command = Command::new("setsid");
        command
            .args(["--ctty", BINARY])
            .args(line.split_whitespace())
            .current_dir(sandbox.path(""));
        command.env("XDG_STATE_HOME", sandbox.path(".state")).env("TERM", "xterm-256color");
        command.env("LC_ALL", "C.UTF-8").envs(variables.iter().copied());
        let child = command.stdin(stream()).stdout(stream()).stderr(stream()).spawn().unwrap();
        fcntl_setfl(&master, OFlags::NONBLOCK).unwrap();
        let parser = vt100::Parser::new(ROWS, COLUMNS, 0);
        Self { master: master.into(), child, parser, answers: true, recent: [0; 4] }
    }

    /// What the terminal shows now.
    pub fn text(&mut self) -> String {
        let mut bytes = [0; 1 << 14];
        while let Ok(count @ 1..) = self.master.read(&mut bytes) {
            bytes[..count].iter().for_each(|&byte| self.take(byte));
        }
        self.parser.screen().contents()
    }

    fn take(&mut self, byte: u8) {
        self.parser.process(&[byte]);
        self.recent.rotate_left(1);
        self.recent[3] = byte;
        if self.answers && self.recent == *b"\x1b[6n" {
            let (row, column) = self.parser.screen().cursor_position();
            write!(self.master, "\x1b[{};{}R", row + 1, column + 1).ok();
        }
    }

    /// Fails unless the terminal comes to show this.
    #[track_caller]
    pub fn wait_for(&mut self, wanted: &str) {
        assert!(eventually(|| self.text().contains(wanted)), "no `{wanted}` in\n{}", self.text());
    }

    /// Types these characters.
    pub fn press(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    /// Of the program.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the program to end, checks that it handed the terminal back, and gives its code.
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        let ended = eventually(|| {
            self.text();
            self.child.try_wait().unwrap().is_some()
        });
        assert!(ended, "still running:\n{}", self.text());
        self.text();
        assert!(!self.parser.screen().alternate_screen() && !self.parser.screen().hide_cursor());
        assert!(tcgetattr(&self.master).unwrap().local_modes.contains(LocalModes::ICANON));
        self.child.wait().unwrap().code()
    }

    /// Closes the terminal, as a dropped connection does, and waits for the program to end.
    pub fn hang_up(mut self) {
        self.master = File::open("/dev/null").unwrap();
        assert!(
            eventually(|| self.child.try_wait().unwrap().is_some()),
            "it outlived its terminal"
        );
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
