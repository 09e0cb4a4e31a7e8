fn main() -> std::process::ExitCode {
    syforth::cli::main()
}
