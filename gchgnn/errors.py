"""What the package raises and warns of when the cause lies in the user's input."""


class InputError(ValueError):
    """Data, a setting or a saved model that cannot be used. The message names the place and the cause."""


class DataWarning(UserWarning):
    """The work goes on, but something in the data may make its result mislead."""
