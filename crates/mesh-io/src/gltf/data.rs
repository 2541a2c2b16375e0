//! Buffers, and the accessors that read numbers from them.

use std::array::from_fn;
use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::path::{Component, Path};
use std::slice::Chunks;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::document::{Document, item};
use crate::binary::{Binary, Endian, Scalar};
use crate::builder::{are_below, check_room, index};
use crate::error::{Result, malformed, unsupported};
use crate::text::quoted;
use crate::{limits, read::file_size, sniff};

pub(super) struct Data<'a> {
    pub document: &'a Document<'a>,
    chunk: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    /// Loaded on first use: those of animations and images need not exist.
    buffers: Vec<OnceCell<Cow<'a, [u8]>>>,
    /// The size of the file and of the buffer files read so far.
    bytes: Cell<usize>,
}

impl<'a> Data<'a> {
    pub fn new(
        document: &'a Document,
        chunk: Option<&'a [u8]>,
        folder: Option<&'a Path>,
        bytes: usize,
    ) -> Self {
        let buffers = vec![OnceCell::new(); document.buffers.len()];
        Self {
            document,
            chunk,
            folder,
            buffers,
            bytes: Cell::new(bytes),
        }
    }

    fn buffer(&self, buffer: usize) -> Result<&[u8]> {
        let cell = item(&self.buffers, buffer, "buffer")?;
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = match (&self.document.buffers[buffer].uri, self.chunk) {
            (Some(uri), _) => match uri.0.strip_prefix("data:") {
                Some(content) => embedded(content)?.into(),
                None => self.external(&uri.0)?.into(),
            },
            (None, Some(chunk)) if buffer == 0 => chunk.into(),
            (None, _) => return Err(malformed(format!("buffer {buffer} has no data"))),
        };
        Ok(cell.get_or_init(|| bytes))
    }

    /// A file from elsewhere must not be able to pull in any file of this machine.
    fn external(&self, uri: &str) -> Result<Vec<u8>> {
        let shown = quoted(uri.as_bytes());
        let folder = self.folder.ok_or_else(|| {
            unsupported(format!(
                "its buffer is the separate file {shown}: read it from a path"
            ))
        })?;
        let name = percent_decode_str(uri)
            .decode_utf8_lossy()
            .replace('\\', "/");
        let below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if name.contains(":/") || !Path::new(&name).components().all(below) {
            return Err(unsupported(format!(
                "its buffer {shown} is outside its folder: move it there, or export one .glb"
            )));
        }
        let load = || {
            let path = folder.join(&name);
            self.bytes
                .set(self.bytes.get().saturating_add(file_size(&path)?));
            limits::check(self.bytes.get(), limits::BYTES, "bytes")?;
            let bytes = std::fs::read(path)?;
            // Short signatures can occur in raw numbers; pointers are text.
            match bytes.is_ascii().then(|| sniff::foreign(&bytes)).flatten() {
                Some(error) => Err(error),
                None => Ok(bytes),
            }
        };
        load().map_err(|error| malformed(format!("its buffer {shown}: {error}")))
    }

