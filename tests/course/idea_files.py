"""Small simulated files with the columns that the page of project ideas names. None holds real data."""

import numpy as np
import pandas as pd

N = 300
BRAZILIAN = {"sep": ";", "decimal": ",", "index": False}
TIMES = pd.date_range("2023-01-13", periods=N, freq="25h")


def write(name, columns, **options):
    pd.DataFrame(columns).to_csv(name, **{"index": False, "float_format": "%.4f"} | options)
    return name


def flights(rng):
    for name, planned in {"vra_01.csv": TIMES[:150], "vra_02.csv": TIMES[150:]}.items():
        real = planned + pd.to_timedelta(rng.choice([0, 40, np.nan], 150, p=[0.6, 0.35, 0.05]), "min")
        codes = ["ICAO Empresa Aérea", "ICAO Aeródromo Origem", "ICAO Aeródromo Destino"]
        columns = {code: rng.choice(["AAA", "BBB"], 150) for code in codes}
        write(
            name,
            columns | {"Partida Prevista": planned, "Partida Real": real},
            sep=";",
            date_format="%d/%m/%Y %H:%M",
        )


def factors(rng):
    rows = [(i, name) for i in range(N) for name in [["A", "B"], ["C"], ["D", rng.choice(["C", "E"])]][i % 3]]
    return write("f.csv", pd.DataFrame(rows, columns=["codigo_ocorrencia3", "fator_nome"]), sep=";")


def crashes(rng):
    words = {
        name: rng.choice(["um", "dois"], N) for name in ["uf", "tipo_acidente", "fase_dia", "tipo_pista"]
    }
    counts = {name: rng.poisson(0.2, N) for name in ["veiculos", "mortos", "feridos_graves"]}
    write("datatran.csv", {"data_inversa": TIMES.date} | words | counts, **BRAZILIAN)


def rain(rng):
    hours = pd.date_range("2023-01-01", periods=24 * 120, freq="h")
    columns = {"Data": hours.strftime("%Y/%m/%d"), "Hora UTC": hours.strftime("%H00 UTC")}
    columns["Chuva (mm)"] = rng.choice([0, 1.2, -9999], len(hours), p=[0.968, 0.03, 0.002])
    with open("station.csv", "w", encoding="utf-8") as file:  # noqa: PTH123
        file.write("ESTACAO:;SIMULADA\n" * 8)
        write(file, columns | {"Temperatura": rng.normal(22, 3, len(hours)).round(1)}, **BRAZILIAN)


def load(rng):
    hours = pd.date_range("2023-01-01", periods=24 * 112, freq="h")
    shape = 1 + 0.3 * ((hours.day_of_week < 5) & (hours.hour > 7)) + rng.normal(0, 0.01, len(hours))
    values = shape * np.linspace(30000, 60000, len(hours))
    return write(
        "f.csv", {"id_subsistema": "SE", "din_instante": hours, "val_cargaenergiahomwmed": values}, sep=";"
    )


