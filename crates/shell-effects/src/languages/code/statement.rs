//! Statements, as far as they give names a meaning: [`Reader::block`].

use super::value::Value;
use super::{NameTest, Reader};
use crate::languages::listed;
use crate::languages::token::{Syntax, Token};

/// The tokens that are left to read.
pub(super) type Rest<'t, 'a> = &'t [Token<'a>];

/// Takes the tokens before the first one that `ends`.
pub(super) fn take_until<'t, 'a>(
    rest: &mut Rest<'t, 'a>,
    ends: impl Fn(&Token) -> bool,
) -> Rest<'t, 'a> {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().position(ends).unwrap_or(rest.len()));
    taken
}

pub(super) fn ends_statement(token: &Token) -> bool {
    matches!(token, Token::Sign(";" | "\n"))
}

impl<'a> Reader<'a> {
    /// Notes what holds before any statement is read: functions may be called above their definition.
    pub(super) fn survey(&mut self, tokens: &[Token<'a>]) {
        for (index, token) in tokens.iter().enumerate() {
            match (token, tokens.get(index + 1)) {
                (Token::Name("def" | "function" | "sub" | "class"), Some(Token::Name(name)))
                    if self.table.rule(name).is_none() =>
                {
                    self.variables.insert(name, Value::Data);
                }
                (
                    Token::Name("not" | "else" | "unless" | "continue" | "next" | "reject" | "or"),
                    _,
                )
                | (Token::Sign("!" | "||"), _) => self.name_test = NameTest::Unclear,
                (Token::Group(_, inside), _) => self.survey(inside),
                _ => {}
            }
        }
    }

    /// Reads any run of tokens. It has a value if it is a single expression.
    pub(super) fn block(&mut self, tokens: &[Token<'a>]) -> Value {
        self.nested(|reader| {
            let (mut rest, mut last, mut count) = (tokens, Value::Data, 0);
            while let [first, after @ ..] = rest {
                if ends_statement(first) {
                    rest = after;
                    continue;
                }
                last = reader.statement(&mut rest, last);
                count += 1;
            }
            if count == 1 { last } else { Value::Data }
        })
    }

    /// Takes at least one token. `last` is the value of what came just before.
    fn statement(&mut self, rest: &mut Rest<'_, 'a>, last: Value) -> Value {
        use Token::{Group, Name, Sign};
        let whole = *rest;
        *rest = &whole[1..];
        match whole {
            [Name(keyword), ..] if self.at_keyword(whole) => self.keyword(keyword, rest, &last),
            [parameters @ (Name(_) | Group(b'(', _)), Sign("=>"), ..]
                if self.is(Syntax::JavaScript) =>
            {
                self.parameters(std::slice::from_ref(parameters));
            }
            [Sign("|"), Name(_) | Group(..), Sign("," | "|"), ..] if self.is(Syntax::Ruby) => {
                self.parameters(take_until(rest, |token| *token == Sign("|")));
                *rest = rest.get(1..).unwrap_or_default();
            }
            _ if let Some(length) = self.targets(whole) => {
                *rest = &whole[length + 1..];
                self.assign(&whole[..length], &whole[length], rest);
            }
            [Sign(sign), ..] if !matches!(*sign, "." | ":" | "::") => {}
            _ => {
                *rest = whole;
                let value = self.expression(rest);
                return self.let_go(value);
            }
        }
        Value::Data
    }

    pub(super) fn at_keyword(&self, tokens: &[Token]) -> bool {
        match tokens {
            [Token::Name("import"), Token::Group(b'(', _) | Token::Sign("."), ..] => false,
            [Token::Name(name), ..] => listed(self.table.keywords, name),
            _ => false,
        }
    }

    /// How many tokens stand before the sign, if an assignment to variables starts here.
    fn targets(&self, tokens: &[Token]) -> Option<usize> {
        let fits = |(index, token): &(usize, &Token)| match token {
            Token::Name(_) => index % 2 == 0,
            Token::Group(open, _) => *index == 0 && (*open != b'{' || self.is(Syntax::JavaScript)),
            sign => index % 2 == 1 && matches!(sign, Token::Sign("," | ":")),
        };
        let length = tokens.iter().enumerate().take(16).take_while(fits).count();
        let assigns =
            matches!(tokens.get(length), Some(Token::Sign("=" | ":=" | "+=" | ".=" | "||=")));
        // Elsewhere a comma separates declarations or arguments.
        let tuple =
            length == 1 || tokens.get(1) == Some(&Token::Sign(":")) || !self.is(Syntax::JavaScript);
        (assigns && length % 2 == 1 && tuple).then_some(length)
    }

    fn assign(&mut self, targets: &[Token<'a>], sign: &Token, rest: &mut Rest<'_, 'a>) {
        if rest.is_empty() || self.starts_function(rest) {
            return self.bind(targets, &Value::Data);
        }
        let mut value = self.expression(rest);
        let goes_on = |next: &Token| {
            !ends_statement(next) && !matches!(next, Token::Sign(",") | Token::Name("or"))
        };
        if rest.first().is_some_and(goes_on) || *sign == Token::Sign("||=") {
            self.let_go(std::mem::take(&mut value));
        } else if let (Token::Sign("+=" | ".="), [Token::Name(name)]) = (sign, targets) {
            let before = self.variables.get(name).filter(|before| before.is_text());
            value = before.map_or(Value::Data, |before| before.then(&value));
        }
        // `name: type = value`, which in Python may also be the end of `if name: other = value`.
        match targets {
            [_, Token::Sign(":"), other] if self.is(Syntax::Python) => {
                self.bind(std::slice::from_ref(other), &value);
                if let Token::Name(name) = targets[0] {
                    self.variables.entry(name).or_insert(value);
                }
            }
            [name, Token::Sign(":"), ..] => self.bind(std::slice::from_ref(name), &value),
            _ => self.bind(targets, &value),
        }
    }

    fn starts_function(&self, tokens: &[Token]) -> bool {
        match tokens {
            [Token::Name("function" | "async" | "lambda" | "sub" | "fn" | "class"), ..] => true,
            [_, Token::Sign("=>"), ..] => self.is(Syntax::JavaScript),
            _ => false,
        }
    }

    /// Gives a value to a name, or its parts to a pattern of names.
    pub(super) fn bind(&mut self, pattern: &[Token<'a>], value: &Value) {
        match pattern {
            [Token::Name(name)] => _ = self.variables.insert(name, value.clone()),
            [Token::Group(b'{', fields)] => {
                for field in fields.split(|token| *token == Token::Sign(",")) {
                    let mut names = field
                        .iter()
                        .filter(|token| matches!(token, Token::Name(_) | Token::Group(..)));
                    if let Some(key @ Token::Name(name)) = names.next() {
                        let member = self.member(value.clone(), name);
                        self.bind(std::slice::from_ref(names.next().unwrap_or(key)), &member);
                    }
                }
            }
            [Token::Group(_, inside)] => self.bind_each(inside, value),
            _ => self.bind_each(pattern, value),
        }
    }

    fn bind_each(&mut self, patterns: &[Token<'a>], value: &Value) {
        for (index, pattern) in patterns.split(|token| *token == Token::Sign(",")).enumerate() {
            let part = match value {
                Value::List(items) => items.get(index).cloned().unwrap_or_default(),
                other => other.element(),
            };
            self.bind_first(pattern, &part);
        }
    }

    /// Binds what a parameter names, past any `*`, type or default value.
    fn bind_first(&mut self, pattern: &[Token<'a>], value: &Value) {
        let is_variable = |token: &&Token| match token {
            Token::Name(name) => name.starts_with('$') || !self.is(Syntax::Php),
            other => matches!(other, Token::Group(..)),
        };
        if let Some(target) = pattern.iter().find(is_variable) {
            self.bind(std::slice::from_ref(target), value);
        }
    }

    fn parameters(&mut self, tokens: &[Token<'a>]) {
        let tokens = if let [Token::Group(b'(', inside)] = tokens { inside } else { tokens };
        for mut parameter in tokens.split(|token| *token == Token::Sign(",")) {
            let element = std::mem::take(&mut self.element);
            let pattern = take_until(&mut parameter, |token| *token == Token::Sign("="));
            self.block(parameter);
            self.bind_first(pattern, &element);
        }
    }

    fn keyword(&mut self, keyword: &str, rest: &mut Rest<'_, 'a>, last: &Value) {
        use Token::{Group, Name, Sign};
        match (keyword, *rest) {
            ("import" | "from" | "use" | "no", _) => {
                self.import(keyword, take_until(rest, ends_statement))
            }
            ("def" | "function" | "sub" | "class" | "fn" | "catch", _) => {
                if let [Name(_), after @ ..] = *rest {
                    (*rest, self.element) = (after, Value::Data);
                }
                if let [parameters @ Group(b'(', _), after @ ..] = *rest {
                    self.parameters(std::slice::from_ref(parameters));
                    *rest = after;
                }
            }
            ("lambda", _) => self.parameters(take_until(rest, |token| *token == Sign(":"))),
            ("for" | "foreach", _) => self.loop_header(rest),
            ("as", [target, after @ ..]) => {
                let value = if self.is(Syntax::Php) { last.element() } else { last.clone() };
                self.bind(std::slice::from_ref(target), &value);
                *rest = after;
            }
            ("let" | "var", [Name(name), next, ..]) if *next != Sign("=") => {
                self.variables.insert(name, Value::Data);
            }
            _ => {}
        }
    }

    /// Reads `names in list`, with or without parentheses, or Perl's `$name (list)`.
    pub(super) fn loop_header(&mut self, rest: &mut Rest<'_, 'a>) {
        use Token::{Group, Name};
        let is_noise =
            |token: &Token| matches!(token, Name("const" | "let" | "var" | "my" | "await"));
        take_until(rest, |token| !is_noise(token));
        let within = rest.iter().take(24).position(|token| matches!(token, Name("in" | "of")));
        match (*rest, within) {
            ([Group(b'(', inside), after @ ..], _) if self.is(Syntax::JavaScript) => {
                let mut inside = inside.as_slice();
                self.loop_header(&mut inside);
                self.block(inside);
                *rest = after;
            }
            (
                [Name(_), list @ Group(b'(', _), after @ ..] | [list @ Group(b'(', _), after @ ..],
                _,
            ) if self.is(Syntax::Perl) => {
                let name = if let Name(name) = rest[0] { name } else { "$_" };
                let list = self.block(std::slice::from_ref(list));
                self.variables.insert(name, if list.is_text() { list } else { list.element() });
                *rest = after;
            }
            (tokens, Some(at)) if at + 1 < tokens.len() => {
                *rest = &tokens[at + 1..];
                let list = self.expression(rest);
                let element = self.let_go(list).element();
                self.bind(&tokens[..at], &element);
            }
            _ => {}
        }
    }

    fn import(&mut self, keyword: &str, mut tokens: Rest<'_, 'a>) {
        use Token::{Group, Name, Sign};
        if self.is(Syntax::JavaScript) {
            let names = take_until(&mut tokens, |token| matches!(token, Token::Text(_)));
            let source = self.block(tokens.get(..1).unwrap_or_default());
            let module = self.require(&source);
            for name in names.iter().filter(|name| !matches!(name, Name("from" | "as") | Sign(_))) {
                let Group(_, fields) = name else {
                    self.bind(std::slice::from_ref(name), &module);
                    continue;
                };
                self.import_members(&module, fields);
            }
        } else if keyword == "import" {
            for mut item in tokens.split(|token| *token == Sign(",")) {
                let path = take_until(&mut item, |token| *token == Name("as"));
                let module = self.require(&dotted(path).as_str().into());
                if let [_, Name(alias)] = item {
                    self.variables.insert(alias, module);
                }
            }
        } else {
            let path = take_until(&mut tokens, |token| {
                !matches!(token, Name(_) | Sign("." | "::")) || matches!(token, Name("import"))
            });
            let module = self.require(&dotted(path).as_str().into());
            match tokens {
                [Name("import"), Sign("*")] => self.variables.extend([("*", module)]),
                [Name("import"), Group(_, members)] => self.import_members(&module, members),
                [Name("import"), members @ ..] => self.import_members(&module, members),
                _ => _ = self.block(tokens),
            }
        }
    }

    fn import_members(&mut self, module: &Value, members: &[Token<'a>]) {
        for member in members.split(|token| *token == Token::Sign(",")) {
            let mut names = member.iter().filter_map(|token| match token {
                Token::Name(name) => Some(*name),
                _ => None,
            });
            if let Some(name) = names.next() {
                let value = self.member(module.clone(), name);
                self.variables.insert(names.next_back().unwrap_or(name), value);
            }
        }
    }
}

fn dotted(tokens: &[Token]) -> String {
    let piece = |token: &'_ Token<'_>| match token {
        Token::Name(name) => (*name).to_owned(),
        _ => ".".to_owned(),
    };
    tokens.iter().map(piece).collect()
}
