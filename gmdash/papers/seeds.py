"""How many seeds the atlas has of each method. Its plan, the tables and the claims all read this.

A method with 0 is in neither the plan nor a table, unless a user adds it. Claims are judged at
`rule.LOOKS` (3, 5, 10, 20 seeds and so on): a number in between serves only the tables.
"""

# The AUC grid and the standard shift on the four dense graphs, in the order of display.
GRID = {
    "gnnmim": 20,
    "gnnmim-plus": 20,
    "egs": 20,
    "zero": 20,
    "mean": 20,
    "label-prop": 20,
    "fp": 20,
    "pcfi": 20,
    "gcnmf": 20,
    "goodie": 20,
    "fairac": 20,
    "gspn": 20,
    "graph-trees": 20,
    "trees": 20,
    "mice": 20,
    "correct-smooth": 20,
    "ensemble": 20,
}
CLAIMED_SHIFT = 40  # the mild shift, for the methods in the claims of Ferrini et al.

# The EGS table, on Cora, CiteSeer, PubMed, Photo and Computers.
EGS = {
    "egs": (5, 5, 3, 3, 3),
    "fp": (5, 5, 3, 3, 3),
    "pcfi": (5, 5, 3, 3, 3),
    "pagnn": (5, 5, 3, 3, 3),
    "zero": (5, 5, 3, 3, 3),
    "gcnmf": (5, 5, 0, 0, 0),
    "d2pt": (5, 5, 0, 0, 0),
    "tdar": (5, 5, 0, 0, 0),
}
EGS_EXTREMES, EGS_ABLATIONS = 20, 20

# The tuned grid.
TUNED = {
    "gnnmim": 5,
    "gnnmim-plus": 5,
    "fp": 5,
    "pcfi": 5,
    "fairac": 5,
    "graph-trees": 5,
    "ensemble": 5,  # which has nothing to search, so these runs are the grid's
}
