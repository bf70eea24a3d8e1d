"""Any regular grid is recovered from its stamps, and runs on into the future."""

import numpy as np
import pandas as pd
import pytest

from tsnb import Panel

pytestmark = pytest.mark.filterwarnings("error")

PLAIN = "250ms s min 5min 15min 90min h 6h D 2D 10D B W-SUN W-WED 2W-FRI 4W-MON SMS SME MS ME BMS BME 2MS 6ME"
PLAIN += " QS QE QS-FEB QE-NOV BQE 2QS YS YE YS-JUL YE-MAR 5YS WOM-1MON WOM-3FRI"
ZONES = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata", "America/Santiago", "UTC"]


def panel_of(times, **arguments):
    return Panel(pd.DataFrame({"when": times, "y": np.arange(len(times), dtype=float)}), time="when", **arguments)


def future(panel, n):
    grid = panel.flat.grid
    return grid.times(np.arange(len(grid), len(grid) + n))


def check_recovered(times, rng, **arguments):
    """Hide the last five stamps, drop up to a third of the rest, shuffle, and expect them all back."""
    n = len(times) - 5
    kept = rng.random(n) > rng.uniform(0, 0.33)
    kept[[0, 1, -1]] = True
    frame = pd.DataFrame({"when": times[:n], "y": np.arange(n)})[kept].sample(frac=1, random_state=rng)
    panel = Panel(frame, time="when", **arguments)
    table = panel.to_frame()
    assert table.time.tolist() == times[:n].tolist()
    np.testing.assert_array_equal(table.actual, np.where(kept, np.arange(n), np.nan))
    assert future(panel, 5).tolist() == times[n:].tolist()
    assert Panel(panel, freq=panel.freq).to_frame().equals(table)


def start(rng):
    return pd.Timestamp("1985-01-01") + pd.Timedelta(days=int(rng.integers(12_000)))


@pytest.mark.parametrize("freq", [*PLAIN.split(), pd.offsets.LastWeekOfMonth(weekday=3)], ids=str)
def test_dates_are_recovered(freq):
    rng = np.random.default_rng(list(str(freq).encode()))
    for _ in range(5):
        times = pd.date_range(start(rng), periods=rng.integers(30, 48), freq=freq)
        check_recovered(times.as_unit(rng.choice(["ms", "us", "ns"])), rng)
        check_recovered(times, rng, freq=freq)


@pytest.mark.parametrize("day", [2, 14, 15, 28, 29, 30])
@pytest.mark.parametrize("months", [1, 3, 12])
def test_any_day_of_the_month_is_recovered(day, months):
    rng = np.random.default_rng([day, months])
    for _ in range(4):
        first = start(rng).replace(month=1, day=day)
        check_recovered(pd.DatetimeIndex([first + pd.DateOffset(months=months * n) for n in range(43)]), rng)


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("freq", ["30min", "h", "2h", "D", "B", "W-SAT", "MS", "ME"])
def test_zoned_stamps_are_recovered_across_clock_changes(zone, freq):
    rng = np.random.default_rng(list((zone + freq).encode()))
    for first in ["2023-03-10", "2023-03-25", "2023-04-01", "2023-09-01", "2023-09-30", "2023-10-28", "2023-11-04"]:
        if freq in ("30min", "h", "2h"):
            times = pd.date_range(first, periods=100, freq=freq, tz=zone)
        else:
            times = pd.date_range(first, periods=40, freq=freq)
            times = times.tz_localize(zone, nonexistent="shift_forward", ambiguous=np.ones(40, bool))
        check_recovered(times, rng)


@pytest.mark.parametrize("freq", ["h", "D", "W", "M", "2M", "Q", "Q-MAR", "Y"])
def test_periods_are_recovered(freq):
    rng = np.random.default_rng(list(freq.encode()))
    check_recovered(pd.period_range(start(rng), periods=40, freq=freq), rng)


@pytest.mark.parametrize("step", [1, 2, 10])
@pytest.mark.parametrize("first", [-7, 0, 1, 1700, 10**12])
def test_whole_numbers_are_recovered(first, step):
    check_recovered(pd.Index(first + step * np.arange(40)), np.random.default_rng(step))


