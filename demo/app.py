"""The Space's entry point. It serves the same app as `dravida demo`."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent

if __name__ == "__main__":
    # A Space installs requirements.txt before its other files are there, so the uploaded wheel is installed now.
    for wheel in HERE.glob("dravida-*.whl"):
        subprocess.run([sys.executable, "-m", "pip", "install", f"{wheel}[all]"], check=True)

    from dravida.cli import main

    main(["demo", "--config", str(HERE / "models.yaml"), *sys.argv[1:]])
