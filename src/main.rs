fn main() -> std::process::ExitCode {
    nntop::command_line()
}
