fn main() {
    // `include_dir!` doesn't tell cargo what it reads.
    println!("cargo::rerun-if-changed=assets/messages");
}
