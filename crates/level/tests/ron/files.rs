use tempfile::tempdir;
use tiltlab_level::{Progress, Source, SourceError};

use crate::{SAMPLER, load, png, read, write};

fn textured(path: &str) -> String {
    format!(
        "Level(materials: {{\"a\": (image: {path:?})}}, elements: [Start(), Goal(), Floor(size: (2, 2), material: \"a\")])"
    )
}

#[test]
fn a_level_is_the_same_however_it_was_saved() {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{SAMPLER}").encode_utf16().flat_map(bytes).collect();
    let folder = tempdir().unwrap();
    for (name, bytes) in [
        ("bom.ron", format!("\u{feff}{SAMPLER}").into_bytes()),
        ("crlf.ron", SAMPLER.replace('\n', "\r\n").into_bytes()),
        ("little.ron", utf16(u16::to_le_bytes)),
        ("big.ron", utf16(u16::to_be_bytes)),
        ("мои уровни/面 1.RON", SAMPLER.replace("    ", "\t").into_bytes()),
        ("floats.ron", SAMPLER.replace("(8, 8)", "(8.0, 8.)").replace("count: 2", "count: 2.0").into_bytes()),
        ("comment.ron", format!("{SAMPLER}// no line end").into_bytes()),
    ] {
        assert!(load(write(folder.path(), name, bytes)).unwrap().level == read(SAMPLER).unwrap(), "{name}");
    }
}

#[test]
fn a_source_builds_the_level_again_after_its_files_are_gone() {
    let load_elsewhere = |image: Vec<u8>| {
        let folder = tempdir().unwrap();
        let image = write(folder.path(), "art/трава 1.png", image);
        let level = write(folder.path(), "levels/a.ron", textured("..\\art\\.\\трава 1.png"));
        let loaded = load(&level).unwrap();
        let mut watched: Vec<_> = loaded.watch.iter().map(|path| path.canonicalize().unwrap()).collect();
        watched.sort();
        assert_eq!(watched, [image, level].map(|path| path.canonicalize().unwrap()));
        loaded
    };
    let loaded = load_elsewhere(png(2, 2));
    let stored = Source::from_bytes(&loaded.source.to_bytes()).unwrap();
    assert_eq!(stored.read().unwrap(), loaded.level);
    assert_eq!(stored.hash(), load_elsewhere(png(2, 2)).source.hash());
    assert_ne!(stored.hash(), load_elsewhere(png(2, 4)).source.hash());
}

#[test]
fn the_stored_format_is_pinned() {
    let stored = Source::from_bytes(include_bytes!("format-1.level")).unwrap();
    assert_eq!(stored, Source::from_ron("Level(title: \"Kept\")"));
    assert_eq!(Source::from_bytes(b"tiltlab level\n\x02"), Err(SourceError::Version(2)));
    assert_eq!(Source::from_bytes(b"Level()"), Err(SourceError::Foreign));
}

#[test]
fn a_bad_image_is_named_and_watched() {
    let folder = tempdir().unwrap();
    let level = write(folder.path(), "a.ron", textured("a.png"));
    let whole = png(64, 64);
    for (bytes, cause) in [
        (None, "a.png: no such file"),
        (Some(b"GIF89a".to_vec()), "a.png: not a readable"),
        (Some(png(8193, 1)), "a.png: the image is 8193x1"),
        (Some(whole[..whole.len() - 30].to_vec()), "a.png: the image can't be decoded"),
    ] {
        bytes.map(|bytes| write(folder.path(), "a.png", bytes));
        let error = load(&level).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert!(error.to_string().starts_with(folder.path().to_str().unwrap()), "{error}");
        assert_eq!(error.watch(), [folder.path().join("a.png"), level.clone()]);
    }
}

#[test]
fn a_url_is_never_opened() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let (address, folder) = (server.local_addr().unwrap(), tempdir().unwrap());
    for url in [format!("http://{address}/a.png"), format!("\\\\{address}\\share\\a.png")] {
        let error = load(write(folder.path(), "a.ron", textured(&url))).unwrap_err();
        assert!(error.cause().contains("only use local files"), "{error}");
    }
    assert!(server.accept().is_err());
}

#[cfg(unix)]
#[test]
fn only_regular_files_are_read() {
    let folder = tempdir().unwrap();
    let pipe = folder.path().join("pipe.ron");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::os::unix::fs::symlink(&pipe, folder.path().join("link.png")).unwrap();
    std::fs::create_dir(folder.path().join("folder.ron")).unwrap();
    for level in [pipe, folder.path().join("folder.ron"), write(folder.path(), "a.ron", textured("link.png"))]
    {
        assert!(load(level).unwrap_err().cause().contains("not a regular file"));
    }
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("huge.ron");
    std::fs::File::create(&path).unwrap().set_len(1 << 31).unwrap();
    assert!(load(path).unwrap_err().cause().contains("bytes in its files"));
}

#[test]
fn a_wrong_name_says_what_would_do() {
    assert!(load("medow").unwrap_err().cause().contains("did you mean `meadow`?"));
    assert!(load("notes.txt").unwrap_err().cause().contains(".ron"));
    assert_eq!(load("gone.ron").unwrap_err().to_string(), "gone.ron: no such file");
}

#[test]
fn a_level_with_no_goal_or_start_loads_with_warnings() {
    let (folder, progress) = (tempdir().unwrap(), Progress::default());
    let loaded =
        tiltlab_level::load(&write(folder.path(), "bare.ron", "Level(bananas_needed: 1)"), &progress)
            .unwrap();
    assert_eq!((loaded.level.title.as_str(), loaded.level.starts.len()), ("bare", 1));
    assert_eq!(loaded.warnings.len(), 3);
    assert_eq!(loaded.warnings[1], "bare.ron: the level has no goal");
    assert_eq!(progress.fraction(), Progress::LOADED);
}
