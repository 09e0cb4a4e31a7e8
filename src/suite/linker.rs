//! From a compiler's LLVM IR or assembly to a running program, here or under qemu.

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display, Formatter};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use super::attempt::{Bench, Broken, MAX_OUTPUT_BYTES, execute};
use super::process::{Ending, Finished, Limits};
use crate::llvm::{BuildError, library};

/// For the tools that we start before any case, which a short `--timeout` must not cut off.
const SETUP_LIMITS: Limits = Limits { time: Duration::from_secs(120), output: MAX_OUTPUT_BYTES };

/// The processor that a compiler writes assembly for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    Riscv64,
    Riscv32,
    Aarch64,
    Arm,
}

impl Target {
    /// What `--target` calls it, and qemu.
    pub fn name(self) -> &'static str {
        match self {
            Target::Riscv64 => "riscv64",
            Target::Riscv32 => "riscv32",
            Target::Aarch64 => "aarch64",
            Target::Arm => "arm",
        }
    }

    /// As in `arm-linux-gnueabihf-gcc`.
    fn triple(self) -> String {
        format!("{}-linux-{}", self.name(), if self == Target::Arm { "gnueabihf" } else { "gnu" })
    }

    /// The instructions that a program may use.
    fn program_flags(self) -> &'static [&'static str] {
        match self {
            Target::Riscv64 => &["-march=rv64gc_zba_zbb_zbs"],
            Target::Riscv32 => &["-march=rv32g"],
            Target::Aarch64 => &[],
            Target::Arm => &["-march=armv7ve", "-mfpu=neon-vfpv4", "-marm"],
        }
    }

    /// The instructions that the library uses.
    fn library_flags(self) -> &'static [&'static str] {
        if self == Target::Riscv64 { &["-march=rv64gc"] } else { self.program_flags() }
    }

    fn what_to_install(self) -> String {
        let clang = "`sudo apt install clang lld qemu-user`";
        let debian = match self {
            Target::Riscv64 => "riscv64",
            Target::Aarch64 => "arm64",
            Target::Arm => "armhf",
            // Debian has no C library for it.
            Target::Riscv32 => return format!("on Debian and Ubuntu, {clang}"),
        };
        let packages = format!("gcc-{} libc6-dev-{debian}-cross qemu-user", self.triple());
        format!("on Debian and Ubuntu, `sudo apt install {packages}`, or {clang}")
    }
}

/// What a compiler made, if it must be linked before it can run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    LlvmIr,
    Assembly,
    Object,
}

impl Display for Form {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Form::LlvmIr => "LLVM IR",
            Form::Assembly => "assembly",
            Form::Object => "object file",
        })
    }
}

/// Finds its tools and compiles the library at the first need, since a compiler that makes
/// executables has none.
pub struct Linker {
    clang: PathBuf,
    target: Option<Target>,
    /// The user's files to link in place of our library.
    libraries: Vec<PathBuf>,
    /// Where compiled libraries go.
    folder: PathBuf,
    driver: OnceLock<Result<Driver, Broken>>,
    /// The files to link: with the usual `getint`, and with the one that discards its line.
    linked: [OnceLock<Result<Vec<PathBuf>, Broken>>; 2],
    qemu: OnceLock<Result<String, Broken>>,
}

/// The program that compiles the library and links.
#[derive(Clone, PartialEq, Eq)]
enum Driver {
    /// Clang, for this machine.
    Host,
    /// Debian's cross compiler, with its C library.
    Gcc(String),
    /// Clang and lld, with no C library.
    Freestanding,
}

impl Driver {
    fn link_flags(&self) -> &'static [&'static str] {
        match self {
            Driver::Host => &[],
            Driver::Gcc(_) => &["-static"],
            Driver::Freestanding => &["-static", "-nostdlib", "-fuse-ld=lld"],
        }
    }
}

impl Linker {
    pub fn new(
        clang: PathBuf,
        target: Option<Target>,
        libraries: Vec<PathBuf>,
        folder: PathBuf,
    ) -> Self {
        let (driver, linked, qemu) = Default::default();
        Linker { clang, target, libraries, folder, driver, linked, qemu }
    }

    /// Fails if a tool is missing that every case will need.
    pub fn check_tools(&self) -> Result<(), Broken> {
        self.driver().map(drop)
    }

