"""Reads what programs/ompt_tool.c prints."""
ALLOCATE, TO_DEVICE, FROM_DEVICE, DELETE, ASSOCIATE, DISASSOCIATE = "123456"


class Call(dict):
    def __init__(self, line):
        self.name, *words = line.split()
        super().__init__(word.split("=") for word in words)


def comparable(calls):
    """The calls about constructs, without addresses and ids. LLVM gives no size when it frees."""
    rows = []
    for call in calls:
        if call.name in ("target", "data", "submit"):
            keys = ["kind", "endpoint", "device", "from", "to", "teams"]
            keys += ["bytes"] * (call.get("kind") not in (DELETE, DISASSOCIATE))
            # The offset in its page tells the caller, wherever the program was loaded.
            rows.append([call.name, *map(call.get, keys), call.get("code", "")[-3:]])
    return rows
