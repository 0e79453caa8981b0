//! Splits a source into tokens, in one pass.

/// Comments are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    /// What stands between quotation marks, with its escapes as they are.
    Literal(&'a str),
    /// Any other character.
    Mark(&'a str),
    /// Comes before each line, and says whether that line is indented.
    Line(bool),
}

impl<'a> Token<'a> {
    pub fn text(&self) -> &'a str {
        match self {
            Token::Word(text) | Token::Literal(text) | Token::Mark(text) => text,
            Token::Line(_) => "",
        }
    }
}

/// How one language marks its comments and literals.
#[derive(Clone, Copy)]
pub struct Lexer {
    pub line_comments: &'static [&'static str],
    /// What opens and closes each kind.
    pub block_comments: &'static [(&'static str, &'static str)],
    /// The quotation marks of literals that may span lines. They come before `"` and `'`.
    pub long_quotes: &'static [&'static str],
}

impl Lexer {
    pub const LIKE_C: Lexer =
        Lexer { line_comments: &["//"], block_comments: &[("/*", "*/")], long_quotes: &[] };
    pub const LIKE_JAVA: Lexer = Lexer { long_quotes: &["\"\"\""], ..Lexer::LIKE_C };
    pub const LIKE_GO: Lexer = Lexer { long_quotes: &["`"], ..Lexer::LIKE_C };
    pub const LIKE_SHELL: Lexer =
        Lexer { line_comments: &["#"], block_comments: &[], long_quotes: &[] };

    pub fn tokens<'a>(&self, source: &'a str) -> Vec<Token<'a>> {
        let line_start = |line: &str| Token::Line(line.starts_with([' ', '\t']));
        let mut tokens = vec![line_start(source)];
        let mut rest = source;
        while let Some(first) = rest.chars().next() {
            let length = if first == '\n' {
                tokens.push(line_start(&rest[1..]));
                1
            } else if first.is_whitespace() {
                first.len_utf8()
            } else if is_in_word(first) {
                let word = &rest[..rest.find(|next| !is_in_word(next)).unwrap_or(rest.len())];
                tokens.push(Token::Word(word));
                word.len()
            } else if let Some(length) = self.comment(rest) {
                length
            } else if let Some((text, length)) = self.literal(rest, tokens.last()) {
                tokens.push(Token::Literal(text));
                length
            } else {
                tokens.push(Token::Mark(&rest[..first.len_utf8()]));
                first.len_utf8()
            };
            rest = &rest[length..];
        }
        tokens
    }

    /// The length of the comment that `text` starts with.
    fn comment(&self, text: &str) -> Option<usize> {
        if self.line_comments.iter().any(|mark| text.starts_with(mark)) {
            return Some(text.find('\n').unwrap_or(text.len()));
        }
        let (open, close) = self.block_comments.iter().find(|(open, _)| text.starts_with(open))?;
        Some(text[open.len()..].find(close).map_or(text.len(), |at| open.len() + at + close.len()))
    }

    /// The contents and the whole length of the literal that `text` starts with.
    fn literal<'a>(&self, text: &'a str, before: Option<&Token>) -> Option<(&'a str, usize)> {
        let long = self.long_quotes.iter().find(|quote| text.starts_with(**quote));
        let quote = long.or_else(|| ["\"", "'"].iter().find(|quote| text.starts_with(**quote)))?;
        let inner = &text[quote.len()..];
        let bytes = inner.as_bytes();
        let mut end = 0;
        while end < bytes.len() && !bytes[end..].starts_with(quote.as_bytes()) {
            // A lone mark, as in `1'000` or `&'a`, must not swallow more than its line.
            if bytes[end] == b'\n' && long.is_none() {
                return Some((&inner[..end], quote.len() + end));
            }
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let end = end.min(bytes.len());
        // A long literal that starts a line is documentation, as in Python.
        let is_documentation = long.is_some() && matches!(before, Some(Token::Line(_)));
        let contents = if is_documentation { "" } else { &inner[..end] };
        Some((contents, text.len().min(end + 2 * quote.len())))
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

#[cfg(test)]
mod tests {
    use super::Token::{Line, Literal, Mark, Word};
    use super::*;

    #[test]
    fn comments_and_literals_are_not_code() {
        let tokens = Lexer::LIKE_C.tokens("a /* b\n */ \"c\\\"//\" // d\n é(12)");
        let first = [Line(false), Word("a"), Literal("c\\\"//")];
        let second = [Line(true), Word("é"), Mark("("), Word("12"), Mark(")")];
        assert_eq!(tokens, [&first[..], &second].concat());
    }

    #[test]
    fn every_token_of_any_text_is_a_part_of_it() {
        let pieces = ["\"", "'", "\"\"\"", "\\", "/*", "*/", "//", "\n", "é", "从", "a", " ", "1"];
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let text: String = (0..rng.usize(..12)).map(|_| rng.choice(pieces).unwrap()).collect();
            let mut rest = &*text;
            for token in Lexer::LIKE_JAVA.tokens(&text) {
                rest = rest.split_once(token.text()).expect(&text).1;
            }
        }
    }
}
