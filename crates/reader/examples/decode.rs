//! Reads each file and decodes every body, to profile the readers alone.

use limpid_ir::{Detail, Function};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args().skip(1) {
        let bytes = std::fs::read(&path)?;
        let start = std::time::Instant::now();
        let parsed = limpid_reader::read(&bytes)?;
        let tables = start.elapsed();
        let detail = Detail { debug: parsed.module.debug_units().next().is_some(), ..Detail::default() };
        let mut decoder = parsed.bodies.decoder(&parsed.module, detail);
        let (mut function, mut instructions) = (Function::default(), 0);
        for id in parsed.module.definitions() {
            decoder.decode(id, &mut function)?;
            instructions += function.body().len();
        }
        println!("{path}: {instructions} instructions, tables {tables:.1?}, bodies {:.1?}", start.elapsed() - tables);
    }
    Ok(())
}
