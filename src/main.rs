fn main() -> std::process::ExitCode {
    syforth::internal::main()
}
