"""The vocabulary of the CF conventions: units as UDUNITS spells them, standard names, and names of variables."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

# Spellings, in any case, that UDUNITS does not know or takes for something else, as it does `mb` for millibarns.
RESPELLED = {
    "degC": "°c oc degc deg_c degree_c degrees_c degreesc degreec celsius degree_celsius degrees_celsius",
    "degF": "°f of degf deg_f degree_f degrees_f degreesf degreef fahrenheit",
    "K": "kelvin",
    "degree": "° deg degree degrees",
    "percent": "% %rh pct percent",
    "ppm": "ppm ppmv",
    "ppb": "ppb ppbv",
    "hPa": "hpa mb mbar millibar",
    "kPa": "kpa",
    "inch_Hg": "inhg",
    "mm_Hg": "mmhg",
    "knot": "kn kt kts knot knots",
    "mile h-1": "mph",
    "km h-1": "kph kmh",
    "ft3 s-1": "cfs",
    "ug m-3": "ugm3",
    "kW h": "kwh",
    "W h": "wh",
    "lx": "lux",
    "V": "v volt volts",
    "A": "amps",
    "1": "1 ph psu ntu fnu",
}
SPELLINGS = {spelling: unit for unit, spellings in RESPELLED.items() for spelling in spellings.split()}
# The factors of a compound unit.
SYMBOL = re.compile(r"[numchkMG]?(?:m|g|s|L|W|V|A|J|N|S|Pa|Hz|mol|bar)|K|h|min|day|in|ft|psi|atm|lx|rad|rpm")
WORDS = {"l": "L", "ml": "mL", "hr": "h", "sec": "s", "second": "s", "meter": "m", "meters": "m", "d": "day"}

GASES = {
    "Ozone": "ozone",
    "NitrogenDioxide": "nitrogen_dioxide",
    "NitricOxide": "nitrogen_monoxide",
    "SulphurDioxide": "sulfur_dioxide",
    "CarbonMonoxide": "carbon_monoxide",
    "CarbonDioxide": "carbon_dioxide",
}
PARTICLES = {"Pm1": "pm1", "Pm25": "pm2p5", "Pm10": "pm10"}
DEGREES, MASS = ("degC", "degF", "K"), ("ug m-3", "mg m-3")
# A quantity, its units, the words of which its name needs one, and the standard name that those leave.
STANDARD_NAMES: list[tuple[str, tuple[str, ...], str, str]] = [
    ("Temperature", DEGREES, "air airtemp tair", "air_temperature"),
    ("Temperature", DEGREES, "soil tsoil", "soil_temperature"),
    ("DewPoint", DEGREES, "", "dew_point_temperature"),
    ("Humidity", ("percent",), "", "relative_humidity"),
    ("WindSpeed", ("m s-1", "km h-1", "knot", "mile h-1"), "", "wind_speed"),
    ("Precipitation", ("mm", "in"), "", "lwe_thickness_of_precipitation_amount"),
    *(
        (key, MASS, "", f"mass_concentration_of_{size}_ambient_aerosol_particles_in_air")
        for key, size in PARTICLES.items()
    ),
    *((key, MASS, "", f"mass_concentration_of_{gas}_in_air") for key, gas in GASES.items()),
    *((key, ("ppm", "ppb"), "", f"mole_fraction_of_{gas}_in_air") for key, gas in GASES.items()),
]
# Words that make it another quantity, or one in another medium.
DOUBTS = {"soil", "water", "dissolved", "eco2", "depression", "deficit", "gust", "u", "v", "w", "potential", "virtual"}


def udunits(unit: str, quantity: str | None = None) -> str | None:
    """The unit as UDUNITS spells it, if it is known."""
    unit = unicodedata.normalize("NFKC", unit).replace("μ", "u").replace("−", "-").strip()
    if unit.upper() in ("C", "F"):
        # Alone, they are as well coulombs and farads.
        return f"deg{unit.upper()}" if quantity in ("Temperature", "DewPoint") else None
    if known := SPELLINGS.get(unit.lower().replace(" ", "")):
        return known
    factors = []
    for at, part in enumerate(unit.split("/")):
        for factor in re.split(r"[ ·*]+", part.strip()):
            parsed = re.fullmatch(r"([A-Za-z]+)\^?(-?\d)?", factor)
            if not parsed or not SYMBOL.fullmatch(symbol := WORDS.get(parsed[1], parsed[1])):
                return None
            power = int(parsed[2] or 1) * (-1 if at else 1)
            factors.append(symbol if power == 1 else f"{symbol}{power}")
    return " ".join(factors)


def standard_name(name: str, channel: Mapping[str, Any], unit: str | None) -> str | None:
    """Only where the name, the quantity, the kind and the unit agree on one."""
    words = set(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))
    if channel["kind"] != ("amount" if channel["quantity"] == "Precipitation" else "level"):
        return None
    for quantity, units, needs, standard in STANDARD_NAMES:
        needed = set(needs.split())
        is_named = (not needed or words & needed) and not words & DOUBTS - needed
        if quantity == channel["quantity"] and unit in units and is_named:
            return standard
    return None


def identifier(name: str, unit: str | None) -> str:
    """Letters, digits and underscores, beginning with a letter, and without the unit in brackets."""
    bare = name.replace(f"({unit})", "").replace(f"[{unit}]", "")
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", bare) if not unicodedata.combining(letter))
    joined = "_".join(re.findall(r"[A-Za-z0-9]+", letters))
    return joined if joined[:1].isalpha() else f"channel_{joined}".rstrip("_")
