//! The `grader` binary.

fn main() -> std::process::ExitCode {
    fairdice::run_grader()
}
