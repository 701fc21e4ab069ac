//! How C and C++ are edited.

use crate::languages::edits::Editing;

const PROBES: &str = "int fairdice_at(int); int fairdice_step(void); int fairdice_edit(void);";

pub static C: Editing = Editing {
    has_braces: true,
    confusions: &[
        &["&&", "||"],
        &["&", "&&"],
        &["true", "false"],
        &["break", "continue"],
        &["int", "long long", "double"],
        &["float", "double", "int"],
        &["char", "int"],
        &["min", "max"],
        &["floor", "ceil", "round"],
        &["toupper", "tolower"],
        &["abs", "fabs"],
    ],
    conversions: &[],
    casts: &["(double)($)", "(long long)($)"],
    extremes: ["(-2147483647)", "2147483647"],
    printers: &["printf", "puts", "putc", "cout"],
    line_break: r#"printf("\n")"#,
    probe_prefix: |_| "fairdice_".into(),
    probe_runtime: |_| [format!("{PROBES}\n"), String::new()],
    exit_call: None,
    run_cost: 2,
    build_cost: 100,
    suite_cost: |_| 0,
    sweep_gain: None,
    many_steps: 4_000_000,
};

pub static CXX: Editing = Editing {
    probe_runtime: |_| [format!("extern \"C\" {{ {PROBES} }}\n"), String::new()],
    build_cost: 600,
    ..C
};
