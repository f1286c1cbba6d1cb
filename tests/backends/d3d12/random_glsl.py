"""Seeded GLSL whose results are exact: floats are small fractions, and nothing is undefined."""

import re
from random import Random

# The bindings that random_cases.py gives to every stage.
RESOURCES = """
struct Item { uint word; ivec2 pair; uvec3 triple; uint list[3]; };
layout(binding = 1, std430) readonly buffer Stored { Item items[4]; uint words[]; } stored;
layout(binding = 2, std140) uniform Table {
    Item items[2]; uvec4 rows[4]; layout(row_major) mat3x2 across; mat2x3 down[2];
} table;
layout(binding = 3) uniform sampler2D picture;
layout(binding = 4) uniform usampler2DArray numbers;
layout(binding = 5) uniform sampler2DShadow shadow;
layout(binding = 6) uniform usamplerBuffer texels;
layout(push_constant) uniform Pushed { uint list[5]; ivec2 pair; } pushed;
layout(constant_id = 0) const uint specialized = 1u;
uint special;
const ivec2 offsets[] = {ivec2(3, 1), ivec2(0, -2), ivec2(2), ivec2(-1)};
uint x, y; int j, k; float f; uvec4 v; ivec4 w; uint list[4]; Item item; mat2 m;
uint mixed(uvec4 of) { return of.x * 3u + of.y * 5u + of.z * 7u + of.w * 11u; }
uint bits(vec4 of) { return mixed(floatBitsToUint(of + 2.0)); }
void start(uint seed) {
    special = specialized;
    x = stored.words[seed % 32u]; y = seed; j = int(x * 77u); k = int(seed) - 9; f = 1.25;
    v = uvec4(x, y, x >> 9, 3u); w = ivec4(v.wzyx * 2654435761u); list = uint[](x, 1u, y, 9u);
    item = stored.items[seed & 3u]; m = mat2(1.0, 2.0, -3.0, 0.5);
}
uvec4 finish() {
    int reals = int(f * 4.0) + int(m[0].y + 3.0 * m[1].x);
    uint rest = mixed(uvec4(list[0], list[1], list[2], list[3])) + item.triple.z + item.list[1];
    return v + uvec4(w) * 3u + uvec4(x + y * 5u, j + k * 7, reals, rest + item.word);
}
"""

