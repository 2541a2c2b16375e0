//! Numbers in binary files.

use crate::error::{Error, Place, Result, malformed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Endian {
    Little,
    Big,
}

/// A cursor over bytes.
#[derive(Clone)]
pub(crate) struct Binary<'a> {
    size: usize,
    rest: &'a [u8],
    endian: Endian,
}

impl<'a> Binary<'a> {
    /// Starts at `offset`, or at the end if that is before it.
    #[inline]
    pub fn new(all: &'a [u8], offset: usize, endian: Endian) -> Self {
        let rest = all.get(offset..).unwrap_or_default();
        Self {
            size: all.len(),
            rest,
            endian,
        }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn place(&self) -> Place {
        Place::Byte(self.size - self.rest.len())
    }

    /// The bytes of `count` items of `size` bytes each.
    #[inline]
    pub fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        let parts = self.rest.split_at_checked(count.saturating_mul(size));
        let (taken, rest) = parts.ok_or_else(cut_short)?;
        self.rest = rest;
        Ok(taken)
    }

    /// The next N bytes, least significant first.
    #[inline(always)]
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.rest = rest;
        if self.endian == Endian::Big {
            bytes.reverse();
        }
        Ok(bytes)
    }

    #[inline(always)]
    pub fn number(&mut self, scalar: Scalar) -> Result<f64> {
        Ok(match scalar {
            Scalar::F32 => f32::from_le_bytes(self.bytes()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.bytes()?),
            _ => self.integer(scalar)? as f64,
        })
    }

    #[inline(always)]
    pub fn integer(&mut self, scalar: Scalar) -> Result<i64> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.bytes()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.bytes()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.bytes()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.bytes()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.bytes()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.bytes()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.bytes()?),
            Scalar::U64 => u64::from_le_bytes(self.bytes()?).min(i64::MAX as u64) as i64,
            Scalar::F32 => whole(f32::from_le_bytes(self.bytes()?).into())?,
            Scalar::F64 => whole(f64::from_le_bytes(self.bytes()?))?,
        })
    }

    pub fn endian(&self) -> Endian {
        self.endian
    }

    #[inline]
    pub fn u32(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.bytes()?) as usize)
    }
}

fn whole(value: f64) -> Result<i64> {
    if value as i64 as f64 != value {
        return Err(malformed(format!(
            "expected a whole number, found {value:?}"
        )));
    }
    Ok(value as i64)
}

#[cold]
pub(crate) fn cut_short() -> Error {
    malformed("the data ends too early: the file is cut short")
}
