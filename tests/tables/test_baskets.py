import pandas as pd
import pytest

from dmlib.datasets import read_baskets
from tests.tables.conftest import STORED

EXPECTED = [{"pão", "leite em pó"}, {"pão"}, {"café", "pão", "leite em pó"}]
PAIRS = [(1, "pão"), (2, "pão"), (1, "leite em pó"), (3, "café"), (3, "pão"), (3, "leite em pó")]


def pairs(header, separator=";", extra=""):
    return header + "".join(f"\n{basket}{separator}{item}{extra}" for basket, item in PAIRS)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "baskets.csv").write_bytes(text.encode(encoding))
        return read_baskets(tmp_path / "baskets.csv", **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "pão, leite em pó\npão\ncafé,pão,leite em pó,pão\n",
        "pão;leite em pó;\r\nPÃO;;\r\n;;\r\ncafé;pão;leite em pó\r\n",
        "Vendas\nitem 1\titem 2\titem 3\npão\tleite em pó\npão\ncafé\tpão\tleite em pó",
        "id,itens\nT1,pão,leite em pó\nT2,pão\nT3,café,pão,leite em pó",
        'TID,Items\n1,"pão, leite em pó"\n2,pão\n3,"café,pão,leite em pó"',
        "pedido;pão;leite em pó;café\n1;1;1;0\n2;x;;\n3;1;1;1",
        pairs("Nº Pedido;Descrição do Produto;Qtd", extra=";2"),
        pairs("basket,item", ","),
        pairs("sep=;\nVendas de março\n\nNº do Pedido;Produto;Preço", extra=";1,50"),
    ],
)
def test_every_layout_gives_the_same_baskets(read, text, encoding):
    assert read(text, encoding) == EXPECTED


def test_a_workbook(tmp_path):
    pd.DataFrame(PAIRS, columns=["cupom", "produto"]).to_excel(tmp_path / "b.xlsx", index=False)
    assert read_baskets(tmp_path / "b.xlsx") == EXPECTED


def test_a_comma_in_a_name_separates_nothing(read):
    assert read("leite 1,5L;pão\npão\nleite 1,5L") == [{"leite 1,5L", "pão"}, {"pão"}, {"leite 1,5L"}]


def test_numbers_between_spaces(read):
    assert read("1 3 4 \n2 3 \n") == [{"1", "3", "4"}, {"2", "3"}]


def test_doubt_about_the_layout_names_the_keywords(read):
    with pytest.raises(ValueError, match="basket=.*lines=True"):
        read(pairs("who;what"))
    assert read(pairs("who;what"), basket="who", item="what") == EXPECTED
    with pytest.raises(ValueError, match="basket's id"):
        read("1;pão;leite\n2;pão\n3;café;pão")
    assert read("a,x\na,y\na,z\n", lines=True) == [{"a", "x"}, {"a", "y"}, {"a", "z"}]
    with pytest.raises(ValueError, match="sep=' '"):
        read("ice cream\nmilk\n")


@pytest.mark.filterwarnings("ignore:The last row")
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("yes_no.csv", ["café pão", "leite", "pão leite", "café"]),
        ("quantities.csv", ["café pão", "leite", "pão leite", "café"]),
        ("totals.csv", ["café pão", "café leite", "pão leite"]),
        ("line_numbers.csv", ["pão leite", "café"]),
    ],
)
def test_stored_files(name, expected):
    assert read_baskets(STORED / "baskets" / name) == [set(items.split()) for items in expected]


def test_a_baskets_key_may_be_several_columns():
    path = STORED / "baskets" / "two_stores.csv"
    with pytest.raises(ValueError, match=r"basket=\['loja', 'cupom'\]"):
        read_baskets(path)
    assert len(read_baskets(path, basket=["loja", "cupom"])) == 2


@pytest.mark.parametrize(
    "text", ["pão;leite\nS;N\nN;talvez\nS;S\n", "cor;forma\nazul;bola\nverde;cubo\nazul;cubo\n"]
)
def test_a_table_is_never_taken_for_lines_of_items(read, text):
    with pytest.raises(ValueError, match="layout of this file is not clear"):
        read(text)
