//! Takes secrets out of commands and their output before they are stored or shown.

const MASK: &str = "[redacted]";

/// Parts of a variable, option, header or key name whose value is a secret.
const SECRET_NAMES: [&str; 13] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "_key",
    "-key",
    "credential",
    "auth",
    "cookie",
    "_pwd",
    "_pass",
];
/// Words that only lead up to a secret.
const SCHEMES: [&str; 4] = ["bearer", "basic", "token", "by"];
/// How well-known tokens start.
const PREFIXES: [&str; 19] = [
    "sk-",
    "sk_",
    "rk_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "ASIA",
    "AIza",
    "eyJ",
    "npm_",
    "hf_",
    "pypi-",
];
/// Programs with a short option that takes a password, attached or as the next word.
const SHORT_OPTIONS: [(&str, &str); 9] = [
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongo", "-p"),
    ("sshpass", "-p"),
    ("login", "-p"),
    ("sqlcmd", "-P"),
    ("redis-cli", "-a"),
    ("curl", "-u"),
    ("curl", "--user"),
];

/// Values that tell nothing, whatever they are called.
const LITERALS: [&str; 6] = ["true", "false", "none", "null", "nil", "undefined"];

/// What a word says of the one after it.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Harmless,
    /// After `TOKEN=` or `--password`.
    Secret,
    /// After `token:` or `token =`, which prose and source code have too.
    Doubtful,
}

/// `text` with passwords, tokens and keys masked. Names, places and error messages stay readable.
pub fn redact(text: &str) -> String {
    if let Some(start) = text.find("PRIVATE KEY-----") {
        return redact(&text[..start]) + MASK;
    }
    let mut clean = String::with_capacity(text.len());
    let mut rest = text;
    let mut next = Next::Harmless;
    while let Some(start) = rest.find(in_word) {
        let (gap, tail) = rest.split_at(start);
        clean.push_str(gap);
        let (word, after) = tail.split_at(tail.find(|c| !in_word(c)).unwrap_or(tail.len()));
        rest = after;
        if next != Next::Harmless && SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
        {
            clean.push_str(word);
            next = if word.eq_ignore_ascii_case("bearer") { Next::Secret } else { next };
        } else if next.is_secret(gap, word, after) {
            rest = &tail[value_length(gap, tail)..];
            clean.push_str(MASK);
            next = Next::Harmless;
        } else if let Some(kept) = secret_inside(word, text) {
            rest = &tail[value_length("", tail)..];
            clean.extend([&word[..kept], MASK]);
        } else if let Some(length) = password_in_url(word, after) {
            rest = &after[length..];
            clean.extend([word, "://", MASK]);
        } else {
            clean.push_str(word);
            next = Next::after(word, after, text);
        }
    }
    clean + rest
}

fn in_word(c: char) -> bool {
    !c.is_whitespace() && !"\"'`=:;,&?(){}[]<>|\\".contains(c)
}

