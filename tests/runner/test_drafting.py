import numpy as np
import pandas as pd
import pyreadstat
import pytest
from typer.testing import CliRunner

from replication.cli import app
from replication.errors import Refusal
from replication.extracts.mapping import load_mapping
from replication.runner.drafting import draft_mapping, save_draft
from replication.runner.output import MARKER
from replication.studies.question import read_question, target_of
from replication.studies.study import find_study


def drafted(study, frame, tmp_path, outcome=None):
    frame.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "m.yml").write_text(draft_mapping(study, tmp_path / "a.csv", outcome), "utf-8")
    return load_mapping(tmp_path / "m.yml")


def test_a_draft_finds_the_roles_and_leaves_out_identifiers_and_leaks(patients, tmp_path):
    frame = patients.rename(
        columns={"id": "Patient ID", "unit": "Hospital", "stay": "LOS", "aid": "aid: #1"}
    ).assign(
        surgery_date=pd.date_range("2020-01-01", periods=600),
        note=[f"seen by {n}" for n in range(600)],
        NHSNumber=4_000_000_000 + 7 * patients["id"],
        SurgeonName=np.tile(["A", "B"], 300),
        DischDest=np.tile(["Home", "Rehab"], 300),
        hours=24 * patients["stay"] + patients.index % 20,
        lunches=2 * patients["stay"],
        preop_hb=patients.index % 7,
        ward_code=np.arange(600) % 5,
    )
    mapping = drafted("arthroplasty", frame, tmp_path)
    assert mapping.predictors == ["age", "weight", "aid: #1", "smoker", "preop_hb", "ward_code"]
    assert (mapping.patient, mapping.site, mapping.date) == (
        "Patient ID",
        "Hospital",
        "surgery_date",
    )
    assert (mapping.outcome[0].name, mapping.categorical) == ("LOS > 2", ["ward_code"])
    assert len(find_study("arthroplasty").read(tmp_path / "a.csv", tmp_path / "m.yml")) == 600


def test_a_draft_never_guesses_which_value_is_the_event(patients, tmp_path):
    with pytest.raises(Refusal, match="replace each CHOOSE"):
        drafted("lumbar", patients.assign(status=1 + (patients["stay"] > 2)), tmp_path, "status")
    assert (
        'positive: [CHOOSE]}  # Which of these are the event? "1", "2"'
        in (tmp_path / "m.yml").read_text()
    )


@pytest.mark.parametrize("study", ["craniotomy", "nicu"])
def test_the_draft_for_a_studys_own_sample_passes_its_check(study, tmp_path):
    drafted(study, find_study(study).simulate(0)[0].head(12_000), tmp_path)
    assert find_study(study).read(tmp_path / "a.csv", tmp_path / "m.yml").X.shape[1] > 15


@pytest.fixture
def admitted():
    minutes = np.random.default_rng(2).integers(0, 4 * 365 * 1440, 600)
    return pd.Series(pd.Timestamp("2014-02-01") + pd.to_timedelta(minutes, "min"))


def test_dates_are_never_drafted_however_they_are_stored(patients, admitted, tmp_path):
    rng = np.random.default_rng(3)
    days = (admitted - pd.Timestamp("1960-01-01")) / pd.Timedelta(days=1)
    dates = {
        "sas": days // 1,
        "excel": days + 21_916,
        "seconds": (days * 86_400).round(-2),
        "stata": (days * 86_400_000).round(-4),
        "digits": admitted.dt.strftime("%Y%m%d").mask(rng.random(600) < 0.3, "0"),
        "months": admitted.dt.strftime("%Y%m"),
        "decimal": 1960 + days / 365.25,
        "cohort": admitted.dt.year,
        "visitdate": days // 1 - 19_000,
    }
    measured = {
        "leucocytes": rng.lognormal(9.4, 0.2, 600).round(-2),
        "income": (8000 + rng.gamma(2, 2500, 600)).round(2),
        "birth_weight": rng.normal(2000, 400, 600).round(),
        "years_smoked": rng.integers(0, 50, 600),
        "exudate": rng.integers(0, 40, 600),
    }
    mapping = drafted("arthroplasty", patients.assign(**dates, **measured), tmp_path)
    assert mapping.predictors == ["age", "weight", "aid", "smoker", "unit", *measured]


