"""Stage 2 of reading a table, inside its body: the rows that add up other rows. Both a name and the sums must agree."""

import re

import numpy as np

from dmlib.tables.blocks import Block, Doubt, block_column
from dmlib.tables.cells import Grid, has_letters
from dmlib.tables.symbols import Legend
from dmlib.text.messages import message

TOTAL = r"(?:(?:sub-?)?tota(?:l|is)|soma|sum|grand total)\b.{0,60}|.{1,60} (?:sub)?total:?"
PLACE = r"brasil|brazil|região \S.{0,20}|norte|nordeste|sudeste|sul|centro-oeste"
MEAN = r"(?:média|media|mean|average)(?: geral)?:?"
LABEL = re.compile(rf"(?P<total>{TOTAL})|(?P<place>{PLACE})|(?P<mean>{MEAN})")
WORDS = "tota soma sum bra região norte deste sul oeste média mea media average"  # one is in each label
PLAIN_TOTAL = re.compile(r"(total|totais|total geral|grand total|soma):?")
LABEL_COLUMNS, SUMMED_COLUMNS = 4, 6
TOLERANCE = 1e-3  # relative, for sums of rounded numbers


def _may_have_label(piece: str) -> bool:
    return has_letters(piece) and any(map(piece.lower().__contains__, WORDS.split()))


def _labelled(grid: Grid, block: Block) -> dict[int, tuple[str, str]]:
    """The kind and the text of each label that may be a total's, by its row's place in the body."""
    found: dict[int, tuple[str, str]] = {}
    for j in block.profile.usual[:LABEL_COLUMNS]:
        for row in grid.cells.find(j, _may_have_label, lambda cell: LABEL.fullmatch(cell.lower())):
            if match := LABEL.fullmatch(grid.cells[row][j].lower()):
                found.setdefault(row, (match.lastgroup or "", match[0]))
    places = np.searchsorted(block.body, list(found)).clip(max=len(block.body) - 1)
    return {
        int(place): found[row] for place, row in zip(places, found, strict=True) if block.body[place] == row
    }


def _amounts(grid: Grid, block: Block, legend: Legend, labelled: list[int]) -> np.ndarray:
    """Some columns of numbers, with NaN for what is missing. A label among numbers does not make its column text."""
    rows, found = grid.cells.rows(block.body[labelled]), []
    labels = list({cell for row in rows for cell in row if LABEL.fullmatch(cell.lower())})
    for j in (j for j in block.profile.typed if j not in block.profile.periods):
        column = block_column(grid, block, j, "", legend, labels)
        found += [column.as_numbers(mark) for mark in column.conventions if column.keyword == "decimal"]
        if len(found) >= 2 * SUMMED_COLUMNS:
            break
    return np.column_stack(found) if found else np.empty((len(block.body), 0))


def _agree(given: np.ndarray, computed: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
    """For each row of totals, whether a quarter or more of its numbers are as computed. Rates do not add up."""
    present = ~np.isnan(given) & (given != 0)
    close = np.isclose(given, computed, rtol=tolerance, atol=0) & present
    return np.asarray(close.any(axis=-1) & (close.sum(axis=-1) >= present.sum(axis=-1) / 4))


def _adding_up(amounts: np.ndarray, places: np.ndarray, kinds: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Which labelled rows are the sum of the run of rows above or below them, or the sum or the mean of all."""
    plain = np.nan_to_num(amounts)
    plain[places], given = 0, amounts[places]
    running, edges = (
        np.vstack([np.zeros(plain.shape[1]), plain.cumsum(axis=0)]),
        np.r_[-1, places, len(plain)],
    )
    runs, sizes = running[edges[1:]] - running[edges[:-1] + 1], np.diff(edges) - 1
    fewest = np.where(np.strings.startswith(texts, "sub"), 1, 2)  # one equal neighbour may be chance
    sums = _agree(given, runs[:-1]) & (sizes[:-1] >= fewest) | _agree(given, runs[1:]) & (sizes[1:] >= fewest)
    if sizes.sum() > 1:
        sums |= _agree(given, running[-1])
    if len(amounts) > 2:
        sums |= _agree(given, np.nansum(amounts, axis=0) - np.nan_to_num(given))
    counts = (~np.isnan(np.delete(amounts, places, axis=0))).sum(axis=0)
    # Between rows of data, "Média" is a level such as "Baixa" and "Alta".
    is_outside = np.isin(sizes.cumsum()[:-1], [0, sizes.sum()])
    found = np.where(kinds == "mean", _agree(given, running[-1] / counts.clip(1), 0.01) & is_outside, sums)
    regions = (kinds == "place") & ~found  # listed together, above the states
    if regions.sum() > 1 and sizes.sum() > 1 and _agree(np.nansum(given[regions], axis=0), running[-1]):
        found |= regions
    for same in (texts == text for text in np.unique(texts[found])):  # a label means one thing in a file
        found[same] = found[same].mean() >= 0.5
    return np.asarray(found)


def _may_summarise(amounts: np.ndarray, place: int, has_notes: bool) -> bool:
    """Whether a row that does not add up may still be a total: of rates, or of some rows that are hidden."""
    own, others = amounts[place], np.nan_to_num(np.delete(amounts, place, axis=0))
    return has_notes or bool(((others.min(axis=0) <= own) & (own <= 1.1 * others.sum(axis=0))).any())


def find_totals(grid: Grid, block: Block, legend: Legend, keep: bool | None) -> np.ndarray:
    """The rows of totals. With ``keep=False``, a row called "Total" is one even if it does not add up."""
    if keep or len(block.body) < 3:
        return block.body[:0]
    labels, last, first = (
        _labelled(grid, block),
        len(block.body) - 1,
        grid.cells.filled[block.body[-50:], block.profile.usual[0]],
    )
    if not first[-1] and first[:-1].all():
        labels.setdefault(last, ("total", ""))  # a last row with no name may be the sums
    if not labels:
        return block.body[:0]
    places = np.array(sorted(labels))
    kinds, texts = np.array([labels[place] for place in places]).T
    amounts = _amounts(grid, block, legend, places.tolist())
    found = _adding_up(amounts, places, kinds, texts)
    if keep is None and set(kinds[found]) == {"mean"}:
        template = "Is row {row} the mean of the others? Say keep_totals=False if it is, and keep_totals=True if not."
        raise Doubt(message(template, row=block.body[places[found][0]] + 1))
    is_country = (texts == "brasil") & ("notes" in block.left_out)  # as in a published table of rates
    for i in np.flatnonzero(~found & ((kinds == "total") | is_country)):
        is_plain = PLAIN_TOTAL.fullmatch(texts[i]) or is_country[i]
        found[i] = keep is False and bool(is_plain or texts[i].startswith("sub"))
        is_alone_at_end = places[i] in (0, last) and (texts == texts[i]).sum() == 1
        if (
            keep is None
            and is_plain
            and is_alone_at_end
            and _may_summarise(amounts, places[i], "notes" in block.left_out)
        ):
            template = (
                "Row {row} is called {label!r}, but is not the sum of the others. Say keep_totals=False to leave "
                "it out, or keep_totals=True if it is data."
            )
            raise Doubt(message(template, row=block.body[places[i]] + 1, label=str(texts[i])))
    return np.asarray(block.body[places[found]])
