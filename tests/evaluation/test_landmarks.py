import numpy as np
import pandas as pd
import pytest

from replication.errors import Refusal
from replication.evaluation import landmarks
from replication.evaluation.trajectories import kinds_of, trajectories
from replication.extracts.mapping import Mapping
from replication.extracts.reading import as_text
from replication.extracts.stays import NOT_YET, build_stays, read_stays

MAPPING = Mapping.model_validate(
    {
        "stay": "stay",
        "day": "day",
        "date": "admitted",
        "ending": {"column": "ending", "home": ["home"], "not_yet": ["not yet"]},
        "predictors": ["weight", "apnoeas", "surgery", "support"],
    }
)


def charts(lengths, span=700):
    """A row for each day of stays of these lengths, admitted over `span` days."""
    rng, counts = np.random.default_rng(0), np.asarray(lengths) + 1
    admitted = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, span, len(counts)), "D")
    n = counts.sum()
    return pd.DataFrame(
        {
            "stay": np.arange(len(counts)).repeat(counts),
            "day": np.concatenate([np.arange(count) for count in counts]),
            "admitted": admitted.repeat(counts),
            "ending": "home",
            "weight": rng.normal(2000, 300, n).round(),
            "apnoeas": rng.poisson(2, n),
            "surgery": rng.binomial(1, 0.1, n),
            "support": rng.choice(["Room air", "CPAP", "Mechanical ventilation"], n),
        }
    )


def read(extract):
    return read_stays(as_text(extract), MAPPING, None)


@pytest.fixture(scope="module")
def extract():
    return charts(np.random.default_rng(1).geometric(0.06, 600))


@pytest.fixture(scope="module")
def stays(extract):
    return read(extract)


@pytest.fixture(scope="module")
def rows(stays):
    return landmarks.stay_days(stays, trajectories(stays.days, kinds_of(stays.days)))


@pytest.mark.parametrize("seed", range(5))
def test_changing_the_future_changes_nothing_today(seed, stays):
    rng = np.random.default_rng(seed)
    days, kinds, today = stays.days.head(4000), kinds_of(stays.days), rng.integers(0, 35)
    future = days.index.get_level_values("day") > today
    scrambled = days.copy()
    scrambled.loc[future] = days.sample(future.sum(), replace=True, random_state=seed).set_axis(
        days.index[future]
    )
    known = trajectories(days, kinds)[~future]
    pd.testing.assert_frame_equal(trajectories(scrambled, kinds)[~future], known, check_exact=True)
    pd.testing.assert_frame_equal(trajectories(days[~future], kinds), known, check_exact=True)


def test_trajectories_are_those_of_pandas_by_stay(stays):
    days = stays.days.head(3000)
    ours, by_stay = trajectories(days, kinds_of(stays.days)), days.groupby("stay")
    for column, summary, span, how in [
        ("weight", "3-day mean", 3, "mean"),
        ("apnoeas", "monthly sum", 30, "sum"),
        ("surgery", "weekly max", 7, "max"),
    ]:
        expected = by_stay[column].rolling(span, min_periods=1).agg(how).to_numpy()
        assert ours[f"{column}: {summary}"].to_numpy() == pytest.approx(expected)
    week = by_stay["weight"].diff(7).dropna()
    assert ours["weight: weekly change"][week.index].tolist() == week.tolist()
    assert set(ours["support"][days["support"] == "Mechanical ventilation"]) == {5}


@pytest.mark.parametrize("day", [0, 7, 30])
def test_a_split_in_order_trains_on_the_first_admitted(day, rows):
    today = landmarks.on_day(rows, day)
    train, test = map(rows.at, landmarks.split_in_order(today, today.date))
    assert {*train.X["day"], *test.X["day"]} == {day}
    assert train.date.max() <= test.date.min()
    assert len(train) == round(0.8 * len(today)) == len(today) - len(test)


