"""Writes a Llama model of random weights as a GGUF file, for llama.cpp to run."""

import math
import random
import struct
from pathlib import Path

# GGUF's numbers for the types of values and of tensors.
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
F32, Q8_0 = 0, 8
# A Q8_0 block is a half-precision scale and 32 signed bytes.
BLOCK_WEIGHTS, BLOCK_BYTES = 32, 34
ALIGNMENT = 32
UNKNOWN, CONTROL, BYTE = 2, 3, 6
TOKENS = [("<unk>", UNKNOWN), ("<s>", CONTROL), ("</s>", CONTROL)]
TOKENS += [(f"<0x{byte:02X}>", BYTE) for byte in range(256)]


def text(value: str) -> bytes:
    return struct.pack("<Q", len(value)) + value.encode()


def array(kind: int, elements: list[bytes]) -> bytes:
    return struct.pack("<IIQ", ARRAY, kind, len(elements)) + b"".join(elements)


def metadata(width: int, layers: int) -> dict[str, bytes]:
    numbers = {
        "context_length": 256,
        "embedding_length": width,
        "feed_forward_length": 4 * width,
        "block_count": layers,
        "attention.head_count": width // 64,
    }
    return {f"llama.{key}": struct.pack("<II", UINT32, n) for key, n in numbers.items()} | {
        "general.architecture": struct.pack("<I", STRING) + text("llama"),
        "llama.attention.layer_norm_rms_epsilon": struct.pack("<If", FLOAT32, 1e-5),
        "tokenizer.ggml.model": struct.pack("<I", STRING) + text("llama"),
        "tokenizer.ggml.tokens": array(STRING, [text(token) for token, _ in TOKENS]),
        "tokenizer.ggml.token_type": array(INT32, [struct.pack("<i", kind) for _, kind in TOKENS]),
    }


def shapes(width: int, layers: int) -> dict[str, tuple[int, ...]]:
    layer: dict[str, tuple[int, ...]] = {
        "attn_norm": (width,),
        **{f"attn_{name}": (width, width) for name in ("q", "k", "v", "output")},
        "ffn_norm": (width,),
        "ffn_gate": (width, 4 * width),
        "ffn_up": (width, 4 * width),
        "ffn_down": (4 * width, width),
    }
    return {
        **dict.fromkeys(("token_embd", "output"), (width, len(TOKENS))),
        "output_norm": (width,),
        **{f"blk.{i}.{name}": shape for i in range(layers) for name, shape in layer.items()},
    }


def size_of(shape: tuple[int, ...]) -> int:
    return 4 * shape[0] if len(shape) == 1 else math.prod(shape) // BLOCK_WEIGHTS * BLOCK_BYTES


def weights(shape: tuple[int, ...], source: random.Random) -> bytes:
    if len(shape) == 1:
        return struct.pack("<f", 1) * shape[0]
    blocks = bytearray(source.randbytes(size_of(shape)))
    # This scale keeps a product about as large as its input.
    for at, byte in enumerate(struct.pack("<e", 1 / (74 * math.sqrt(shape[0])))):
        blocks[at::BLOCK_BYTES] = bytes([byte]) * (len(blocks) // BLOCK_BYTES)
    return bytes(blocks)


def padding(size: int) -> bytes:
    return bytes(-size % ALIGNMENT)


def write_model(path: Path, width: int, layers: int) -> None:
    values, tensors = metadata(width, layers), shapes(width, layers)
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(values))
    header += b"".join(text(key) + value for key, value in values.items())
    offset = 0
    for name, shape in tensors.items():
        kind = F32 if len(shape) == 1 else Q8_0
        header += text(f"{name}.weight")
        header += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, offset)
        offset += size_of(shape) + len(padding(size_of(shape)))
    source = random.Random(1)
    with path.open("wb") as file:
        file.write(header + padding(len(header)))
        for shape in tensors.values():
            file.write(weights(shape, source) + padding(size_of(shape)))
