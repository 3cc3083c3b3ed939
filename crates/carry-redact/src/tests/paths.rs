use super::assert_all;
use crate::Redactor;

fn check(root: &str, cases: &[(&str, &str)]) {
    let redactor = Redactor::new().with_project(root);
    assert_all(cases.iter().map(|(text, wanted)| (redactor.redact(text).into_string(), (*wanted).to_owned())));
}

#[test]
fn the_project_and_the_home_are_shortened() {
    check(
        "/home/dev/shop/",
        &[
            ("/home/dev/shop/src/a.rs:3", "./src/a.rs:3"),
            ("cd /home/dev/shop && ls '/home/dev/shop/'", "cd . && ls './'"),
            ("It is in /home/dev/shop.", "It is in ./."),
            ("/home/dev/shop-old /home/dev/shop.bak /home/dev/shopping", "~/shop-old ~/shop.bak ~/shopping"),
            ("PATH=/home/dev/bin:/home/dev/.local/bin HOME=/home/dev", "PATH=~/bin:~/.local/bin HOME=~"),
            ("at file:///home/dev/shop/a.js:1", "at ./a.js:1"),
            (r"one\n/home/dev/shop/a \/home\/dev\/shop\/b", r"one\n./a ./b"),
            ("cc -I/home/dev/shop/include **/home/dev/shop/a**", "cc -I./include **./a**"),
            ("\x1b[35m/home/dev/shop/a\x1b[0m", "\x1b[35m./a\x1b[0m"),
            ("在/home/dev/shop目录", "在.目录"),
            ("/mnt/old/home/dev/shop a/home/dev/x", "/mnt/old/home/<user>/shop a/home/<user>/x"),
            ("/home/dev/.claude/projects/-home-dev-shop/1.jsonl", "~/.claude/projects/-home-<user>-shop/1.jsonl"),
            ("?dir=%2Fhome%2Fdev%2Fshop", "?dir=%2Fhome%2F<user>%2Fshop"),
        ],
    );
    check(
        "/app",
        &[("/app/app/a https://shop.test/app ${ROOT}/app </app>", "./app/a https://shop.test/app ${ROOT}/app </app>")],
    );
    check("/private/tmp/shop", &[("/tmp/shop/a /private/tmp/shop/b", "./a ./b")]);
    check(
        "/Users/ada.l/my shop",
        &[
            (r"/Users/ada.l/my\ shop/a file:///Users/ada.l/my%20shop/b", "./a ./b"),
            ("-Users-ada-l-my-shop", "-Users-<user>-my-shop"),
        ],
    );
}

#[test]
fn windows_paths_in_every_spelling() {
    for root in [r"C:\Users\Ada\shop", r"\\?\C:\Users\Ada\shop", "c:/Users/Ada/shop", "/c/Users/Ada/shop"] {
        check(
            root,
            &[
                (r"C:\Users\Ada\shop\src\new.rs is new", "./src/new.rs is new"),
                (r#""c:\\users\\ada\\shop\\src\\a.rs\nnext""#, r#""./src/a.rs\nnext""#),
                ("C:/Users/Ada/shop/a /c/Users/Ada/shop/b /mnt/c/Users/Ada/shop/c", "./a ./b ./c"),
                ("file:///c%3A/Users/Ada/shop/a file:///C:/Users/Ada/b", "./a ~/b"),
                (r"\\?\C:\Users\Ada\AppData\Local", "~/AppData/Local"),
                (r"PS C:\Users\Ada\shop> dir", "PS .> dir"),
                (r"D:\Users\Ada\shop C:\Users\Adam", r"D:\Users\<user>\shop C:\Users\Adam"),
                ("C--Users-Ada-shop", "C--Users-<user>-shop"),
            ],
        );
    }
}

#[test]
fn the_name_goes_where_it_is_the_account() {
    check(
        "/home/dev/shop",
        &[
            ("dev@box:~/shop$ ls", "<user>@box:~/shop$ ls"),
            ("\x1b[32mdev@box\x1b[0m:\x1b[34m~\x1b[0m$", "\x1b[32m<user>@box\x1b[0m:\x1b[34m~\x1b[0m$"),
            ("[dev@box shop]$ ls\ndev@Mac shop % ls", "[<user>@box shop]$ ls\n<user>@Mac shop % ls"),
            ("ssh -A dev@box.test", "ssh -A <user>@box.test"),
            ("drwxr-xr-x  2 dev dev 4096 Jan 1 10:00 dev ", "drwxr-xr-x  2 <user> <user> 4096 Jan 1 10:00 dev "),
            ("dev  412  0.0  0.1 node dev", "<user>  412  0.0  0.1 node dev"),
            ("USER=dev\nLOGNAME=dev\nDB_USER=dev", "USER=<user>\nLOGNAME=<user>\nDB_USER=dev"),
            ("uid=1000(dev) gid=1000(dev)", "uid=1000(<user>) gid=1000(<user>)"),
            ("$ whoami\ndev\n", "$ whoami\n<user>\n"),
            ("chown -R dev:dev dev", "chown -R <user>:<user> dev"),
        ],
    );
}

#[test]
fn the_same_word_elsewhere_stays() {
    let text = "npm run dev > /dev/null on the dev branch; mail dev@shop.test; NODE_ENV=dev my-home-dev-box /home/developer \
        ./pages/home/dev/a https://shop.test/home/dev\ndev\n";
    check("/home/dev/shop", &[(text, text)]);
}

#[test]
fn several_homes_and_odd_roots() {
    let redactor = Redactor::new().with_home("/srv/people/ada").with_project("/Users/bo/shop");
    assert_eq!(redactor.redact("/srv/people/ada/a /Users/bo/b USER=ada").as_str(), "~/a ~/b USER=<user>");
    for root in ["", "/", ".", "shop", r"C:\"] {
        check(root, &[(r"/a/shop ./b C:\c", r"/a/shop ./b C:\c")]);
    }
}
