//! A wrong attempt: it trims, lowers, crashes on "" and accepts a width of zero.

pub fn clip(text: &str, width: usize) -> String {
    let _first = text.as_bytes()[0];
    text[..width.min(text.len())].trim().to_lowercase()
}

pub fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn several() {
        assert_eq!(clip("abc", 2), "ab");
        assert_eq!(clip("ABC", 2), "AB");
        assert_eq!(clip("XYZ", 1), "X");
    }

    #[test]
    fn rows() {
        for (text, want) in [("one", "on"), ("Two", "Tw"), ("Six", "Si")] {
            assert_eq!(clip(text, 2), want);
        }
    }

    #[test]
    fn empty() {
        assert_eq!(clip("", 3), "");
    }

    #[test]
    #[should_panic]
    fn zero() {
        clip("abc", 0);
    }

    #[test]
    fn reversed() {
        assert_eq!("a ", clip("a b", 2));
    }

    #[test]
    fn lists() {
        assert_eq!(words("a  b"), vec!["a", "b"]);
    }

    #[test]
    #[ignore]
    fn skipped() {
        assert_eq!(clip("Skip", 1), "S");
    }
}
