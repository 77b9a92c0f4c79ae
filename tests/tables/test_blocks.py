"""Finding a table among its titles, totals and notes. The stored files are invented."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from dmlib.datasets import read_table
from tests.tables.conftest import STORED

pytestmark = pytest.mark.filterwarnings("ignore:Some rows are left out")
NAN = float("nan")


def check(table, expected):
    pd.testing.assert_frame_equal(table[list(expected)], pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "note_in_unnamed_col.csv",
            {"nome": ["Ana", "Bia", "Cid", "Dan"], "nota": ["7", "faltou", "9", "4"]},
        ),
        ("double_spaced.csv", {"nome": ["Ana", "Bia", "Cid", "Dan", "Eva"]}),
        ("tabnet_total.csv", {"Internações": [10, 20, 30]}),
        ("subtotal.csv", {"v": [10, 20, 5]}),
        ("tabnet_quoted_note.csv", {"n": [1, 2]}),
        ("sidra_legend.csv", {"2014": [10, 20, 30, 40, 50]}),
        ("sidra_two_headers.csv", {"População (Pessoas)": [100, 200]}),
        ("dash_is_zero.csv", {"Arroz (ha)": [900, 0, 0, NAN]}),
        ("stray_quote.tsv", {"nota": [5, 4, 1, 3, 3]}),
        ("multiline_cells.csv", {"id": [1, 2, 3], "nota": [3, 4, 5]}),
        ("merged.xlsx", {"UF": ["SP", "SP", "RJ", "RJ"]}),
        ("merged.ods", {"UF": ["SP", "SP", "RJ", "RJ"]}),
        (
            "forms_timestamp.csv",
            {
                "Carimbo de data/hora": pd.to_datetime(
                    ["2023-05-02 15:04:05", "2023-05-13 10:04:05"]
                ).as_unit("us")
            },
        ),
        ("unpadded_date.csv", {"dia": pd.to_datetime(["1903-05-20", "2011-07-04"]).as_unit("us")}),
        (
            "codes.csv",
            {
                "sku": ["12E3", "2E10"],
                "ip": ["192.168.100.200", "172.116.254.101"],
                "ponto": ["(1,5)", "(2,3)"],
            },
        ),
        *(
            (
                name,
                {
                    "Município": ["Santos", "Macaé"],
                    "Área": [1.5, 20],
                    "Dia": pd.to_datetime(["2025-01-31", "2025-02-01"]).as_unit("us"),
                },
            )
            for name in ("areas.xls", "areas.ods")  # saved by LibreOffice
        ),
    ],
)
def test_stored_files(name, expected):
    check(read_table(STORED / "tables" / name), expected)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("no_header.data", {}, "header=False"),
        ("formulas.xlsx", {}, "C2 has no saved value"),
        ("decimal_ignored.csv", {"decimal": ","}, "'3.5'"),
    ],
)
def test_stored_files_that_are_refused(name, options, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(STORED / "tables" / name, **options)


HEADER, ROWS = "UF;casos;óbitos\n", ["RO;10;1\n", "AC;20;2\n", "AM;31;4\n", "PA;40;8\n"]
BODY = "".join(ROWS)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "Total;101;15\n" + BODY,
        HEADER + "Brasil;101;15\n" + BODY,
        HEADER + BODY + ";101;15\n",
        HEADER + BODY + "TOTAL;101;15\nMédia;25,25;3,75\n",
        HEADER
        + "".join(ROWS[:2])
        + "Subtotal;30;3\n"
        + "".join(ROWS[2:])
        + "Subtotal;71;12\nTotal geral;101;15\n",
        "Casos por UF\n"
        + HEADER
        + "".join(ROWS[:2])
        + "Página 1\nCasos por UF\n"
        + HEADER
        + "".join(ROWS[2:]),
        HEADER + BODY + "\nDados sujeitos a revisão pela secretaria de saúde.\n",
        HEADER + BODY.replace("31", "31(1)") + "(1) Valor revisto\n",
        HEADER + BODY + "Notas:\n1 - Dados preliminares\n2 - Sem os ignorados\n",
        HEADER + BODY + "Fonte:;Secretaria;\n",
        "# gerado em maio\n# casos; óbitos; por UF\n" + HEADER + BODY + "# fim\n",
        "\n\n" + "".join(";;" + row for row in [HEADER, *ROWS]),
        "Período:2024\nAno: 2024; mês: todos\n\n" + HEADER + BODY,
    ],
)
def test_nothing_but_the_data_is_kept(read, text):
    expected = {"UF": ["RO", "AC", "AM", "PA"], "casos": [10, 20, 31, 40], "óbitos": [1, 2, 4, 8]}
    pd.testing.assert_frame_equal(read(text), pd.DataFrame(expected))


@pytest.mark.parametrize(
    "last",
    ["Total Express;7;3", "TO;;", "TO", "Fonte Boa;5;1", "Nota;5;1", "Sul;40;8", "\nTO;5;1"],
)
def test_a_row_of_data_is_never_dropped(read, last):
    assert read(HEADER + BODY + last)["UF"].tolist()[4:] == [last.strip().split(";")[0]]


def test_a_middle_level_is_not_a_row_of_means(read):
    check(read("classe;n\nBaixa;10\nMédia;20\nAlta;30\n"), {"classe": ["Baixa", "Média", "Alta"]})


def test_one_warning_says_what_was_left_out(read):
    with pytest.warns(UserWarning) as caught:
        read("Casos\n" + HEADER + BODY + "Total;101;15\nFonte: inventada\nNota: parcial\n")
    assert [str(one.message) for one in caught] == [
        "Some rows are left out. Row 1 is a title. Row 7 holds the columns' totals. Rows 8–9 are notes."
    ]


@pytest.mark.parametrize(
    ("text", "keyword", "settled"),
    [
        (
            HEADER + BODY + "Total;95;14\n",
            "keep_totals=False",
            [({"keep_totals": False}, 4), ({"keep_totals": True}, 5)],
        ),
        (
            HEADER + BODY + "\nRegião;leitos;médicos\nN;5;6\n",
            "last_row=5",
            [({"last_row": 5}, 4), ({"header": 7}, 1)],
        ),
        (
            HEADER + BODY + "Rio Grande do Norte e outros;;\n",
            "last_row=5",
            [({"last_row": 5}, 4), ({"last_row": 6}, 5)],
        ),
        (
            "classe;n\nAlta;30\nBaixa;10\nMédia;20\n",
            "keep_totals=True",
            [({"keep_totals": False}, 2), ({"keep_totals": True}, 3)],
        ),
        (
            HEADER + BODY + "Brasil;7;3\n",
            "keep_totals",
            [({"keep_totals": False}, 4), ({"keep_totals": True}, 5)],
        ),
        (BODY, "header=False", [({"header": False}, 4), ({"header": 1}, 3)]),
    ],
)
def test_doubt_names_the_keyword_that_settles_it(read, text, keyword, settled):
    with pytest.raises(ValueError, match=keyword):
        read(text)
    assert [len(read(text, **options)) for options, _ in settled] == [count for _, count in settled]


def test_the_levels_of_a_header_join(read):
    table = read("UF;2023;;2024;\n;homens;mulheres;homens;mulheres\nRO;1;2;3;4\nAC;5;6;7;8\n")
    assert list(table) == ["UF", "2023 homens", "2023 mulheres", "2024 homens", "2024 mulheres"]
    assert table["2024 homens"].tolist() == [3, 7]


@pytest.mark.parametrize(
    ("legend", "dash"),
    [("", NAN), ("Legenda:\n- Zero absoluto\n", 0), ("Legenda:\n- Dado não disponível\n", NAN)],
)
def test_a_symbol_means_what_the_legend_says(read, legend, dash):
    check(read("UF;n\nRO;-\nAC;2,5\n" + legend), {"n": [dash, 2.5]})


def test_what_lies_deep_in_a_long_file_counts(read):
    count = 60_000
    rows = [f"L{i};{i};{i};{i}\n" for i in range(count)]
    rows[55_555] = '"L\nx";55555,5;055555;?\n'
    rows.insert(30_000, "loja;a;b;c\n\n")
    table = read("loja;a;b;c\n" + "".join(rows) + f"Total;{count * (count - 1) // 2};;\n")
    assert len(table) == count
    assert table.loc[55_555].tolist()[:3] == ["L\nx", 55555.5, "055555"]
    assert table["a"].sum() == count * (count - 1) / 2 + 0.5
    assert np.flatnonzero(table["c"].isna()).tolist() == [55_555]


def test_far_cells_of_a_workbook(tmp_path):
    book = Workbook()
    for row in [["a", "b"], [1, 2], [3, 4]]:
        book.active.append(row)
    book.active["XFD1048576"].font = Font(bold=True)
    book.save(tmp_path / "t.xlsx")
    check(read_table(tmp_path / "t.xlsx"), {"a": [1, 3], "b": [2, 4]})
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="stray cell"):
        read_table(tmp_path / "t.xlsx")
