"""The parts of formulations. Each group has ways to say one thing, not all of them right.

The data is `n`, the lists `w` and `c`, the matrix `d`, the numbers `b` and `k`, and the list `h` of
positions. `I` is the index set of the family `x`. A line is a statement, or else a constraint with
its loops. `S(` starts a sum, and `@` marks a constraint that Pyomo takes too.
"""

ASSUMPTIONS = [
    ("n >= 1", 0.7),
    ("b >= 0", 0.6),
    ("b <= 3", 0.15),
    ("all(w[i] >= 0 for i in I)", 0.6),
    ("all(w[i] <= 2 for i in I)", 0.2),
    ("all(c[i] >= 0 for i in I)", 0.3),
    ("all(v > 0 for v in w)", 0.1),
    ("sum(w) >= b", 0.07),
    ("len(w) == n", 0.4),
    ("len(c) == len(w)", 0.15),
    ("k >= 1", 0.5),
    ("k <= n", 0.2),
    ("all(0 <= h[i] < n for i in I)", 0.6),
]

DOMAINS = [
    ["vtype=GRB.BINARY", "vtype=GRB.INTEGER, ub=1", "vtype=GRB.INTEGER, ub=1.5"],
    ["vtype=GRB.BINARY", "vtype=GRB.BINARY", "vtype=GRB.INTEGER, ub=2"],
    ["vtype=GRB.INTEGER, ub=2", "vtype=GRB.INTEGER, lb=-0.5, ub=2"],
    ["vtype=GRB.INTEGER, lb=-1, ub=1", "vtype=GRB.INTEGER, lb=-1, ub=1.5"],
]

LOAD = "S(w[i] * x[i] for i in I)"
COUNT = "S(x[i] for i in I)"
FITS = f"@{LOAD} <= b"
CUTS = [
    "x[i] <= 0 for i in I if w[i] > b",
    "x[i] <= 0 for i in I if w[i] >= b",
    "x[i] + x[j] <= 1 for i in I for j in range(i) if w[i] + w[j] > b",
    "S(math.floor(w[i]) * x[i] for i in I) <= math.floor(b)",
    "S(math.ceil(w[i]) * x[i] for i in I) <= math.ceil(b)",
    "S((w[i] // 2) * x[i] for i in I) <= b // 2",
    "S(x[i] for i in I if 2 * w[i] > b) <= 1",
    f"if sum(w[i] for i in I) > b: m.addConstr({COUNT} <= n - 1)",
    "x[i] >= x[i + 1] for i in range(n - 1) if (w[i], c[i]) == (w[i + 1], c[i + 1])",
]

