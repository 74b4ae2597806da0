use sensemble_io::read::ReadError;
use sensemble_io::read::waves::{Layout, read_catalog, read_layout};

use super::assert_refused;
use crate::support::write;

fn catalog(text: &str) -> Result<Vec<String>, ReadError> {
    let (folder, paths) = write(&[("catalog.csv", text), ("runs/a 1.wav", ""), ("b.wav", "")]);
    let show = |entry: sensemble_io::read::waves::Entry| {
        let path = entry.path.strip_prefix(folder.path()).unwrap().display();
        format!("{}|{}|{path}", entry.event, entry.label.unwrap_or_default())
    };
    Ok(read_catalog(&paths[0])?.into_iter().map(show).collect())
}

fn layout(text: &str) -> Result<Layout, ReadError> {
    read_layout(&write(&[("layout", text)]).1[0])
}

#[test]
fn a_catalog_is_text_in_any_dress() {
    for text in [
        "event,label,path\n007,1.50,runs/a 1.wav\nNA,\"tram, old\",b.wav\n",
        "\u{feff}Trials in May\r\n\r\nPath; Event ;Label;\r\nruns\\a 1.wav;007;1.50;\r\n;;;\r\nb.wav;NA;tram, old;",
        "event\tlabel\tpath\n# a remark\n007\t1.50\truns/a 1.wav\nNA\ttram, old\tb.wav\n",
    ] {
        assert_eq!(catalog(text).unwrap(), ["007|1.50|runs/a 1.wav", "NA|tram, old|b.wav"]);
    }
    assert_eq!(catalog("path\nruns/a 1.wav\n").unwrap(), ["runs/a 1.wav||runs/a 1.wav"]);
    assert_eq!(catalog("```\npath,label\nb.wav,Cafe\u{301}\n```\n").unwrap(), ["b.wav|Café|b.wav"]);
}

#[test]
fn a_faulty_catalog_is_refused_at_its_line() {
    assert_refused(catalog("event,path\n1,b.wav\n1,b.wav\n"), "line 3: the event `1` is also on line 2");
    assert_refused(catalog("event,path\n1,c.wav\n"), "line 2: there is no file `c.wav`");
    assert_refused(catalog("event,path,label\n1,b.wav,tram, old\n"), "line 2: 4 cells");
    assert_refused(catalog("time,a\n0,1\n"), "no column `path`");
}

#[test]
fn a_layout_is_flat_or_in_degrees() {
    let flat = layout("Node;x (m);y (m)\n01;1,250;-2\nlost;;\n").unwrap();
    assert_eq!(flat.flat().into_iter().collect::<Vec<_>>(), [("01".into(), [1.25, -2.0])]);
    let across = layout("node,latitude,longitude\nwest,60,179.5\neast,60,-179.5\n").unwrap().flat();
    assert!((across["east"][0] - across["west"][0] - 55.6).abs() < 0.1);
    assert_refused(layout("node,latitude,longitude\na,-117,35\n"), "line 2");
    assert_refused(layout("node,latitude,longitude\na,35 N,117 W\n"), "signed decimal degrees");
    assert_refused(layout("node,x,y\na,1,1\na,2,2\n"), "two places");
}

#[test]
fn station_xml_gives_each_stations_latest_place() {
    let station = |year, north| {
        format!(
            "<s:Station code='A' startDate='{year}-01-01T00:00:00'><s:Latitude unit='DEGREES'> {north} </s:Latitude>\
             <s:Longitude>8</s:Longitude><s:Channel code='BHZ'><s:Latitude>0</s:Latitude></s:Channel></s:Station>"
        )
    };
    let stations = station(2020, 47.5) + &station(2001, 46.0);
    let text = format!(
        "<?xml version='1.0'?><s:FDSNStationXML xmlns:s='x'><s:Network code='CH'>{stations}</s:Network></s:FDSNStationXML>"
    );
    assert_eq!(layout(&text).unwrap().places.into_iter().collect::<Vec<_>>(), [("CH.A".into(), [8.0, 47.5])]);
    assert_refused(layout(&text[..text.len() - 40]), "not readable as StationXML");
}
