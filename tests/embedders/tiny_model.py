"""A real ONNX model of one node, written by hand, whose vectors can be worked out."""

import json
import shutil

import numpy as np

from wellkept._embedders.files import model_file
from wellkept._embedders.onnx import LOCAL_REPO

TABLE = np.random.default_rng(0).normal(size=(30_522, 4)).astype(np.float32)


def _number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _number(value >> 7)


def _message(*fields):
    """Protobuf, from pairs of a field's number and its value."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _number(number << 3) + _number(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _number(number << 3 | 2) + _number(len(data)) + data
    return encoded


def _declared(name, element_type):
    return _message((1, name), (2, _message((1, _message((1, element_type))))))


def write_model(folder, *, inputs=("input_ids",), external=False, **configs):
    """Each token's state is the row of `TABLE` that the first of the inputs gives."""
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    shutil.copy(model_file(LOCAL_REPO, ["tokenizer.json"]), folder)
    data = [(9, TABLE.tobytes())]
    if external:
        (folder / "onnx/model.onnx_data").write_bytes(TABLE.tobytes())
        data = [(13, _message((1, "location"), (2, "model.onnx_data"))), (14, 1)]
    table = _message((1, len(TABLE)), (1, 4), (2, 1), (8, "table"), *data)
    node = _message((1, "table"), (1, inputs[0]), (2, "states"), (4, "Gather"))
    ends = [*((11, _declared(name, 7)) for name in inputs), (12, _declared("states", 1))]
    graph = _message((1, node), (2, "tiny"), (5, table), *ends)
    (folder / "onnx/model.onnx").write_bytes(_message((1, 8), (7, graph), (8, _message((2, 13)))))
    configure(folder, **configs)
    return f"onnx:{folder}"


def configure(folder, pooling=None, prompts=None):
    if pooling:
        (folder / "1_Pooling").mkdir(exist_ok=True)
        (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    if prompts:
        (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
