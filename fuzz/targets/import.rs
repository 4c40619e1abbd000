#![no_main]

use brimful_scenario::{
    import::{Outcome, import},
    inspect::inspect_import,
};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(Outcome::Imported(import)) = import(data, None) {
        inspect_import(&import).expect("what was imported compiles");
        import.with_traffic(None).compile().map(drop).expect("so does its proposed traffic");
    }
});
