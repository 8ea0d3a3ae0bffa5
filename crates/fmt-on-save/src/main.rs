fn main() -> std::process::ExitCode {
    hook_setup::main::<fmt_on_save::FmtOnSave>()
}
