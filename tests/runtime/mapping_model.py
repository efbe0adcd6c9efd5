"""OpenMP's mapping rules over an array of cells, and random valid sequences of constructs.

programs/interpreter.c makes the same steps through the ABI.
"""
import random
from dataclasses import dataclass, field
from typing import Optional

CELLS, DEVICES = 32, 2
TO, FROM, ALWAYS, DELETE, PTR_AND_OBJ, PARAM = 0x1, 0x2, 0x4, 0x8, 0x10, 0x20
PRESENT, HOLD, MEMBER = 0x1000, 0x2000, 1 << 48  # A member of item 0.
# Cells that hold a pointer, and where to. Pointees lie apart from the structs that point to them.
POINTERS = {2: 16, 3: 22, 9: 16, 12: 27}
FIRST_POINTEE = 16


@dataclass(frozen=True)
class Item:
    base: int
    begin: int
    length: int
    type: int

    @property
    def cells(self):
        return range(self.begin, self.begin + self.length)


@dataclass(eq=False)
class Mapping:
    cells: range
    counts: list = field(default_factory=lambda: [0, 0])  # Dynamic, hold.
    values: dict = field(default_factory=dict)  # A cell that nothing wrote is missing.
    attached: set = field(default_factory=set)


@dataclass(frozen=True)
class Pointer:
    cell: int
    mapping: Optional[Mapping] = None  # None on the host.


class Device:
    def __init__(self, host):
        self.host = host
        self.mappings = []

    def overlapping(self, cells):
        return [mapping for mapping in self.mappings if set(cells) & set(mapping.cells)]

    def containing(self, cells):
        return next((mapping for mapping in self.mappings
                     if cells[0] in mapping.cells and cells[-1] in mapping.cells), None)

    def copy_in(self, mapping, cells):
        mapping.values.update({cell: self.host[cell] for cell in set(cells) - mapping.attached})

    def copy_out(self, mapping, cells):
        for cell in set(cells) - mapping.attached:
            self.host[cell] = mapping.values.get(cell)

    @staticmethod
    def is_counted(item):
        return not item.type & MEMBER or item.type & PTR_AND_OBJ

    def enter(self, items):
        for item in items:
            mapping = self.containing(item.cells)
            if not mapping:
                self.mappings.append(mapping := Mapping(item.cells))
            mapping.counts[bool(item.type & HOLD)] += bool(self.is_counted(item))
            if item.type & TO and (item.type & ALWAYS or sum(mapping.counts) == 1):
                self.copy_in(mapping, item.cells)
            if item.type & PTR_AND_OBJ:
                parent = self.containing([item.base])
                parent.attached.add(item.base)
                parent.values[item.base] = Pointer(POINTERS[item.base], mapping)

    def exit(self, items):
        for item in reversed(items):
            if mapping := self.containing(item.cells):
                self.leave(mapping, item)
        self.mappings = [mapping for mapping in self.mappings if any(mapping.counts)]

    def leave(self, mapping, item):
        counts, which = list(mapping.counts), bool(item.type & HOLD)
        counts[which] = 0 if item.type & DELETE else max(counts[which] - 1, 0)
        if item.type & FROM and (item.type & ALWAYS or not any(counts)):
            self.copy_out(mapping, item.cells)
        if self.is_counted(item):
            mapping.counts = counts

    def update(self, items):
        for item in items:
            if mapping := self.containing(item.cells):
                (self.copy_in if item.type & TO else self.copy_out)(mapping, item.cells)

    def target(self, items, cell, value):
        self.enter(items)
        if cell is not None:
            self.containing([cell]).values[cell] = value
        self.exit(items)


@dataclass
class Step:
    line: str
    # For each cell: the host's value, then each device's mapping and value. None is "any value".
    state: list