def test_bare_years_become_dates_under_a_yearly_frequency():
    assert panel_of([2003, 2001], freq="YS").to_frame().time.dt.year.tolist() == [2001, 2002, 2003]


def test_durations_are_recovered():
    check_recovered(pd.timedelta_range(0, periods=40, freq="10min"), np.random.default_rng(0))


def test_shifts_keep_to_the_wall_clock():
    check_recovered(
        pd.date_range("2024-03-25", periods=50, freq="8h").tz_localize("Europe/Paris"), np.random.default_rng(0)
    )


@pytest.mark.parametrize(
    ("freq", "season"),
    [("15min", 96), ("h", 24), ("D", 7), ("B", 5), ("W", 52), ("MS", 12), ("QE", 4), ("YS", 1), ("3D", 1)],
)
def test_season_follows_the_frequency(freq, season):
    assert panel_of(pd.date_range("2020-01-01", periods=30, freq=freq)).season == season


@pytest.mark.parametrize("moved", [None, 1, 7])
@pytest.mark.parametrize("by", [-1, 2])
def test_mid_month_stamps_are_monthly_even_if_one_is_off(moved, by):
    times = pd.DatetimeIndex([pd.Timestamp(2024, m + 1, 15 + by * (m == moved)) for m in range(8)])
    panel = panel_of(times)
    assert panel.season == 12 and panel.to_frame().time.tolist() == times.tolist()
    assert future(panel, 2).tolist() == [pd.Timestamp("2024-09-15"), pd.Timestamp("2024-10-15")]


def test_last_trading_days_are_monthly():
    times = pd.to_datetime(["2024-01-31", "2024-02-29", "2024-03-28", "2024-04-30", "2024-05-31", "2024-06-28"])
    assert future(panel_of(times), 2).month.tolist() == [7, 8]


def test_declared_holidays_are_not_steps():
    freq = pd.offsets.CustomBusinessDay(holidays=["2024-12-25", "2025-01-01", "2025-01-06"])
    panel = panel_of(pd.date_range("2024-12-19", "2025-01-03", freq=freq), freq=freq)
    assert panel.to_frame().actual.tolist() == list(range(10))
    assert future(panel, 1)[0] == pd.Timestamp("2025-01-07")


@pytest.mark.parametrize("zone", [None, "America/Chicago"])
def test_business_hours(zone):
    times = pd.date_range("2024-03-07 09:00", periods=45, freq="bh").tz_localize(zone)
    check_recovered(times, np.random.default_rng(0), freq="bh")


def test_rows_makes_each_stamp_one_step():
    days = pd.bdate_range("2024-12-16", "2025-01-03").drop(pd.to_datetime(["2024-12-25", "2025-01-01"]))
    panel = panel_of(days, freq="rows")
    assert panel.freq == "rows" and panel.to_frame().time.tolist() == days.tolist()
    assert future(panel, 1)[0] == pd.Timestamp("2025-01-06")
    events = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(10**6, size=50), unit="s")
    assert future(panel_of(events, freq="rows"), 3).is_monotonic_increasing
    assert len(panel_of([0.5, 1.25, 2.0], freq="rows").to_frame()) == 3


@pytest.mark.parametrize(("freq", "real"), [("M", "ME"), ("MS", "ME"), ("Q", "QE"), ("W", "W-TUE"), ("2H", "2h")])
def test_a_stated_frequency_is_anchored_on_the_stamps(freq, real):
    assert panel_of(pd.date_range("2020-01-01", periods=9, freq=real), freq=freq).freq == real


def with_stray(freq, n, stray):
    return pd.date_range("2024-01-01", periods=n, freq=freq).append(pd.to_datetime([stray]))


