fn main() -> std::process::ExitCode {
    hook_setup::main::<plan_gate::PlanGate>()
}
