"""Keep the libraries from reporting to their makers."""

import os

SWITCHES = {
    # ONNX Runtime stores a device id and uploads events.
    "ORT_DISABLE_TELEMETRY": "1",
    # huggingface_hub describes the installation in each request, and reports what is used.
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # transformers asks a web service to convert a model that has no safetensors file.
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}


def switch_off() -> None:
    """Overrule the environment. The libraries read it once, so this must precede their import."""
    os.environ.update(SWITCHES)
