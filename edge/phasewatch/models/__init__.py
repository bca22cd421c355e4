"""Model bundles and the runners that execute them."""

import os

# Unless told so before it loads, ONNX Runtime keeps a device id and reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
