"""Decision trees (aula 3).

``impurity`` has the measures, and ``growth`` the loop that all three methods share. ``id3``, ``cart`` and
``chaid`` each say how a node's split is chosen. ``pruning`` cuts a tree back, and ``rules`` reads it as rules.
"""
