"""Frames of every shape and type become the same Panel, and bad ones are explained."""

import pickle
import subprocess
import sys
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tsnb
from tsnb import Panel

pytestmark = pytest.mark.filterwarnings("error")
DAYS = pd.date_range("2024-01-01", periods=6)


def shops():
    return pd.DataFrame({"day": DAYS.append(DAYS), "shop": ["a"] * 6 + ["b"] * 6, "sold": np.arange(12)})


def rows_of(panel):
    return panel.to_frame()[["series", "time", "actual"]].fillna({"actual": -1}).to_numpy().tolist()


@pytest.mark.parametrize(
    "dtypes",
    [{"sold": t} for t in ("uint8", "UInt16", "Int64", "Float32", "float32", "int64[pyarrow]", object, str)]
    + [{"shop": t} for t in ("category", object, "string[python]", "string[pyarrow]")]
    + [{"day": t} for t in (str, object, "category", "datetime64[s]", "timestamp[us][pyarrow]", "date32[pyarrow]")],
    ids=str,
)
def test_dtypes_make_no_difference(dtypes):
    panel = Panel(shops().astype(dtypes))
    assert rows_of(panel) == rows_of(Panel(shops())) and panel.flat.values.dtype == np.float64


def test_every_kind_of_container():
    frame, expected = shops(), rows_of(Panel(shops()))
    polars = pl.from_pandas(frame).with_columns(pl.col("day").cast(pl.Date), pl.col("shop").cast(pl.Categorical))
    wide = frame.pivot(index="day", columns="shop", values="sold")
    for data in (
        polars,
        polars.lazy(),
        frame.set_index("day"),
        frame.set_index(["shop", "day"]),
        frame.set_index(["shop", "day"]).sold.rename_axis([None, None]),
        frame.set_axis(["ds", "unique_id", "y"], axis=1).assign(price=2.5),
        Panel(frame).to_frame(),
        Panel(wide, target=["a", "b"]),
        pickle.loads(pickle.dumps(Panel(frame))),
    ):
        assert rows_of(Panel(data)) == expected
    for data in ([3, 1, 2], np.array([3, 1, 2]), pl.Series([3, 1, 2]), pd.DataFrame({"y": [3, 1, 2]})):
        assert Panel(data).to_frame()[["time", "actual"]].to_numpy().tolist() == [[0, 3], [1, 1], [2, 2]]


@pytest.mark.parametrize(
    "data",
    [
        pd.Series([3, 1, 2], [2003, 2001, 2002], name="time"),
        pd.DataFrame({"y": [3, 1, 2]}, [2003, 2001, 2002]),
        pd.DataFrame({"Jahr": [2003, 2001, 2002], "y": [3, 1, 2]}),
    ],
)
def test_years_order_the_rows(data):
    assert Panel(data).to_frame().actual.tolist() == [1, 2, 3]


