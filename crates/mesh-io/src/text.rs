//! The tokenizer of all the text formats.

use std::borrow::Cow;

use crate::error::{Error, Place, Result, malformed};

/// The content with any byte-order mark applied. Keywords and numbers are ASCII, so unmarked
/// content needs no decoding, and may go on in binary.
pub(crate) fn utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding.decode(bytes).0) {
        Some(Cow::Owned(text)) => Cow::Owned(text.into_bytes()),
        Some(Cow::Borrowed(text)) => Cow::Borrowed(text.as_bytes()),
        None => Cow::Borrowed(bytes),
    }
}

/// A short, printable quotation of a word from a file.
pub(crate) fn quoted(word: &[u8]) -> String {
    let start = String::from_utf8_lossy(&word[..word.len().min(32)]);
    let more = if word.len() > 32 { "..." } else { "" };
    format!("`{}{more}`", start.escape_debug())
}

#[inline]
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// A cursor over words. Lines end in LF, CR or both, and `#` starts a comment.
#[derive(Clone)]
pub(crate) struct Text<'a> {
    all: &'a [u8],
    rest: &'a [u8],
    decimal_commas: bool,
}

impl<'a> Text<'a> {
    pub fn new(all: &'a [u8]) -> Self {
        Self {
            all,
            rest: all,
            decimal_commas: false,
        }
    }

    /// For a file that is text to its end, where DOS and C programs may leave a terminator.
    pub fn whole(all: &'a [u8]) -> Self {
        match all {
            [text @ .., 0 | 0x1a] => Self::new(text),
            _ => Self::new(all),
        }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn offset(&self) -> usize {
        self.all.len() - self.rest.len()
    }

    #[inline]
    pub fn advance(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
    }

    /// The current line. It is counted only when an error needs it.
    #[cold]
    pub fn place(&self) -> Place {
        let before = &self.all[..self.offset().min(self.all.trim_ascii_end().len())];
        let count = |end: u8| before.iter().filter(|&&byte| byte == end).count();
        Place::Line(1 + count(b'\n').max(count(b'\r')))
    }

    #[inline]
    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().position(|&byte| !keep(byte));
        let (taken, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Moves to the next word of this line, and says whether there is one.
    #[inline]
    pub fn more_on_line(&mut self) -> bool {
        while let [b' ' | b'\t' | 0x0b | 0x0c, rest @ ..] = self.rest {
            self.rest = rest;
        }
        !matches!(self.rest, [] | [b'\n' | b'\r' | b'#', ..])
    }

    /// Moves to the next word on any line, and says whether there is one.
    #[inline]
    pub fn next_content(&mut self) -> bool {
        loop {
            match self.rest {
                [] => return false,
                [b'#', ..] => self.skip_line(),
                [byte, rest @ ..] if is_space(*byte) => self.rest = rest,
                _ => return true,
            }
        }
    }

    /// Moves to the end of this line.
    #[inline]
    pub fn skip_line(&mut self) {
        self.take_while(|byte| byte != b'\n' && byte != b'\r');
    }

    /// Moves past the rest of the line and one LF, CR or CRLF.
    pub fn pass_line(&mut self) {
        self.skip_line();
        let ending = 1 + usize::from(self.rest().starts_with(b"\r\n"));
        self.advance(self.rest().len().min(ending));
    }

    /// The next word of this line, or nothing.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        if self.more_on_line() {
            self.rest_of_word()
        } else {
            &[]
        }
    }

    #[inline]
    pub fn rest_of_word(&mut self) -> &'a [u8] {
        self.take_while(|byte| !is_space(byte))
    }

    /// Whether a number may end `length` bytes from here.
    #[inline]
    pub fn ends_at(&self, length: usize) -> bool {
        match self.rest.get(length) {
            Some(&byte) if is_space(byte) => true,
            // `1.#INF` is how Microsoft's C library printed infinity: no comment starts there.
            Some(b'#') => !self.rest[..length].ends_with(b"."),
            Some(b'\\') | None => true,
            _ => false,
        }
    }

    /// The next word of this line as a number.
    #[inline]
    pub fn number(&mut self) -> Result<f64> {
        self.more_on_line();
        match fast_float2::parse_partial(self.rest) {
            Ok((value, length)) if self.ends_at(length) => {
                self.advance(length);
                Ok(value)
            }
            _ => self.unusual_number(),
        }
    }

    #[inline]
    pub fn point(&mut self) -> Result<[f64; 3]> {
        Ok([self.number()?, self.number()?, self.number()?])
    }

    /// Decimal commas, from exporters that follow the locale, and Fortran's `1.0D+00`.
    #[cold]
    fn unusual_number(&mut self) -> Result<f64> {
        let mut after = self.clone();
        let mut word = after.word().to_vec();
        let has_comma = word.contains(&b',');
        for byte in &mut word {
            match byte {
                b',' => *byte = b'.',
                b'd' | b'D' => *byte = b'e',
                _ => {}
            }
        }
        let value = fast_float2::parse(&word).map_err(|_| self.expected("a number"))?;
        if has_comma && !self.decimal_commas {
            after.decimal_commas = self.shows_decimal_commas();
            if !after.decimal_commas {
                return Err(self.expected("a number with a decimal point and no comma"));
            }
        }
        *self = after;
        Ok(value)
    }

    /// Whether some comma from here on stands between digits and cannot be grouping thousands.
    fn shows_decimal_commas(&self) -> bool {
        let digits = |part: &[u8]| part.iter().take_while(|c| c.is_ascii_digit()).count();
        self.rest.split(|&byte| is_space(byte)).any(|word| {
            let word = word.strip_prefix(b"-").unwrap_or(word);
            let whole = digits(word);
            let fraction = word[whole..].strip_prefix(b",").map_or(0, digits);
            fraction > 0 && (fraction != 3 || whole > 3 || word[0] == b'0')
        })
    }

    /// The value and the length of the digits here, of which at most 18 are taken.
    #[inline]
    pub fn digits(&self) -> (u64, usize) {
        let (mut value, mut length) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = self.rest.get(length)
            && length < 18
        {
            value = value * 10 + u64::from(digit - b'0');
            length += 1;
        }
        (value, length)
    }

    /// The next word of this line as a count or an index; `what` names it in the error.
    #[inline]
    pub fn natural(&mut self, what: &str) -> Result<usize> {
        let start = self.rest;
        match self.integer(what)?.try_into() {
            Ok(value) => Ok(value),
            Err(_) => {
                self.rest = start;
                Err(self.expected(what))
            }
        }
    }

    #[inline]
    pub fn integer(&mut self, what: &str) -> Result<i64> {
        self.more_on_line();
        let (value, length) = self.digits();
        if length > 0 && self.ends_at(length) {
            self.advance(length);
            return Ok(value as i64);
        }
        self.unusual_integer(what)
    }

    /// Signs, and the `3.0e+00` of tables that were saved as floating point.
    #[cold]
    fn unusual_integer(&mut self, what: &str) -> Result<i64> {
        match fast_float2::parse_partial::<f64, _>(self.rest) {
            Ok((value, length)) if self.ends_at(length) && value as i64 as f64 == value => {
                self.advance(length);
                Ok(value as i64)
            }
            _ => Err(self.expected(what)),
        }
    }

    /// The error for finding the next word in place of `what`.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let mut ahead = self.clone();
        let found = match ahead.word() {
            [] if ahead.next_content() => "the end of the line".to_owned(),
            [] => "the end of the file: it is cut short".to_owned(),
            word => quoted(word),
        };
        malformed(format!("expected {what}, found {found}"))
    }
}
