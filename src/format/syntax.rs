//! Turns the text of a format into a [`Format`].

use std::iter::Peekable;
use std::vec;

use super::model::{Count, Field, FieldId, Format, Graph, Kind, Range, Statement};
use super::scanner::{Known, Parsed, Scanner, SyntaxError};

const MOST_FIELDS: usize = 1000;
const DEEPEST: usize = 10;
const LONGEST_TEXT: usize = 1 << 20;

struct Parser<'a> {
    lines: Peekable<vec::IntoIter<Scanner<'a>>>,
    format: Format,
    /// The single numbers of this block and of those around it.
    known: Vec<Known>,
}

impl Format {
    pub fn parse(text: &str) -> Result<Format, SyntaxError> {
        let start = Scanner::new(1, "");
        if text.len() > LONGEST_TEXT {
            return start.fail("a format has at most 1 MiB");
        }
        let lines = text.lines().zip(1..).map(|(line, number)| Scanner::new(number, line));
        let lines = Vec::from_iter(lines.filter(|line| !line.is_done() && !line.is_at("#")));
        let Some(indent) = lines.first().map(Scanner::indent) else {
            return start.fail("it is empty; write a line such as `n 1..10`");
        };
        let mut parser = Parser {
            lines: lines.into_iter().peekable(),
            format: Format::default(),
            known: Vec::new(),
        };
        parser.format.body = parser.block(indent, 0)?;
        match parser.lines.next() {
            Some(line) => line.fail("this line is indented less than the first"),
            None => Ok(parser.format),
        }
    }
}