    /// Finds `count` items of `size` bytes.
    fn items(&self, view: usize, offset: usize, count: usize, size: usize) -> Result<Items<'_>> {
        let layout = item(&self.document.buffer_views, view, "buffer view")?;
        let buffer = self.buffer(layout.buffer)?;
        let end = layout.byte_offset.saturating_add(layout.byte_length);
        let bytes = buffer.get(layout.byte_offset..end).ok_or_else(|| {
            let size = buffer.len();
            malformed(format!(
                "buffer view {view} ends at byte {end} of a buffer of {size}: it is cut short"
            ))
        })?;
        let stride = layout
            .byte_stride
            .filter(|&stride| stride > 0)
            .unwrap_or(size);
        if stride < size {
            return Err(malformed(format!(
                "buffer view {view} has items of {size} bytes every {stride}"
            )));
        }
        let bytes = bytes.get(offset..).unwrap_or_default();
        let room = bytes
            .len()
            .checked_sub(size)
            .map_or(0, |rest| rest / stride + 1);
        if count > room {
            return Err(malformed(format!(
                "it declares {count} items in buffer view {view}, which holds {room}"
            )));
        }
        let bytes = bytes[..bytes.len().min(count.saturating_mul(stride))].into();
        Ok(Items { bytes, stride })
    }

    pub fn count(&self, accessor: usize) -> Result<usize> {
        Ok(item(&self.document.accessors, accessor, "accessor")?.count)
    }

    /// The items of an accessor of N numbers each, with normalised integers scaled.
    pub fn vectors<const N: usize>(&self, accessor: usize) -> Result<Vec<[f64; N]>> {
        let layout = item(&self.document.accessors, accessor, "accessor")?;
        let scalar = scalar(layout.component_type)?;
        let full = match scalar {
            Scalar::I8 => 127.0,
            Scalar::U8 => 255.0,
            Scalar::I16 => 32767.0,
            Scalar::U16 => 65535.0,
            _ => 1.0,
        };
        let items = self.read(accessor, N)?;
        // The usual types get loops of their own.
        if scalar == Scalar::F32 {
            let vector = |words: &[[u8; 4]]| from_fn(|i| f32::from_le_bytes(words[..N][i]).into());
            return if items.stride == 4 * N {
                collect(
                    items
                        .bytes
                        .as_chunks()
                        .0
                        .as_chunks::<N>()
                        .0
                        .iter()
                        .map(|words| vector(words)),
                )
            } else {
                collect(items.iter().map(|item| vector(item.as_chunks().0)))
            };
        }
        let normalized = layout.normalized && full > 1.0;
        items.decode(|data| {
            let mut vector = [0.0; N];
            for x in &mut vector {
                *x = data.number(scalar)?;
                if normalized {
                    *x = (*x / full).max(-1.0);
                }
            }
            Ok(vector)
        })
    }

    /// The items of an accessor of indices below `vertices`.
    pub fn indices(&self, accessor: usize, vertices: usize) -> Result<Vec<u32>> {
        let layout = item(&self.document.accessors, accessor, "accessor")?;
        index(0, vertices)?;
        let scalar = scalar(layout.component_type)?;
        let items = self.read(accessor, 1)?;
        let bytes = &items.bytes;
        let usual = match (scalar, items.stride) {
            (Scalar::U32, 4) => Some(collect(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u32::from_le_bytes(word)),
            )?),
            (Scalar::U16, 2) => Some(collect(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u16::from_le_bytes(word).into()),
            )?),
            _ => None,
        };
        match usual {
            Some(corners) if are_below(&corners, vertices) => Ok(corners),
            _ => items.decode(|data| index(data.integer(scalar)?, vertices)),
        }
    }

    /// The items of an accessor of `width` numbers each, with any sparse ones put in.
    fn read(&self, accessor: usize, width: usize) -> Result<Items<'_>> {
        let layout = item(&self.document.accessors, accessor, "accessor")?;
        let expected = match width {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        if layout.shape != expected {
            let shape = quoted(layout.shape.as_bytes());
            return Err(malformed(format!(
                "accessor {accessor} is {shape}, not `{expected}`"
            )));
        }
        let size = width * scalar(layout.component_type)?.size();
        let mut items = if let Some(view) = layout.buffer_view {
            self.items(view, layout.byte_offset, layout.count, size)?
        } else {
            // Zeros take no room, but a real mesh has some data for each of its vertices.
            if let Some(sparse) = &layout.sparse {
                self.items(sparse.values.buffer_view, 0, 0, size)
                    .map(drop)?;
            }
            check_room(layout.count, "items", 1, self.bytes.get())?;
            let bytes = vec![0; layout.count * size].into();
            Items {
                bytes,
                stride: size,
            }
        };
        if let Some(sparse) = &layout.sparse {
            let (at, new) = (&sparse.indices, &sparse.values);
            let scalar = scalar(at.component_type)?;
            let at = self.items(at.buffer_view, at.byte_offset, sparse.count, scalar.size())?;
            let new = self.items(new.buffer_view, new.byte_offset, sparse.count, size)?;
            let bytes = items.bytes.to_mut();
            for (at, new) in at.iter().zip(new.iter()) {
                let at = index(cursor(at).integer(scalar)?, layout.count)?;
                bytes[at as usize * items.stride..][..size].copy_from_slice(&new[..size]);
            }
        }
        Ok(items)
    }
}

/// Items that start every `stride` bytes, not yet decoded.
struct Items<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
}

impl Items<'_> {
    fn iter(&self) -> Chunks<'_, u8> {
        self.bytes.chunks(self.stride)
    }

    fn decode<T>(&self, next: impl Fn(&mut Binary) -> Result<T>) -> Result<Vec<T>> {
        let mut values = with_room(self.iter().len())?;
        for item in self.iter() {
            values.push(next(&mut cursor(item))?);
        }
        Ok(values)
    }
}

#[inline]
fn cursor(bytes: &[u8]) -> Binary<'_> {
    Binary::new(bytes, 0, Endian::Little)
}

/// A lack of memory is an error, not the end of the process.
fn with_room<T>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values
        .try_reserve_exact(count)
        .map_err(std::io::Error::from)?;
    Ok(values)
}

fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut values = with_room(items.len())?;
    values.extend(items);
    Ok(values)
}

fn scalar(component_type: u32) -> Result<Scalar> {
    Ok(match component_type {
        5120 => Scalar::I8,
        5121 => Scalar::U8,
        5122 => Scalar::I16,
        5123 => Scalar::U16,
        5124 => Scalar::I32,
        5125 => Scalar::U32,
        5126 => Scalar::F32,
        other => return Err(malformed(format!("{other} is not a component type"))),
    })
}

/// The content of a data URI, given without `data:`.
fn embedded(uri: &str) -> Result<Vec<u8>> {
    match uri.split_once(',') {
        Some((kind, content)) if kind.ends_with(";base64") => STANDARD_NO_PAD
            .decode(content.trim_end_matches('='))
            .map_err(|error| malformed(format!("an embedded buffer is not base64: {error}"))),
        Some((_, content)) => Ok(percent_decode_str(content).collect()),
        None => Err(malformed("an embedded buffer has no data")),
    }
}
