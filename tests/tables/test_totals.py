"""Telling totals from data. The tables are invented, in the layouts of SIDRA, TabNet, INEP and Ipeadata."""

import pandas as pd
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:Some rows are left out")


def lines(text):
    return text.replace(" | ", "\n").replace("*", "") + "\n"


def starred(text):
    """The last cells of the rows that have no star."""
    rows = [row for row in text.split(" | ")[1:] if ";" in row and not row.startswith("*")]
    return [float(row.split(";")[-1].replace(",", ".")) for row in rows]


TOTALS = [  # a star marks the rows to leave out
    "UF;taxa | *Brasil;2,2 | RO;1,5 | AC;3,1",
    "local;taxa | *Brasil;9,9 | *Norte;2 | Acre;1,5 | Pará;3,1 | *Sul;5,5 | Paraná;5 | Santa Catarina;6",
    "Cód.;Brasil e Grande Região;% | *1;Brasil;7 | 1;Norte;8 | 2;Nordeste;9 | 5;Centro-Oeste;4",
    "Sigla;Código;Nome;2010 | *BR;0;Brasil;0,72 | AC;12;Acre;0,66 | AL;27;Alagoas;0,63",
    "local;ano;taxa | *Brasil;2020;2 | *Brasil;2021;3 | Sul;2020;1 | Sul;2021;2 | Norte;2020;4 | Norte;2021;5",
    "local;renda | *Rondônia;900 | Ariquemes (RO);950 | Cabixi (RO);700 | *Acre;800 | Xapuri (AC);600",
    "Capital;nota | *Brasil;5,1 | Manaus;5,5 | Recife;4,9 | São Paulo;5,9",
    "Capital;taxa | *Brasil;3 | *Norte;2 | Manaus;1 | Belém;3 | *Sul;4 | Curitiba;3 | Porto Alegre;5",
    "UF;taxa | RO;1 | AC;3 | *Média Brasil;2,1",
    "Município;taxa | 110001 Alta Floresta;3 | 110002 Ariquemes;5 | *Total;4,6",
    "Região;UF;Município;taxa | *Brasil;;;5 | *Norte;;;4 | *Norte;Acre;;3 | Norte;Acre;Xapuri;2 | "
    "Norte;Acre;Feijó;4 | *Sul;;;6 | *Sul;Paraná;;7 | Sul;Paraná;Lapa;8 | Sul;Paraná;Castro;6",
    "loja;margem | A;1 | B;3 | *Subtotal;2,2 | C;5 | D;7 | *Subtotal;6,1 | *Total geral;4",
    "setor;loja;margem | X;A;1 | X;B;3 | *X Total;;2,2 | Y;C;5 | Y;D;7 | *Y Total;;6,1",
    "UF;Sexo;taxa | *RO;Total;5 | RO;Homens;4 | RO;Mulheres;6 | *AC;Total;7 | AC;Homens;6 | "
    "AC;Mulheres;9 | Fonte: IBGE",
    "UF;Sexo;n | *RO;Total;10 | *AC;Total;15 | RO;Homens;4 | AC;Homens;6 | RO;Mulheres;6 | AC;Mulheres;9",
    "causa;n | *Externas;30 | .. Quedas;10 | .. Agressões;20 | *Neoplasias;9 | .. Mama;4 | .. Pele;5 | *Total;39",
    "classe;n | Baixa;10 | Média;25 | Alta;30 | *Total;65",
    "firma;n | Alfa;10 | Total Express;25 | Beta;30 | *Total;65",
    "zona;n | Norte;1 | Sul;2 | Leste;4 | Oeste;8 | *Total;15",
    "Ano;casos | 2019;10 | 2020;20 | 2021;5 | *Total;35",
    "curso;alunos | *Todos;60 | Civil;10 | Mecânica;20 | Eletrônica;30",
    "idade;n | 0 a 14;10 | 15 a 59;25 | 60 ou mais;7 | *Todas as idades;42",
    "UF;Sexo;n | *RO;Ambos os sexos;10 | RO;Homens;4 | RO;Mulheres;6 | *AC;Ambos os sexos;15 | AC;Homens;6 | "
    "AC;Mulheres;9",
    "continente;pop | África;14 | América;10 | Ásia;47 | Europa;7 | *Mundo;78",
    "país;taxa | Brasil;3 | Chile;2 | *Mundo;2,5 | Peru;4",
    "Entity;Year;rate | *Africa;2020;4 | Brazil;2020;3 | *European Union (27);2020;1 | "
    "*High-income countries;2020;2 | South Africa;2020;5 | *World;2020;3 | Zambia;2020;6",
]
DATA = [
    "país;pib;pop | Argentina;10;4 | Chile;20;5 | Brasil;30;21",
    "nome;pib;pop | Argentina;10;4 | Chile;20;5 | Brasil;30;9 | Fonte: IBGE",
    "país;pib | Brasil;30 | Laos;10 | Togo;20",
    "Região;n | Norte;10 | Nordeste;20 | Sul;30",
    "cidade;n | São Paulo;30 | Santos;10 | Bauru;20",
    "UF;cidade;n | SP;;30 | SP;Santos;10 | SP;Bauru;20 | RJ;Macaé;5 | RJ;;7",
    "local;Sexo;ano;n | Brasil;Total;2019;1 | Brasil;Total;2020;2 | Brasil;Total;2021;3 | Fonte: IBGE",
    "dano;valor | Parcial;5 | Parcial;9 | Total;7 | Parcial;2 | Parcial;8 | Total;6",
    "firma;vendas | Alfa;10 | Total;15 | Vega;20 | Fonte: ANP",
    "frequência;n | Nunca;10 | Às vezes;25 | Todos os dias;12",
    "filme;público;nota | A;Todos;5 | B;Adulto;9 | C;Todos;7 | D;Adulto;2 | E;Adulto;8 | F;Todos;6",
    "seção;n | Esporte;10 | Mundo;25 | Política;12",
    "produto;preço | A;10 | B;20 | C;30",
    "aluno;faltas | Ana;1 | Bia;2 | Caio;3 | Davi;6",
    "loja;a;b;c | Alfa;10;40;7 | Beta;25;50;9 | Gama;35;45;8",
]
DOUBTS = [
    "UF;casos | *Brasil;30 | RO;10 | AC;20 | *Total;60",
    "curso;alunos | Civil;10 | Mecânica;25 | *Todos;35 | *Total;70",
    "país;taxa | Brasil;3,5 | Chile;2,5 | *Mundo;2,7 | Peru;4,5 | *Total;13,2",
    "curso;nota | Civil;6 | Mecânica;8 | *Geral;7,2",
    "curso;nota | *Todos os cursos;7,2 | Civil;6 | Mecânica;8",
    "loja;vendas | Alfa;100 | Beta;250 | Gama;70 | *Rede;420",
    "ano;loja;vendas | *2020;Consolidado;35 | 2020;A;10 | 2020;B;25 | *2021;Consolidado;70 | 2021;A;30 | 2021;B;40",
    pytest.param(
        f"loja;n | {' | '.join(f'L{i};{i}' for i in range(1, 301))} | *Rede;45150", id="a long table"
    ),
    "iso;pib | *BR;30 | PA;10 | PE;20 | ES;5 | US;70",
    "id;origem;valor | 1;SP;10 | *3;Brasil;12 | 4;RJ;9",
    "aluno;nota | Ana;5 | Bia;8 | *Média da turma;6,5",
    "UF;taxa | RO;1 | AC;3 | *;2,1",
    "local;taxa | *Norte;2 | Acre;1 | Pará;3 | *Sul;4",
    "Capital;taxa | *Norte;2 | Manaus;1 | Belém;3 | *Sul;4 | Curitiba;3 | Porto Alegre;5",
    "local;taxa | *Brasil;2 | Caatinga;1 | Cerrado;3",
    "local;n | *São Paulo;30 | Santos (SP);10 | Bauru (SP);25",
    "firma;margem | Alfa;10 | Beta;20 | *Total;14",
    "firma;a;b | Alfa;10;4 | Beta;20;5 | *Total Express;30;21",
    "rede;nota | A;1 | B;3 | *Total;2,2 | C;5 | D;7 | E;6 | *Total;6,1",
]