def test_a_split_in_order_always_tests_someone(rows):
    two = rows.rows(rows.extras["stay"].isin(rows.extras["stay"].unique()[:2]))
    train, test = map(rows.at, landmarks.split_in_order(two, None, share=0.001))
    assert train.patient.nunique() == test.patient.nunique() == 1


def test_training_knows_nothing_after_each_cut(stays, rows):
    present = landmarks.days_in_the_unit(stays)
    folds = landmarks.forward_folds(stays, present, 30)
    assert len(folds) >= 4
    for fold, cut in zip(folds, landmarks.cuts_in_time(stays), strict=False):
        train, test = fold.parts(present)
        assert (train.date + pd.to_timedelta(train.y, unit="D")).max() == cut < test.date.min()
        really_ends = train.date + pd.to_timedelta(rows.at(train.position).y, unit="D")
        assert ((train.ending == NOT_YET) == (really_ends > cut)).all()
        assert (train.ending == NOT_YET).any()
        assert test.y.equals(rows.at(test.position).y)
        assert not test.patient.isin(train.patient).any()


@pytest.mark.parametrize("keeps_open_stays", [True, False])
def test_days_that_an_export_cuts_short_are_not_scored(keeps_open_stays, extract):
    exported = pd.Timestamp("2021-10-30")
    date = extract["admitted"] + pd.to_timedelta(extract["day"], unit="D")
    still_open = (date > exported).groupby(extract["stay"]).transform("any")
    export = extract.assign(ending=extract["ending"].mask(still_open, "not yet"))
    stays = read(export[date <= exported] if keeps_open_stays else export[~still_open])
    present = landmarks.stay_days(stays, trajectories(stays.days, {}))
    last = present.at(landmarks.forward_folds(stays, present, 30)[-1].test)
    latest = last.date if keeps_open_stays else last.date[last.X["day"] == 0]
    assert latest.max() <= exported - pd.Timedelta(days=30)


def test_a_large_cohort_gives_a_fair_sample_of_its_days_and_all_of_any_evening(stays, monkeypatch):
    whole, evening = landmarks.days_in_the_unit(stays), pd.Timestamp("2021-01-01")
    assert len(whole) == stays.y.sum()
    monkeypatch.setattr(landmarks, "MOST_DAYS", 3000)
    sample = landmarks.days_in_the_unit(stays, [evening])
    assert (len(sample), sample.y.mean()) == pytest.approx((3000, whole.y.mean()), rel=0.06)
    assert (sample.date == evening).sum() == (whole.date == evening).sum() > 0


def test_horizons_that_few_stays_reach_are_capped(stays):
    plan = landmarks.plan_landmarks(stays.rows(stays.y < 12), 80, 98)
    assert (plan.horizons, plan.limit) == ((2, 4, 7), 7)


@pytest.mark.parametrize("span", [1, 5])
def test_a_few_days_of_admissions_have_no_cut_in_time(span):
    assert landmarks.cuts_in_time(read(charts(np.tile([6, 8, 9, 12], 40), span))) == []


@pytest.mark.parametrize(
    ("lengths", "cause"),
    [
        ([0, 1] * 60 + [5] * 5, "too short to follow"),
        ([0] * 90 + [4] * 30, "Only 30 patients left"),
    ],
)
def test_stays_that_cannot_be_followed_are_refused_on_reading(lengths, cause):
    with pytest.raises(Refusal, match=cause):
        build_stays(as_text(charts(lengths)), MAPPING, None)


def test_summaries_made_in_batches_are_those_of_all_stays(stays, rows, monkeypatch):
    monkeypatch.setattr(landmarks, "_STAYS_AT_ONCE", 70)
    monkeypatch.setattr(landmarks, "MOST_DAYS", 2000)
    present = landmarks.days_in_the_unit(stays)
    assert len(present) < len(rows) / 2
    pd.testing.assert_frame_equal(present.X, rows.at(present.position).X)
