use carry_core::Repository;
use carry_git::GitRepository;

use crate::Repo;

fn user_with(repo: &Repo, variable: &str, value: &str) -> Option<String> {
    let host = repo.host().with_vars([(variable, value)]);
    GitRepository::discover(&repo.root, &host).unwrap().unwrap().user()
}

#[test]
fn the_user_is_the_strongest_address_or_else_the_name() {
    let repo = Repo::plain();
    let git = repo.open();
    assert_eq!(git.user(), None);
    repo.git("config --global user.name Dev");
    assert_eq!(git.user().unwrap(), "Dev");
    assert_eq!(user_with(&repo, "GIT_AUTHOR_NAME", "Other").unwrap(), "Other");
    assert_eq!(user_with(&repo, "EMAIL", "shell@example.test").unwrap(), "shell@example.test");

    repo.git("config --global user.email home@example.test");
    assert_eq!(user_with(&repo, "EMAIL", "shell@example.test").unwrap(), "home@example.test");
    repo.git("config user.email work@example.test");
    assert_eq!(git.user().unwrap(), "work@example.test");
    assert_eq!(user_with(&repo, "GIT_AUTHOR_EMAIL", "once@example.test").unwrap(), "once@example.test");

    repo.write(".git/config", "[user]\nemail =\n");
    assert_eq!(git.user().unwrap(), "Dev");
}

#[test]
fn the_user_may_depend_on_the_folder_or_the_branch() {
    for repo in Repo::each() {
        let includes =
            "[includeIf \"gitdir:~/shop/\"]\npath = shop.ini\n[includeIf \"onbranch:oss/\"]\npath = oss.ini\n";
        repo.write("../.gitconfig", includes);
        repo.write("../shop.ini", "[user]\nemail = shop@example.test\n");
        repo.write("../oss.ini", "[user]\nemail = oss@example.test\n");
        assert_eq!(repo.open().user().unwrap(), "shop@example.test");
        repo.git("switch -c oss/fix");
        assert_eq!(repo.open().user().unwrap(), "oss@example.test");
    }
}
