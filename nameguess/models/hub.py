"""The Hugging Face Hub, whose client retries each file for minutes when there is no network."""

from concurrent.futures import Future
from threading import Thread

from nameguess.errors import NameguessError, first_line

PATIENCE = 10
"""Seconds."""


def check_reachable(model: str) -> None:
    """Ask once for the model's first file. Any answer will do, since the download reports a refusal well."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    url, answer = hf_hub_url(model, "config.json"), Future[object]()

    def ask() -> None:  # in a thread, since no timeout covers the look-up of a host's name
        try:
            answer.set_result(get_hf_file_metadata(url, timeout=PATIENCE))
        except Exception as error:
            answer.set_exception(error)

    Thread(target=ask, daemon=True).start()
    try:
        answer.result(PATIENCE)
    except HfHubHTTPError:
        pass
    except Exception as error:
        raise NameguessError(
            f"it is not on this machine, and {constants.ENDPOINT} does not answer ({first_line(error)}): "
            "connect once, or copy the folder HF_HOME from a machine that has the model"
        ) from error
