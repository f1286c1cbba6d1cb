"""A test's own Wine, with a display and lavapipe, in a folder whose name is not plain."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile

from workbench import BUILD, ROOT, Workbench

sys.path.append(str(ROOT / "tests/programs"))
import programs  # noqa: E402

WINDOWS = ROOT / "build-windows"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOADER = next(filter(Path.exists, map(Path, ["/usr/lib/wine/wine64", "/usr/bin/wine"])))


def prepare_prefix(environment):
    """Making one takes a while, so the tests share it."""
    done = Path(environment["WINEPREFIX"]) / "is-ready"
    if done.exists():
        return
    subprocess.run([LOADER, "wineboot", "-i"], env=environment, check=True, **QUIET)
    subprocess.run(["wineserver", "-w"], env=environment)
    done.touch()


class Wine(Workbench):
    executable = WINDOWS / "bin/barrier-tool.exe"

    @classmethod
    def setUpClass(cls):
        if "lavapipe-26" not in os.environ.get("VK_ICD_FILENAMES", ""):
            programs.use_lavapipe_without_display()
        cls.environment = os.environ | {
            "DISPLAY": cls.enterClassContext(programs.virtual_display()),
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(BUILD / "wine"),
            # Its DXGI would otherwise load OpenGL, whose libraries keep lavapipe 26 out.
            "WINE_D3D_CONFIG": "renderer=vulkan",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        }
        prepare_prefix(cls.environment)
        # Its services end with the display that they were started on.
        cls.addClassCleanup(subprocess.run, ["wineserver", "-k"], env=cls.environment)
        subprocess.run(["wineserver", "-p"], env=cls.environment, **QUIET)
        subprocess.run([LOADER, "wineboot"], env=cls.environment, **QUIET)
        # A window keeps Wine's desktop running, so that no program of a test has to start it.
        window = subprocess.Popen([LOADER, "notepad"], env=cls.environment, **QUIET)
        cls.addClassCleanup(window.wait)
        cls.addClassCleanup(window.kill)
        shown = ["xdotool", "search", "--sync", "--class", "notepad"]
        subprocess.run(shown, env=cls.environment, check=True, **QUIET)

    def setUp(self):
        super().setUp()
        self.folder /= "gr\u00fc\u00dfe \u65e5\u672c"
        self.folder.mkdir()

    def run_in_wine(self, *words):
        # Wine's desktop may inherit the streams and outlive the program, so a pipe would never end.
        with TemporaryFile() as output, TemporaryFile() as errors:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
            done = subprocess.run(
                [LOADER, *words], cwd=self.folder, env=self.environment, **streams
            )
            output.seek(0)
            errors.seek(0)
            done.stdout, done.stderr = output.read(), errors.read()
        return done

    def start(self, *words, status=0):
        """What a Windows program printed, on both streams."""
        done = self.run_in_wine(*words)
        printed = done.stdout.decode(errors="replace")
        errors = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, printed[-6000:] + errors[-3000:])
        return printed if status < 2 else errors

    def windows_tool(self, *words, status=0):
        return self.start(self.executable, *words, status=status)

    def windows_result(self, *words, status=0):
        return json.loads(self.windows_tool(*words, "--json", status=status))

    def fetch(self, file):
        return Path(shutil.copy(file, self.folder)).name


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")
