use crate::support::*;

#[test]
#[ignore]
fn dump() {
    let (id, arg) = (std::env::var("ID").unwrap(), std::env::var("P").unwrap());
    let path = std::path::Path::new(&arg);
    print!("{}", if path.is_dir() { print_home(&id, &arg) } else { print(&read_file(&id, path)) });
}
