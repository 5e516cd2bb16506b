import pandas as pd
import pytest

from replication.errors import Refusal
from replication.extracts.columns import ColumnReader
from replication.extracts.values import as_labels, respelt


def read(*cells, kind=None, date_format=None, decimal=None, missing=()):
    column = pd.Series(cells, range(2, len(cells) + 2), dtype="str")
    values = ColumnReader(list(missing), date_format, decimal).read(column, "x", kind)
    return [None if pd.isna(value) else value for value in values]


def test_every_spelling_of_yes_is_one_level():
    assert read("Yes", "yes ", "Y", "TRUE", "1", "no", "") == [True] * 5 + [False, None]
    assert read("Yes", "Y", "n", "Unknown") == ["Yes", "Yes", "No", "Unknown"]


def test_none_is_a_level_and_case_does_not_make_another():
    assert read("None", "Cane", "cane ", "Cane", "NA") == ["None", "Cane", "Cane", "Cane", None]


def test_a_bound_is_read_as_its_number_and_counted():
    reader = ColumnReader()
    values = reader.read(pd.Series(["90+", ">89", "120 +", "45", "90+"]), "age")
    assert values.tolist() == [90, 89, 120, 45, 90]
    assert reader.bounds == {"age": 4}


def test_bands_stay_labels():
    assert read("<30", "30-49", "70+") == ["<30", "30-49", "70+"]


def test_a_stray_word_is_refused_with_its_row():
    with pytest.raises(Refusal, match=r"Column 'x' holds numbers, but also 'pending' \(row 4\)"):
        read("1.5", "2", "pending")


def test_codes_keep_their_leading_zeros():
    assert read("0159", "159", "") == ["0159", "159", None]


def test_a_missing_code_matches_however_it_is_written():
    assert read("-99", "-99.0", "3", missing=["-99"]) == [None, None, 3]


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,5", "1,250"], "", [1.5, 1.25]),
        (["1,250.5", "1,250"], "", [1250.5, 1250]),
        (["1.250", "900"], ",", [1250, 900]),
        (["1.250", "2"], "", [1.25, 2]),
        (["1 250", "−3", "2.5e-1"], "", [1250, -3, 0.25]),
        (["1,5", "2.5"], "", [1.5, 2.5]),
    ],
)
def test_the_decimal_mark_is_settled_by_other_values(cells, decimal, expected):
    assert read(*cells, decimal=decimal) == expected


def test_a_comma_that_nothing_settles_is_refused():
    with pytest.raises(Refusal, match="could be a decimal or thousands"):
        read("1,250", "900")


@pytest.mark.parametrize(
    ("cells", "date_format"),
    [
        (["02/03/2024", "25/03/2024"], None),
        (["3/2/24", "3/25/24"], None),
        (["02.03.2024"], "day-first"),
        (["03/02/2024 1:30 PM"], "month-first"),
        (["02/03/2024"], "%d/%m/%Y"),
        (["2024-03-02T23:30:00-05:00"], None),
        (["20240302"], None),
        (["02MAR2024"], None),
        (["02MAR2024:10:30:00"], None),
        (["2-Mar-24"], None),
        (["March 2, 2024"], None),
        (["23437"], "sas"),
        (["45353"], "excel"),
    ],
)
def test_dates(cells, date_format):
    first = read(*cells, kind="date", date_format=date_format)[0]
    assert first.normalize() == pd.Timestamp("2024-03-02")


@pytest.mark.parametrize(
    ("cells", "date_format", "cause"),
    [
        (["02/03/2024", "04/05/2024"], None, "'x' does not settle .* `date_format: day-first`"),
        (["25/03/2024", "03/25/2024"], None, "does not settle"),
        (["03/25/2024"], "day-first", "row 2: '03/25/2024' is not a date"),
        (["45353"], None, "holds numbers, not dates"),
    ],
)
def test_dates_are_never_guessed(cells, date_format, cause):
    with pytest.raises(Refusal, match=cause):
        read(*cells, kind="date", date_format=date_format)


def test_padding_and_units_do_not_turn_numbers_into_labels():
    assert read("45", "067", "81") == [45, 67, 81]
    assert read("45%", "7.5 %") == [45, 7.5]
    with pytest.raises(Refusal, match="but also '45%'"):
        read("45%", "0.5")
    assert read("1 day", "3 days") == [1, 3]


