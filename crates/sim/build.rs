//! Sets `for_speed` in fully optimised builds. It forces inlining that a build for size cannot afford.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(for_speed)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "3") {
        println!("cargo::rustc-cfg=for_speed");
    }
}