@pytest.mark.parametrize(
    ("times", "words"),
    [
        (with_stray("min", 500, "2204-01-01"), "over the limit.*2204"),
        (with_stray("h", 20_000, "2204-01-01"), "mistyped"),
        (with_stray("D", 1_000, "1900-01-01"), "1900-01-01.*mistyped"),
        (with_stray("MS", 100, "2204-01-01"), "2204-01-01.*mistyped"),
        (with_stray("D", 50, "2024-01-20 12:00"), "but for 2024-01-20 12:00"),
        (with_stray("W", 50, "2024-01-10"), "but for 2024-01-10"),
        (with_stray("MS", 50, "2024-03-17"), "but for 2024-03-17"),
        (pd.date_range("2024-01-01", periods=365, tz="Europe/Berlin").tz_convert(None), "freq="),
        ([0.5, 1.25, 2.0], "neither dates nor whole numbers"),
    ],
)
def test_stamps_off_any_grid_are_named(times, words):
    with pytest.raises(ValueError, match=words):
        panel_of(times)


@pytest.mark.parametrize(
    ("freq", "words"), [("fortnightly", "not a frequency"), ("-1D", "forward"), ("MS", "share a step"), ("B", "01-06")]
)
def test_a_wrong_frequency_is_explained(freq, words):
    with pytest.raises(ValueError, match=words):
        panel_of(pd.date_range("2024-01-01", periods=20), freq=freq)


def test_series_on_different_weekdays_are_refused():
    weeks = [
        pd.DataFrame({"ds": pd.date_range("2024", periods=20, freq=f), "y": 1, "unique_id": f}) for f in ("W", "W-WED")
    ]
    with pytest.raises(ValueError, match="stamped at different times"):
        Panel(pd.concat(weeks))


FORMATS = {
    "D": ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%Y/%m/%d", "%Y%m%d", "%d-%b-%y"],
    "W-MON": ["%d %b %Y", "%B %d, %Y", "%a %d/%m/%Y", "%G-W%V", "%G%V", "%d. %m. %Y", "%y-%m-%d"],
    "MS": ["%Y-%m", "%b %Y", "%B %Y", "%b-%y", "%m/%Y", "%m.%Y", "%Y%m", "%YM%m", "%Y %b", "%d/%m/%Y", "%m/%d/%Y"],
    "5h": ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%Y%m%d%H", "%Y-%m-%d %I:%M:%S %p"],
}


@pytest.mark.parametrize(("freq", "form"), [(freq, form) for freq, forms in FORMATS.items() for form in forms])
def test_dates_as_text(freq, form):
    times = pd.date_range("1998-11-01", periods=90, freq=freq)
    assert panel_of(times.strftime(form)).to_frame().time.tolist() == times.tolist()
    inferred = Panel(pd.DataFrame({"y": 1.5, "x": times.strftime(form)[::-1]}))
    assert inferred.to_frame().time.tolist() == times.tolist()
    if times.strftime(form)[0].isdigit():
        assert panel_of(times.strftime(form).astype("int64")).to_frame().time.tolist() == times.tolist()


@pytest.mark.parametrize("form", ["{y} Q{q}", "{y}Q{q}", "{y}-q{q}", "Q{q} {y}", "Q{q}/{y}", "{q}Q{y}", "{y}{q}"])
def test_quarters_as_text(form):
    times = pd.date_range("2019-07-01", periods=9, freq="QS")
    assert panel_of([form.format(y=t.year, q=t.quarter) for t in times]).to_frame().time.tolist() == times.tolist()


@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"])
def test_hours_settle_the_order_of_day_and_month(form):
    times = pd.date_range("2024-03-01", periods=72, freq="h")
    assert panel_of(times.strftime(form)).to_frame().time.tolist() == times.tolist()
    parts = pd.DataFrame({"date": times.strftime(form[:8]), "hour": times.hour, "y": 1})
    assert Panel(parts).to_frame().time.tolist() == times.tolist()


def test_old_two_digit_years_and_decimal_years():
    times = pd.date_range("1949-01-01", periods=300, freq="MS")
    for written in (times.strftime("%b-%y"), np.round(times.year + (times.month - 1) / 12, 3)):
        assert panel_of(written).to_frame().time.tolist() == times.tolist()