@pytest.mark.parametrize("seed", range(24))
def test_any_order_of_rows_gives_the_same_panel(seed):
    """Large enough for runs and cycles to be used; full or ragged, with holes or without."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([[f"s{n}" for n in range(60)], pd.date_range("2024", periods=70)])
    frame = index.to_frame(index=False, name=["id", "day"]).assign(y=rng.normal(size=4_200), x=np.arange(4_200))
    frame["id"] = frame.id.astype([object, "category", "string[pyarrow]", "string[python]"][seed % 4])
    if seed % 3:
        frame = frame[frame.x % 70 >= rng.integers(20, size=60).repeat(70)]
    if seed % 3 == 2:
        frame = frame.sample(frac=0.9, random_state=seed).sort_index()
    expected = frame.astype({"id": str}).sort_values(["id", "day"])
    for order in (frame, expected, frame[::-1], frame.sort_values(["day", "id"]), frame.sample(frac=1, random_state=1)):
        table = Panel(order, target="y").to_frame()
        assert (table.groupby("series").time.diff().dropna() == pd.Timedelta(days=1)).all()
        assert table.dropna().to_numpy().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize("labels", [["007", "7"], [3, 10], [2, "b"], [(1, "x"), (2, "y")], [False, True]], ids=str)
def test_labels_come_back_as_given(labels):
    panel = Panel(shops().assign(shop=[label for label in labels for _ in range(6)]), series="shop")
    assert [(label, type(label)) for label in panel.series] == [(label, type(label)) for label in labels]
    assert panel.select([labels[1]]).to_frame().actual.tolist() == [6, 7, 8, 9, 10, 11]


def test_several_keys_and_unused_categories():
    frame = pd.concat([shops().assign(item=item) for item in (2, 1)])
    panel = Panel(frame.astype({"shop": pd.CategoricalDtype(["a", "b", "c"])}), series=["shop", "item"])
    assert panel.series == [("a", 1), ("a", 2), ("b", 1), ("b", 2)]
    assert panel.select(("b", 1)).to_frame().item.tolist() == [1] * 6


def test_numbers_are_labels_only_under_a_name_that_says_so():
    frame = shops().assign(shop=[1] * 6 + [2] * 6)
    assert Panel(frame).series == [1, 2]
    with pytest.raises(ValueError, match="series="):
        Panel(frame.rename(columns={"shop": "x"}), target="sold")


def test_ragged_series_holes_and_absent_rows():
    frame = shops().assign(open=True, note="x").drop([2, 5, 6])
    table = Panel(frame, target="sold", series="shop").to_frame()
    assert table.actual.fillna(-1).tolist() == [0, 1, -1, 3, 4, 7, 8, 9, 10, 11]
    assert table.open.dtype.kind == "b" and table.open.isna().sum() == table.note.isna().sum() == 1
    filled = Panel(frame, target="sold", series="shop", absent=np.int64(0))
    assert filled.to_frame().actual.tolist() == [0, 1, 0, 3, 4, 0, 7, 8, 9, 10, 11]


def test_padding_in_a_wide_frame_is_not_missing():
    wide = pd.DataFrame({"a": [1, None, 3, 4, None, None], "b": [None, None, 5, 6, 7, 8]}, DAYS)
    panel = Panel(wide, target=["a", "b"])
    assert panel.to_frame().actual.fillna(-1).tolist() == [1, -1, 3, 4, 5, 6, 7, 8]
    assert panel.original().equals(wide.rename_axis("time"))
    assert rows_of(Panel(panel.select("b"))) == rows_of(panel)[4:]


def test_decimals_are_numbers():
    frame = shops().assign(sold=[Decimal(n) / 2 for n in range(12)], price=Decimal("1.5"))
    table = Panel(frame, known="price").to_frame()
    assert table.actual.sum() == 33 and table.price.dtype == float


def test_the_callers_frame_and_the_panel_leave_each_other_alone():
    frame = shops().astype({"sold": float}).assign(x=1.0).set_axis(range(10, 22))
    before = frame.copy()
    panel = Panel(frame, target="sold")
    table = panel.to_frame()
    table.loc[:, ["actual", "x"]] = -5.0
    pd.testing.assert_frame_equal(frame, before)
    frame.loc[:, ["sold", "x"]] = 99.0
    assert panel.to_frame().actual.sum() == 66 and Panel(panel).to_frame().x.sum() == 12


def test_declaring_anew_moves_a_column_to_its_new_role():
    portal = tsnb.datasets.portal()
    assert (Panel(portal, past="rain").known, Panel(portal, past="rain").past) == ((), ("rain",))
    assert Panel(portal, target="rodents", past="NDVI").target == "rodents"
    assert portal.known == ("rain",) and Panel(portal, season=6).credit == portal.credit


def test_select_takes_whole_periods():
    part = tsnb.datasets.segments().select("segment_b", start="2019-02", end="2019Q1")
    assert (part.series, len(part.to_frame())) == (["segment_b"], 59)
    assert rows_of(Panel(part)) == rows_of(part)
    assert len(tsnb.datasets.sunspots().select(start=2000).to_frame()) == 9
    for bad, words in [
        ({"series": "segment_x"}, "Did you mean"),
        ({"start": "2030"}, "2019-01-01 to 2019-11-30"),
        ({"end": "01/02/2019"}, "like '2019-01-01'"),
    ]:
        with pytest.raises(ValueError, match=words):
            tsnb.datasets.segments().select(**bad)


def test_the_display_reports_what_was_found():
    frame = shops().assign(sold=[5] * 6 + list(range(1, 7))).replace({"shop": {"a": "<b>a</b>"}}).drop([2, 6])
    text, html = repr(Panel(frame)), Panel(frame)._repr_html_()
    for fact in (
        "every day, season 7",
        "2024-01-01 to 2024-01-06",
        "5 to 6 steps",
        "1 starting late",
        "1 absent row",
        "absent=0",
        "constant",
    ):
        assert fact in text and fact in html
    assert "<b>a</b>" not in html and "absent=0" not in repr(Panel(shops().drop(2)))


@pytest.mark.parametrize(
    ("data", "arguments", "words"),
    [
        (pd.concat([shops(), shops()[2:3]]), {}, "'a' has 2 rows for 2024-01-03"),
        (shops().replace({"day": {DAYS[2]: DAYS[1]}}), {}, "'a' has 2 rows for 2024-01-02"),
        (shops(), {"target": "Sold"}, "Did you mean 'sold'"),
        (shops().assign(price=1.0), {}, r"'sold' and 'price'.*Panel\(data, target='sold'\)"),
        (shops().assign(sold=[*range(11), "twelve"], price=1.0), {}, "'sold' and 'price'"),
        (shops().assign(sold=[*range(11), "twelve"]), {}, "'twelve' in row 11"),
        (shops().assign(sold=[*range(11), np.inf]), {}, "inf in row 11"),
        (shops().assign(price=[*range(11), -np.inf]), {"known": "price"}, "'price' holds -inf in row 11"),
        (shops().assign(sold=np.nan), {}, "'sold' has no values"),
        (shops().assign(shop=["a"] * 6 + [None] * 6), {"series": "shop"}, "'shop' is empty in row 6"),
        (shops().assign(shipped=DAYS[0]), {}, "'day' and 'shipped'"),
        (pd.DataFrame({"Tag": ["3. März 2024", "2. März 2024"], "y": 1}), {}, "März 2024' in row"),
        (shops(), {"target": "sold", "known": "sold"}, "both target= and known="),
        (shops(), {"season": 0}, "season"),
        (shops(), {"absent": "zero"}, "absent="),
        (shops()[:0], {}, "no rows"),
        (shops().set_axis(["day", "x", "x"], axis=1), {}, "Two columns"),
        (shops().set_index(["day", "shop"]).unstack(), {}, "several levels"),
        ("sales.csv", {}, "tsnb.read"),
        (np.ones((3, 2)), {}, "DataFrame"),
    ],
)
def test_errors_name_the_cause(data, arguments, words):
    with pytest.raises((ValueError, TypeError), match=words):
        Panel(data, **arguments)


def test_billions_of_absent_rows_are_refused():
    frame = pd.DataFrame({"unique_id": np.arange(5_000).repeat(2), "ds": [0, 1_000_000] * 5_000, "y": 1.0})
    with pytest.raises(ValueError, match="over the limit"):
        Panel(frame, freq=1)


def test_sorted_rows_need_little_memory():
    ids, days = [f"s{n:04}" for n in range(2_000)], pd.date_range("2020", periods=500)
    frame = pd.MultiIndex.from_product([ids, days]).to_frame(index=False, name=["unique_id", "ds"]).assign(y=1.0)
    tracemalloc.start()
    Panel(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 48 * len(frame)


@pytest.mark.parametrize(
    ("name", "steps", "season"),
    [("airline", 144, 12), ("portal", 273, 12), ("bike", 17_544, 24), ("segments", 1_336, 7), ("sunspots", 309, 1)],
)
def test_the_data_sets(name, steps, season):
    panel = getattr(tsnb.datasets, name)()
    assert (len(panel.to_frame()), panel.season) == (steps, season) and panel.credit in repr(panel) and panel.credit


def test_a_data_set_loads_nothing_heavy():
    code = "import sys, tsnb; tsnb.datasets.airline(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "sklearn", "statsmodels", "matplotlib", "chardet", "clevercsv", "polars"} & set(loaded)
