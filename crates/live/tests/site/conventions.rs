//! Messages as their makers send them.

use sensemble::learn::Task;
use sensemble_live::site::Counter;

use crate::support::Bench;

#[track_caller]
fn assert_read(messages: &[(&str, &str)], expected: &[&str]) -> Bench {
    let mut bench = Bench::new();
    messages.iter().for_each(|(topic, payload)| _ = bench.send(topic, payload));
    assert_eq!(bench.readings(), expected);
    bench
}

#[test]
fn bare_numbers_of_esphome_homie_and_shelly() {
    let messages = [
        ("porch/sensor/temperature/state", "21.5"),
        ("porch/sensor/temperature/state", "nan"),
        ("porch/sensor/wifi_signal/state", "-67"),
        ("porch/sensor/uptime/state", "5312"),
        ("porch/status", "online"),
        ("porch/debug", "[D][sensor:094]: 'Temperature': Sending state 21.5"),
        ("homie/pond/water/level", " 1,25\r\n"),
        ("homie/pond/water/level/$format", "0"),
        ("homie/pond/pump/speed/set", "3"),
        ("shellies/shellyht-A1/sensor/humidity", "48.5\0"),
        ("shellies/shellyht-A1/sensor/battery", "97"),
        ("shellies/shellyht-A1/online", "true"),
        ("shellies/plug/relay/0", "on"),
        ("$SYS/broker/load", "3"),
        ("sensemble/channels/porch", r#"{"value":1}"#),
    ];
    let expected = [
        "10:00 porch/sensor/temperature=21.5",
        "10:00 homie/pond/water/level=1.25",
        "10:00 shellies/shellyht-A1/sensor/humidity=48.5",
        "10:00 shellies/plug/relay/0=1.0",
    ];
    assert_eq!(assert_read(&messages, &expected).count(Counter::Malformed), 0);
}

#[test]
fn zigbee2mqtt_repeats_cached_fields() {
    let mut bench = Bench::new();
    for (temperature, humidity) in [(20, 50), (21, 50), (21, 50)] {
        let health = r#""battery":97,"voltage":3005,"linkquality":80,"update":{"installed_version":7}"#;
        bench.send(
            "zigbee2mqtt/hall/wall",
            format!(r#"{{"temperature":{temperature},"humidity":{humidity},{health}}}"#),
        );
        bench.now += 60;
    }
    for topic in ["bridge/info", "hall/wall/set", "hall/wall/get/temperature", "hall/wall/availability"] {
        bench.send(&format!("zigbee2mqtt/{topic}"), r#"{"temperature":99}"#);
    }
    let expected = [
        "00 hall/wall.temperature=20",
        "00 hall/wall.humidity=50",
        "01 hall/wall.temperature=21",
        "02 hall/wall.temperature=21",
        "02 hall/wall.humidity=50",
    ];
    assert_eq!(bench.readings(), expected.map(|line| format!("10:{line}.0")));
}

#[test]
fn home_assistant_streams_its_entities_and_ours() {
    let messages = [
        ("homeassistant/sensor/hall_temperature/state", "19.5"),
        ("homeassistant/sensor/hall_temperature/min_value", "3"),
        ("homeassistant/sensor/hall_temperature/config", r#"{"qos":1}"#),
        ("homeassistant/binary_sensor/door/state", "on"),
        ("homeassistant/light/porch/state", "on"),
        ("homeassistant/sensor/sensemble_hall_temperature/state", "19.5"),
        ("house/sensor/sensemble_hall_temperature/state", "19.5"),
    ];
    assert_read(&messages, &["10:00 sensor.hall_temperature=19.5", "10:00 binary_sensor.door=1.0"]);
}

#[test]
fn tasmota_has_local_time() {
    let sensor =
        r#"{"Time":"2024-01-31T10:57:00","DS18B20":{"Id":"0316A279","Temperature":19.5},"TempUnit":"C"}"#;
    let messages = [
        ("tele/loft/SENSOR", sensor),
        ("tele/loft/SENSOR", sensor),
        ("tele/loft/STATE", r#"{"Heap":26,"Sleep":50}"#),
    ];
    let bench = assert_read(&messages, &["10:00 loft.DS18B20.Temperature=19.5"]);
    assert_eq!([Counter::Restamped, Counter::Duplicate].map(|counter| bench.count(counter)), [1, 1]);
    assert_eq!(bench.site.pipeline().unwrap().channels()[0].unit.as_deref(), Some("°C"));

    let mut bench = Bench::with(|options| options.time_zone = Some("Europe/Paris".into()));
    bench.send("tele/loft/SENSOR", sensor);
    assert_eq!(bench.readings(), ["09:57 loft.DS18B20.Temperature=19.5"]);
}

#[test]
fn rtl_433_names_its_devices_in_the_payload_and_says_everything_twice() {
    let event = |id, degrees| {
        format!(
            r#"{{"time":"2024-01-31 11:00:01","model":"Nexus-TH","id":{id},"channel":1,"battery_ok":1,"temperature_C":{degrees},"mic":"CRC","freq":433.9,"snr":12.0}}"#
        )
    };
    let (first, second) = (event(71, 4.5), event(12, 18.0));
    let events = "rtl_433/pi/events";
    let messages = [
        (events, &*first),
        (events, &first),
        ("rtl_433/pi/devices/Nexus-TH/1/71/temperature_C", "4.5"),
        (events, &second),
    ];
    let bench = assert_read(
        &messages,
        &["10:00 Nexus-TH.1.71.temperature_C=4.5", "10:00 Nexus-TH.1.12.temperature_C=18.0"],
    );
    assert_eq!(bench.count(Counter::Taken), 2);
}

#[test]
fn the_things_stack_wraps_its_readings() {
    let uplink = r#"{"end_device_ids":{"device_id":"well"},"received_at":"2024-01-31T09:58:03.123456789Z","uplink_message":
        {"f_port":2,"f_cnt":812,"decoded_payload":{"BatV":3.6,"depth":1.75},"rx_metadata":[{"rssi":-90}],"received_at":"2024-01-31T09:50:00Z"}}"#;
    assert_read(
        &[("v3/farm@ttn/devices/well/up", uplink), ("v3/farm@ttn/devices/well/join", uplink)],
        &["09:58 well.depth=1.75"],
    );
}

#[test]
fn senml_carries_its_bases_forward() {
    let pack = r#"[{"bn":"urn:dev:a:","bt":1.7066949e9,"bu":"Cel","bv":20,"n":"air","v":1.5},{"n":"air","t":60,"v":2},
        {"n":"charge","u":"%EL","v":70},{"bn":"urn:dev:b:","bt":0,"n":"door","t":-120,"vb":true},{"n":"meter","bs":100,"s":5}]"#;
    let messages = [
        ("any", pack),
        ("shed", r#"[{"n":"air","v":7}]"#),
        ("any", r#"[{"n":"a","v":1,"secret_":1}]"#),
        ("any", r#"[{"bver":26,"n":"a","v":1}]"#),
    ];
    let expected = [
        "09:55 urn:dev:a:air=21.5",
        "09:56 urn:dev:a:air=22.0",
        "09:58 urn:dev:b:door=1.0",
        "10:00 urn:dev:b:meter=105.0",
        "10:00 shed.air=7.0",
    ];
    assert_eq!(assert_read(&messages, &expected).count(Counter::Malformed), 2);
}

#[test]
fn telegraf_is_named_as_its_files_are() {
    let lines = "air,room=k\\ 1,host=h co2=612i,note=\"a b\",uptime=5i 1706695080000000000\nsoil wet=0.25\n";
    assert_read(&[("telegraf/h/air", lines)], &["09:58 h.k 1.air.co2=612.0", "10:00 soil.wet=0.25"]);
}

#[test]
fn other_json_is_flattened() {
    let messages = [
        (
            "air",
            r#"{"sensor_id":7,"timestamp":1706695080000,"gas":{"no":"3.5","no2":NaN},"seq":9,"lat":51.5}"#,
        ),
        ("air", r#"[{"time":"2024-01-31T10:59:00+01:00","device":"b","pm":4},{"pm":5,"device":"c"}]"#),
    ];
    assert_read(&messages, &["09:58 air.7.gas.no=3.5", "09:59 air.b.pm=4.0", "10:00 air.c.pm=5.0"]);
}

#[test]
fn error_codes_are_missing_and_directions_wrap() {
    let messages = [("t", "20"), ("t", "-127"), ("t", "22"), ("wind_dir", "350"), ("wind_dir", "20")];
    let mut bench = Bench::new();
    messages.iter().for_each(|(topic, payload)| _ = bench.send(topic, payload));
    let readings = bench.readings();
    assert_eq!(readings[0], "10:00 t=21.0");
    assert!((readings[1].rsplit('=').next().unwrap().parse::<f64>().unwrap() - 5.0).abs() < 1e-9);
}

#[test]
fn options_keep_ignore_and_rename() {
    let mut bench = Bench::with(|options| {
        options.keep.push("*.battery".into());
        options.learning.ignore.push("*.b".into());
        options.renames.push(("x.a".into(), "sensor.a".into()));
    });
    bench.send("x", r#"{"a":1,"b":2,"battery":3}"#);
    assert_eq!(bench.readings(), ["10:00 sensor.a=1.0", "10:00 x.battery=3.0"]);
}

#[test]
fn labels_may_be_text_and_there_is_a_limit_to_them() {
    let mut bench = Bench::with(|options| {
        (options.learning.targets, options.learning.task) = (vec!["room".into()], Some(Task::Classification));
    });
    for label in ["busy", r#"{"value":"off"}"#, "2", "unknown"] {
        bench.send("sensemble/labels/room", label);
        bench.wait(60);
    }
    assert_eq!(bench.readings(), [r#"10:00 room="busy""#, r#"10:01 room="off""#, r#"10:02 room="2""#]);
    assert_eq!(bench.steps[1]["predictions"][0]["prediction"], "busy");
    (0..300).for_each(|label| _ = bench.send("sensemble/labels/room", format!("class {label}")));
    assert_eq!(bench.count(Counter::Refused), 300 + 3 - 256);
}
