"""Earlier results as people save them give the rows of a clean file, or name the cause."""

import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simscout.problem.errors import SpecError
from simscout.problem.problem_table import read_problem
from simscout.problem.study_file import DataFile
from simscout.tabular.results_file import read_results

TABLE = {
    "parameters": {"r": {"low": 1, "high": 9000}, "kind": {"categories": ["lvt", "hvt"]}},
    "require": ["gain >= 1", "bw >= 1"],
}
CLEAN = [
    ({"r": 1500.5, "kind": "lvt"}, {"gain": -1.125, "bw": 2e6}),
    ({"r": 20, "kind": "hvt"}, {"gain": 3.5, "bw": None}),
]
CELLS = [["R", "Kind", "Gain", "bw"], [1500.5, "lvt", -1.125, 2e6], [20, "hvt", "3,5"]]


def read(tmp_path, content, table=TABLE, **options):
    if isinstance(content, dict):
        book = openpyxl.Workbook()
        for title, rows in content.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "old.xlsx")
    else:
        path = tmp_path / "old.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_results(DataFile(str(path), **options), read_problem(table))


@pytest.mark.parametrize(
    "content",
    [
        "r,kind,gain,bw\n1500.5,lvt,-1.125,2e6\n20,hvt,3.5,\n",
        "\ufeffR;KIND;Gain (dB);BW [Hz]\r\n1.500,5;LVT;-1,125;2.000.000\r\n;;;\r\n20;hvt;3,5\r\n",
        "Runs of r, kind, gain and bw\n\nbw\tgain\tkind\tr\n2meg\t-1.125\tlvt\t1.5005k\n"
        "#N/A\t3.5\thvt\t20\n",
        ',r,kind,gain,bw,note\n0,"1,500.5",lvt,\u22121.125,"2,000,000","a,\nb"\n1,20,hvt,3.5,n/a,\n'
        "2,30,hvt,,,to do\n",
        "# r kind gain bw\n 1.5005D+03 lvt -1.125 2E6\n 20 hvt 3.5 NaN\n",
        "at 25 °C\nr,kind,gain,bw\n1500.5,lvt,-1.125,2e6\n20,hvt,3.5,-\n".encode("cp1252"),
        "trial,state,r,kind,gain,bw\n1,measured,1500.5,lvt,-1.125,2e6\n2,withdrawn,9,lvt,1,1\n"
        "3,measured,20,hvt,3.5,\n",
        "r\tkind\tgain\tbw\r\n1500.5\tlvt\t-1.125\t2e6\r\n20\thvt\t3.5\t<NA>\r\n".encode("utf-16"),
        "r,kind,gain,bw\n-,,-,-\n1500.5,lvt,-1.125,2e6\n20,hvt,3.5,\n",
        "r,kind,gain,bw\n[ohm],-,[dB],\n1500.5,lvt,-1.125,2e6\n20,hvt,3.5,\n",
        "r,kind,gain,bw\n1500.5,lvt,-1.125,2e6\n20,hvt,3.5,#\u00a1DIV/0!\n\nTotal,,2.375,2e6\n",
        ",r,kind,gain,bw\n,1500.5,lvt,-1.125,2e6\nSubtotal,1500.5,lvt,-1.125,2e6\n,20,hvt,3.5,\n"
        "Mean:,760,lvt,1.2,2e6\nMax,1500.5,lvt,3.5,2e6\n",
        {"Runs": [*CELLS[:2], [*CELLS[2], "#N/A"], [], [None, "Average", 1.1875, 2e6]]},
        {"Notes": [["r is in ohms"]], "Runs": [["My runs"], [], *([None, *row] for row in CELLS)]},
    ],
)
def test_a_file_as_people_save_it_gives_the_rows_of_a_clean_one(tmp_path, content):
    assert read(tmp_path, content).rows == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("r;kind;gain\n20;lvt;1,125", 'line 2, gain: "1,125" may mean 1.125 or 1125'),
        ("r,kind,gain\n20,lvt,12 dB", 'line 2, gain: "12 dB" has the unknown suffix'),
        ("r,kind,gain\n20,lvt,1\n\n2M,lvt,1", 'line 4, r: "2M" is ambiguous'),
        ("r,kind,gain\nlow,,high\n20,lvt,1", 'line 2, r: "low" is not a number'),
        ("r,kind,gain\n,lvt,1", "line 2, r: the cell is empty"),
        ("r,kind,gain\n20,lvt,1,5", "line 2 has 4 cells under a header of 3"),
        ('r,kind,gain,note\n20,lvt,1,"a\n30,lvt,2,b', "line 2 has a quote"),
        ('{"study": "s", "trials": []}', "it is JSON"),
        ('[\n {"r": 20, "kind": "lvt", "gain": 1}\n]', "it is JSON"),
        ("r,kind,gain,Gain\n2,lvt,1,1", 'there are 2 columns "gain"'),
        ({"A": [*CELLS, ["#DIV/0!", "lvt", 1]]}, 'row 4, R: "#DIV/0!" is not a number'),
        ("r,kind,gian,bw\n2,lvt,1,1", 'there is no column "gain".*Did you mean "gian"'),
        ("who,r,kind,gain\nme,2,lvt,1\nMax,2,lvt,1", "line 3 may be a summary"),
        ("r,kind,gain\n2,lvt,", "no row holds a result"),
        ("r,kind,gain\n2,lvt,4µ".encode("cp1252"), "line 2, gain: .* is not in UTF-8"),
        ({"A": [*CELLS, [datetime.date(2020, 5, 1), "lvt", 1]]}, 'row 4, R: "2020-05-01" is not'),
        ({"A": CELLS, "B": CELLS}, "these sheets all have the columns: A, B.*`sheet`"),
    ],
)
def test_a_doubtful_file_names_the_row_and_the_cause(tmp_path, content, message):
    with pytest.raises(SpecError, match=rf"old\.\w+: {message}"):
        read(tmp_path, content)


