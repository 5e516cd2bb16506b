"""California's Patient Discharge Data: lumbar fusions, what came before and what followed."""

from datetime import date
from pathlib import Path

import pandas as pd

from replication.errors import Refusal
from replication.extracts.raw import discharges, linking
from replication.extracts.raw.codes import Codes, has_code, load_lists
from replication.extracts.raw.discharges import Columns, HcaiLists
from replication.extracts.raw.fields import Fields
from replication.extracts.raw.flow import Flow, not_adult
from replication.extracts.raw.sources import open_source, reading
from replication.extracts.raw.streaming import with_codes, with_keys
from replication.extracts.reading import read_table
from replication.extracts.values import name_key


def extract_hcai(
    files: list[Path],
    codes: Path | None = None,
    teaching: Path | None = None,
    from_discharge: bool = False,
    follow_up_end: date | None = None,
) -> tuple[pd.DataFrame, Flow]:
    lists, flow = load_lists(HcaiLists, ["hcai", "condition-categories"], codes), Flow()
    teaches = _teaching_status(teaching) if teaching else pd.Series(dtype=float)
    cells, stays, dates = _gather([Columns(open_source(path)) for path in files], lists, flow)
    if stays.empty:
        return stays, flow

    copy = stays["patient"].notna() & cells.duplicated()
    undated = ~(stays["admitted"] <= stays["discharged"])
    fusion = stays["fusion"]
    linked = stays[~copy & ~undated & stays["patient"].notna()]
    # Of two stays with the same dates, the one that sent the patient on is first, else the fusion.
    linked = linked.sort_values(["transfer_gap", "fusion"], ascending=False)
    acute = linked[linked["acute"] | linked["fusion"]]
    episode = linking.episodes(acute, acute["transfer_gap"])
    start = (
        acute["discharged"].groupby(episode).transform("max")
        if from_discharge
        else acute["admitted"]
    )
    start = start.reindex(stays.index)

    end = pd.Timestamp(follow_up_end) if follow_up_end else dates.max()
    longest = max([lists.readmission_days, *(rule.days for rule in lists.complications.values())])
    last_day = start + pd.Timedelta(days=longest)
    # The files are yearly, so a year with no discharge is a file that was not given.
    followed = (last_day <= end) & last_day.dt.year.isin(dates.dt.year)
    exclusions = {
        "Copy of another record": copy,
        **not_adult(stays["age"]),
        "A date is missing, or discharge is before admission": undated,
        "No patient link": stays["patient"].isna(),
        f"Under {longest} days of follow-up in the files": ~followed,
    }
    kept = flow.exclude({reason: rows[fusion] for reason, rows in exclusions.items()})
    index = stays[fusion][kept]
    start = start[index.index]

    pairs = linking.link(linked, index.index)
    diagnoses = discharges.read_diagnoses(cells, linked, lists)
    procedures = discharges.read_codes(cells, r"proc_p|oproc\d+")
    known = linking.known_beforehand(pairs, diagnoses, diagnoses["on_admission"])
    table = pd.DataFrame(
        {
            "patient_id": index["patient"],
            "admission_date": index["admitted"].dt.strftime("%Y-%m-%d"),
            **index[["hospital", "age", "male", "race", "ethnicity", "insurance"]],
            "hospital_volume": index["hospital"].map(
                stays["hospital"][fusion & ~copy].value_counts()
            ),
            "teaching_hospital": index["hospital"].map(teaches),
            **_conditions(known, lists, index.index),
            "readmission": linking.readmitted(pairs, start, lists.readmission_days, episode),
            **{
                name: linking.complicated(pairs, start, rule, diagnoses, procedures)
                for name, rule in lists.complications.items()
            },
        }
    )
    any_return = linking.readmitted(pairs, start, lists.readmission_days)
    flow.notes["Windows are counted from"] = "discharge" if from_discharge else "admission"
    flow.notes["Follow-up ends"] = str(end.date())
    flow.note("Patients", index["patient"].nunique())
    flow.note("Their other stays that were linked", pairs["other"].nunique())
    flow.note("Other stays not linked: copies, or bad dates", (~fusion & (copy | undated)).sum())
    flow.note(
        "Fusions followed only by a transfer or non-acute care, which is no readmission",
        (any_return & ~table["readmission"]).sum(),
    )
    flow.note(
        "Fusions with a diagnosis that lacks its present-on-admission flag, and so is not used",
        index.index.isin(diagnoses.loc[diagnoses["unflagged"], "stay"]).sum(),
    )
    flow.note("Fusions that ended in death, which are kept", index["died"].sum())
    flow.note(
        "Fusions with no teaching status (--teaching)", table["teaching_hospital"].isna().sum()
    )
    return table, flow


def _gather(
    files: list[Columns], lists: HcaiLists, flow: Flow
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The fusions and their patients' other stays, as text and typed; and all dates of discharge."""
    fusions, dates = [], []
    for file in files:
        source = file.source
        screened = with_codes(source, file.all, file.procedures, lists.fusions, watch="dschdate")
        flow.read(str(source.path), screened.rows, len(screened.kept), "No lumbar fusion")
        if file.absent:
            flow.notes[f"Not in {source.path.name}"] = ", ".join(file.absent)
        fusions.append(screened.kept)
        with reading(source.path):
            dates.append(Fields(screened.seen.to_frame("dschdate"), lists.missing).date("dschdate"))

    patients = pd.concat([discharges.patients(rows, lists) for rows in fusions]).dropna().unique()
    cells, stays = [], []
    for file, own in zip(files, fusions, strict=True):
        others = with_keys(file.source, file.all, "rln", patients).kept
        rows = pd.concat([own, others.drop(index=own.index, errors="ignore")]).sort_index()
        cells.append(discharges.with_flags_read(rows, file, lists))
        stays.append(
            discharges.read_stays(rows, file, lists).assign(fusion=rows.index.isin(own.index))
        )
    return (
        pd.concat(cells, ignore_index=True),
        pd.concat(stays, ignore_index=True),
        pd.concat(dates),
    )


def _conditions(known: pd.Series, lists: HcaiLists, rows: pd.Index) -> dict[str, pd.Series]:
    # A stand-in never takes a code that CMS's crosswalk places in a category.
    placed = Codes([code for codes in lists.categories.values() for code in codes.root])
    unplaced = known[~placed.holds(known)]

    def in_category(number: str) -> pd.Series:
        if number in lists.categories:
            return has_code(known, lists.categories[number], rows)
        return has_code(unplaced, lists.stand_ins[number], rows)

    return {
        name: pd.concat(map(in_category, numbers), axis="columns").any(axis="columns")
        for name, numbers in lists.conditions.items()
    }


def _teaching_status(path: Path) -> pd.Series:
    """From HCAI's financial file, which has a row for each hospital and quarter."""
    with reading(path):
        cells = read_table(path).rename(columns=name_key)
        if not {"fac_no", "teach_rurl"} <= set(cells):
            raise Refusal("Teaching status needs the columns FAC_NO and TEACH_RURL.")
        hospital = discharges.facility(Fields(cells, []).text("fac_no"))
    teaches = cells["teach_rurl"].str.strip().str.lower().str.startswith("teaching")
    return teaches.groupby(hospital).max().astype(float)
