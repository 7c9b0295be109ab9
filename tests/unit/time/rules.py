"""rules.py SEED COUNT: prints random recurrences, with the dates that python3-dateutil gives.

A line has the zone, the recurrence, the time up to which the list is complete, and the Unix times,
with tabs between them. dateutil works on the wall clock, and timerd's daylight-saving rule is
applied to its results. Where dateutil departs from RFC 5545, it is asked an equivalent question.
"""
import datetime
import itertools
import random
import sys
from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago",
         "Asia/Kathmandu", "Pacific/Apia", "America/Nuuk"]
DAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
YEARS = {"DAILY": 2, "WEEKLY": 4, "MONTHLY": 12, "YEARLY": 30}
MOST_DATES = 60
STAMP = "%Y%m%dT%H%M%S"


def some(choices, most=3):
    return ",".join(str(random.choice(choices)) for _ in range(random.randint(1, most)))


def ordinals(most):
    """Those near either end are the likeliest to go wrong."""
    near = [1, 2, most - 1, most]
    return [random.choice([1, -1]) * random.choice(near + [random.randint(1, most)] * 3)
            for _ in range(6)]


def chance(odds):
    return random.random() < odds


def random_parts():
    frequency = random.choice(list(YEARS))
    parts = {"FREQ": frequency}
    if chance(0.5):
        parts["INTERVAL"] = random.choice([1, 2, 2, 3, 4, 5, 7, 18])
    if chance(0.4):
        parts["WKST"] = random.choice(DAYS)
    if chance(0.3):
        parts["BYMONTH"] = some([1, 1, 2, 3, 10, 12, 12, random.randint(1, 12)], 5)
    if frequency == "YEARLY" and chance(0.35):
        parts["BYWEEKNO"] = some(ordinals(53))
    if frequency == "YEARLY" and chance(0.25):
        parts["BYYEARDAY"] = some(ordinals(366), 5)
    if frequency != "WEEKLY" and chance(0.25):
        parts["BYMONTHDAY"] = some(ordinals(31), 6)
    if chance(0.55):
        days = DAYS
        if frequency in ("MONTHLY", "YEARLY") and "BYWEEKNO" not in parts and chance(0.5):
            numbers = ordinals(5 if frequency == "MONTHLY" or "BYMONTH" in parts else 53)
            days = [f"{n}{random.choice(DAYS)}" for n in numbers] + [random.choice(DAYS)]
        parts["BYDAY"] = some(days, 5)
    if chance(0.35):
        parts["BYHOUR"] = some([0, 1, 2, 2, 3, 23, random.randint(0, 23)])
    if chance(0.25):
        parts["BYMINUTE"] = some([0, 15, 30, 59])
    if chance(0.15):
        parts["BYSECOND"] = some([0, 1, 59])
    if chance(0.03):
        parts |= {"BYHOUR": some(range(24), 24), "BYMINUTE": some(range(60), 60), "BYSETPOS":
                  some(ordinals(366) + ordinals(65), 8)}
    elif any(name.startswith("BY") for name in parts) and chance(0.35):
        parts["BYSETPOS"] = some([1, -1, 2, -2, 3] * 2 + ordinals(random.choice([8, 366])))
    return parts


def written(parts):
    return ";".join(f"{name}={value}" for name, value in parts.items())


def week_one(year, week_start):
    fourth = datetime.date(year, 1, 4)
    return fourth - timedelta(days=(fourth.weekday() - week_start) % 7)


def misnumbers_weeks(parts):
    """dateutil miscounts the weeks that reach into another year when it is asked for 52 or 53."""
    numbers = {abs(int(n)) for n in parts.get("BYWEEKNO", "1").split(",")}
    return bool(numbers & {52, 53})


def days_of_weeks(parts, year):
    """The days of a year that BYWEEKNO names, as the RFC numbers weeks."""
    week_start = DAYS.index(parts.get("WKST", "MO"))
    days = set()
    for own in (year - 1, year, year + 1):
        first = week_one(own, week_start)
        weeks = (week_one(own + 1, week_start) - first).days // 7
        for number in map(int, parts["BYWEEKNO"].split(",")):
            if abs(number) <= weeks:
                begins = first + timedelta(weeks=number - 1 if number > 0 else weeks + number)
                days |= {begins + timedelta(days=day) for day in range(7)}
    return {day.timetuple().tm_yday for day in days if day.year == year}


def readings_by_year(parts, start):
    """Asks for one year at a time, with its weeks given as days."""
    for year in range(start.year, datetime.MAXYEAR + 1, int(parts.get("INTERVAL", 1))):
        days = days_of_weeks(parts, year)
        if "BYYEARDAY" in parts:
            length = datetime.date(year, 12, 31).timetuple().tm_yday
            days &= {n if n > 0 else length + 1 + n
                     for n in map(int, parts["BYYEARDAY"].split(","))}
        asked = dict(parts, INTERVAL=1000, BYYEARDAY=",".join(map(str, days)))
        del asked["BYWEEKNO"]
        if days:
            yield from rrulestr(written(asked), dtstart=datetime.datetime(year, 1, 1))