def test_a_draft_leaves_out_columns_that_leak_together(patients, tmp_path):
    came = np.random.default_rng(0).integers(0, 500, 600)
    frame = patients[["age", "stay"]].assign(came=came, went=came + patients["stay"])
    assert drafted("arthroplasty", frame, tmp_path).predictors == ["age"]


@pytest.mark.parametrize("name", ["record_id", "Hospital number", "Teilnehmer"])
def test_the_patient_is_found_by_name_or_by_what_their_rows_share(name, patients, tmp_path):
    people = patients.head(300).assign(id=np.arange(300) + 17).rename(columns={"id": name})
    visits = pd.concat([people] * 2).assign(stay=patients["stay"].to_numpy())
    mapping = drafted("arthroplasty", visits, tmp_path)
    assert (mapping.patient, mapping.site) == (name, None)


@pytest.mark.parametrize("study", ["arthroplasty", "tripod"])
def test_an_outcome_and_a_site_are_known_by_their_names(study, patients, tmp_path):
    rng = np.random.default_rng(0)
    frame = patients[["age"]].assign(
        prior_readmission=rng.integers(0, 2, 600),
        diabetes_with_complications=rng.integers(0, 2, 600),
        Outcome=rng.integers(0, 2, 600),
        HOSPNUM=rng.integers(1, 40, 600),
        futime=rng.integers(1, 900, 600),
    )
    mapping = drafted(study, frame, tmp_path)
    assert (mapping.outcome[0].column, mapping.site) == ("Outcome", "HOSPNUM")
    assert mapping.predictors == ["age", "prior_readmission", "diabetes_with_complications"]


@pytest.mark.parametrize("file", ["a.csv", "a.xlsx"])
def test_a_file_without_a_header_is_told_so(file, patients, admitted, tmp_path):
    frame = patients.assign(admitted=admitted).head(60)
    save = frame.to_csv if file.endswith("csv") else frame.to_excel
    save(tmp_path / file, index=False, header=False)
    with pytest.raises(Refusal, match="The file has no header"):
        draft_mapping("tripod", tmp_path / file, None)


def test_years_may_name_columns(patients, tmp_path):
    frame = patients[["smoker", "age", "weight"]].set_axis(["outcome", "2019", "2020"], axis=1)
    assert drafted("tripod", frame, tmp_path).predictors == ["2019", "2020"]


def test_a_name_cannot_end_a_comment(patients, tmp_path):
    frame = patients.assign(**{"x\u2028where: age > 80 #": 1})
    assert drafted("arthroplasty", frame, tmp_path).where is None


def test_init_writes_utf8_and_overwrites_nothing(patients, tmp_path):
    patients.rename(columns={"age": "âge ≥"}).to_csv(tmp_path / "a.csv", index=False)
    out = tmp_path / "m.yml"
    command = ["init", "arthroplasty", "--data", str(tmp_path / "a.csv"), "--out", str(out)]
    assert CliRunner().invoke(app, command).exit_code == 0
    assert '"âge ≥"'.encode() in out.read_bytes()
    out.write_text("# Corrected")
    assert "exists already" in str(CliRunner().invoke(app, command).exception)
    assert out.read_text() == "# Corrected"


def test_a_draft_is_not_saved_inside_a_runs_report(tmp_path):
    (tmp_path / MARKER).mkdir()
    with pytest.raises(Refusal, match="a run's report"):
        save_draft("predictors: [age]", tmp_path / "report" / "notes" / "mapping.yml")
    assert not (tmp_path / "report").exists()


