"""Mistakes that are made from an exercise's own solution."""

from dmlib.exercises import ByHand, Data, Number
from dmlib.exercises.drawing import draw
from dmlib.exercises.mistakes import FromAnswer


def test_a_mistake_made_from_the_answer_does_not_solve_the_exercise_again():
    calls = []

    def square(data):
        calls.append(data.x)
        return data.x**2

    mistake = FromAnswer(square, lambda answer, data: answer * data.x)
    exercise = ByHand(
        name="square",
        title="A square",
        statement="Square `data.x`.",
        generate=lambda rng: Data(x=3),
        solution=square,
        form=Number(),
        mistakes={"This is the cube.": mistake},
    )
    variant = draw(exercise, "1")
    assert (variant.expected, variant.mistakes, calls) == (9, {"This is the cube.": 27}, [3])
    assert mistake(Data(x=2)) == 8
