//! Imports, in each language's spelling: [`Reader::import`].

use super::Reader;
use super::statement::{Rest, take_until};
use super::value::Value;
use crate::languages::token::{Syntax, Token};

impl<'a> Reader<'a> {
    /// `tokens` are the rest of the statement that `keyword` starts.
    pub(super) fn import(&mut self, keyword: &str, mut tokens: Rest<'_, 'a>) {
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
                    self.scope.set(alias, module);
                }
            }
        } else {
            let path = take_until(&mut tokens, |token| {
                !matches!(token, Name(_) | Sign("." | "::")) || matches!(token, Name("import"))
            });
            let module = self.require(&dotted(path).as_str().into());
            match tokens {
                [Name("import"), Sign("*")] => self.scope.set("*", module),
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
                self.scope.set(names.next_back().unwrap_or(name), value);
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
