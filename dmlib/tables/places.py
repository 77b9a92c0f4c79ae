"""Brazil's regions, states and municipalities, and the world's countries, as official tables write them."""

import re
import unicodedata
from functools import lru_cache

Place = tuple[str, ...]  # from the country down: ("brasil", "sul", "PR", "curitiba")

BRAZIL: Place = ("brasil",)
SOMEWHERE: Place = ("brasil", "?")
REGIONS = {
    "norte": "11 RO rondonia, 12 AC acre, 13 AM amazonas, 14 RR roraima, 15 PA para, 16 AP amapa, "
    "17 TO tocantins",  # not for users
    "nordeste": "21 MA maranhao, 22 PI piaui, 23 CE ceara, 24 RN rio grande do norte, 25 PB paraiba, "
    "26 PE pernambuco, 27 AL alagoas, 28 SE sergipe, 29 BA bahia",  # not for users
    "sudeste": "31 MG minas gerais, 32 ES espirito santo, 33 RJ rio de janeiro, 35 SP sao paulo",  # not for users
    "sul": "41 PR parana, 42 SC santa catarina, 43 RS rio grande do sul",  # not for users
    "centro oeste": "50 MS mato grosso do sul, 51 MT mato grosso, 52 GO goias, 53 DF distrito federal",  # not for users
}
STATES: dict[str, Place] = {  # by IBGE's code, by abbreviation and by name
    key.lower(): (*BRAZIL, region, state.split()[1])
    for region, states in REGIONS.items()
    for state in states.split(", ")
    for key in state.split(maxsplit=2)
}
MUNICIPALITY = re.compile(r"(?P<code>\d\d)\d{4,5} \D.*|.+(?: \(|/| - )(?P<state>[a-z]{2})\)?")
DIVISION = re.compile(
    r"\b(ufs?|estados?|federacao|municipios?|cidades?|capita(l|is)|\w+rregiao|metropolitanas?)\b"
)
COUNTRY = re.compile(  # a column's name, or the beginning of a country that is often compared with Brazil
    r"(pais|paises|country|countries|africa|alemanha|angola|argentin|australia|bolivia|canada|chile|china|colombia|"
    r"coreia|cuba|ecuador|equador|espanha|estados unidos|eua\b|franc[ae]\b|germany|india\b|inglaterra|ital|japa|"
    r"mexic|paragua[iy]|peru\b|portugal|reino unido|russia|spain|united|urugua[iy]|usa\b|venezuela)"  # not for users
)
WORLD = {"mundo", "world"}
GROUP_OF_COUNTRIES = re.compile(  # as the World Bank and Our World in Data name them
    r"(mundo|(arab )?world|africa|asia|europ[ae]|oceania|(north|south) (america|asia)|america (do \w+|central))"
    r"( \(.+\))?|.*\b(income|renda|countries|paises|european union|uniao europeia|euro area|zona do euro|oecd|ocde|"
    r"mercosul|latin america|america latina|middle east|oriente medio|saharan africa|subsaariana|central asia|"
    r"central europe|east asia|small states|dividend|ibrd|ida|africa (eastern|western)|conflict)\b.*"  # not for users
)


def folded(text: str) -> str:
    """In lower case, without accents."""
    return unicodedata.normalize("NFKD", text.lower().replace("–", "-")).encode("ascii", "ignore").decode()


@lru_cache(maxsize=2**14)
def place(label: str) -> Place:
    """The place that a label names, or () if it names none. A municipality needs its state or its code.

    >>> place("Região Sul"), place(".. 41 Paraná"), place("Curitiba (PR)")[:3], place("Curitiba")
    (('brasil', 'sul'), ('brasil', 'sul', 'PR'), ('brasil', 'sul', 'PR'), ())
    """
    text = re.sub(r"^[. ]+| ?(\(\d\)|\(?\*+\)?)$", "", folded(label))
    found = MUNICIPALITY.fullmatch(text)
    name = re.sub(r"^(\d\d? )?(regiao )?", "", text).replace("-", " ")
    if name in ("brasil", "brazil", "br"):
        return BRAZIL
    if name in REGIONS:
        return (*BRAZIL, name)
    if found and (state := STATES.get(found["code"] or found["state"])):
        return (*state, text)
    return () if name.isdigit() else STATES.get(name, ())


def is_division(column_name: str) -> bool:
    """Whether a column's name says that it lists states or smaller parts of the country."""
    return bool(DIVISION.search(folded(column_name)))


def is_country(label: str) -> bool:
    return bool(COUNTRY.match(folded(label)))


def is_group_of_countries(label: str) -> bool:
    return bool(GROUP_OF_COUNTRIES.fullmatch(folded(label)))
