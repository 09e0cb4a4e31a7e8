//! From text to a [`Node`]. It accepts more than any dialect does, and reports nothing.

use super::token::{Token, tokens};
use super::{Kind, Node, precedence};

/// The deepest tree. A chain of operators is as deep as it is long.
const MAX_DEPTH: u32 = 12_000;

const TYPES: [&str; 4] = ["int", "float", "char", "void"];

/// The tree of a program, without its comments. None if it has a syntax error, a statement of an
/// unusual form from a words file, or very deep nesting.
pub fn parse(text: &str) -> Option<Node> {
    let mut tokens = tokens(text);
    tokens.retain(|token| !token.is_comment());
    let mut parser = Parser { tokens: &tokens, at: 0, depth: 0 };
    let mut items = Vec::new();
    while parser.at < tokens.len() {
        items.push(parser.item()?);
    }
    Some(Node::of(Kind::Program, items))
}

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    depth: u32,
}

impl<'a> Parser<'a> {
    /// `item = directive | function | declaration ";"`
    fn item(&mut self) -> Option<Node> {
        if self.peek(0).starts_with('#') {
            return Some(Node::leaf(Kind::Verbatim, self.next()?.text));
        }
        let ty = self.specifiers()?;
        if self.peek(1) != "(" {
            let declaration = self.declaration(ty)?;
            return self.expect(";").and(Some(declaration));
        }
        let name = self.next()?.text;
        self.expect("(")?;
        let parameters = Node::of(Kind::Parameters, self.list(")", Self::parameter)?);
        let mut children = vec![Node::leaf(Kind::Type, ty), parameters];
        if !self.eat(";") {
            children.push(self.statement().filter(|body| body.kind == Kind::Block)?);
        }
        Some(Node::new(Kind::Function, name, children))
    }

    /// `char` and `static` are not reserved, so the token after them decides.
    fn starts_declaration(&self) -> bool {
        match self.peek(0) {
            "char" | "static" => self.tokens.get(self.at + 1).is_some_and(Token::is_word),
            word => word == "const" || TYPES.contains(&word),
        }
    }

    /// `specifiers = ("const" | "static")* type`
    fn specifiers(&mut self) -> Option<String> {
        let mut words = Vec::new();
        while matches!(self.peek(0), "const" | "static") {
            words.push(self.next()?.text);
        }
        words.push(self.next().filter(|token| TYPES.contains(&token.text))?.text);
        Some(words.join(" "))
    }

    /// `parameter = specifiers variable`
    fn parameter(&mut self) -> Option<Node> {
        let ty = self.specifiers()?;
        Some(Node::new(Kind::Declaration, ty, vec![self.variable()?]))
    }

    /// `declaration = specifiers variable ("," variable)*`
    fn declaration(&mut self, ty: String) -> Option<Node> {
        let mut variables = vec![self.variable()?];
        while self.eat(",") {
            variables.push(self.variable()?);
        }
        Some(Node::new(Kind::Declaration, ty, variables))
    }

    /// `variable = name? ("[" expression? "]")* ("=" initialiser)?`
    fn variable(&mut self) -> Option<Node> {
        let name = if self.tokens.get(self.at)?.is_word() { self.next()?.text } else { "" };
        let mut dimensions = Vec::new();
        while self.eat("[") {
            dimensions.push(self.optional_expression("]")?);
        }
        let mut children = vec![Node::of(Kind::Dimensions, dimensions)];
        if self.eat("=") {
            children.push(self.initialiser()?);
        }
        Some(Node::new(Kind::Variable, name, children))
    }

    /// `initialiser = expression | "{" (initialiser ("," initialiser)*)? "}"`
    fn initialiser(&mut self) -> Option<Node> {
        if !self.eat("{") {
            return self.expression();
        }
        self.nested(|this| Some(Node::of(Kind::List, this.list("}", Self::initialiser)?)))
    }

    fn statement(&mut self) -> Option<Node> {
        self.nested(Self::statement_here)
    }

