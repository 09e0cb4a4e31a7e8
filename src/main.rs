//! The `syforth` command. All of it is in the library's `cli`.

fn main() -> std::process::ExitCode {
    syforth::internal::main()
}
