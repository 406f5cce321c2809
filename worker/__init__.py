"""The research stages as plain Python, and the Celery tasks that run them."""

import os

# Both libraries report on their use to their makers unless told not to, and must be told before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
