fn main() -> std::process::ExitCode {
    hook_setup::main::<bash_guard::BashGuard>()
}