@pytest.mark.parametrize("text", TOTALS + DATA)
def test_totals_go_and_data_stays(read, text):
    assert read(lines(text)).iloc[:, -1].tolist() == starred(text)


@pytest.mark.parametrize("text", DOUBTS)
def test_a_row_that_may_be_either_is_asked_about(read, text):
    with pytest.raises(ValueError, match="keep_totals"):
        read(lines(text))
    assert read(lines(text), keep_totals=False).iloc[:, -1].tolist() == starred(text)
    assert len(read(lines(text), keep_totals=True)) == text.count("|")


def test_tabnets_indentation_is_not_part_of_a_label(read):
    table = read(lines("Região/UF;taxa | Região Norte;2 | .. Acre;1 | .. Pará;3 | Total;2"))
    assert table["Região/UF"].tolist() == ["Acre", "Pará"]


def test_a_summary_loses_its_column_of_sums_unless_it_is_asked_for(read):
    text = lines("UF;Cód.;2020;2021;Total | RO;11;1;2;3 | AC;12;4;5;9 | Total;;5;7;12")
    with pytest.warns(UserWarning, match="left out: 'Total'. To keep them, use keep_totals='columns'"):
        assert list(read(text)) == ["UF", "Cód.", "2020", "2021"]
    assert read(text, keep_totals="columns")["Total"].tolist() == [3, 9]


@pytest.mark.parametrize(
    "text",
    [
        "pedido;preço;frete;Total | A;1;2;3 | B;4;5;9",
        "UF;2020;2021;Total | RO;1;2;1,4 | AC;4;5;4,6 | Fonte: X",
    ],
)
def test_an_orders_total_and_a_column_that_cannot_be_recomputed_stay(read, text):
    assert "Total" in read(lines(text))


@pytest.mark.parametrize("rule", ["---;---", "-;-", ";-", "=====;"])
def test_a_line_under_the_header_is_not_a_row(read, rule):
    assert read(lines(f"UF;n | {rule} | RO;1 | AC;2")).to_dict("list") == {"UF": ["RO", "AC"], "n": [1, 2]}


def test_months_may_have_names(read):
    days = ["25/jan/24", "3-FEV-1999", "1 de março de 2024", "Dec 31, 2023", "09/out./75 14:30", "7 May 2020"]
    expected = ["2024-01-25", "1999-02-03", "2024-03-01", "2023-12-31", "1975-10-09 14:30", "2020-05-07"]
    assert read("dia;n\n" + "".join(f"{day};1\n" for day in days))["dia"].tolist() == list(
        map(pd.Timestamp, expected)
    )
    assert list(read("UF;25/jan/24;26/jan/24\nRO;1;2\nAC;3;4\n")) == ["UF", "25/jan/24", "26/jan/24"]
    assert read("dia;n\n31/fev/24;1\n01/mar/24;2\n")["dia"].tolist() == ["31/fev/24", "01/mar/24"]