def test_a_spreadsheets_error_is_no_level():
    with pytest.raises(Refusal, match="spreadsheet's error"):
        read("Yes", "No", "#VALUE!")


def test_a_two_digit_year_is_never_in_the_future():
    assert [date.year for date in read("25/03/45", "26-MAR-62", "26/03/05", kind="date")] == [
        1945,
        1962,
        2005,
    ]
    assert read("", kind="date") == [None]


def test_levels_go_by_the_alphabet_and_their_numbers_by_size():
    levels = ["West", "10-19", "Northeast", "<5", "5-9", "East"]
    ordered = as_labels(pd.Series(levels)).cat.categories
    assert list(ordered) == ["<5", "5-9", "10-19", "East", "Northeast", "West"]


def test_one_word_in_two_unicode_forms_is_one_level():
    assert set(read("Créteil", "Cre\u0301teil", "ICU", "\uff29\uff23\uff35")) == {"Créteil", "ICU"}
    with pytest.raises(Refusal, match="but also '10²'"):
        read("5", "7", "10²")


def test_a_full_stop_makes_no_other_level():
    assert read("Cane", "Cane", "cane.", "Frame") == ["Cane", "Cane", "Cane", "Frame"]


def test_durations_are_days_and_titres_are_not():
    assert read("1:30", "36:00:00", "2 days 06:00:00") == [0.0625, 1.5, 2.25]
    assert read("1:20", "1:40") == ["1:20", "1:40"]


def test_a_point_beside_hundreds_may_mark_thousands():
    with pytest.raises(Refusal, match="could be a decimal or thousands"):
        read("980", "1.250")


@pytest.mark.parametrize(
    ("levels", "new", "expected"),
    [
        (["Self pay", "Self-pay"], ["Self pay", "SELF-PAY"], ["Self pay", "Self-pay"]),
        (["Self pay", "Insured"], ["self-pay"], ["Self pay"]),
        (["0", "N", "II"], ["N", "0", "No"], ["N", "0", "No"]),
        (["No", "Yes", "Former"], ["0", "y"], ["No", "Yes"]),
        (["250.0", "250.00"], ["250.00", "250.0", "250"], ["250.00", "250.0", "250"]),
        (["250.0", "250.10"], ["250.00", "250", "250.1"], ["250.00", "250.0", "250.10"]),
        (["1", "2"], ["1.0", "2,0"], ["1", "2"]),
    ],
)
def test_a_new_spelling_takes_a_known_level_only_if_one_alone_fits(levels, new, expected):
    assert respelt(pd.Series(new), levels).tolist() == expected


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["99,9", "7,5"], "99.9"),
        (["99.90", "7.50"], "99,9"),
        (["9,999", "7.5"], "9999"),
        (["0 kg", "7.5 kg"], "0"),
    ],
)
def test_a_missing_code_matches_by_its_value(cells, code):
    assert read(*cells, missing=[code]) == [None, 7.5]


def test_a_bound_is_no_missing_code():
    assert read(">99", "99", "50", "60", missing=["99"]) == [99, None, 50, 60]


def test_only_a_months_name_makes_a_date():
    for labels in (["10 under 20", "20 under 30"], ["Ward 1 12", "Ward 2 14"], ["12ABC34"]):
        assert read(*labels) == labels


def test_a_short_year_in_front_is_not_taken_for_the_day():
    cells = ["21-03-25", "21-04-02", "22-03-17"]
    with pytest.raises(Refusal, match="the year first"):
        read(*cells)
    assert read(*cells, date_format="%y-%m-%d")[0] == pd.Timestamp("2021-03-25")


def test_digits_of_another_script_are_refused():
    with pytest.raises(Refusal, match="holds numbers, but also '\u0665'"):
        read("4", "5 ", "\u0665")


def test_text_that_comes_as_bytes_is_text():
    assert ColumnReader().read(pd.Series([b"1", b"2"]), "x").tolist() == [1, 2]
    assert ColumnReader().read(pd.Series([b"F", b"M"]), "x").tolist() == ["F", "M"]


@pytest.mark.parametrize("date_format", [None, "excel", "sas"])
def test_years_are_not_counts_of_days(date_format):
    dates = read("1984", "2003", kind="date", date_format=date_format)
    assert [date.year for date in dates] == [1984, 2003]
