from dmlib.grading.rubric import RUBRICS
from tests.support import ROOT


def test_the_books_rubrics_have_the_criteria_and_weights_that_the_gradebook_uses():
    page = (ROOT / "book" / "rubrics.md").read_text(encoding="utf-8").casefold()
    page = " ".join(page.split())
    for rubric in RUBRICS.values():
        assert sum(criterion.weight for criterion in rubric) == 100
        assert all(f"{c.name} ({c.weight}%{', individual' * c.individual})" in page for c in rubric)
        assert all(f"**{n}.** {text.casefold()}" in page for c in rubric for n, text in enumerate(c.levels))
