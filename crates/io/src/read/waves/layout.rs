//! Where the nodes are: `node,x,y`, `node,latitude,longitude`, or StationXML.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::read::cells::Listing;
use crate::read::cells::input::Input;
use crate::read::error::{ReadError, Result};
use crate::read::limits::XML_BYTES;
use crate::read::parse::number;

const NODE: &str = "node station sensor name id";
const KILOMETRES_IN_DEGREE: f64 = 111.195;

/// The nodes' places.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// By node: `[x, y]`, or `[longitude, latitude]`.
    pub places: BTreeMap<String, [f64; 2]>,
    /// Whether the places are in degrees.
    pub geographic: bool,
}

impl Layout {
    /// Each node's place on a flat map. Degrees become kilometres east and north of the nodes' centre.
    pub fn flat(&self) -> BTreeMap<String, [f64; 2]> {
        let mean =
            |of: fn(&[f64; 2]) -> f64| self.places.values().map(of).sum::<f64>() / self.places.len() as f64;
        // A network may lie across the date line.
        let east =
            mean(|at| at[0].to_radians().sin()).atan2(mean(|at| at[0].to_radians().cos())).to_degrees();
        let north = mean(|at| at[1]);
        let project = |[longitude, latitude]: [f64; 2]| {
            let across = ((longitude - east + 180.0).rem_euclid(360.0) - 180.0) * north.to_radians().cos();
            [across, latitude - north].map(|degrees| degrees * KILOMETRES_IN_DEGREE)
        };
        self.places
            .iter()
            .map(|(node, &at)| (node.clone(), if self.geographic { project(at) } else { at }))
            .collect()
    }

    fn place(&self, node: &str, written: [&str; 2]) -> Result<[f64; 2]> {
        // A coordinate has no thousands to separate, so either mark is the decimal one.
        let read = |text| number::written(text, !str::contains(text, '.'));
        let is_bare = |found: &number::Written| !self.geographic || matches!(found.unit, "" | "°" | "deg");
        match written.map(|text| read(text).filter(is_bare).map(|found| found.value)) {
            [Some(x), Some(y)] if !self.geographic || (x.abs() <= 360.0 && y.abs() <= 90.0) => Ok([x, y]),
            _ => Err(ReadError::new(
                format!("`{}` and `{}` are no place for `{node}`", written[0], written[1]),
                if self.geographic {
                    "give signed decimal degrees, with latitude within 90"
                } else {
                    "give two numbers"
                },
            )),
        }
    }
}

/// Reads a layout. A node whose place is left empty has none.
pub fn read_layout(path: &Path) -> Result<Layout> {
    let read = || {
        let (input, mut bytes) = (Input::list(&[path.into()])?.swap_remove(0), Vec::new());
        input.bytes()?.read(256, &mut bytes)?;
        let decode = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.into_owned();
        let layout = if decode(&bytes).trim_start().starts_with('<') {
            input.bytes()?.read(XML_BYTES.most + 1, &mut bytes)?;
            XML_BYTES.check(bytes.len())?;
            station_xml(&decode(&bytes))?
        } else {
            listed(&input)?
        };
        if layout.places.is_empty() {
            return Err(ReadError::new("it places no node", "list the nodes, or leave out --layout"));
        }
        Ok(layout)
    };
    read().map_err(|error: ReadError| error.in_file(&path.display().to_string()))
}

fn listed(input: &Input) -> Result<Layout> {
    let unknown =
        || ReadError::new("this is no layout", "give node,x,y or node,latitude,longitude, or StationXML");
    let listing = Listing::read(input, NODE)?.ok_or_else(unknown)?;
    let degrees = listing.column("longitude lon lng long").zip(listing.column("latitude lat"));
    let flat = || listing.column("x easting").zip(listing.column("y northing"));
    let (name, (x, y)) = listing.column(NODE).zip(degrees.or_else(flat)).ok_or_else(unknown)?;
    let mut layout = Layout { geographic: degrees.is_some(), ..Layout::default() };
    for (line, cells) in listing
        .rows
        .iter()
        .filter(|(_, cells)| !cells[name].is_empty() && [x, y].iter().any(|&axis| !cells[axis].is_empty()))
    {
        let node = &cells[name];
        let place = layout.place(node, [&cells[x], &cells[y]]).map_err(|error| error.on_line(*line))?;
        if layout.places.insert(node.clone(), place).is_some_and(|earlier| earlier != place) {
            return Err(ReadError::new(format!("`{node}` has two places"), "keep one of them").on_line(*line));
        }
    }
    Ok(layout)
}

/// A station that has moved is listed once for each epoch, and the latest counts.
fn station_xml(text: &str) -> Result<Layout> {
    #[derive(Deserialize)]
    struct Inventory {
        #[serde(rename = "Network", default)]
        networks: Vec<Network>,
    }
    #[derive(Deserialize)]
    struct Network {
        #[serde(rename = "@code")]
        code: String,
        #[serde(rename = "Station", default)]
        stations: Vec<Station>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Station {
        #[serde(rename = "@code")]
        code: String,
        #[serde(rename = "@startDate", default)]
        since: String,
        latitude: String,
        longitude: String,
    }
    let inventory: Inventory =
        quick_xml::de::from_str(text).map_err(|error| ReadError::damaged("StationXML", error))?;
    let mut stations: Vec<_> = inventory
        .networks
        .iter()
        .flat_map(|network| network.stations.iter().map(move |s| (s, network)))
        .collect();
    stations.sort_by_key(|(station, _)| &station.since);
    let mut layout = Layout { geographic: true, ..Layout::default() };
    for (station, network) in stations {
        let place = layout.place(&station.code, [&station.longitude, &station.latitude])?;
        layout.places.insert(format!("{}.{}", network.code, station.code), place);
    }
    Ok(layout)
}