    /// None for a program that is complete, or that only a runner understands.
    pub fn form_of(&self, product: &Path) -> Result<Option<Form>, Broken> {
        let bytes = fs::read(product)?;
        let is_text = !bytes.contains(&0);
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let defines = lines.any(|line| line.trim_ascii_start().starts_with(b"define "));
        // The 17th byte of an ELF file is 1 if it is not linked yet.
        Ok(if bytes.starts_with(b"BC\xC0\xDE") || is_text && defines {
            Some(Form::LlvmIr)
        } else if bytes.starts_with(b"\x7FELF") && bytes.get(16) == Some(&1) {
            Some(Form::Object)
        } else if is_text && self.target.is_some() {
            Some(Form::Assembly)
        } else {
            None
        })
    }

    /// Makes `executable`, or else gives what the tools said. Nothing is optimised, so that what
    /// is tested is what the compiler wrote.
    pub fn link(
        &self,
        bench: &Bench,
        form: Form,
        product: &Path,
        executable: &Path,
        discards_lines: bool,
    ) -> Result<Option<String>, Broken> {
        let driver = self.driver()?;
        let linked = self.linked[usize::from(discards_lines)]
            .get_or_init(|| self.compile_libraries(discards_lines));
        let libraries = linked.as_ref().map_err(Broken::clone)?;
        let mut to_link: Vec<OsString> = libraries.iter().map(OsString::from).collect();
        to_link.extend(driver.link_flags().iter().map(OsString::from));
        let link = |form, input| self.step(bench, driver, (form, input), &to_link, executable);
        if !matches!(driver, Driver::Gcc(_)) || form == Form::Object {
            return link(form, product);
        }
        // Assembly goes to gcc first. If clang cannot read it either, gcc's words are shown.
        let mut gcc_said = None;
        if form == Form::Assembly {
            gcc_said = link(form, product)?;
            if gcc_said.is_none() {
                return Ok(None);
            }
        }
        // Only clang reads LLVM IR, and some directives of the assembly that LLVM writes.
        let object = bench.scratch.join("program.o");
        match self.step(bench, &Driver::Freestanding, (form, product), &["-c".into()], &object) {
            Ok(None) => link(Form::Object, &object),
            Ok(Some(_)) | Err(Broken::Command(..)) if gcc_said.is_some() => Ok(gcc_said),
            Err(Broken::Command(..)) => Err(self.no_clang()),
            clang_said => clang_said,
        }
    }

    /// Runs a driver on one input. Gives what it said if it fails.
    fn step(
        &self,
        bench: &Bench,
        driver: &Driver,
        (form, input): (Form, &Path),
        arguments: &[OsString],
        output: &Path,
    ) -> Result<Option<String>, Broken> {
        let language = match form {
            Form::LlvmIr => "ir",
            Form::Assembly => "assembler",
            Form::Object => "none",
        };
        let mut command = self.command(driver);
        command.args(self.target.map_or(&[][..], Target::program_flags));
        command.args(["-O0", "-ffp-contract=off", "-w", "-x", language]).arg(input);
        command.args(["-x", "none"]).args(arguments).arg("-o").arg(output);
        execute(command.env("TMPDIR", &bench.scratch), None, SETUP_LIMITS).map(complaint)
    }

    /// The command that runs an executable. One that we linked gets a stack for the deep
    /// recursions that SysY programs have, as it does in the competition.
    pub fn launcher(&self, executable: &Path, is_ours: bool) -> Result<Command, Broken> {
        let mut command = match self.target {
            Some(target) => {
                let mut qemu = Command::new(self.qemu.get_or_init(|| find_qemu(target)).clone()?);
                qemu.args(["-s", if target.name().ends_with("64") { "1024M" } else { "512M" }]);
                qemu
            }
            None if is_ours && cfg!(unix) => {
                let mut shell = Command::new("/bin/sh");
                let raise = "ulimit -s 2097152 || ulimit -s $(ulimit -H -s)";
                shell.arg("-c").arg(format!("{{ {raise}; }} 2>/dev/null; exec \"$0\""));
                shell
            }
            None => return Ok(Command::new(executable)),
        };
        command.arg(executable);
        Ok(command)
    }

    fn driver(&self) -> Result<&Driver, Broken> {
        self.driver.get_or_init(|| self.find_driver()).as_ref().map_err(Broken::clone)
    }

