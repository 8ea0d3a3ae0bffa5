//! What the `.editorconfig` files above a file say about it.

use crate::tree::{Document, Tree};

pub(crate) const FILE: &str = ".editorconfig";

/// One line that applies to the file, in lower case.
pub(crate) struct Setting {
    pub(crate) section: String,
    pub(crate) key: String,
    value: String,
}

/// The value of a key for the file.
pub(crate) fn value(tree: &Tree, key: &str) -> Option<String> {
    for document in tree.folders.iter().filter_map(|folder| folder.read(FILE)) {
        let mut all = settings(tree, &document);
        if let Some(found) = all.iter().rposition(|setting| setting.key == key) {
            return Some(all.swap_remove(found).value);
        }
        if all.iter().any(|setting| setting.key == "root" && setting.value == "true") {
            break;
        }
    }
    None
}

/// Those of one file that apply, weakest first.
pub(crate) fn settings(tree: &Tree, document: &Document) -> Vec<Setting> {
    let path = tree.below(document.dir()).as_os_str().as_encoded_bytes();
    let (mut section, mut applies, mut found) = ("", true, Vec::new());
    for line in document.settings() {
        if let Some(glob) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            (section, applies) = (glob, section_matches(glob, path));
        } else if applies && let Some((key, value)) = line.split_once('=') {
            let [section, key, value] =
                [section, key, value].map(|s| s.trim().trim_matches('"').to_lowercase());
            found.push(Setting { section, key, value });
        }
    }
    found
}

fn section_matches(glob: &str, path: &[u8]) -> bool {
    // shfmt's own sections, whose keys no other tool reads.
    if glob == "[shell]" || glob == "[bash]" {
        return true;
    }
    let anywhere = if glob.contains('/') { "" } else { "**/" };
    let glob = glob.trim_start_matches('/').replace("**.", "**/*.");
    fast_glob::glob_match(format!("{anywhere}{glob}"), path)
}