# By the letter of their type: unsigned, signed, small float, float and bool; capitals are vectors.
LEAVES = {
    "u": "x;y;v.z;list[2];item.word;special;pushed.list[3];{n}u;{N}u;table.items[1].triple.y",
    "i": "j;k;w.y;pushed.pair.y;item.pair.x;(-{n});{n};int({N}u);table.items[0].pair.y",
    "s": "f;{n}.25;(-{n}.5);(float(k % 2 == 0 ? 3 : -7) * 0.25);float(x & 15u)",
    "f": "{s}",
    "b": "(x < y);(j > k);((x & 4u) != 0u);(special > 2u)",
    "U": "v;table.rows[2];uvec4({n}u, {N}u, 1u, {n}u)",
    "I": "w;ivec4(-{n}, 3, {n}, -1)",
    "F": "vec4({s}, {s}, 1.5, -2.0)",
    "P": "(vec2(v.xy & 31u) / 8.0 - 1.4375)",
}
OPERATIONS = {
    "u": """({u} + {u});({u} - {u});({u} * {u});({u} / ({u} | 1u));({u} % ({u} | 1u));({u} ^ {u})
        ({u} & {u});({u} | {u});(~{u});({u} << ({u} & 31u));({u} >> ({u} & 31u));uint({i});uint({b})
        min({u}, {u});max({u}, {u});clamp({u}, 9u, 99999u);({b} ? {u} : {u});bitfieldReverse({u})
        bitfieldExtract({u}, {i} & 15, {i} & 15);bitfieldInsert({u}, {u}, {i} & 15, {i} & 15)
        bitfieldExtract({u}, 0, 32);uint(abs({f}));mixed({U});{U}[{u} & 3u];list[{u} & 3u]
        stored.words[{u} & 31u];stored.items[{u} & 3u].list[{u} % 3u];uint(stored.words.length())
        stored.items[{u} & 3u].triple[{u} % 3u];table.items[{u} & 1u].list[{u} % 3u]
        table.rows[{u} & 3u][{u} & 3u];pushed.list[{u} % 5u];item.list[{u} % 3u]
        floatBitsToUint(table.across[{u} % 3u][{u} & 1u]);floatBitsToUint(table.down[{u} & 1u][1].z)
        packHalf2x16(vec2({s}, {s}) + 0.125);packUnorm4x8(unpackUnorm4x8({u}).wxyz)
        packSnorm2x16(unpackSnorm2x16({u}).yx);texelFetch(texels, {i} & 15).x
        bits(texelFetch(picture, {I}.xy & 3, 0));bits(textureLod(picture, {P}, float({u} & 1u)))
        bits(textureLodOffset(picture, {P}, 0.0, ivec2({o}, {o})))
        bits(textureGather(picture, {P}, {c}))
        bits(textureGatherOffset(picture, {P}, ({I}.xy & 7) - 4))
        bits(textureProjLod(picture, vec3({P}, 2.0), 0.0))
        bits(textureGatherOffsets(picture, {P}, offsets))
        bits(textureGrad(picture, {P}, vec2(0.5, 0.0), vec2(0.0, 0.5)))
        bits(vec4(textureLod(shadow, vec3({P}, 0.4), 0.0)));bits(textureGather(shadow, {P}, 0.6))
        bits(vec4(textureLodOffset(shadow, vec3({P}, 0.5), 0.0, ivec2({o}, {o}))))
        bits(textureGatherOffset(shadow, {P}, 0.3, ivec2({o}, {o})))""",
    "i": """({i} + {i});({i} - {i});({i} * {i});({i} / (({i} & 255) + 1));({i} / (-2 - ({i} & 63)))
        (({i} & 65535) % (({i} & 63) + 1));(-{i});({i} >> ({u} & 31u));({i} << ({i} & 31))
        abs({i} | 1)
        sign({i});min({i}, {i});max({i}, {i});clamp({i}, -99, 77);int({u});int({f} * 16.0);int({b})
        findLSB({u});findMSB({u});findMSB({i});bitCount({u})
        bitfieldExtract({i}, {i} & 15, {i} & 15)
        bitfieldReverse({i});({b} ? {i} : {i});{I}[{i} & 3];textureSize(picture, {i} & 1).y
        textureQueryLevels(picture);textureSize(numbers, 0).z;textureSize(texels)""",
    "s": "(float(({i} & 63) - 32) * 0.25);float({u} & 15u)",
    "f": """({f} + {f});({f} - {f});({s} * {s});({s} / 4.0);(-{f});abs({f});floor({f});ceil({f})
        trunc({f})
        roundEven({f});fract({f});sign({f});min({f}, {f});max({f}, {f});clamp({f}, -3.0, 5.5)
        mod({f}, 2.0);mod({f}, -4.0);step({f}, {f});mix({s}, {s}, 0.25);mix({f}, {f}, {b})
        fma({s}, {s}, {s})
        dot({F}, vec4(1.0, 2.0, -1.0, 0.5));{F}[{u} & 3u];ldexp({s}, {i} & 3);determinant(m)
        (m * vec2({s}, {s})).y;(vec2({s}, {s}) * m).x;m[{u} & 1u][{u} & 1u];transpose(m)[0].y
        outerProduct(vec2({s}, 1.0), vec3(2.0, {s}, 3.0))[1].x
        cross(vec3({s}, 1.0, 2.0), vec3(3.0, {s}, 1.0)).z""",
    "b": """({u} < {u});({u} >= {u});({i} < {i});({i} >= {i});({u} == {u});({i} != {i});({f} < {f})
        ({f} >= {f});({f} == {f});({f} != {f});(!{b});({b} && {b});({b} || {b});({b} ^^ {b})
        any(lessThan({U}, {U}));all(greaterThanEqual({I}, {I}));({U} == {U})
        isnan(uintBitsToFloat({u} | 0x7f000000u))
        isinf(uintBitsToFloat({u} & 0xff800000u | 0x7f000000u))""",
    "U": """({U} + {U});({U} * {u});({U} ^ {U});({U} >> ({U} & 31u));({U} % ({U} | 1u));{U}.wzxy
        uvec4({I})
        uvec4({u}, {u}, {U}.yx);mix({U}, {U}, lessThan({I}, {I}));min({U}, {U});bitfieldReverse({U})
        table.rows[{u} & 3u];texelFetch(numbers, ivec3({I}.xy & 3, {i} & 1), 0)
        texelFetchOffset(numbers, ivec3({I}.xy & 1, 1), 0, ivec2(1, 2))""",
    "I": """({I} - {I});({I} * {I});({I} >> ({i} & 31));({I} / (({I} & 15) + 1));ivec4({U})
        ivec4({F});sign({I})
        max({I}, {I});findMSB({U});findLSB({I});bitCount({I});bitfieldExtract({I}, 3, {i} & 15)""",
    "F": """({F} + {F});floor({F});min({F}, {f});{F}.yzwx;vec4({I} & 15)
        mix({F}, {F}, equal({U} & 1u, uvec4(0)))""",
    "P": "(vec2({U}.xy & 31u) / 8.0 - 1.4375)",
}
ASSIGNMENTS = """x += {u};y ^= {u};x = {u};j += {i};k = {i};f = {s};v += {U};w ^= {I};v.zx = {U}.xy
    v[{u} & 3u] += {u}
    list[{u} & 3u] += {u};item.list[{u} % 3u] = {u};item = table.items[{u} & 1u]
    item = stored.items[{u} & 3u]
    m[{u} & 1u] = vec2({s}, {s});m[1][{u} & 1u] = {s};x = uaddCarry({u}, {u}, y)
    x = usubBorrow({u}, {u}, y)
    umulExtended({u}, {u}, x, y);imulExtended({i}, {i}, j, k);j += int({f} * 16.0);x += {u}
    v ^= {U}"""


