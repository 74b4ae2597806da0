//! Recursive coordinate bisection, from positions to cells.

type Cell = [usize; 2];
type Point = (usize, [f64; 2]);

/// The width of the grid and each node's cell. The cells in use are the first ones, row by row.
pub fn cells(positions: &[Option<[f64; 2]>]) -> (usize, Vec<Cell>) {
    let mut points: Vec<Point> =
        positions.iter().enumerate().filter_map(|(node, at)| Some((node, (*at)?))).collect();
    let width = width(&points, positions.len());
    let mut free: Vec<Cell> = (0..positions.len()).map(|index| [index % width, index / width]).collect();
    let (placed, rest) = free.split_at_mut(points.len());

    let mut cells = vec![[0, 0]; positions.len()];
    pair(&mut points, placed, &mut cells);
    for (node, cell) in (0..positions.len()).filter(|&node| positions[node].is_none()).zip(rest) {
        cells[node] = *cell;
    }
    (width, cells)
}

/// The columns of the evenly spaced grid that has as many points as these, and their outline.
fn width(points: &[Point], nodes: usize) -> usize {
    let span = |axis: usize| {
        let along = points.iter().map(|point| point.1[axis]);
        along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
    };
    let longest = span(0).max(span(1));
    if !(longest > 0.0 && longest.is_finite()) {
        return ((nodes as f64).sqrt().ceil() as usize).max(1);
    }
    let (x, y, gaps) = (span(0) / longest, span(1) / longest, points.len() as f64 - 1.0);
    // The root of (x * density + 1) * (y * density + 1) = points, in the form that holds for a line too.
    let density = 2.0 * gaps / (x + y + ((x + y).powi(2) + 4.0 * x * y * gaps).sqrt());
    (x * density + 1.0).round() as usize
}

/// Gives each of `points` one of as many `cells`, keeping their order along each cut.
fn pair(points: &mut [Point], cells: &mut [Cell], chosen: &mut [Cell]) {
    if let ([(node, _)], [cell]) = (&*points, &*cells) {
        chosen[*node] = *cell;
    }
    if cells.len() <= 1 {
        return;
    }
    let bounds = |axis: usize| {
        cells.iter().fold((usize::MAX, 0), |(low, high), cell| (low.min(cell[axis]), high.max(cell[axis])))
    };
    let bounds = [bounds(0), bounds(1)];
    let axis = usize::from(bounds[1].1 - bounds[1].0 > bounds[0].1 - bounds[0].0);
    cells.sort_by_key(|cell| cell[axis]);
    points.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
    let cut = cells.partition_point(|cell| cell[axis] <= (bounds[axis].0 + bounds[axis].1) / 2);
    let (points, cells) = (points.split_at_mut(cut), cells.split_at_mut(cut));
    pair(points.0, cells.0, chosen);
    pair(points.1, cells.1, chosen);
}
