"""Writes the made-up tables of the guides beside this file. Each function is the truth behind one of them."""

import csv
import math
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

Row = dict[str, object]


def reactor_yield(celsius: float, minutes: float, catalyst: float) -> float:
    """The percentage of B in the reaction A → B → C. Heat speeds both steps; the catalyst only the first."""
    warmth = 1 / 373 - 1 / (celsius + 273)
    forming = 0.04 * math.exp(4500 * warmth) * catalyst / (0.5 + catalyst)
    decaying = 0.006 * math.exp(7500 * warmth)
    return 100 * forming / (decaying - forming) * (math.exp(-forming * minutes) - math.exp(-decaying * minutes))


def reactor(random: Random) -> Iterator[Row]:
    """Experiments at random conditions, each measured with a noise of 1.5 points."""
    for run in range(1, 161):
        celsius = round(random.uniform(80, 130), 1)
        minutes = round(random.uniform(10, 90), 1)
        catalyst = round(random.uniform(0.2, 2), 2)
        measured = reactor_yield(celsius, minutes, catalyst) + random.gauss(0, 1.5)
        yield {
            "run": run,
            "temperature_C": celsius,
            "time_min": minutes,
            "catalyst_pct": catalyst,
            "yield_pct": f"{measured:.1f}",
        }


def pumps(random: Random) -> Iterator[Row]:
    """Six inspections of each pump. A pump fails if it shakes while hot, or runs far from its design flow."""
    for pump in range(1, 251):
        usual_vibration = random.gauss(4, 0.8)
        for _ in range(6):
            vibration = max(0.5, usual_vibration + random.gauss(0, 0.8))
            celsius = random.gauss(60, 8)
            flow = random.gauss(100, 15)
            wear = max(0, vibration - 3.5) * max(0, celsius - 55) / 4
            log_odds = -8 + wear + ((flow - 100) / 15) ** 2
            has_failed = random.random() < 1 / (1 + math.exp(-log_odds))
            yield {
                "machine_id": f"P{pump:03}",
                "vibration_mm_s": f"{vibration:.1f}",
                "bearing_C": f"{celsius:.1f}",
                "flow_pct": f"{flow:.1f}",
                "outcome": "failed" if has_failed else "ok",
            }


def bakery(random: Random) -> Iterator[Row]:
    """Thirty weeks of sales with a weekly pattern, a drifting level and promotions; then a week still to come."""
    weekdays = [0.8, 0.85, 0.9, 0.95, 1.15, 1.45, 0.9]
    level = 200.0
    for day in range(217):
        level += random.gauss(0.2, 1.5)
        has_promotion = random.random() < 0.12 if day < 210 else day == 212
        loaves = level * weekdays[day % 7] * (1.3 if has_promotion else 1) * random.gauss(1, 0.03)
        yield {
            "date": date(2026, 3, 2) + timedelta(day),
            "promotion": int(has_promotion),
            "loaves": round(loaves) if day < 210 else "",
        }


def heater(random: Random, seconds: int) -> Iterator[Row]:
    """The square of the voltage warms an element, which warms a plate. The sensor has a noise of 0.2 degrees."""
    volts = 0.0
    element = plate = 20.0
    for second in range(seconds):
        if random.random() < 0.06:
            volts = round(random.uniform(0, 12), 1)
        yield {"time_s": second, "voltage_V": volts, "plate_C": f"{plate + random.gauss(0, 0.2):.2f}"}
        plate += 0.1 * (element - plate) - 0.04 * (plate - 20)
        element += 0.05 * volts**2 - 0.2 * (element - plate)


def sensor(random: Random) -> Iterator[Row]:
    """A pressure sensor's calibration. Its span sags at the top and drifts with heat; its noise is 2 counts."""
    for _ in range(300):
        kilopascals = random.uniform(0, 500)
        celsius = random.uniform(-20, 85)
        span = 3400 * (1 - 0.002 * (celsius - 25))
        counts = 300 + 0.01 * (celsius - 25) ** 2 + span * math.tanh(kilopascals / 450) + random.gauss(0, 2)
        yield {"adc_counts": round(counts), "chip_C": f"{celsius:.1f}", "pressure_kPa": f"{kilopascals:.1f}"}


def write(name: str, table: Iterable[Row]) -> None:
    rows = list(table)
    with Path(__file__).with_name(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    write("reactor.csv", reactor(Random(1)))
    write("pumps.csv", pumps(Random(1)))
    write("bakery.csv", bakery(Random(1)))
    write("heater.csv", heater(Random(1), 800))
    write("heater-check.csv", heater(Random(2), 400))
    write("sensor.csv", sensor(Random(1)))
