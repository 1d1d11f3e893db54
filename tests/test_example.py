import subprocess
import sys
from pathlib import Path

from toolchain import require


def test_the_example_passes_and_then_fails_with_its_link_order_swapped():
    require("arm-none-eabi-g++", "cmake", "make")
    script = Path(__file__).parent.parent / "examples" / "check.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
