"""The command on synthetic series."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pymoo_gmdh import GMDHForecaster
from pymoo_gmdh.cli.folder import results_folder
from pymoo_gmdh.cli.tables import read_table
from pymoo_gmdh.cli.tables.dates import TimeColumns
from pymoo_gmdh.forecast.calendar import Calendar

MONTHS = pd.date_range("2015-01", periods=66, freq="MS")
ENDS, QUARTERS = MONTHS + pd.offsets.MonthEnd(0), pd.period_range("1990Q1", periods=66, freq="Q")
DAYS, HOURS = (
    pd.bdate_range("2020-01-01", periods=66),
    pd.date_range("2020-03-28", periods=66, freq="h", tz="CET"),
)
RNG = np.random.default_rng(0)
PRICE = RNG.uniform(2, 3, 66).round(2)
SALES = (200 + 30 * np.sin(np.arange(66) * np.pi / 6) - 40 * PRICE + RNG.normal(0, 1, 66)).round(1)
TABLE = pd.DataFrame({"Month": MONTHS.strftime("%Y-%m"), "price": PRICE, "sales": SALES})
COMMAND = "forecast shop.csv --target sales --horizon 6"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch, request):
    """With 60 rows in shop.csv. Only the tests of the report draw one."""
    monkeypatch.chdir(tmp_path)
    TABLE[:60].to_csv("shop.csv", index=False)
    if "report" not in request.node.name:
        monkeypatch.setattr("pymoo_gmdh.cli.forecast_report.picture", lambda _: b"")
        monkeypatch.setattr("pymoo_gmdh.cli.forecast_report.render", lambda *_: "")


def forecasts(folder="gmdh-shop"):
    return pd.read_csv(f"{folder}/forecast.csv", index_col="time")


def said(result):
    return " ".join(result.output.split())


@pytest.mark.parametrize(
    ("columns", "last"),
    [
        *(
            ({"Month": MONTHS.strftime(form)}, "2020-06")
            for form in ("%Y-%m", "%b %Y", "%b-%y", "%B %d, %Y", "%d/%m/%Y", "%m/%d/%y", "%Y%m")
        ),
        *(({"Month": MONTHS.strftime(form)}, "2020-06") for form in ("%m.%Y", "%Y.%m", "%YM%m")),
        *(({"When": QUARTERS.strftime(form)}, "2006Q2") for form in ("%YQ%q", "Q%q %Y", "%qQ%y")),
        ({"Stichtag": ENDS.strftime("%d.%m.%Y")}, "2020-06-30"),
        ({"Date": MONTHS}, "2020-06"),
        ({"Date": (MONTHS - pd.Timestamp("1899-12-30")).days}, "2020-06"),
        ({"Year": MONTHS.year, "Month": MONTHS.strftime("%b")}, "2020-06"),
        ({"year": QUARTERS.year, "quarter": QUARTERS.quarter}, "2006Q2"),
        ({"Jahr": range(1950, 2016)}, "2015"),
        ({"time": (1949 + np.arange(66) / 12).round(2)}, "1954.4167"),
        ({"day": DAYS.strftime("%a %d/%m/%Y")}, "2020-04-01"),
        (
            {"week": pd.date_range("2020-01-06", periods=66, freq="7D").strftime("%G-W%V")},
            "2021-04-05",
        ),
        ({"at": HOURS.astype(str)}, "2020-03-30 18:00"),
        ({"at": HOURS.tz_convert(None).strftime("%m/%d/%Y %I:%M %p")}, "2020-03-30 16:00"),
        (
            {"Date": HOURS.tz_convert(None).date, "Hour": HOURS.tz_convert(None).hour},
            "2020-03-30 16:00",
        ),
    ],
)
@pytest.mark.parametrize("file", ["table.csv", "table.xlsx"])
def test_dates_are_read_as_people_write_them(columns, last, file):
    frame = pd.DataFrame({**columns, "sales": SALES})
    (frame.to_csv if file.endswith("csv") else frame.to_excel)(file, index=False)
    times = TimeColumns.found(read_table(file), but=["sales"])
    calendar = Calendar.of(times.read(lambda dates: Calendar.of(dates, str)), str)
    assert calendar.label(65) == last


def test_it_writes_forecasts_a_model_a_plot_and_a_report(run):
    TABLE[:60].rename(columns={"sales": "<b>$a$ 売上"}).to_csv("shop.csv", index=False)
    result = run("forecast shop.csv --target '<b>$a$ 売上' --horizon 6 --level 0.8")
    expected = GMDHForecaster(12, horizon=6).fit(SALES[:60]).forecast(level=0.8)
    assert list(forecasts().index) == list(TABLE["Month"][60:])
    assert list(forecasts()) == ["forecast", "lower_80", "upper_80"]
    np.testing.assert_allclose(forecasts(), expected)
    for words in "in steps of 1 month", "season is", "Naive RMSE", 'Left out "price"':
        assert words in said(result)
    assert Path("gmdh-shop/forecast.png").read_bytes().startswith(b"\x89PNG")
    page = Path("gmdh-shop/report.html").read_text("utf-8")
    assert all(part in page for part in ("&lt;b&gt;$a$ 売上", "image/svg", "2020-06", "season is"))
    assert "<b>" not in page


def test_newest_first_with_gaps_and_decimal_commas(run):
    table = TABLE[:60].drop(index=[7, 8]).assign(sales=lambda t: t["sales"].mask(t.index == 30))
    table[::-1].to_csv("shop.csv", index=False, sep=";", decimal=",")
    result = run(COMMAND)
    assert "newest first" in said(result)
    assert "no value for 2015-08, 2015-09, 2017-07." in said(result)
    written = pd.read_csv("gmdh-shop/forecast.csv", sep=";", decimal=",")
    y = TABLE["sales"][:60].mask(lambda y: y.index.isin([7, 8, 30]))
    np.testing.assert_allclose(written["forecast"], GMDHForecaster(12, horizon=6).fit(y).predict())


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("2015-10-01", '"2015-10-01" in line 11 and "2015-10-01" in line 12 repeat a time'),
        ("2015-11-17", 'uneven: "2015-10-01" in line 11 and "2015-11-17" in line 12'),
        ("2015-11-31", '"2015-11-31" in line 12 is no date'),
        ("soon", '"soon" in line 12 is no date'),
    ],
)
def test_a_faulty_date_is_cited(run, cell, message):
    months = list(MONTHS.strftime("%Y-%m-%d"))
    TABLE.assign(Month=[*months[:10], cell, *months[11:]]).to_csv("shop.csv", index=False)
    assert message in said(run(COMMAND, 1))
    assert not Path("gmdh-shop").exists()
    assert "from 1 to 66" in said(run(f"{COMMAND} --time none --period 12"))


def test_an_ambiguous_date_is_asked_about(run):
    TABLE.assign(Month=MONTHS.strftime("%d/%m/%Y"))[:12].to_csv("shop.csv", index=False)
    assert "could have the day or the month first" in said(run(COMMAND, 1))
    for first, following in ("day", "2016-01"), ("month", "2015-01-13"):
        run(f"{COMMAND} --first {first} --overwrite")
        assert forecasts().index[0] == following


def test_future_inputs_are_asked_for_and_taken_from_either_place(run):
    asked = 'future values of "price", and has none for 2020-01, 2020-02, 2020-03 and 3 more'
    assert asked in said(run(f"{COMMAND} --inputs price", 1))
    TABLE[60:].drop(columns="sales").to_csv("plan.csv", index=False)
    run(f"{COMMAND} --future plan.csv --out apart")
    np.testing.assert_allclose(forecasts("apart")["forecast"], SALES[60:], atol=4)

    TABLE.assign(sales=TABLE["sales"][:60]).to_csv("shop.csv", index=False)
    assert "extrapolated" not in said(run(COMMAND))
    pd.testing.assert_frame_equal(forecasts(), forecasts("apart"))
    assert "has none for 2020-07:" in said(run(f"{COMMAND} --horizon 7", 1))

    TABLE[60:].assign(price=4).drop(columns="sales").to_csv("plan.csv", index=False)
    assert '"price" lie outside' in said(run(f"{COMMAND} --future plan.csv"))


def test_a_saved_forecaster_goes_on_from_newer_rows(run, refusal):
    TABLE[60:].drop(columns="sales").to_csv("plan.csv", index=False)
    run(f"{COMMAND} --future plan.csv")
    again = run("forecast gmdh-shop --future plan.csv").stdout
    assert again == Path("gmdh-shop/forecast.csv").read_text()
    assert 'future values of "price"' in refusal("forecast gmdh-shop")
    assert "--period is for a table" in refusal("forecast gmdh-shop --period 4")

    TABLE.assign(sales=TABLE["sales"][:62]).to_csv("newer.csv", index=False)
    result = run("forecast gmdh-shop/model.json --horizon 4 --future newer.csv")
    assert "Took in 2 newer values, up to 2020-02." in result.stderr
    saved = GMDHForecaster.load("gmdh-shop/model.json").update(
        SALES[60:62], TABLE[["price"]][60:62]
    )
    written = pd.read_csv(io.StringIO(result.stdout), index_col="time")
    assert written.index[0] == "2020-03"
    np.testing.assert_allclose(written, saved.forecast(4, TABLE[["price"]][62:]))


def test_nothing_is_replaced_unasked(run, refusal):
    run(f"{COMMAND} --out results")
    assert "holds earlier results" in refusal(f"{COMMAND} --out results")
    Path("shop.csv").rename("forecast.csv")
    assert "would replace forecast.csv" in refusal("forecast forecast.csv --out . --overwrite")
    assert "Give --target" in refusal("forecast forecast.csv")


def test_a_fit_replaces_a_forecasts_files_but_not_the_users_own(run):
    run(f"{COMMAND} --out results")
    Path("own").mkdir()
    Path("own/forecast.csv").write_text("mine")
    assert "holds earlier results" in run(f"{COMMAND} --out own", 1).stderr
    for name in "results", "own":
        with results_folder(Path(name), Path("shop.csv"), overwrite=True) as folder:
            (folder.draft / "model.json").write_text("{}")
            folder.publish(complete=True)
    assert [file.name for file in Path("results").iterdir()] == ["model.json"]
    assert Path("own/forecast.csv").read_text() == "mine"
