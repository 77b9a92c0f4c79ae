import gzip
from datetime import datetime
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from dmlib import datasets
from dmlib.datasets import read_table

pytestmark = pytest.mark.filterwarnings("ignore:Some rows are left out")
EXPECTED = pd.DataFrame(
    {
        "matrícula": ["007", "012", "130"],
        "nome": ["João", "Conceição, M.", "Zé"],
        "renda": [1234.5, np.nan, -0.25],
        "idade": [20, 31, 45],
        "data": pd.to_datetime([datetime(2025, 12, 31), datetime(2025, 2, 1), datetime(2024, 3, 4)]).as_unit(
            "us"
        ),
    }
)
CLEAN = 'matrícula,nome,renda,idade,data\n007,João,1234.5,20,2025-12-31\n012,"Conceição, M.",,31,2025-02-01\n130,Zé,-0.25,45,2024-03-04\n'  # noqa: E501
BRAZILIAN = """matrícula;nome;renda;idade;data
007;João;1.234,50;20;31/12/2025
012;Conceição, M.; ;31;01/02/2025
130;Zé;-0,25;45;04/03/2024
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BRAZILIAN,
        BRAZILIAN.replace("\n", "\r\n"),
        BRAZILIAN.replace("\n", "\r"),
        BRAZILIAN.replace(";", "\t"),
        BRAZILIAN.replace(";", " ; "),
        BRAZILIAN.replace("\n", ";;\n"),
        BRAZILIAN.replace("1.234,50", "R$ 1.234,50").replace("; ;", ";-;"),
        "sep=;\n" + BRAZILIAN,
        "```csv\n" + BRAZILIAN.replace(", M", ",\xa0M") + "```\n",
        "Turma de 2025, manhã\n\n" + BRAZILIAN + ";;;;\n\n;;;;\n",
        "Turma A;;;;\nProfessor:;Sala 3;Bloco B;;\n;;;;\n" + BRAZILIAN + "\nFonte: secretaria;;;;\n",
        CLEAN.replace("1234.5", '"1,234.50"')
        .replace("2025-12-31", "12/31/2025")
        .replace("2025-02-01", "2/1/2025"),
    ],
)
def test_a_file_as_people_save_it_equals_its_clean_twin(read, text, encoding):
    pd.testing.assert_frame_equal(read(text, encoding), EXPECTED)


def test_a_workbook_equals_its_clean_twin(tmp_path):
    book = Workbook()
    sheet = book.create_sheet("notas")  # after an empty first sheet
    for row in [["Turma A"], [], list(EXPECTED), [7, "João", 1234.5, 20, datetime(2025, 12, 31)]]:
        sheet.append(row)
    sheet.append(["012", "Conceição, M.", " ", 31.0, "01/02/2025"])
    sheet.append([130, "Zé ", "-0,25", 45, datetime(2024, 3, 4)])
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.xlsx", dayfirst=True), EXPECTED)
    with pytest.raises(ValueError, match="Its sheets are"):
        read_table(tmp_path / "t.xlsx", sheet="other")


@pytest.mark.parametrize("name", ["penguins", "credit", "churn"])
def test_bundled_tables_survive_a_portuguese_excel(read, name):
    table = getattr(datasets, name)().head(600)
    pd.testing.assert_frame_equal(read(table.to_csv(sep=";", decimal=",", index=False), "cp1252"), table)


@pytest.mark.parametrize(
    ("text", "keyword", "options", "expected"),
    [
        ("a;x\nu;1.234\nv;12\n", "'x'.*decimal=", {"decimal": ","}, [1234, 12]),
        ("a\tx\nu\t1,234\nv\t12\n", "'x'.*decimal=", {"decimal": ","}, [1.234, 12]),
        ("a,x\nu,01/02/2025\n", "'x'.*dayfirst=", {"dayfirst": False}, [datetime(2025, 1, 2)]),
        ("a;x\nu;1,5\nv;2.5\n", "'x' mixes.*text=", {"text": ["x"]}, ["1,5", "2.5"]),
        ("x\nLima, A\nReis, B\n", "sep=", {"sep": ";"}, ["Lima, A", "Reis, B"]),
    ],
)
def test_an_ambiguous_file_names_the_keyword_that_settles_it(read, text, keyword, options, expected):
    with pytest.raises(ValueError, match=keyword):
        read(text)
    assert read(text, **options)["x"].tolist() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n1.234;0,5\n", [1234]),  # the other column shows the decimal mark
        ("x,y\n1.234,a\n", [1.234]),
        ("x\n1,5\n2,25\n3\n", [1.5, 2.25, 3]),
        ("x;y\n12,5%;a\n", [0.125]),
        ("x;y\nR$ 3,50;a\n R$ -  ;b\n", [3.5, 0]),
        ("x;y\n05/03/65;a\n05/03/25;b\n", [datetime(1965, 3, 5), datetime(2025, 3, 5)]),
        ("Relatório;de ontem\n\nx;y\n1;2\n", [1]),
        ("Turma:;A\nProfessor:;B\n\nx;y\nu;v\n", ["u"]),
        ("x;y\n\nu;v\nw;z\n", ["u", "w"]),
        ("x;y\nu;1\n\nw;NA\nz;2\n", ["u", "w", "z"]),
        ("x;2024;2025\nu;1;2\n", ["u"]),
        ("x,y\n12345678901234567890,a\n", ["12345678901234567890"]),
        ("x,y\nNone,1\n-,2\n", ["None", "-"]),
        ("x;y\nVERDADEIRO;1\nfalso;2\n", [True, False]),
        (",x\nfirst,a\nsecond,b\n", ["a", "b"]),
        ("x,y,z\nu,,\nv,1,\nw,2,3\n", ["u", "v", "w"]),
    ],
)
def test_cells_that_are_easy_to_misread(read, text, expected):
    assert read(text)["x"].tolist() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n", "empty"),
        ("1,2\n3,4\n", "Add a header"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "Add a header"),
        ("x;y\nUS$ 3,00;a\nR$ 3,00;b\n", "two units"),
        ("x;y\n12%;a\n5;b\n", "two units"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        ('a,b\n1,"x\n2,y\n', "quotation mark"),
        ("%PDF-1.7\n", "Save it as CSV"),
    ],
)
def test_a_broken_file_is_told_why(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(ValueError, match="limit is 200 MB"):
        read_table(tmp_path / "big.csv")


@pytest.mark.parametrize("last", ["Total;;4,00", "TOTAL GERAL:;30;", ";Soma;4"])
def test_a_row_of_totals_is_left_out(read, last):
    with pytest.warns(UserWarning, match="Row 4 holds the columns' totals"):
        table = read(f"firm;staff;sales\nAlfa;10;1,5\nBeta;20;2,5\n{last}\n")
    assert table.to_numpy().tolist() == [["Alfa", 10, 1.5], ["Beta", 20, 2.5]]


def test_a_firm_called_total_stays(read):
    assert read("firm,staff\nAlfa,10\nBeta,20\nTotal,70\n")["staff"].tolist() == [10, 20, 70]


def test_a_packed_file_equals_its_clean_twin(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(BRAZILIAN.encode("cp1252")))
    with ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("dados/t.csv", BRAZILIAN)
        archive.writestr("__MACOSX/dados/._t.csv", "")
    for name in ("t.csv.gz", "t.zip"):
        pd.testing.assert_frame_equal(read_table(tmp_path / name), EXPECTED)
    with ZipFile(tmp_path / "t.zip", "a") as archive:
        archive.writestr("u.csv", CLEAN)
    with pytest.raises(ValueError, match="holds 2 files"):
        read_table(tmp_path / "t.zip")
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(BRAZILIAN.encode())[:-20])
    with pytest.raises(ValueError, match="damaged or incomplete"):
        read_table(tmp_path / "t.csv.gz")


def test_arff(read):
    table = read(
        "% tempo\n@RELATION t\n@attribute céu {sol,chuva}\n@attribute t numeric\n@data\nsol,1.5\n?,?\nchuva,2\n"
    )
    pd.testing.assert_frame_equal(
        table, pd.DataFrame({"céu": ["sol", float("nan"), "chuva"], "t": [1.5, None, 2]})
    )


def test_names_for_a_file_with_no_header(read):
    assert read("1,2\n3,4\n", header=False, names=["a", "b"]).to_dict("list") == {"a": [1, 3], "b": [2, 4]}
    with pytest.raises(ValueError, match="2 different names"):
        read("1,2\n3,4\n", header=False, names=["a"])


def test_the_users_own_codes_for_a_missing_value(read):
    text = "a;b;c\n-200,0;9999;***\n1,5;-200;2\n"
    assert read(text, missing=[-200, "***"]).isna().to_numpy().tolist() == [[1, 0, 1], [0, 1, 0]]
    assert read(text, missing={"b": 9999}).isna().to_numpy().tolist() == [[0, 1, 0], [0, 0, 0]]
    with pytest.raises(ValueError, match="no column 'z'"):
        read(text, missing={"z": 0})
