"""Multi-level mining: from the broadest groups of items down to the narrowest."""

from collections.abc import Mapping

import pandas as pd

from dmlib.association.apriori import Apriori
from dmlib.association.baskets import Baskets, as_sets, in_order
from dmlib.text.messages import message
from dmlib.validation import check_choice


def _names(level: pd.Series, parents: pd.Series | None) -> pd.Series:
    """Each item's group at this level. Groups with the same name are distinguished by their parents."""
    if level.isna().any():
        item = level.index[level.isna()].tolist()[0]
        raise ValueError(message("Item {item!r} has no {level!r}.", item=item, level=level.name))
    if parents is None:
        return level
    is_ambiguous = parents.groupby(level, observed=True).transform("nunique") > 1
    return level.astype(object).mask(is_ambiguous, level.astype(str) + " (" + parents.astype(str) + ")")


def mine_levels(
    baskets: Baskets, hierarchy: pd.DataFrame, supports: Mapping[str, float], **options: int | None
) -> dict[str, Apriori]:
    """A fitted :class:`Apriori` for each level, in which a group takes part only if its parent was frequent.

    ``hierarchy`` is indexed by the baskets' items, and has a column for each level. ``supports`` gives the
    columns to mine, broadest first, each with its minimum support. A support is always a proportion of all the
    baskets. A name with several parents becomes ``name (parent)``. The ``options`` go to :class:`Apriori`.

    >>> import pandas as pd
    >>> from dmlib.association import mine_levels
    >>> goods = pd.DataFrame({"food": ["milk", "milk", "tea"], "kind": ["whole", "skim", "mint"]}, [1, 2, 3])
    >>> models = mine_levels([[1], [1, 2], [2, 3], [1]], goods, {"food": 0.5, "kind": 0.25})
    >>> models["kind"].levels_
    [{('skim',): 2, ('whole',): 3}, {('skim', 'whole'): 1}]
    """
    baskets = list(as_sets(baskets))
    if hierarchy.index.has_duplicates:
        raise ValueError(message("The hierarchy's index must name each item once."))
    if unknown := set().union(*baskets).difference(hierarchy.index):
        raise ValueError(message("Item {item!r} is not in the hierarchy's index.", item=in_order(unknown)[0]))
    models = {}
    parents = None
    parent_is_frequent = pd.Series(True, hierarchy.index)
    for level, support in supports.items():
        check_choice(message("A level"), level, hierarchy.columns)
        groups = _names(hierarchy[level], parents)
        group_of = groups[parent_is_frequent].to_dict()
        baskets_of_groups = ([group_of[item] for item in basket if item in group_of] for basket in baskets)
        model = Apriori(support).set_params(**options).fit(baskets_of_groups)
        frequent = [group for group, count in model.item_counts_.items() if count >= model.min_count_]
        models[level] = model
        parents = groups
        parent_is_frequent = groups.isin(frequent)
    return models