@pytest.mark.parametrize("freq", ["D", "MS", "QS"])
def test_day_and_month_are_never_guessed(freq):
    times = pd.date_range("2024-01-01", periods=4, freq=freq)
    with pytest.raises(ValueError, match="dayfirst=True"):
        panel_of(times.strftime("%d/%m/%Y"))
    assert panel_of(times.strftime("%d/%m/%Y"), dayfirst=True).to_frame().time.tolist() == times.tolist()
    assert panel_of(times.strftime("%m/%d/%Y"), dayfirst=False).to_frame().time.tolist() == times.tolist()


@pytest.mark.parametrize(
    ("times", "arguments", "words"),
    [
        (["12/01/2024", "13/01/2024"], {"dayfirst": False}, "'13/01/2024' in row 1.*month first"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], {}, "'01/15/2024' in row 2"),
        (["2024-12-01", "13/01/2024", "14/01/2024"], {}, "row 0.*swapped"),
        (["2024-01-01", "2024-13-01", "2024-01-03"], {}, "'2024-13-01' in row 1"),
        (["2024-01-01", "soon", "2024-01-03"], {}, "'soon' in row 1"),
        (["2024-01-01", "today", "2024-01-03"], {}, "'today' in row 1"),
        (["2024-01-01", None, "2024-01-03"], {}, "empty in row 1"),
        (["Jan-01", "Jan-02", "Jan-03"], {}, "a day or a year"),
        (["2024-01-01 00:00 EST", "2024-01-01 01:00 EST"], {}, "not a date"),
        (["13:00", "14:00"], {}, "not a date"),
        (["2024-01-01 00:00Z", "2024-01-01 01:00", "2024-01-01 02:00Z"], {}, "row 1.*UTC offset"),
    ],
)
def test_a_bad_date_is_named_with_its_row(times, arguments, words):
    with pytest.raises(ValueError, match=words):
        panel_of(times, **arguments)


@pytest.mark.parametrize("kind", [str, lambda stamp: pd.Timestamp(str(stamp)).to_pydatetime()])
def test_mixed_utc_offsets(kind):
    hours = pd.date_range("2024-10-26", periods=60, freq="h", tz="Europe/Berlin")
    assert panel_of(list(map(kind, hours))).to_frame().time.tolist() == hours.tolist()
    days = pd.date_range("2024-10-20", periods=20, tz="Europe/Berlin")
    assert panel_of(list(map(kind, days))).to_frame().time.tolist() == days.tz_localize(None).tolist()
    assert panel_of(list(map(kind, hours[:9]))).to_frame().time[0].hour == 0


def test_times_in_two_columns():
    hours = pd.date_range("2024-01-30", periods=60, freq="h")
    for clock in (
        hours.hour,
        hours.strftime("%H:%M"),
        hours.strftime("%I:%M %p"),
        hours.time,
        hours - hours.normalize(),
    ):
        for date in (hours.date, hours.strftime("%d.%m.%Y")):
            frame = pd.DataFrame({"date": date, "hour": clock, "y": 1.0})
            assert Panel(frame, time=["date", "hour"]).to_frame().time.tolist() == hours.tolist()
            assert Panel(frame).to_frame().time.tolist() == hours.tolist()
    months, quarters, weeks = (pd.date_range("2020-06-01", periods=40, freq=f) for f in ("MS", "QS", "W-MON"))
    for times, columns in [
        (months, {"Year": months.year, "Month": months.month}),
        (months, {"month": months.month_name(), "year": months.year}),
        (quarters, {"year": quarters.year, "quarter": quarters.quarter}),
        (quarters, {"year": quarters.year, "quarter": "Q" + quarters.quarter.astype(str)}),
        (hours, {"day": hours.day, "hour": hours.hour, "month": hours.month, "year": hours.year}),
        (weeks, weeks.isocalendar()[["year", "week"]]),
    ]:
        assert (
            Panel(pd.DataFrame(columns).reset_index(drop=True).assign(y=1)).to_frame().time.tolist() == times.tolist()
        )
    with pytest.raises(ValueError, match=r"'25' in row 1.*time of day"):
        Panel(pd.DataFrame({"d": "2024-01-01", "h": [1, 25], "y": 1}), time=["d", "h"])