def test_months_and_quarters_are_dates_and_a_record_number_is_the_patient(patients, tmp_path):
    rng = np.random.default_rng(0)
    days = pd.date_range("2017-01-01", periods=1000)
    shapes = {"a": "%b-%y", "b": "%Y-%m", "c": "%m/%Y", "d": "%YQ1"}
    frame = patients.rename(columns={"id": "PatientMRN"}).assign(
        **{name: rng.choice(days.strftime(shape), len(patients)) for name, shape in shapes.items()}
    )
    mapping = drafted("arthroplasty", frame, tmp_path)
    assert mapping.patient == "PatientMRN"
    assert mapping.predictors == ["age", "weight", "aid", "smoker", "unit"]


def own_question(tmp_path):
    return read_question(tmp_path / "a.csv", tmp_path / "m.yml")


def test_with_no_study_the_outcome_decides(patients, tmp_path):
    frame = patients.assign(died=patients.index % 3 == 0, fell=patients.index % 4 == 0)
    for outcomes, target in [(["stay"], "days"), (["died"], "event"), (["died", "fell"], "event")]:
        assert drafted(None, frame, tmp_path, outcomes).subgroups == ["age"]
        cohort = own_question(tmp_path)
        assert (list(cohort.outcomes), target_of(cohort)) == (outcomes, target)
    drafted(None, find_study("nicu").simulate(0)[0].head(12_000), tmp_path)
    assert target_of(own_question(tmp_path)) == "stays"


def test_of_two_likely_outcomes_neither_is_guessed(patients, tmp_path):
    assert drafted(None, patients, tmp_path).outcome[0].name == "stay"
    with pytest.raises(Refusal, match=r"(?s)Which column.*stay: numbers.*died: yes/no.*--outcome"):
        drafted(None, patients.assign(died=patients.index % 3 == 0), tmp_path)


@pytest.mark.parametrize(
    ("options", "question"),
    [
        (["--outcome", "weight"], "Above what is it an event?"),
        (["--outcome", "aid"], "Which of these are the event?"),
        (["--days-left"], "Which of these mean going home"),
    ],
)
def test_init_prints_what_it_cannot_settle(options, question, patients, tmp_path):
    patients.assign(status=patients.index % 3).to_csv(tmp_path / "a.csv", index=False)
    files = ["--data", str(tmp_path / "a.csv"), "--out", str(tmp_path / "m.yml")]
    assert question in CliRunner().invoke(app, ["init", *files, *options]).output
    with pytest.raises(Refusal, match="replace each CHOOSE"):
        own_question(tmp_path)


def test_a_draft_has_the_files_own_labels_and_a_blank_for_each_code(patients, tmp_path):
    frame = patients[["age", "stay"]].assign(asa=1 + patients.index % 3)
    pyreadstat.write_sav(frame, tmp_path / "a.sav", column_labels={"age": "Age: #years"})
    draft = draft_mapping(None, tmp_path / "a.sav", None)
    assert 'levels: {"1": "", "2": "", "3": ""}' in draft
    (tmp_path / "m.yml").write_text(draft.replace('"1": ""', '"1": Fit'), "utf-8")
    cohort = read_question(tmp_path / "a.sav", tmp_path / "m.yml")
    assert cohort.labels == {"stay": "Stay (days)", "age": "Age: #years", "asa": "Asa"}
    assert list(cohort.X["asa"].cat.categories) == ["Fit", "2", "3"]


def test_a_level_or_an_echo_of_what_came_later_is_left_out(patients, tmp_path):
    rng = np.random.default_rng(0)
    stay = rng.integers(2, 40, 600)
    frame = patients[["age"]].assign(
        outcome=rng.integers(0, 2, 600),
        los=stay,
        fever_on=np.where(rng.random(600) < 0.7, stay, 1),
        function=rng.choice(["Good", "Poor", "Lost to follow-up"], 600),
        shift=rng.choice(["Day", "After hours"], 600),
    )
    assert drafted(None, frame, tmp_path).predictors == ["age", "shift"]
