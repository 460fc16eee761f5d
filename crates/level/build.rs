fn main() {
    // `include_dir!` can't tell Cargo that a level was added or changed.
    println!("cargo::rerun-if-changed=../../levels");
}
