fn main() -> std::process::ExitCode {
    dotsim::command_line()
}
