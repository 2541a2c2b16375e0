//! Small images that travel inside a page.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};

/// A square PNG as a data URI. `pixels` index `palette`, row by row.
pub fn data_uri(pixels: &[u8], palette: &[[u8; 3]]) -> Result<String> {
    encode(pixels, pixels.len(), |encoder| {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.as_flattened().to_vec());
        // With few colours and much background, differences pack worse than the indices themselves.
        encoder.set_filter(png::Filter::NoFilter);
    })
}

/// A square PNG of any colours as a data URI. `pixels` go row by row.
pub fn rgb_data_uri(pixels: &[[u8; 3]]) -> Result<String> {
    encode(pixels.as_flattened(), pixels.len(), |encoder| {
        encoder.set_color(png::ColorType::Rgb);
    })
}

fn encode(
    data: &[u8],
    pixels: usize,
    set_colors: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>),
) -> Result<String> {
    let (side, mut bytes) = (pixels.isqrt() as u32, Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_compression(png::Compression::Balanced);
    set_colors(&mut encoder);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(data)?;
    writer.finish()?;
    Ok(format!(
        "data:image/png;base64,{}",
        BASE64_STANDARD.encode(bytes)
    ))
}
