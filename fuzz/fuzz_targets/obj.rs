#![no_main]

use isoshape_mesh_io::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| isoshape_fuzz::check(bytes, Format::Obj));
