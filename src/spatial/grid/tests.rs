use super::*;
use crate::random::Seed;

fn small_shapes() -> impl Iterator<Item = Shape> {
    let sides = [1, 2, 3, 4, 7, 10];
    let sizes = sides.into_iter().flat_map(move |width| sides.map(|height| (width, height)));
    sizes.flat_map(|(width, height)| [false, true].map(|wrap| Shape::new(width, height, wrap).unwrap()))
}

fn neighbours(shape: Shape, centre: Cell, radius: i64, diagonal: bool) -> Vec<Cell> {
    let mut cells = Vec::new();
    shape.neighbours(centre, radius, diagonal, |cell| cells.push(cell)).unwrap();
    cells
}

fn diffused(shape: Shape, values: &[f64], rate: f64, keep: f64) -> Vec<f64> {
    let mut bits = values.iter().map(|value| value.to_bits()).collect();
    shape.diffuse(&mut bits, &mut vec![7; 4], rate, keep).unwrap();
    bits.into_iter().map(f64::from_bits).collect()
}

#[test]
fn a_cell_survives_being_a_word() {
    for (x, y) in [(0, 0), (-1, 2), (3, -4), (i32::MIN, i32::MAX)] {
        assert_eq!(Cell::from_bits(Cell { x, y }.to_bits()), Cell { x, y });
    }
    assert_eq!(Cell::new(0, 1 << 31), Err(SpatialError::CellRange { x: 0, y: 1 << 31 }));
}

#[test]
fn cells_are_stored_row_by_row() {
    let shape = Shape::new(3, 2, false).unwrap();
    let expected = [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)].map(|(x, y)| Cell { x, y });
    assert_eq!(shape.cells().collect::<Vec<_>>(), expected);
    for (index, cell) in expected.into_iter().enumerate() {
        assert_eq!((shape.cell(index), shape.index(cell.x.into(), cell.y.into())), (cell, Ok(index)));
    }
}

#[test]
fn coordinates_beyond_an_edge_wrap_or_are_refused() {
    let torus = Shape::new(4, 2, true).unwrap();
    assert_eq!([torus.index(-1, 2), torus.index(i64::MIN, i64::MAX)], [Ok(3), Ok(4)]);
    let error = Shape::new(3, 2, false).unwrap().index(3, 0).unwrap_err();
    assert_eq!(error.to_string(), "(3, 0) is outside this 3 by 2 grid");
    assert!(error.help().unwrap().starts_with("x runs from 0 to 2 and y from 0 to 1"));
}

#[test]
fn impossible_sizes_are_refused() {
    assert!(matches!(Shape::new(0, 5, false), Err(SpatialError::EmptyGrid { .. })));
    assert!(matches!(Shape::new(-2, -2, false), Err(SpatialError::EmptyGrid { .. })));
    assert!(matches!(Shape::new(10_001, 10_000, false), Err(SpatialError::GridTooLarge { .. })));
    assert!(matches!(Shape::new(i64::MAX, i64::MAX, false), Err(SpatialError::GridTooLarge { .. })));
}

#[test]
fn neighbours_are_the_first_landings_of_the_offsets_in_order() {
    for shape in small_shapes() {
        for (centre, diagonal) in shape.cells().flat_map(|cell| [(cell, false), (cell, true)]) {
            for radius in [0_i64, 1, 2, 3, 5, 8, 17] {
                let mut seen = shape.filled(false).unwrap();
                let expected: Vec<Cell> = (-radius..=radius)
                    .flat_map(|dy| (-radius..=radius).map(move |dx| (dx, dy)))
                    .filter(|(dx, dy)| diagonal || dx.abs() + dy.abs() <= radius)
                    .filter_map(|(dx, dy)| shape.index(i64::from(centre.x) + dx, i64::from(centre.y) + dy).ok())
                    .filter(|&index| !std::mem::replace(&mut seen[index], true))
                    .map(|index| shape.cell(index))
                    .filter(|&cell| cell != centre)
                    .collect();
                let found = neighbours(shape, centre, radius, diagonal);
                assert_eq!(found, expected, "{shape:?} {centre:?} {radius} {diagonal}");
            }
        }
    }
}

#[test]
fn a_huge_radius_gives_every_other_cell() {
    let thin = [(100_000, 1), (1, 100_000)].map(|(width, height)| Shape::new(width, height, true).unwrap());
    for shape in small_shapes().chain(thin) {
        for diagonal in [false, true] {
            let mut cells = neighbours(shape, Cell { x: 0, y: 0 }, i64::MAX, diagonal);
            cells.sort_by_key(|cell| cell.to_bits());
            assert!(cells.into_iter().eq(shape.cells().skip(1)), "{shape:?}");
        }
    }
}

#[test]
fn a_negative_radius_is_refused() {
    let refusal = Shape::new(3, 3, true).unwrap().neighbours(Cell { x: 1, y: 1 }, -1, true, drop);
    assert_eq!(refusal.unwrap_err().to_string(), "`radius` must be 0 or more, but it is -1");
}

#[test]
fn diffusion_follows_its_formula() {
    let mut stream = Seed { seed: 1, run: 0 }.model();
    for shape in small_shapes() {
        let before: Vec<f64> = shape.cells().map(|_| stream.random()).collect();
        let (rate, keep) = (stream.random(), stream.random());
        for ((cell, v), after) in shape.cells().zip(&before).zip(diffused(shape, &before, rate, keep)) {
            let at = |dx, dy| shape.index(i64::from(cell.x) + dx, i64::from(cell.y) + dy).map_or(*v, |i| before[i]);
            let mean = ((-1..=1).map(|dy| at(-1, dy) + at(0, dy) + at(1, dy)).sum::<f64>() - v) / 8.0;
            assert!((after - keep * (v + rate * (mean - v))).abs() < 1e-14, "{shape:?} {cell:?}");
        }
    }
}

#[test]
fn diffusion_that_keeps_all_conserves_heat() {
    let mut stream = Seed { seed: 2, run: 0 }.model();
    for shape in small_shapes() {
        let before: Vec<f64> = shape.cells().map(|_| stream.random()).collect();
        let after = (0..20).fold(before.clone(), |values, _| diffused(shape, &values, stream.random(), 1.0));
        assert!((after.iter().sum::<f64>() - before.iter().sum::<f64>()).abs() < 1e-12, "{shape:?}");
    }
}

#[test]
fn diffusion_refuses_a_rate_or_keep_out_of_range() {
    let shape = Shape::new(1, 1, false).unwrap();
    let refusal = |rate, keep| shape.diffuse(&mut vec![0], &mut vec![], rate, keep).unwrap_err().to_string();
    assert_eq!(refusal(1.5, 1.0), "`rate` must be from 0 to 1, but it is 1.5");
    assert_eq!(refusal(1.0, f64::NAN), "`keep` must be a finite number, 0 or more, but it is NaN");
}