ROWS = {
    "rewrite": [
        [
            FITS,
            f"@b - {LOAD} >= 0",
            f"@1000000000 * {LOAD} <= 1000000000 * b",
            f"@{LOAD} / 1048576 <= b / 1048576",
            f"@1000000000 * {LOAD} <= 1000000000 * b + 1",
            "S(w[i] * x[i] for i in I if w[i] != 0) <= b",
            "S(w[i] * x[i] for i in I if w[i] > 0) <= b",
            "S(abs(w[i]) * x[i] for i in I) <= b",
            "S(v * x[i] for i, v in enumerate(w)) <= b",
            f"{LOAD} <= math.floor(b)",
            f"{LOAD} <= max(b, 0)",
            f"{LOAD} <= min(b, 2 * sum(w[i] for i in I))",
            f'@s = m.addVar(name="s")\n{LOAD} + s == b',
            f'@s = m.addVar(lb=-GRB.INFINITY, name="s")\n{LOAD} + s == b',
            f's = m.addVar(vtype=GRB.INTEGER, name="s")\n{LOAD} + s == b',
        ],
        [
            f"@{COUNT} >= b",
            f"{COUNT} >= math.ceil(b)",
            f"{COUNT} >= int(b)",
            "@S(1 - x[i] for i in I) <= n - b",
            f"if b > 0: m.addConstr({COUNT} >= b)",
        ],
        [f"@{COUNT} == 1", f"@{COUNT} <= 1\n{COUNT} >= 1", f"@{COUNT} <= 1", f"@b * {COUNT} == b"],
    ],
    "cut": [
        [
            FITS,
            f"{FITS}\nw[i] * x[i] <= b for i in I",
            f"{FITS}\n{COUNT} <= 2 * n",
            f"{FITS}\n{LOAD} <= 1000000",
            f"{FITS}\n{LOAD} <= 2 * b",
            *(f"{LOAD} <= b\n{cut}" for cut in CUTS),
        ],
    ],
    "range": [
        [
            "@x[i] <= x[i + 1] for i in range(n - 1)",
            "@x[i - 1] <= x[i] for i in range(1, n)",
            "@x[i - 1] <= x[i] for i in I if i > 0",
            "@x[i - 1] <= x[i] for i in range(2, n)",
            "@x[j] <= x[i] for i in I for j in range(i)",
            "@x[i] <= x[(i + 1) % n] for i in I",
            "@x[i] <= x[n - 1] for i in I",
        ],
        [
            "@S(w[j] * x[j] for j in range(i + 1)) <= b for i in I",
            "@S(w[j] * x[j] for j in I if j <= i) <= b for i in I",
            "@S(w[j] * x[j] for j in range(i)) <= b for i in range(1, n + 1)",
            "S(w[j] * x[j] for j in range(i)) <= b for i in range(n + 1)",
            "S(w[j] * x[j] for j in range(i)) <= b for i in I",
            FITS,
        ],
        [
            "S(x[j] for j in range(i, min(n, i + k))) <= 1 for i in I",
            "S(x[j] for j in I if i <= j < i + k) <= 1 for i in I",
            "S(x[j] for j in range(max(0, i - k + 1), i + 1)) <= 1 for i in I",
            "S(x[j] for j in I if i <= j <= i + k) <= 1 for i in I",
        ],
        [
            "S(d[i][j] * x[j] for j in I) <= b for i in I",
            "S(d[j][i] * x[i] for i in I) <= b for j in I",
            "S(d[j][i] * x[j] for j in I) <= b for i in I",
            "S(v * x[j] for j, v in enumerate(d[i])) <= b for i in I",
            "S(d[i][j - n] * x[j] for j in I) <= b for i in I",
        ],
    ],
    "accepted": [
        [
            f"S(x[i] for i in range(min(k, n))) <= {limit}"
            for limit in ("k - n", "math.floor(k) - n", "math.ceil(k) - n", "-(n - k)")
        ],
        [
            f"{COUNT} <= {limit}\nif b > 1: m.addConstr(S(x[i] for i in range(k)) <= 1)"
            for limit in ("k", "k + 0", "math.ceil(k)", "math.floor(k)")
        ],
        [
            f"w[i] * x[i] <= {limit}"
            for limit in (
                "w[i - 1] for i in I if i < 1",
                "w[n - 1] for i in I if i < 1",
                "w[(i - 1) % n] for i in I if i != 1",
                "w[i - 1] for i in I if i != 1",
            )
        ],
        [
            f"w[i] * x[i] <= w[{place}] for i in I"
            for place in ("h[i]", "h[i] % n", "h[i] + 0", "min(h[i], n - 1)")
        ],
        [
            f"{LOAD} <= {limit}"
            for limit in (
                "sum(w[i] * c[i] for i in I)",
                "sum(p * q for p, q in zip(w, c))",
                "sum(c[i] * w[i] for i in I)",
                "sum(p * q for p, q in zip(w[:n], c))",
            )
        ],
        [FITS, f"assert len(w) == n\n{FITS[1:]}", f"assert len(c) <= n\n{FITS[1:]}"],
    ],
    "big-M": [
        [
            f'{mark}y = m.addVars(I, name="y")\ny[i] <= w[i] for i in I\n'
            f"y[i] <= {big} * x[i] for i in I"
            for mark, big in (
                ("@", "w[i]"),
                ("@", "2"),
                ("@", "1000000"),
                ("@", "(w[i] + 1)"),
                ("@", "sum(w[j] for j in I)"),
                ("@", "(w[i] + b)"),
                ("", "max(w[j] for j in I)"),
                ("", "abs(w[i])"),
            )
        ],
        [
            f'{mark}z = m.addVar({domain}name="z")\n{row}'
            for mark, domain, row in (
                ("@", "lb=-GRB.INFINITY, ", "z >= w[i] * x[i] for i in I"),
                ("@", "", "z >= w[i] * x[i] for i in I"),
                ("@", "", "z >= w[i] - w[i] * (1 - x[i]) for i in I"),
                ("@", "", "z >= w[i] - 2 * (1 - x[i]) for i in I"),
                ("", "", "z >= w[i] * x[i] for i in I if w[i] > 0"),
                ("", "vtype=GRB.INTEGER, ", "z >= w[i] * x[i] for i in I"),
            )
        ],
    ],
    "edge": [
        [
            "@",
            '@u = m.addVar(name="u")',
            '@u = m.addVar(lb=-GRB.INFINITY, name="u")',
            'u = m.addVar(ub=b, name="u")',
            f'@u = m.addVar(name="u")\nu <= {COUNT}',
        ],
        [
            f"@{COUNT} >= 2 * n + 1",
            f"@{COUNT} >= 2 * n + 2",
            f"@{COUNT} >= 2 * n",
            f"@{COUNT} >= 7",
        ],
        [
            f'@z = m.addVar(lb=-GRB.INFINITY, name="z")\n{row}'
            for row in (f"z <= {LOAD}", f"z - {LOAD} <= 0", f"b * z <= b * {LOAD}", f"z == {LOAD}")
        ],
    ],
}

# The sense and the value, where `G` is the gain.
OBJECTIVES = [
    "max G",
    "min -(G)",
    "max 2 * (G)",
    "max G + 5",
    "max G + b",
    "max b * (G)",
    "max (G) / 1048576",
    "min G",
    f"max G + {COUNT} / 1048576",
]
GAINS = ["S(c[i] * x[i] for i in I)"] * 4 + [COUNT, LOAD, f"0 * {COUNT}"]

SLIPS = [
    (" <= ", " >= "),
    (" <= ", " == "),
    (" <= ", " <= 1 + "),
    (" <= b", " <= b - 0.25"),
    (" in I", " in range(1, n)"),
    (" in I", " in range(n - 1)"),
    (" in I", " in range(min(n, 2))"),
    ("w[i]", "c[i]"),
    ("w[i]", "min(w[i], 50)"),
    ("w[i]", "math.floor(w[i])"),
    ("c[i]", "abs(c[i])"),
    ("x[i]", "x[0]"),
    ("x[i]", "x[i] * 2"),
]
