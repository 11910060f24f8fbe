"""What the package raises and warns of when the cause lies in the user's input."""


class InputError(ValueError):
    """Data, a setting or a saved model that cannot be used. The message names the place and the cause."""


class DataWarning(UserWarning):
    """The work goes on, but something in the data may make its result mislead."""


class CountWarning(DataWarning):
    """How many of some records a finding concerns. The counts of an input's chunks add up."""

    def __str__(self) -> str:
        count, total, noun, finding = self.args
        return f"{count:,} of {total:,} {noun} {finding}"


class ExampleWarning(DataWarning):
    """A finding with its least example. That of a whole input is the least of its chunks'."""

    def __str__(self) -> str:
        finding, example = self.args
        return f"{finding}, such as {example!r}."
