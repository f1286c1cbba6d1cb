import struct
import unittest
from typing import Any

from workbench import ROOT, Workbench, png, relay, upload

NAN = float("nan")

# A format, its aspect, how to pack a texel, two texels, and the error between them.
FORMATS: list[tuple[str, str, str, tuple[Any, ...], tuple[Any, ...], float | None]] = [
    ("R8G8B8A8Unorm", "Color", "4B", (1, 2, 3, 4), (1, 2, 3, 5), 1),
    ("B8G8R8A8Srgb", "Color", "4B", (1, 2, 3, 4), (4, 2, 3, 4), 3),
    ("R16G16Unorm", "Color", "2H", (1000, 2), (1001, 2), 1),
    ("R16Sfloat", "Color", "e", (1.5,), (1.75,), 0.25),
    ("R32G32B32A32Sfloat", "Color", "4f", (NAN, 0, 0, 1), (NAN, 0, 1024, 1), 1024),
    ("R32Sfloat", "Color", "f", (1,), (NAN,), None),
    ("R32Uint", "Color", "I", (4_000_000_000,), (4_000_000_001,), 1),
    ("D32Sfloat", "Depth", "f", (0.5,), (0.25,), 0.25),
    ("D16Unorm", "Depth", "H", (9,), (7,), 2),
    ("D32SfloatS8Uint", "Stencil", "B", (1,), (2,), 1),
]


class Diff(Workbench):
    def test_one_texel_differs_in_every_format_also_through_its_file(self) -> None:
        for texel_format, aspect, packing, usual, other, error in FORMATS:
            with self.subTest(texel_format):
                texels = [struct.pack(packing, *usual)] * 16
                a = self.write("a.json", upload(b"".join(texels), texel_format, aspect))
                texels[6] = struct.pack(packing, *other)
                b = self.write("b.json", upload(b"".join(texels), texel_format, aspect))
                self.tool("replay", a, "-o", texel_format)
                [output] = self.result("diff", texel_format, b, status=1)["outputs"]
                self.assertEqual(output["differing_pixels"], 1)
                self.assertEqual(output["first"], {"x": 2, "y": 1})
                self.assertEqual(output["largest_error"], error)

    def test_wide_pictures_count_alike_with_and_without_a_tolerance(self) -> None:
        texels = bytearray(4 * 130 * 130)
        a = self.write("a.json", upload(bytes(texels), side=130))
        for x, y, error in [(5, 0, 1), (127, 3, 9), (129, 3, 200)]:
            texels[4 * (130 * y + x) + 1] = error
        self.tool("replay", self.write("b.json", upload(bytes(texels), side=130)), "-o", "b")
        for tolerance, count, x in [("0", 3, 5), ("1", 2, 127), ("9", 1, 129)]:
            [output] = self.result("diff", a, "b", "--tolerance", tolerance, status=1)["outputs"]
            self.assertEqual((output["differing_pixels"], output["first"]["x"]), (count, x))
            self.assertAlmostEqual(output["psnr"], 50.400, places=2)

    def test_a_difference_only_in_alpha_is_named(self) -> None:
        texels = bytearray(4 * 130 * 130)
        self.write("a.json", upload(bytes(texels), side=130))
        texels[4 * 5 + 3] = 9
        self.write("alpha.json", upload(bytes(texels), side=130))
        texels[-2] = 1
        self.write("blue.json", upload(bytes(texels), side=130))
        named = "the first at 5,0, only in alpha;"
        self.assertIn(named, self.tool("diff", "a.json", "alpha.json", status=1))
        self.assertNotIn("in alpha", self.tool("diff", "a.json", "blue.json", status=1))
        self.assertIn(named, self.tool("diff", "a.json", "blue.json", "--tolerance", "1", status=1))

    def test_a_tolerance_in_steps_does_not_let_every_float_pass(self) -> None:
        a, b = (
            self.write(f"{value}.json", upload(struct.pack("f", value) * 16, "R32Sfloat"))
            for value in (0.5, 0.51)
        )
        self.tool("diff", a, b, "--tolerance", "2", status=1)
        self.tool("diff", a, b, "--tolerance", "3")
        self.tool("diff", a, b, "--tolerance", "3", "--float-tolerance", "0.009", status=1)

    def flip(self, a: list[bytes], b: list[bytes]) -> Any:
        files = self.write("a.png", png(a)), self.write("b.png", png(b))
        return self.result("diff", *files, status=1)["outputs"][0]["flip"]

    def test_flip_ranks_differences_as_an_eye_does(self) -> None:
        def flat(*color: int) -> list[bytes]:
            return [bytes(color) * 80] * 80

        # The paper scales colour errors so that green against blue is the largest.
        self.assertAlmostEqual(self.flip(flat(0, 255, 0), flat(0, 0, 255)), 1, places=3)
        # Both are off by 20 in every pixel, but the eye blurs the fine pattern away.
        grey = flat(128, 128, 128)
        pairs = [bytes([108] * 3 + [148] * 3) * 40, bytes([148] * 3 + [108] * 3) * 40]
        self.assertLess(self.flip(grey, pairs * 40), self.flip(grey, flat(148, 148, 148)) / 3)

    def test_it_names_the_dispatch_after_which_two_traces_differ(self) -> None:
        bloom = self.scene("bloom")
        records = [it["record"] for it in bloom["records"]]
        lists = {it["id"]: it["commands"] for it in records if "commands" in it}
        commands = [each for it in records for used in it.get("lists", []) for each in lists[used]]
        third = [it for it in commands if it["op_type"] == "Dispatch"][2]
        third["op"]["bindings"]["constants"] = list(struct.pack("f", 0.5))
        changed = self.write("changed.json", bloom)
        self.tool("optimize", ROOT / "traces/bloom.fbs", "-o", "optimized.fbs")
        first = self.result("diff", changed, "optimized.fbs", status=1)["first_difference"]
        self.assertEqual(
            [first[key] for key in ("result", "what", "label", "resource", "command")],
            ["found", "dispatch", "downsample", "bloom chain", commands.index(third) + 1],
        )

    def test_it_names_a_transfer_but_no_step_for_unlike_outputs(self) -> None:
        a, b = self.write("a.json", relay()), self.write("b.json", relay(value=8))
        self.assertRegex(self.tool("diff", a, b, status=1), 'first differ after .* in "counts"')
        small = self.write("small.json", upload(bytes(64), name="result"))
        self.assertIsNone(self.result("diff", a, small, status=1)["first_difference"])


if __name__ == "__main__":
    unittest.main()
