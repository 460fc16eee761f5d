use tiltlab_level::Position;

use crate::read;

/// `text` has a `§` where the message must point.
#[track_caller]
fn assert_mistake(text: &str, cause: &str) {
    let before = &text[..text.find('§').unwrap()];
    let position = Position {
        line: before.split('\n').count(),
        column: before.rsplit('\n').next().unwrap().chars().count() + 1,
    };
    let error = read(&text.replace('§', "")).map(drop).expect_err(text);
    assert!(error.cause().contains(cause), "{text}: {error}");
    assert_eq!(error.position(), Some(position), "{text}: {error}");
    assert!(error.to_string().starts_with(&format!("level.ron:{}:{}: ", position.line, position.column)));
}

#[track_caller]
fn assert_element_mistake(elements: &str, cause: &str) {
    let header =
        "Level(\r\n  title: \"Ёж\", materials: {\"grass\": ()}, parts: {\"tree\": []},\n  elements: [";
    assert_mistake(&format!("{header}/* é */ {elements}])"), cause);
}

#[test]
fn a_misspelt_name_gets_the_right_one() {
    for (elements, meant) in [
        ("§Flor(size: (1, 1))", "Floor"),
        ("§banana()", "Banana"),
        ("Floor(§sise: (1, 1))", "size"),
        ("Floor(size: (1, 1), §materail: \"grass\")", "material"),
        ("Banana(§att: (0, 0, 0))", "at"),
        ("Floor(size: (1, 1), material: \"§gras\")", "grass"),
        ("Part(name: \"§Tree\")", "tree"),
        ("Track(path: [§Strait(length: 1)])", "Straight"),
        ("Track(path: [Straight(§lenght: 1)])", "length"),
        ("Track(path: [Here([Goal(§radios: 1)])])", "radius"),
        ("Switch(group: \"§lif\"), Moving(name: \"lift\", spin: 9, with: [])", "lift"),
    ] {
        assert_element_mistake(elements, &format!("did you mean `{meant}`?"));
    }
    assert_mistake("Level(§titel: \"x\")", "did you mean `title`?");
    assert_mistake("Level(physics: (§gravty: 1))", "did you mean `gravity`?");
    assert_mistake("Level(materials: {\"a\": (§colour: \"#fff\")})", "did you mean `color`?");
    assert_mistake("Level(sky: §Nite)", "Night");
}

#[test]
fn a_bad_value_is_pointed_at() {
    for (elements, cause) in [
        ("Box(size: (1, §-2, 1))", "a size must be from 0.001 to 100000, not -2"),
        ("Banana(at: (0, §NaN, 0))", "not NaN"),
        ("Banana(at: (0, §1e39, 0))", "not inf"),
        ("Repeat(count: §2.5, step: (0, 0, 0), with: [])", "a whole number from 0 to 500000, not 2.5"),
        ("Floor(size: (1, 1), material: \"§#12\")", "not a colour"),
        ("Floor(size: (1, 1), thickness: §\"thin\")", "expected a number"),
        ("Banana(turn: 1, §turn: 2)", "duplicate"),
        ("Banana() §Banana()", "comma"),
        ("Floor(§)", "`size`"),
        ("Group(with: [§Disc(radius: 1, hole: 2)])", "`hole` must be less than `radius`"),
        ("§Curve(radius: 1, angle: 90, width: 4)", "less than half the track's width"),
        ("§Moving(with: [])", "two `keys`, or `spin`"),
        ("Group(at: (90000, 0, 0), with: [§Box(at: (90000, 0, 0), size: (1, 1, 1))])", "100000 units"),
        ("Model(file: \"§gone.glb\")", "gone.glb: no such file"),
        ("Model(file: \"§tree.obj\")", ".glb or .gltf"),
        ("§Model(file: \"models\\tree.glb\")", "backslash"),
    ] {
        assert_element_mistake(elements, cause);
    }
    assert_mistake("Level(version: §2, novelty: 1)", "format version 2");
    assert_mistake("Level(physics: (gravity: §-1))", "`gravity` must be from 0.1 to 200");
    assert_mistake("Level(materials: {\"a\": (), \"§a\": ()})", "defined twice");
    assert_mistake("§", "expected `Level(`");
}

#[test]
fn limits_refuse_before_the_work_is_done() {
    let nested = |inner: &str| {
        (0..3).fold(inner.to_owned(), |inner, _| {
            format!("Repeat(count: 500000, step: (0, 0, 0), with: [{inner}])")
        })
    };
    for (elements, cause) in [
        (nested(""), "copies"),
        (nested("Box(size: (1, 1, 1), material: \"#fff\")"), "500000 objects"),
        (nested("Sphere(radius: 9)"), "10000000 triangles"),
        (nested("Banana()"), "200000 bananas"),
        (nested("Ball()"), "20000 loose"),
        (nested("Moving(spin: 1, with: [])"), "20000 moving groups"),
        ("Heightfield(size: (9, 9), cells: (100000, 100000))".to_owned(), "10000000 triangles"),
        ("Track(path: [Left(radius: 100000, angle: 100000, rise: 1)])".to_owned(), "10000000 triangles"),
        ("Group(with: [".repeat(100_000), "nested more than 64"),
        ("Track(path: [Straight(with: [".repeat(100_000), "nested more than 64"),
        (format!("Banana(scale: {}", "(".repeat(100_000)), "number"),
    ] {
        let error = read(&format!("Level(elements: [{elements}])")).map(drop).unwrap_err();
        assert!(error.cause().contains(cause) && error.position().is_some(), "{error}");
    }
    assert_mistake(
        "Level(parts: {\"a\": [§Part(name: \"a\")]}, elements: [Part(name: \"a\")])",
        "nested more than 64",
    );
}

#[test]
fn nesting_is_allowed_up_to_its_limit() {
    for (open, close) in [("Group(with: [", "])"), ("Track(path: [Straight(length: 1, with: [", "])])")] {
        let nested =
            |depth| read(&format!("(elements: [{}Banana(){}])", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nested(64).unwrap().banana_count(), 1);
        assert!(nested(65).is_err());
    }
}

#[test]
fn a_machine_that_cannot_work_is_pointed_at() {
    for (elements, cause) in [
        ("§Seesaw()", "needs a `size`"),
        ("§Seesaw(size: (1, 1), axis: Y)", "X or Z"),
        ("§Seesaw(size: (1, 1), limit: 90)", "`limit` must be"),
        ("§Seesaw(size: (1, 1), seconds: 0)", "`seconds` must be"),
        ("§Pusher(seconds: 0)", "`seconds` must be"),
        ("Conveyor(size: (1, 1), belt: \"§gras\")", "did you mean `grass`?"),
        ("§Track(closed: true, path: [Left(radius: 5, angle: 360), Straight(length: 2)])", "-2.000) from"),
        ("Rack(rows: 1000, with: [§Pin(scatter: true)])", "at most 50000 pieces of scenery"),
    ] {
        assert_element_mistake(elements, cause);
    }
}
