"""Writing all the files of a results folder."""

from dataclasses import dataclass
from pathlib import Path

from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.worksheets import Worksheet
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.scoring import Result
from dmlib.grading.reports import attention, file_notices, pages, platforms, returning
from dmlib.grading.reports.next_step import next_step
from dmlib.grading.reports.sheets import grade_rows, offer_marks, offer_review
from dmlib.tables.outputs import OutputFolder
from dmlib.tables.writing import csv_text, xlsx_bytes
from dmlib.text.language import marked, speaking
from dmlib.text.notices import Notice, about


@dataclass
class Publisher:
    """``lines`` collects what needs the instructor's attention."""

    key: Key
    records: Records
    results: list[Result]
    worksheet: Worksheet | None
    lines: list[Notice]

    def _feedback(self, folder: OutputFolder) -> None:
        """A page for each student whose work is certain. Only those with final totals go into Moodle's zip."""
        names, for_moodle, left_out = [], {}, []
        for result in (result for result in self.results if result.is_settled):
            names.append(pages.page_name(result.entry.student))
            folder.write(f"feedback/{names[-1]}", page := pages.feedback_page(self.key, result))
            if result.total is not None and (place := returning.moodle_folder(result, self.worksheet)):
                is_shared = result.entry.team and result.entry.sender and place[1] == result.entry.sender.id
                if place not in for_moodle:
                    for_moodle[place] = (
                        pages.feedback_page(self.key, result, for_group=True) if is_shared else page
                    )
            elif result.total is not None:
                left_out.append(returning.label(result))
        for name in set(self.records.pages) - set(names):
            folder.remove(f"feedback/{Path(name).name}")
        self.records.pages = names
        if for_moodle:
            folder.write("feedback.zip", platforms.feedback_zip(for_moodle))
            self.lines += about(
                marked("feedback.zip lacks these students, whose accounts are uncertain: {items}."), left_out
            )
        else:
            folder.remove("feedback.zip")

    def _upload(self, folder: OutputFolder) -> None:
        if self.worksheet:
            with speaking(self.key.language):
                upload = platforms.filled(self.worksheet, returning.grades(self.key, self.results))
            folder.write("upload.csv", upload.text)
            self.lines += file_notices.on_upload(upload)
        elif (folder.path / "upload.csv").exists():
            self.lines.append(
                Notice("upload.csv is from an earlier grading. Give --worksheet to bring it up to date.")
            )

    def publish(self) -> str:
        """Write everything, in the key's language, and return the next step in the language in use."""
        key, records, results = self.key, self.records, self.results
        sheets = {"review": offer_review(key, records, results), "marks": offer_marks(key, records, results)}
        records.save()
        evidence = attention.Evidence.of(key, results)
        self.lines[:0] = attention.on_results(key, records, results, evidence)
        with OutputFolder(records.folder) as folder:
            self._upload(folder)
            with speaking(key.language):
                rows = grade_rows(key, results)
                folder.write("grades.csv", csv_text(rows))
                folder.write("grades.xlsx", xlsx_bytes(rows, "grades"))
            folder.write("written.html", pages.written_page(key, results))
            self._feedback(folder)
            if folder.is_edited("report.html"):
                folder.remove("report.html")
            self.lines += file_notices.on_kept(folder)
            with speaking(key.language):
                lines = [next_step(records.folder, results, sheets, self.worksheet), *map(str, self.lines)]
            folder.write("report.html", pages.report_page(key, results, lines, evidence))
        records.save()
        return next_step(records.folder, results, sheets, self.worksheet)
