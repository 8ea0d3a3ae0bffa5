fn main() -> std::process::ExitCode {
    hook_setup::main::<stop_gate::StopGate>()
}
