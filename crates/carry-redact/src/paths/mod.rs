//! Shortens the project's and the user's folders, and hides the account's name.

mod account;
mod folder;

use self::account::Account;
use self::folder::Folder;
use crate::edit::Edit;
use crate::text::byte;

#[derive(Clone, Debug, Default)]
pub(crate) struct Paths {
    /// Each with what it is written as. The deepest come first, and a project before a home in the same place.
    folders: Vec<(Folder, &'static str)>,
    accounts: Vec<Account>,
}

impl Paths {
    pub(crate) fn add_home(&mut self, home: &str) {
        if let Some(home) = Folder::parse(home) {
            self.add_home_folder(home);
        }
    }

    pub(crate) fn add_project(&mut self, root: &str) {
        let Some(root) = Folder::parse(root) else { return };
        if let Some(home) = root.home() {
            self.add_home_folder(home);
        }
        self.add(root, ".");
    }

    fn add_home_folder(&mut self, home: Folder) {
        if home.name() != "root" && !self.accounts.iter().any(|account| account.name() == home.name()) {
            self.accounts.push(Account::new(home.name()));
        }
        self.add(home, "~");
    }

    fn add(&mut self, folder: Folder, short: &'static str) {
        self.folders.push((folder, short));
        self.folders.sort_by_key(|(folder, short)| (std::cmp::Reverse(folder.depth()), *short));
        self.folders.dedup();
    }

    pub(crate) fn find(&self, text: &str, edits: &mut Vec<Edit>) {
        if self.folders.is_empty() {
            return;
        }
        let mut done = 0;
        for slash in memchr::memchr2_iter(b'/', b'\\', text.as_bytes()) {
            if slash < done {
                continue;
            }
            let found = self.folders.iter().find_map(|(folder, short)| Some((folder.at(text, slash)?, *short)));
            if let Some((found, short)) = found {
                done = found.range.end;
                // At the end of a sentence a lone dot would read as `..`.
                let short = if short == "." && byte(text, done) == b'.' { "./" } else { short };
                edits.push(Edit::text(found.range.clone(), short));
                edits.extend(found.later_backslashes(text).map(|backslashes| Edit::text(backslashes, "/")));
            }
        }
        for account in &self.accounts {
            account.find(text, edits);
        }
    }
}
