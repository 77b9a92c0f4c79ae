"""A bank for paper, whose answers the tests can work out for themselves."""

from dmlib.exercises import ByHand, Choice, Data, Explain, Number, Record, Whole

TITLE = "Exam"

EXERCISES = [
    ByHand(
        name="pair",
        title="Sum and ratio",
        statement="Give the sum and the ratio of `data.a` and `data.b`.",
        generate=lambda rng: Data(a=rng.randint(100, 500), b=rng.randint(600, 999)),
        solution=lambda data: {"sum": data.a + data.b, "ratio": data.a / data.b},
        form=Record({"sum": Whole(), "ratio": Number(3)}),
        mistakes={
            r"Turn $\frac{b}{a}$ over: #1 ~ <b>.": lambda data: {
                "sum": data.a + data.b,
                "ratio": data.b / data.a,
            }
        },
        points=2,
    ),
    ByHand(
        name="odd",
        title="Odd",
        statement="Which is odd?",
        solution=lambda data: "seven",
        form=Choice({"seven": "", "two": "Two is even.", "ten": "Ten is even."}),
    ),
    Explain(name="why", title="Why", statement="Why?", model_answer="Because.", guide=["Gives a reason."]),
]