class Sequence:
    """With `llvm_safe`, it leaves out what LLVM 19 gets wrong: see keeps_llvm_right."""

    def __init__(self, seed, llvm_safe):
        self.random = random.Random(seed)
        self.llvm_safe = llvm_safe
        self.host = [0] * CELLS
        self.devices = [Device(self.host) for _ in range(DEVICES)]
        self.steps = []
        for cell in POINTERS:
            self.write(cell)

    def record(self, *words):
        state = [[value] for value in self.host]
        for cell, row in enumerate(state):
            for device in self.devices:
                mapping = device.containing([cell])
                row.append((mapping, mapping and mapping.values.get(cell)))
        self.steps.append(Step(" ".join(map(str, words)), state))

    def write(self, cell):
        if cell in POINTERS:
            self.host[cell] = Pointer(POINTERS[cell])
            self.record("point", cell, POINTERS[cell])
        else:
            self.host[cell] = len(self.steps)
            self.record("write", cell, self.host[cell])

    def sometimes(self, bits, chance=0.2):
        return bits if self.random.random() < chance else 0

    def pick_type(self, construct):
        if construct == "update":
            return self.random.choice([TO, FROM])
        motions = {"enter": [0, TO, TO], "exit": [0, FROM, FROM, DELETE],
                   "target": [0, TO, FROM, TO | FROM]}[construct]
        return self.random.choice(motions) | self.sometimes(ALWAYS)

    def pick_section(self, device, first, last):
        """Cells between those two: more often than not, all or part of a mapping."""
        mapped = [mapping.cells for mapping in device.mappings if first <= mapping.cells[0] < last]
        if mapped and self.random.random() < 0.6:
            cells = self.random.choice(mapped)
            first, last = cells.start, cells.stop
            if self.random.random() < 0.5:
                return cells
        begin = self.random.randrange(first, last)
        return range(begin, min(last, begin + self.random.randint(1, 6)))

    def pick_arrays(self, device, construct):
        items = []
        for _ in range(self.random.randint(1, 3)):
            cells = self.pick_section(device, *self.random.choice([(0, FIRST_POINTEE),
                                                                   (FIRST_POINTEE, CELLS)]))
            bits = self.pick_type(construct) | self.sometimes(HOLD * (construct != "update"))
            bits |= self.sometimes(PRESENT * bool(device.containing(cells)))
            items.append(Item(self.random.randint(0, cells.start), cells.start, len(cells), bits))
        return items

    def pick_struct(self, device, construct):
        """A parent and members. A member that is a pointer brings a section of its pointee."""
        cells = self.pick_section(device, 0, FIRST_POINTEE)
        delete = self.sometimes(DELETE * (construct == "exit"))
        items = [Item(cells.start, cells.start, len(cells), delete)]
        for cell in sorted(self.random.sample(cells, min(len(cells), 3))):
            bits = MEMBER | (delete or self.pick_type(construct) & ~DELETE)
            if cell in POINTERS and self.host[cell] is not None:
                begin = POINTERS[cell] + self.random.randint(0, 1)
                items.append(Item(cell, begin, self.random.randint(1, 4), bits | PTR_AND_OBJ))
            else:
                items.append(Item(cells.start, cell, 1, bits))
        return items

    @staticmethod
    def is_valid(device, items):
        """No section extends a mapping, and no two that are counted have one mapping."""
        covered = []
        for item in filter(Device.is_counted, items):
            mapping = device.containing(item.cells)
            if not mapping and device.overlapping(item.cells):
                return False
            covered += mapping.cells if mapping else item.cells
        return len(covered) == len(set(covered))

    @staticmethod
    def keeps_llvm_right(device, construct, items):
        """LLVM 19 overwrites an attached pointer in `always, to`, and never attaches it again."""
        for item in items:
            if item.type & PTR_AND_OBJ and (parent := device.containing([item.base])):
                attached = Pointer(POINTERS[item.base], device.containing(item.cells))
                if item.base in parent.attached and parent.values[item.base] != attached:
                    return False
            mapping = device.containing(item.cells)
            if mapping and item.type & TO and item.type & ALWAYS:
                if mapping.attached & set(item.cells):
                    return False
        return True

    def add_construct(self, construct):
        number = self.random.randrange(DEVICES)
        device = self.devices[number]
        is_struct = construct != "update" and self.random.random() < 0.4
        items = (self.pick_struct if is_struct else self.pick_arrays)(device, construct)
        if construct != "update" and not self.is_valid(device, items):
            return
        if self.llvm_safe and not self.keeps_llvm_right(device, construct, items):
            return
        extra = []
        if construct == "target":
            first = items[0] = Item(**{**vars(items[0]), "type": items[0].type | PARAM})
            cell = self.random.choice(first.cells)
            cell = None if cell in POINTERS else cell
            extra = [-1 if cell is None else cell - first.base, len(self.steps)]
            device.target(items, cell, extra[1])
        else:
            getattr(device, construct)(items)
        fields = [value for item in items for value in vars(item).values()]
        self.record(construct, number, len(items), *fields, *extra)

    def extend_to(self, length):
        while len(self.steps) < length:
            kind = self.random.choice(["write", "enter", "exit", "exit", "update", "target"])
            if kind != "write":
                self.add_construct(kind)
            elif (cell := self.random.randrange(CELLS)) not in POINTERS or self.host[cell] is None:
                self.write(cell)
        return self.steps
