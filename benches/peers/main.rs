//! isoshape's side of the comparisons with its peers. The Python scripts beside this file run it
//! as `peers STAGE ARGUMENT...` and read one JSON object a line.

mod alignment;
mod encoding;
mod learning;
#[cfg(feature = "store")]
mod library;
mod reading;
mod scoring;
mod search;
mod signatures;
mod spectrum;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// The shortest time of `runs` calls in seconds, and the last result.
fn best_of<T>(runs: usize, mut call: impl FnMut() -> T) -> (f64, T) {
    let mut timed = || {
        let start = std::time::Instant::now();
        let result = std::hint::black_box(call());
        (start.elapsed().as_secs_f64(), result)
    };
    (1..runs).fold(timed(), |(best, _), _| {
        let (seconds, result) = timed();
        (best.min(seconds), result)
    })
}

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (stage, arguments) = arguments.split_first().ok_or("name a stage")?;
    match stage.as_str() {
        "alignment" => alignment::run(arguments),
        "encoding" => encoding::run(arguments),
        "learning" => learning::run(arguments),
        #[cfg(feature = "store")]
        "library" => library::run(arguments),
        "reading" => reading::run(arguments),
        "scoring" => scoring::run(arguments),
        "search" => search::run(arguments),
        "signatures" => signatures::run(arguments),
        "spectrum" => spectrum::run(arguments),
        _ => Err(format!("unknown stage {stage}").into()),
    }
}
