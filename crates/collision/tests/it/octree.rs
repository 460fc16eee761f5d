//! The shape of the tree, and what it saves.

use rapier3d::prelude::*;
use strum::VariantArray;
use tiltlab_collision::{Cell, IndexKind, Method, Surface, Tuning};

use crate::scenes::*;

fn cells(surface: &Surface) -> Vec<Cell> {
    let mut cells = Vec::new();
    surface.cells_in(&surface.bounds(), |cell| cells.push(cell));
    cells
}

fn floor(cells: u16, half_size: f32) -> Triangles {
    sheet(cells, |u, v| at(u, 0.0, v) * half_size)
}

fn depth(triangles: &Triangles, tuning: Tuning) -> u8 {
    cells(&Surface::new(triangles, tuning)).iter().map(|cell| cell.depth).max().unwrap()
}

#[test]
fn a_floor_is_split_in_four_and_a_cloud_in_eight() {
    let children =
        |triangles: &Triangles| cells(&surface(triangles)).iter().filter(|cell| cell.depth == 1).count();
    assert_eq!(children(&floor(64, 32.0)), 4);
    let mut dice = Dice::new(1);
    let speck = |_| {
        let middle = dice.within(20.0);
        [(); 3].map(|()| middle + dice.within(0.2))
    };
    assert_eq!(children(&(0..5000).map(speck).collect()), 8);
}

#[test]
fn each_rule_stops_the_splitting() {
    let (floor, usual) = (floor(64, 32.0), Tuning::for_ball(RADIUS));
    assert_eq!(depth(&floor, Tuning { min_gain: f32::MIN, ..usual }), 5);
    assert_eq!(depth(&floor, usual), 4);
    assert_eq!(depth(&floor, Tuning { leaf_triangles: 512, ..usual }), 2);
    assert_eq!(depth(&floor, Tuning { max_depth: 1, ..usual }), 1);
    assert_eq!(depth(&floor, Tuning { min_size: 10.0, ..usual }), 3);
    assert_eq!(depth(&floor, Tuning { min_gain: 0.9, ..usual }), 3);
}

#[test]
fn a_dense_corner_costs_nothing_elsewhere_and_size_costs_nothing_at_all() {
    let tested = |triangles: &Triangles| {
        surface(triangles)
            .ball_contacts(at(3.3, RADIUS, 2.1), RADIUS, 0.1, Method::default())
            .triangles_tested
    };
    let mut lopsided = floor(32, 16.0);
    lopsided.extend(sheet(200, |u, v| at(u * 2.0 - 12.0, 0.1, v * 2.0 - 12.0)));
    lopsided.extend(solid(at(-900.0, -9.0, -900.0), at(900.0, -8.0, 900.0)));
    for triangles in [floor(32, 16.0), floor(320, 160.0), lopsided] {
        assert!((1..=24).contains(&tested(&triangles)), "{}", tested(&triangles));
    }
}

#[test]
fn the_tree_is_the_same_on_any_number_of_threads() {
    let triangles = sheet(150, |u, v| at(u * u * u * 40.0, libm::sinf(v * 9.0), v * 40.0));
    let build = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cells(&surface(&triangles)))
    };
    assert_eq!(build(1), build(5));
}

#[test]
fn memory_follows_the_triangles_however_they_lie() {
    let mut dice = Dice::new(2);
    let long: Triangles = (0..50_000).map(|_| [(); 3].map(|()| dice.within(200.0))).collect();
    let stacked = vec![long[0]; 50_000];
    for triangles in [floor(160, 80.0), long, stacked] {
        let surface = surface(&triangles);
        surface.validate().unwrap();
        for &index in IndexKind::VARIANTS {
            assert!(surface.bytes(index) < 120 * triangles.len(), "{index}: {}", surface.bytes(index));
        }
    }
}

#[test]
fn nothing_is_found_in_an_empty_surface_or_at_no_place() {
    let broken = surface(&[[Vector::NAN, Vector::X, Vector::Y], [Vector::INFINITY, Vector::X, Vector::Y]]);
    assert!(broken.is_empty());
    broken.validate().unwrap();
    assert_eq!(cells(&broken), []);
    let floor = surface(&floor(4, 2.0));
    for method in Method::all() {
        assert!(broken.ball_contacts(Vector::ZERO, 1.0, 1.0, method).is_empty());
        assert!(floor.ball_contacts(Vector::NAN, 1.0, 1.0, method).is_empty());
        assert_eq!(floor.cast_ball(Vector::NAN, Vector::ZERO, 1.0, method), None);
    }
}
