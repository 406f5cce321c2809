"""The process in which pictures are recognised, so that it can be ended when it takes too much time or memory.

For each picture it reads a line with the height and width, then that many grey bytes, and writes one line of JSON:
each line of text that it found, with its confidence and its four corners. It ends when its input does.
"""

import json
import sys
from typing import Any

import numpy as np

SURE = 0.9


def main() -> None:
    from rapidocr import RapidOCR

    replies, sys.stdout = sys.stdout, sys.stderr
    # Its own test for lines that are upside down turns good ones too. One thread: each compute process has one core.
    settings = {"Global.use_cls": False, "Global.text_score": 0, "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    engine = RapidOCR(params={**settings, "Global.log_level": "critical"})
    while size := sys.stdin.buffer.readline():
        height, width = map(int, size.split())
        picture = np.frombuffer(sys.stdin.buffer.read(height * width), np.uint8).reshape(height, width)
        print(json.dumps(_upright(engine, picture)), file=replies, flush=True)


def _upright(engine: Any, picture: Any) -> dict[str, Any]:
    """A page may have been scanned on its side or on its head."""
    found = _recognised(engine, picture)
    tall = sum(np.ptp(np.array(corners), axis=0).argmax() for text, _, corners in found["lines"] if len(text) > 3)
    if tall > len(found["lines"]) / 2:
        picture = np.rot90(picture, -1)
        found = _recognised(engine, picture)
    if found["lines"] and found["confidence"] < SURE:
        return max(found, _recognised(engine, np.rot90(picture, 2)), key=lambda each: each["confidence"])
    return found


def _recognised(engine: Any, picture: Any) -> dict[str, Any]:
    result = engine(np.ascontiguousarray(picture))
    found = zip(result.txts, result.scores, result.boxes, strict=True) if getattr(result, "txts", None) else ()
    lines = [(text, float(score), corners.tolist()) for text, score, corners in found]
    lengths = [float(np.ptp(np.array(corners), axis=0).max()) for _, _, corners in lines]
    confidence = float(np.average([score for _, score, _ in lines], weights=lengths)) if lines else 0
    return {"lines": lines, "confidence": confidence, "height": picture.shape[0], "width": picture.shape[1]}


if __name__ == "__main__":
    main()
