//! Bytes to text.

/// Reads UTF-8, or the UTF-16 that a byte-order mark announces. The error names the first line that is neither.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if !malformed {
        return Ok(text.into_owned());
    }
    let line = text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count() + 1;
    Err(format!("line {line} is not valid {} text; save the file as UTF-8", encoding.name()))
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn a_byte_order_mark_chooses_the_encoding_and_is_dropped() {
        for bytes in [&b"\xc3\xa9"[..], b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\x00", b"\xfe\xff\x00\xe9"] {
            assert_eq!(decode(bytes).as_deref(), Ok("é"));
        }
    }

    #[test]
    fn malformed_text_is_refused_with_its_line() {
        assert_eq!(decode(b"a\nb\ncaf\xe9\n").unwrap_err(), "line 3 is not valid UTF-8 text; save the file as UTF-8");
    }
}
