"""A second solution of every computed exercise, written from its statement and without dmlib.

Each module is named after a lesson. It has a function for each exercise, under the exercise's name, which takes the
exercise's data, or the arguments of the function to implement. Its ``SLIPS`` are ways to break the bank on purpose:
{exercise: (text in the bank's source, its replacement)}.
"""
