//! Cuts a script into logical lines of tokens.

use std::ops::Range;

/// How far a tab indents. It only matters in a file that mixes tabs and spaces.
const TAB_WIDTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, keyword or number, or a reference such as `@variables.x`.
    Word,
    Quoted,
    /// `|` and all the text under it.
    Template,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// As written, with its quotes or its bar.
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// How it changes the depth of brackets.
    pub fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }

    /// The text that it stands for.
    pub fn value(&self) -> String {
        match self.kind {
            TokenKind::Quoted => unquoted(self.text),
            TokenKind::Template => self.text[1..].trim().to_owned(),
            TokenKind::Word | TokenKind::Symbol => self.text.to_owned(),
        }
    }
}

fn unquoted(quoted: &str) -> String {
    let mut characters = quoted.chars();
    let quote = characters.next();
    let mut text = String::new();
    while let Some(c) = characters.next().filter(|c| Some(*c) != quote) {
        text.extend(match c {
            '\\' => characters.next().map(|escaped| match escaped {
                'n' | 'r' => '\n',
                't' => '\t',
                other => other,
            }),
            c => Some(c),
        });
    }
    text
}

/// A syntax error that reading goes on after.
pub struct SyntaxError {
    pub range: Range<usize>,
    pub message: String,
}

#[derive(Default)]
pub struct SyntaxErrors(pub Vec<SyntaxError>);

impl SyntaxErrors {
    pub fn add(&mut self, range: Range<usize>, message: &str) {
        self.0.push(SyntaxError { range, message: message.to_owned() });
    }
}

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    pub syntax_errors: SyntaxErrors,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, syntax_errors: SyntaxErrors::default() }
    }

    /// The indentation and the tokens of the next line that has any.
    pub fn line(&mut self) -> Option<(usize, Vec<Token<'a>>)> {
        let (indent, start) = self.next_content(self.at)?;
        self.at = start;
        let (mut tokens, mut depth) = (Vec::new(), 0);
        loop {
            while let Some(token) = self.token(indent) {
                depth += token.nesting();
                tokens.push(token);
            }
            match self.continuation(indent, depth, tokens.last()) {
                Some(start) => self.at = start,
                None => break,
            }
        }
        if depth != 0 {
            self.syntax_errors.add(start..self.at, "the brackets on this line do not match");
        }
        Some((indent, tokens))
    }

    /// The indentation and the start of the first line from `at` that is neither blank nor a comment.
    fn next_content(&self, mut at: usize) -> Option<(usize, usize)> {
        for line in self.text[at..].split_inclusive('\n') {
            let (indent, content) = indented(line);
            if !content.is_empty() && !content.starts_with('#') {
                return Some((indent, at + line.len() - content.len()));
            }
            at += line.len();
        }
        None
    }

    /// Where the logical line goes on. An open bracket never swallows the block that follows it.
    fn continuation(&self, indent: usize, depth: isize, last: Option<&Token>) -> Option<usize> {
        let last = last.filter(|last| last.kind != TokenKind::Template && last.text != ":")?;
        let (next_indent, start) = self.next_content(self.at)?;
        let next = &self.text[start..];
        let closes = depth > 0 && next.starts_with([')', ']', '}']);
        let is_unfinished = depth > 0 || matches!(last.text, "," | "and" | "or" | "+");
        let goes_on = next.starts_with("and ") || next.starts_with("or ");
        (closes || next_indent > indent && (is_unfinished || goes_on)).then_some(start)
    }

    /// The next token, or `None` at the end of the physical line.
    fn token(&mut self, indent: usize) -> Option<Token<'a>> {
        self.skip_blanks();
        let rest = &self.text[self.at..];
        let (kind, length) = match rest.chars().next().filter(|c| *c != '\n')? {
            '"' | '\'' => (TokenKind::Quoted, self.quoted_length(rest)),
            '|' => (TokenKind::Template, template_length(rest, indent)),
            c if c == '@' || is_word(c) => {
                let end = rest.char_indices().skip(1).find(|(_, c)| !is_word(*c) && *c != '.');
                (TokenKind::Word, end.map_or(rest.len(), |(at, _)| at))
            }
            // Taking a stray escape whole keeps an escaped quote from opening a string.
            '\\' => (TokenKind::Symbol, rest.ceil_char_boundary(2)),
            c => {
                let long = ["...", "->", "==", "!=", "<=", ">="].into_iter().find(|s| rest.starts_with(s));
                (TokenKind::Symbol, long.map_or(c.len_utf8(), str::len))
            }
        };
        let token = Token { kind, text: &rest[..length], start: self.at };
        self.at += length;
        Some(token)
    }

    fn skip_blanks(&mut self) {
        let mut rest = &self.text[self.at..];
        loop {
            rest = rest.trim_start_matches(|c| c != '\n' && is_blank(c));
            match rest.strip_prefix("\\\n").or_else(|| rest.strip_prefix("\\\r\n")) {
                Some(joined) => rest = joined,
                None => break,
            }
        }
        let comment = if rest.starts_with('#') { line_length(rest) } else { 0 };
        self.at = self.text.len() - rest.len() + comment;
    }

    /// A string may run over lines, but only to a quote that ends its line. Any other quote
    /// opens the next string, and this one was left open.
    fn quoted_length(&mut self, rest: &str) -> usize {
        let ends_line = |end: usize| {
            let after = rest[end..].trim_start_matches([' ', '\t', '\r']);
            after.is_empty() || after.starts_with('\n') || after.starts_with("# ")
        };
        match closing_quote(rest) {
            Some(end) if !rest[..end].contains('\n') || ends_line(end) => end,
            _ => {
                let end = line_length(rest);
                self.syntax_errors.add(self.at..self.at + end, "this string has no closing quote");
                end
            }
        }
    }
}

/// The offset just after the quote that closes the string with which `text` starts.
fn closing_quote(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    while let Some((at, byte)) = bytes.next() {
        if byte == quote {
            return Some(at + 1);
        } else if byte == b'\\' {
            bytes.next();
        }
    }
    None
}

/// Template text runs over every line that is indented deeper than the one it starts on.
fn template_length(text: &str, indent: usize) -> usize {
    let mut end = line_length(text);
    let mut at = end;
    for line in text[end..].split_inclusive('\n') {
        match indented(line) {
            (_, "") => {}
            (depth, _) if depth > indent => end = at + line_length(line),
            (_, content) if content.starts_with('#') => {}
            _ => break,
        }
        at += line.len();
    }
    end
}

fn indented(line: &str) -> (usize, &str) {
    let content = line.trim_start_matches(is_blank);
    let width = |c: char| if c == '\t' { TAB_WIDTH } else { usize::from(c.is_whitespace()) };
    (line[..line.len() - content.len()].chars().map(width).sum(), content)
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{2060}' | '\u{200b}')
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
