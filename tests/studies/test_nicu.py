import numpy as np
import pandas as pd
import pytest

from replication.extracts.reading import as_text
from replication.extracts.stays import HOME, NOT_YET, build_stays
from replication.studies.nicu import STUDY, landmarks
from replication.studies.nicu.trajectories import kinds_of, trajectories


@pytest.fixture(scope="module")
def stays():
    return STUDY.synthetic_cohort(seed=3)[0]


@pytest.fixture(scope="module")
def rows(stays):
    return landmarks.stay_days(stays)


def test_the_stays_that_end_at_home_are_like_the_papers(stays):
    days = stays.y[stays.ending == HOME]
    assert len(days) == 4624
    assert [days.median(), days.mean(), days.std()] == pytest.approx([9, 23.4, 34.7], rel=0.12)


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
    assert set(
        ours["respiratory_support"][days["respiratory_support"] == "Mechanical ventilation"]
    ) == {5}


def test_the_papers_split_takes_the_first_admitted_on_each_day(rows):
    for day, (train, test) in enumerate(landmarks.daily_splits(rows, 30)):
        assert set(rows.X["day"][train.union(test)]) == {day}
        assert rows.date[train].max() <= rows.date[test].min()
        assert len(train) / (len(train) + len(test)) == pytest.approx(0.8, abs=0.002)


def test_training_knows_nothing_after_the_cut(stays, rows):
    future = landmarks.Prospective.of(stays, rows, landmarks.Plan.of(stays, 11), seed=0)
    train = future.rows.rows(future.rows.X.index.isin(future.split.train))
    assert (train.date + pd.to_timedelta(train.y, unit="D")).max() == future.cut
    really_ends = train.date + pd.to_timedelta(rows.y[train.X.index], unit="D")
    assert ((train.ending == NOT_YET) == (really_ends > future.cut)).all()
    assert (train.ending == NOT_YET).any()
    assert not set(train.patient) & set(future.rows.patient[future.scored])


@pytest.mark.parametrize("keeps_open_stays", [True, False])
def test_days_that_an_export_cuts_short_are_not_scored(keeps_open_stays):
    extract = STUDY.simulate(0)[0]
    date = pd.to_datetime(extract["admission_date"]) + pd.to_timedelta(extract["day"], unit="D")
    still_open = (date > "2010-06-30").groupby(extract["stay_id"]).transform("any")
    export = extract.assign(ending=extract["ending"].mask(still_open, "not yet"))
    export = export[date <= "2010-06-30"] if keeps_open_stays else export[~still_open]
    stays = build_stays(as_text(export), STUDY.mapping, None)
    plan = landmarks.Plan.of(stays, 11)
    future = landmarks.Prospective.of(stays, landmarks.stay_days(stays), plan, seed=0)
    assert future.rows.date[future.scored].max() <= pd.Timestamp("2010-06-30") - pd.Timedelta(
        days=plan.restriction
    )


def test_horizons_that_few_stays_reach_are_capped_and_said(stays):
    plan = landmarks.Plan.of(stays.rows(stays.y < 12), 11)
    assert (plan.horizons, plan.restriction) == ((2, 4, 7), 7)
    assert "longer horizons are left out" in plan.describe().markup
