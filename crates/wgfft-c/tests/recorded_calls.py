"""Usage: recorded_calls.py cufft.jsonl

Prints the recorded cuFFT calls as initialisers of the structure `Call` in recorded.c.
"""

import json
import sys
from pathlib import Path


def initialiser(value: object) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(map(str, value)) + "}"
    return f"CUFFT_{value.upper()}" if isinstance(value, str) else json.dumps(value)


for line in Path(sys.argv[1]).read_text().splitlines():
    call = json.loads(line)
    call |= {"rank": len(call["n"]), "has_embeds": call["inembed"] is not None}
    fields = (f".{name} = {initialiser(call[name])}" for name in call if call[name] is not None)
    print("{" + ", ".join(fields) + "},")