/// A value runs to its closing quote or, if it has none, to the next space.
fn value_length(gap: &str, value: &str) -> usize {
    match gap.chars().last().filter(|c| matches!(c, '"' | '\'')) {
        Some(quote) => value.find(quote),
        None => value.find(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`')),
    }
    .unwrap_or(value.len())
}

/// The short password options of the programs that `text` mentions.
fn password_options(text: &str) -> impl Iterator<Item = &'static str> {
    SHORT_OPTIONS
        .into_iter()
        .filter(|(program, _)| text.contains(program))
        .map(|(_, option)| option)
}

/// How much to keep of a word that holds a secret itself.
fn secret_inside(word: &str, text: &str) -> Option<usize> {
    if word.len() >= 16 && PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
        return Some(0);
    }
    let attached = |option: &&str| option.len() == 2 && word.len() > 2 && word.starts_with(option);
    word.starts_with('-').then(|| password_options(text).find(attached))?.map(str::len)
}

/// The length of `://user:password` at the start of `after`.
fn password_in_url(scheme: &str, after: &str) -> Option<usize> {
    let address = after.strip_prefix("://")?.split(char::is_whitespace).next()?;
    let user = &address[..address.rfind('@')?];
    (user.contains(':') || (scheme.starts_with("http") && !user.contains('/')))
        .then_some(user.len() + "://".len())
}

fn is_secret_name(name: &str) -> bool {
    let is_other = ["author", "authors", "error", "exception"].iter().any(|it| name.ends_with(it));
    (SECRET_NAMES.iter().any(|part| name.contains(part)) && !is_other)
        || matches!(name.trim_start_matches('-'), "key" | "pass" | "pwd")
}

impl Next {
    fn after(word: &str, after: &str, text: &str) -> Self {
        let name = word.to_ascii_lowercase();
        let sign = after.trim_start_matches(['"', '\'', '\\', ' ']);
        // `auth::login` is a path, and `token == x` a comparison.
        let assigns =
            sign.starts_with(['=', ':']) && !sign.starts_with("::") && !is_comparison(sign);
        // Of `token.rs:12` and `db.password: x`, only the second names a secret.
        let field = name.rsplit(['.', '/']).next().unwrap_or_default();
        let is_option = word.starts_with('-');
        if name == "bearer"
            || name.ends_with("secret_access_key")
            || (is_option && password_options(text).any(|known| known == word))
            || ((is_option || assigns && after.starts_with('=')) && is_secret_name(&name))
        {
            Self::Secret
        } else if (assigns && is_secret_name(field) && !matches!(field, "key" | "pass"))
            || (matches!(name.as_str(), "identified" | "password")
                && after.starts_with(' ')
                && !is_comparison(sign))
        {
            Self::Doubtful
        } else {
            Self::Harmless
        }
    }

    fn is_secret(self, gap: &str, word: &str, after: &str) -> bool {
        if gap.contains('\n') || LITERALS.iter().any(|it| word.eq_ignore_ascii_case(it)) {
            return false;
        }
        match self {
            Self::Harmless => false,
            Self::Secret => true,
            Self::Doubtful => {
                let is_value = gap.chars().all(|c| " \t=:>\"'\\".contains(c));
                is_value && (gap.ends_with(['"', '\'']) || !reads_on(word, after))
            }
        }
    }
}

fn is_comparison(sign: &str) -> bool {
    sign.starts_with("==")
}

/// Whether a word is part of a sentence or of code: `too short`, `3 failed`, `parse(text)`.
fn reads_on(word: &str, after: &str) -> bool {
    let is_word = word.len() < 16 && word.chars().all(|c| c.is_alphabetic() || "._".contains(c));
    let is_count = word.len() < 4;
    after.starts_with('(')
        || ((is_word || is_count) && after.starts_with([' ', ',', ';', ')', '<', ':']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_wherever_they_stand() {
        for command in [
            "PGPASSWORD=hunter2 psql",
            "export API_KEY='a hunter2 b'",
            "psql postgres://app:hunter2@db/app",
            "git push https://hunter2@example.com/r.git",
            "mysql -uroot -phunter2 app",
            "mysql -p'hunter2' app",
            "redis-cli -a hunter2 flushall",
            "curl -u me:hunter2 example.com",
            "curl -H \"Authorization: Bearer hunter2\" example.com",
            "curl -H 'X-Api-Key: hunter2' example.com",
            "curl 'example.com?a=1&access_token=hunter2'",
            "curl -d '{\"password\": \"hunter2\"}' example.com",
            "deploy --token hunter2",
            "deploy --client-secret=x&hunter2",
            "echo ghp_hunter2hunter2hunter2",
            "CREATE USER a IDENTIFIED BY 'hunter2'",
            "db.password: hunter2 (from the config)",
            "password = \"a hunter2\"",
            "error: bad token: hunter2",
            "Authorization: Basic hunter2",
            "-----BEGIN RSA PRIVATE KEY-----\nhunter2",
        ] {
            assert!(!redact(command).contains("hunter2"), "{command} became {}", redact(command));
        }
    }

    #[test]
    fn the_rest_stays_readable() {
        assert_eq!(
            redact("TOKEN=abc git push -f origin main"),
            "TOKEN=[redacted] git push -f origin main"
        );
        for plain in [
            "mkdir -p src/auth && rm -rf src/token",
            "ssh://git@example.com/r.git",
            "héllo wörld",
            "test auth::login ... FAILED",
            "FAILED tests/test_token.py::test_password - KeyError: 'id'",
            "src/token.rs:12:5: error: password: too short",
            "src/auth/index.ts: Unexpected token: `;` at 3",
            "AuthError: 401",
            "invalid password for user",
            "assert token == 'a'",
            "let token = parse_v2(text);",
            "fn login(token: &str, secret: String)",
            "Column(primary_key=True)",
            "Author: Ada",
        ] {
            assert_eq!(redact(plain), plain);
        }
    }
}
