"""Every error that Octavo raises on purpose."""

from typing import ClassVar


class OctavoError(Exception):
    """The base class. `code` is stable, and the message is one line for a person."""

    code: ClassVar[str] = "failed"
    exit_status: ClassVar[int] = 1
    http_status: ClassVar[int] = 500


class OptionsError(OctavoError):
    """An option is unknown, or its value cannot be used."""

    code = "bad_options"
    exit_status = 2
    http_status = 400


class InputError(OctavoError):
    """The input is missing, empty, damaged or of the wrong type."""

    code = "bad_input"
    http_status = 422


class PasswordError(InputError):
    """The file is locked, and the password is missing or wrong."""

    code = "password"


class LimitError(InputError):
    """The input is past one of the stated limits."""

    code = "limit"
    http_status = 413


class OutputError(OctavoError):
    """The result could not be written."""

    code = "bad_output"


class ModelError(OctavoError):
    """A model cannot be found, loaded or run."""

    code = "model"
    http_status = 503


def error_from_code(code: str, message: str) -> OctavoError:
    """Rebuild an error that crossed a process boundary."""
    kinds = (OptionsError, InputError, PasswordError, LimitError, OutputError, ModelError)
    return next((kind for kind in kinds if kind.code == code), OctavoError)(message)
