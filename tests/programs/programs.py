"""Starts real Vulkan programs on lavapipe, each for a small, repeatable amount of work."""

import fcntl
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

INPUTS = Path(__file__).parent / "inputs"
VIDEO = "testsrc2=size=320x240:rate=10:duration=0.5"
FFMPEG = "-nostdin -v error -y -init_hw_device vulkan=vk -filter_hw_device vk -f lavfi".split()
ZINK = {"MESA_LOADER_DRIVER_OVERRIDE": "zink", "LIBGL_ALWAYS_SOFTWARE": "1"}
TIME_LIMIT = 280


@dataclass
class Program:
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    has_window: bool = False
    # The title of a window that stays open until Escape is pressed in it.
    escape: str = ""
    # The file that the program writes into its working directory.
    result: str = ""
    # If that file is raw video: the row bytes and the rows of each plane of a frame.
    planes: tuple[tuple[int, int], ...] = ()


def from_conda(package: str, executable: str) -> str:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    prefix = cache / "barrier-programs" / package.replace("=", "")
    path = prefix / "bin" / executable
    prefix.parent.mkdir(parents=True, exist_ok=True)
    # Tests that run at once may need the same package.
    with (prefix.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            create = ["micromamba", "create", "-q", "-y", "-p", str(prefix), "--override-channels"]
            subprocess.run([*create, "-c", "conda-forge", package], check=True)
    return str(path)


def ffmpeg(executable: str, pixels: str, filters: str, *planes: tuple[int, int]) -> Program:
    chain = f"format={pixels},hwupload,{filters},hwdownload,format={pixels}"
    command = [executable, *FFMPEG, "-i", VIDEO, "-vf", chain, "-f", "rawvideo", "out.raw"]
    return Program(command, result="out.raw", planes=planes)


def ffv1() -> Program:
    """An encoder that takes planar images, and writes through device addresses."""
    video = "testsrc2=size=64x64:rate=10:duration=0.2"
    encode = "-vf format=yuv444p,hwupload -c:v ffv1_vulkan -slices 4 -f framemd5 out.txt"
    executable = from_conda("ffmpeg=9", "ffmpeg")
    return Program([executable, *FFMPEG, "-i", video, *encode.split()], result="out.txt")


def gstreamer() -> Program:
    # Refreshes the plugin registry, so that no scanner runs under capture.
    subprocess.run(["gst-inspect-1.0", "vulkanupload"], check=True, stdout=subprocess.DEVNULL)
    pipeline = (
        "videotestsrc num-buffers=10 pattern=smpte horizontal-speed=4"
        " ! video/x-raw,format=NV12,width=320,height=240 ! vulkanupload ! vulkancolorconvert"
        " ! video/x-raw(memory:VulkanImage),format=RGBA ! vulkandownload"
        " ! video/x-raw,format=RGBA ! filesink location=out.raw"
    )
    command = ["gst-launch-1.0", "-q", *pipeline.split()]
    return Program(command, result="out.raw", planes=((1280, 240),))


def mpv(renderer: str) -> Program:
    # mpv takes a CPU device only by its name.
    listing = subprocess.run(
        ["mpv", "--no-config", "--vulkan-device=help"], capture_output=True, text=True
    )
    device = next(line for line in listing.stdout.splitlines() if "llvmpipe" in line).split("'")[1]
    options = (
        "--no-config --osc=no --ytdl=no --osd-level=0 --no-audio --quiet --no-input-terminal"
        " --untimed --framedrop=no --keep-open --gpu-api=vulkan --gpu-context=x11vk"
        f" --scale=spline16 --geometry=480x360 --vo={renderer} av://lavfi:{VIDEO}"
    )
    command = ["mpv", f"--script={INPUTS / 'screenshot.lua'}", f"--vulkan-device={device}"]
    return Program([*command, *options.split()], has_window=True, result="out.png")


def qt_quick() -> Program:
    environment = {
        "QSG_RHI_BACKEND": "vulkan",
        "QSG_RENDER_LOOP": "basic",
        "QT_QPA_PLATFORM": "xcb",
        "QML_DISABLE_DISK_CACHE": "1",
        # Otherwise glyphs land elsewhere in their atlas each run, which changes a few pixels.
        "QT_HASH_SEED": "0",
    }
    command = ["/usr/lib/qt6/bin/qml", str(INPUTS / "scene.qml")]
    return Program(command, environment, has_window=True, result="out.ppm")


def gtk4() -> Program:
    tool = from_conda("gtk4", "gtk4-rendernode-tool")
    command = [tool, "render", "--renderer=vulkan", str(INPUTS / "scene.node"), "out.png"]
    environment = {"GDK_BACKEND": "x11", "GTK_A11Y": "none", "GSETTINGS_BACKEND": "memory"}
    return Program(command, environment, has_window=True, result="out.png")


PROGRAMS: dict[str, Callable[[], Program]] = {
    "vkcube": lambda: Program("vkcube --c 20 --width 320 --height 240".split(), has_window=True),
    "vkd3d-gears": lambda: Program(["vkd3d-gears"], has_window=True, escape="Vkd3d Gears"),
    "gstreamer": gstreamer,
    "qt-quick": qt_quick,
    "gtk4": gtk4,
    "ffmpeg-filters": lambda: ffmpeg(
        "ffmpeg", "rgba", "scale_vulkan=w=160:h=120,avgblur_vulkan,hflip_vulkan", (640, 120)
    ),
    "ffmpeg-placebo": lambda: ffmpeg(
        "ffmpeg", "yuv420p", "libplacebo=w=480:h=360:format=yuv420p", (480, 360), *[(240, 180)] * 2
    ),
    "mpv-gpu": lambda: mpv("gpu"),
    "mpv-next": lambda: mpv("gpu-next"),
    "ffmpeg9": lambda: ffmpeg(
        from_conda("ffmpeg=9", "ffmpeg"), "rgba", "avgblur_vulkan,hflip_vulkan", (1280, 240)
    ),
    "zink-gears": lambda: Program(["glxgears"], ZINK, has_window=True, escape="glxgears"),
    "zink-glmark": lambda: Program(
        "glmark2 -s 320x240 -b texture:nframes=10 -b shadow:nframes=10".split(),
        ZINK,
        has_window=True,
    ),
}
# These need what only lavapipe 26 has.
MODERN_PROGRAMS: dict[str, Callable[[], Program]] = {"ffv1": ffv1}


def use_lavapipe_without_display() -> None:
    manifests = Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")
    os.environ["VK_ICD_FILENAMES"] = ":".join(map(str, manifests))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(name, None)


@contextmanager
def virtual_display() -> Iterator[str]:
    command = "Xvfb -displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def press_escape(title: str, environment: dict[str, str]) -> None:
    find = ["xdotool", "search", "--onlyvisible", "--limit", "1", "--name", title]
    subprocess.run([*find, "windowfocus", "key", "Escape"], env=environment, capture_output=True)


def capture_prefix(tool: str, trace: Path, *options: str) -> list[str]:
    prefix = [tool, "capture", "-o", str(trace), *options, "--"]
    # A layer built with a sanitizer needs that sanitizer's runtime in the program that loads it.
    if runtime := os.environ.get("BARRIER_TEST_RUNTIME"):
        prefix += ["env", f"LD_PRELOAD={runtime} libstdc++.so.6"]
    return prefix


def run(
    program: Program,
    folder: Path,
    prefix: list[str],
    is_ready: Callable[[], bool] = lambda: True,
    quiet: bool = False,
) -> int:
    """Runs in a new folder. A program that needs Escape gets it once `is_ready` says so."""
    folder.mkdir()
    environment = os.environ | program.environment | {"XDG_RUNTIME_DIR": str(folder)}
    with ExitStack() as stack:
        if program.has_window:
            environment["DISPLAY"] = stack.enter_context(virtual_display())
        command = ["timeout", "-k", "5", str(TIME_LIMIT), *prefix, *program.command]
        output = subprocess.DEVNULL if quiet else None
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        while program.escape and child.poll() is None:
            time.sleep(0.3)
            if is_ready():
                press_escape(program.escape, environment)
        child.wait()
    return child.returncode