    fn statement_here(&mut self) -> Option<Node> {
        let word = self.tokens.get(self.at)?.text;
        let statement = match word {
            "{" => return self.block(),
            "if" => return self.conditional(),
            "for" if self.peek(1) == "(" && self.parentheses_hold(";") => return self.for_loop(),
            _ if word.starts_with('#') => return self.item(),
            _ if self.starts_declaration() => {
                let ty = self.specifiers()?;
                self.declaration(ty)?
            }
            "return" | "break" | "continue" => {
                self.at += 1;
                let value = if self.peek(0) == ";" { vec![] } else { vec![self.expression()?] };
                Node::new(Kind::Jump, word, value)
            }
            "do" if self.peek(1) == "{" || self.tokens.get(self.at + 1)?.is_word() => {
                self.at += 1;
                let body = self.statement()?;
                self.expect("while")?;
                Node::of(Kind::Do, vec![body, self.condition()?])
            }
            "default" if self.peek(1) == ":" => {
                self.at += 2;
                return Some(Node::leaf(Kind::Label, word));
            }
            "case" if self.is_label() => {
                self.at += 1;
                return Some(Node::new(Kind::Label, word, vec![self.optional_expression(":")?]));
            }
            ";" => Node::leaf(Kind::Simple, ""),
            _ if word == "while" || self.is_headed() => {
                self.at += 1;
                let children = vec![self.condition()?, self.statement()?];
                return Some(Node::new(Kind::Headed, word, children));
            }
            _ => Node::of(Kind::Simple, vec![self.assignment()?]),
        };
        self.expect(";").and(Some(statement))
    }