def fuel(rng):
    """Row 0 has the usual price of the other town."""
    remote = np.arange(N) % 2
    columns = {
        "Estado - Sigla": np.where(remote, "AC", "SP"),
        "Municipio": np.where(remote, "LONGE", "PERTO"),
    }
    columns["Data da Coleta"] = (
        pd.Timestamp("2023-01-16") + pd.to_timedelta(np.arange(N) // 30, "W")
    ).strftime("%d/%m/%Y")
    columns["Valor de Venda"] = np.r_[7, (5 + 2 * remote + rng.normal(0, 0.1, N))[1:]].round(2)
    return write(
        "f.csv", columns | {"Produto": "GASOLINA", "Revenda": [f"P{i}" for i in range(N)]}, **BRAZILIAN
    )


def three_places(rng):
    return np.tile([[-8, -55], [-10, -50], [-12, -56]], (N // 3, 1)).T + rng.normal(0, 0.05, (2, N))


def fires(rng):
    latitude, longitude = three_places(rng)
    times = np.repeat(["2022/08/20 17:00:00", "2023/08/20 17:00:00"], N // 2)
    return write(
        "f.csv", {"DataHora": times, "Satelite": "AQUA_M-T", "Latitude": latitude, "Longitude": longitude}
    )


def enem(rng):
    names = ["TP_SEXO", "SG_UF_PROVA", "Q001", "Q002", "Q006"]
    columns = {name: rng.choice(list("ABC"), 100 * N) for name in names}
    write("enem.csv", columns | {"TP_PRESENCA_MT": rng.randint(2, size=100 * N)}, sep=";")


def orders(rng):
    ids = [f"o{i}" for i in range(N)]
    write("olist_orders_dataset.csv", {"order_id": ids, "order_purchase_timestamp": TIMES})
    write(
        "olist_order_items_dataset.csv", {"order_id": ids * 2, "price": rng.rand(2 * N), "freight_value": 1.5}
    )
    write("olist_order_reviews_dataset.csv", {"order_id": ids, "review_score": rng.randint(1, 6, N)})


def bank(rng):
    columns = {
        "job": rng.choice(list("abcd"), N),
        "age": rng.randint(18, 80, N),
        "duration": rng.randint(600, size=N),
        "y": rng.choice(["yes", "no"], N),
    }
    return write("bank-full.csv", columns, sep=";")


def aerofoil(rng):
    np.savetxt(
        "airfoil_self_noise.dat",
        np.c_[rng.rand(N), rng.randint(3, size=(N, 3)), rng.rand(N, 2)],
        "%.4f",
        "\t",
    )


def machines(rng):
    flags = {name: rng.binomial(1, 0.2, N) for name in ["Machine failure", "TWF", "HDF", "PWF", "OSF", "RNF"]}
    write(
        "ai4i2020.csv",
        {"Torque [Nm]": rng.normal(40, 9, N), "Rotational speed [rpm]": rng.normal(1500, 99, N)} | flags,
    )


def phones(rng):
    np.savetxt("X_train.txt", rng.rand(N, 8), "% .7e")
    np.savetxt("y_train.txt", rng.randint(1, 7, N), "%d")
    np.savetxt("subject_train.txt", np.arange(N) // 10, "%d")


def invoices(rng):
    rows = [
        (str(i), name, TIMES[i], 1) for i in range(N) for name in [["A", "B"], ["C"], ["D", "POSTAGE"]][i % 3]
    ]
    table = pd.DataFrame(
        [*rows, ("C1", "A", TIMES[0], -1)], columns=["Invoice", "Description", "InvoiceDate", "Quantity"]
    )
    table.assign(StockCode="1A", Price=2.5, Country="UK").to_excel(
        "f.xlsx", sheet_name="Year 2010-2011", index=False
    )
    return "f.xlsx"


def countries(rng):
    names = ["Brazil", *(f"Country {i}" for i in range(1, 90))]
    values = (rng.standard_normal((90, 3)) + 9 * (np.arange(90) % 2)[:, None]).round(4).astype(str).ravel()
    values[4] = ".."
    columns = {"Country Name": np.repeat(names, 3), "Series Name": ["a (%)", "b (%)", "c (%)"] * 90}
    return write("f.csv", columns | {"2019 [YR2019]": values})


def earthquakes(rng):
    latitude, longitude = three_places(rng)
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(N) % 3 * 200 + rng.rand(N) * 5, "D")
    columns = {"time": times.strftime("%Y-%m-%dT%H:%M:%S.000Z"), "latitude": latitude, "longitude": longitude}
    return write("f.csv", columns | {"mag": rng.uniform(4.4, 6, N).round(1)})


FILES = {
    "Will this flight leave late?": flights,
    "Which circumstances occur together in air accidents?": factors,
    "Which road crashes need an ambulance first?": crashes,
    "Will it rain tomorrow?": rain,
    "What kinds of day does the power grid have?": load,
    "Which fuel prices deserve an inspection?": fuel,
    "Where do fires concentrate?": fires,
    "Who misses the ENEM?": enem,
    "Which orders will get a bad review?": orders,
    "Whom should the bank call?": bank,
    "How loud is this aerofoil?": aerofoil,
    "Is this machine about to fail?": machines,
    "What is the phone's owner doing?": phones,
    "What should the shop offer together?": invoices,
    "Which countries resemble Brazil?": countries,
    "Which earthquakes belong together?": earthquakes,
}
