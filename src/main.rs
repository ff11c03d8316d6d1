#[global_allocator]
static ALLOCATOR: dotsim::Allocator = dotsim::Allocator;

fn main() -> std::process::ExitCode {
    dotsim::command_line()
}
