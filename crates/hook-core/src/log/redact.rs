//! Takes secrets out of text before it is stored.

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

/// `text` with passwords, tokens and keys masked. It errs towards masking too much.
pub fn redact(text: &str) -> String {
    if let Some(start) = text.find("PRIVATE KEY-----") {
        return redact(&text[..start]) + MASK;
    }
    let mut clean = String::with_capacity(text.len());
    let mut rest = text;
    let mut secret_follows = false;
    while let Some(start) = rest.find(in_word) {
        let (gap, tail) = rest.split_at(start);
        clean.push_str(gap);
        let (word, after) = tail.split_at(tail.find(|c| !in_word(c)).unwrap_or(tail.len()));
        rest = after;
        if secret_follows && SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme)) {
            clean.push_str(word);
        } else if secret_follows && !gap.contains('\n') {
            rest = &tail[value_length(gap, tail)..];
            clean.push_str(MASK);
            secret_follows = false;
        } else if let Some(kept) = secret_inside(word, text) {
            rest = &tail[value_length("", tail)..];
            clean.extend([&word[..kept], MASK]);
        } else if let Some(length) = password_in_url(word, after) {
            rest = &after[length..];
            clean.extend([word, "://", MASK]);
        } else {
            clean.push_str(word);
            secret_follows = announces_secret(word, after, text);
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

fn announces_secret(word: &str, after: &str, text: &str) -> bool {
    let name = word.to_ascii_lowercase();
    let option = word.starts_with('-');
    let assigned = after.trim_start_matches(['"', '\'', '\\', ' ']).starts_with(['=', ':']);
    let named = SECRET_NAMES.iter().any(|part| name.contains(part))
        || matches!(name.trim_start_matches('-'), "key" | "pass" | "pwd");
    let spaced = matches!(name.as_str(), "bearer" | "identified" | "password")
        || name.ends_with("secret_access_key");
    (named && (assigned || option))
        || spaced
        || (option && password_options(text).any(|known| known == word))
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
        for plain in
            ["mkdir -p src/auth && rm -rf src/token", "ssh://git@example.com/r.git", "héllo wörld"]
        {
            assert_eq!(redact(plain), plain);
        }
    }
}