def options(text: str) -> list[str]:
    return [each.strip() for each in re.split("[;\n]", text)]


class Writer:
    """`effects` are statements that only this stage has."""

    def __init__(self, random: Random, effects: str = "") -> None:
        self.random = random
        self.statements = options(ASSIGNMENTS) + (options(effects) * 2 if effects else [])
        self.loops = 0
        self.has_helper = False

    def fill(self, template: str, depth: int = 2) -> str:
        return re.sub(r"\{(\w)\}", lambda hole: self.value(hole[1], depth), template)

    def value(self, kind: str, depth: int) -> str:
        numbers = {"n": (0, 7), "N": (0, 2**32 - 1), "o": (-3, 3), "c": (0, 3)}
        if kind in numbers:
            return str(self.random.randint(*numbers[kind]))
        table = OPERATIONS if depth > 0 and self.random.random() < 0.85 else LEAVES
        return self.fill(self.random.choice(options(table[kind])), depth - 1)

    def block(self, depth: int, jumps: tuple[str, ...], most: int = 2) -> str:
        count = self.random.randint(1, most)
        return "".join(self.statement(depth, jumps) + "\n" for _ in range(count))

    def loop(self, depth: int) -> str:
        self.loops += 1
        n, count = f"n{self.loops}", self.fill("({u} & 3u)", 1)
        body = f"y += {n};\n" + self.block(depth, ("break", "continue", "continue", "return"))
        return self.random.choice(
            [
                f"for (uint {n} = 0u, end = {count}; {n} <= end; ++{n}) {{\n{body}}}",
                f"for (uint {n} = 0u; {n} < 3u; ++{n}) {{\n{body}}}",
                f"{{ uint {n} = {count}; while ({n}-- != 0u) {{\n{body}}} }}",
                f"{{ uint {n} = {count}; do {{\n{body}}} while (++{n} < 3u); }}",
            ]
        )

    def switch(self, depth: int, jumps: tuple[str, ...]) -> str:
        labels = [f"case {number}u" for number in self.random.sample(range(4), 2)]
        labels += ["default"] * self.random.randint(0, 1)
        self.random.shuffle(labels)
        endings = ["break;", "break;", "", *(f"{jump};" for jump in jumps)]
        cases = "".join(
            f"{label}:\n{self.block(depth, (*jumps, 'break'), 1)}{self.random.choice(endings)}\n"
            for label in labels
        )
        return f"switch ({self.fill('{u} & 3u', 1)}) {{\n{cases}}}"

    def statement(self, depth: int, jumps: tuple[str, ...]) -> str:
        roll = self.random.random() * (1 if depth > 0 else 0.55)
        if roll < 0.42:
            return self.fill(self.random.choice(self.statements)) + ";"
        if roll < 0.47 and self.has_helper:
            return self.fill("{ uint kept = x; helper(kept, {i}); y += kept; }", 1)
        if roll < 0.55:
            return self.fill(f"if ({{b}}) {self.random.choice(jumps)};", 1)
        if roll < 0.68:
            branches = self.block(depth - 1, jumps), self.block(depth - 1, jumps, 1)
            return self.fill("if ({b})") + " {{\n{}}} else {{\n{}}}".format(*branches)
        return self.loop(depth - 1) if roll < 0.85 else self.switch(depth - 1, jumps)

    def functions(self) -> str:
        """They end with `void work()`, which changes what `finish()` gives."""
        helper = self.block(1, ("return",))
        self.has_helper = True
        first = "".join(self.fill(self.random.choice(self.statements)) + ";\n" for _ in range(2))
        return (
            f"void helper(inout uint kept, int by) {{\nkept += uint(by);\n{helper}kept ^= x;\n}}\n"
            f"void work() {{\n{first}{self.block(2, ('return',), 3)}}}\n"
        )
