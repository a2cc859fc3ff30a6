class Error(RuntimeError):
    """Anything that napgnn refuses or cannot do. The message names the file, the place and the cause."""


class UsageError(Error, ValueError):
    """The call was wrong, whatever the data: an unknown name, or a value out of range."""


class MissingFileError(Error, FileNotFoundError):
    pass


class ExistingFileError(Error, FileExistsError):
    pass
