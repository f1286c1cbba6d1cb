"""Unpacks the .deb into a folder with a space in its name, and uses only what is in there."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
BUILT = Path(os.environ.get("BARRIER_BUILD", CHECKOUT / "build"))


class Package(unittest.TestCase):
    folder: Path
    prefix: Path
    deb: Path

    @classmethod
    def run_words(cls, *words: str | Path, status: int = 0) -> str:
        environment = {**os.environ, "PATH": f"{cls.prefix}/bin:{os.environ['PATH']}"}
        environment["PKG_CONFIG_PATH"] = str(cls.prefix / "lib/pkgconfig")
        done = subprocess.run(
            words, cwd=cls.folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, f"{words}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.prefix = cls.folder / "my root/usr"
        cls.run_words("cpack", "--config", BUILT / "CPackConfig.cmake")
        [cls.deb] = cls.folder.glob("*.deb")
        cls.run_words("dpkg", "--extract", cls.deb, cls.prefix.parent)

    def configure_engine(self, name: str, *options: str) -> Path:
        project = shutil.copytree(HERE / "engine", self.folder / name)
        self.run_words("cmake", "-GNinja", "-S", project, "-B", project / "build", *options)
        return Path(project)

    def assert_records(self, engine: Path) -> None:
        self.run_words(engine, "recorded.fbs")
        self.run_words("barrier-tool", "replay", "recorded.fbs", "-o", "outputs")
        self.assertEqual((self.folder / "outputs/result.bin").read_bytes(), b"\7\0\0\0" * 16)
        shutil.rmtree(self.folder / "outputs")

    def test_the_tool_captures_checks_optimizes_and_replays(self) -> None:
        # The program has one missing barrier.
        program = shutil.copy(BUILT / "tests/bin/wrapper_bare", self.folder)
        self.run_words("barrier-tool", "capture", "-o", "game.fbs", "--", program)
        self.assertIn("-after-write", self.run_words("barrier-tool", "check", "game.fbs", status=1))
        self.run_words("barrier-tool", "optimize", "game.fbs", "--fix", "-o", "fixed.fbs")
        self.run_words("barrier-tool", "check", "fixed.fbs")
        self.run_words("barrier-tool", "replay", "fixed.fbs")

    def test_nothing_points_back_at_the_checkout(self) -> None:
        texts = ("lib/cmake/*/*", "lib/pkgconfig/*", "share/vulkan/*/*")
        for file in [file for pattern in texts for file in self.prefix.glob(pattern)]:
            self.assertNotIn(f"{CHECKOUT}/", file.read_text(), file)
        for file in [self.prefix / "bin/barrier-tool", *self.prefix.glob("lib/**/*.so")]:
            self.assertNotRegex(self.run_words("readelf", "--dynamic", file), "RU?N?PATH")
        self.assertRegex(self.run_words("dpkg", "--field", self.deb, "Depends"), "libspng.*")
        self.run_words("flatc", "--jsonschema", self.prefix / "share/barrier-tool/trace.fbs")

    def test_with_find_package_a_removed_barrier_fails_its_own_test(self) -> None:
        project = self.configure_engine("found", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.run_words("cmake", "--build", project / "build")
        engine = project / "build/engine"
        self.assert_records(engine)
        self.run_words(engine, project / "suite/stored; $x.fbs")
        self.run_words(
            "env", f"ENGINE={engine}", "barrier-tool", "suite", "found/suite", "--update"
        )
        ctest = ["ctest", "--test-dir", str(project / "build"), "--output-on-failure"]
        self.assertIn("0 tests failed out of 2", self.run_words(*ctest))

        source = project / "engine.cpp"
        source.write_text(source.read_text().replace("commands.barrier(filled);", ""))
        self.run_words("cmake", "--build", project / "build")
        failure = self.run_words(*ctest, status=8)
        self.assertIn("1 tests failed out of 2", failure)
        self.assertRegex(failure, r'engine.cpp:\d+: error: read-after-write on "counts"')
        shutil.rmtree(project / "suite")
        self.assertIn("not a folder", self.run_words(*ctest, status=8))

    def test_fetch_content_gives_the_recorder(self) -> None:
        # Compiling the library again would take minutes, so the built archives stand in for it.
        launcher = f"-DCMAKE_CXX_COMPILER_LAUNCHER={HERE / 'skip-library'}"
        build = self.configure_engine("fetched", f"-DCHECKOUT={CHECKOUT}", launcher) / "build"
        self.run_words("ninja", "-C", build, "_deps/barrier-tool-build/all")
        for archive in build.rglob("libbarrier_*.a"):
            shutil.copyfile(self.prefix / "lib" / archive.name, archive)
        self.run_words("ninja", "-C", build)
        self.assert_records(build / "engine")

    def test_pkg_config_gives_the_recorder_and_all_its_headers(self) -> None:
        flags = shlex.split(self.run_words("pkg-config", "--cflags", "--libs", "barrier-recorder"))
        headers = [f"-include{it}" for it in sorted(self.prefix.glob("include/**/*.h"))]
        headers = [it for it in headers if "/macros/" not in it]
        source = HERE / "engine/engine.cpp"
        self.run_words("c++", "-std=c++20", *headers, source, *flags, "-o", "linked")
        self.assert_records(self.folder / "linked")

    def test_pkg_config_gives_the_c_api(self) -> None:
        flags = shlex.split(self.run_words("pkg-config", "--cflags", "--libs", "barrier"))
        shaders = f"-I{BUILT}/generated/shaders/c_frame"
        source = CHECKOUT / "tests/capture/c/frame.c"
        self.run_words("cc", "-std=c99", shaders, source, *flags, "-o", "in-c")
        self.run_words("env", f"LD_LIBRARY_PATH={self.prefix}/lib", "./in-c", "in-c.fbs")
        self.assertIn("frame.c:", self.run_words("barrier-tool", "check", "in-c.fbs", status=1))

    def test_each_subcommand_has_an_example_and_is_whole_in_the_man_page(self) -> None:
        version = self.run_words("barrier-tool", "--version")
        self.assertRegex(version, r"^barrier-tool \d+\.\d+\.\d+ \(trace format \d+\)")
        page = (self.prefix / "share/man/man1/barrier-tool.1").read_text().replace("\\-", "-")
        names = [it for it in self.completions("") if not it.startswith("-")]
        self.assertLessEqual({"capture", "suite", "devices"}, set(names))
        for name in names:
            help_text = self.run_words("barrier-tool", name, "--help")
            self.assertIn(f"Example:\n  barrier-tool {name}", help_text)
            section = page.partition(f".SS {name}\n")[2].partition("\n.S")[0]
            for option in re.findall(r"^  (?:-\w,)?(--(?!help)[\w-]+)", help_text, re.M):
                self.assertIn(option, section)

    def completions(self, *words: str) -> list[str]:
        script = 'source "$0"; COMP_WORDS=(barrier-tool "$@") COMP_CWORD=$#; _barrier_tool;'
        file = self.prefix / "share/bash-completion/completions/barrier-tool"
        return self.run_words("bash", "-c", script + 'echo "${COMPREPLY[@]}"', file, *words).split()

    def test_bash_completes_subcommands_options_and_choices(self) -> None:
        self.assertEqual(self.completions("rep"), ["replay", "report"])
        self.assertEqual(self.completions("suite", "--sh"), ["--shard"])
        self.assertEqual(self.completions("diff", "--backend", ""), ["vulkan", "d3d12"])
        self.assertEqual(self.completions("capture", "--", "game", "--fr"), [])


if __name__ == "__main__":
    unittest.main()