impl Parser<'_> {
    fn block(&mut self, indent: usize, depth: usize) -> Parsed<Vec<Statement>> {
        let outer = self.known.len();
        let mut body = Vec::new();
        while let Some(mut line) = self.lines.next_if(|line| line.indent() >= indent) {
            if line.indent() > indent {
                return line.fail("this line is indented unlike those above it");
            }
            if body.last().is_some_and(|last| self.runs_to_the_end(last)) {
                return line.fail("nothing can follow lines whose count is a range");
            }
            body.push(self.statement(&mut line, depth)?);
        }
        self.known.truncate(outer);
        Ok(body)
    }

    fn runs_to_the_end(&self, statement: &Statement) -> bool {
        matches!(statement, Statement::Repeat(id) if self.format.repeats[*id].count.exact().is_none())
    }

    fn statement(&mut self, line: &mut Scanner, depth: usize) -> Parsed<Statement> {
        if depth > DEEPEST {
            return line.fail(format!("blocks nest at most {DEEPEST} deep"));
        }
        let outer = self.known.len();
        let statement = if line.keyword("repeat") {
            self.repeat(line, depth)?
        } else if line.keyword("tree") {
            self.edges(line, true)?
        } else if line.keyword("graph") {
            self.edges(line, false)?
        } else {
            self.line(line)?
        };
        if !line.is_done() {
            return line.fail(
                "expected a comma, or the end of the line; a comment needs a line of its own",
            );
        }
        if depth > 0 && self.runs_to_the_end(&statement) {
            return line.fail("lines whose count is a range cannot be inside a block");
        }
        if !matches!(&statement, Statement::Line(forms) if forms.len() == 1) {
            self.known.truncate(outer);
        }
        Ok(statement)
    }

    fn repeat(&mut self, line: &mut Scanner, depth: usize) -> Parsed<Statement> {
        let count = line.count(&self.known)?;
        line.expect(":")?;
        let body = match self.lines.peek().map(Scanner::indent) {
            _ if !line.is_done() => vec![self.statement(line, depth + 1)?],
            Some(inner) if inner > line.indent() => self.block(inner, depth + 1)?,
            _ => return line.fail("expected fields here, or indented lines below"),
        };
        Ok(self.format.add_repeat(count, body, None))
    }

    fn edges(&mut self, line: &mut Scanner, is_tree: bool) -> Parsed<Statement> {
        let vertices = line.exact_count(&self.known)?;
        let edges =
            if is_tree { vertices.clone().plus(-1) } else { line.exact_count(&self.known)? };
        let mut graph =
            Graph { vertices, first: 1, ends: [0; 2], is_simple: is_tree, is_connected: is_tree };
        while !line.is_after_field() {
            if line.keyword("simple") {
                graph.is_simple = true;
            } else if line.keyword("connected") {
                graph.is_connected = true;
            } else if line.keyword("from") {
                graph.first = first_index(line)?;
            } else {
                return line.fail("expected `simple`, `connected`, `from 0` or a comma");
            }
        }
        let end =
            Kind::Number { range: Range::of_indexes(graph.first, &graph.vertices), places: 0 };
        graph.ends =
            [self.add(Field::new("u", end.clone()), line)?, self.add(Field::new("v", end), line)?];
        let mut fields = graph.ends.to_vec();
        if line.accept(",") {
            fields.extend(self.fields(line, None)?);
        }
        Ok(self.format.add_repeat(
            Count::Exact(edges),
            vec![Statement::Line(vec![fields])],
            Some(graph),
        ))
    }

    fn line(&mut self, line: &mut Scanner) -> Parsed<Statement> {
        let outer = self.known.len();
        let mut rows = None;
        let mut forms = vec![self.fields(line, Some(&mut rows))?];
        while rows.is_none() && line.accept("|") {
            self.known.truncate(outer);
            forms.push(self.fields(line, None)?);
        }
        let firsts = forms.iter().map(|form| &self.format.fields[form[0]]);
        let mut seen = foldhash::HashSet::default();
        let mut is_clear = |first: &Field| {
            first.count.is_none()
                && !first.words().is_empty()
                && first.words().iter().all(|word| seen.insert(word.clone()))
        };
        if forms.len() > 1 && !firsts.into_iter().all(&mut is_clear) {
            return line.fail("each form of a line starts with a word of its own, as in `\"add\", x 1..9 | \"pop\"`");
        }
        Ok(match rows {
            Some(rows) => self.format.add_repeat(rows, vec![Statement::Line(forms)], None),
            None => Statement::Line(forms),
        })
    }

    /// `rows` takes the count of lines of a matrix or a grid, where one may stand.
    fn fields(
        &mut self,
        line: &mut Scanner,
        mut rows: Option<&mut Option<Count>>,
    ) -> Parsed<Vec<FieldId>> {
        let mut fields = Vec::new();
        loop {
            let (field, own_rows) = self.field(line)?;
            let takes_the_rest = matches!(field.count, Some(Count::Free(_)))
                || matches!(field.kind, Kind::Word { is_text: true, .. });
            if own_rows.is_some() {
                let Some(rows) = rows.take().filter(|_| fields.is_empty() && line.is_done()) else {
                    return line.fail("a matrix or a grid needs a line of its own");
                };
                *rows = own_rows;
            }
            fields.push(self.add(field, line)?);
            if !line.accept(",") {
                return Ok(fields);
            }
            if takes_the_rest {
                return line.fail("nothing can follow text, or an array whose length is a range");
            }
        }
    }

    fn add(&mut self, field: Field, line: &Scanner) -> Parsed<FieldId> {
        let id = self.format.fields.len();
        if id == MOST_FIELDS {
            return line.fail(format!("a format has at most {MOST_FIELDS} fields"));
        }
        if let (Kind::Number { places, .. }, None) = (&field.kind, &field.count) {
            self.known.push(Known { name: field.name.clone(), id, places: *places });
        }
        Ok(self.format.add_field(field))
    }

    /// Also returns its count of lines, if it has several.
    fn field(&self, line: &mut Scanner) -> Parsed<(Field, Option<Count>)> {
        if line.is_at("\"") {
            return Ok((Field::new("", Kind::OneOf(vec![line.word()?])), None));
        }
        let name = line.name()?;
        let mut counts = Vec::new();
        while counts.len() < 2 && line.accept("[") {
            counts.push(line.count(&self.known)?);
            line.expect("]")?;
        }
        let mut count = counts.pop();
        let is_permutation = line.keyword("permutation");
        let kind = if is_permutation {
            let Some(Count::Exact(length)) = &count else {
                return line.fail("it needs a length, as in `p[n] permutation`");
            };
            let first = if line.keyword("from") { first_index(line)? } else { 1 };
            Kind::Number { range: Range::of_indexes(first, length), places: 0 }
        } else if line.keyword("chars") {
            let Some(length) = count.take() else {
                return line.fail("it needs a length, as in `s[n] chars a-z`");
            };
            Kind::Word { length, letters: line.letters()?, is_text: false }
        } else {
            self.kind(line)?
        };
        let mut field = Field { count, is_distinct: is_permutation, ..Field::new(name, kind) };
        if field.count.is_some() && matches!(field.kind, Kind::Word { is_text: true, .. }) {
            return line.fail("text takes the rest of its line, so it cannot be in an array");
        }
        add_properties(&mut field, line)?;
        Ok((field, counts.pop()))
    }

    fn kind(&self, line: &mut Scanner) -> Parsed<Kind> {
        let is_text = line.keyword("text");
        if is_text || line.keyword("word") {
            let length = line.count(&self.known)?;
            line.expect("of")?;
            return Ok(Kind::Word { length, letters: line.letters()?, is_text });
        }
        if line.keyword("one") {
            line.expect("of")?;
            let mut words = vec![line.word()?];
            while !line.is_after_field() {
                words.push(line.word()?);
            }
            return Ok(Kind::OneOf(words));
        }
        if line.is_after_field() {
            return line
                .fail("expected a range such as `1..10`, or `word`, `chars`, `text` or `one of`");
        }
        let range = match line.bounds(&self.known)? {
            Count::Exact(only) => Range { low: only.clone(), high: only },
            Count::Free(range) => range,
        };
        Ok(Kind::Number { range, places: line.places })
    }
}

fn add_properties(field: &mut Field, line: &mut Scanner) -> Parsed<()> {
    loop {
        if line.keyword("sorted") {
            field.is_sorted = true;
        } else if line.keyword("distinct") {
            field.is_distinct = true;
        } else if line.keyword("total") {
            field.total = Some(line.constant()?);
        } else {
            return Ok(());
        }
        if (field.is_sorted || field.is_distinct) && field.count.is_none() {
            return line.fail("only an array can be sorted or distinct");
        }
        if field.total.is_some() && matches!(field.kind, Kind::Number { places: 1.., .. }) {
            return line.fail("only whole numbers and words can have a total");
        }
    }
}

fn first_index(line: &mut Scanner) -> Parsed<i128> {
    match line.constant()? {
        first @ 0..=1 => Ok(first),
        _ => line.fail("numbering starts from 0 or 1"),
    }
}