    /// `block = "{" statement* "}"`
    fn block(&mut self) -> Option<Node> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            statements.push(self.statement()?);
        }
        Some(Node::of(Kind::Block, statements))
    }

    /// `"if" condition statement ("else" statement)?`
    fn conditional(&mut self) -> Option<Node> {
        self.expect("if")?;
        let mut children = vec![self.condition()?, self.statement()?];
        if self.eat("else") {
            children.push(self.statement()?);
        }
        Some(Node::of(Kind::If, children))
    }

    /// `"for" "(" (declaration | clauses) ";" expression? ";" clauses ")" statement`
    fn for_loop(&mut self) -> Option<Node> {
        self.at += 2;
        let first = match self.starts_declaration() {
            true => self.statement()?,
            false => Node::of(Kind::Clauses, self.list(";", Self::assignment)?),
        };
        let condition = self.optional_expression(";")?;
        let step = Node::of(Kind::Clauses, self.list(")", Self::assignment)?);
        Some(Node::of(Kind::For, vec![first, condition, step, self.statement()?]))
    }

    /// Whether a colon comes before the statement ends.
    fn is_label(&self) -> bool {
        let mut ahead = self.tokens[self.at..].iter().map(|token| token.text);
        ahead.find(|&text| text == ":" || text == ";") == Some(":")
    }

    /// Whether this is a word, something in parentheses, and then the start of a statement.
    fn is_headed(&self) -> bool {
        let is_word_and_parenthesis = self.tokens[self.at].is_word() && self.peek(1) == "(";
        let after = self.tokens.get(self.at + 2 + self.in_parentheses().count() + 1);
        is_word_and_parenthesis && after.is_some_and(|token| token.is_word() || token.text == "{")
    }

    fn parentheses_hold(&self, mark: &str) -> bool {
        self.in_parentheses().any(|text| text == mark)
    }

    /// The tokens between a parenthesis that follows the next token, and its partner.
    fn in_parentheses(&self) -> impl Iterator<Item = &'a str> {
        let mut open = i32::from(self.peek(1) == "(");
        self.tokens.iter().skip(self.at + 2).map(|token| token.text).take_while(move |&text| {
            open += i32::from(text == "(" && open > 0) - i32::from(text == ")");
            open > 0
        })
    }

    /// `condition = "(" expression ")"`
    fn condition(&mut self) -> Option<Node> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")").and(Some(condition))
    }

    /// `assignment = expression (("=" | "+=" | ...) expression | "++" | "--")?`
    fn assignment(&mut self) -> Option<Node> {
        let place = self.expression()?;
        if self.at_postfix() {
            self.at += 2;
            return Some(Node::new(
                Kind::Postfix,
                self.tokens[self.at - 1].text.repeat(2),
                vec![place],
            ));
        }
        if !matches!(self.peek(0), "=" | "+=" | "-=" | "*=" | "/=" | "%=") {
            return Some(place);
        }
        let operator = self.next()?.text;
        Some(Node::new(Kind::Assign, operator, vec![place, self.expression()?]))
    }

    fn at_double_sign(&self) -> bool {
        matches!((self.peek(0), self.peek(1)), ("+", "+") | ("-", "-"))
            && self.tokens[self.at + 1].is_joined
    }

    fn at_postfix(&self) -> bool {
        self.at_double_sign() && matches!(self.peek(2), ";" | ")" | ",")
    }

    /// `expression? end`
    fn optional_expression(&mut self, end: &str) -> Option<Node> {
        let is_left_out = self.peek(0) == end;
        let found = if is_left_out { Node::leaf(Kind::Empty, "") } else { self.expression()? };
        self.expect(end).and(Some(found))
    }

    fn expression(&mut self) -> Option<Node> {
        self.nested(|this| this.operators_above(0))
    }

    /// `unary (operator unary)*`, by precedence climbing.
    fn operators_above(&mut self, floor: u8) -> Option<Node> {
        let mut left = self.unary()?;
        let depth = self.depth;
        while let Some(level) = precedence(self.peek(0))
            && level > floor
            && !self.at_postfix()
        {
            let operator = self.next()?.text;
            self.depth += 1;
            let right = self.nested(|this| this.operators_above(level))?;
            left = Node::new(Kind::Binary, operator, vec![left, right]);
        }
        self.depth = depth;
        Some(left)
    }

    /// `unary = ("+" | "-" | "!" | "(" type ")") unary | primary`
    fn unary(&mut self) -> Option<Node> {
        let length = match self.peek(0) {
            _ if self.at_double_sign() => 2,
            "+" | "-" | "!" => 1,
            "(" if TYPES.contains(&self.peek(1)) && self.peek(2) == ")" => 3,
            _ => return self.primary(),
        };
        let line = self.tokens[self.at].line;
        let operator: String = (0..length).map(|ahead| self.peek(ahead)).collect();
        self.at += length;
        Some(Node { line, ..Node::new(Kind::Prefix, operator, vec![self.nested(Self::unary)?]) })
    }

    /// `primary = "(" expression ")" | literal | name "(" arguments ")" | name ("[" expression "]")*`
    fn primary(&mut self) -> Option<Node> {
        if self.peek(0) == "(" {
            return Some(Node::of(Kind::Parenthesised, vec![self.condition()?]));
        }
        let token = self.next()?;
        if token.is_literal() {
            return Some(Node { line: token.line, ..Node::leaf(Kind::Literal, token.text) });
        }
        if !token.is_word() {
            return None;
        }
        if self.eat("(") {
            return Some(Node::new(Kind::Call, token.text, self.list(")", Self::expression)?));
        }
        let (mut place, depth) = (Node::leaf(Kind::Name, token.text), self.depth);
        while self.eat("[") {
            self.depth += 1;
            place = Node::of(Kind::Index, vec![place, self.expression()?]);
            self.expect("]")?;
        }
        self.depth = depth;
        Some(place)
    }

    /// `(item ("," item)*)? end`
    fn list(&mut self, end: &str, item: fn(&mut Self) -> Option<Node>) -> Option<Vec<Node>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn nested(&mut self, production: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let node = production(self);
        self.depth -= 1;
        node
    }

    /// The text of a token to come, which is empty past the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", |token| token.text)
    }

    fn next(&mut self) -> Option<Token<'a>> {
        let token = *self.tokens.get(self.at)?;
        self.at += 1;
        Some(token)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        if self.eat(text) { Some(()) } else { None }
    }
}
