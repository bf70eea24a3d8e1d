"""A file gives the same Panel however it was saved, or an error that says where and what to change."""

import bz2
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tsnb
from tsnb import Panel, TsnbWarning, read
from tsnb.files import read_table

pytestmark = pytest.mark.filterwarnings("error")

MONTHS = pd.date_range("2019-01-01", periods=30, freq="MS")
FRAME = pd.DataFrame(
    {
        "month": MONTHS.append(MONTHS),
        "shop": ["007"] * 30 + ["Zürich, Süd"] * 30,
        "sales": np.random.default_rng(0).uniform(-500, 3e6, 60).round(2),
    }
)
FRAME.loc[7, "sales"] = np.nan
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")


def csv(frame=FRAME, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def styled(group, mark, sep=";", form="{}"):
    text = FRAME.sales.map(lambda x: form.format(f"{x:,.2f}".translate({44: group, 46: mark})), na_action="ignore")
    return csv(FRAME.assign(sales=text), sep=sep)


def workbook(*sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for n, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{n}")
        for row in rows:
            sheet.append([None if pd.isna(cell) else cell for cell in row])
    book.save(saved)
    return saved.getvalue()


def zipped(text):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("sales.csv", text)
    return saved.getvalue()


CELLS = [list(FRAME), *FRAME.to_numpy().tolist()]
SAVED = {
    "clean": CLEAN,
    **{f"separated by {sep!r}": csv(sep=sep) for sep in ";\t|"},
    **{f"ends in {end!r}": CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",\n", "\n,,\n", "\n  \n")},
    **{e: CLEAN.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    **{f"missing as {word}": csv(na_rep=word) for word in ("NA", "n/a", "#N/A", "NULL", "NaN", "-", " ")},
    **{
        f"dates as {form}": csv(date_format=form)
        for form in ("%Y-%m", "%m/%d/%Y", "%d.%m.%Y", "%b %Y", "%b-%y", "%Y%m")
    },
    "decimal comma": csv(sep=";", decimal=","),
    "quoted decimal comma": csv(decimal=","),
    "thousands points": styled(".", ","),
    "thousands commas": styled(",", ".", ","),
    "thousands spaces": styled("\u00a0", ","),
    "thousands apostrophes": styled("'", "."),
    "euros": styled(".", ",", form="{} €").encode("cp1252"),
    "dollars": styled(",", ".", "\t", "${}"),
    "title": "Sales by shop, 2019 to 2021\n\n" + CLEAN,
    "padded title": "Sales 2021,,\n,,\n" + CLEAN,
    "details": "Source,Head office\nExported,2024-01-05\nRows,60\n" + CLEAN,
    "comments": "# Exported 2024-01-05\n# by: it's a tool\n" + CLEAN,
    "separator line": "sep=;\n" + csv(sep=";"),
    "group names": "Details,,Values\n" + CLEAN,
    "header case and spaces": CLEAN.replace("month,shop,sales", " MONTH , Shop,SALES "),
    "spaces after separators": csv(sep="|", quoting=1).replace("|", ", "),
    "short row": CLEAN.replace("007,\n", "007\n"),
    "padded with NUL": CLEAN.replace("007", "007\0"),
    "no final newline": CLEAN.rstrip(),
    "newest first": csv(FRAME[::-1]),
    "row numbers": csv(index=True),
    "row numbers from R": csv(FRAME.set_axis(range(1, 61)), index=True, index_label=False),
    "decomposed accent": CLEAN.replace("ü", "u\u0308", 3),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "parquet": FRAME.to_parquet(),
    "parquet with an index": FRAME.set_index("month").to_parquet(),
    "workbook": workbook(CELLS),
    "workbook with notes": workbook([["Read me"]], [["Sales"], [], *([None, *row] for row in CELLS)]),
    "workbook of text": workbook([line.split("|") for line in csv(sep="|", date_format="%d/%m/%Y").splitlines()]),
}


def opened(content, **arguments):
    return read(content.encode() if isinstance(content, str) else content, **arguments)


@pytest.mark.parametrize("arguments", [{}, {"time": "month", "target": "sales", "series": "shop"}], ids=["", "named"])
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_panel(name, arguments):
    panel = opened(SAVED[name], **arguments)
    pd.testing.assert_frame_equal(panel.to_frame(), Panel(FRAME).to_frame(), check_exact=True)
    assert panel.freq == "MS"


def test_paths_and_open_files(tmp_path):
    path = tmp_path / "Umsätze (2).TXT"
    path.write_text(CLEAN, encoding="utf-8")
    with path.open("rb") as binary, path.open(encoding="utf-8") as text:
        for source in (path, str(path), binary, text, io.StringIO(CLEAN), memoryview(CLEAN.encode())):
            assert read(source).series == ["007", "Zürich, Süd"]
    with pytest.raises(FileNotFoundError, match=r"Did you mean 'Umsätze \(2\).TXT'"):
        read(tmp_path / "Umsatze (2).TXT")
    with pytest.raises(TypeError, match="use Panel"):
        read(FRAME)


@pytest.mark.parametrize("labels", [["007", "012"], ["1.1", "1.10"], ["EU", "NA"], [1, 2], ["1E5", "2E5"], ["1", "A"]])
def test_labels_survive(labels):
    frame = FRAME.assign(shop=np.repeat(labels, 30))
    assert opened(csv(frame), series="shop").series == opened(csv(frame)).series == labels


@pytest.mark.parametrize("label", ["Århus", "España", "Málaga €", "Crème brûlée", "Größe", "£", "São Paulo", "m³"])
def test_western_accents(label):
    assert opened(csv(FRAME.replace("007", label)).encode("cp1252")).series == sorted([label, "Zürich, Süd"])


def test_other_code_pages():
    text = csv(FRAME.assign(shop=["Москва"] * 30 + ["Новосибирск"] * 30))
    with pytest.warns(TsnbWarning, match="1251.*encoding="):
        assert opened(text.encode("cp1251")).series == ["Москва", "Новосибирск"]
    assert "Łódź" in opened(CLEAN.replace("007", "Łódź").encode("cp1250"), encoding="cp1250").series


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_deep_in_the_file(encoding):
    text = "t,y,note\n" + "".join(f"{t},1,\n" for t in range(40_000)) + "40000,1,café\n"
    assert opened(text.encode(encoding), target="y").to_frame().note.iloc[-1] == "café"


def two_columns(*values, sep=";"):
    return f"year{sep}y\n" + "".join(f"{2000 + n}{sep}{value}\n" for n, value in enumerate(values))


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        (two_columns("1.234", "2.345", sep=","), {}, [1.234, 2.345]),
        (two_columns('"1,234"', "987", sep=","), {}, [1234, 987]),
        (two_columns("1.234", "1.234.567"), {}, [1234, 1234567]),
        (two_columns("1,234", "0,5"), {}, [1.234, 0.5]),
        (two_columns("1.234", "2.345"), {"decimal": ","}, [1234, 2345]),
        (two_columns("1.234", "2.345"), {"decimal": "."}, [1.234, 2.345]),
        (two_columns("987", *["1.234"] * 5), {}, [987] + [1234] * 5),
        (two_columns("(12)", "\u22123", "+4", "1E+03"), {}, [-12, -3, 4, 1000]),
        ("year;y;price\n2000;1.234;9,5\n2001;2.345;9,25\n", {"known": "price"}, [1234, 2345]),
        ("y\n3\n1\n2\n", {}, [3, 1, 2]),
        ("y\n3\n\n2\n", {}, [3, np.nan, 2]),
        ("y\n3,5\n1,5\n2,5\n", {"sep": ";"}, [3.5, 1.5, 2.5]),
        ("2024-01-01,3\n2024-01-02,1\n2024-01-03,2\n", {}, [3, 1, 2]),
        ("date,y\n2024-01-01,\n2024-01-02,1\n2024-01-03,2\n", {}, [np.nan, 1, 2]),
        ("date,101,102\n2024-01-01,3,4\n2024-01-02,5,6\n", {"target": ["101", "102"]}, [3, 5, 4, 6]),
    ],
)
def test_numbers(text, arguments, expected):
    np.testing.assert_array_equal(opened(text, **arguments).to_frame().actual, expected)