def readings(parts, start):
    parts = dict(parts)
    days = parts.get("BYDAY", "").split(",")
    # dateutil takes the days that are in both the numbered and the plain items, not in either.
    if any(len(day) > 2 for day in days):
        most = 5 if parts["FREQ"] == "MONTHLY" or "BYMONTH" in parts else 53
        parts["BYDAY"] = ",".join(day if len(day) > 2 else
                                  ",".join(f"{n}{day}" for n in range(1, most + 1))
                                  for day in days)
    # It takes all seven days of a week, where the RFC takes the missing day from DTSTART.
    takes_weekday = parts["FREQ"] == "WEEKLY" or "BYWEEKNO" in parts
    if takes_weekday and not parts.keys() & {"BYDAY", "BYMONTHDAY", "BYYEARDAY"}:
        parts["BYDAY"] = DAYS[start.weekday()]
    # It counts the first week's positions from DTSTART, and not from the start of the week.
    cuts_week = parts["FREQ"] == "WEEKLY" and "BYSETPOS" in parts
    if not cuts_week and not misnumbers_weeks(parts):
        return iter(rrulestr(written(parts), dtstart=start))

    parts = {"BYHOUR": start.hour, "BYMINUTE": start.minute} | parts
    count = parts.pop("COUNT", None)
    until = datetime.datetime.strptime(parts.pop("UNTIL", "99990101T000000"), STAMP)
    midnight = start.replace(hour=0, minute=0)
    into_week = timedelta(days=(start.weekday() - DAYS.index(parts.get("WKST", "MO"))) % 7)
    found = (rrulestr(written(parts), dtstart=midnight - into_week) if cuts_week
             else readings_by_year(parts, start))
    found = itertools.takewhile(lambda reading: reading <= until, found)
    return itertools.islice((reading for reading in found if reading >= start), count)


def instant(reading, zone):
    """The first moment at which the zone's clock shows the reading or a later one."""
    low = int(reading.replace(tzinfo=zone, fold=1).timestamp())
    high = int(reading.replace(tzinfo=zone).timestamp())
    while low < high:
        middle = (low + high) // 2
        if datetime.datetime.fromtimestamp(middle, zone).replace(tzinfo=None) >= reading:
            high = middle
        else:
            low = middle + 1
    return high


def in_utc(time):
    return datetime.datetime.fromtimestamp(time, timezone.utc).strftime(STAMP) + "Z"


def single_dates(name, among, zone):
    """Gives a line that names some of the readings, and their Unix times."""
    chosen = random.sample(among, min(len(among), 3))
    times = {instant(reading, zone) for reading in chosen}
    if chance(0.5):
        return f"{name}:" + ",".join(map(in_utc, sorted(times))), times
    return f"{name};TZID={zone.key}:" + ",".join(r.strftime(STAMP) for r in chosen), times


def random_case():
    zone = ZoneInfo(random.choice(ZONES))
    start = datetime.datetime(random.choice([1997, 2010, 2026, 2036, 2095]), 1, 1) + timedelta(
        days=random.randrange(1500), hours=random.choice([0, 2, 9, 23]),
        minutes=random.choice([0, 30]))
    parts = random_parts()
    years = YEARS[parts["FREQ"]]
    # Otherwise dateutil searches until the year 9999 for a date that never comes.
    datetime.MAXYEAR = start.year + years
    horizon = instant(datetime.datetime(datetime.MAXYEAR, 12, 1), zone)

    ending = random.choice(["", "", "count", "wall", "date", "utc"])
    end = start + timedelta(days=random.randrange(years * 200))
    shown = {}
    if ending == "count":
        parts["COUNT"] = random.randint(1, MOST_DATES)
    elif ending == "wall":
        parts["UNTIL"] = end.strftime(STAMP)
    elif ending == "date":
        parts["UNTIL"] = end.strftime("%Y%m%dT235959")
        shown["UNTIL"] = end.strftime("%Y%m%d")
    elif ending == "utc":
        shown["UNTIL"] = in_utc(instant(end, zone))
    found = list(itertools.islice(readings(parts, start), MOST_DATES))
    times = {instant(reading, zone) for reading in found}
    if len(found) == MOST_DATES:
        horizon = min(horizon, max(times))
    if ending == "utc":
        times = {time for time in times if time <= instant(end, zone)}

    lines = [f"DTSTART;TZID={zone.key}:{start.strftime(STAMP)}", "RRULE:" + written(parts | shown)]
    extra = [start + timedelta(hours=random.randrange(9000)) for _ in range(3)]
    if chance(0.2):
        line, added = single_dates("RDATE", extra + found[:2], zone)
        lines.append(line)
        times |= added
    if chance(0.2):
        line, removed = single_dates("EXDATE", extra[:1] + found[:8], zone)
        lines.append(line)
        times -= removed
    return zone.key, " ".join(lines), horizon, *sorted(t for t in times if t <= horizon)


random.seed(int(sys.argv[1]))
for _ in range(int(sys.argv[2])):
    print(*random_case(), sep="\t")