def test_a_sheet_and_columns_can_be_named(tmp_path):
    renamed = [["Load", "kind", "bw", "gain"], *CELLS[1:]]
    columns = {"r": "load", "gain": "bw", "bw": "gain"}
    assert read(tmp_path, {"A": CELLS[:2], "B": renamed}, sheet="b", columns=columns).rows == CLEAN


def test_failures_and_spare_numbers_are_kept_and_the_rest_is_reported(tmp_path):
    text = "state,r,kind,gain,Noise Floor,who,reason\n,2,lvt,1,3n,me,\nfailed,4,lvt,,,,diverged\n"
    results = read(tmp_path, text)
    assert [outcome for _, outcome in results.rows] == [
        {"gain": 1, "noise_floor": 3e-9},
        "diverged",
    ]
    lacking, unused = results.remarks
    assert "no column for bw. If it is one of Noise Floor, who," in lacking
    assert unused.endswith("left out: who.")


def test_a_points_replicates_are_one_result(tmp_path):
    text = "r,kind,gain,bw\n2,lvt,1,5\n3,lvt,7,7\n2,lvt,6,5\n3,lvt,9,\n2,lvt,2,5\n"
    rows = read(tmp_path, text, TABLE | {"replicates": 3}).rows
    assert [metrics for _, metrics in rows] == [{"gain": 3, "bw": 5}, {"gain": 8, "bw": None}]
    alone = read(tmp_path, text)
    assert len(alone.rows) == 5 and "set `replicates`" in alone.remarks[0]


def test_one_failed_replicate_fails_its_point(tmp_path):
    text = "state,r,kind,gain,bw\n,2,lvt,1,5\nfailed,2,lvt,,\n"
    [(_, outcome)] = read(tmp_path, text, TABLE | {"replicates": 2}).rows
    assert outcome == "failed in an earlier run"


def test_a_column_with_no_values_is_reported(tmp_path):
    [remark] = read(tmp_path, {"A": [CELLS[0], [2, "lvt", 1, "=A2*2"]]}).remarks
    assert "no row has a value for bw" in remark


def test_classes_and_corners_have_their_columns(tmp_path):
    table = {"parameters": {"x": {"bits": 3}}, "corners": {"hot": {}}, "map": "hot.mode"}
    rows = read(tmp_path, "x,Hot.Mode\n001,BUF\n'010,2\n011,none\n", table).rows
    assert [(point["x"], metrics["hot.mode"]) for point, metrics in rows] == [
        ("001", "BUF"),
        ("010", 2),
        ("011", "none"),
    ]


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(
    st.lists(st.decimals(-(10**7), 10**7, places=3), min_size=1, max_size=4),
    st.sampled_from([",.", ".,", " ,", "',"]),
    st.booleans(),
    st.sampled_from(";\t,"),
)
def test_a_number_in_any_locale_is_right_or_refused(tmp_path_factory, numbers, marks, groups, sep):
    cells = [
        f"{x.normalize():{',' * groups}f}".translate(str.maketrans(",.", marks)) for x in numbers
    ]
    lines = [["r", "kind", "gain"], *([f"2{marks[1]}5", "lvt", cell] for cell in cells)]
    text = "\n".join(sep.join(f'"{cell}"' for cell in line) for line in lines)
    try:
        rows = read(tmp_path_factory.getbasetemp(), text).rows
    except SpecError as error:
        assert "may mean" in str(error)
    else:
        assert [metrics["gain"] for _, metrics in rows] == list(map(float, numbers))


@pytest.mark.parametrize(
    ("labels", "kept"),
    [
        ("std fast std slow", "std fast std slow"),
        ("min typ max min typ max", "min typ max min typ max"),
        ("a min max mean std b c d e f mean std", "a b c d e f"),
    ],
)
def test_a_label_such_as_std_is_a_summary_only_beside_another(tmp_path, labels, kept):
    labels = labels.split()
    text = "".join(f"{label},{r},lvt,1,1\n" for r, label in enumerate(labels))
    rows = read(tmp_path, "variant,r,kind,gain,bw\n" + text).rows
    assert [labels[int(point["r"])] for point, _ in rows] == kept.split()


def test_a_first_row_without_a_result_is_no_row_of_units(tmp_path):
    rows = read(tmp_path, "r,kind,gain,bw\n1,lvt,N/A,N/A\n2,lvt,3,4\n").rows
    assert rows == [({"r": 2, "kind": "lvt"}, {"gain": 3, "bw": 4})]


def test_a_parameter_needs_no_column_while_it_is_inactive(tmp_path):
    own = {"rz": {"low": 1, "high": 9, "start": 2, "when": "kind == 'hvt'"}}
    table = TABLE | {"parameters": own | TABLE["parameters"]}
    text = "r,kind,gain,bw\n20,lvt,3,4\n"
    rows = read(tmp_path, text, table).rows
    assert rows == [({"rz": 2, "r": 20, "kind": "lvt"}, {"gain": 3, "bw": 4})]
    with pytest.raises(SpecError, match='there is no column "rz"'):
        read(tmp_path, text + "30,hvt,5,6\n", table)