def with_cell(row, column, value):
    frame = FRAME.astype(object)
    frame.loc[row, column] = value
    return frame


@pytest.mark.parametrize(
    ("content", "arguments", "words"),
    [
        (csv(with_cell(0, "sales", "about 5")), {}, "'about 5' in row 2 of the file"),
        ("Title\n\n" + csv(with_cell(20, "sales", "#DIV/0!")), {"target": "sales"}, "'#DIV/0!' in row 24 "),
        (styled(".", ",").replace("007;\n", "007;tbd\n"), {}, "'tbd' in row 9 "),
        (csv(with_cell(3, "sales", "2,5")), {}, "'2,5' in row 5 "),
        (csv(with_cell(3, "sales", "inf")), {}, "inf in row 5 "),
        (csv(FRAME.assign(price=[1] * 59 + ["free"])), {"known": "price"}, "'free' in row 61 "),
        (csv(with_cell(3, "month", "2019-04-31")), {}, "'2019-04-31' in row 5 "),
        (csv(with_cell(3, "month", None)), {}, "'month' is empty in row 5 "),
        (workbook([["Title"], *CELLS[:5], [MONTHS[4], "007", "#REF!"]]), {}, "'#REF!' in row 7 "),
        (two_columns("1.234", "2.345"), {}, "'1.234' in row 2 .*decimal="),
        ("date,y\n01/02/2024,1\n02/02/2024,2\n", {}, "dayfirst="),
        ("date,y\n2024-01-01,1\n2024-01-02,2,5\n2024-01-03,3\n", {}, "Row 3 of the file has 3 fields"),
        ('date,y,note\n2024-01-01,1,a\n2024-01-02,2,"b\n2024-01-03,3,c\n', {}, "Row 3 .*quote"),
        (csv(FRAME.assign(price=1.5)), {}, r"read\(path, target='sales'\)"),
        (CLEAN, {"target": "sale"}, "Did you mean 'sales'"),
        (CLEAN, {"time": "moth"}, "Did you mean 'month'"),
        (CLEAN, {"targets": "sales"}, "Did you mean 'target'"),
        (CLEAN, {"encoding": "ascii"}, "not ascii text"),
        (workbook(CELLS), {"sheet": "s9"}, "no sheet 's9'"),
        ("", {}, "empty"),
        ("date,y\n", {}, "no rows"),
        ("date,y,y\n2024-01-01,1,2\n", {}, "Two columns are named 'y'"),
        (workbook(CELLS)[:900], {}, "again"),
        (FRAME.to_parquet()[:900], {}, "again"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:200], {}, "again"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, {}, "not a CSV"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_the_place_and_the_remedy(content, arguments, words):
    with pytest.raises(ValueError, match=words):
        opened(content, **arguments)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN + "Total,,12345\n", "row 62"),
        (CLEAN + "\nSource: head office\n", "row 63"),
        (
            csv(
                FRAME.rename(columns={"month": "date"}).assign(
                    date=lambda f: (f.date - pd.Timestamp("1899-12-30")).dt.days
                )
            ),
            "day numbers",
        ),
        (csv(FRAME.assign(month=FRAME.month.astype("datetime64[s]").astype("int64"))), "seconds since 1970"),
        (workbook(CELLS, CELLS[:50]), "'s1'.*sheet="),
    ],
    ids=["total", "note", "serial", "epoch", "sheets"],
)
def test_what_is_assumed_is_said(content, words):
    with pytest.warns(TsnbWarning, match=words):
        table = opened(content).to_frame()
    pd.testing.assert_frame_equal(table, Panel(FRAME).to_frame(), check_dtype=False)


