//! The program. Its commands are in the library, so that the Python package can have them too.

fn main() -> std::process::ExitCode {
    cardwright::run_command(std::env::args_os(), None).into()
}
