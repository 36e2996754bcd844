fn main() -> std::process::ExitCode {
    novel::main()
}