    fn find_driver(&self) -> Result<Driver, Broken> {
        let Some(target) = self.target else {
            return if is_installed(&self.clang)? {
                Ok(Driver::Host)
            } else {
                Err(self.no_clang())
            };
        };
        let gcc = format!("{}-gcc", target.triple());
        if is_installed(&gcc)? {
            return Ok(Driver::Gcc(gcc));
        }
        let mut lld = self.command(&Driver::Freestanding);
        if works(lld.args(["-fuse-ld=lld", "-nostdlib", "-Wl,--version"]))? {
            return Ok(Driver::Freestanding);
        }
        let problem =
            format!("cannot find a compiler that assembles and links for {}", target.name());
        Err(Broken::Tool { problem, help: target.what_to_install() })
    }

    fn no_clang(&self) -> Broken {
        let missing = BuildError::Missing(self.clang.clone());
        Broken::Tool {
            problem: missing.to_string(),
            help: missing.help().unwrap_or_default().into(),
        }
    }

    fn command(&self, driver: &Driver) -> Command {
        if let Driver::Gcc(gcc) = driver {
            return Command::new(gcc);
        }
        let mut clang = Command::new(&self.clang);
        if let Some(target) = self.target {
            clang.arg(format!("--target={}", target.triple()));
            // Older versions of lld cannot shorten RISC-V's calls and addresses.
            if matches!(target, Target::Riscv64 | Target::Riscv32) {
                clang.arg("-mno-relax");
            }
        }
        clang
    }

    /// Compiles our library, or those of the user's that are C. The rest are linked as they are.
    fn compile_libraries(&self, discards_lines: bool) -> Result<Vec<PathBuf>, Broken> {
        let folder = self.folder.join(format!("library{}", u8::from(discards_lines)));
        fs::create_dir_all(&folder)?;
        let driver = self.driver()?;
        let mut sources = self.libraries.clone();
        if sources.is_empty() {
            fs::write(folder.join("freestanding.c"), library::FREESTANDING)?;
            for (name, text) in library::files(discards_lines) {
                fs::write(folder.join(name), text)?;
            }
            sources.push(folder.join("sylib.c"));
        }
        for (index, source) in sources.iter_mut().enumerate() {
            if source.extension().is_none_or(|extension| extension != "c") {
                continue;
            }
            let object = folder.join(format!("{index}.o"));
            let mut command = self.command(driver);
            command.args(self.target.map_or(&[][..], Target::library_flags));
            if *driver == Driver::Freestanding {
                command.args(["-ffreestanding", "-fno-pic"]);
            }
            command.args(["-O2", "-w", "-DSYLIB_UNDER_TEST", "-c"]).arg(&source);
            command.arg("-o").arg(&object).env("TMPDIR", &folder);
            if let Some(said) = complaint(execute(&mut command, None, SETUP_LIMITS)?) {
                let problem = format!("cannot compile the library:\n{said}");
                let on_host = "`--cc` must name a clang, of version 14 or later".into();
                let help = self.target.map_or(on_host, Target::what_to_install);
                return Err(Broken::Tool { problem, help });
            }
            *source = object;
        }
        Ok(sources)
    }
}

fn find_qemu(target: Target) -> Result<String, Broken> {
    let qemu = format!("qemu-{}", target.name());
    for name in [qemu.clone(), format!("{qemu}-static")] {
        if is_installed(&name)? {
            return Ok(name);
        }
    }
    Err(Broken::Tool {
        problem: format!("cannot find `{qemu}`, which runs the programs"),
        help: "on Debian and Ubuntu, `sudo apt install qemu-user`; or name an emulator with `--runner`".into(),
    })
}

fn is_installed(program: impl AsRef<OsStr>) -> Result<bool, Broken> {
    works(Command::new(program).arg("--version"))
}

/// Whether a command can be started, and succeeds.
fn works(command: &mut Command) -> Result<bool, Broken> {
    match execute(command, None, SETUP_LIMITS) {
        Err(Broken::Command(..)) => Ok(false),
        finished => Ok(finished?.ending == Ending::Exited(0)),
    }
}

/// What a tool said, if it failed.
fn complaint(finished: Finished) -> Option<String> {
    match finished.ending {
        Ending::Exited(0) => None,
        _ => Some(finished.stderr.trim_end().to_owned()),
    }
}
