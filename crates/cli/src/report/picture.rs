//! Small images that travel inside a page.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};

/// A square PNG as a data URI. `pixels` index `palette`, row by row.
pub fn data_uri(pixels: &[u8], palette: &[[u8; 3]]) -> Result<String> {
    let (side, mut bytes) = (pixels.len().isqrt() as u32, Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    encoder.set_compression(png::Compression::Balanced);
    // With few colours and much background, differences pack worse than the indices themselves.
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(format!(
        "data:image/png;base64,{}",
        BASE64_STANDARD.encode(bytes)
    ))
}