def test_labels_that_differ_only_in_case_are_pointed_out():
    with pytest.warns(TsnbWarning, match="two series"):
        opened(csv(with_cell(59, "shop", "zürich, süd")))


def test_too_large_a_file_is_refused(monkeypatch):
    monkeypatch.setattr("tsnb.files.MAX_BYTES", 1_000)
    with pytest.raises(ValueError, match="the most that read"):
        read(gzip.compress(CLEAN.encode()))


def test_read_table_gives_the_cleaned_frame():
    pd.testing.assert_frame_equal(read_table(("Title\n" + styled(".", ",")).encode("utf-16")), FRAME)
    assert read_table(b"date,y\n01/02/2024,1\n02/02/2024,2\n").date[0] == "01/02/2024"


@pytest.mark.parametrize(
    ("file", "names", "series", "steps", "season"),
    [
        ("airline_passengers.csv", {}, 1, 144, 12),
        ("Sunspots.csv", {}, 1, 3_265, 12),
        ("sunspots_yearly.csv", {}, 1, 309, 1),
        ("example_dataset.csv", {}, 4, 1_336, 7),
        ("aus_beer.csv", {}, 1, 218, 4),
        ("goog_2015.csv", {}, 1, 281, 5),
        ("portal_timeseries.csv", {"target": "NDVI"}, 1, 273, 12),
        ("hour.csv", {"target": "cnt"}, 1, 17_544, 24),
        ("m4_hourly.csv.gz", {}, 414, 373_372, 1),
        ("m3_monthly.csv.gz", {"time": "t"}, 1_428, 167_562, 1),
        ("tourism_quarterly.csv.gz", {"series": ["region", "purpose"]}, 304, 24_320, 4),
    ],
)
def test_real_files(outside_data, file, names, series, steps, season):
    panel = tsnb.read(outside_data / file, **names)
    assert (len(panel.series), len(panel.to_frame()), panel.season) == (series, steps, season)
    assert panel.to_frame().actual.sum() == pytest.approx(pd.read_csv(outside_data / file)[panel.target].sum())
